use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::alloc::Layout;
use streamlanes_heap::Pool;

fn layout(size: usize, align: usize) -> Layout {
    Layout::from_size_align(size, align).unwrap()
}

#[test]
fn a_block_is_used_again_for_a_like_size_only() {
    let pool = Pool::<256>::new();
    let block = pool.take(layout(20, 4)).unwrap();
    unsafe { pool.give_back(block.as_ptr(), 20) };
    assert_ne!(pool.take(layout(33, 1)), Some(block));
    assert_ne!(pool.take(layout(16, 1)), Some(block));
    assert_eq!(pool.take(layout(32, 8)), Some(block));
}

#[test]
fn it_refuses_what_it_cannot_hold() {
    let pool = Pool::<1024>::new();
    assert_eq!(pool.take(layout(513, 1)), None);
    assert_eq!(pool.take(layout(32, 32)), None);
    let first = pool.take(layout(512, 16)).unwrap().as_ptr();
    let last = pool.take(layout(512, 16)).unwrap().as_ptr();
    assert_eq!(pool.take(layout(1, 1)), None);
    assert!(pool.holds(first) && pool.holds(last.wrapping_add(511)));
    assert!(!pool.holds(first.wrapping_sub(1)) && !pool.holds(last.wrapping_add(512)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn live_blocks_keep_their_bytes(steps in prop::collection::vec((1..=512usize, any::<Option<Index>>()), 1..250)) {
        let pool = Pool::<8192>::new();
        let mut live = Vec::new();
        for (mark, (size, freed)) in (0u8..).zip(steps) {
            if let Some(block) = pool.take(layout(size, 16)) {
                prop_assert!(block.addr().get().is_multiple_of(16));
                unsafe { block.write_bytes(mark, size) };
                live.push((block, size, mark));
            }
            if let Some(index) = freed.filter(|_| !live.is_empty()) {
                let (block, size, _) = live.swap_remove(index.index(live.len()));
                unsafe { pool.give_back(block.as_ptr(), size) };
            }
            for &(block, size, mark) in &live {
                let bytes = unsafe { std::slice::from_raw_parts(block.as_ptr(), size) };
                prop_assert!(bytes == vec![mark; size]);
            }
        }
    }
}
