//! `memmove` and `memset` by many lanes.

use super::Run;
use super::linear::Linear;
use super::thread_races::ThreadAccessKind;
use super::traffic::Use;
use crate::code::{Addressing, Kind, Op, Register, SCRATCH, ZERO};
use crate::{AccessKind, Fault};

/// Up to this many bytes, as a struct has, are moved for all lanes at once, piece by piece.
const LONGEST_JOINT_MOVE: u64 = 4096;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn copy_or_fill(&mut self, op: &Op) -> Result<(), Fault> {
        let [to, from, bytes] = op.inputs();
        let copies = op.kind == Kind::Copy;
        let length = self.lane(bytes, self.mask.first_lane());
        if self.registers.uniform(bytes) == Some(0) {
            return Ok(());
        }
        let counted = length.clamp(1, 1 << 32);
        if copies {
            let source = self.request(Addressing::plain(1), from, ZERO, false);
            self.count(&source, counted, Use::Read, false);
        }
        let target = self.request(Addressing::plain(1), to, ZERO, true);
        self.count(&target, counted, Use::Write, false);
        self.note_write(target.home, false);

        let alike = self.registers.uniform(bytes).is_some() && length <= LONGEST_JOINT_MOVE;
        let alignment = self.common_bits(to) | length;
        match self.registers.uniform(from) {
            Some(byte) if alike && !copies => {
                self.registers
                    .overwrite(SCRATCH[0], Linear::uniform(u32::from_le_bytes([byte as u8; 4]).into()));
                self.move_jointly(to, None, length, alignment)
            }
            _ if alike && copies && !self.overlap(to, from, length) => {
                self.move_jointly(to, Some(from), length, alignment | self.common_bits(from))
            }
            _ => self.mask.lanes().try_for_each(|lane| self.move_bytes(lane, op)),
        }
    }

    /// The bits that are set in any running lane.
    fn common_bits(&self, register: Register) -> u64 {
        match self.registers.linear(register) {
            Some(linear) => linear.steps.iter().fold(linear.base, |all, &step| all | step as u64),
            None => self.mask.lanes().fold(0, |all, lane| all | self.lane(register, lane)),
        }
    }

    /// Whether some lane's copy would overwrite bytes that it has yet to read.
    fn overlap(&self, to: Register, from: Register, bytes: u64) -> bool {
        let ahead = |distance: u64| (1..bytes).contains(&distance);
        match (self.registers.linear(to), self.registers.linear(from)) {
            (Some(to), Some(from)) if to.steps == from.steps => ahead(to.base.wrapping_sub(from.base)),
            _ => self.mask.lanes().any(|lane| ahead(self.lane(to, lane).wrapping_sub(self.lane(from, lane)))),
        }
    }

    /// With no source, stores what the scratch register holds.
    fn move_jointly(
        &mut self,
        to: Register,
        from: Option<Register>,
        bytes: u64,
        alignment: u64,
    ) -> Result<(), Fault> {
        let size = 1 << alignment.trailing_zeros().min(2);
        for offset in (0..bytes).step_by(size.into()) {
            let piece = Addressing { offset, ..Addressing::plain(size) };
            if let Some(from) = from {
                let source = self.request(piece, from, ZERO, false);
                self.watch(&source, size.into(), &[AccessKind::Read]);
                self.check_threads(&source, size, ThreadAccessKind::Read, ZERO);
                self.load_into(SCRATCH[0], &source, size)?;
            }
            let target = self.request(piece, to, ZERO, true);
            self.watch(&target, size.into(), &[AccessKind::Write]);
            self.check_threads(&target, size, ThreadAccessKind::Write, SCRATCH[0]);
            self.store_from(SCRATCH[0], &target, size)?;
            self.burn(40 + u64::from(self.lane_count) / 2);
        }
        Ok(())
    }

    fn move_bytes(&mut self, lane: usize, op: &Op) -> Result<(), Fault> {
        let [to, from, bytes] = op.inputs().map(|input| self.lane(input, lane));
        let copies = op.kind == Kind::Copy;
        let size = 1 << (to | bytes | if copies { from } else { 0 }).trailing_zeros().min(3);
        if copies {
            self.watch_range(from, bytes, AccessKind::Read);
            self.reach(from, bytes, false);
        }
        self.watch_range(to, bytes, AccessKind::Write);
        self.reach(to, bytes, true);
        self.skip_thread_checks();
        let backwards = copies && to.wrapping_sub(from) < bytes;
        for done in (0..bytes).step_by(size.into()) {
            let offset = if backwards { bytes - done - u64::from(size) } else { done };
            let value = match copies {
                true => self.load_lane(lane, from.wrapping_add(offset), size)?,
                false => u64::from_le_bytes([from as u8; 8]),
            };
            self.store_lane(lane, to.wrapping_add(offset), size, value)?;
        }
        Ok(())
    }
}
