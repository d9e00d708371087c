//! Who may touch which memory, and how to say so when an access breaks the rules.

use super::{FUNCTION_WINDOW, LOCAL_WINDOW, Memory, Space, nearest_window};
use crate::{Fault, FaultKind};

/// A GPU maps memory in blocks of this size, so it does not notice a shorter overrun.
const DEVICE_SLACK: u64 = 2 << 20;
/// `malloc` takes smaller blocks from a heap that stays mapped around them and after them.
const HOST_SLACK: u64 = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor {
    Host,
    /// A kernel on this GPU.
    Device(u32),
    /// The CUDA runtime, which reaches every space.
    Runtime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub by: Accessor,
    pub address: u64,
    pub bytes: u64,
    pub write: bool,
}

impl Access {
    /// The start of a message, to which a thread's name can be prefixed.
    pub(crate) fn describe(self) -> String {
        let verb = if self.write { "write" } else { "read" };
        format!("{verb} of {} byte{}", self.bytes, if self.bytes == 1 { "" } else { "s" })
    }

    /// Says how this access, `offset` bytes into `buffer`, misses its `size` bytes.
    pub(crate) fn describe_overrun(self, offset: i64, buffer: &str, size: u64) -> String {
        let side = if offset < 0 { "before the start" } else { "past the end" };
        format!("{} at offset {offset} is {side} of {buffer}, which has {size} bytes", self.describe())
    }
}

impl Memory {
    /// Whether the access is allowed. A fault is not fatal where a real machine would go on.
    pub fn check(&self, access: Access) -> Result<(), Fault> {
        let (id, offset) = nearest_window(access.address);
        let Some(region) = self.find(super::window_base(id)) else {
            return Err(wild(access, id));
        };
        self.check_within(access, region, offset)
            .map_err(|fault| Fault { allocation: Some(region.base), ..fault })
    }

    fn check_within(&self, access: Access, region: super::Region, offset: i64) -> Result<(), Fault> {
        let space = self.find(access.address).map_or(region.space, |region| region.space);
        let name = match self.name(region.id) {
            "" => "a buffer",
            name => name,
        };
        let at = |problem: &str| format!("{} at offset {offset} of {name}, {problem}", access.describe());
        if let Some(problem) = self.space_problem(access, space) {
            return Err(Fault::fatal(FaultKind::WrongMemorySpace, at(&problem)));
        }
        let slack =
            if matches!(space, Space::Pageable | Space::ReadOnly) { HOST_SLACK } else { DEVICE_SLACK };
        let end = i128::from(offset) + i128::from(access.bytes);
        let far = offset < -(slack as i64) || end > i128::from(region.bytes + slack);
        if !region.live {
            let fault = Fault::silent(FaultKind::UseAfterFree, at("which has been freed"));
            return Err(Fault { fatal: far || region.bytes >= slack / 2, ..fault });
        }
        if offset < 0 || end > i128::from(region.bytes) {
            let fault =
                Fault::silent(FaultKind::OutOfBounds, access.describe_overrun(offset, name, region.bytes));
            return Err(Fault { fatal: far, ..fault });
        }
        Ok(())
    }

    /// Whether `by` may touch memory of `space` in this way.
    #[inline(always)]
    pub(super) fn reaches(&self, by: Accessor, space: Space, write: bool) -> bool {
        match (by, space) {
            (_, Space::ReadOnly) => !write,
            (Accessor::Host, Space::Device(_)) | (Accessor::Device(_), Space::Pageable) => false,
            (Accessor::Device(from), Space::Device(to)) => from == to || self.peers.contains(&(from, to)),
            _ => true,
        }
    }

    fn space_problem(&self, access: Access, space: Space) -> Option<String> {
        if access.by == Accessor::Host && self.is_host_barred(access.address) {
            return Some(
                "which is managed memory; on this GPU the host cannot touch it while a kernel runs".into(),
            );
        }
        if access.by == Accessor::Runtime || self.reaches(access.by, space, access.write) {
            return None;
        }
        Some(match (access.by, space) {
            (_, Space::ReadOnly) => "which is constant".into(),
            (Accessor::Device(from), Space::Device(to)) => {
                format!("which is on GPU {to}; GPU {from} has no peer access to it")
            }
            (_, Space::Device(_)) => "which is device memory; the host cannot touch it directly".into(),
            _ => "which is pageable host memory; a kernel cannot touch it".into(),
        })
    }
}

/// The fault of an access that is near no allocation.
fn wild(access: Access, window: u32) -> Fault {
    let what = access.describe();
    let address = access.address;
    let message = match window {
        0 if address < 1 << 32 => format!("{what} through a null pointer, at address {address:#x}"),
        FUNCTION_WINDOW => format!("{what} at the address of a function"),
        LOCAL_WINDOW => {
            format!("{what} at address {address:#x}, outside the local memory of a kernel's thread")
        }
        _ => format!("{what} at address {address:#x}, which is in no buffer"),
    };
    Fault::fatal(FaultKind::OutOfBounds, message)
}
