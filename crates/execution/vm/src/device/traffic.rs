//! The addresses of an access by many lanes.

use streamlanes_ir::Type;

use super::Run;
use super::linear::Linear;
use super::mask::{WARP, Warp};
use super::pools::Lane;
use super::registers::{self};
use crate::Space;
use crate::code::{Addressing, Register};
use crate::memory::{LOCAL_WINDOW, window_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub(super) enum Addresses {
    Linear(Linear),
    /// They are in [`super::Kernel::addresses`].
    Listed,
}

/// The memory that the first running lane's address names.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Local,
    /// Its start and end in the block's shared memory.
    Shared(usize, usize),
    Global(Space),
    /// Each lane's access must be checked in full.
    Doubtful,
}

/// One access by all running lanes.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub addresses: Addresses,
    pub first: u64,
    pub home: Home,
}

impl Run<'_> {
    #[inline]
    pub(super) fn request(
        &mut self,
        addressing: Addressing,
        base: Register,
        index: Register,
        write: bool,
    ) -> Request {
        let linear = self.linear_address(addressing, base, index);
        if linear.is_none() {
            self.burn(2 * u64::from(self.lane_count));
            self.list_addresses(addressing, base, index);
        }
        let addresses = linear.map_or(Addresses::Listed, Addresses::Linear);
        let first = self.address(&addresses, self.mask.first_lane());
        Request { addresses, first, home: self.home(window_of(first), write) }
    }

    #[inline]
    pub(super) fn address(&self, addresses: &Addresses, lane: usize) -> u64 {
        match addresses {
            Addresses::Linear(linear) if lane == 0 => linear.base,
            Addresses::Linear(linear) => linear.at(self.geometry.index(lane)),
            Addresses::Listed => self.kernel.addresses[lane / WARP][lane % WARP],
        }
    }

    #[inline]
    pub(super) fn home(&self, window: u32, write: bool) -> Home {
        if window == LOCAL_WINDOW {
            return Home::Local;
        }
        if let Some(variable) = self.shared_layout.find(window) {
            let end = variable.size.map_or(self.block.shared.len(), |size| (variable.start + size) as usize);
            return Home::Shared(variable.start as usize, end);
        }
        let open = self.memory.open_to_device(window, self.kernel.launch.device, write);
        open.map_or(Home::Doubtful, Home::Global)
    }

    #[inline]
    pub(super) fn linear_address(
        &self,
        addressing: Addressing,
        base: Register,
        index: Register,
    ) -> Option<Linear> {
        let base = self.registers.linear(base)?;
        let mut offset = *self.registers.linear(index)?;
        if !self.registers.is_wide(index) {
            offset = offset.extended(addressing.signed, self.geometry)?;
        }
        Some(base.plus(&offset.times(addressing.scale.into())).plus(&Linear::uniform(addressing.offset)))
    }

    #[inline(never)]
    fn list_addresses(&mut self, addressing: Addressing, base: Register, index: Register) {
        let wide = self.registers.is_wide(index);
        let scale = u64::from(addressing.scale);
        let displacement = self.registers.uniform(index).map(|index| addressing.address(0, index));
        let base = self.registers.source(base, self.geometry);
        let index = self.registers.source(index, self.geometry);
        let pools = &self.registers.pools;
        // Flipping the sign bit makes a signed index unsigned, so that one loop serves both.
        let bias = u32::from(addressing.signed) << 31;
        let offset = addressing.offset.wrapping_sub(u64::from(bias) * scale);
        for warp in self.mask.warps() {
            let bases = &u64::pool(pools)[base.at(warp)];
            let addresses = &mut self.kernel.addresses[warp];
            if let Some(displacement) = displacement {
                displace(addresses, bases, &[0_u32; WARP], |_| displacement);
            } else if wide {
                displace(addresses, bases, &u64::pool(pools)[index.at(warp)], |index| {
                    addressing.address(0, index)
                });
            } else if scale.is_power_of_two() {
                let indices = &u32::pool(pools)[index.at(warp)];
                displace(addresses, bases, indices, |index| {
                    offset.wrapping_add(u64::from(index ^ bias) << scale.ilog2())
                });
            } else {
                let indices = &u32::pool(pools)[index.at(warp)];
                displace(addresses, bases, indices, |index| {
                    offset.wrapping_add(u64::from(index ^ bias) * scale)
                });
            }
        }
    }

    /// Puts linear addresses in [`super::Kernel::addresses`].
    pub(super) fn list(&mut self, addresses: &Addresses) {
        if let Addresses::Linear(linear) = addresses {
            registers::evaluate(linear, &mut self.kernel.addresses[..self.geometry.warps], self.geometry);
        }
    }

    /// Notes the bytes that an access of `size` by each running lane reaches.
    #[inline]
    pub(super) fn count(&mut self, request: &Request, size: u64, kind: Use, volatile: bool) {
        if let Home::Local | Home::Shared(..) = request.home {
            return;
        }
        let whole = match &request.addresses {
            Addresses::Linear(linear) if self.is_whole_block() => {
                linear.span(Type::I64, false, self.geometry)
            }
            _ => None,
        };
        let whole = whole.map(|span| span.map(|address| address as u64));
        self.reach_lanes(&request.addresses, whole, size, kind == Use::Write);
        self.missed |= volatile || (kind == Use::Read && self.block.meter.misses(request.first));
    }
}

#[inline(always)]
fn displace<L: Lane>(addresses: &mut Warp<u64>, bases: &Warp<u64>, indices: &Warp<L>, by: impl Fn(L) -> u64) {
    for lane in 0..WARP {
        addresses[lane] = bases[lane].wrapping_add(by(indices[lane]));
    }
}
