//! What the calls in the user's text are for. This is the one place that knows CUDA's functions by name.

use streamlanes_model::{CallKind, Library, OperationKind};
use streamlanes_syntax::{Form, Node, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Launch,
    Copy,
    Memset,
    Record,
    StreamWait,
    Synchronize,
    ElapsedTime,
    Allocate,
    Free,
    CreateStream,
    DestroyStream,
    Library(Library),
}

const PREFIXES: [(&str, Verb); 20] = [
    ("cudaLaunchKernel", Verb::Launch),
    ("cudaMemcpy", Verb::Copy),
    ("cudaMemset", Verb::Memset),
    ("cudaEventRecord", Verb::Record),
    ("cudaStreamWaitEvent", Verb::StreamWait),
    ("cudaDeviceSynchronize", Verb::Synchronize),
    ("cudaThreadSynchronize", Verb::Synchronize),
    ("cudaStreamSynchronize", Verb::Synchronize),
    ("cudaEventSynchronize", Verb::Synchronize),
    ("cudaEventElapsedTime", Verb::ElapsedTime),
    ("cudaMalloc", Verb::Allocate),
    ("cudaHostAlloc", Verb::Allocate),
    ("cudaHostRegister", Verb::Allocate),
    ("cudaFree", Verb::Free),
    ("cudaHostUnregister", Verb::Free),
    ("cudaStreamCreate", Verb::CreateStream),
    ("cudaStreamDestroy", Verb::DestroyStream),
    ("cublas", Verb::Library(Library::Cublas)),
    ("curand", Verb::Library(Library::Curand)),
    ("cudaLaunchCooperativeKernel", Verb::Launch),
];

/// Those that wait, each of which has a twin that ends in `Async` and takes a stream last.
const BLOCKING: [&str; 13] = [
    "cudaMemcpy",
    "cudaMemcpy2D",
    "cudaMemcpy3D",
    "cudaMemcpyPeer",
    "cudaMemcpyToSymbol",
    "cudaMemcpyFromSymbol",
    "cudaMemset",
    "cudaMemset2D",
    "cudaMemset3D",
    "cublasSetVector",
    "cublasGetVector",
    "cublasSetMatrix",
    "cublasGetMatrix",
];

impl Verb {
    pub fn of(call: Node) -> Option<Self> {
        if matches!(call.form(), Form::Launch { .. }) {
            return Some(Self::Launch);
        }
        let callee = call.callee().filter(|callee| callee.is_built_in)?;
        match callee.scope.split("::").next() {
            // The other functions there make iterators, pointers and policies.
            Some("thrust") => {
                let is_helper = callee.name.starts_with("make_") || callee.name.ends_with("pointer_cast");
                (callee.scope == "thrust" && !is_helper).then_some(Self::Library(Library::Thrust))
            }
            Some("cub") => Some(Self::Library(Library::Cub)),
            _ => PREFIXES.iter().find(|(prefix, _)| callee.name.starts_with(prefix)).map(|entry| entry.1),
        }
    }

    pub fn of_operation(kind: &OperationKind) -> Option<Self> {
        Some(match kind {
            OperationKind::Kernel { .. } => Self::Launch,
            OperationKind::Copy { .. } => Self::Copy,
            OperationKind::Memset { .. } => Self::Memset,
            OperationKind::Record { .. } => Self::Record,
            OperationKind::Wait { .. } => Self::StreamWait,
            OperationKind::Allocate { .. } => Self::Allocate,
            OperationKind::Free { .. } => Self::Free,
            OperationKind::HostFunction | OperationKind::Marker => return None,
        })
    }

    pub fn of_call(kind: CallKind) -> Option<Self> {
        Some(match kind {
            CallKind::Launch => Self::Launch,
            CallKind::Copy { .. } => Self::Copy,
            CallKind::Memset { .. } => Self::Memset,
            CallKind::Record => Self::Record,
            CallKind::StreamWait => Self::StreamWait,
            CallKind::Synchronize(_) => Self::Synchronize,
            CallKind::ElapsedTime => Self::ElapsedTime,
            CallKind::Allocate | CallKind::AllocateAsync => Self::Allocate,
            CallKind::Free | CallKind::FreeAsync => Self::Free,
            _ => return None,
        })
    }

    /// The calls of this sort within a node.
    pub fn calls_in(self, node: Node<'_>) -> impl DoubleEndedIterator<Item = Node<'_>> {
        node.descendants().filter(move |&call| Self::of(call) == Some(self))
    }

    pub fn is_in(self, node: Node) -> bool {
        self.calls_in(node).next().is_some()
    }
}

/// The name of the function that is called, unless it is the user's own.
pub fn built_in(call: Node<'_>) -> Option<&str> {
    call.callee().filter(|callee| callee.is_built_in).map(|callee| callee.name.as_str())
}

pub fn is_blocking(call: Node) -> bool {
    built_in(call).is_some_and(|name| BLOCKING.contains(&name))
}

pub fn waits_for_device(call: Node) -> bool {
    Verb::of(call) == Some(Verb::Synchronize) && call.arguments().is_empty()
}

/// A call of the runtime, which returns an error code.
pub fn is_runtime_call(call: Node) -> bool {
    built_in(call).is_some_and(|name| name.starts_with("cuda") && !name.starts_with("cudaGetError"))
}

/// Which argument is the stream, whether or not it is written out.
pub fn stream_place(call: Node) -> Option<usize> {
    call.callee()?.parameters.iter().position(|parameter| parameter.ty == Type::Stream)
}

/// Thrust's execution policy, if one is given.
pub fn policy(call: Node<'_>) -> Option<Node<'_>> {
    call.argument(0).filter(|first| first.ty().name().is_some_and(|name| name.contains("policy")))
}

/// The function that gives a library's handle its stream.
pub fn stream_setter(call: Node) -> Option<&'static str> {
    match Verb::of(call)? {
        _ if is_blocking(call) || stream_place(call).is_some() => None,
        Verb::Library(Library::Cublas) => Some("cublasSetStream"),
        Verb::Library(Library::Curand) => Some("curandSetStream"),
        _ => None,
    }
}

/// The expression that says which stream a call uses.
pub fn stream_argument(call: Node<'_>) -> Option<Node<'_>> {
    if let Some(setter) = stream_setter(call) {
        let earlier = call.body()?.descendants().rev().filter(|other| other.precedes(call));
        return earlier.filter(|&other| built_in(other) == Some(setter)).find_map(|other| other.argument(1));
    }
    match Verb::of(call) {
        _ if matches!(call.form(), Form::Launch { .. }) => call.configuration().get(3).copied(),
        Some(Verb::Library(Library::Thrust)) => {
            policy(call)?.descendants().find(|it| *it.ty() == Type::Stream)
        }
        _ => call.argument(stream_place(call)?),
    }
}

/// Host memory from the heap.
pub struct HeapCall<'a> {
    /// An expression for its size.
    pub bytes: String,
    pub is_zeroed: bool,
    /// The type of an element as it is written, after `new`.
    pub element: Option<&'a str>,
}

pub fn heap_call(call: Node<'_>) -> Option<HeapCall<'_>> {
    let plain = |bytes, is_zeroed| Some(HeapCall { bytes, is_zeroed, element: None });
    if let Form::NewArray { is_zeroed } = call.form() {
        let is_plain =
            matches!(call.ty().element()?, Type::Scalar { .. } | Type::Class { is_plain: true, .. });
        let count = call.children().last().filter(|_| is_plain && call.is_verbatim())?;
        let before_count = call.file_text().get(call.bytes().start..count.previous_end())?;
        let element = before_count.strip_prefix("new")?.strip_suffix('[')?.trim();
        let bytes = format!("{} * sizeof({element})", count.factor_text());
        return Some(HeapCall { bytes, is_zeroed, element: Some(element) });
    }
    match (built_in(call)?, &call.arguments()[..]) {
        ("malloc", [bytes]) | ("aligned_alloc", [_, bytes]) => plain(bytes.text().into(), false),
        ("calloc", [count, size]) => {
            plain(format!("{} * {}", count.factor_text(), size.operand_text()), true)
        }
        _ => None,
    }
}

/// The pointer that `free` or `delete` gives back.
pub fn released(call: Node<'_>) -> Option<Node<'_>> {
    match call.form() {
        Form::Delete => call.children().last(),
        _ => call.argument(0).filter(|_| built_in(call) == Some("free")),
    }
}

/// The pointer that an allocation of CUDA's fills in: `d` of `(void **)&d`.
pub fn allocated_pointer(call: Node) -> Option<String> {
    let address = call.argument(0)?.bare();
    Some(match address.form() {
        Form::Unary("&") => address.child(0)?.text().into(),
        _ => format!("*{}", address.operand_text()),
    })
}
