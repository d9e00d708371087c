use streamlanes_vm::{Fault, FaultKind::*, Space, ThreadStop};

use crate::machine::Machine;

/// The faults of a kernel whose body is on line 2, given 100 words of `data`.
fn kernel_faults(body: &str, prepare: impl Fn(&mut Machine, u64)) -> Vec<Fault> {
    let mut machine =
        Machine::new(&format!("__global__ void kernel(int *data) {{ int t = threadIdx.x;\n{body}\n}}"));
    let data = machine.buffer(100);
    prepare(&mut machine, data);
    let faults = machine.launch(2, 64, &[data]).faults;
    assert!(faults.iter().all(|fault| machine.line(fault) == 2), "{faults:?}");
    faults
}

#[test]
fn a_small_overrun_is_reported_once_and_the_kernel_goes_on() {
    let faults = kernel_faults("data[blockIdx.x * 64 + t] = t + 1;", |_, _| {});
    let message = "in thread 36 of block 1 of `kernel`: write of 4 bytes at offset 400 is past the end of `data`, which has 400 bytes";
    assert_eq!(faults.iter().map(|it| (it.fatal, &*it.message)).collect::<Vec<_>>(), [(false, message)]);
}

#[test]
fn each_fault_of_a_kernel_has_its_kind() {
    let cases = [
        ("data[t + 10000000] = 1;", OutOfBounds, true, "offset 40000000"),
        ("data[0] = data[t - 1];", OutOfBounds, false, "offset -4 is before the start"),
        ("*(int *)(long)data[0] = 1;", OutOfBounds, true, "null pointer"),
        ("__shared__ volatile int tile[60]; tile[t] = 1;", OutOfBounds, false, "shared `tile`"),
        (
            "volatile int own[4]; own[t * 100000] = 1;",
            OutOfBounds,
            true,
            "400000 is past the end of local `own`",
        ),
        (
            "volatile int a[4], b[4]; a[t & 3] = 0; b[t * 100000] = 1;",
            OutOfBounds,
            true,
            "bytes is past the end of the",
        ),
        (
            "volatile int a[4], b[4]; a[t & 3] = 0; *(volatile int *)((char *)b + t % 4) = 1;",
            Misaligned,
            true,
            "offset 1 of local `b`",
        ),
        ("*(int *)((char *)data + t) = 1;", Misaligned, true, "thread 1 "),
        ("if (t < 16) __syncthreads(); data[t] = 1;", BarrierDivergence, false, "thread 16 goes past"),
        (
            "if (t < 9) __syncthreads(); else { data[t] = 1; __syncthreads(); }",
            BarrierDivergence,
            false,
            "another",
        ),
        ("assert(t != 5);", Assert, true, "thread 5 of block 0 of `kernel`: the assertion `t != 5`"),
        ("data[t] = 7 / t;", DivideByZero, false, "division by zero"),
        ("((void (*)())(long)data[0])();", BadCall, true, "null"),
        (
            "struct S { static __device__ int f(int *p) { return f(p + 1) * *p; } }; *data = S::f(data);",
            StackOverflow,
            true,
            "deep",
        ),
    ];
    for (body, kind, fatal, words) in cases {
        let faults = kernel_faults(body, |_, _| {});
        assert!(
            matches!(&faults[..], [it] if it.kind == kind && it.fatal == fatal && it.message.contains(words)),
            "{body}: {faults:?}"
        );
    }
}

#[test]
fn a_kernel_may_not_touch_freed_or_pageable_memory() {
    let freed = kernel_faults("data[t] = 1;", |machine, data| assert!(machine.memory.free(data)));
    let pageable =
        kernel_faults("data[t] = 1;", |machine, data| machine.memory.set_space(data, 400, Space::Pageable));
    assert_eq!([freed[0].kind, pageable[0].kind], [UseAfterFree, WrongMemorySpace]);
}

#[test]
fn threads_may_leave_before_a_barrier() {
    assert_eq!(kernel_faults("if (t >= 50) return; data[t] = 1; __syncthreads(); data[t]++;", |_, _| {}), []);
}

#[test]
fn each_fault_of_the_host_has_its_kind() {
    let cases = [
        ("return *data;", WrongMemorySpace),
        ("return 1 / zero;", DivideByZero),
        ("*(volatile char *)\"text\" = 1; return 0;", WrongMemorySpace),
        ("return work(data, zero) * zero + 1;", StackOverflow),
    ];
    for (body, kind) in cases {
        let mut machine = Machine::new(&format!("int work(int *data, int zero) {{\n{body}\n}}"));
        let data = machine.memory.allocate(4, Space::Device(0), "`data`").unwrap();
        let ThreadStop::Fault(fault) = machine.call(&[data, 0]).0 else { panic!("{body} did not fault") };
        assert_eq!((fault.kind, machine.line(&fault)), (kind, 2));
    }
}

#[test]
fn the_host_reads_back_what_it_wrote_just_past_the_end() {
    let mut machine = Machine::new("int work(volatile int *data) { data[4] = 42; return data[4]; }");
    let data = machine.buffer(4);
    let (stop, mut thread) = machine.call(&[data]);
    assert_eq!(stop, ThreadStop::Finished(42));
    assert_eq!(thread.take_faults()[0].kind, OutOfBounds);
}
