// The memory that graphs hold, user objects, embedded graphs, and what can be asked about memory.
#include "../probe.h"
#include <atomic>
#include <unistd.h>

__device__ int symbol[2];
std::atomic<int> destroyed;

void footprint(const char *what) {
    size_t bytes[4];
    for (int i = 0; i < 4; i++) cudaDeviceGetGraphMemAttribute(0, (cudaGraphMemAttributeType)i, &bytes[i]);
    printf("%s: used %zu, at most %zu; reserved %zu, at most %zu\n", what, bytes[0] / MB, bytes[1] / MB, bytes[2] / MB, bytes[3] / MB);
}

cudaGraphExec_t allocating(cudaStream_t stream, size_t bytes, bool frees, void **memory) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(memory, bytes, stream);
    busy(50, stream);
    if (frees) cudaFreeAsync(*memory, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    return exec;
}

void memory_of_graphs(cudaStream_t a, cudaStream_t b) {
    void *first, *second, *kept;
    cudaGraphExec_t one = allocating(a, 64 * MB, true, &first), two = allocating(a, 40 * MB, true, &second);
    cudaGraphExec_t keeps = allocating(a, 1 * MB, false, &kept);
    footprint("before a launch");
    cudaGraphLaunch(one, a), cudaGraphLaunch(two, a);
    footprint("two in one stream");
    cudaDeviceSynchronize();
    footprint("once they have ended");
    cudaDeviceGraphMemTrim(0);
    footprint("trimmed");
    cudaGraphLaunch(one, a), cudaGraphLaunch(two, b);
    footprint("two side by side");
    cudaDeviceSynchronize(), cudaDeviceGraphMemTrim(0);
    cudaGraphLaunch(keeps, a);
    cudaDeviceSynchronize(), cudaDeviceGraphMemTrim(0);
    footprint("one that does not free");
    cudaFree(kept), cudaDeviceGraphMemTrim(0);
    size_t zero = 0;
    show("reset the most", cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &zero));
    show("reset the present", cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &zero));
    footprint("freed");
}

void user_objects(cudaStream_t stream) {
    auto report = [](const char *what) { usleep(20000), printf("%s: %d destroyed\n", what, destroyed.load()); };
    cudaUserObject_t object;
    cudaGraph_t graph, clone;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    busy(200, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaHostFn_t destroy = [](void *) { destroyed++; };
    show("without the flag", cudaUserObjectCreate(&object, nullptr, destroy, 1, 0));
    cudaUserObjectCreate(&object, nullptr, destroy, 2, cudaUserObjectNoDestructorSync);
    cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
    cudaUserObjectRelease(object);
    cudaGraphClone(&clone, graph);
    cudaGraphDestroy(graph);
    report("with a clone");
    cudaGraphInstantiate(&exec, clone, cudaGraphInstantiateFlagUseNodePriority);
    unsigned long long flags;
    cudaGraphExecGetFlags(exec, &flags);
    printf("flags %llu\n", flags);
    cudaGraphDestroy(clone);
    cudaGraphLaunch(exec, stream);
    cudaGraphExecDestroy(exec);
    report("while a launch runs");
    cudaStreamSynchronize(stream);
    report("after it");
}

void nodes(cudaStream_t stream) {
    cudaGraph_t graph, child, embedded;
    cudaGraphNode_t node, copy, allocation, release;
    cudaGraphExec_t exec;
    int *host = (int *)pinned(16), found[2];
    host[0] = 5, host[1] = 6, host[2] = 7;
    cudaGraphCreate(&graph, 0), cudaGraphCreate(&child, 0);
    cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child);
    cudaGraphChildGraphNodeGetGraph(node, &embedded);
    cudaGraphAddMemcpyNodeToSymbol(&copy, embedded, nullptr, 0, symbol, host, 4, 0, cudaMemcpyHostToDevice);
    cudaGraphMemcpyNodeSetParamsToSymbol(copy, symbol, host + 2, 4, 4, cudaMemcpyHostToDevice);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, stream);
    cudaMemcpyFromSymbol(found, symbol, 8);
    printf("an embedded graph copied %d %d\n", found[0], found[1]);

    cudaMemAllocNodeParams given = {}, got;
    given.poolProps.allocType = cudaMemAllocationTypePinned, given.poolProps.location = {cudaMemLocationTypeDevice, 0};
    given.bytesize = 1000;
    void *freed;
    cudaGraphAddMemAllocNode(&allocation, child, nullptr, 0, &given);
    cudaGraphAddMemFreeNode(&release, child, &allocation, 1, given.dptr);
    cudaGraphMemAllocNodeGetParams(allocation, &got), cudaGraphMemFreeNodeGetParams(release, &freed);
    printf("%zu bytes; the same address: %s\n", got.bytesize, yes_no(got.dptr == given.dptr && freed == given.dptr));
}

void queries(cudaStream_t stream) {
    for (unsigned given : {0u, 1u, 2u, 4u}) {
        unsigned flags;
        void *host;
        cudaHostAlloc(&host, 64, given), cudaHostGetFlags(&flags, host);
        printf("flags %u for %u\n", flags, given);
    }
    unsigned flags;
    show("flags of pageable memory", cudaHostGetFlags(&flags, pageable(64)));
    char *managed;
    cudaMallocManaged(&managed, 8 * MB);
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost, 0};
    cudaMemAdvise(managed, 4 * MB, cudaMemAdviseSetReadMostly, gpu);
    cudaMemAdvise(managed, 4 * MB, cudaMemAdviseSetPreferredLocation, cpu);
    cudaMemAdvise(managed, 8 * MB, cudaMemAdviseSetAccessedBy, gpu);
    void *ranges[] = {managed};
    size_t sizes[] = {4 * MB}, firsts[] = {0};
    show("a batch of prefetches", cudaMemPrefetchBatchAsync(ranges, sizes, 1, &gpu, firsts, 1, 0, stream));
    cudaStreamSynchronize(stream);
    for (size_t bytes : {4 * MB, 8 * MB}) {
        for (int attribute : {1, 2, 3, 4, 5, 7}) {
            int value = 99;
            cudaMemRangeGetAttribute(&value, 4, (cudaMemRangeAttribute)attribute, managed, bytes);
            printf("%d ", value);
        }
        printf("for %zu MB\n", bytes / MB);
    }
    char *from = pinned(64), *to = pinned(64);
    for (int i = 0; i < 64; i++) from[i] = 'a' + i % 26, to[i] = i < 12 ? '.' : 0;
    cudaMemcpy3DBatchOp copy = {};
    copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
    copy.src.op.ptr.ptr = from, copy.src.op.ptr.rowLength = 8, copy.dst.op.ptr.ptr = to;
    copy.extent = {3, 3, 1}, copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    show("a batch of boxes", cudaMemcpy3DBatchAsync(1, &copy, 0, stream));
    cudaStreamSynchronize(stream);
    puts(to);
}

int main() {
    cudaStream_t a = new_stream(), b = new_stream();
    warm_up();
    memory_of_graphs(a, b), user_objects(a), nodes(a), queries(a);
}
