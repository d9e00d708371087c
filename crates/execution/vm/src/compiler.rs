//! Compiles a kernel, or a nest of the host's loops, to one WebAssembly function.
//!
//! The function does what the interpreters would, in their order: a block's lanes go through each segment
//! together, and the earliest segment at which lanes are ready runs next. A host thread is a block of one lane.
//!
//! - [`divergence`] finds where lanes may wait, and how each register differs between lanes.
//! - [`plan`] cuts a segment into passes over the block, so that a store never overtakes another lane's load.
//! - [`control`] writes the code between segments, [`passes`] that of each, [`lanes`] its vector loops, and
//!   [`spans`] and [`scatter`] its accesses. [`settling`] spares later strips the checks of the first.
//! - [`server`] does what the code asks for: finding pages, checking odd accesses, and rare operations.
//!
//! The function can be entered at its start and at the head of any loop, and hands back to the interpreter
//! at the start of a segment.

/// Picks the instruction from rows of `pattern => names`.
macro_rules! instruction_table {
    ($key:expr; $($pattern:pat => $($name:ident $(($argument:expr))?)*,)*) => {
        match $key {
            $($pattern => Some((|code| code$(.$name($($argument)?))*) as Instruction),)*
            _ => None,
        }
    };
}

mod assembler;
mod comparisons;
mod control;
mod divergence;
mod groups;
mod lanes;
mod numbers;
mod pages;
mod passes;
mod plan;
mod records;
mod regions;
mod requests;
mod scalars;
mod scatter;
mod server;
mod settling;
mod shapes;
mod spans;
mod state;
mod vectors;

use std::ops::Range;

use streamlanes_ir::Side;

pub(crate) use divergence::Divergence;
pub(crate) use server::{Interpreter, Operands};
pub(crate) use shapes::Shape;

use crate::code::Code;
use crate::device::{SharedLayout, WARP};
use crate::linking::{self, Routine};
use crate::{Executable, Fault};
use server::{Service, Site};
pub(crate) use state::State;

/// Compiling takes about as long as this much fuel, and this much more for each operation.
const FIXED_FUEL: u64 = 3_000_000;
const FUEL_PER_OPERATION: u64 = 60_000;
pub(crate) const MOST_OPERATIONS: usize = 6000;

/// What code is compiled for.
pub(crate) struct Target<'a> {
    pub executable: &'a Executable,
    pub code: &'a Code,
    /// Other segments are left to the interpreter.
    pub segments: Range<usize>,
    pub block: [u32; 3],
    /// The GPU and the kernel's shared memory. `None` on the host.
    pub device: Option<(u32, &'a SharedLayout)>,
    pub watches: bool,
}

impl Target<'_> {
    fn side(&self) -> Side {
        if self.device.is_some() { Side::Device } else { Side::Host }
    }

    fn warps(&self) -> usize {
        (self.block.iter().product::<u32>() as usize).div_ceil(WARP)
    }

    /// The lanes of a strip, which differ only in `threadIdx.x` if [`Self::has_even_strips`].
    fn strip(&self) -> usize {
        match self.block {
            [width, 1, 1] => (width as usize).next_power_of_two().clamp(4, WARP),
            [width, ..] if width.is_multiple_of(4) => WARP.min(1 << width.trailing_zeros()),
            _ => WARP,
        }
    }

    fn has_even_strips(&self) -> bool {
        matches!(self.block, [_, 1, 1]) || self.block[0].is_multiple_of(4)
    }
}

/// The size of some segments, for deciding whether to compile them.
pub(crate) fn operations(code: &Code, segments: Range<usize>) -> usize {
    code.segments[segments].iter().map(|segment| segment.ops.len() + 1).sum()
}

/// The fuel that so many operations must have used before they are worth compiling.
pub(crate) fn break_even(operations: usize) -> u64 {
    FIXED_FUEL + FUEL_PER_OPERATION * operations as u64
}

/// Why the function came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Finished,
    /// The interpreter must run this segment.
    At(usize),
    /// The loop with this head is about to repeat, and the fuel or its countdown has run out.
    Repeating(usize),
}

impl Stop {
    fn encode(self) -> i32 {
        match self {
            Self::Finished => 0,
            Self::At(segment) => 2 * segment as i32 + 1,
            Self::Repeating(segment) => 2 * segment as i32 + 2,
        }
    }

    fn decode(number: u32) -> Self {
        match number as usize {
            0 => Self::Finished,
            odd if odd % 2 == 1 => Self::At(odd / 2),
            even => Self::Repeating(even / 2 - 1),
        }
    }
}

pub(crate) struct Compiled {
    routine: Box<dyn Routine>,
    pub divergence: Divergence,
    /// For each segment, whether running it sets a block apart from the others.
    pub individual: Vec<bool>,
    pub state: State,
    sites: Vec<Site>,
    pages: pages::Pages,
}

impl Compiled {
    pub fn new(target: &Target) -> Option<Self> {
        let (divergence, plans) = divergence::analyze(target);
        let (module, layout, sites) = control::assemble(target, &divergence, &plans);
        let routine = linking::link(&module)?;
        let individual =
            plans.iter().map(|plan| plan.as_ref().is_some_and(plan::Plan::is_individual)).collect();
        let state = State::new(layout);
        let pages = pages::Pages::default();
        let mut compiled = Self { routine, divergence, individual, state, sites, pages };
        compiled.let_go();
        Some(compiled)
    }

    /// Runs from a segment, with the uniform registers in `slots`, until [`State::fuel`] is spent.
    ///
    /// Each time that it finishes, `next_block` may prepare another block and have it run from the start.
    /// Nothing else may change the pages of memory until [`Self::let_go`] has been called.
    #[inline]
    pub fn run<I: Interpreter>(
        &mut self,
        mut entry: usize,
        slots: &mut [u64],
        interpreter: &mut I,
        mut next_block: impl FnMut(&mut I, &mut State, &mut [u64]) -> bool,
    ) -> Result<Stop, Fault> {
        assert!(slots.len() >= self.divergence.registers.len());
        let state = self.state.address();
        let mut service = Service::new(&mut self.state, &mut self.sites, &mut self.pages, interpreter);
        loop {
            let mut answer = |request, arguments| service.answer(request, arguments);
            let mut server: linking::Server = &mut answer;
            let server = (&raw mut server).expose_provenance();
            let registers = linking::real(slots.as_mut_ptr());
            // SAFETY: the code stays within its state and the slots, and within the bounds of the pages that
            // it has been lent. Those stay where they are until it lets go of them.
            let stop = Stop::decode(unsafe { self.routine.run([state, registers, server, entry]) });
            if stop != Stop::Finished
                || !service.go_on(|interpreter, state| next_block(interpreter, state, slots))
            {
                return service.finish().map(|()| stop);
            }
            entry = 0;
        }
    }

    pub fn let_go(&mut self) {
        self.pages.forget(&mut self.state, &self.sites);
    }
}
