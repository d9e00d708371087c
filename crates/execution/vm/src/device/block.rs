//! The state of one block: its calls, and the groups of lanes that stand at different places in them.

use streamlanes_ir::{FunctionId, LocationId};

use super::collective::{Meeting, Offer};
use super::mask::{Mask, Warp};
use super::meter::Meter;
use super::probe::Probe;
use super::registers::Registers;
use super::waiting::Parked;
use crate::estimate::Sampler;

/// Times are in [`crate::code::FRACTION`]s of a cycle.
#[derive(Default)]
pub(super) struct Block {
    pub number: u64,
    pub index: [u32; 3],
    /// How many blocks before it did just what their predecessor did, and have yet to be retired.
    pub repeats: u64,
    /// When it became resident, and the latest time that any of its lanes has reached.
    pub start: u64,
    pub latest: u64,
    /// The first is the kernel's own. Those with no groups are free, and keep their memory.
    pub frames: Vec<Frame>,
    pub free_frames: Vec<usize>,
    pub current: usize,
    /// The lanes that have not left the kernel.
    pub live: Mask,
    pub shared: Vec<u8>,
    pub local: Vec<Warp<u32>>,
    /// What each lane brought to the collective operation at which it waits.
    pub offers: Vec<Offer>,
    pub meter: Meter,
    pub probe: Option<Box<Probe>>,
    pub sampler: Sampler<(Meter, u64)>,
    /// The fuel used so far, and the things done that an estimate must not skip.
    pub work: u64,
    pub disturbances: u64,
    /// Whether it has looked at its index or done anything that can be seen outside it.
    pub individual: bool,
    pub waited: bool,
}

/// One call, made by some lanes together.
#[derive(Default)]
pub(super) struct Frame {
    pub function: FunctionId,
    /// Taken out while the frame runs.
    pub registers: Registers,
    /// The function for which the registers are laid out, and the bytes that they take.
    pub layout: Option<(FunctionId, usize)>,
    /// All its lanes except those that are running.
    pub groups: Vec<Group>,
    pub caller: usize,
    pub called_at: LocationId,
    pub depth: usize,
    /// The bytes of the registers of this call and of those that led to it.
    pub register_bytes: usize,
    /// The first free address of local memory.
    pub stack_top: u64,
}

/// Lanes that will go on together, at the start of segment `at`.
pub(super) struct Group {
    pub mask: Mask,
    pub at: usize,
    pub time: u64,
    pub state: State,
}

pub(super) enum State {
    Ready,
    /// Inside the call with this frame.
    Calling(usize),
    /// At a collective operation, for other lanes.
    Meeting(Meeting),
    /// Until the rest of the simulation has caught up with its time.
    Early,
    Parked(Box<Parked>),
}

impl Block {
    /// Each group that is not running, with the number of its frame.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &Group)> {
        self.frames
            .iter()
            .enumerate()
            .flat_map(|(number, frame)| frame.groups.iter().map(move |it| (number, it)))
    }

    /// A place in a frame and the calls that led there, innermost first.
    pub fn stack(&self, mut frame: usize, location: LocationId) -> Vec<LocationId> {
        let mut stack = vec![location];
        while frame != 0 {
            stack.push(self.frames[frame].called_at);
            frame = self.frames[frame].caller;
        }
        stack
    }
}

impl Frame {
    /// The earliest segment at which lanes are ready to go on.
    pub fn first_ready(&self) -> Option<usize> {
        self.groups.iter().filter(|group| matches!(group.state, State::Ready)).map(|group| group.at).min()
    }

    /// Sets ready lanes aside, with any that are ready at the same place.
    pub fn put_ready(&mut self, lanes: &Mask, at: usize, time: u64) {
        match self.groups.iter_mut().find(|other| other.at == at && matches!(other.state, State::Ready)) {
            Some(other) => {
                other.mask.unite(lanes);
                other.time = other.time.max(time);
            }
            None => self.groups.push(Group { mask: *lanes, at, time, state: State::Ready }),
        }
    }
}
