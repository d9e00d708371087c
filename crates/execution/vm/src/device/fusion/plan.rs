//! The lane-by-lane work that has been put off, as steps whose values change from run to run.

use std::cell::{Cell, OnceCell, RefCell};

use super::vectors;
use crate::code::{Code, Pure, Segment};
use crate::device::linear::{Linear, Row};
use crate::device::mask::{MOST_WARPS, Mask, WARP, Warp};
use crate::generated::{Routine, generation};
use crate::memory::Reader;

pub(super) const MOST_STEPS: usize = 128;
pub(super) const MOST_LOADS: usize = 12;
/// Generating takes about as long as this many operations on one warp.
const HOT: u32 = 150_000;
/// With fewer, putting an operation off costs more than doing it.
const FEWEST_WARPS: u32 = 12;
/// A segment whose values keep changing their forms goes back to the interpreter.
const MOST_VARIANTS: usize = 48;

/// The number of an earlier step, for its result.
pub(super) type Input = u8;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Step {
    pub action: Action,
    pub inputs: [Input; 3],
    /// Whether its result has 64 bits.
    pub wide: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    /// The step's value, in all lanes.
    Uniform,
    /// Reads the rows at the address that is the step's value.
    Read,
    /// Writes its input there.
    Write,
    /// Reads memory where [`Plan::places`] says. The step's value is the distance between lanes.
    Load {
        number: u8,
        contiguous: bool,
    },
    Pure(Pure),
    /// Its first input in the running lanes, and its second in the others.
    Blend,
}

#[repr(C)]
pub(in crate::device) struct Plan {
    pub(super) values: [u64; MOST_STEPS],
    /// For each load, the real address of each warp's first element.
    pub(super) places: [[usize; MOST_WARPS]; MOST_LOADS],
    /// For each load, room for a warp whose elements lie in two pages.
    pub(super) joined: [Warp<u64>; MOST_LOADS],
    pub(super) loads: usize,
    pub(super) steps: Vec<Step>,
}

/// What is known of a segment's plans.
#[derive(Default)]
pub(crate) struct Fusion {
    heat: Cell<u32>,
    state: Cell<State>,
    last_uses: OnceCell<Vec<[bool; 3]>>,
    variants: RefCell<Vec<(Vec<Step>, Option<Routine>)>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    New,
    Warming,
    Hot,
    Always,
    Interpreted,
}

impl Fusion {
    /// Counts a run of so many warps and operations, and says whether it should be fused.
    #[inline]
    pub(super) fn is_hot(&self, warps: u32, ops: u32) -> bool {
        match self.state.get() {
            State::Hot => return warps >= FEWEST_WARPS,
            State::Always => return true,
            State::Interpreted => {}
            State::New => {
                let state = |eager| if eager { State::Always } else { State::Warming };
                self.state.set(generation().map_or(State::Interpreted, |it| state(it.eager)));
            }
            State::Warming if self.heat.get() > HOT => self.state.set(State::Hot),
            State::Warming => self.heat.set(self.heat.get() + warps * ops),
        }
        false
    }

    /// For each operation, which of its inputs are temporaries that nothing reads afterwards.
    pub(super) fn last_uses(&self, code: &Code, segment: &Segment) -> &[[bool; 3]] {
        self.last_uses.get_or_init(|| {
            let is_last =
                |place: usize, input| input >= code.first_temporary && !segment.needs(input, place + 1);
            segment
                .ops
                .iter()
                .enumerate()
                .map(|(place, op)| op.inputs().map(|it| is_last(place, it)))
                .collect()
        })
    }

    /// Carries out a plan for the running warps.
    ///
    /// # Safety
    ///
    /// All its addresses must be valid for those warps.
    pub(super) unsafe fn run(&self, plan: &Plan, mask: &Mask) {
        let mut variants = self.variants.borrow_mut();
        let number = variants.iter().position(|(steps, _)| *steps == plan.steps).unwrap_or_else(|| {
            let routine = generation().and_then(|it| it.link(vectors::assemble(&plan.steps)));
            variants.push((plan.steps.clone(), routine));
            if variants.len() >= MOST_VARIANTS {
                self.state.set(State::Interpreted);
            }
            variants.len() - 1
        });
        let (warps, lanes) = mask.words();
        let arguments = [
            std::ptr::from_ref(plan).expose_provenance(),
            warps as usize,
            lanes.as_ptr().expose_provenance(),
        ];
        match &variants[number].1 {
            // SAFETY: both reach only the plan's addresses, and the routine was made for the same steps.
            Some(routine) => _ = unsafe { routine.call(arguments) },
            None => mask.lanes().for_each(|lane| unsafe { plan.run_lane(lane) }),
        }
    }
}

impl Default for Plan {
    fn default() -> Self {
        let (places, joined) = ([[0; MOST_WARPS]; MOST_LOADS], [[0; WARP]; MOST_LOADS]);
        Self { values: [0; MOST_STEPS], places, joined, loads: 0, steps: Vec::new() }
    }
}

impl Plan {
    #[inline]
    pub(super) fn push(&mut self, action: Action, inputs: [Input; 3], wide: bool, value: u64) -> Input {
        self.values[self.steps.len()] = value;
        self.steps.push(Step { action, inputs, wide });
        self.steps.len() as Input - 1
    }

    /// Finds each running warp's elements for the next load. All rows must start with a warp.
    #[inline]
    pub(super) fn place(
        &mut self,
        reader: Reader,
        (offsets, rows): (&Linear, &[Row]),
        mask: &Mask,
        size: u64,
    ) -> Option<()> {
        let (stride, places) = (offsets.steps[0] as usize, &mut self.places[self.loads]);
        let (length, pitch) = ((WARP - 1) * stride + size as usize, WARP * stride);
        let mut joined = Some(&mut self.joined[self.loads]).filter(|_| stride as u64 == size);
        let running = mask.first_lane() / WARP..mask.last_lane() / WARP + 1;
        for row in rows {
            let (first, start) = (row.lane / WARP, offsets.at(row.index));
            let (mut warp, end) =
                (first.max(running.start), (first + row.length.div_ceil(WARP)).min(running.end));
            while warp < end {
                let offset = start.wrapping_add(((warp - first) * pitch) as u64);
                let mut bytes = reader.chunk(offset);
                if bytes.len() < length {
                    let room =
                        &mut bytemuck::cast_slice_mut(joined.take().filter(|_| !bytes.is_empty())?)[..length];
                    let (head, tail) = room.split_at_mut(bytes.len());
                    head.copy_from_slice(bytes);
                    tail.copy_from_slice(reader.chunk(offset + bytes.len() as u64).get(..tail.len())?);
                    bytes = room;
                }
                let together =
                    (bytes.len() - length).checked_div(pitch).map_or(end, |more| more + 1).min(end - warp);
                let mut real = bytes.as_ptr().expose_provenance();
                for place in &mut places[warp..warp + together] {
                    (*place, real) = (real, real.wrapping_add(pitch));
                }
                warp += together;
            }
        }
        self.loads += 1;
        Some(())
    }

    /// What a routine does for one running lane. This stands in for one that the browser has refused.
    unsafe fn run_lane(&self, lane: usize) {
        let mut results = [0_u64; MOST_STEPS];
        for (number, (step, &value)) in self.steps.iter().zip(&self.values).enumerate() {
            let (size, inputs) =
                (4 << usize::from(step.wide), step.inputs.map(|it| results[usize::from(it)]));
            let address = match step.action {
                Action::Load { number, .. } => {
                    self.places[usize::from(number)][lane / WARP] + lane % WARP * value as usize
                }
                _ => (value as usize).wrapping_add(lane * size),
            };
            let (element, mut bytes) =
                (std::ptr::with_exposed_provenance_mut::<u8>(address), inputs[0].to_le_bytes());
            match step.action {
                Action::Uniform => bytes = value.to_le_bytes(),
                Action::Pure(pure) => bytes = pure.evaluate(inputs).unwrap_or(0).to_le_bytes(),
                Action::Blend => {}
                // SAFETY: the caller vouches for the addresses.
                Action::Write => unsafe { element.copy_from(bytes.as_ptr(), size) },
                Action::Read | Action::Load { .. } => unsafe { element.copy_to(bytes.as_mut_ptr(), size) },
            }
            results[number] = u64::from_le_bytes(bytes) & u64::MAX >> (64 - 8 * size);
        }
    }
}
