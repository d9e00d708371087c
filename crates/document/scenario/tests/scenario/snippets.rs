use expect_test::expect;
use streamlanes_scenario::{has_main, wrap_snippet};

/// A snippet as a slide has it. `running` checks that each runs once it is wrapped.
pub struct Slide {
    pub title: &'static str,
    /// How many copies, kernels and callbacks it issues.
    pub operations: usize,
    pub code: &'static str,
}

pub fn slides() -> impl Iterator<Item = Slide> {
    include_str!("slides.txt").split("==== ").skip(1).map(|slide| {
        let (heading, code) = slide.split_once('\n').unwrap();
        let (operations, title) = heading.split_once(": ").unwrap();
        Slide { title, operations: operations.parse().unwrap(), code }
    })
}

fn wrapped(title: &str) -> String {
    wrap_snippet(slides().find(|slide| slide.title == title).unwrap().code)
}

#[test]
fn definitions_stay_outside_main_and_guesses_are_marked() {
    expect![[r##"
        #include <cuda_runtime.h>
        #include <stdio.h>

        #define N 32
        __global__ void K1() { printf("K1; }\n"); }

        int main() {
            // Guesses at what the snippet leaves out. Change them to suit it.
            cudaStream_t s1;
            cudaStreamCreate(&s1);
            cudaStream_t s2;
            cudaStreamCreate(&s2);

            K1<<<1, N, 0, s1>>>();
            K1<<<1, N, 0, s2>>>();

            cudaDeviceSynchronize();
            return 0;
        }
    "##]]
    .assert_eq(&wrapped("a brace in a string"));
}

#[test]
fn a_snippet_keeps_its_own_declarations() {
    let wrapped = wrapped("timing");
    assert_eq!(wrapped.matches("cudaEvent_t").count(), 1, "{wrapped}");
    assert!(wrapped.contains("cudaMalloc(&d_a") && !wrapped.contains("int ms"), "{wrapped}");
}

#[test]
fn the_chunk_loop_gets_buffers_and_sizes_that_follow_from_each_other() {
    expect![[r##"
        #include <cuda_runtime.h>
        #include <stdio.h>

        // Guesses at what the snippet leaves out. Change them to suit it.
        template <class... Arguments> __global__ void kernel(Arguments...) {
            long long start = clock64();
            while (clock64() - start < 100000) {}
        }

        int main() {
            // Guesses at what the snippet leaves out. Change them to suit it.
            const int nStreams = 4;
            const int blockSize = 256;
            const int streamSize = (1 << 20) / nStreams;
            const size_t streamBytes = streamSize * sizeof(float);
            cudaStream_t stream[nStreams];
            for (int at = 0; at < nStreams; at++) cudaStreamCreate(&stream[at]);
            float *a;
            cudaMallocHost(&a, (1 << 20) * sizeof(float));
            float *d_a;
            cudaMalloc(&d_a, (1 << 20) * sizeof(float));

            for (int i = 0; i < nStreams; ++i) {
              int offset = i * streamSize;
              cudaMemcpyAsync(&d_a[offset], &a[offset], streamBytes, cudaMemcpyHostToDevice, stream[i]);
              kernel<<<streamSize/blockSize, blockSize, 0, stream[i]>>>(d_a, offset);
              cudaMemcpyAsync(&a[offset], &d_a[offset], streamBytes, cudaMemcpyDeviceToHost, stream[i]);
            }

            cudaDeviceSynchronize();
            return 0;
        }
    "##]]
    .assert_eq(&wrapped("the chunk loop"));
}

#[test]
fn guessed_sizes_agree_with_stated_ones() {
    let program = wrapped("a real kernel, and stated sizes");
    for line in
        ["const int chunkSize = N / NUM_STREAMS;", "chunkBytes = chunkSize * sizeof(int);", "int *h_a;"]
    {
        assert!(program.contains(line), "{line} is not in {program}");
    }
}

#[test]
fn a_bare_copy_feeds_the_next_kernel_or_fetches_from_the_last() {
    let program = wrapped("copies with nothing but a stream");
    let copies: Vec<_> =
        program.lines().filter(|line| line.contains("cudaMemcpyAsync")).map(str::trim).collect();
    expect![[r#"
        cudaMemcpyAsync(d_s1, h_s1, bytes, cudaMemcpyHostToDevice, s1);
        cudaMemcpyAsync(h_s1, d_s1, bytes, cudaMemcpyDeviceToHost, s1);
        cudaMemcpyAsync(d_s2, h_s2, bytes, cudaMemcpyHostToDevice, s2);
        cudaMemcpyAsync(h_s2, d_s2, bytes, cudaMemcpyDeviceToHost, s2);"#]]
    .assert_eq(&copies.join("\n"));
}

#[test]
fn the_languages_own_ellipses_stay() {
    let code = "#define LOG(...) printf(__VA_ARGS__)\ntemplate <class... T> void f(T... all) { g(all...); }\n\
                try { f(1); } catch (...) { puts(\"...\"); }";
    let program = wrap_snippet(code);
    assert!(code.lines().all(|line| program.contains(line)), "{program}");
}

#[test]
fn only_code_has_a_main() {
    assert!(has_main("int\nmain (void) {}"));
    assert!(!has_main("// in main():\nputs(\"main(\"); int domain(1);"));
}

#[test]
fn any_text_can_be_wrapped() {
    let pieces =
        "([a-c(){}<>,;&*=#/\"'\\\\ \n…é\\[\\]+%0]|<<<|>>>|for |int |cudaMemcpy|__global__ void |H2D){0,60}";
    crate::random::check_cases(500, pieces, |text| assert!(wrap_snippet(&text).contains("int main()")));
}

#[test]
fn a_slide_that_is_cut_anywhere_can_be_wrapped() {
    for Slide { code, .. } in slides() {
        for (at, _) in code.char_indices().step_by(5) {
            assert!([&code[..at], &code[at..]].iter().all(|part| wrap_snippet(part).contains("int main()")));
        }
    }
}
