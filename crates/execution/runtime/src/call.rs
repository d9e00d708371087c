//! A call from a host thread into the runtime, and the errors that it can give.

use crate::journal::Doer;
use crate::machine::Machine;
use streamlanes_ir::LocationId;
use streamlanes_model::{OperationId, StackId, ThreadId, Time};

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

/// What a call costs the host, and how it shows in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Creates, destroys or allocates, at this cost.
    Setup(Time),
    /// Resets a device, which works after a kernel's fault too.
    Reset,
    /// Only reads or sets a value: too brief to draw, and it works after a kernel's fault too.
    Lookup,
    /// Issues a kernel or a copy.
    Issue,
    /// Issues something light, or waits.
    Light,
    /// Asks whether work has ended.
    Query,
    /// Not CUDA: a call on host threads.
    Threads,
    /// Not CUDA: time that the host spends by itself.
    Sleep,
    /// Not CUDA, and not drawn.
    Plain,
}

impl Class {
    pub fn is_cuda(self) -> bool {
        !matches!(self, Self::Threads | Self::Sleep | Self::Plain)
    }

    pub fn cost(self, call_cost: Time) -> Time {
        match self {
            Self::Setup(cost) => cost,
            Self::Reset => 100_000,
            Self::Issue => call_cost,
            Self::Light => call_cost / 5,
            Self::Query => call_cost / 14,
            Self::Lookup | Self::Threads | Self::Sleep | Self::Plain => 30,
        }
    }
}

pub(crate) struct Call {
    pub entry: &'static Entry,
    arguments: Vec<u64>,
    /// The caller's key among the live threads, and its lane in the trace.
    pub key: u32,
    pub thread: ThreadId,
    pub doer: Doer,
    /// The caller's current device.
    pub device: u32,
    /// The user's frames, innermost first.
    pub frames: Vec<LocationId>,
    pub stack: StackId,
    /// Its span in the trace, if it has one.
    pub span: Option<u32>,

    /// What it gives back; for a CUDA call, the error code.
    pub value: u64,
    /// It goes on only when these have ended.
    pub blockers: Vec<OperationId>,
    /// It goes on only when another thread wakes it, or at this time.
    pub asleep: Option<Option<Time>>,
    /// Time that it takes after any wait.
    pub extra: Time,
    /// After the wait, this handler runs.
    pub then: Option<Handler>,
    /// It synchronizes: on return the device's prints are flushed and its faults show.
    pub synchronizes: bool,
    pub issued: Vec<OperationId>,
    pub awaited: Vec<OperationId>,
    /// What a query asked about, whether or not it had ended.
    pub asked: Vec<OperationId>,
}

impl Call {
    pub fn new(entry: &'static Entry, arguments: Vec<u64>, key: u32, thread: ThreadId, device: u32) -> Self {
        Self {
            entry,
            arguments,
            key,
            thread,
            doer: Doer::Thread(thread),
            device,
            frames: Vec::new(),
            stack: 0,
            span: None,
            value: 0,
            blockers: Vec::new(),
            asleep: None,
            extra: 0,
            then: None,
            synchronizes: false,
            issued: Vec::new(),
            awaited: Vec::new(),
            asked: Vec::new(),
        }
    }

    pub fn name(&self) -> &'static str {
        self.entry.name.trim_start_matches("__sl_")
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

    /// Waits for operations, as CUDA promises that the call does.
    pub fn synchronize(&mut self, operations: Vec<OperationId>) {
        self.blockers.extend(&operations);
        self.awaited.extend(operations);
        self.synchronizes = true;
    }
}

/// Reading and writing the values that a call's pointers lead to.
impl Machine {
    pub fn read_bytes<const N: usize>(&self, address: u64) -> Outcome<[u8; N]> {
        let mut bytes = [0; N];
        require(!self.memory.read(address, &mut bytes).is_err_and(|fault| fault.fatal), Error::InvalidValue)?;
        Ok(bytes)
    }

    pub fn read_word(&self, address: u64) -> Outcome<u64> {
        self.read_bytes(address).map(u64::from_le_bytes)
    }

    pub fn read_words<const N: usize>(&self, address: u64) -> Outcome<[u64; N]> {
        let mut words = [0; N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.read_word(address.wrapping_add(8 * index as u64))?;
        }
        Ok(words)
    }

    pub fn read_unsigned(&self, address: u64) -> Outcome<u32> {
        self.read_bytes(address).map(u32::from_le_bytes)
    }

    pub fn read_text(&self, address: u64) -> String {
        // The trace keeps it, perhaps a million times.
        const LONGEST: usize = 500;
        let text = self.memory.read_c_string(address).unwrap_or_default();
        String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).into_owned()
    }

    /// A small overrun goes unnoticed on a real machine, so it is carried out and only reported.
    pub fn write_bytes(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        let Err(fault) = self.memory.write(address, bytes) else { return Ok(()) };
        require(!fault.fatal, Error::InvalidValue).map(|()| self.overrun = Some(fault))
    }

    pub fn write_word(&mut self, address: u64, value: u64) -> Outcome {
        self.write_bytes(address, &value.to_le_bytes())
    }

    pub fn write_int(&mut self, address: u64, value: i32) -> Outcome {
        self.write_bytes(address, &value.to_le_bytes())
    }
}
