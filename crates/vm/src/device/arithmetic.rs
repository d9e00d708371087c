//! Pure operations on many lanes. Each loop covers one warp, and compiles to vector instructions.

use streamlanes_ir::{BinaryOp, Math, MemoryType, Type, UnaryOp, elementary, eval};

use super::Run;
use super::linear::Linear;
use super::mask::{LANE_BITS, Mask, WARP, Warp, bits};
use super::registers::{Lane, Pools, Source};
use crate::code::{Op, Pure, Register};
use crate::{Fault, FaultKind};

/// Past this, a GPU reduces the argument of a sine the slow way, with this many more instructions.
const LARGE_ANGLE: f64 = 105_615.0;
const SLOW_REDUCTION: u64 = 210;

/// The operands and the destination of a loop over warps.
struct Sweep<'a> {
    pools: &'a mut Pools,
    mask: &'a Mask,
    a: Source,
    b: Source,
    row: usize,
}

impl Sweep<'_> {
    #[inline(never)]
    fn map<A: Lane, R: Lane>(self, operation: impl Fn(u64, u64) -> u64) {
        for warp in self.mask.warps_downwards() {
            let pool = A::pool(self.pools);
            let (a, b) = (&pool[self.a.at(warp)], &pool[self.b.at(warp)]);
            let mut result = [R::default(); WARP];
            for lane in 0..WARP {
                result[lane] = R::truncate(operation(a[lane].into(), b[lane].into()));
            }
            R::pool_mut(self.pools)[self.row + warp] = result;
        }
    }

    /// Whether the first operand, of 32 bits, passes a test in all running lanes.
    fn all(&self, test: impl Fn(u64) -> bool) -> bool {
        let pool = u32::pool(self.pools);
        self.mask
            .warps()
            .all(|warp| passing(&pool[self.a.at(warp)], |a| !test(a.into())) & self.mask.in_warp(warp) == 0)
    }

    fn select<L: Lane>(self, condition: Source) {
        for warp in self.mask.warps_downwards() {
            let (condition, pool) = (&u32::pool(self.pools)[condition.at(warp)], L::pool(self.pools));
            let (a, b) = (&pool[self.a.at(warp)], &pool[self.b.at(warp)]);
            let mut result = [L::default(); WARP];
            for lane in 0..WARP {
                let taken = u64::from(condition[lane] != 0).wrapping_neg();
                result[lane] = L::truncate(a[lane].into() & taken | b[lane].into() & !taken);
            }
            L::pool_mut(self.pools)[self.row + warp] = result;
        }
    }

    /// Says whether there is a vector loop for the operation. `uniform` is its second operand.
    fn run(self, pure: Pure, uniform: Option<u64>) -> bool {
        use {BinaryOp::*, Type::*, UnaryOp::*};
        macro_rules! lane {
            (I32) => {
                u32
            };
            (F32) => {
                u32
            };
            ($wide:ident) => {
                u64
            };
        }
        macro_rules! loops {
            (
                arithmetic { $($ty:ident: $($operator:ident)*;)* }
                comparisons { $($compared:ident: $($test:ident)*;)* }
                shifts { $($shifted:ident: $($shift:ident)*;)* }
                unary { $($unary:ident: $($from:ident to $to:ident),*;)* }
            ) => {
                match (pure, uniform) {
                    $($((Pure::Binary($shift, $shifted), Some(count)) => self.map::<lane!($shifted), lane!($shifted)>(
                        move |a, _| eval::binary($shift, $shifted, a, count).unwrap_or(0),
                    ),)*)*
                    $($((Pure::Binary($operator, $ty), _) => {
                        self.map::<lane!($ty), lane!($ty)>(|a, b| eval::binary($operator, $ty, a, b).unwrap_or(0))
                    })*)*
                    $($((Pure::Binary($test, $compared), _) => {
                        self.map::<lane!($compared), u32>(|a, b| eval::binary($test, $compared, a, b).unwrap_or(0))
                    })*)*
                    $($((Pure::Unary($unary, $from, $to), _) => {
                        self.map::<lane!($from), lane!($to)>(|a, _| eval::unary($unary, $from, $to, a))
                    })*)*
                    _ => return self.run_special(pure, uniform),
                }
            };
        }
        loops! {
            arithmetic {
                I32: Add Subtract Multiply And Or Xor ShiftLeft ShiftRight ShiftRightUnsigned;
                I64: Add Subtract Multiply And Or Xor;
                F32: Add Subtract Multiply Divide;
                F64: Add Subtract Multiply Divide;
            }
            comparisons {
                I32: Equal NotEqual Less LessUnsigned LessEqual LessEqualUnsigned;
                I64: Equal NotEqual Less LessUnsigned LessEqual LessEqualUnsigned;
                F32: Equal NotEqual Less LessEqual;
                F64: Equal NotEqual Less LessEqual;
            }
            shifts {
                I32: ShiftLeft ShiftRight ShiftRightUnsigned;
                I64: ShiftLeft ShiftRight ShiftRightUnsigned;
            }
            unary {
                Negate: I32 to I32, F32 to F32, F64 to F64;
                Not: I32 to I32;
                ConvertSigned: I32 to I64, I64 to I32, I32 to F32, I32 to F64, F32 to I32, F64 to I32, F32 to F64, F64 to F32;
                ConvertUnsigned: I32 to I64, I64 to I32, I32 to F32, I32 to F64;
            }
        }
        true
    }

    fn run_special(self, pure: Pure, uniform: Option<u64>) -> bool {
        macro_rules! math {
            ($function:ident, $ty:ident, $lane:ty) => {
                self.map::<$lane, $lane>(|a, b| eval::math(Math::$function, Type::$ty, [a, b, 0]))
            };
        }
        macro_rules! series {
            ($function:ident) => {
                if self.all(|a| elementary::has_series(Math::$function, eval::as_f32(a))) {
                    self.map::<u32, u32>(|a, _| {
                        eval::from_f32(elementary::series(Math::$function, eval::as_f32(a)))
                    })
                } else {
                    return false;
                }
            };
        }
        match (pure, uniform) {
            (Pure::Unary(UnaryOp::Narrow(MemoryType::U8), ..), _) => {
                self.map::<u32, u32>(|a, _| eval::extend(MemoryType::U8, a))
            }
            (Pure::Unary(UnaryOp::Narrow(MemoryType::I8), ..), _) => {
                self.map::<u32, u32>(|a, _| eval::extend(MemoryType::I8, a))
            }
            (Pure::Math(Math::Sin, Type::F32), _) => series!(Sin),
            (Pure::Math(Math::Cos, Type::F32), _) => series!(Cos),
            (Pure::Math(Math::Exp, Type::F32), _) => series!(Exp),
            (Pure::Math(Math::Log, Type::F32), _) => series!(Log),
            (Pure::Math(Math::Abs, Type::F32), _) => math!(Abs, F32, u32),
            (Pure::Math(Math::Abs, Type::F64), _) => math!(Abs, F64, u64),
            (Pure::Math(Math::Min, Type::F32), _) => math!(Min, F32, u32),
            (Pure::Math(Math::Max, Type::F32), _) => math!(Max, F32, u32),
            // The square root is exact everywhere, and the machine's own vectorizes.
            (Pure::Math(Math::Sqrt, Type::F32), _) => {
                self.map::<u32, u32>(|a, _| eval::from_f32(eval::as_f32(a).sqrt()))
            }
            (Pure::Math(Math::Sqrt, Type::F64), _) => {
                self.map::<u64, u64>(|a, _| f64::from_bits(a).sqrt().to_bits())
            }
            (Pure::Binary(operator, Type::I32), Some(divisor @ 2..0x8000_0000)) if operator.is_division() => {
                self.divide(operator, divisor as u32);
            }
            _ => return false,
        }
        true
    }

    /// Divides by multiplying with a reciprocal, as there is no vector division of integers.
    fn divide(self, operator: BinaryOp, divisor: u32) {
        let shift = (divisor - 1).ilog2();
        let reciprocal = ((((2_u64 << shift) - u64::from(divisor)) << 32) / u64::from(divisor) + 1) as u32;
        let signs = if matches!(operator, BinaryOp::Divide | BinaryOp::Remainder) { u32::MAX } else { 0 };
        let remainders = matches!(operator, BinaryOp::Remainder | BinaryOp::RemainderUnsigned);
        self.map::<u32, u32>(move |a, _| {
            let sign = (a as i32 >> 31) as u32 & signs;
            let magnitude = (a as u32 ^ sign).wrapping_sub(sign);
            let high = ((u64::from(magnitude) * u64::from(reciprocal)) >> 32) as u32;
            let quotient = (high + ((magnitude - high) >> 1)) >> shift;
            let result = if remainders { magnitude - quotient * divisor } else { quotient };
            (result ^ sign).wrapping_sub(sign).into()
        });
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn compute(&mut self, pure: Pure, op: &Op) -> Result<(), Fault> {
        let (registers, geometry, [a, b, c]) = (&mut self.registers, self.geometry, op.inputs());
        let result = match (registers.linear(a), registers.linear(b)) {
            _ if pure == Pure::Move => {
                registers.copy(op.result, a, &self.mask, geometry);
                return Ok(());
            }
            (Some(a), Some(b)) if a.is_uniform() && b.is_uniform() && !is_large_angle(pure, a.base) => {
                registers.uniform(c).and_then(|c| pure.evaluate([a.base, b.base, c])).map(Linear::uniform)
            }
            (Some(a), Some(b)) => Linear::apply(pure, a, b, geometry),
            _ => None,
        };
        match result {
            Some(linear) => registers.set_linear(op.result, linear, &self.mask, geometry),
            None => self.compute_lanes(pure, op)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn compute_lanes(&mut self, pure: Pure, op: &Op) -> Result<(), Fault> {
        let (registers, geometry, mask, [a, b, c]) =
            (&mut self.registers, self.geometry, &self.mask, op.inputs());
        let row = registers.target(op.result);
        if pure == Pure::Select {
            if let Some(condition) = registers.uniform(a) {
                registers.copy(op.result, if condition != 0 { b } else { c }, mask, geometry);
                return Ok(());
            }
            let (wide, [condition, a, b]) =
                (registers.is_wide(b), [a, b, c].map(|it| registers.source(it, geometry)));
            let sweep = Sweep { pools: &mut registers.pools, mask, a, b, row };
            if wide { sweep.select::<u64>(condition) } else { sweep.select::<u32>(condition) }
        } else {
            let b = if registers.is_wide(a) == registers.is_wide(b) { b } else { a };
            let (uniform, [a, b]) =
                (registers.uniform(b), [registers.source(a, geometry), registers.source(b, geometry)]);
            if !(Sweep { pools: &mut registers.pools, mask, a, b, row }).run(pure, uniform) {
                return self.compute_each(pure, op);
            }
        }
        registers.commit(op.result, mask, geometry);
        Ok(())
    }

    /// The operations that are too rare or too costly to be done for lanes that are not running.
    #[inline(never)]
    fn compute_each(&mut self, pure: Pure, op: &Op) -> Result<(), Fault> {
        let (geometry, mask) = (self.geometry, &self.mask);
        let (mut by_zero, mut slow_warps) = (None, 0);
        let [a, b, c] = op.inputs();
        self.registers.set_warps(op.result, mask, geometry, |registers, warp| {
            let mut results = [0; WARP];
            let mut is_slow = false;
            for lane in bits(mask.in_warp(warp)) {
                let input = |register| registers.lane(register, warp * WARP + lane, geometry);
                is_slow |= is_large_angle(pure, input(a));
                // A GPU gives all ones for a division by zero, and goes on.
                results[lane] = pure.evaluate([input(a), input(b), input(c)]).unwrap_or_else(|| {
                    by_zero = Some(warp * WARP + lane);
                    u64::MAX
                });
            }
            slow_warps += u64::from(is_slow);
            results
        });
        self.burn(15 * u64::from(self.lane_count));
        self.charge_instructions(slow_warps, SLOW_REDUCTION);
        by_zero.map_or(Ok(()), |lane| self.report_division_by_zero(lane))
    }

    pub(super) fn report_division_by_zero(&mut self, lane: usize) -> Result<(), Fault> {
        self.report(lane, Fault::silent(FaultKind::DivideByZero, "integer division by zero"))
    }

    /// The running lanes in which a 32-bit register is not zero.
    pub(super) fn lanes_where(&mut self, register: Register) -> Mask {
        let source = self.registers.source(register, self.geometry);
        let mut holding = Mask::default();
        for warp in self.mask.warps() {
            let values = &u32::pool(&self.registers.pools)[source.at(warp)];
            holding.add(warp, passing(values, |value| value != 0) & self.mask.in_warp(warp));
        }
        holding
    }
}

/// A bit for each lane whose value passes a test.
#[inline(always)]
fn passing(values: &Warp<u32>, test: impl Fn(u32) -> bool) -> u32 {
    (0..WARP).fold(0, |lanes, lane| lanes | LANE_BITS[lane] & u32::from(test(values[lane])).wrapping_neg())
}

#[inline(always)]
fn is_large_angle(pure: Pure, angle: u64) -> bool {
    matches!(pure, Pure::Math(Math::Sin | Math::Cos | Math::Tan, ty)
        if f64::from_bits(eval::unary(UnaryOp::ConvertSigned, ty, Type::F64, angle)).abs() > LARGE_ANGLE)
}
