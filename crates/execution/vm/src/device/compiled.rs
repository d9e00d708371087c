//! Hands a block to compiled code once its kernel has proved hot, and takes it back.

mod handover;
mod service;

use super::mask::WARP;
use super::{Kernel, Run};
use crate::compiler::{self, Compiled, State, Stop, Target};
use crate::linking::{Compile, when_to_compile};
use crate::{Executable, Fault};

/// An estimate lets compiled code use this part of a block's allowance, and then samples its loops.
const ALLOWANCE_PART: u64 = 4;
const NEXT_BLOCK_FUEL: u64 = 60;
/// Keeps the counts of visits within 32 bits.
const MOST_FUEL: u64 = 1 << 30;

/// The visits of the block that compiled code ran last, from its start to its end.
#[derive(Default)]
pub(super) struct Course {
    visits: Vec<[u32; 4]>,
    next_block: u64,
    /// Blocks before this one that take the same course also cost the same, and need no look of their own.
    pub until: u64,
}

/// What a kernel is compiled for: the size of its blocks, the GPU, and whether its accesses are watched.
type Variant = ([u32; 3], u32, bool);

/// The compiled forms of one kernel.
#[derive(Default)]
pub(crate) struct Variants(Vec<(Variant, Tier)>);

enum Tier {
    /// With the fuel that its blocks have used.
    Cold(u64),
    Hot(Box<CompiledKernel>),
    Interpreted,
}

pub(super) struct CompiledKernel {
    compiled: Compiled,
    /// The uniform registers.
    slots: Vec<u64>,
}

impl Run<'_> {
    fn with_tier<T>(&mut self, work: impl FnOnce(&mut Self, &mut Tier) -> T) -> T {
        let launch = &self.kernel.launch;
        let variant = (launch.block, launch.device, self.memory.watch.is_some());
        let variants = &mut self.executable.variants(launch.kernel).borrow_mut().0;
        let index = variants.iter().position(|known| known.0 == variant).unwrap_or_else(|| {
            variants.push((variant, if self.can_compile() { Tier::Cold(0) } else { Tier::Interpreted }));
            variants.len() - 1
        });
        work(self, &mut variants[index].1)
    }

    fn can_compile(&self) -> bool {
        let kernel = self.kernel.launch.kernel;
        let code = self.executable.code(self.kernel.launch.kernel);
        // Compiled code has no clock, and never lets other lanes or blocks go first.
        !self.executable.needs_clock(kernel)
            && compiler::operations(code, 0..code.segments.len()) <= compiler::MOST_OPERATIONS
    }

    /// Credits the kernel with a block that has ended.
    pub(super) fn warm(&mut self) {
        let work = self.block.work;
        self.kernel.work_per_block = if self.block.individual { work } else { 0 };
        self.with_tier(|_, tier| {
            if let Tier::Cold(spent) = tier {
                *spent += work;
            }
        });
    }

    /// The interpreter skips loops that only wait, and compiled code would run them.
    pub(super) fn keep_interpreting(&mut self) {
        self.with_tier(|_, tier| *tier = Tier::Interpreted);
    }

    /// Runs the lanes that have just been picked and all others, as far as compiled code can take them.
    /// Says whether it ran any.
    pub(super) fn run_compiled(&mut self) -> Result<bool, Fault> {
        let is_entry = self.at == 0 || self.code.segments[self.at].heads.is_some();
        if when_to_compile() == Compile::Never
            || self.block.current != 0
            || !is_entry
            || self.must_interpret()
            || self.kernel.keeps_in_step
        {
            return Ok(false);
        }
        let mut fuel = self.budget.fuel;
        if self.budget.estimate && self.code.loops.iter().any(|each| each.counted.is_some()) {
            let Some(allowed) = self.fuel_before_sampling() else { return Ok(false) };
            fuel = fuel.min(allowed);
        }
        self.with_tier(|run, tier| {
            if let Tier::Cold(spent) = *tier
                && run.is_hot(spent)
            {
                *tier = run.compile().map_or(Tier::Interpreted, Tier::Hot);
            }
            let Tier::Hot(kernel) = tier else { return Ok(false) };
            if run.at != 0 && run.trace_wait(false).is_some() || !run.hand_over(kernel) {
                return Ok(false);
            }
            if !kernel.compiled.state.lend_on_chip(&mut run.block.shared, &mut run.block.local) {
                kernel.compiled.let_go();
            }
            run.kernel.holds_pages = true;
            let stop = run.run_blocks(kernel, fuel)?;
            run.take_back(kernel, stop);
            Ok(true)
        })
    }

    /// In an estimate, what the block may still use before the interpreter samples its loops.
    pub(super) fn fuel_before_sampling(&self) -> Option<u64> {
        let share = self.kernel.loop_allowance / ALLOWANCE_PART;
        share.checked_sub(self.block.work).filter(|_| !self.executable.needs_clock(self.kernel.launch.kernel))
    }

    fn is_hot(&self, spent: u64) -> bool {
        let total = self.kernel.launch.blocks();
        let expected = self.kernel.work_per_block.saturating_mul(total.saturating_sub(self.block.number));
        let operations = compiler::operations(self.code, 0..self.code.segments.len());
        when_to_compile() == Compile::AtOnce
            || expected.saturating_add(spent + self.block.work) >= compiler::break_even(operations)
    }

    fn compile(&self) -> Option<Box<CompiledKernel>> {
        let launch = &self.kernel.launch;
        let mut compiled = Compiled::new(&Target {
            executable: self.executable,
            code: self.code,
            segments: 0..self.code.segments.len(),
            block: launch.block,
            device: Some((launch.device, self.shared_layout)),
            watches: self.memory.watch.is_some(),
        })?;
        for (axis, indices) in self.geometry.indices.iter().enumerate() {
            compiled.state.thread_indices(axis).copy_from_slice(indices);
        }
        Some(Box::new(CompiledKernel { compiled, slots: vec![0; self.code.first_temporary] }))
    }

    /// Runs the block, and the next in its place for as long as each goes the way of the one before.
    #[inline(never)]
    fn run_blocks(
        &mut self,
        CompiledKernel { compiled, slots }: &mut CompiledKernel,
        fuel: u64,
    ) -> Result<Stop, Fault> {
        let is_whole = self.at == 0 && self.block.meter.visits[0] == 0;
        let parameters = self.code.parameters.iter().copied().zip(self.kernel.arguments.iter().copied());
        let (numbers, rows): (Vec<_>, Vec<_>) =
            parameters.partition(|it| compiled.divergence.is_block_wide(it.0));
        let mut given = fuel.min(MOST_FUEL) as i64;
        compiled.state.set_block_index(self.block.index);
        *compiled.state.fuel() = given;
        let stop = compiled.run(self.at, slots, self, |run, state, slots| {
            run.burn((std::mem::replace(&mut given, *state.fuel()) - given) as u64);
            if !is_whole || !run.follows_course(state) {
                return false;
            }
            run.begin_next_block(state);
            numbers.iter().for_each(|&(parameter, value)| slots[parameter] = value);
            for &(parameter, value) in &rows {
                match run.code.wide[parameter] {
                    true => state.register(parameter).fill([value; WARP]),
                    false => state.register(parameter).fill([value as u32; WARP]),
                }
            }
            given = fuel.min(run.budget.fuel).min(MOST_FUEL) as i64;
            *state.fuel() = given;
            true
        });
        self.burn((given - *compiled.state.fuel()) as u64);
        stop
    }

    /// Says whether the next block may run at once, and if so clears the visits of the one that has finished.
    #[inline(always)]
    fn follows_course(&mut self, state: &mut State) -> bool {
        let may_go_on = self.budget.fuel > 0 && !self.precedes_followed_block();
        let visits = state.visits();
        let course = &mut self.kernel.course;
        let follows = course.next_block == self.block.number && course.visits.len() == visits.len();
        course.next_block = self.block.number + 1;
        if follows && may_go_on && course.next_block < course.until {
            // One loop over vectors both compares and clears. Where they differ, a second undoes it.
            if toggle(visits, &course.visits) == [0; 4] {
                return true;
            }
            toggle(visits, &course.visits);
        }
        course.visits.clear();
        course.visits.extend_from_slice(visits);
        false
    }

    #[inline(always)]
    fn begin_next_block(&mut self, state: &mut State) {
        let block = &mut *self.block;
        block.repeats += 1;
        block.number += 1;
        block.work = 0;
        for (index, size) in block.index.iter_mut().zip(self.kernel.launch.grid) {
            *index = if *index + 1 == size { 0 } else { *index + 1 };
            if *index > 0 {
                break;
            }
        }
        if !block.shared.is_empty() {
            block.shared.fill(0);
        }
        state.set_block_index(block.index);
        self.burn(NEXT_BLOCK_FUEL + self.kernel.shared_bytes as u64 / 32);
        let (warps, lanes) = self.geometry.all.words();
        state.set_group(None, lanes, warps);
    }
}

impl Kernel {
    /// Has its compiled code forget where pages are, before anything else can move or share one.
    #[inline]
    pub(super) fn let_go(&mut self, executable: &Executable) {
        if !std::mem::take(&mut self.holds_pages) {
            return;
        }
        for (_, tier) in &mut executable.variants(self.launch.kernel).borrow_mut().0 {
            if let Tier::Hot(kernel) = tier {
                kernel.compiled.let_go();
            }
        }
    }
}

/// Flips the bits that are set in `by`, and gives those that are then set anywhere.
#[inline(always)]
fn toggle(words: &mut [[u32; 4]], by: &[[u32; 4]]) -> [u32; 4] {
    words.iter_mut().zip(by).fold([0; 4], |any, (words, by)| {
        *words = std::array::from_fn(|at| words[at] ^ by[at]);
        std::array::from_fn(|at| any[at] | words[at])
    })
}
