//! Runs host threads and kernels over simulated memory. Everything is resumable, with fuel.
//!
//! Both executors run the same prepared form of the IR: `host` one value at a time (`scalar`), and
//! `device` all the lanes of a block at once. Both skip loops that only wait (`wait`), and in an
//! estimate most trips of long ones (`estimate`). Both hand hot code to the `compiler`.

mod code;
mod compiler;
mod device;
mod estimate;
mod executable;
mod fault;
mod host;
mod linking;
mod load_uses;
mod loop_check;
mod memory;
mod pace;
mod scalar;
mod wait;
mod watch;

pub use device::{
    Finished, Grid, GridStop, Launch, LineWaste, Part, PartEnd, Print, Readiness, set_counting,
};
pub use device::{Follower, Listener, ThreadEvent, ThreadView};
pub use device::{ThreadAccess, ThreadAccessKind, ThreadCheck, ThreadRace, ThreadReport, UnwrittenRead};
pub use executable::{Executable, LoadError};
pub use fault::{Fault, FaultKind};
pub use host::{ClockReading, Local, Natives, Thread, ThreadStop};
pub use linking::{Compile, Linker, Routine, linked_modules, serve, set_compile, set_linker};
pub use load_uses::LoadUse;
pub use memory::{Access, Accessor, Memory, Region, Snapshot, Space, Withheld, window_base, window_of};
pub use memory::{Copied, FreedBuffer, Inspection, Kept, WriteRecord, WriteWatch};
pub use watch::{AccessKind, Allocations, ByteMask, MASK_BYTES, Party, Site, Span, Stretch, Touch, Watch};

/// How far a thread or a kernel may run before it must stop.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Is used up at about one for each nanosecond of real work.
    pub fuel: u64,
    /// The time up to which nothing else happens: nanoseconds for a thread, cycles for a kernel.
    pub horizon: u64,
    /// Whether to sample heavy kernels and loops, which leaves their values uncomputed.
    pub estimate: bool,
}

impl Budget {
    #[inline]
    fn burn(&mut self, fuel: u64, executable: &Executable) {
        self.fuel = self.fuel.saturating_sub(fuel);
        if self.estimate {
            executable.estimating_fuel.set(executable.estimating_fuel.get() + fuel);
        }
    }
}
