use crate::machine::{MEMORY_LATENCY, Machine};

/// Runs the kernel on one buffer, both optimized and not, and checks each of its words.
#[track_caller]
fn check(source: &str, blocks: u32, threads: u32, words: u32, expected: impl Fn(u32) -> u32) {
    for mut machine in Machine::both_ways(source) {
        let data = machine.buffer(4096);
        let outcome = machine.launch(blocks, threads, &[data]);
        assert!(!outcome.deadlocked);
        assert_eq!(outcome.faults, []);
        assert_eq!(machine.words(data, words as usize), (0..words).map(&expected).collect::<Vec<_>>());
    }
}

#[test]
fn a_block_reduces_through_shared_memory() {
    let source = "__global__ void kernel(int *data) {
        __shared__ int sums[128];
        int t = threadIdx.x;
        sums[t] = t + blockIdx.x;
        __syncthreads();
        for (int half = 64; half > 0; half /= 2) { if (t < half) sums[t] += sums[t + half]; __syncthreads(); }
        if (t == 0) data[blockIdx.x] = sums[0];
    }";
    check(source, 3, 128, 3, |block| 127 * 64 + 128 * block);
}

#[test]
fn lanes_recurse_to_different_depths_through_pointers() {
    let source = "__device__ int fib(int n) { int kept[2] = {n, 1}; return n < 2 ? kept[n & 0] : fib(n - 1) + fib(n - 2); }
        __device__ int twice(int n) { return 2 * n; }
        __device__ int (*table[2])(int) = {fib, twice};
        __global__ void kernel(int *data) { data[threadIdx.x] = table[threadIdx.x / 12 % 2](threadIdx.x % 12); }";
    let fib = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89];
    check(source, 1, 48, 48, |t| if t / 12 % 2 == 0 { fib[t as usize % 12] } else { t % 12 * 2 });
}

#[test]
fn a_shuffle_waits_for_lanes_in_another_branch() {
    let source = "__global__ void kernel(int *data) {
        int t = threadIdx.x, v;
        if (t & 1) v = __shfl_xor_sync(~0u, t * 10, 1); else v = __shfl_xor_sync(~0u, t * 100, 1);
        data[t] = v + __popc(__ballot_sync(~0u, t % 32 < 5)) + __syncthreads_count(t < 3);
    }";
    check(source, 1, 64, 64, |t| (t ^ 1) * if t & 1 == 1 { 100 } else { 10 } + 8);
}

#[test]
fn lanes_that_spin_on_a_lock_let_its_holder_go_on() {
    let source = "__device__ __noinline__ void lock(int *it) { while (atomicCAS(it, 0, 1) != 0) {} }
        __global__ void kernel(int *data) { lock(data + 1); data[0]++; __threadfence(); atomicExch(data + 1, 0); }";
    check(source, 4, 100, 2, |word| [400, 0][word as usize]);
}

#[test]
fn a_spin_that_also_works_lets_other_lanes_and_blocks_go_on() {
    let source = "__global__ void kernel(volatile int *data) {
        if (blockIdx.x == 0 && threadIdx.x == 0) { while (data[0] != 2) atomicAdd((int *)data + 9, 1); }
        else if (threadIdx.x == 1) atomicAdd((int *)data, 1);
    }";
    check(source, 2, 2, 1, |_| 2);
}

#[test]
fn a_grid_barrier_waits_for_every_block() {
    let source = "#include <cooperative_groups.h>
        __global__ void kernel(int *data) {
            atomicAdd(data + 100, 1);
            cooperative_groups::this_grid().sync();
            data[blockIdx.x] = data[100];
        }";
    check(source, 5, 40, 5, |_| 200);
}

#[test]
fn structs_are_copied_for_each_lane() {
    let source = "struct Five { int v[5]; };
        __global__ void kernel(Five *data) {
            Five mine = {};
            mine.v[threadIdx.x % 5] = threadIdx.x;
            Five *heap = (Five *)malloc(sizeof(Five));
            *heap = mine;
            data[threadIdx.x] = *heap;
            free(heap);
        }";
    check(source, 1, 70, 350, |word| if word / 5 % 5 == word % 5 { word / 5 } else { 0 });
}

#[test]
fn a_print_keeps_its_arguments_and_strings() {
    let mut machine = Machine::new(
        r#"__global__ void kernel() { char name[2] = {char('a' + threadIdx.x)}; printf("%*d%% %s", 3, threadIdx.x, name); }"#,
    );
    let prints = machine.launch(1, 2, &[]).prints;
    let shown = prints
        .iter()
        .map(|it| (it.arguments[1] as u32, machine.memory.read_c_string(it.arguments[2]).unwrap()));
    assert_eq!(shown.collect::<Vec<_>>(), [(0, b"a".to_vec()), (1, b"b".to_vec())]);
}

#[test]
fn traffic_is_counted_in_sectors() {
    let source = "__global__ void kernel(float *y, long stride) { y[(blockIdx.x * blockDim.x + threadIdx.x) * stride] += 1; }";
    for (stride, sectors) in [(1, 128), (16, 1024), (0, 32)] {
        let mut machine = Machine::new(source);
        let data = machine.buffer(1 << 14);
        let outcome = machine.launch(4, 256, &[data, stride]);
        assert_eq!(outcome.total(|it| it.sectors), 2 * sectors);
        // DRAM moves each sector in and out, with some loss, but only once for all the threads that share it.
        let distinct = if stride == 0 { 1 } else { sectors };
        assert!((2 * distinct..=6 * distinct).contains(&outcome.total(|it| it.new_sectors)), "{stride}");
        assert!(outcome.end > MEMORY_LATENCY.into());
    }
}

#[test]
fn a_chain_of_multiply_adds_costs_one_instruction_and_one_latency_a_trip() {
    let mut machine = Machine::new(
        "__global__ void kernel(float *y) { float v = *y; for (int k = 0; k < 100000; k++) v = v * 1.00001f + 1; *y = v; }",
    );
    let data = machine.buffer(1);
    let outcome = machine.launch(1, 32, &[data]);
    assert!((400_000..500_000).contains(&outcome.end), "{}", outcome.end);
    assert!((100_000..150_000).contains(&outcome.total(|it| it.issue)));
}

#[test]
fn only_atomics_on_one_address_conflict() {
    for (mask, conflicts) in [(0, 4096..3 * 4096), (4095, 0..10)] {
        let mut machine = Machine::new(
            "__global__ void kernel(float *y, int mask) { atomicAdd(y + ((blockIdx.x * 256 + threadIdx.x) & mask), 1.0f); }",
        );
        let data = machine.buffer(4096);
        assert!(conflicts.contains(&machine.launch(16, 256, &[data, mask]).total(|it| it.atomic_conflicts)));
    }
}

#[test]
fn a_lone_thread_gets_the_values_and_the_time_that_it_would_in_company() {
    let source = "__global__ void kernel(unsigned *data) {
        __shared__ unsigned short tile[2][64];
        unsigned t = threadIdx.x, own[8] = {}, state = 1, *cells = data + 64 * t;
        for (int round = 0; round < 300; round++)
            for (int step = 0; step < 100; step++) {
                state = state * 1664525u + cells[step & 63] + own[state >> 29] + tile[t][state >> 26];
                switch (state >> 30) { case 0: own[step & 7]++; break; case 1: tile[t][step & 63] = state; }
                cells[state >> 26] ^= state / (round + 1);
            }
    }";
    for mut machine in Machine::both_ways(source) {
        let [(alone, values), (in_company, expected)] = [1, 2].map(|threads| {
            let data = machine.buffer(128);
            (machine.launch(1, threads, &[data]).end, machine.words(data, 64))
        });
        assert_eq!(values, expected);
        assert!(alone.abs_diff(in_company) < in_company / 10, "{alone} against {in_company}");
    }
}
