//! Moving a block's lanes, registers and counts between the interpreter and compiled code.

use super::CompiledKernel;
use crate::code::Register;
use crate::compiler::{Compiled, Shape, Stop};
use crate::device::block::State;
use crate::device::linear::Linear;
use crate::device::mask::{MOST_WARPS, Mask, WARP};
use crate::device::pools::Lane;
use crate::device::{Run, is_counting};

impl Run<'_> {
    /// The running lanes and those that wait, with their segments.
    fn all_groups(&self) -> impl Iterator<Item = (usize, &Mask)> {
        let waiting = self.block.frames[0].groups.iter().map(|group| (group.at, &group.mask));
        [(self.at, &self.mask)].into_iter().chain(waiting)
    }

    /// Gives the code the block's lanes and registers, if they are as it expects them.
    pub(super) fn hand_over(&mut self, CompiledKernel { compiled, slots }: &mut CompiledKernel) -> bool {
        let groups = &self.block.frames[0].groups;
        let expected = &compiled.divergence.waiting[self.at];
        if !groups.iter().all(|group| matches!(group.state, State::Ready) && expected.contains(&group.at)) {
            return false;
        }
        for register in self.code.variables() {
            let mut lanes = Mask::default();
            let needing = self.all_groups().filter(|&(at, _)| self.code.segments[at].needs(register));
            needing.for_each(|(_, mask)| lanes.unite(mask));
            let fits = lanes.is_empty()
                || match self.code.wide[register] {
                    true => self.hand_over_register::<u64>(compiled, slots, register, &lanes),
                    false => self.hand_over_register::<u32>(compiled, slots, register, &lanes),
                };
            if !fits {
                return false;
            }
        }
        compiled.state.set_grid_size(self.kernel.launch.grid);
        compiled.state.visits().fill([0; 4]);
        (0..self.code.segments.len()).for_each(|at| compiled.state.set_group(Some(at), &[0; MOST_WARPS], 0));
        for (index, (at, mask)) in self.all_groups().enumerate() {
            let (warps, lanes) = mask.words();
            compiled.state.set_group(Some(at).filter(|_| index > 0), lanes, warps);
        }
        true
    }

    fn hand_over_register<L: Lane + Eq>(
        &mut self,
        compiled: &mut Compiled,
        slots: &mut [u64],
        register: Register,
        lanes: &Mask,
    ) -> bool {
        let Some(facts) = compiled.divergence.registers[register] else { return false };
        let strip = if facts.is_block_wide() { MOST_WARPS * WARP } else { compiled.state.strip() };
        let Some(stride) = facts.shape.stride() else {
            compiled
                .state
                .register::<L>(register)
                .copy_from_slice(self.registers.rows(register, self.geometry));
            return true;
        };
        let width = compiled.state.strip();
        let is_round = |first: u64| !facts.is_round || first.is_multiple_of(width as u64);
        if let Some(value) = self.registers.uniform(register).filter(|_| facts.shape == Shape::Uniform) {
            slots[register] = value;
            return is_round(value);
        }
        let mut firsts: Vec<(usize, L)> = Vec::new();
        for lane in lanes.lanes() {
            let first = self.lane(register, lane).wrapping_sub((stride * (lane % strip) as i64) as u64);
            let found = (lane - lane % strip, L::truncate(first));
            match firsts.last() {
                Some(last) if last.0 == found.0 && last.1 != found.1 => return false,
                _ if !is_round(first) => return false,
                Some(last) if last.0 == found.0 => {}
                _ => firsts.push(found),
            }
        }
        for (lane, first) in firsts {
            match facts.is_block_wide() {
                true => slots[register] = first.into(),
                false => compiled.state.register::<L>(register).as_flattened_mut()[lane] = first,
            }
        }
        true
    }

    /// Leaves all lanes ready where the code left them, with their registers and counts.
    pub(super) fn take_back(&mut self, CompiledKernel { compiled, slots }: &mut CompiledKernel, stop: Stop) {
        let warps = self.geometry.warps;
        let visits = compiled.state.visits().as_flattened().chunks(warps + 1);
        for ((counted, total), &is_individual) in
            visits.zip(self.block.meter.visits.chunks_mut(warps)).zip(&compiled.individual)
        {
            total
                .iter_mut()
                .zip(&counted[1..])
                .for_each(|(total, &alone)| *total += u64::from(counted[0] + alone));
            self.block.individual |=
                is_individual && (!is_counting() || counted.iter().any(|&visits| visits > 0));
        }
        let frame = &mut self.block.frames[0];
        frame.groups.clear();
        self.block.live.clear();
        self.stopped = true;
        self.out_of_fuel = matches!(stop, Stop::Repeating(_)) && self.budget.fuel == 0;
        let (Stop::At(running) | Stop::Repeating(running)) = stop else { return };
        for waiting_at in (0..self.code.segments.len()).map(Some).chain([None]) {
            let lanes = Mask::from_words(compiled.state.group(waiting_at));
            if !lanes.is_empty() {
                frame.put_ready(&lanes, waiting_at.unwrap_or(running), self.time);
                self.block.live.unite(&lanes);
            }
        }
        for register in self.code.variables() {
            if self.block.frames[0].groups.iter().any(|group| self.code.segments[group.at].needs(register)) {
                match compiled.divergence.shape(register) {
                    None | Some(Shape::Uniform) => {
                        self.registers.overwrite(register, Linear::uniform(slots[register]))
                    }
                    Some(shape) if self.code.wide[register] => {
                        self.take_back_lanes::<u64>(compiled, slots, register, shape)
                    }
                    Some(shape) => self.take_back_lanes::<u32>(compiled, slots, register, shape),
                }
            }
        }
    }

    fn take_back_lanes<L: Lane>(
        &mut self,
        compiled: &mut Compiled,
        slots: &[u64],
        register: Register,
        shape: Shape,
    ) {
        let mut strip = compiled.state.strip();
        let rows = self.registers.rows_to_fill::<L>(register, self.geometry);
        if compiled.divergence.is_block_wide(register) {
            rows[0][0] = L::truncate(slots[register]);
            strip = MOST_WARPS * WARP;
        } else {
            rows.copy_from_slice(compiled.state.register(register));
        }
        if let Shape::Strided(stride) = shape {
            for lanes in rows.as_flattened_mut().chunks_mut(strip) {
                let first = lanes[0].into();
                (0..)
                    .zip(lanes)
                    .for_each(|(at, lane)| *lane = L::truncate(first.wrapping_add((at * stride) as u64)));
            }
        }
    }
}
