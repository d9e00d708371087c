//! What the interpreter does for a kernel's compiled code.

use crate::code::{Kind, Op, Register, ZERO};
use crate::compiler::{Interpreter, Operands};
use crate::device::Run;
use crate::device::linear::Linear;
use crate::device::mask::{Mask, Warp};
use crate::device::pools::Lane;
use crate::device::traffic::Home;
use crate::memory::{offset_of, window_of};
use crate::{AccessKind, Fault, Watch};
use bytemuck::Pod;
use streamlanes_ir::eval;

/// Whether it counts as a write, for each way in which an operation touches memory.
fn reach_of(op: &Op) -> &'static [bool] {
    match op.kind {
        Kind::Load(_) => &[false],
        Kind::Store(_) => &[true],
        _ => &[false, true],
    }
}

impl Interpreter for Run<'_> {
    fn open_size(&mut self, window: u32, write: bool) -> Option<u64> {
        match self.home(window, write) {
            Home::Shared(start, end) => Some((end - start) as u64),
            Home::Global(_) => Some(self.memory.reader(window).size()),
            Home::Local | Home::Doubtful => None,
        }
    }

    fn page(&mut self, address: u64, write: bool) -> Option<*const [u8]> {
        match self.home(window_of(address), write) {
            Home::Shared(start, end) => {
                Some(&raw mut self.block.shared[start + offset_of(address) as usize..end])
            }
            _ => self.memory.page(address, write),
        }
    }

    fn access(&mut self, op: &Op, lane: usize, address: u64, value: u64) -> Result<u64, Fault> {
        let size = op.addressing().map_or(0, |addressing| addressing.size);
        self.location = op.location;
        AccessKind::of(op).iter().for_each(|&kind| self.watch_range(address, size.into(), kind));
        reach_of(op).iter().for_each(|&write| Run::reach(self, address, size.into(), write));
        let old = if matches!(op.kind, Kind::Store(_)) { 0 } else { self.load_lane(lane, address, size)? };
        let new = match op.kind {
            Kind::Load(_) => return Ok(old),
            Kind::Atomic(operation, ty, _) => eval::atomic(operation, ty, old, value, 0),
            _ => value,
        };
        self.note_write(self.home(window_of(address), true), false);
        self.store_lane(lane, address, size, new).map(|()| old)
    }

    fn begin_watching(&mut self, address: u64) -> bool {
        let watched = self.memory.watch.as_ref().and_then(|watch| self.watched_address(watch, address));
        watched.inspect(|_| Interpreter::watch(self).set_callers(std::iter::empty())).is_some()
    }

    fn watch(&mut self) -> &mut Watch {
        self.memory.watch.as_deref_mut().expect("watching has begun")
    }

    fn divide_by_zero(&mut self, op: &Op, lane: usize) -> Result<u64, Fault> {
        self.location = op.location;
        self.report_division_by_zero(lane).map(|()| u64::MAX)
    }

    #[inline(always)]
    fn reach(&mut self, op: &Op, start: u64, bytes: u64, numbers: &mut [usize; 2]) {
        if self.shared_layout.find(window_of(start)).is_none() {
            for &write in reach_of(op) {
                let number = &mut numbers[usize::from(write)];
                *number = self.kernel.reach.note_as(
                    *number,
                    (op.location, write),
                    start..start + bytes,
                    self.block.number,
                );
            }
        }
    }

    fn interpret(&mut self, op: &Op, operands: &mut Operands) -> Result<(u64, bool), Fault> {
        self.mask = Mask::from_words(operands.running());
        self.lane_count = self.mask.count();
        self.rows_found = false;
        self.location = op.location;
        self.registers.protect(std::iter::empty());
        for (index, &register) in
            op.arguments.iter().enumerate().filter(|(_, it)| **it >= self.code.presets.len())
        {
            match self.code.wide[register] {
                true => self.take_operand::<u64>(register, operands.get(index)),
                false => self.take_operand::<u32>(register, operands.get(index)),
            }
        }
        // The code burns this fuel itself.
        let work = self.block.work;
        let budget = *self.budget;
        let held = self.memory.held_bytes();
        match op.kind {
            Kind::Collective(collective) => {
                self.offer_operands(collective, op);
                self.exchange(collective, op.result);
            }
            _ => self.operate(op)?,
        }
        let fuel = std::mem::replace(&mut self.block.work, work) - work;
        *self.budget = budget;
        match op.result {
            ZERO => {}
            wide if self.code.wide[wide] => {
                operands.result().copy_from_slice(self.registers.rows::<u64>(wide, self.geometry))
            }
            narrow => operands.result().copy_from_slice(self.registers.rows::<u32>(narrow, self.geometry)),
        }
        Ok((fuel, self.memory.held_bytes() != held))
    }
}

impl Run<'_> {
    fn take_operand<L: Lane + Pod>(&mut self, register: Register, operand: Result<&[Warp<L>], u64>) {
        match operand {
            Ok(rows) => self.registers.rows_to_fill(register, self.geometry).copy_from_slice(rows),
            Err(value) => self.registers.overwrite(register, Linear::uniform(L::truncate(value).into())),
        }
    }
}
