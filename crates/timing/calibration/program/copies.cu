// The speeds of copies between the host and the GPU.
namespace copies {

// More than the host's caches hold, as a real program's data is.
const size_t BYTES = 128 * MB;
const int IN_A_ROW = 2;

// One direction's buffers and stream.
struct Lane {
    cudaMemcpyKind kind;
    char *pinned, *pageable, *on_gpu;
    cudaStream_t stream;

    explicit Lane(cudaMemcpyKind kind) : kind(kind), pageable((char *)malloc(BYTES)) {
        CHECK(cudaMallocHost(&pinned, BYTES));
        CHECK(cudaMalloc(&on_gpu, BYTES));
        CHECK(cudaStreamCreate(&stream));
        memset(pinned, 1, BYTES);
        memset(pageable, 1, BYTES);
        CHECK(cudaMemset(on_gpu, 1, BYTES));
    }

    ~Lane() {
        cudaStreamDestroy(stream);
        cudaFree(on_gpu);
        cudaFreeHost(pinned);
        free(pageable);
    }

    void copy(char *on_host) {
        bool is_upload = kind == cudaMemcpyHostToDevice;
        CHECK(cudaMemcpyAsync(is_upload ? on_gpu : on_host, is_upload ? on_host : on_gpu, BYTES, kind, stream));
    }
};

template <typename Copy> double each_ns(Copy copy) {
    double all = host_ns([&] {
        for (int i = 0; i < IN_A_ROW; i++) copy();
        CHECK(cudaDeviceSynchronize());
    });
    return all / IN_A_ROW;
}

void measure() {
    Lane up(cudaMemcpyHostToDevice), down(cudaMemcpyDeviceToHost);
    double upload = each_ns([&] { up.copy(up.pinned); });
    double download = each_ns([&] { down.copy(down.pinned); });
    report("upload_speed", BYTES / upload, 1);
    report("download_speed", BYTES / download, 1);
    report("staging_upload_speed", BYTES / each_ns([&] { up.copy(up.pageable); }), 1);
    report("staging_download_speed", BYTES / each_ns([&] { down.copy(down.pageable); }), 1);
    if (attribute(cudaDevAttrAsyncEngineCount) < 2) return;

    double both = each_ns([&] {
        up.copy(up.pinned);
        down.copy(down.pinned);
    });
    // Once the quicker direction has ended, the other does its rest at full speed.
    double shorter = std::min(upload, download), rest = std::max(upload, download) - shorter;
    report("duplex", shorter / std::max(both - rest, shorter), 2);
}

}  // namespace copies
