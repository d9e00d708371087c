// NVTX ranges and marks, which are drawn on the timeline.
#pragma once

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((unsigned short)sizeof(nvtxEventAttributes_t))

enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };
typedef unsigned long nvtxRangeId_t;

struct nvtxEventAttributes_t {
    unsigned short version, size;
    unsigned category;
    int colorType;
    unsigned color;
    int payloadType, reserved0;
    union { unsigned long ullValue; long llValue; double dValue; } payload;
    int messageType;
    union { const char *ascii; } message;
};

extern "C" {
int nvtxRangePushA(const char *name);
int nvtxRangePop();
nvtxRangeId_t nvtxRangeStartA(const char *name);
void nvtxRangeEnd(nvtxRangeId_t range);
void nvtxNameCudaStreamA(cudaStream_t stream, const char *name);
}

#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxMark nvtxMarkA
#define nvtxNameCudaStream nvtxNameCudaStreamA

inline void nvtxMarkA(const char *name) { nvtxRangeEnd(nvtxRangeStartA(name)); }
inline int nvtxRangePushEx(const nvtxEventAttributes_t *event) { return nvtxRangePushA(event->message.ascii); }
inline nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *event) { return nvtxRangeStartA(event->message.ascii); }
inline void nvtxMarkEx(const nvtxEventAttributes_t *event) { nvtxMarkA(event->message.ascii); }
inline void nvtxNameOsThreadA(unsigned, const char *) {}
