//! Work that the GPU starts by itself is drawn, and checked like any other.

use crate::Folder;
use serde_json::Value;

const KERNELS: &str = "#include <cstdio>
    __global__ void set(int *p) { *p = 1; }
    __global__ void show(int *p) { printf(\"%d\", *p); }";

fn folder(definitions: &str, body: &str) -> Folder {
    let main = "int *p; cudaMallocManaged(&p, 4); *p = 0; cudaStream_t s; cudaStreamCreate(&s);";
    Folder::with(&[(
        "main.cu",
        format!("{KERNELS}\n{definitions}\nint main() {{ {main}\n{body}\ncudaDeviceSynchronize(); }}"),
    )])
}

/// The kinds of its errors.
fn errors(folder: &Folder) -> Vec<String> {
    let outcome = folder.streamlanes("check --json --env CUDA_MODULE_LOADING=EAGER main.cu");
    let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    assert_eq!(report["complete"], true, "{report}");
    let errors =
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["kind"].as_str().unwrap().into()).collect()
}

#[test]
fn children_are_drawn_and_race_only_in_different_streams() {
    let family = |stream: &str| {
        let parent =
            format!("__global__ void parent(int *p) {{ set<<<1, 1>>>(p); show<<<1, 1, 0, {stream}>>>(p); }}");
        folder(&parent, "parent<<<1, 1>>>(p); show<<<1, 1>>>(p);")
    };
    for stream in ["0", "cudaStreamTailLaunch"] {
        let ordered = family(stream);
        ordered
            .streamlanes("run --timeline --by-stream --svg a.svg --trace a.json main.cu")
            .is(0, "11")
            .says("Children of parent");
        assert!(ordered.read("a.json").contains("set (child of parent)"));
        assert_eq!(errors(&ordered), [""; 0]);
    }
    let racing = family("cudaStreamFireAndForget");
    assert_eq!(errors(&racing), ["race"]);
    let outputs = racing.streamlanes("outputs main.cu").stdout;
    assert!(outputs.contains("01") && outputs.contains("11"), "{outputs}");
}

#[test]
fn a_dependent_launch_races_unless_it_waits() {
    let pair = |wait: &str| {
        let kernels = format!(
            "__global__ void first(int *p) {{ cudaTriggerProgrammaticLaunchCompletion(); __nanosleep(900000); *p = 1; }}
            __global__ void second(int *p) {{ {wait} printf(\"%d\", *p); }}"
        );
        folder(
            &kernels,
            "cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
            early.val.programmaticStreamSerializationAllowed = 1;
            cudaLaunchConfig_t config = {1, 1, 0, s, &early, 1};
            first<<<1, 1, 0, s>>>(p), cudaLaunchKernelEx(&config, second, p), show<<<1, 1, 0, s>>>(p);",
        )
    };
    assert_eq!(errors(&pair("cudaGridDependencySynchronize();")), [""; 0]);
    assert_eq!(errors(&pair("")), ["race"]);
}

#[test]
fn the_body_of_a_conditional_node_comes_before_what_follows_it() {
    let looping = |rounds: &str| {
        folder(
            "__global__ void again(cudaGraphConditionalHandle more, int *p, int rounds) { cudaGraphSetConditional(more, ++*p != rounds); }",
            &format!(
                "cudaGraph_t graph; cudaGraphExec_t exec; cudaGraphNode_t node;
                cudaGraphNodeParams loop = {{cudaGraphNodeTypeConditional}};
                cudaGraphCreate(&graph, 0);
                cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
                loop.conditional.type = cudaGraphCondTypeWhile, loop.conditional.size = 1;
                cudaGraphAddNode(&node, graph, nullptr, 0, &loop);
                cudaStreamBeginCaptureToGraph(s, loop.conditional.phGraph_out[0], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
                again<<<1, 1, 0, s>>>(loop.conditional.handle, p, {rounds});
                cudaStreamEndCapture(s, nullptr), cudaGraphInstantiate(&exec, graph), cudaGraphLaunch(exec, s);
                show<<<1, 1, 0, s>>>(p);"
            ),
        )
    };
    let three = looping("3");
    three
        .streamlanes("run --timeline --by-stream --svg a.svg --env CUDA_DEVICE_MAX_CONNECTIONS=1 main.cu")
        .is(0, "3")
        .says("Body of while node");
    assert_eq!(errors(&three), [""; 0]);
    looping("0").streamlanes("run --max-seconds 0.2 main.cu").is(2, "");
}
