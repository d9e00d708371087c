//! The access of one lane, with every check.

use super::Run;
use super::traffic::Home;
use crate::memory::{LOCAL_WINDOW, little_endian, nearest_window, offset_of, window_of};
use crate::{Access, Accessor, Fault, FaultKind};

/// A GPU does not notice an overrun of shared or local memory that is shorter than this.
const ON_CHIP_SLACK: i64 = 1024;
const LANE_FUEL: u64 = 40;

/// Where an allowed access goes.
#[derive(Clone, Copy)]
enum Spot {
    Local(usize),
    Shared(usize),
    Global,
    /// Past the end of on-chip memory: it reads as zero.
    Nowhere,
}

impl Run<'_> {
    #[inline]
    pub(super) fn load_lane(&mut self, lane: usize, address: u64, size: u8) -> Result<u64, Fault> {
        let spot = self.admit(lane, address, size, false)?;
        Ok(self.read_spot(spot, lane, address, size))
    }

    pub(super) fn store_lane(
        &mut self,
        lane: usize,
        address: u64,
        size: u8,
        value: u64,
    ) -> Result<(), Fault> {
        let bytes = &value.to_le_bytes()[..size.into()];
        match self.admit(lane, address, size, true)? {
            Spot::Local(offset) => self.write_local(lane, offset, size.into(), value),
            Spot::Shared(offset) => self.block.shared[offset..][..bytes.len()].copy_from_slice(bytes),
            Spot::Global => {
                self.memory.poke(address, size, value).map_err(|fault| self.locate(lane, fault))?
            }
            Spot::Nowhere => {}
        }
        Ok(())
    }

    /// What a lane would read, unless the access breaks a rule.
    pub(super) fn peek_lane(&self, lane: usize, address: u64, size: u8, write: bool) -> Option<u64> {
        let (spot, fault) = self.judge(address, size, write);
        fault.is_none().then(|| self.read_spot(spot, lane, address, size))
    }

    fn read_spot(&self, spot: Spot, lane: usize, address: u64, size: u8) -> u64 {
        match spot {
            Spot::Local(offset) => self.read_local(lane, offset, size.into()),
            Spot::Shared(offset) => little_endian(&self.block.shared[offset..], size),
            Spot::Global => self.memory.peek(address, size),
            Spot::Nowhere => 0,
        }
    }

    #[inline]
    fn admit(&mut self, lane: usize, address: u64, size: u8, write: bool) -> Result<Spot, Fault> {
        self.burn(LANE_FUEL);
        let (spot, fault) = self.judge(address, size, write);
        fault.map_or(Ok(()), |fault| self.report(lane, *fault)).map(|()| spot)
    }

    #[inline]
    fn judge(&self, address: u64, size: u8, write: bool) -> (Spot, Option<Box<Fault>>) {
        let offset = offset_of(address);
        let end = offset_of(address) + u64::from(size);
        let spot = match self.home(window_of(address), write) {
            _ if address & (u64::from(size) - 1) != 0 => None,
            Home::Local if end <= self.local_bytes() => Some(Spot::Local(offset as usize)),
            Home::Shared(start, limit) if end <= (limit - start) as u64 => {
                Some(Spot::Shared(start + offset as usize))
            }
            Home::Global(_) if self.memory.reader(window_of(address)).chunk(offset).len() >= size.into() => {
                Some(Spot::Global)
            }
            _ => None,
        };
        spot.map_or_else(|| self.judge_doubtful(address, size, write), |spot| (spot, None))
    }

    #[cold]
    fn judge_doubtful(&self, address: u64, size: u8, write: bool) -> (Spot, Option<Box<Fault>>) {
        let access =
            Access { by: Accessor::Device(self.kernel.launch.device), address, bytes: size.into(), write };
        let (window, offset) = nearest_window(address);
        let overrun = |name: &str, start: u64, size: u64, all: u64| {
            let fault = Fault::silent(FaultKind::OutOfBounds, access.describe_overrun(offset, name, size));
            let at = offset + start as i64;
            (
                at,
                Fault { fatal: at < -ON_CHIP_SLACK || at >= all as i64 + ON_CHIP_SLACK || all == 0, ..fault },
            )
        };
        let (spot, fault) = if window == LOCAL_WINDOW {
            let bytes = self.local_bytes();
            let (_, fault) = overrun("", 0, bytes, bytes);
            (Spot::Nowhere, Some(Fault { message: self.describe_local_overrun(access, offset), ..fault }))
        } else if let Some(variable) = self.shared_layout.find(window) {
            let name = format!("shared `{}`", self.executable.program().globals[variable.id.index()].name);
            let bytes = variable.size.unwrap_or(self.kernel.launch.dynamic_shared.into());
            let all = self.block.shared.len();
            let (at, fault) = overrun(&name, variable.start, bytes, all as u64);
            let inside = at >= 0 && at + i64::from(size) <= all as i64;
            (if inside { Spot::Shared(at as usize) } else { Spot::Nowhere }, Some(fault))
        } else {
            (Spot::Global, self.memory.check(access).err())
        };
        let wild = fault.as_ref().is_some_and(|fault| fault.fatal);
        if !wild && !address.is_multiple_of(size.into()) {
            let (name, offset) = match window {
                LOCAL_WINDOW => self.local_variable_at(offset),
                _ => (self.memory.name(window).to_owned(), offset),
            };
            let message =
                format!("{} at offset {offset} of {name} is not aligned to {size} bytes", access.describe());
            return (Spot::Nowhere, Some(Box::new(Fault::fatal(FaultKind::Misaligned, message))));
        }
        (spot, fault.map(Box::new))
    }
}
