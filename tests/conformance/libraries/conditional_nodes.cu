// If, while and switch nodes, nested too, with their defaults and their errors.
#include "../probe.h"

__global__ void choose(cudaGraphConditionalHandle handle, const int *value) { cudaGraphSetConditional(handle, *value); }
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
__global__ void count_down(cudaGraphConditionalHandle handle, int *left) { cudaGraphSetConditional(handle, --*left > 0); }

int *values;
cudaStream_t stream, builder;

cudaGraph_t new_graph() { cudaGraph_t graph; cudaGraphCreate(&graph, 0); return graph; }

// Adds what `work` issues, after `last`, which then becomes its last node.
template <class Work> void add(cudaGraph_t graph, cudaGraphNode_t &last, Work work) {
    cudaStreamBeginCaptureToGraph(builder, graph, &last, nullptr, last != nullptr, cudaStreamCaptureModeRelaxed);
    work();
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *ends;
    size_t count;
    cudaStreamGetCaptureInfo(builder, &status, nullptr, nullptr, &ends, nullptr, &count);
    last = ends[0];
    cudaStreamEndCapture(builder, nullptr);
}

cudaGraph_t *add_conditional(cudaGraph_t graph, cudaGraphNode_t &last, cudaGraphConditionalHandle handle,
                             cudaGraphConditionalNodeType type, unsigned size, const char *what = nullptr) {
    cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
    p.conditional.handle = handle, p.conditional.type = type, p.conditional.size = size;
    cudaGraphNode_t before = last;
    cudaError_t status = cudaGraphAddNode(&last, graph, &before, nullptr, before != nullptr, &p);
    if (what) show(what, status), last = before;
    return p.conditional.phGraph_out;
}

void launch(const char *what, cudaGraphExec_t exec, int input) {
    int host[2] = {input, 0};
    cudaMemcpy(values, host, 8, cudaMemcpyHostToDevice);
    cudaGraphLaunch(exec, stream);
    append<<<1, 1, 0, stream>>>(values + 1, 9);
    cudaMemcpy(host, values, 8, cudaMemcpyDeviceToHost);
    printf("%s, given %d: %d\n", what, input, host[1]);
}

void branches(const char *what, cudaGraphConditionalNodeType type, int size) {
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle handle;
    cudaGraphConditionalHandleCreate(&handle, graph);
    cudaGraphNode_t last = nullptr;
    add(graph, last, [&] { choose<<<1, 1, 0, builder>>>(handle, values); });
    cudaGraph_t *bodies = add_conditional(graph, last, handle, type, size);
    for (int i = 0; i < size; i++) {
        cudaGraphNode_t inner = nullptr;
        add(bodies[i], inner, [&] { append<<<1, 1, 0, builder>>>(values + 1, i + 1); });
    }
    add(graph, last, [&] { append<<<1, 1, 0, builder>>>(values + 1, 8); });
    cudaGraphExec_t exec;
    cudaGraphInstantiate(&exec, graph, 0);
    for (int input = 0; input < 4; input++) launch(what, exec, input);
}

int main() {
    values = (int *)on_device(8), stream = new_stream(), builder = new_stream(cudaStreamNonBlocking);
    branches("if", cudaGraphCondTypeIf, 1);
    branches("if and else", cudaGraphCondTypeIf, 2);
    branches("switch", cudaGraphCondTypeSwitch, 3);

    cudaGraph_t graph = new_graph(), clone;
    cudaGraphConditionalHandle again, inner, unused;
    cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault);
    cudaGraphNode_t node = nullptr, last = nullptr, nested = nullptr;
    add_conditional(graph, node, again, cudaGraphCondTypeWhile, 2, "a while with two bodies");
    cudaGraph_t body = add_conditional(graph, node, again, cudaGraphCondTypeWhile, 1)[0];
    cudaGraphConditionalHandleCreate(&inner, body);
    add(body, last, [&] { count_down<<<1, 1, 0, builder>>>(again, values), choose<<<1, 1, 0, builder>>>(inner, values); });
    cudaGraph_t then = add_conditional(body, last, inner, cudaGraphCondTypeIf, 1)[0];
    add(then, nested, [&] { append<<<1, 1, 0, builder>>>(values + 1, 1); });
    add(body, last, [&] { append<<<1, 1, 0, builder>>>(values + 1, 2); });
    cudaGraphExec_t exec, other;
    show("instantiate", cudaGraphInstantiate(&exec, graph, 0));
    for (int input : {3, 1, 4}) launch("while", exec, input);

    cudaGraphNodeType type;
    cudaGraphNodeGetType(node, &type);
    printf("type %d\n", type);
    show("a second executable", cudaGraphInstantiate(&other, graph, 0));
    show("a clone", cudaGraphClone(&clone, graph));
    show("as a child", cudaGraphAddChildGraphNode(&nested, new_graph(), nullptr, 0, graph));
    add_conditional(graph, node, again, cudaGraphCondTypeIf, 1, "a handle for two nodes");
    cudaGraphConditionalHandleCreate(&unused, clone = new_graph());
    show("an unused handle", cudaGraphInstantiate(&other, clone, 0));

    int rounds = 1000;
    double ms = wall_ms([&] { cudaMemcpy(values, &rounds, 4, cudaMemcpyHostToDevice), cudaGraphLaunch(exec, stream); });
    printf("~~ a round of four kernels: %.1f us\n", ms * 1000 / rounds);
}
