//! The registers of one call, for all the lanes of a block.
//!
//! A register is held as a formula for as long as its value is linear, and lane by lane otherwise.
//! A write may spoil the lanes that are not running, unless they still need the register.

use std::ops::Range;

use super::linear::{Geometry, Linear};
use super::mask::{LANE_BITS, Mask, WARP, Warp};
use super::pools::{Lane, Pools, each};
use crate::code::{Code, FRAME, Register, SCRATCH, ZERO};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Uniform,
    Linear,
    Varying,
}

#[derive(Clone, Copy)]
struct Shape {
    linear: Linear,
    form: Form,
    /// Whether the pool holds the formula's values: one warp of them if they are uniform.
    spread: bool,
    wide: bool,
    /// Its first warp in the pool of its width.
    row: usize,
}

/// Where to read a register's warps. A uniform one has a single warp for all.
#[derive(Clone, Copy)]
pub(super) struct Source {
    row: usize,
    /// All ones, or zero for a uniform register.
    varies: usize,
}

impl Source {
    #[inline(always)]
    pub fn at(self, warp: usize) -> usize {
        self.row + (warp & self.varies)
    }

    /// The values of these lanes, or of as many of the first of them as lie together.
    #[inline(always)]
    pub fn lanes<L>(self, pool: &[Warp<L>], lanes: Range<usize>) -> &[L] {
        let values = pool[self.row..].as_flattened();
        if self.varies == 0 { &values[..lanes.len().min(WARP)] } else { &values[lanes] }
    }
}

#[derive(Default)]
pub(super) struct Registers {
    shapes: Vec<Shape>,
    pub pools: Pools,
    /// A bit for each register that lanes which are not running still need. Empty if there are none.
    protected: Vec<u64>,
}

impl Registers {
    /// Makes room for a function's registers, and gives the bytes that this takes.
    pub fn lay_out(&mut self, code: &Code, geometry: &Geometry) -> usize {
        let mut rows = [0, 0];
        self.shapes.clear();
        for (register, &wide) in code.wide.iter().enumerate() {
            let row = rows[usize::from(wide)];
            let linear = Linear::uniform(code.presets.get(register).map_or(0, |it| *it));
            // An odd number keeps registers from lying whole pages apart, where caches confuse them.
            let preset = register < code.presets.len() && !SCRATCH.contains(&register);
            rows[usize::from(wide)] += if preset { 1 } else { geometry.warps | 1 };
            self.shapes.push(Shape { linear, form: Form::Uniform, spread: false, wide, row });
        }
        self.pools.resize(rows[0], rows[1]);
        (rows[0] + 2 * rows[1]) * size_of::<Warp<u32>>()
    }

    /// Readies registers that were laid out for this code for a new call.
    pub fn start(&mut self, code: &Code, frame: u64) {
        self.protected.clear();
        self.overwrite(FRAME, Linear::uniform(frame));
        code.loops
            .iter()
            .for_each(|it| self.overwrite(it.counter, Linear::uniform(code.presets[it.counter])));
    }

    /// Protects what is live at the places where other lanes stand.
    pub fn protect<'a>(&mut self, live_sets: impl Iterator<Item = &'a [u64]>) {
        self.protected.clear();
        live_sets.for_each(|live| self.protect_too(live));
    }

    pub fn protect_too(&mut self, live: &[u64]) {
        self.protected.resize(live.len(), 0);
        self.protected.iter_mut().zip(live).for_each(|(protected, live)| *protected |= live);
    }

    #[inline(always)]
    pub fn is_protected(&self, register: Register) -> bool {
        self.protected.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    #[inline(always)]
    pub fn is_wide(&self, register: Register) -> bool {
        self.shapes[register].wide
    }

    #[inline(always)]
    pub fn uniform(&self, register: Register) -> Option<u64> {
        let shape = &self.shapes[register];
        (shape.form == Form::Uniform).then_some(shape.linear.base)
    }

    #[inline(always)]
    pub fn linear(&self, register: Register) -> Option<&Linear> {
        let shape = &self.shapes[register];
        (shape.form != Form::Varying).then_some(&shape.linear)
    }

    #[inline]
    pub fn lane(&self, register: Register, lane: usize, geometry: &Geometry) -> u64 {
        let shape = &self.shapes[register];
        match (shape.form, shape.wide) {
            (Form::Uniform, _) => shape.linear.base,
            (Form::Linear, true) => shape.linear.at(geometry.index(lane)),
            (Form::Linear, false) => shape.linear.at(geometry.index(lane)) & 0xffff_ffff,
            (Form::Varying, true) => u64::pool(&self.pools)[shape.row + lane / WARP][lane % WARP],
            (Form::Varying, false) => u32::pool(&self.pools)[shape.row + lane / WARP][lane % WARP].into(),
        }
    }

    /// One warp of a register of either width.
    #[inline]
    pub fn warp(&mut self, register: Register, warp: usize, geometry: &Geometry) -> Warp<u64> {
        let at = self.source(register, geometry).at(warp);
        if self.is_wide(register) {
            u64::pool(&self.pools)[at]
        } else {
            each(&u32::pool(&self.pools)[at], u64::from)
        }
    }

    #[inline(always)]
    pub fn source(&mut self, register: Register, geometry: &Geometry) -> Source {
        let shape = &self.shapes[register];
        let source =
            Source { row: shape.row, varies: if shape.form == Form::Uniform { 0 } else { usize::MAX } };
        if !shape.spread {
            self.spread(register, geometry);
        }
        source
    }

    /// The first of the rows that hold the register's value for each warp.
    #[inline(always)]
    pub fn row(&mut self, register: Register, geometry: &Geometry) -> usize {
        match &self.shapes[register] {
            Shape { form: Form::Varying, row, .. } => *row,
            _ => self.spread_row(register, geometry),
        }
    }

    #[inline(never)]
    fn spread_row(&mut self, register: Register, geometry: &Geometry) -> usize {
        let Some(value) = self.uniform(register) else { return self.source(register, geometry).row };
        let scratch = self.scratch_for(register);
        self.overwrite(scratch, Linear::uniform(value));
        self.shapes[scratch].form = Form::Linear;
        self.source(scratch, geometry).row
    }

    fn spread(&mut self, register: Register, geometry: &Geometry) {
        let shape = &mut self.shapes[register];
        let rows = shape.row..shape.row + if shape.form == Form::Uniform { 1 } else { geometry.warps };
        shape.spread = true;
        if shape.wide {
            evaluate(&shape.linear, &mut u64::pool_mut(&mut self.pools)[rows], geometry);
        } else {
            evaluate(&shape.linear, &mut u32::pool_mut(&mut self.pools)[rows], geometry);
        }
    }

    /// Sets all lanes, running or not.
    #[inline(always)]
    pub fn overwrite(&mut self, register: Register, linear: Linear) {
        let shape = &mut self.shapes[register];
        shape.linear = linear;
        shape.spread = false;
        shape.form = if linear.is_uniform() { Form::Uniform } else { Form::Linear };
    }

    #[inline(always)]
    pub fn set_linear(&mut self, register: Register, linear: Linear, mask: &Mask, geometry: &Geometry) {
        if !self.is_protected(register) {
            self.overwrite(register, linear);
        } else if self.linear(register) != Some(&linear) {
            self.overwrite(self.scratch_for(register), linear);
            self.blend(register, self.scratch_for(register), mask, geometry);
        }
    }

    /// As [`Self::set_linear`], for a result that may be absent.
    pub fn set_uniform(&mut self, register: Register, value: u64, mask: &Mask, geometry: &Geometry) {
        if register != ZERO {
            let value = if self.is_wide(register) { value } else { value & 0xffff_ffff };
            self.set_linear(register, Linear::uniform(value), mask, geometry);
        }
    }

    /// Sets some lanes and keeps all others, whether they are running or not.
    pub fn set_lanes(&mut self, register: Register, value: u64, lanes: &Mask, geometry: &Geometry) {
        self.overwrite(self.scratch_for(register), Linear::uniform(value));
        self.blend(register, self.scratch_for(register), lanes, geometry);
    }

    /// The row at which to write the running warps of a result, before calling [`Self::commit`].
    /// Write the highest warp first: the lowest may hold the register's old uniform value.
    #[inline(always)]
    pub fn target(&self, register: Register) -> usize {
        self.shapes[if self.is_protected(register) { self.scratch_for(register) } else { register }].row
    }

    #[inline(always)]
    pub fn commit(&mut self, register: Register, mask: &Mask, geometry: &Geometry) {
        let written = if self.is_protected(register) { self.scratch_for(register) } else { register };
        self.mark_varying(written);
        if written != register {
            self.blend(register, written, mask, geometry);
        }
    }

    /// Says that the register's value is in its rows.
    #[inline(always)]
    pub fn mark_varying(&mut self, register: Register) {
        (self.shapes[register].form, self.shapes[register].spread) = (Form::Varying, true);
    }

    /// Puts the register's value in the rows of all warps, and drops its formula.
    #[inline]
    pub fn spread_to_all(&mut self, register: Register, geometry: &Geometry) {
        let shape = &mut self.shapes[register];
        if shape.form == Form::Uniform {
            shape.form = Form::Linear;
            shape.spread = false;
        }
        self.source(register, geometry);
        self.mark_varying(register);
    }

    /// The register's value in all warps.
    pub fn rows<L: Lane>(&mut self, register: Register, geometry: &Geometry) -> &[Warp<L>] {
        self.spread_to_all(register, geometry);
        &L::pool(&self.pools)[self.shapes[register].row..][..geometry.warps]
    }

    /// Where to put a new value for all warps.
    pub fn rows_to_fill<L: Lane>(&mut self, register: Register, geometry: &Geometry) -> &mut [Warp<L>] {
        self.mark_varying(register);
        &mut L::pool_mut(&mut self.pools)[self.shapes[register].row..][..geometry.warps]
    }

    /// Sets the running warps of a result that may be absent, and is of either width.
    pub fn set_warps(
        &mut self,
        register: Register,
        mask: &Mask,
        geometry: &Geometry,
        mut values: impl FnMut(&mut Self, usize) -> Warp<u64>,
    ) {
        if register == ZERO {
            return;
        }
        let row = self.target(register);
        for warp in mask.warps_downwards() {
            let values = values(self, warp);
            if self.is_wide(register) {
                u64::pool_mut(&mut self.pools)[row + warp] = values;
            } else {
                u32::pool_mut(&mut self.pools)[row + warp] = each(&values, |value| value as u32);
            }
        }
        self.commit(register, mask, geometry);
    }

    /// Copies a register of another call.
    pub fn receive(
        &mut self,
        to: Register,
        other: &mut Self,
        from: Register,
        mask: &Mask,
        geometry: &Geometry,
    ) {
        match other.linear(from) {
            Some(linear) if linear.is_uniform() => self.set_uniform(to, linear.base, mask, geometry),
            Some(&linear) if to != ZERO && self.is_wide(to) == other.is_wide(from) => {
                self.set_linear(to, linear, mask, geometry);
            }
            _ => self.set_warps(to, mask, geometry, |_, warp| other.warp(from, warp, geometry)),
        }
    }

    pub fn copy(&mut self, to: Register, from: Register, mask: &Mask, geometry: &Geometry) {
        if let Some(&linear) = self.linear(from) {
            return self.set_linear(to, linear, mask, geometry);
        }
        if self.is_protected(to) {
            return self.blend(to, from, mask, geometry);
        }
        let target = self.shapes[to].row;
        let source = self.shapes[from].row;
        if self.is_wide(to) {
            mask.warps().for_each(|warp| {
                u64::pool_mut(&mut self.pools)[target + warp] = u64::pool(&self.pools)[source + warp]
            });
        } else {
            mask.warps().for_each(|warp| {
                u32::pool_mut(&mut self.pools)[target + warp] = u32::pool(&self.pools)[source + warp]
            });
        }
        self.commit(to, mask, geometry);
    }

    #[inline(always)]
    pub fn scratch_for(&self, register: Register) -> Register {
        SCRATCH[usize::from(self.is_wide(register))]
    }

    /// Copies the lanes of `mask` and keeps the rest.
    #[inline(never)]
    fn blend(&mut self, to: Register, from: Register, mask: &Mask, geometry: &Geometry) {
        let source = self.source(from, geometry);
        self.spread_to_all(to, geometry);
        let row = self.shapes[to].row;
        if self.is_wide(to) {
            blend(u64::pool_mut(&mut self.pools), row, source, mask);
        } else {
            blend(u32::pool_mut(&mut self.pools), row, source, mask);
        }
    }
}

fn blend<L: Lane>(pool: &mut [Warp<L>], row: usize, source: Source, mask: &Mask) {
    for warp in mask.warps() {
        let new = pool[source.at(warp)];
        blend_warp(&mut pool[row + warp], &new, mask.in_warp(warp));
    }
}

#[inline(always)]
pub(super) fn blend_warp<L: Lane>(old: &mut Warp<L>, new: &Warp<L>, lanes: u32) {
    if lanes == u32::MAX {
        *old = *new;
        return;
    }
    for lane in 0..WARP {
        let taken = u64::from(lanes & LANE_BITS[lane] != 0).wrapping_neg();
        old[lane] = L::truncate(new[lane].into() & taken | old[lane].into() & !taken);
    }
}

pub(super) fn evaluate<L: Lane>(linear: &Linear, warps: &mut [Warp<L>], geometry: &Geometry) {
    // Where rows are whole warps or fit them evenly, every warp is the first plus a constant.
    let mut first = [L::default(); WARP];
    for (warp, values) in warps.iter_mut().enumerate() {
        if warp == 0 || !geometry.has_like_warps {
            first = [L::default(); WARP];
            for (step, indices) in
                linear.steps.into_iter().zip(&geometry.indices).filter(|(step, _)| *step != 0)
            {
                let indices = &indices[warp];
                let term = |lane: usize| (step as u64).wrapping_mul(indices[lane].into());
                (0..WARP)
                    .for_each(|lane| first[lane] = L::truncate(first[lane].into().wrapping_add(term(lane))));
            }
        }
        let base =
            if geometry.has_like_warps { linear.at(geometry.first_indices[warp]) } else { linear.base };
        (0..WARP).for_each(|lane| values[lane] = L::truncate(first[lane].into().wrapping_add(base)));
    }
}
