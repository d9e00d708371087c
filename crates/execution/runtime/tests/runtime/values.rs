//! What buffers hold at a moment, and who wrote it.

use crate::debugging::{END, at, debug, debug_at};
use streamlanes_debugging::*;
use streamlanes_model::Agent;
use streamlanes_runtime::Effort;

const ROUND_TRIP: &str = r#"
#include <cstdlib>
#include <cstring>
__global__ void scale(float *to, const float *from, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = 2 * from[i];
}
__global__ void thin(float *data) { data[threadIdx.x * 64] = -1; }
int main() {
    const int n = 1024;
    float *source = (float *)malloc(4 * n), *staged = (float *)malloc(4 * n), result[n], *in, *out;
    for (int i = 0; i < n; i++)
        source[i] = i + 0.5f;
    memcpy(staged, source, 4 * n);
    cudaMalloc((void **)&in, 4 * n);
    cudaMalloc(&out, 4 * n);
    cudaMemcpy(in, staged, 4 * n, cudaMemcpyHostToDevice);
    scale<<<4, 256>>>(out, in, n - 1);
    for (int k = 0; k < 3; k++) thin<<<1, 16>>>(out);
    cudaMemcpy(result, out + 8, 4 * (n - 8), cudaMemcpyDeviceToHost);
    result[0] += 1;
    cudaFree(in), cudaFree(out), free(staged);
    return result[1] < 0;
}"#;

#[test]
fn a_buffer_shows_what_it_holds_at_each_moment_and_when_it_was_freed() {
    debug(ROUND_TRIP, |session| {
        let kernel = session.trace.operations[session.operations("scale")[0] as usize].clone();
        let [before, after] = [kernel.started.unwrap() - 1, kernel.ended.unwrap()].map(at);
        assert_eq!(session.values("out", 1, 2, after), "float: 3.0, 5.0");
        assert_eq!(session.values("out", 1, 2, before), "float: 0.0, 0.0");
        assert_eq!(session.values("in", 1022, 5, before), "float: 1022.5, 1023.5");
        assert_eq!(session.values("out", 63, 2, END), "float: 127.0, -1.0");
        assert_eq!(session.values("staged", 7, 1, END), "float: 7.5");
        assert_eq!(session.values("result", 0, 2, END), "float: 18.0, 19.0");

        let view = View {
            buffer: session.buffer("in"),
            read_as: Some(Number::Int),
            first: 0,
            count: 1,
            picture_row: Some(0),
        };
        let [unmade, freed] = [at(0), END].map(|moment| session.view(view.clone(), moment));
        assert_eq!((unmade.life, unmade.length, freed.life), (Life::NotAllocated, 0, Life::Freed));
        assert_eq!(freed.elements, [Some(0.5f32.to_bits().to_string())]);
        let picture = session.view(View { read_as: None, ..view }, END).picture.unwrap();
        assert_eq!(
            (picture.width, picture.least_and_greatest.unwrap()),
            (32, ["0.5", "1023.5"].map(String::from))
        );
        assert_eq!([0, 512, 1023].map(|at| picture.pixels[at]), [0, 127, 255].map(Pixel::Shade));
    });
}

#[test]
fn a_buffer_has_the_type_that_the_program_declares() {
    let text = r#"
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <vector>
enum Colour { Red, Green };
struct Cell { short x; Colour colour; unsigned flag : 1; };
struct Plan { int size; double *sums[2]; };
struct Owner {
    long *held;
    Owner() { cudaMalloc((void **)&held, 16); }
};
__device__ Cell cells[2][2] = {{{-3, Green, 1}}};
__global__ void use(__half *halves) { halves[0] = 1.5f; }
void make(unsigned **pointer) { cudaMalloc(pointer, 16); }
int main() {
    Plan plan;
    Owner owner;
    unsigned *made;
    void *untyped, *unused;
    float **table;
    cudaMalloc((void **)&plan.sums[1], 16), cudaMalloc(&untyped, 16), cudaMalloc(&unused, 16);
    cudaMalloc(&table, 16), make(&made);
    use<<<1, 1>>>((__half *)untyped);
    std::vector<Cell> copy(4);
    cudaMemcpyFromSymbol(copy.data(), cells, sizeof cells);
    thrust::device_vector<double> weights(3, 0.25);
}"#;
    debug(text, |session| {
        let expected = [
            ("held", "long: 0"),
            ("sums[0]", "double: 0.0"),
            ("untyped", "__half: 1.5"),
            ("unused", "void: 0"),
            ("table", "float *: nullptr"),
            ("pointer", "unsigned int: 0"),
            ("copy", "Cell: {x = -3, colour = Green, flag = 1}"),
            ("cells", "Cell: {x = -3, colour = Green, flag = 1}"),
            ("weights", "double: 0.25"),
        ];
        for (name, values) in expected {
            assert_eq!(session.values(name, 0, 1, END), values, "{name}");
        }
    });
}

#[test]
fn the_writer_is_found_back_through_copies_and_past_kernels_that_wrote_around_it() {
    debug(ROUND_TRIP, |session| {
        let Writers { writes, origin } = session.writers("result", 292, END);
        let [download, store] = &writes[..] else { panic!("{writes:#?}") };
        assert_eq!(download.agent, Agent::Operation(session.operations("Download result")[0]));
        assert_eq!(
            (download.manner, store.manner, origin),
            (WriteKind::Copied(Some(session.element("out", 300))), WriteKind::Stored, Origin::Computed)
        );
        let thread =
            GpuThread { launch: session.operations("scale")[0], block: [1, 0, 0], thread: [44, 0, 0] };
        assert_eq!((store.thread, store.target), (Some(thread), Some(session.element("out", 300))));
        assert_eq!(store.lines[0].line, session.line("to[i] ="));

        let last = session.writers("out", 64, END).writes[0].thread.unwrap();
        assert_eq!((last.launch, last.thread[0]), (session.operations("thin")[2], 1));
        assert_eq!(session.writers("result", 0, END).writes[0].lines[0].line, session.line("result[0] +="));

        let lines = |write: &Write| write.lines.first().map(|place| place.line);
        let uploaded: Vec<_> = session.writers("in", 5, END).writes.iter().map(lines).collect();
        assert_eq!(uploaded, [None, Some(session.line("memcpy(staged")), Some(session.line("source[i] ="))]);

        let Origin::Unwritten { target, launches } = session.writers("result", 1015, END).origin else {
            panic!()
        };
        assert_eq!((target, launches.len()), (Some(session.element("out", 1023)), 4));
    });
}

#[test]
fn repeated_work_and_child_kernels_are_seen_too() {
    let text = r#"
__global__ void fill(int *data) { data[blockIdx.x * 256 + threadIdx.x] = threadIdx.x * 3; }
int main() {
    int *data, *host;
    cudaMalloc(&data, 4 << 18), cudaMallocHost(&host, 8 << 18);
    for (int round = 0; round < 8; round++) {
        fill<<<1024, 256>>>(data);
        cudaMemcpy(host + 1, data, 4 << 18, cudaMemcpyDeviceToHost);
    }
}"#;
    debug(text, |session| {
        let writes = session.writers("host", 300, END).writes;
        assert_eq!(writes[0].agent, Agent::Operation(session.operations("Download host")[7]));
        let thread =
            GpuThread { launch: session.operations("fill")[7], block: [1, 0, 0], thread: [43, 0, 0] };
        assert_eq!(writes[1].thread, Some(thread));
        assert_eq!(session.go(Subject::Thread(thread), 0, Motion::Start, &[]).accesses[0].value, "129");
    });
    let text = r#"
__global__ void child(int *data, int base) { data[threadIdx.x] = base + threadIdx.x; }
__global__ void parent(int *data) { child<<<1, 8>>>(data, 40); }
int main() { int *data; cudaMalloc(&data, 32); parent<<<1, 1>>>(data); cudaDeviceSynchronize(); }"#;
    debug(text, |session| {
        let thread = session.writers("data", 2, END).writes[0].thread.unwrap();
        let stop = session.go(Subject::Thread(thread), 0, Motion::Start, &[]);
        assert_eq!((&*stop.function, &*stop.accesses[0].value), ("child", "42"));
    });
}

#[test]
fn host_code_does_not_run_ahead_of_the_moment() {
    let text = "int main() { int *data; cudaMallocHost(&data, 400000); for (int i = 0; i < 100000; i++) data[i] = i % 7 + 1; cudaFreeHost(data); }";
    debug(text, |session| {
        let [allocated, freeing] = [session.trace.host[0].end, session.trace.host.last().unwrap().start];
        let middle = at(allocated.midpoint(freeing));
        assert_eq!([10, 99_999].map(|index| session.values("data", index, 1, middle)), ["int: 4", "int: 0"]);
        assert_eq!(session.values("data", 99_999, 1, at(freeing)), "int: 5");
    });
}

#[test]
fn what_an_estimate_skipped_is_unknown() {
    let text = r#"
__global__ void heavy(float *data) {
    float x = blockIdx.x;
    for (int k = 0; k < 20000; k++) x = x * 0.5f + threadIdx.x;
    data[blockIdx.x * blockDim.x + threadIdx.x] = x;
}
int main() {
    float *data, *other;
    cudaMalloc(&data, 4 << 22), cudaMalloc(&other, 64), cudaMemset(other, 0, 64);
    heavy<<<1 << 14, 256>>>(data);
    cudaFree(data);
}"#;
    debug_at(text, Effort::Quick, |session| {
        assert!(session.trace.estimated);
        let end = Moment::Time { time: u64::MAX, is_estimate: true };
        assert_eq!(session.values("data", 4_000_000, 1, end), "float: ?");
        assert_eq!(session.values("other", 0, 1, end), "float: 0.0");
    });
}
