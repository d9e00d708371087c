//! Shows a debugger what blocks do: which thread writes some bytes, and each step of one thread.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use streamlanes_ir::{Atomic, Effect, FunctionId, GlobalId, LocationId, Program};
use streamlanes_model::{Agent, OperationId};

use super::Run;
use super::mask::Mask;
use crate::code::{Exit, Kind, Op, Segment, ZERO};
use crate::memory::{LOCAL_WINDOW, overlap, window_of};
use crate::{AccessKind, Fault, FaultKind};

/// Bounds the memory that the results of a block's atomics take.
const MOST_COUNTS: usize = 1 << 21;

/// Follows one thread. Its launch is ended with a fault once there is no more to learn.
pub struct Follower {
    pub launch: OperationId,
    pub block: [u32; 3],
    pub lane: usize,
    /// The functions that its block runs in place of others, which are the same but tell of their steps.
    pub twins: FxHashMap<FunctionId, FunctionId>,
    /// What its block's atomics gave, by lane and number. Twins run at another pace among other blocks, so a run
    /// without them fills this in, and a run with them is given the same.
    pub counts: FxHashMap<(usize, u64), u64>,
    pub listener: Rc<RefCell<dyn Listener>>,
    atomics_done: FxHashMap<usize, u64>,
    shown: Vec<u64>,
}

pub trait Listener {
    fn hear(&mut self, event: ThreadEvent, thread: &dyn ThreadView) -> ControlFlow<()>;
}

pub enum ThreadEvent<'a> {
    /// With what was shown for it.
    Step {
        line: usize,
        values: &'a [u64],
    },
    /// To global or shared memory, just after it was made. Other lanes may have overwritten what was `stored`.
    Access {
        kind: AccessKind,
        address: u64,
        bytes: u64,
        stored: Option<u64>,
    },
    Clock,
    End,
}

/// Memory as one thread sees it.
pub trait ThreadView {
    fn program(&self) -> &Program;
    /// Says whether it may.
    fn read(&self, address: u64, into: &mut [u8]) -> bool;
    fn global_address(&self, id: GlobalId) -> u64;
    fn global_at(&self, address: u64) -> Option<(GlobalId, u64)>;
    fn stack(&self) -> Vec<LocationId>;
}

impl Follower {
    pub fn new(
        launch: OperationId,
        block: [u32; 3],
        lane: usize,
        listener: Rc<RefCell<dyn Listener>>,
    ) -> Self {
        let (twins, counts, atomics_done, shown) = Default::default();
        Self { launch, block, lane, twins, counts, listener, atomics_done, shown }
    }
}

struct Lane<'a, 'b>(&'a Run<'b>, usize);

impl ThreadView for Lane<'_, '_> {
    fn program(&self) -> &Program {
        self.0.executable.program()
    }

    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        into.iter_mut().zip(0..).all(|(byte, offset)| {
            let found = self.0.peek_lane(self.1, address.wrapping_add(offset), 1, false);
            found.inspect(|&value| *byte = value as u8).is_some()
        })
    }

    fn global_address(&self, id: GlobalId) -> u64 {
        self.0.executable.global_address(id, self.0.kernel.launch.device)
    }

    fn global_at(&self, address: u64) -> Option<(GlobalId, u64)> {
        self.0.executable.global_at(address)
    }

    fn stack(&self) -> Vec<LocationId> {
        self.0.block.stack(self.0.block.current, self.0.location)
    }
}

impl Run<'_> {
    #[inline]
    pub(super) fn is_observed(&self) -> bool {
        let Some(inspection) = &self.memory.inspection else { return false };
        inspection.writes.as_ref().is_some_and(|watch| watch.sees_kernels) || self.follower().is_some()
    }

    /// Set for all blocks of the launch that has the followed thread.
    pub(super) fn follower_of_launch(&self) -> Option<&Follower> {
        let inspection = self.memory.inspection.as_ref()?;
        inspection.follower.as_ref().filter(|it| inspection.agent == Some(Agent::Operation(it.launch)))
    }

    fn follower(&self) -> Option<&Follower> {
        self.follower_of_launch().filter(|follower| follower.block == self.block.index)
    }

    /// Compiled code must not go on from this block to the next.
    #[inline]
    pub(super) fn precedes_followed_block(&self) -> bool {
        self.follower_of_launch().is_some_and(|follower| {
            let [[x, y, z], [width, height, _]] =
                [follower.block, self.kernel.launch.grid].map(|it| it.map(u64::from));
            x + width * (y + height * z) == self.block.number + 1
        })
    }

    /// The function that this block runs for that one.
    pub(super) fn twin(&self, function: FunctionId) -> FunctionId {
        self.follower().and_then(|follower| follower.twins.get(&function)).copied().unwrap_or(function)
    }

    #[cold]
    pub(super) fn operate_observed(&mut self, segment: &Segment) -> Result<(), Fault> {
        if self.follower().is_none() {
            return segment.ops.iter().try_for_each(|op| {
                self.location = op.location;
                self.watch_for_write(op);
                self.operate(op)
            });
        }
        let Some(mut follower) = self.memory.inspection.as_mut().and_then(|it| it.follower.take()) else {
            return Ok(());
        };
        let outcome = self.follow(&mut follower, segment);
        if let Some(inspection) = &mut self.memory.inspection {
            inspection.follower = Some(follower);
        }
        outcome
    }

    /// The address and the length of what a lane is about to read or write.
    fn accessed(&self, op: &Op, lane: usize) -> Option<(AccessKind, u64, u64)> {
        let input = |index: usize| self.lane(op.arguments[index], lane);
        let (kind, addressing) = match op.kind {
            Kind::Load(addressing) => (AccessKind::Read, addressing),
            Kind::Store(addressing) => (AccessKind::Write, addressing),
            Kind::Atomic(_, _, addressing) => (AccessKind::Update, addressing),
            Kind::Copy | Kind::Fill => return Some((AccessKind::Write, input(0), input(2))),
            _ => return None,
        };
        Some((kind, addressing.address(input(0), input(1)), addressing.size.into()))
    }

    fn watch_for_write(&mut self, op: &Op) {
        let is_declared = op.kind == Kind::Effect(Effect::DeclareWrite);
        let writes =
            is_declared || matches!(op.kind, Kind::Store(_) | Kind::Atomic(..) | Kind::Copy | Kind::Fill);
        let Some(watched) = self.memory.write_watch().filter(|_| writes).map(|it| it.addresses.clone())
        else {
            return;
        };
        let written = |lane| {
            let declared = || (self.lane(op.arguments[0], lane), self.lane(op.arguments[1], lane));
            let (address, bytes) =
                self.accessed(op, lane).map_or_else(declared, |(_, at, bytes)| (at, bytes));
            overlap(&watched, address, bytes).map(|_| lane)
        };
        // Of lanes that write together, the last one's value stays.
        let Some(lane) = self.mask.lanes().filter_map(written).last() else { return };
        let stack = self.block.stack(self.block.current, self.location);
        let place = [self.block.index, self.geometry.index(lane)];
        if let Some(record) = self.memory.note_write(watched.start, 1) {
            record.stack = Some(stack);
            record.block_and_thread = Some(place);
            record.is_declared = is_declared;
        }
    }

    fn follow(&mut self, follower: &mut Follower, segment: &Segment) -> Result<(), Fault> {
        let lane = follower.lane;
        let is_running = self.mask.contains(follower.lane);
        let listener = follower.listener.clone();
        let tell = |run: &Self, event: ThreadEvent| match listener.borrow_mut().hear(event, &Lane(run, lane))
        {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Fault::fatal(FaultKind::Trap, "the debugger has seen enough")),
        };
        for op in &segment.ops {
            self.location = op.location;
            let access = is_running.then(|| self.accessed(op, lane)).flatten();
            let stored =
                (is_running && matches!(op.kind, Kind::Store(_))).then(|| self.lane(op.arguments[2], lane));
            if let Kind::Atomic(operation, ..) = op.kind {
                self.repeat_atomic(follower, operation, op)?;
            } else {
                self.operate(op)?;
            }
            match op.kind {
                _ if !is_running => {}
                Kind::Effect(Effect::Show) => follower.shown.push(self.lane(op.arguments[0], lane)),
                Kind::Effect(Effect::Step) => {
                    let line = self.lane(op.arguments[0], lane) as usize;
                    tell(self, ThreadEvent::Step { line, values: &std::mem::take(&mut follower.shown) })?;
                }
                Kind::Effect(Effect::Clock) => tell(self, ThreadEvent::Clock)?,
                _ => {}
            }
            if let Some((kind, address, bytes)) = access.filter(|it| window_of(it.1) != LOCAL_WINDOW) {
                tell(self, ThreadEvent::Access { kind, address, bytes, stored })?;
            }
        }
        let ends = is_running && self.block.current == 0 && matches!(segment.exit, Exit::Return(_));
        if ends { tell(self, ThreadEvent::End) } else { Ok(()) }
    }

    /// Locks and polls are left to run as they will, since what they guard must really be there.
    fn repeat_atomic(&mut self, follower: &mut Follower, operation: Atomic, op: &Op) -> Result<(), Fault> {
        let is_lock = matches!(operation, Atomic::CompareAndSwap | Atomic::Exchange);
        let counts = |&lane: &usize| !is_lock && self.lane(op.arguments[2], lane) != 0;
        let lanes: Vec<_> = self.mask.lanes().filter(counts).collect();
        self.operate(op)?;
        for lane in lanes {
            let done = follower.atomics_done.entry(lane).or_default();
            *done += 1;
            match follower.counts.get(&(lane, *done)) {
                _ if op.result == ZERO => {}
                Some(&count) => self.registers.set_lanes(op.result, count, &Mask::only(lane), self.geometry),
                None if follower.counts.len() < MOST_COUNTS => {
                    follower.counts.insert((lane, *done), self.lane(op.result, lane));
                }
                None => {}
            }
        }
        Ok(())
    }
}
