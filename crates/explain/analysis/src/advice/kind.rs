//! The kinds of advice, and the remedies that each can have.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdviceKind {
    PageableCopy,
    DefaultStream,
    ImplicitSync,
    EarlySync,
    FalseDependency,
    DeviceFull,
    EngineBusy,
    WaitBeforeRecord,
    UnsynchronizedTiming,
    ShortCopy,
    SmallCopies,
    LaunchBound,
    PageFaults,
    LazyLoading,
}

impl AdviceKind {
    /// Its name in the manual and in JSON.
    pub fn id(self) -> &'static str {
        match self {
            Self::PageableCopy => "pageable-copy",
            Self::DefaultStream => "default-stream",
            Self::ImplicitSync => "implicit-sync",
            Self::EarlySync => "early-sync",
            Self::FalseDependency => "false-dependency",
            Self::DeviceFull => "device-full",
            Self::EngineBusy => "engine-busy",
            Self::WaitBeforeRecord => "wait-before-record",
            Self::UnsynchronizedTiming => "unsynchronized-timing",
            Self::ShortCopy => "short-copy",
            Self::SmallCopies => "small-copies",
            Self::LaunchBound => "launch-bound",
            Self::PageFaults => "page-faults",
            Self::LazyLoading => "lazy-loading",
        }
    }

    /// No change to the program's order can win back the time of a full GPU or a busy engine.
    pub fn is_hardware_limit(self) -> bool {
        matches!(self, Self::DeviceFull | Self::EngineBusy)
    }
}

/// What to do about a piece of advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Remedy {
    UseAStream,
    CopyInAStream,
    SmallerGrids,
    LessSharedMemory,
    FewerKernels,
    WaitAtTheEnd,
    CopyToAllGpusFirst,
    NoOverlapOnThisGpu,
    OverlapCopies,
    OverlapKernels,
    ShortHostFunctions,
    IssueInRunningOrder,
    MoreQueues,
    CopyAfterEachKernel,
    FreeLater,
    SetUpFirst,
    UnsetLaunchBlocking,
    PinMemory,
    SynchronizeBeforeClock,
    SynchronizeEvent,
    RecordInWorkingStream,
    RecordFirst,
    ThrustInAStream,
    CubInAStream,
    CublasInAStream,
    CurandInAStream,
    ThrustWithoutWaiting,
    ThrustWithoutFreeing,
    CublasResultOnDevice,
    ShorterBlocks,
    SizeInBytes,
    JoinCopies,
    LaunchAsGraph,
    Prefetch,
    LoadEagerly,
}

impl Remedy {
    pub fn kind(self) -> AdviceKind {
        match self {
            Self::UseAStream | Self::CopyInAStream => AdviceKind::DefaultStream,
            Self::SmallerGrids | Self::LessSharedMemory | Self::FewerKernels | Self::ShorterBlocks => {
                AdviceKind::DeviceFull
            }
            Self::WaitAtTheEnd | Self::CopyToAllGpusFirst => AdviceKind::EarlySync,
            Self::NoOverlapOnThisGpu
            | Self::OverlapCopies
            | Self::OverlapKernels
            | Self::ShortHostFunctions => AdviceKind::EngineBusy,
            Self::IssueInRunningOrder | Self::MoreQueues | Self::CopyAfterEachKernel => {
                AdviceKind::FalseDependency
            }
            Self::FreeLater | Self::SetUpFirst | Self::UnsetLaunchBlocking => AdviceKind::ImplicitSync,
            Self::PinMemory => AdviceKind::PageableCopy,
            Self::SynchronizeBeforeClock | Self::SynchronizeEvent | Self::RecordInWorkingStream => {
                AdviceKind::UnsynchronizedTiming
            }
            Self::RecordFirst => AdviceKind::WaitBeforeRecord,
            Self::ThrustInAStream | Self::CubInAStream | Self::CublasInAStream | Self::CurandInAStream => {
                AdviceKind::DefaultStream
            }
            Self::ThrustWithoutWaiting | Self::CublasResultOnDevice => AdviceKind::EarlySync,
            Self::ThrustWithoutFreeing => AdviceKind::ImplicitSync,
            Self::SizeInBytes => AdviceKind::ShortCopy,
            Self::JoinCopies => AdviceKind::SmallCopies,
            Self::LaunchAsGraph => AdviceKind::LaunchBound,
            Self::Prefetch => AdviceKind::PageFaults,
            Self::LoadEagerly => AdviceKind::LazyLoading,
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::UseAStream => "Give it a stream of its own, or the stream of the work whose data it uses.",
            Self::CopyInAStream => {
                "Use cudaMemcpyAsync with pinned memory, in the stream of the work whose data it copies."
            }
            Self::SmallerGrids => {
                "Streams cannot speed up kernels that fill the GPU. Smaller grids would run side by side."
            }
            Self::LessSharedMemory => {
                "Blocks that use less shared memory would leave room for the other kernel."
            }
            Self::ThrustInAStream => {
                "Pass thrust::cuda::par_nosync.on(stream) as an algorithm's first argument. A vector always \
                 uses the default stream: make it beforehand, and copy its elements with cudaMemcpyAsync."
            }
            Self::CubInAStream => "Pass a stream as the call's last argument.",
            Self::CublasInAStream => {
                "Call cublasSetStream before it. To copy in a stream, use the helpers that end in Async."
            }
            Self::CurandInAStream => "Call curandSetStream before it.",
            Self::ThrustWithoutWaiting => {
                "Use thrust::cuda::par_nosync.on(stream), and wait once at the end. An algorithm that returns \
                 a value waits even so; CUB's leave it on the device."
            }
            Self::ThrustWithoutFreeing => {
                "With thrust::cuda::par_nosync.on(stream), an algorithm frees its scratch memory in the \
                 stream. Keep vectors until the end, as destroying one waits too."
            }
            Self::CublasResultOnDevice => {
                "Use CUBLAS_POINTER_MODE_DEVICE, so that the result stays on the device and the call returns at once."
            }
            Self::FewerKernels => "Use fewer, larger kernels.",
            Self::WaitAtTheEnd => "Issue the work of all streams first, and wait once at the end.",
            Self::CopyToAllGpusFirst => {
                "Use cudaMemcpyAsync with pinned memory, and wait once all GPUs have their work."
            }
            Self::NoOverlapOnThisGpu => "This GPU does one thing at a time, so streams gain nothing on it.",
            Self::OverlapCopies => {
                "An engine does one copy at a time. Streams gain time only where a copy runs beside \
                 a kernel, or beside a copy on another engine."
            }
            Self::OverlapKernels => {
                "This GPU runs one kernel at a time. Streams gain time only where a kernel runs \
                 beside a copy."
            }
            Self::ShortHostFunctions => {
                "Keep host functions short, and hand long work to threads of your own."
            }
            Self::IssueInRunningOrder => {
                "This GPU has one queue for each engine, so issue work in the order in which it can run."
            }
            Self::MoreQueues => {
                "Streams share hardware queues: raise CUDA_DEVICE_MAX_CONNECTIONS, use fewer \
                 streams, or issue one operation to each stream in turn."
            }
            Self::CopyAfterEachKernel => {
                "Issue each kernel's copy straight after it, before the next kernel."
            }
            Self::FreeLater => "Free memory after the streams' work, or use cudaFreeAsync.",
            Self::SetUpFirst => "Make such calls before the streams' work begins.",
            Self::UnsetLaunchBlocking => "Unset CUDA_LAUNCH_BLOCKING when you are not debugging.",
            Self::PinMemory => {
                "Allocate the host buffer with cudaMallocHost, or pin it with cudaHostRegister."
            }
            Self::SynchronizeBeforeClock => {
                "Synchronize before reading the clock, or time the work with events."
            }
            Self::SynchronizeEvent => "Call cudaEventSynchronize on the later event first.",
            Self::RecordInWorkingStream => "Record both events in the stream that does the work.",
            Self::RecordFirst => "Call cudaEventRecord before cudaStreamWaitEvent.",
            Self::ShorterBlocks => {
                "A priority never interrupts a block. Give the other kernel more and shorter blocks, or fewer than fill the GPU."
            }
            Self::SizeInBytes => "A copy's size is in bytes: multiply the count by the size of an element.",
            Self::JoinCopies => {
                "Copy the pieces as one, with cudaMemcpy2DAsync if they are rows, or gather them in a buffer first."
            }
            Self::LaunchAsGraph => "Capture the launches as a graph and launch that, or fuse the kernels.",
            Self::LoadEagerly => {
                "Launch each kernel once before the streams' work begins, or set CUDA_MODULE_LOADING=EAGER."
            }
            Self::Prefetch => "Call cudaMemPrefetchAsync in the kernel's stream before the launch.",
        }
    }
}
