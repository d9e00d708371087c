//! A call from a host thread into the runtime, and the errors that it can give.

use crate::journal::Agent;
use crate::machine::Machine;
use streamlanes_driver::ActiveCall;
use streamlanes_ir::LocationId;
use streamlanes_model::{CallKind, Rule, StackId, ThreadId, Time, workload};
use streamlanes_vm::Memory;

/// A `cudaError_t` other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidConfiguration = 9,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDeviceFunction = 98,
    NoDevice = 100,
    InvalidDevice = 101,
    UnsupportedLimit = 215,
    PeerAccessUnsupported = 217,
    InvalidResourceHandle = 400,
    IllegalState = 401,
    NotReady = 600,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    LaunchTimeout = 702,
    PeerAccessAlreadyEnabled = 704,
    PeerAccessNotEnabled = 705,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    InvalidPc = 718,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
    NotPermitted = 800,
    NotSupported = 801,
    CaptureUnsupported = 900,
    CaptureInvalidated = 901,
    CaptureMerge = 902,
    CaptureUnmatched = 903,
    CaptureUnjoined = 904,
    CaptureIsolation = 905,
    CaptureImplicit = 906,
    CapturedEvent = 907,
    CaptureWrongThread = 908,
    GraphExecUpdateFailure = 910,
}

pub(crate) type Outcome<T = ()> = Result<T, Error>;
pub(crate) type Handler = fn(&mut Machine, &mut Call) -> Outcome;

pub(crate) fn require(condition: bool, error: Error) -> Outcome {
    if condition { Ok(()) } else { Err(error) }
}

/// One function of the runtime.
pub(crate) struct Entry {
    pub name: &'static str,
    pub class: Class,
    pub handler: Handler,
}

/// What sort of function it is. A time is what it costs the host on any GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Creates, destroys or describes something.
    Setup(Time),
    Allocate(Time),
    Free(Time),
    /// Resets a device, which works after a kernel's fault too.
    Reset,
    /// Issues work, waits for it or asks about it.
    Stream(CallKind),
    /// These three only read or set a value: they are too brief to draw, and work after a kernel's fault too.
    Lookup,
    /// Its answer depends on the GPU.
    Property,
    LastError,

    // The rest are not CUDA, and only the first two are drawn.
    Threads(ThreadCall),
    Sleep,
    Yield,
    Exit,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThreadCall {
    Create,
    Join,
    Cancel,
    Lock,
    TryLock,
    Unlock,
    /// On a condition, and on one with a deadline.
    Wait,
    TimedWait,
    Signal,
}

const RESET_COST: Time = 100_000;

impl Class {
    pub fn is_cuda(self) -> bool {
        !matches!(self, Self::Threads(_) | Self::Sleep | Self::Yield | Self::Exit | Self::Plain)
    }

    /// Whether it is a CUDA call that goes into the driver.
    pub fn needs_context(self) -> bool {
        self.is_cuda() && self.kind().is_some()
    }

    pub fn is_query(self) -> bool {
        self.kind().is_some_and(CallKind::is_query)
    }

    /// Whether it issues work that takes an engine.
    pub fn issues_work(self) -> bool {
        use CallKind::*;
        matches!(
            self.kind(),
            Some(Launch | GraphLaunch | Copy { .. } | Memset { .. } | Prefetch | HostFunction)
        )
    }

    /// `None` for a call that is not drawn.
    pub fn kind(self) -> Option<CallKind> {
        match self {
            Self::Setup(_) | Self::Reset => Some(CallKind::Setup),
            Self::Allocate(_) => Some(CallKind::Allocate),
            Self::Free(_) => Some(CallKind::Free),
            Self::Stream(kind) => Some(kind),
            Self::Threads(_) => Some(CallKind::Threads),
            Self::Sleep => Some(CallKind::Work),
            Self::Lookup | Self::Property | Self::LastError | Self::Yield | Self::Exit | Self::Plain => None,
        }
    }

    fn fixed_cost(self) -> Option<Time> {
        match self {
            Self::Setup(cost) | Self::Allocate(cost) | Self::Free(cost) => Some(cost),
            Self::Reset => Some(RESET_COST),
            _ => None,
        }
    }
}

impl Entry {
    /// As the user knows it.
    pub fn public_name(&self) -> &'static str {
        self.name.trim_start_matches("__sl_")
    }

    /// The call as the driver sees it, before it has made any request.
    pub fn head(&self, stack: StackId) -> workload::Call {
        let name = if self.class == Class::Sleep { "Host work" } else { self.public_name() };
        let kind = self.class.kind().unwrap_or(CallKind::Setup);
        workload::Call { cost: self.class.fixed_cost(), ..workload::Call::new(name, kind, stack) }
    }
}

pub(crate) struct Call {
    pub entry: &'static Entry,
    pub arguments: Vec<u64>,
    /// The caller's key among the live threads, and its lane in the trace.
    pub key: u32,
    pub thread: ThreadId,
    pub agent: Agent,
    /// The caller's current device.
    pub device: u32,
    /// The user's frames, innermost first.
    pub frames: Vec<LocationId>,
    pub stack: StackId,
    /// The driver's side of it.
    pub timing: ActiveCall,

    /// What it gives back; for a CUDA call, the error code.
    pub value: u64,
    /// It goes on only when another thread wakes it, or at this time.
    pub asleep: Option<Option<Time>>,
    /// After any wait, this handler runs.
    pub then: Option<Handler>,
}

impl Call {
    pub fn name(&self) -> &'static str {
        self.entry.public_name()
    }

    /// A program may have declared the function itself, with too few parameters.
    pub fn word(&self, index: usize) -> u64 {
        self.arguments.get(index).copied().unwrap_or(0)
    }

    pub fn unsigned(&self, index: usize) -> u32 {
        self.word(index) as u32
    }

    pub fn int(&self, index: usize) -> i32 {
        self.word(index) as i32
    }
}

/// Reading the values that a call's pointers lead to.
pub(crate) trait ReadValues {
    fn read_bytes<const N: usize>(&self, address: u64) -> Outcome<[u8; N]>;
    fn read_word(&self, address: u64) -> Outcome<u64>;
    fn read_words<const N: usize>(&self, address: u64) -> Outcome<[u64; N]>;
    fn read_unsigned(&self, address: u64) -> Outcome<u32>;
    fn read_text(&self, address: u64) -> String;
}

impl ReadValues for Memory {
    fn read_bytes<const N: usize>(&self, address: u64) -> Outcome<[u8; N]> {
        let mut bytes = [0; N];
        require(!self.read(address, &mut bytes).is_err_and(|fault| fault.fatal), Error::InvalidValue)?;
        Ok(bytes)
    }

    fn read_word(&self, address: u64) -> Outcome<u64> {
        self.read_bytes(address).map(u64::from_le_bytes)
    }

    fn read_words<const N: usize>(&self, address: u64) -> Outcome<[u64; N]> {
        let mut words = [0; N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.read_word(address.wrapping_add(8 * index as u64))?;
        }
        Ok(words)
    }

    fn read_unsigned(&self, address: u64) -> Outcome<u32> {
        self.read_bytes(address).map(u32::from_le_bytes)
    }

    fn read_text(&self, address: u64) -> String {
        // The trace keeps it, perhaps a million times.
        const LONGEST: usize = 500;
        let text = self.read_c_string(address).unwrap_or_default();
        String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).into_owned()
    }
}

/// Storing a call's results.
impl Machine {
    /// A small overrun goes unnoticed on a real machine, so it is carried out and only reported.
    pub fn write_bytes(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        if address == 0 {
            return Err(self.cuda.refuse(Error::InvalidValue, Rule::NullResult, 0));
        }
        self.checks.iter_mut().for_each(|checks| checks.written(address, bytes.len() as u64));
        let Err(fault) = self.memory.write(address, bytes) else { return Ok(()) };
        require(!fault.fatal, Error::InvalidValue).map(|()| self.host.overrun = Some(fault))
    }

    pub fn write_word(&mut self, address: u64, value: u64) -> Outcome {
        self.write_bytes(address, &value.to_le_bytes())
    }

    pub fn write_int(&mut self, address: u64, value: i32) -> Outcome {
        self.write_bytes(address, &value.to_le_bytes())
    }
}
