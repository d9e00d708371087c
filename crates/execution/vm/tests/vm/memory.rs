use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use streamlanes_vm::{Access, Accessor, FaultKind, Memory, Space};

const GIB: u64 = 1 << 30;

#[test]
fn gigabytes_that_are_only_filled_and_copied_cost_nothing() {
    let mut memory = Memory::new();
    let [a, b] = [Space::Pinned, Space::Device(0)].map(|space| memory.allocate(40 * GIB, space, "").unwrap());
    memory.fill(a, 7, 40 * GIB).unwrap();
    memory.copy(b + 5, a + 11, GIB).unwrap();
    let mut bytes = [0; 3];
    memory.read(b + GIB + 3, &mut bytes).unwrap();
    assert_eq!(bytes, [7, 7, 0]);
    assert!(memory.held_bytes() < 1 << 16);
}

#[test]
fn what_is_held_is_what_was_written() {
    let mut memory = Memory::new();
    let sizes = [3, 100, 17_000, 1_000_000];
    let blocks = sizes.map(|size| memory.allocate(size, Space::Pageable, "").unwrap());
    for (block, size) in blocks.into_iter().zip(sizes) {
        memory.write(block, &vec![1; size as usize]).unwrap();
    }
    assert_eq!(memory.held_bytes(), sizes.iter().sum());
    assert!(blocks.into_iter().all(|block| memory.free(block) && !memory.free(block)));
    assert_eq!(memory.held_bytes(), 0);
}

#[test]
fn the_numbers_of_freed_blocks_are_reused() {
    let mut memory = Memory::new();
    let mut churn = || {
        let block = memory.allocate(16, Space::Pageable, "").unwrap();
        memory.free(block);
        memory.find(block).unwrap().id
    };
    assert!((0..300_000).all(|_| churn() < 100_000));
}

#[test]
fn copies_fills_and_writes_agree_with_plain_arrays() {
    const SIZES: [usize; 3] = [100_000, 70_000, 16_384];
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut below = |bound: usize| rng.next_u32() as usize % bound;
    let mut memory = Memory::new();
    let bases = SIZES.map(|size| memory.allocate(size as u64, Space::Pageable, "").unwrap());
    let mut model = SIZES.map(|size| vec![0_u8; size]);
    for step in 0..1500 {
        let target = below(3);
        let source = below(3);
        let byte = below(3) as u8;
        let [to, from] =
            [target, source].map(|it| below(SIZES[it]) / [1, 16_384, 1 << 20][below(3)] * 16_384 % SIZES[it]);
        let room = (SIZES[target] - to).min(SIZES[source] - from);
        let bytes = [room, below(room + 1)][below(2)];
        let address = bases[target] + to as u64;
        let data = match below(3) {
            0 => memory.fill(address, byte, bytes as u64).map(|()| vec![byte; bytes]),
            1 => memory
                .copy(address, bases[source] + from as u64, bytes as u64)
                .map(|()| model[source][from..][..bytes].into()),
            _ => {
                let data: Vec<_> = (0..bytes.min(20_000)).map(|index| (index + step) as u8).collect();
                memory.write(address, &data).map(|()| data)
            }
        };
        let data = data.unwrap();
        model[target][to..][..data.len()].copy_from_slice(&data);
        for (base, expected) in bases.iter().zip(&model) {
            let mut found = vec![0; expected.len()];
            memory.read(*base, &mut found).unwrap();
            assert!(found == *expected, "step {step}");
        }
    }
}

#[test]
fn a_part_of_a_block_can_be_pinned() {
    let mut memory = Memory::new();
    let block = memory.allocate(8192, Space::Pageable, "").unwrap();
    let from_kernel = |memory: &Memory, offset| {
        let access = Access { by: Accessor::Device(0), address: block + offset, bytes: 4, write: true };
        memory.check(access).err().map(|fault| fault.kind)
    };
    memory.set_space(block + 4096, 1024, Space::Pinned);
    let refused = Some(FaultKind::WrongMemorySpace);
    assert_eq!([0, 4096, 5120].map(|offset| from_kernel(&memory, offset)), [refused, None, refused]);
    memory.set_space(block + 4096, 1024, Space::Pageable);
    assert_eq!(from_kernel(&memory, 4096), refused);
}
