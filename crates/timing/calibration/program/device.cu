// What the GPU says of itself.
namespace device {

void measure() {
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    printf("name %s\n", properties.name);
    printf("compute_capability %d.%d\n", properties.major, properties.minor);
    report("toolkit", CUDART_VERSION);
    report("copy_engines", attribute(cudaDevAttrAsyncEngineCount));
    int least_priority = 0, greatest_priority = 0;
    CHECK(cudaDeviceGetStreamPriorityRange(&least_priority, &greatest_priority));
    report("greatest_priority", greatest_priority);
    report("sms", properties.multiProcessorCount);
    report("clock_khz", attribute(cudaDevAttrClockRate));
    report("threads_per_block", properties.maxThreadsPerBlock);
    report("threads_per_sm", properties.maxThreadsPerMultiProcessor);
    report("registers_per_sm", properties.regsPerMultiprocessor);
    report("shared_per_block", (double)properties.sharedMemPerBlock);
    report("shared_per_sm", (double)properties.sharedMemPerMultiprocessor);
#if CUDART_VERSION >= 11000
    report("blocks_per_sm", properties.maxBlocksPerMultiProcessor);
#endif
    report("memory_bytes", (double)properties.totalGlobalMem);
    report("memory_clock_khz", attribute(cudaDevAttrMemoryClockRate));
    report("memory_bus_bits", properties.memoryBusWidth);
    report("l2_bytes", properties.l2CacheSize);
}

}  // namespace device
