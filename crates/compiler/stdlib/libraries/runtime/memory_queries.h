// Asking what was said about memory; pools by their place; batches of prefetches.
#pragma once

enum cudaMemRangeAttribute {
    cudaMemRangeAttributeReadMostly = 1, cudaMemRangeAttributePreferredLocation, cudaMemRangeAttributeAccessedBy,
    cudaMemRangeAttributeLastPrefetchLocation, cudaMemRangeAttributePreferredLocationType,
    cudaMemRangeAttributePreferredLocationId, cudaMemRangeAttributeLastPrefetchLocationType,
    cudaMemRangeAttributeLastPrefetchLocationId
};

extern "C" {
cudaError_t cudaHostGetFlags(unsigned *flags, void *p);
cudaError_t __sl_cudaMemRangeGetAttribute(void *value, size_t value_bytes, int attribute, const void *p, size_t bytes);
}

inline cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_bytes, cudaMemRangeAttribute attribute, const void *p, size_t bytes) {
    bool is_preferred = attribute == cudaMemRangeAttributePreferredLocationType || attribute == cudaMemRangeAttributePreferredLocationId;
    bool is_prefetched = attribute == cudaMemRangeAttributeLastPrefetchLocationType || attribute == cudaMemRangeAttributeLastPrefetchLocationId;
    int plain = is_preferred ? cudaMemRangeAttributePreferredLocation : is_prefetched ? cudaMemRangeAttributeLastPrefetchLocation : attribute;
    if (cudaError_t status = __sl_cudaMemRangeGetAttribute(value, value_bytes, plain, p, bytes)) return status;
    if (attribute == cudaMemRangeAttributePreferredLocationType || attribute == cudaMemRangeAttributeLastPrefetchLocationType) {
        int &place = *(int *)value;
        place = place >= 0 ? cudaMemLocationTypeDevice : place == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeInvalid;
    }
    return cudaSuccess;
}
inline cudaError_t cudaMemRangeGetAttributes(void **values, size_t *rooms, cudaMemRangeAttribute *attributes, size_t count,
                                             const void *p, size_t bytes) {
    for (size_t i = 0; i < count; i++)
        if (cudaError_t status = cudaMemRangeGetAttribute(values[i], rooms[i], attributes[i], p, bytes)) return status;
    return cudaSuccess;
}

// Only a GPU has a current pool here.
inline cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, cudaMemLocation *place, cudaMemAllocationType) {
    return cudaDeviceGetDefaultMemPool(pool, __sl_device_at(*place));
}
inline cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, cudaMemLocation *place, cudaMemAllocationType) {
    return cudaDeviceGetMemPool(pool, __sl_device_at(*place));
}
inline cudaError_t cudaMemSetMemPool(cudaMemLocation *place, cudaMemAllocationType, cudaMemPool_t pool) {
    return cudaDeviceSetMemPool(__sl_device_at(*place), pool);
}

// Each place holds from the range with its index on.
inline cudaError_t cudaMemPrefetchBatchAsync(void **ranges, size_t *bytes, size_t count, cudaMemLocation *places,
                                             size_t *firsts, size_t place_count, unsigned long long flags, cudaStream_t stream) {
    if (!place_count || !stream || stream == cudaStreamLegacy) return __sl_cudaMemPrefetchAsync(false);
    for (size_t i = 0, place = 0; i < count; i++) {
        place += place + 1 < place_count && firsts[place + 1] == i;
        if (cudaError_t status = cudaMemPrefetchAsync(ranges[i], bytes[i], places[place], flags, stream)) return status;
    }
    return cudaSuccess;
}
