//! Values that are a linear function of the thread's index, as most indices and addresses are.
//! Arithmetic on them takes constant time, and shows at once which accesses are contiguous.

use streamlanes_ir::{BinaryOp, Type, UnaryOp, eval};

use super::mask::{Mask, WARP, Warp};
use crate::code::Pure;

/// The shape of a block.
pub(super) struct Geometry {
    pub dimensions: [u32; 3],
    pub lanes: u32,
    pub warps: usize,
    pub all: Mask,
    /// For each axis, the index of each lane's thread.
    pub indices: [Vec<Warp<u32>>; 3],
    /// The index of each warp's first thread, and whether the rest follow it alike in all warps.
    pub first_indices: Vec<[u32; 3]>,
    pub has_like_warps: bool,
    /// The rows of [`Self::all`].
    pub rows: Vec<Row>,
    one_row: [Row; 1],
}

/// Consecutive lanes whose indices differ only in x.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub lane: usize,
    pub length: usize,
    pub index: [u32; 3],
}

impl Geometry {
    pub fn new(dimensions: [u32; 3]) -> Self {
        let [width, height, depth] = dimensions;
        let lanes = (width * height * depth) as usize;
        let mut indices: [_; 3] = std::array::from_fn(|_| vec![[0; WARP]; lanes.div_ceil(WARP)]);
        let mut rows = Vec::new();
        for (row, (y, z)) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))).enumerate() {
            let lane = row * width as usize;
            let length = width as usize;
            let [xs, ys, zs] =
                indices.each_mut().map(|axis| &mut axis.as_flattened_mut()[lane..lane + length]);
            xs.iter_mut().zip(0..).for_each(|(index, x)| *index = x);
            ys.fill(y);
            zs.fill(z);
            rows.push(Row { lane, length, index: [0, y, z] });
        }
        let first_indices =
            (0..lanes.div_ceil(WARP)).map(|warp| [0, 1, 2].map(|axis| indices[axis][warp][0])).collect();
        let divides = |size: u32| size.is_multiple_of(WARP as u32);
        Self {
            dimensions,
            lanes: lanes as u32,
            warps: lanes.div_ceil(WARP),
            all: Mask::first(lanes),
            indices,
            first_indices,
            has_like_warps: divides(width)
                || (width.is_power_of_two() && divides(width * height))
                || height * depth == 1,
            rows,
            one_row: [Row { lane: 0, length: lanes, index: [0; 3] }],
        }
    }

    #[inline(always)]
    pub fn index(&self, lane: usize) -> [u32; 3] {
        let along = |axis: usize| self.indices[axis][lane / WARP][lane % WARP];
        [along(0), along(1), along(2)]
    }

    /// The rows of all lanes, which are one if each goes on from where the last ended.
    #[inline(always)]
    pub fn rows_for(&self, linear: &Linear) -> &[Row] {
        let [width, height, depth] = self.dimensions.map(i64::from);
        let [across, down, deep] = linear.steps;
        let flat = (height == 1 || down == across.wrapping_mul(width))
            && (depth == 1 || deep == across.wrapping_mul(width * height));
        if flat { &self.one_row } else { &self.rows }
    }

    /// Cuts a set of lanes into rows.
    pub fn cut(&self, mask: &Mask, rows: &mut Vec<Row>) {
        rows.clear();
        for warp in mask.warps() {
            let mut left = mask.in_warp(warp);
            while left != 0 {
                let start = left.trailing_zeros();
                let lane = warp * WARP + start as usize;
                let index = self.index(warp * WARP + start as usize);
                let length = (left >> start).trailing_ones().min(self.dimensions[0] - index[0]);
                left &= !((u32::MAX >> (32 - length)) << start);
                match rows.last_mut() {
                    Some(row) if row.lane + row.length == lane && index[0] > 0 => {
                        row.length += length as usize
                    }
                    _ => rows.push(Row { lane, length: length as usize, index }),
                }
            }
        }
    }
}

/// `base + steps · threadIdx`, wrapping in the register's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Linear {
    pub base: u64,
    pub steps: [i64; 3],
}

impl Linear {
    pub fn uniform(base: u64) -> Self {
        Self { base, steps: [0; 3] }
    }

    pub fn thread_index(axis: usize, geometry: &Geometry) -> Self {
        Self {
            base: 0,
            steps: std::array::from_fn(|it| (it == axis && geometry.dimensions[axis] > 1).into()),
        }
    }

    #[inline(always)]
    pub fn is_uniform(&self) -> bool {
        self.steps[0] | self.steps[1] | self.steps[2] == 0
    }

    /// The value, before wrapping, for a thread's index.
    #[inline(always)]
    pub fn at(&self, index: [u32; 3]) -> u64 {
        let term = |axis: usize| self.steps[axis].wrapping_mul(index[axis].into()) as u64;
        self.base.wrapping_add(term(0)).wrapping_add(term(1)).wrapping_add(term(2))
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        let steps = std::array::from_fn(|axis| self.steps[axis].wrapping_add(other.steps[axis]));
        Self { base: self.base.wrapping_add(other.base), steps }
    }

    #[inline(always)]
    pub fn times(&self, factor: u64) -> Self {
        Self {
            base: self.base.wrapping_mul(factor),
            steps: self.steps.map(|step| step.wrapping_mul(factor as i64)),
        }
    }

    #[inline(always)]
    fn wrapped(self, ty: Type) -> Self {
        Self { base: eval::wrap(ty, self.base), steps: self.steps.map(|step| eval::signed(ty, step as u64)) }
    }

    /// The least and the greatest value in the whole block, unless some lane's wraps.
    #[inline]
    pub fn span(&self, ty: Type, signed: bool, geometry: &Geometry) -> Option<[i64; 2]> {
        let base = if signed { eval::signed(ty, self.base) } else { self.base as i64 };
        let [mut least, mut greatest] = [base; 2];
        for (step, size) in self.steps.into_iter().zip(geometry.dimensions) {
            let reach = i64::from(i32::try_from(step).ok()?) * i64::from(size - 1);
            least = least.checked_add(reach.min(0))?;
            greatest = greatest.checked_add(reach.max(0))?;
        }
        let fits = match (ty, signed) {
            (Type::I32, true) => least >= i32::MIN.into() && greatest <= i32::MAX.into(),
            (Type::I32, false) => least >= 0 && greatest <= u32::MAX.into(),
            (_, signed) => signed || least >= 0,
        };
        fits.then_some([least, greatest])
    }

    /// A 32-bit value as one of 64 bits.
    #[inline]
    pub fn extended(&self, signed: bool, geometry: &Geometry) -> Option<Self> {
        let base = if signed { self.base as i32 as u64 } else { self.base };
        (self.is_uniform() || self.span(Type::I32, signed, geometry).is_some())
            .then_some(Self { base, ..*self })
    }

    /// The result of an operation on linear integers, if that is linear too.
    #[inline(never)]
    pub fn apply(pure: Pure, a: &Self, b: &Self, geometry: &Geometry) -> Option<Self> {
        use BinaryOp::*;
        let (operator, ty) = match pure {
            Pure::Binary(operator, ty @ (Type::I32 | Type::I64)) => (operator, ty),
            Pure::Unary(operator @ (UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned), from, to) => {
                return match (from, to) {
                    (Type::I32, Type::I64) => a.extended(operator == UnaryOp::ConvertSigned, geometry),
                    (Type::I32 | Type::I64, Type::I32) => Some(a.wrapped(to)),
                    _ => None,
                };
            }
            Pure::Unary(UnaryOp::Negate, ty @ (Type::I32 | Type::I64), _) => {
                return Some(a.times(u64::MAX).wrapped(ty));
            }
            _ => return None,
        };
        let result = match operator {
            Add => a.plus(b),
            Subtract => a.plus(&b.times(u64::MAX)),
            Multiply if a.is_uniform() => b.times(a.base),
            Multiply if b.is_uniform() => a.times(b.base),
            ShiftLeft if b.is_uniform() => a.times(1 << (b.base % u64::from(ty.bits()))),
            _ if operator.is_comparison() => Self::uniform(compare(operator, ty, a, b, geometry)?.into()),
            _ if b.is_uniform() => a.divided(operator, ty, b.base, geometry)?,
            _ => return None,
        };
        Some(result.wrapped(ty))
    }

    /// A quotient that is the same in the whole block, or the remainder that goes with it.
    fn divided(&self, operator: BinaryOp, ty: Type, by: u64, geometry: &Geometry) -> Option<Self> {
        use BinaryOp::*;
        let (divisor, remainder) = match operator {
            Divide | DivideUnsigned => (by, false),
            Remainder | RemainderUnsigned => (by, true),
            ShiftRight | ShiftRightUnsigned => (1 << (by % u64::from(ty.bits())), false),
            And if by.wrapping_add(1).is_power_of_two() => (by + 1, true),
            _ => return None,
        };
        let [least, greatest] = self.span(ty, true, geometry)?;
        let divisor = eval::signed(ty, divisor);
        if least < 0 || greatest - least >= divisor || least / divisor != greatest / divisor {
            return None;
        }
        let quotient = least / divisor;
        let rest = Self { base: self.base.wrapping_sub((quotient * divisor) as u64), ..*self };
        Some(if remainder { rest } else { Self::uniform(quotient as u64) })
    }
}

/// The outcome of a comparison, if it is the same in the whole block.
fn compare(operator: BinaryOp, ty: Type, a: &Linear, b: &Linear, geometry: &Geometry) -> Option<bool> {
    let signed = !matches!(operator, BinaryOp::LessUnsigned | BinaryOp::LessEqualUnsigned);
    let a = a.span(ty, signed, geometry)?;
    let b = b.span(ty, signed, geometry)?;
    let (always, never) = match operator {
        BinaryOp::Equal => (false, a[1] < b[0] || b[1] < a[0]),
        BinaryOp::NotEqual => (a[1] < b[0] || b[1] < a[0], false),
        BinaryOp::Less | BinaryOp::LessUnsigned => (a[1] < b[0], a[0] >= b[1]),
        _ => (a[1] <= b[0], a[0] > b[1]),
    };
    (always || never).then_some(always)
}
