//! Pure operations on many lanes: on formulas if they can be, else by vector loops, else lane by lane.

use streamlanes_ir::{BinaryOp, Math, Type};

use super::Run;
use super::linear::Linear;
use super::mask::{Mask, WARP, bits};
use super::pools::{Lane, Pools};
use super::registers::Source;
use super::sweep::{Sweep, multiply_add, passing, select};
use crate::code::{Op, Pure, Register};
use crate::{Fault, FaultKind};

impl Run<'_> {
    #[inline(always)]
    pub(super) fn compute(&mut self, pure: Pure, op: &Op) -> Result<(), Fault> {
        match self.linear_result(pure, op) {
            Some(linear) => self.registers.set_linear(op.result, linear, &self.mask, self.geometry),
            None if pure == Pure::Math(Math::Fma, Type::F32) => {
                self.sweep_three(multiply_add, op);
                self.burn(2 * u64::from(self.lane_count));
            }
            None => self.compute_lanes(pure, op)?,
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn linear_result(&self, pure: Pure, op: &Op) -> Option<Linear> {
        let registers = &self.registers;
        let geometry = self.geometry;
        let [a, b, c] = op.inputs();
        match (registers.linear(a), registers.linear(b)) {
            (Some(a), Some(b)) if a.is_uniform() && b.is_uniform() => {
                registers.uniform(c).and_then(|c| pure.evaluate([a.base, b.base, c])).map(Linear::uniform)
            }
            (Some(a), Some(b)) => Linear::apply(pure, a, b, geometry),
            _ => None,
        }
    }

    #[inline(always)]
    fn compute_lanes(&mut self, pure: Pure, op: &Op) -> Result<(), Fault> {
        use BinaryOp::*;
        let registers = &mut self.registers;
        let geometry = self.geometry;
        let mask = &self.mask;
        let [a, b, _] = op.inputs();
        let commutes = || matches!(pure, Pure::Binary(Add | Multiply | And | Or | Xor | Equal | NotEqual, _));
        let (a, b) = if registers.uniform(a).is_some() && commutes() { (b, a) } else { (a, b) };
        let uniform = registers.uniform(b);
        let row = registers.target(op.result);
        let a = registers.row(a, geometry);
        let b = if uniform.is_some() { 0 } else { registers.row(b, geometry) };
        if !(Sweep { pools: &mut registers.pools, mask, a, b, uniform, row }).run(pure) {
            return self.compute_each(pure, op);
        }
        registers.commit(op.result, mask, geometry);
        if matches!(pure, Pure::Math(Math::Sin | Math::Cos | Math::Exp | Math::Log, _)) {
            self.burn(3 * u64::from(self.lane_count));
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn select(&mut self, op: &Op) {
        let registers = &mut self.registers;
        let geometry = self.geometry;
        let mask = &self.mask;
        let [a, b, c] = op.inputs();
        if let Some(condition) = registers.uniform(a) {
            return registers.copy(op.result, if condition != 0 { b } else { c }, mask, geometry);
        }
        let select = if registers.is_wide(b) { select::<u64> } else { select::<u32> };
        self.sweep_three(select, op);
    }

    fn sweep_three(&mut self, sweep: fn(&mut Pools, &Mask, [Source; 3], usize), op: &Op) {
        let sources = op.inputs().map(|input| self.registers.source(input, self.geometry));
        let row = self.registers.target(op.result);
        sweep(&mut self.registers.pools, &self.mask, sources, row);
        self.registers.commit(op.result, &self.mask, self.geometry);
    }

    /// The operations that are too rare or too costly to be done for lanes that are not running.
    #[inline(never)]
    fn compute_each(&mut self, pure: Pure, op: &Op) -> Result<(), Fault> {
        let geometry = self.geometry;
        let mask = &self.mask;
        let mut by_zero = None;
        let [a, b, c] = op.inputs();
        self.registers.set_warps(op.result, mask, geometry, |registers, warp| {
            let mut results = [0; WARP];
            for lane in bits(mask.in_warp(warp)) {
                let input = |register| registers.lane(register, warp * WARP + lane, geometry);
                // A GPU gives all ones for a division by zero, and goes on.
                results[lane] = pure.evaluate([input(a), input(b), input(c)]).unwrap_or_else(|| {
                    by_zero = Some(by_zero.unwrap_or(usize::MAX).min(warp * WARP + lane));
                    u64::MAX
                });
            }
            results
        });
        self.burn(15 * u64::from(self.lane_count));
        by_zero.map_or(Ok(()), |lane| self.report_division_by_zero(lane))
    }

    pub(super) fn report_division_by_zero(&mut self, lane: usize) -> Result<(), Fault> {
        self.report(lane, Fault::silent(FaultKind::DivideByZero, "integer division by zero"))
    }

    /// The running lanes in which a 32-bit register has this truth value.
    #[inline(always)]
    pub(super) fn lanes_where(&mut self, register: Register, truth: bool) -> Mask {
        let source = self.registers.source(register, self.geometry);
        let pool = u32::pool(&self.registers.pools);
        let mut holding = Mask::default();
        for warp in self.mask.warps() {
            let values = &pool[source.at(warp)];
            holding.add(warp, passing(values, |value| (value != 0) == truth) & self.mask.in_warp(warp));
        }
        holding
    }
}
