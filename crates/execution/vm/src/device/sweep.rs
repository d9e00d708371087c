//! The loops that apply a pure operation to many lanes. They compile to vector instructions.

use std::cell::Cell;

use streamlanes_ir::{BinaryOp, Bits, Math, MemoryType, Type, UnaryOp, elementary, eval};

use super::mask::{LANE_BITS, Mask, WARP, Warp};
use super::pools::{Lane, Pools, each};
use super::registers::Source;
use crate::code::Pure;

/// The operands and the destination of a loop over the running warps.
pub(super) struct Sweep<'a> {
    pub pools: &'a mut Pools,
    pub mask: &'a Mask,
    /// The rows of the operands and of the result. That of `b` is not read if it is `uniform`.
    pub a: usize,
    pub b: usize,
    pub uniform: Option<u64>,
    pub row: usize,
}

/// A bit for each lane whose value passes a test.
#[inline(always)]
pub(super) fn passing(values: &Warp<u32>, test: impl Fn(u32) -> bool) -> u32 {
    (0..WARP).fold(0, |lanes, lane| lanes | LANE_BITS[lane] & u32::from(test(values[lane])).wrapping_neg())
}

pub(super) fn select<L: Lane>(pools: &mut Pools, mask: &Mask, [condition, a, b]: [Source; 3], row: usize) {
    for warp in mask.warps_downwards() {
        let condition = &u32::pool(pools)[condition.at(warp)];
        let pool = L::pool(pools);
        let a = &pool[a.at(warp)];
        let b = &pool[b.at(warp)];
        let mut result = [L::default(); WARP];
        for lane in 0..WARP {
            let taken = u64::from(condition[lane] != 0).wrapping_neg();
            result[lane] = L::truncate(a[lane].into() & taken | b[lane].into() & !taken);
        }
        L::pool_mut(pools)[row + warp] = result;
    }
}

pub(super) fn multiply_add(pools: &mut Pools, mask: &Mask, sources: [Source; 3], row: usize) {
    for warp in mask.warps_downwards() {
        let [a, b, c] = sources.map(|source| &u32::pool(pools)[source.at(warp)]);
        let mut result = [0; WARP];
        for lane in 0..WARP {
            let a = f32::from_bits(a[lane]);
            let b = f32::from_bits(b[lane]);
            let c = f32::from_bits(c[lane]);
            result[lane] = elementary::multiply_add(a, b, c).to_bits();
        }
        u32::pool_mut(pools)[row + warp] = result;
    }
}

impl Sweep<'_> {
    #[inline(never)]
    fn map_one<A: Lane, R: Lane>(self, operation: impl Fn(u64) -> u64) {
        let cells = self.pools.cells();
        for warps in self.mask.spans() {
            let results = &R::cells(cells)[self.row..][warps.clone()];
            for (a, result) in A::cells(cells)[self.a..][warps].iter().zip(results) {
                result.set(each(&a.get(), |a| R::truncate(operation(a.into()))));
            }
        }
    }

    #[inline(always)]
    fn map<A: Lane, R: Lane>(self, operation: impl Fn(u64, u64) -> u64) {
        match self.uniform {
            Some(b) => self.map_one::<A, R>(move |a| operation(a, A::truncate(b).into())),
            None => self.map_two::<A, R>(operation),
        }
    }

    #[inline(never)]
    fn map_two<A: Lane, R: Lane>(self, operation: impl Fn(u64, u64) -> u64) {
        let cells = self.pools.cells();
        for warps in self.mask.spans() {
            let [a, b]: [&[Cell<_>]; 2] =
                [&A::cells(cells)[self.a..][warps.clone()], &A::cells(cells)[self.b..][warps.clone()]];
            for ((a, b), result) in a.iter().zip(b).zip(&R::cells(cells)[self.row..][warps]) {
                let a = a.get();
                let b = b.get();
                let mut values = [R::default(); WARP];
                (0..WARP)
                    .for_each(|lane| values[lane] = R::truncate(operation(a[lane].into(), b[lane].into())));
                result.set(values);
            }
        }
    }

    /// Whether the first operand, of 32 bits, passes a test in all running lanes.
    fn all(&self, test: impl Fn(u64) -> bool) -> bool {
        let failing = |warp: usize| passing(&u32::pool(self.pools)[self.a + warp], |a| !test(a.into()));
        self.mask.warps().all(|warp| failing(warp) & self.mask.in_warp(warp) == 0)
    }

    /// Says whether there is a vector loop for the operation.
    pub fn run(self, pure: Pure) -> bool {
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
                match (pure, self.uniform) {
                    // Vectors of 64-bit integers have no quick multiplication.
                    (Pure::Binary(Multiply, I64), Some(factor)) if factor.is_power_of_two() => {
                        return Self { uniform: Some(factor.ilog2().into()), ..self }.run(Pure::Binary(ShiftLeft, I64));
                    }
                    $($((Pure::Binary($shift, $shifted), Some(count)) => self.map_one::<lane!($shifted), lane!($shifted)>(move |a| eval::binary($shift, $shifted, a, count).unwrap_or(0),
                    ),)*)*
                    $($((Pure::Binary($shift, $shifted), None) => {
                        self.map_two::<lane!($shifted), lane!($shifted)>(|a, b| eval::binary($shift, $shifted, a, b).unwrap_or(0))
                    })*)*
                    $($((Pure::Binary($operator, $ty), _) => {
                        self.map::<lane!($ty), lane!($ty)>(|a, b| eval::binary($operator, $ty, a, b).unwrap_or(0))
                    })*)*
                    $($((Pure::Binary($test, $compared), _) => {
                        self.map::<lane!($compared), u32>(|a, b| eval::binary($test, $compared, a, b).unwrap_or(0))
                    })*)*
                    $($((Pure::Unary($unary, $from, $to), _) => {
                        self.map_one::<lane!($from), lane!($to)>(|a| eval::unary($unary, $from, $to, a))
                    })*)*
                    _ => return self.run_special(pure),
                }
            };
        }
        loops! {
            arithmetic {
                I32: Add Subtract Multiply And Or Xor;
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

    fn run_special(self, pure: Pure) -> bool {
        macro_rules! math {
            ($function:ident, $ty:ident, $lane:ty) => {
                self.map::<$lane, $lane>(|a, b| eval::math(Math::$function, Type::$ty, [a, b, 0]))
            };
        }
        macro_rules! series {
            ($function:ident) => {
                if self.all(|a| elementary::has_series(Math::$function, eval::as_f32(a))) {
                    self.map_one::<u32, u32>(|a| {
                        eval::from_f32(elementary::series(Math::$function, eval::as_f32(a)))
                    })
                } else {
                    return false;
                }
            };
        }
        match (pure, self.uniform) {
            (Pure::Unary(UnaryOp::Narrow(MemoryType::U8), ..), _) => {
                self.map_one::<u32, u32>(|a| eval::extend(MemoryType::U8, a))
            }
            (Pure::Unary(UnaryOp::Narrow(MemoryType::I8), ..), _) => {
                self.map_one::<u32, u32>(|a| eval::extend(MemoryType::I8, a))
            }
            (Pure::Bits(Bits::CountOnes, Type::I32), _) => {
                self.map_one::<u32, u32>(|a| a.count_ones().into())
            }
            (Pure::Bits(function @ (Bits::LeadingZeros | Bits::TrailingZeros), Type::I32), _) => {
                self.map_one::<u32, u32>(|a| eval::bits(function, Type::I32, a, 0))
            }
            (Pure::Math(Math::Sin, Type::F32), _) => series!(Sin),
            (Pure::Math(Math::Cos, Type::F32), _) => series!(Cos),
            (Pure::Math(Math::Exp, Type::F32), _) => series!(Exp),
            (Pure::Math(Math::Log, Type::F32), _) => series!(Log),
            (Pure::Math(Math::Abs, Type::F32), _) => {
                self.map_one::<u32, u32>(|a| eval::math(Math::Abs, Type::F32, [a, 0, 0]))
            }
            (Pure::Math(Math::Abs, Type::F64), _) => {
                self.map_one::<u64, u64>(|a| eval::math(Math::Abs, Type::F64, [a, 0, 0]))
            }
            (Pure::Math(Math::Min, Type::F32), _) => math!(Min, F32, u32),
            (Pure::Math(Math::Max, Type::F32), _) => math!(Max, F32, u32),
            // The square root is exact everywhere, and the machine's own vectorizes.
            (Pure::Math(Math::Sqrt, Type::F32), _) => {
                self.map_one::<u32, u32>(|a| eval::from_f32(eval::as_f32(a).sqrt()))
            }
            (Pure::Math(Math::Sqrt, Type::F64), _) => {
                self.map_one::<u64, u64>(|a| f64::from_bits(a).sqrt().to_bits())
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
        self.map_one::<u32, u32>(move |a| {
            let sign = (a as i32 >> 31) as u32 & signs;
            let magnitude = (a as u32 ^ sign).wrapping_sub(sign);
            let high = ((u64::from(magnitude) * u64::from(reciprocal)) >> 32) as u32;
            let quotient = (high + ((magnitude - high) >> 1)) >> shift;
            let result = if remainders { magnitude - quotient * divisor } else { quotient };
            (result ^ sign).wrapping_sub(sign).into()
        });
    }
}
