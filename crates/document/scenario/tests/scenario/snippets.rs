use expect_test::expect;
use streamlanes_scenario::wrap_snippet;

/// As slides have them. `running` checks that each compiles and runs once it is wrapped.
pub const SNIPPETS: [&str; 6] = [
    "cudaStream_t stream[2];\nfor (int i = 0; i < 2; ++i) cudaStreamCreate(&stream[i]);\n...\n\
     for (int i = 0; i < 2; ++i) {\n    \
     cudaMemcpyAsync(in + i * size, host + i * size, size, cudaMemcpyHostToDevice, stream[i]);\n    \
     MyKernel<<<100, 512, 0, stream[i]>>>(out + i * size, in + i * size, size);\n}",
    "#define N 32\n__global__ void K1() { printf(\"K1; }\\n\"); }\nK1<<<1, N, 0, s1>>>();\nK1<<<1, N, 0, s2>>>();",
    "__global__ void twice(float *data, int n)\n{\n    if (threadIdx.x < n) data[threadIdx.x] *= 2;\n}",
    "kernel1 <<< grid, block, 0, stream1 >>> ( … );\nCHECK(cudaEventRecord(event, stream1));\n\
     cudaStreamWaitEvent(stream2, event, 0);\nkernel2<<<..., stream2>>>(dev2, ...);",
    "cudaEvent_t start, stop;\nfloat ms;\ncudaEventCreate(&start); cudaEventCreate(&stop);\n\
     cudaEventRecord(start);\nwork<<<blocks, threads>>>(d_a, N);\ncudaEventRecord(stop);\n\
     cudaEventSynchronize(stop);\ncudaEventElapsedTime(&ms, start, stop);\nprintf(\"%f\\n\", ms);",
    "cudaMalloc(&dev1, size);\ndouble *host1 = (double *)malloc(size);\nif (size > limit) size = limit;\n\
     else puts(\"fits\");\ncudaMemcpy(dev1, host1, size, cudaMemcpyHostToDevice);\nk<<<4, 64>>>(dev1);",
];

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
    .assert_eq(&wrap_snippet(SNIPPETS[1]));
}

#[test]
fn a_snippet_keeps_its_own_declarations() {
    let wrapped = wrap_snippet(SNIPPETS[4]);
    assert_eq!(wrapped.matches("cudaEvent_t").count(), 1, "{wrapped}");
    assert!(wrapped.contains("cudaMalloc(&d_a") && !wrapped.contains("int ms"), "{wrapped}");
}

#[test]
fn any_text_can_be_wrapped() {
    crate::random::check("[a-c(){}<>,;&*=#/\"'\\\\ \n…é]{0,60}", |text| {
        assert!(wrap_snippet(&text).contains("int main()"))
    });
}
