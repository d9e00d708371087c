//! What a kernel asks of the world around it: the clock, printing, assertions and the heap.

use streamlanes_ir::Effect;

use super::mask::WARP;
use super::{Launch, Print, Run};
use crate::code::{FRACTION, Op};
use crate::{AccessKind, Fault, FaultKind, Space, Span};

/// Longer strings are cut, as a GPU's print buffer would overflow.
const LONGEST_STRING: u64 = 1 << 20;
/// `__nanosleep` sleeps no longer than this.
const LONGEST_SLEEP: u64 = 1_000_000;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn effect(&mut self, effect: Effect, op: &Op) -> Result<(), Fault> {
        let first = self.mask.first_lane();
        self.block.meter.is_clocked |= matches!(effect, Effect::Clock | Effect::Printf);
        match effect {
            Effect::Clock => {
                self.block.disturbances += 1;
                self.set(op.result, self.time / u64::from(FRACTION));
            }
            Effect::Sleep => {
                let longest = self.mask.lanes().map(|lane| self.lane(op.arguments[0], lane)).max();
                self.time += self.sleep_duration(longest.unwrap_or(0));
                self.block.waited = true;
            }
            Effect::Fence | Effect::Step | Effect::Show => {}
            Effect::Trap => {
                return Err(self.locate(first, Fault::fatal(FaultKind::Trap, "the kernel called a trap")));
            }
            Effect::AssertFailed => return Err(self.failed_assertion(first, op)?),
            Effect::DeclareRead | Effect::DeclareWrite => self.declare(op, effect == Effect::DeclareWrite),
            Effect::Printf | Effect::DeviceMalloc | Effect::DeviceFree => {
                self.block.individual = true;
                self.block.disturbances += 1;
                for lane in self.mask.lanes() {
                    let [a, b, _] = op.inputs().map(|input| self.lane(input, lane));
                    self.kernel.addresses[lane / WARP][lane % WARP] = match effect {
                        Effect::Printf => self.print(lane, a, b)?,
                        Effect::DeviceMalloc => self.allocate(a),
                        _ => self.free(lane, a).map(|()| 0)?,
                    };
                }
                self.burn(200 * u64::from(self.lane_count));
                self.set_from_list(op.result, &{ self.mask });
            }
        }
        Ok(())
    }

    pub(super) fn sleep_duration(&self, nanoseconds: u64) -> u64 {
        nanoseconds.min(LONGEST_SLEEP) * u64::from(self.kernel.launch.clock_khz) * u64::from(FRACTION)
            / 1_000_000
    }

    fn declare(&mut self, op: &Op, write: bool) {
        let uniform = op.inputs().iter().all(|&input| self.registers.uniform(input).is_some());
        for lane in self.mask.lanes().take(if uniform { 1 } else { usize::MAX }) {
            let address = self.lane(op.arguments[0], lane);
            let bytes = self.lane(op.arguments[1], lane);
            self.watch_range(address, bytes, if write { AccessKind::Write } else { AccessKind::Read });
            self.kernel.reach.add(address..address.saturating_add(bytes), write);
        }
    }

    fn allocate(&mut self, bytes: u64) -> u64 {
        let Launch { device, heap_bytes, .. } = self.kernel.launch;
        let mut heap = self.executable.heaps[device as usize].borrow_mut();
        if bytes > heap_bytes.saturating_sub(heap.used) {
            return 0;
        }
        let address = self.memory.allocate(bytes, Space::Device(device), "a block from a kernel's malloc");
        if let Some(address) = address {
            heap.blocks.insert(address, bytes);
            heap.used += bytes;
            self.watch_allocation(address, bytes);
        }
        address.unwrap_or(0)
    }

    fn free(&mut self, lane: usize, address: u64) -> Result<(), Fault> {
        let mut heap = self.executable.heaps[self.kernel.launch.device as usize].borrow_mut();
        let bytes = heap.blocks.remove(&address);
        heap.used -= bytes.unwrap_or(0);
        self.memory
            .watch
            .iter_mut()
            .for_each(|watch| watch.allocations.freed.extend(bytes.map(|it| Span::new(address, it))));
        if address == 0 || bytes.is_some() && self.memory.free(address) {
            return Ok(());
        }
        let message = format!("free of address {address:#x}, which is not a live block from malloc");
        self.report(lane, Fault::fatal(FaultKind::UseAfterFree, message))
    }

    fn failed_assertion(&mut self, lane: usize, op: &Op) -> Result<Fault, Fault> {
        let expression = self.read_string(lane, self.lane(op.arguments[0], lane))?;
        let message = format!("the assertion `{}` failed", String::from_utf8_lossy(&expression));
        Ok(self.locate(lane, Fault::fatal(FaultKind::Assert, message)))
    }

    /// Records a print, and gives the number of its arguments as CUDA does.
    fn print(&mut self, lane: usize, format: u64, list: u64) -> Result<u64, Fault> {
        let format = self.read_string(lane, format)?;
        let mut arguments = Vec::new();
        for conversion in conversions(&format) {
            let mut value = self.load_lane(lane, list.wrapping_add(8 * arguments.len() as u64), 8)?;
            let constant = self.memory.find(value).is_some_and(|region| region.space == Space::ReadOnly);
            if conversion == b's' && value != 0 && !constant {
                // The text may be gone or changed by the time that it is printed.
                let text = self.read_string(lane, value)?;
                value = self
                    .memory
                    .allocate(text.len() as u64 + 1, Space::ReadOnly, "a printed string")
                    .unwrap_or(0);
                self.memory.write(value, &text).map_err(|fault| self.locate(lane, fault))?;
            }
            arguments.push(value);
        }
        let count = arguments.len() as u64;
        self.kernel.has_printed = self.kernel.has_printed.map(|_| true);
        self.kernel.prints.push(Print { cycle: self.time / u64::from(FRACTION), format, arguments });
        Ok(count)
    }

    fn read_string(&mut self, lane: usize, address: u64) -> Result<Vec<u8>, Fault> {
        let bytes = (0..LONGEST_STRING).map(|offset| self.load_lane(lane, address.wrapping_add(offset), 1));
        bytes.map(|byte| byte.map(|byte| byte as u8)).take_while(|byte| *byte != Ok(0)).collect()
    }
}

/// For each argument that a format uses, the letter of its conversion, or `*`.
fn conversions(format: &[u8]) -> Vec<u8> {
    let mut found = Vec::new();
    let mut inside = false;
    for &byte in format {
        match byte {
            b'%' => inside = !inside,
            _ if !inside || b"-+ #0123456789.'hlLjztq".contains(&byte) => {}
            _ => {
                found.push(byte);
                inside = byte == b'*';
            }
        }
    }
    found
}
