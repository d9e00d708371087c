//! What CUDA's calls take, and which names the language and its libraries provide.

use streamlanes_model::MemoryKind;

/// What a name stands for. Where its uses disagree, the earlier of these is the more telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A macro around a CUDA call.
    Check,
    Kernel,
    Function,
    StreamCallback,
    HostCallback,
    Stream,
    Event,
    /// A variable of this type, which the snippet's own calls fill.
    Variable(&'static str),
    CopyKind,
    ManagedBuffer,
    PageableBuffer,
    PinnedBuffer,
    DeviceBuffer,
    /// A pointer that is only handed on, or an index, a flag or the like.
    Null,
    Zero,
    /// Of streams, chunks or rounds.
    Count,
    Threads,
    Elements,
    ChunkElements,
    Bytes,
    Blocks,
    Number,
}

impl Role {
    pub fn memory(self) -> Option<MemoryKind> {
        match self {
            Self::ManagedBuffer => Some(MemoryKind::Managed),
            Self::PageableBuffer => Some(MemoryKind::Pageable),
            Self::PinnedBuffer => Some(MemoryKind::Pinned),
            Self::DeviceBuffer => Some(MemoryKind::Device),
            _ => None,
        }
    }

    pub fn is_number(self) -> bool {
        self >= Self::Zero
    }
}

pub const LAUNCH: [Role; 4] = [Role::Blocks, Role::Threads, Role::Zero, Role::Stream];
/// Among a copy's arguments.
pub const KIND_INDEX: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Upload,
    Download,
    OnDevice,
    OnHost,
}

impl Direction {
    /// From CUDA's name, or from what slides write for it.
    pub fn named(name: &str) -> Option<Self> {
        let plain = name.trim_start_matches("cudaMemcpy").replace('_', "").to_ascii_lowercase();
        match plain.as_str() {
            "h2d" | "htod" | "hosttodevice" | "host2device" => Some(Self::Upload),
            "d2h" | "dtoh" | "devicetohost" | "device2host" => Some(Self::Download),
            "d2d" | "dtod" | "devicetodevice" | "device2device" => Some(Self::OnDevice),
            "h2h" | "htoh" | "hosttohost" | "host2host" => Some(Self::OnHost),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Upload => "cudaMemcpyHostToDevice",
            Self::Download => "cudaMemcpyDeviceToHost",
            Self::OnDevice => "cudaMemcpyDeviceToDevice",
            Self::OnHost => "cudaMemcpyHostToHost",
        }
    }

    /// The parameters of a copy.
    pub fn parameters(self) -> [Role; 5] {
        use Role::*;
        let (to, from) = match self {
            Self::Upload => (DeviceBuffer, PinnedBuffer),
            Self::Download => (PinnedBuffer, DeviceBuffer),
            Self::OnDevice => (DeviceBuffer, DeviceBuffer),
            Self::OnHost => (PinnedBuffer, PinnedBuffer),
        };
        [to, from, Bytes, CopyKind, Stream]
    }
}

pub fn is_copy(function: &str) -> bool {
    matches!(function, "cudaMemcpy" | "cudaMemcpyAsync")
}

/// Of any function but a plain copy, whose parameters depend on its [`Direction`].
pub fn parameters(function: &str) -> &'static [Role] {
    use Role::*;
    const GRAPH: Role = Variable("cudaGraph_t");
    const EXECUTABLE: Role = Variable("cudaGraphExec_t");
    match function {
        "cudaMemcpyPeer" | "cudaMemcpyPeerAsync" => &[DeviceBuffer, Zero, DeviceBuffer, Zero, Bytes, Stream],
        "cudaMemset" => &[DeviceBuffer, Zero, Bytes],
        "cudaMemsetAsync" => &[DeviceBuffer, Zero, Bytes, Stream],
        "cudaMemPrefetchAsync" => &[ManagedBuffer, Bytes, Zero, Stream],
        "cudaMemAdvise" => &[ManagedBuffer, Bytes, Zero, Zero],
        "cudaStreamAttachMemAsync" => &[Stream, ManagedBuffer, Zero, Zero],
        "cudaMalloc" => &[DeviceBuffer, Bytes],
        "cudaMallocAsync" => &[DeviceBuffer, Bytes, Stream],
        "cudaMallocManaged" => &[ManagedBuffer, Bytes],
        "cudaMallocHost" => &[PinnedBuffer, Bytes],
        "cudaHostAlloc" => &[PinnedBuffer, Bytes, Zero],
        "cudaHostGetDevicePointer" => &[DeviceBuffer, PinnedBuffer, Zero],
        "cudaHostRegister" => &[PageableBuffer, Bytes, Zero],
        "cudaFree" => &[DeviceBuffer],
        "cudaFreeAsync" => &[DeviceBuffer, Stream],
        "cudaFreeHost" => &[PinnedBuffer],
        "free" | "cudaHostUnregister" => &[PageableBuffer],
        "malloc" => &[Bytes],
        "memset" => &[PinnedBuffer, Zero, Bytes],
        "memcpy" => &[PinnedBuffer, PinnedBuffer, Bytes],
        "cudaSetDevice" | "cudaGetDevice" | "cudaGetDeviceCount" => &[Zero],
        "cudaDeviceGetStreamPriorityRange" | "cudaDeviceEnablePeerAccess" => &[Zero, Zero],
        "cudaGetDeviceProperties" => &[Variable("cudaDeviceProp"), Zero],
        "cudaStreamCreateWithFlags" => &[Stream, Zero],
        "cudaStreamCreateWithPriority" => &[Stream, Zero, Zero],
        "cudaStreamWaitEvent" => &[Stream, Event, Zero],
        "cudaStreamAddCallback" => &[Stream, StreamCallback, Null, Zero],
        "cudaLaunchHostFunc" => &[Stream, HostCallback, Null],
        "cudaStreamEndCapture" => &[Stream, GRAPH],
        "cudaGraphInstantiate" | "cudaGraphInstantiateWithFlags" => &[EXECUTABLE, GRAPH],
        "cudaGraphLaunch" => &[EXECUTABLE, Stream],
        "cudaEventCreateWithFlags" => &[Event, Zero],
        "cudaEventRecord" => &[Event, Stream],
        "cudaEventElapsedTime" => &[Variable("float"), Event, Event],
        _ if function.starts_with("cudaStream") => &[Stream],
        _ if function.starts_with("cudaEvent") => &[Event],
        _ => &[],
    }
}

/// Whether it makes the stream, event or buffer that its first argument points to.
pub fn creates(function: &str) -> bool {
    const STARTS: [&str; 5] =
        ["cudaMalloc", "cudaHostAlloc", "cudaHostGetDevicePointer", "cudaStreamCreate", "cudaEventCreate"];
    STARTS.iter().any(|start| function.starts_with(start))
}

/// The size of an arithmetic type, by the last word of its name.
pub fn size_of(type_name: &str) -> Option<i64> {
    match type_name.rsplit(' ').next()? {
        "char" | "bool" | "uint8_t" | "int8_t" => Some(1),
        "short" | "uint16_t" | "int16_t" => Some(2),
        "int" | "unsigned" | "float" | "uint32_t" | "int32_t" => Some(4),
        "long" | "double" | "size_t" | "uint64_t" | "int64_t" | "float2" | "int2" => Some(8),
        "float4" | "int4" | "double2" => Some(16),
        _ => None,
    }
}

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// A keyword that starts a statement or an expression, and so never a declaration.
pub fn is_keyword(name: &str) -> bool {
    const WORDS: &str = "break case catch const_cast continue default delete do else false for goto if namespace \
        new nullptr reinterpret_cast return sizeof static_cast switch this throw true try using while";
    is_among(WORDS, name)
}

pub fn is_type(name: &str) -> bool {
    const WORDS: &str = "auto class const constexpr dim3 enum signed static struct typename void volatile";
    size_of(name).is_some() || is_among(WORDS, name) || name.ends_with("_t")
}

/// The header that declares a name, if a CUDA file does not get it unasked.
pub fn header_of(name: &str) -> Option<&'static str> {
    match name {
        "sleep" | "usleep" => Some("unistd.h"),
        "cout" | "cerr" | "endl" => Some("iostream"),
        "vector" => Some("vector"),
        "chrono" => Some("chrono"),
        "gettimeofday" => Some("sys/time.h"),
        _ if name.starts_with("omp_") => Some("omp.h"),
        _ if name.starts_with("nvtx") => Some("nvToolsExt.h"),
        _ => None,
    }
}

/// Whether it needs no stand-in. Libraries that cannot be run get none either, so that the compiler says so.
pub fn is_provided(name: &str) -> bool {
    const WORDS: &str = "NULL RAND_MAX INT_MAX INT_MIN FLT_MAX FLT_MIN M_PI EOF CLOCKS_PER_SEC stderr stdout std \
        threadIdx blockIdx blockDim gridDim warpSize printf fprintf sprintf snprintf puts putchar fflush malloc \
        calloc realloc free memset memcpy memcmp strlen strcmp exit abort assert rand srand time clock atoi min max \
        abs fabs fabsf ceil ceilf floor floorf sqrt sqrtf pow powf exp expf log logf sin sinf cos cosf tan tanf";
    const STARTS: [&str; 12] = [
        "cuda", "CUDART_", "EXIT_", "__", "make_", "cublas", "CUBLAS", "cufft", "curand", "nccl", "MPI_",
        "pthread_",
    ];
    is_keyword(name)
        || is_type(name)
        || is_among(WORDS, name)
        || header_of(name).is_some()
        || STARTS.iter().any(|start| name.starts_with(start))
}
