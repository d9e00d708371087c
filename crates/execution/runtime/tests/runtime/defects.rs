//! Uses of unwritten memory and races within a kernel, and the sound code that resembles them.

use crate::harness::{fixtures, job, with_stack};
use streamlanes_model::{Allocation, Ending, Fact, Finding, Settings, Severity};
use streamlanes_runtime::{Effort, Prepared};

const HEADERS: &str =
    "#include <cooperative_groups.h>\n#include <iostream>\n#include <string>\n#include <vector>\n";

fn defects(text: &str) -> (Vec<Finding>, usize) {
    with_stack(|| {
        let prepared =
            Prepared::new(&job(text, Settings::default())).unwrap_or_else(|errors| panic!("{errors:#?}"));
        let mut run = prepared.record(Effort::Full, None).unwrap();
        run.look_for_defects(true);
        run.step(u64::MAX);
        assert_eq!(run.snapshot().ending, Ending::Exited(0), "{text}");
        (run.defects().to_vec(), run.sampled_launches().len())
    })
}

/// Each case has a line of its own in one program. Gives the cases that have a defect, which `is_expected`.
fn faulty<'a>(
    cases: &[&'a str],
    program: impl Fn(usize, &str) -> (String, String),
    is_expected: fn(&Fact) -> bool,
) -> Vec<&'a str> {
    let (definitions, calls): (Vec<_>, Vec<_>) =
        cases.iter().enumerate().map(|(index, case)| program(index, &case.replace('\n', " "))).unzip();
    let text = format!("{HEADERS}{}\nint main() {{ {} }}", definitions.join("\n"), calls.concat());
    let (found, sampled) = defects(&text);
    assert!(sampled == 0 && found.iter().all(|found| is_expected(&found.fact)), "{found:#?}");
    let mut lines: Vec<_> =
        found.iter().map(|found| found.locations[0].line as usize - HEADERS.lines().count() - 1).collect();
    lines.sort_unstable();
    lines.dedup();
    lines.into_iter().map(|line| cases[line]).collect()
}

/// Each kernel runs as two blocks of 64 threads on zeroed memory.
fn racing<'a>(kernels: &[&'a str]) -> Vec<&'a str> {
    let program = |index, body: &str| {
        let start = "__shared__ int s[64]; int t = threadIdx.x, i = blockIdx.x * 64 + t;";
        let launch =
            format!("void *all[] = {{&g}}; cudaLaunchCooperativeKernel((void *)k{index}, 2, 64, all);");
        (
            format!("__global__ void k{index}(int *g) {{ {start} {body} }}"),
            format!(
                "{{ int *g; cudaMalloc(&g, 4096); cudaMemset(g, 0, 4096); {launch} cudaDeviceSynchronize(); }}"
            ),
        )
    };
    faulty(kernels, program, |defect| matches!(defect, Fact::KernelRace(_)))
}

#[test]
fn threads_that_nothing_orders_race() {
    let kernels = [
        "s[t] = t; g[i] = s[63 - t];",
        "s[t] = t; g[i] = s[t ^ 1];",
        "s[t] = t; __syncthreads(); int v = s[63 - t]; s[t] = v + 1; __syncthreads(); g[i] = s[t];",
        "s[t] = t; __syncwarp(); g[i] = s[63 - t];",
        "*g += 1;",
        "*g = t;",
        "if (t == 0) g[0] += 1;",
        "g[i] = 1; __syncthreads(); g[200 + i] = g[127 - i];",
        "*g = 1; g[1 + i] = *(g + t / 64);",
        "s[t] = 0; atomicAdd(&s[t / 8], 1); __syncthreads(); g[i] = s[t];",
        "s[t] = 0; __syncthreads(); atomicAdd(&s[t / 8], 1); g[i] = s[t];",
        "s[t] = t; __syncthreads(); for (int d = 32; d > 0; d /= 2) if (t < d) s[t] += s[t + d]; if (t == 0) g[i] = s[0];",
        "((char *)g)[t / 2] = t;",
        "((float4 *)g)[t] = ((float4 *)g)[t + 1];",
        "if (i == 0) g[1] = 7, *(volatile int *)g = 1; if (i == 64) g[2] = g[1];",
        "if (i == 0) g[9] = 7, __threadfence(), atomicExch(g, 1); if (i == 64 && atomicAdd(g + 4, 1) == 0) g[10] = g[9];",
        "if (i == 0) g[9] = 7, __threadfence(), atomicExch(g, 1); if (i == 64) while (!atomicAdd(g, 0)) {} if (i == 127) g[10] = g[9];",
        "s[t] = t; int place = atomicAdd(g, 1); g[1 + place] = s[63 - t];",
        "volatile int *v = s; v[t] = t; g[i] = v[63 - t];",
    ];
    assert_eq!(racing(&kernels), kernels);
}

#[test]
fn barriers_warp_operations_atomics_and_flags_order_threads() {
    let kernels = [
        "s[t] = t; __syncthreads(); g[i] = s[63 - t];",
        "s[t] = t; __syncwarp(); g[i] = s[t ^ 1];",
        "s[t] = t; if (__syncthreads_or(t)) g[i] = s[63 - t];",
        "if (t >= 40) return; s[t] = t; __syncthreads(); g[i] = s[39 - t];",
        "if (t % 2) s[t] = 1; else s[t] = 2; if (t < 32) g[i] = 1; __syncthreads(); g[200 + i] = s[63 - t];",
        "*g = 1;",
        "g[i] += 1; g[i] *= 2;",
        "((char *)g)[i] = t;",
        "atomicAdd(g, 1); g[1 + atomicAdd(g + 500, 1)] = t;",
        "int old = *g, seen; do { seen = old; old = atomicCAS(g, seen, seen + 1); } while (old != seen);",
        "if (i > *g) atomicMax(g, i);",
        "if (*g < 100) g[1 + atomicAdd(g, 1)] = t;",
        "if (t == 0) { while (atomicCAS(g, 0, 1)) {} g[1] += 1; __threadfence(); atomicExch(g, 0); }",
        "volatile int *v = s; if (t == 0) *v = 0; __syncthreads(); if (t == 40) s[1] = 7, __threadfence_block(), *v = 1;
         if (t == 0) { while (!*v) {} g[i] = s[1]; }",
        "if (i == 0) g[2] = 7, __threadfence(), atomicExch(g, 1); if (i == 32) { while (!atomicAdd(g, 0)) {} atomicExch(g + 9, 1); }
         if (i == 64) while (!atomicAdd(g + 9, 0)) {} __syncthreads(); if (i == 127) g[3] = g[2];",
        "g[i] = t; cooperative_groups::this_grid().sync(); g[200 + i] = g[127 - i];",
        "if (i == 0) g[1] = 7, __threadfence(), *(volatile int *)g = 1; if (i == 64) { while (!*(volatile int *)g) {} g[2] = g[1]; }",
        "g[2 + i] = t; __threadfence(); __syncthreads(); if (t == 0) s[0] = atomicAdd(g, 1); __syncthreads();
         if (s[0] == 1) g[200 + t] = g[2 + t] + g[66 + t];",
    ];
    assert_eq!(racing(&kernels), [""; 0]);
}

#[test]
fn volatile_in_place_of_a_warps_barrier_is_one_piece_of_advice() {
    let (found, _) = defects(
        "__global__ void k(int *g) { __shared__ int s[64]; int t = threadIdx.x; s[t] = t; __syncthreads(); volatile int *v = s;
            if (t < 32) { v[t] += v[t + 32];
            v[t] += v[t + 16];
            v[t] += v[t + 8]; } if (t == 0) *g = *s; }
        int main() { int *g; cudaMalloc(&g, 4); k<<<1, 64>>>(g); }",
    );
    let kinds: Vec<_> = found.iter().map(|found| (found.kind(), found.severity)).collect();
    assert_eq!(kinds, [("kernel-race", Severity::Advice)]);
}

/// Each case is the body of a function that has unwritten memory of every kind.
fn unwritten<'a>(cases: &[&'a str]) -> Vec<&'a str> {
    let program = |index, case: &str| {
        let (kernel, body) = case.split_once(" | ").unwrap_or(("", case));
        let kernel = format!(
            "__global__ void k{index}(int *d, int *e) {{ __shared__ int s[64]; int t = threadIdx.x; {kernel} }}"
        );
        let start = "int *d, *e, *p, *m, *h = (int *)malloc(256); cudaMalloc(&d, 256); cudaMalloc(&e, 256); \
                     cudaMallocHost(&p, 256); cudaMallocManaged(&m, 256);";
        let body = body.replace("LAUNCH", &format!("k{index}<<<1, 64>>>(d, e); cudaDeviceSynchronize();"));
        let body = body.replace("FETCH", "cudaMemcpy(h, d, 256, cudaMemcpyDefault);");
        (format!("{kernel} void case{index}() {{ {start} {body} }}"), format!("case{index}();"))
    };
    faulty(cases, program, |defect| matches!(defect, Fact::UninitializedRead(_)))
}

#[test]
fn a_use_of_unwritten_memory_is_found_wherever_its_bytes_came_from() {
    let cases = [
        "printf(\"%d\", h[3]);",
        "printf(\"%f\", ((double *)p)[3]);",
        "std::cout << m[3];",
        "int *n = new int[8]; if (n[2] > 0) puts(\"\");",
        "for (int i = 0; i < 64; i++) h[i % 4] += i; printf(\"%d\", h[0]);",
        "for (int i = 0; i < 63; i++) h[i] = i; int sum = 0; for (int i = 0; i < 64; i++) sum += h[i]; printf(\"%d\", sum);",
        "d[t] += 1; | LAUNCH",
        "int *q = new int[4]; q[0] = 1; d[t] = q[d != e] + 1; delete[] q; | LAUNCH",
        "atomicAdd(d, 1); | LAUNCH",
        "e[d[t] & 63] = 1; | LAUNCH",
        "if (t < 63) s[t] = t; __syncthreads(); d[t] = s[63 - t] + 1; | LAUNCH",
        "atomicAdd(&s[t / 8], 1); __syncthreads(); d[t] = s[t / 8]; | LAUNCH",
        "if (t < 32) d[t] = t; | LAUNCH FETCH printf(\"%d\", h[40]);",
        "if (t < 32) d[2 * t] = t; | LAUNCH FETCH printf(\"%d\", h[5]);",
        "d[t] = e[t]; | LAUNCH FETCH printf(\"%d\", h[5]);",
        "e[t] = d[t] * 2; | cudaMemcpy(d, h, 256, cudaMemcpyDefault); LAUNCH",
        "cudaMemset(d, 0, 64); FETCH printf(\"%d\", h[16]);",
        "memcpy(p, h, 256); printf(\"%d\", p[1]);",
        "printf(\"%d\", memcmp(h, p, 256) == 0);",
    ];
    assert_eq!(unwritten(&cases), cases);
}

#[test]
fn padding_spare_room_and_plain_copies_are_no_use_of_unwritten_memory() {
    let cases = [
        "int *z = (int *)calloc(8, 4); static int s[4]; printf(\"%d\", z[1] + s[1]);",
        "h[0] = 1; for (int i = 1; i < 64; i++) h[i] = h[i - 1] + 1; printf(\"%d\", h[63]);",
        "struct P { char c; double x; } *a = (P *)h, *b = (P *)p; a->c = 1; a->x = 2; *b = *a; printf(\"%f\", b->x + b->c);",
        "struct B { int a : 3, b : 5; } *f = (B *)h; f->a = 1; f->b = 2; printf(\"%d\", f->a + f->b);",
        "std::vector<int> v; for (int i = 0; i < 70; i++) v.push_back(i); std::string s(40, 'x'); s += s; std::cout << v[69] << s;",
        "std::vector<bool> v(100); v[70] = true; v.push_back(true); std::cout << v[70];",
        "sprintf((char *)h, \"%d\", 12); sscanf((char *)h, \"%d\", p); printf(\"%s %d\", (char *)h, *p);",
        "h[0] = 1; h = (int *)realloc(h, 512); printf(\"%d\", h[0]);",
        "cudaStream_t *s = (cudaStream_t *)h; cudaStreamCreate(s); cudaStreamSynchronize(*s);",
        "if (t < 32) d[t] = t; | LAUNCH FETCH printf(\"%d\", h[31]);",
        "d[t] = e[t]; | LAUNCH FETCH",
        "int *q = new int[4]; q[1] = 1; d[t] = q[d != e] + 1; delete[] q; | LAUNCH",
        "d[t] = t; d[t] += 1; __syncthreads(); e[t] = d[63 - t] + 1; | LAUNCH",
        "READS(e, 256); WRITES(d, 256); | LAUNCH FETCH printf(\"%d\", h[9]);",
        "if (t == 0) atomicExch(d, 0); __syncthreads(); atomicAdd(d, 1); | LAUNCH",
        "((char *)s)[t] = 1; __syncthreads(); d[t] = s[t / 4] + 1; | LAUNCH",
        "h[0] = 1; cudaMemcpy(d, h, 256, cudaMemcpyDefault); cudaMemcpy(p, d, 256, cudaMemcpyDefault); printf(\"%d\", *p);",
        "cudaMemset2D(d, 64, 0, 16, 4); cudaMemcpy2D(h, 16, d, 64, 16, 4, cudaMemcpyDefault); printf(\"%d\", h[15]);",
    ];
    assert_eq!(unwritten(&cases), [""; 0]);
}

#[test]
fn an_unwritten_read_has_its_range_and_the_way_that_its_bytes_came() {
    let (found, _) = defects(
        "int main() { int *d, h[64]; cudaMalloc(&d, 256); cudaMemset(d, 0, 64);
            cudaMemcpy(h, d, 256, cudaMemcpyDefault);
            printf(\"%d\", h[20]); }",
    );
    let [Finding { fact: Fact::UninitializedRead(read), locations, .. }] = &found[..] else {
        panic!("{found:#?}")
    };
    assert_eq!((read.bytes, &read.origin, read.copies[0].line), (192, &Some(Allocation::Buffer(0)), 2));
    assert_eq!(locations.iter().map(|place| place.line).collect::<Vec<_>>(), [3, 2, 1]);
}

#[test]
fn a_heavy_kernel_is_checked_on_its_first_blocks_and_says_so() {
    let (found, sampled) = defects(
        "__global__ void k(int *a) { int i = blockIdx.x * 256 + threadIdx.x; a[i + 1] = a[i] + 1; }
        int main() { int *a; cudaMalloc(&a, 5 << 20); cudaMemset(a, 0, 5 << 20); k<<<4096, 256>>>(a); k<<<4096, 256>>>(a); }",
    );
    assert_eq!((found.len(), sampled), (1, 1));
}

/// The kinds of defect in a kernel that is too heavy to be checked in full. `g` is zeroed.
fn kinds_when_heavy(body: &str) -> Vec<&'static str> {
    let (found, sampled) = defects(&format!(
        "const int N = 256 * 2048 - 100;
        __global__ void k(int *g) {{
            __shared__ int s[256];
            int t = threadIdx.x, i = blockIdx.x * 256 + t;
            {body}
        }}
        int main() {{
            int *g;
            cudaMalloc(&g, 8 * N), cudaMemset(g, 0, 8 * N);
            k<<<2048, 256>>>(g), cudaDeviceSynchronize();
        }}"
    ));
    assert_eq!(sampled, 1, "{body}");
    found.iter().map(Finding::kind).collect()
}

#[test]
fn the_last_block_of_a_heavy_kernel_is_checked_too() {
    for (body, kind) in [
        ("if (i < N) g[i] = g[N - 1 - i] + 1;", "kernel-race"),
        ("g[min(i, N)] = i;", "kernel-race"),
        ("if (i < N) s[t] = g[i]; __syncthreads(); g[i] = s[255 - t] + 1;", "uninitialized-read"),
    ] {
        assert_eq!(kinds_when_heavy(body), [kind], "{body}");
    }
}

#[test]
fn blocks_that_were_not_seen_may_order_the_last_one() {
    for body in [
        "g[1 + i] = i; __threadfence(); __syncthreads();
        if (t == 0) s[0] = atomicAdd(g, 1) == 2047;
        __syncthreads();
        if (s[0]) for (int k = t; k < 2048; k += 256) g[N + 200 + t] += g[1 + 256 * k];",
        "g[5000 + i] = i;
        if (t == 0) {
            while (atomicAdd(g + 1 + blockIdx.x, 0) == 0 && blockIdx.x > 0) {}
            __threadfence(); g[0] += 1; __threadfence();
            atomicExch(g + 2 + blockIdx.x, 1);
        }",
    ] {
        assert_eq!(kinds_when_heavy(body), [""; 0], "{body}");
    }
}

#[test]
fn a_long_loop_of_reads_does_not_hide_the_race_after_it() {
    let kinds = |body: &str| {
        let (found, _) = defects(&format!(
            "const int N = 1 << 21;
            __global__ void k(const int *in, int *out) {{ int sum = 0, i = blockIdx.x * 256 + threadIdx.x; {body} }}
            int main() {{
                int *in, *out;
                cudaMalloc(&in, 4 * N), cudaMalloc(&out, 4 * N), cudaMemset(in, 0, 4 * N), cudaMemset(out, 0, 4 * N);
                k<<<4, 256>>>(in, out), cudaDeviceSynchronize();
            }}"
        ));
        found.iter().map(Finding::kind).collect::<Vec<_>>()
    };
    let over_input = "for (int j = i; j < N; j += 1024) sum += in[j];";
    assert_eq!(kinds(&format!("{over_input} if (threadIdx.x == 0) *out += sum;")), ["kernel-race"]);
    assert_eq!(kinds(&format!("{over_input} out[i] += sum;")), [""; 0]);
    assert_eq!(kinds("for (int j = 0; j < 4096; j++) sum += out[j]; out[i] = sum + 1;"), ["kernel-race"]);
}

#[test]
fn an_update_of_a_buffer_that_is_zeroed_only_in_part_is_found() {
    for update in
        ["bins[threadIdx.x + 256 * blockIdx.x] += 1;", "atomicAdd(bins + threadIdx.x + 256 * blockIdx.x, 1);"]
    {
        let kinds = [2048, 4096].map(|zeroed| {
            let (found, _) = defects(&format!(
                "__global__ void k(int *bins) {{ {update} }}
                int main() {{
                    int *bins;
                    cudaMalloc(&bins, 4096), cudaMemset(bins, 0, {zeroed});
                    k<<<4, 256>>>(bins), cudaDeviceSynchronize();
                }}"
            ));
            found.iter().map(Finding::kind).collect::<Vec<_>>()
        });
        assert_eq!(kinds, [vec!["uninitialized-read"], vec![]], "{update}");
    }
}

#[test]
fn a_field_that_is_unwritten_in_all_of_a_large_array_travels_with_its_copy() {
    let (found, _) = defects(
        "struct Body { float x, speed, mass; };
        __global__ void step(Body *bodies) { Body &own = bodies[blockIdx.x * 256 + threadIdx.x]; own.x += own.speed; }
        int main() {
            const int n = 256 * 400;
            Body *host = (Body *)malloc(n * sizeof(Body)), *device;
            for (int i = 0; i < n; i++) host[i].x = i, host[i].mass = 1;
            cudaMalloc(&device, n * sizeof(Body));
            cudaMemcpy(device, host, n * sizeof(Body), cudaMemcpyHostToDevice);
            step<<<400, 256>>>(device), cudaDeviceSynchronize();
        }",
    );
    assert!(
        matches!(&found[..], [Finding { fact: Fact::UninitializedRead(read), .. }] if read.offset == 4),
        "{found:#?}"
    );
}

#[test]
fn a_transpose_carries_unwritten_bytes_along() {
    let kinds = ["", "cudaMemset(in, 0, 1 << 20);"].map(|preparation| {
        let (found, _) = defects(&format!(
            "__global__ void turn(int *out, const int *in) {{
                int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
                out[x * 512 + y] = in[y * 512 + x];
            }}
            int main() {{
                int *in, *out, corner;
                cudaMalloc(&in, 1 << 20), cudaMalloc(&out, 1 << 20); {preparation}
                turn<<<dim3(32, 32), dim3(16, 16)>>>(out, in);
                cudaMemcpy(&corner, out + 1, 4, cudaMemcpyDeviceToHost);
                printf(\"%d\", corner);
            }}"
        ));
        found.iter().map(Finding::kind).collect::<Vec<_>>()
    });
    assert_eq!(kinds, [vec!["uninitialized-read"], vec![]]);
}

#[test]
fn one_unwritten_field_is_found_among_many_that_two_lines_write() {
    let kinds = |hole: &str| {
        let (found, _) = defects(&format!(
            "__global__ void fill(int *a) {{
                int i = blockIdx.x * 256 + threadIdx.x;
                if (i != {hole}) a[2 * i] = 1;
                a[2 * i + 1] = 2;
            }}
            __global__ void add(int *a) {{ int i = blockIdx.x * 256 + threadIdx.x; a[2 * i + 1] += a[2 * i]; }}
            int main() {{
                int *a;
                cudaMalloc(&a, 8 * 256 * 400);
                fill<<<400, 256>>>(a), add<<<400, 256>>>(a), cudaDeviceSynchronize();
            }}"
        ));
        found.iter().map(Finding::kind).collect::<Vec<_>>()
    };
    assert_eq!([kinds("-1"), kinds("70007")], [vec![], vec!["uninitialized-read"]]);
}

#[test]
fn the_verdicts_are_those_of_compute_sanitizer() {
    /// It misses an atomic on unwritten memory, if the old value is not used.
    const MISSED: &str = "unzeroed_total";
    let read = |name| std::fs::read_to_string(fixtures().join("conformance/sanitizer").join(name)).unwrap();
    let text = read("kernels.cu");
    let verdicts = read("kernels.tsv");
    let (found, _) = defects(&text);
    let rows: Vec<Vec<&str>> = verdicts.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() >= 20);
    // Each kernel is launched once, after a copy and a memset.
    for (launch, row) in (2..).step_by(3).zip(rows) {
        let has = |kind| found.iter().any(|found| found.kind() == kind && found.operations == [launch]);
        let expected = [row[1] != "clean", row[2] != "clean" || row[0] == MISSED];
        assert_eq!([has("kernel-race"), has("uninitialized-read")], expected, "{}", row[0]);
    }
}

#[test]
fn a_local_variable_that_nothing_can_have_set_gets_a_warning() {
    let unset = ["int sum; for (int i = 0; i < *p; i++) sum += p[i]; *p = sum;", "int *q; if (*p) *p = *q;"];
    let sound = [
        "int last; for (int i = 0; i < *p; i++) { if (i > 0) p[i] += last; last = i; }",
        "int x; if (*p) x = 1; if (*p) *p = x + 1;",
        "int x; int *q = &x; *q = 1; *p = x + 1;",
        "struct { int a : 3, b : 5; } bits; bits.a = 1; *p = bits.a + 1;",
        "int x; [&] { x = 1; }(); *p = x + 1;",
    ];
    let kernels = (0..)
        .zip(unset.iter().chain(&sound))
        .map(|(n, body)| format!("__global__ void k{n}(int *p) {{ {body} }}\n"));
    let launches = (0..unset.len() + sound.len()).map(|n| format!("k{n}<<<1, 1>>>(0);"));
    let text = format!("{}int main() {{ {} }}", kernels.collect::<String>(), launches.collect::<String>());
    let warnings = with_stack(|| streamlanes_runtime::check(&job(&text, Settings::default())));
    let told: Vec<_> = warnings.iter().map(|warning| (warning.line, warning.message.as_str())).collect();
    assert_eq!(
        told,
        [(1, "`sum` is used before its value is set"), (2, "`q` is used before its value is set")]
    );
}
