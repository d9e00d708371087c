//! Stepping the host and single GPU threads.

use crate::debugging::{END, Session, debug, value, variable};
use crate::harness::fixtures;
use streamlanes_debugging::Motion::*;
use streamlanes_debugging::Subject::Host;
use streamlanes_debugging::*;
use streamlanes_model::Agent;

/// Makes the moves in turn, each of which must end on the line with that text.
fn walk(
    session: &mut Session,
    subject: Subject,
    breakpoints: &[&str],
    moves: &[(Motion, &str)],
) -> Vec<Stop> {
    let mut stops = Vec::<Stop>::new();
    for &(motion, text) in moves {
        let stop = session.go(subject, stops.last().map_or(0, |stop| stop.step), motion, breakpoints);
        assert_eq!(stop.lines[0].line, session.line(text), "move {}, {motion:?}", stops.len());
        assert!(!stop.differs);
        stops.push(stop);
    }
    stops
}

fn thread(session: &Session, label: &str, block: u32, thread: u32) -> Subject {
    Subject::Thread(GpuThread {
        launch: session.operations(label)[0],
        block: [block, 0, 0],
        thread: [thread, 0, 0],
    })
}

#[test]
fn the_host_steps_over_into_out_and_back() {
    let text = r#"
#include <string>
#include <vector>
const int LIMIT = 3;
struct Counter {
    int total = 0;
    void add(int amount) {
        total += amount;
    } // added
};
int factorial(int n) {
    if (n < 2) return 1;
    return n * factorial(n - 1);
}
int main() {
    Counter counter;
    std::vector<float> list = {1.5f, 2};
    std::string name = "lanes";
    for (int i = 0; i < LIMIT; i++) {
        counter.add(i + 1);
    }
    int product = factorial(4);
    auto twice = [product](int by) {
        return product * by;
    };
    return twice(2) - 48;
}"#;
    debug(text, |session| {
        let moves = [
            (Start, "Counter counter"),
            (Over, "list ="),
            (Over, "name ="),
            (Over, "for ("),
            (Over, "counter.add"),
            (Into, "total +="),
            (Over, "// added"),
            (Over, "for ("),
            (Back, "counter.add"),
            (Over, "for ("),
            (Over, "counter.add"),
        ];
        let stops = walk(session, Host, &[], &moves);
        assert_eq!(
            [value(&stops[5], "total"), value(&stops[6], "total"), value(&stops[6], "amount")],
            ["0", "1", "1"]
        );
        assert_eq!(stops[8], stops[4]);
        let shown = ["i", "counter", "list", "name", "LIMIT"].map(|name| value(&stops[10], name));
        assert_eq!(shown, ["1", "{total = 1}", "{1.5, 2.0} of 2", "\"lanes\"", "3"]);

        let moves = [
            (Start, "if (n < 2)"),
            (Continue, "if (n < 2)"),
            (Continue, "if (n < 2)"),
            (Rewind, "if (n < 2)"),
            (Back, "n * factorial"),
        ];
        let stops = walk(session, Host, &["if (n < 2)"], &moves);
        assert_eq!(Vec::from_iter(stops.iter().map(|stop| value(stop, "n"))), ["4", "3", "2", "3", "4"]);
        assert_eq!(stops[2].lines.len(), 4);
        let out = session.go(Host, stops[2].step, Out, &[]);
        assert_eq!((out.lines[0].line, value(&out, "product")), (session.line("auto twice"), "24"));
        let last = session.go(Host, out.step, Continue, &[]);
        assert_eq!(
            (last.shortfall, value(&last, "product"), value(&last, "by")),
            (Some(Shortfall::LastLine), "24", "2")
        );
    });
}

#[test]
fn the_stepped_host_keeps_the_time_and_the_values_of_the_ordinary_run() {
    let text = r#"
#include "probe.h"
#include <thread>
__global__ void raise(volatile int *flag) { *flag = 7; }
void CUDART_CB later(void *flag) {
    *(int *)flag += 1;
}
int main() {
    int *flag = (int *)pinned(4), *data = (int *)pinned(4 << 18), polls = 0;
    double start = now_ms();
    for (int i = 0; i < 1 << 18; i++) data[i] = i % 5;
    while (now_ms() < start + 2) {}
    busy(30, 0);
    while (cudaStreamQuery(0) != cudaSuccess) polls += now_ms() > 0;
    busy(3, 0), raise<<<1, 1>>>(flag);
    while (*(volatile int *)flag != 7) {}
    cudaLaunchHostFunc(0, later, flag);
    cudaDeviceSynchronize();
    std::thread other([&] { for (int i = 0; i < 1 << 18; i++) data[i] += i; *(volatile int *)flag = 9; });
    while (*(volatile int *)flag != 9) {}
    other.join();
    double taken = now_ms() - start;
    printf("%d %.17g\n", polls, taken);
    cudaFreeHost(data);
}"#;
    debug(text, |session| {
        let moves = [(Start, "+= 1"), (Continue, "cudaFreeHost"), (Rewind, "+= 1")];
        let stops = walk(session, Host, &["+= 1", "cudaFreeHost"], &moves);
        assert_eq!(
            (stops[0].agent, &stops[0]),
            (Agent::Operation(session.operations("later")[0]), &stops[2])
        );
        let printed = session.trace.stdout();
        let (polls, taken) = printed.trim().split_once(' ').unwrap();
        assert_eq!(
            (value(&stops[1], "polls"), value(&stops[1], "taken").parse::<f64>()),
            (polls, taken.parse())
        );
        let freeing = session.trace.host.iter().rfind(|span| span.name == "cudaFreeHost").unwrap();
        assert!(freeing.start - stops[1].time < 10);

        let filling = walk(
            session,
            Host,
            &["i % 5"],
            &[(Start, "i % 5"), (Over, "i % 5"), (Over, "i % 5"), (Over, "i % 5")],
        );
        let moment = Moment::HostStep(filling[3].step);
        assert_eq!(session.values("data", 1, 3, moment), "int: 1, 2, 16843009");
        assert_eq!(session.writers("data", 3, moment).writes[0].lines[0].file, "probe.h");
        assert_eq!(variable(&filling[3], "data").target, Some(session.element("data", 0)));
    });
}

#[test]
fn a_loop_on_one_line_is_stepped_over_whole_and_into_by_trips() {
    let text = r#"
__host__ __device__ int sum(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) total += i;
    return total;
}
__global__ void add(int *out) { *out = sum(100); }
int main() { int *out; cudaMalloc(&out, 4); add<<<1, 1>>>(out); return sum(100) < 0; }"#;
    debug(text, |session| {
        let moves =
            [(Start, "int total"), (Over, "for ("), (Into, "for ("), (Over, "return total"), (Back, "for (")];
        for subject in [Host, thread(session, "add", 0, 0)] {
            let stops = walk(session, subject, &["int total"], &moves);
            assert_eq!([value(&stops[2], "i"), value(&stops[3], "total")], ["0", "4950"]);
            assert_eq!(stops[4], stops[1]);
        }
    });
}

#[test]
fn a_crash_ends_at_its_line() {
    debug("int main() {\n int zero = 0, *volatile none = 0;\n none[zero] = 1;\n return 0;\n}", |session| {
        let stops = walk(session, Host, &[], &[(Start, "int zero"), (Continue, "none[zero]")]);
        assert_eq!(value(&stops[1], "none"), "nullptr");
    });
}

#[test]
fn a_thread_shows_why_it_wrote_nothing() {
    let text = std::fs::read_to_string(fixtures().join("findings/chunk_bound.cu")).unwrap();
    debug(&text.replace("../conformance/", ""), |session| {
        let Origin::Unwritten { launches, .. } = session.writers("host", 4095, END).origin else { panic!() };
        let last = Subject::Thread(GpuThread { launch: launches[3], block: [3, 0, 0], thread: [255, 0, 0] });
        let stops = walk(session, last, &[], &[(Start, "int i = offset"), (Over, "if (i < end)")]);
        assert_eq!(["i", "end", "out"].map(|name| value(&stops[1], name)), ["4095", "1024", "&out[0]"]);
        assert_eq!(stops[1].accesses, []);

        let stop = session.go(thread(session, "square", 0, 5), 0, ToWrite(session.element("out", 5)), &[]);
        let accesses: Vec<_> = stop.accesses.iter().map(|it| (it.action, &*it.element, &*it.value)).collect();
        assert_eq!(accesses, [(Action::Reads, "in[5]", "5"), (Action::Writes, "out[5]", "25")]);
    });
}

#[test]
fn a_thread_steps_through_barriers_calls_and_long_loops_with_the_bits_of_the_ordinary_run() {
    let text = r#"
__device__ float blend(float a, float b) {
    float product = a * b;
    return product - 1.0f;
}
__global__ void work(float *out, int *count) {
    __shared__ float tile[2][32];
    int t = threadIdx.x;
    tile[t / 32][t % 32] = 1 + t * 0.0001f;
    __syncthreads();
    float mixed = blend(tile[1][31 - t % 32], 1.0001f);
    long sum = 0;
    for (int k = 0; k < 1000; k++)
        sum += k;
    int first = atomicAdd(count, 1), slot = atomicAdd(count + 1, 1);
    out[slot] = mixed + sum % 2 + (first < 0);
}
int main() {
    float *out;
    int *count;
    cudaMalloc(&out, 4 * 64 * 50), cudaMalloc(&count, 8);
    work<<<50, 64>>>(out, count);
    cudaDeviceSynchronize();
}"#;
    debug(text, |session| {
        let subject = thread(session, "work", 20, 3);
        let moves = [
            (Start, "float mixed"),
            (Into, "float product"),
            (Out, "long sum"),
            (Back, "float mixed"),
            (Continue, "out[slot]"),
            (Back, "int first"),
            (Back, "for (int k"),
            (Rewind, "float mixed"),
        ];
        let stops = walk(session, subject, &["float mixed", "out[slot]"], &moves);
        assert_eq!(stops[0].accesses[0].element, "tile[1][28]");
        assert_eq!([value(&stops[6], "k"), value(&stops[6], "sum")], ["999", "499500"]);
        let slot = value(&stops[4], "slot").parse().unwrap();
        assert_eq!(session.values("out", slot, 1, END), format!("float: {}", value(&stops[4], "mixed")));
        assert_eq!(session.writers("out", slot, END).writes[0].thread.map(Subject::Thread), Some(subject));
    });
}

#[test]
fn a_thread_is_found_among_blocks_that_run_as_compiled_code() {
    let text = r#"
__global__ void fill(int *data) { data[(blockIdx.y * 128 + blockIdx.x) * 256 + threadIdx.x] += blockIdx.y; }
int main() {
    int *data;
    cudaMalloc(&data, 4 << 22);
    for (int round = 0; round < 8; round++) fill<<<dim3(128, 128), 256>>>(data);
}"#;
    debug(text, |session| {
        let thread =
            GpuThread { launch: session.operations("fill")[7], block: [77, 120, 0], thread: [9, 0, 0] };
        let stop = session.go(Subject::Thread(thread), 0, Start, &[]);
        assert_eq!((&*stop.accesses[1].value, stop.differs), ("960", false));
    });
}

#[test]
fn a_thread_that_reads_the_clock_is_said_to_differ() {
    let text = "__global__ void tick() {\n long long now = clock64();\n}\nint main() { tick<<<9, 1>>>(); }";
    debug(text, |session| assert!(session.go(thread(session, "tick", 8, 0), 0, Start, &[]).differs));
}
