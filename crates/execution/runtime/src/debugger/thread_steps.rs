//! Stepping one thread of a launch. In the middle of an ordinary run, its block alone runs the twin of the kernel.

use super::lines::at_breakpoints;
use super::playback::{Kind, Playback};
use super::programs::Twins;
use super::thread_log::{End, MOST_STEPS, Step, ThreadLog};
use super::{Debugger, Outcome};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_debugging::{GpuThread, Motion, Move, Shortfall, Stop, Variable};
use streamlanes_ir::Side;
use streamlanes_model::{Agent, OperationKind, Time};
use streamlanes_vm::Follower;

/// How many steps around the one wanted have their variables kept, so that the next moves need no run.
const WINDOW: usize = 400;

type Counts = FxHashMap<(usize, u64), u64>;

pub(super) struct Followed {
    thread: GpuThread,
    whole: Pass,
    /// For steps that `whole` has no details of.
    part: Option<Pass>,
    /// What the atomics of its block give in the ordinary run.
    counts: Counts,
    differs: bool,
}

struct Pass {
    log: Rc<RefCell<ThreadLog>>,
    counts: Counts,
    time: Time,
    grid_and_block: [[u32; 3]; 2],
}

/// What a pass is for.
enum Purpose {
    /// The block runs its ordinary code.
    Comparison,
    Steps {
        counts: Counts,
        window: Range<usize>,
        most_steps: usize,
    },
}

impl Debugger {
    pub(super) async fn step_thread(&mut self, thread: GpuThread, wanted: &Move) -> Outcome<Option<Stop>> {
        let known = self.thread.take().filter(|followed| followed.thread == thread);
        let Some(mut followed) = (if known.is_some() { known } else { self.follow(thread).await? }) else {
            return Ok(None);
        };
        let (step, shortfall) = self.destination(&followed.whole.log.borrow(), wanted);
        if followed.pass_with(step).is_none() && step > 0 {
            let window = step.saturating_sub(WINDOW / 2)..step + WINDOW / 2;
            let purpose = Purpose::Steps { counts: followed.counts.clone(), most_steps: window.end, window };
            followed.part = self.pass(thread, purpose).await?;
        }
        let stop = self.describe_step(&followed, step, shortfall);
        self.thread = Some(followed);
        Ok(stop)
    }

    async fn follow(&mut self, thread: GpuThread) -> Outcome<Option<Followed>> {
        let all = |counts| Purpose::Steps { counts, window: 0..WINDOW, most_steps: MOST_STEPS };
        let Some(whole) = self.pass(thread, all(Counts::default())).await? else { return Ok(None) };
        let mut followed = Followed { thread, whole, part: None, counts: Counts::default(), differs: false };
        // A thread that may never end has nothing to be compared with.
        if followed.whole.log.borrow().end != Some(End::CutShort)
            && let Some(ordinary) = self.pass(thread, Purpose::Comparison).await?
        {
            followed.counts = ordinary.counts;
            if followed.counts.iter().any(|(atomic, count)| followed.whole.counts.get(atomic) != Some(count))
            {
                followed.whole =
                    self.pass(thread, all(followed.counts.clone())).await?.unwrap_or(followed.whole);
            }
            followed.differs = !followed.whole.log.borrow().stores_the_same(&ordinary.log.borrow());
        }
        followed.differs |= followed.whole.log.borrow().reads_clock;
        Ok(Some(followed))
    }

    /// `None` if the run has no such thread.
    async fn pass(&mut self, thread: GpuThread, purpose: Purpose) -> Outcome<Option<Pass>> {
        let (mut playback, twins) = self.playbacks.start_with_twins()?;
        let is_issued =
            |playback: &mut Playback| playback.machine.driver.operation_count() > thread.launch as usize;
        self.allowance.play(&mut playback, is_issued).await;
        let kind = is_issued(&mut playback).then(|| &playback.machine.driver.operation(thread.launch).kind);
        let Some(&OperationKind::Kernel { grid, block, .. }) = kind else { return Ok(None) };
        if (0..3).any(|axis| thread.block[axis] >= grid[axis] || thread.thread[axis] >= block[axis]) {
            return Ok(None);
        }
        let (twins, counts, window, most_steps) = match purpose {
            Purpose::Comparison => (Twins::default(), Counts::default(), 0..0, 0),
            Purpose::Steps { counts, window, most_steps } => (twins, counts, window, most_steps),
        };
        let log = ThreadLog::new(playback.info.clone(), playback.catalogue.clone(), window, most_steps);
        let log = Rc::new(RefCell::new(log));
        let [x, y, z] = thread.thread;
        let lane = (x + block[0] * (y + block[1] * z)) as usize;
        let mut follower = Follower::new(thread.launch, thread.block, lane, log.clone());
        follower.twins = twins;
        follower.counts = counts;
        playback.inspection().follower = Some(follower);
        let is_over = |playback: &mut Playback| {
            let machine = &playback.machine;
            log.borrow().end.is_some()
                || machine.cuda.fault.is_some()
                || !machine.gpu.issued.contains_key(&thread.launch)
        };
        self.allowance.play(&mut playback, is_over).await;
        log.borrow_mut().name_lines(&playback);
        let counts =
            playback.inspection().follower.take().map(|follower| follower.counts).unwrap_or_default();
        Ok(Some(Pass { log, counts, time: playback.machine.now(), grid_and_block: [grid, block] }))
    }

    /// The step that a move leads to, counted from 1, or 0 if there are none.
    fn destination(&self, log: &ThreadLog, wanted: &Move) -> (usize, Option<Shortfall>) {
        let programs = &self.playbacks.programs;
        let steps = &log.steps;
        let breakpoints =
            at_breakpoints(&programs.ordinary.program, &programs.info, Side::Device, &wanted.breakpoints);
        let from = if wanted.motion == Motion::Start { 0 } else { (wanted.from as usize).min(steps.len()) };
        let depth = from.checked_sub(1).map_or(usize::MAX, |index| steps[index].depth);
        let is_new = |step: &Step| !programs.info.lines[step.line].is_repeat;
        let breaks = |step: &Step| breakpoints.contains(&step.line);
        let later = |ends: &dyn Fn(&Step) -> bool| {
            steps[from..].iter().position(|step| breaks(step) || ends(step)).map(|index| from + index + 1)
        };
        let earlier = |ends: &dyn Fn(&Step) -> bool| {
            steps[..from.saturating_sub(1)].iter().rposition(ends).map(|it| it + 1)
        };
        let first = steps.len().min(1);
        let no_breakpoint = (first, (!wanted.breakpoints.is_empty()).then_some(Shortfall::NoBreakpoint));
        let is_cut = log.end == Some(End::CutShort);
        let last = (steps.len(), Some(if is_cut { Shortfall::TooLong } else { Shortfall::LastLine }));
        let (found, otherwise) = match wanted.motion {
            Motion::Start => (later(&|_| false), no_breakpoint),
            Motion::Over => (later(&|step| is_new(step) && step.depth <= depth), last),
            Motion::Into => (later(&|_| true), last),
            Motion::Out => (later(&|step| is_new(step) && step.depth < depth), last),
            Motion::Continue => (later(&|_| false), last),
            Motion::Back => (earlier(&|step| is_new(step) && step.depth <= depth), (first, None)),
            Motion::Rewind => (earlier(&breaks), no_breakpoint),
            Motion::ToWrite(range) => {
                let catalogue = self.playbacks.catalogue(Kind::Full).borrow();
                let start =
                    catalogue.buffers.get(range.buffer as usize).map_or(0, |it| it.address) + range.offset;
                let found = log
                    .writes
                    .iter()
                    .rfind(|(_, written)| written.start < start + range.bytes && start < written.end);
                (
                    found.map(|&(step, _)| step.max(first)).filter(|_| !is_cut),
                    if is_cut { last } else { (first, None) },
                )
            }
        };
        found.map_or(otherwise, |step| (step, None))
    }

    fn describe_step(&self, followed: &Followed, step: usize, shortfall: Option<Shortfall>) -> Option<Stop> {
        let thread = followed.thread;
        let pass = followed.pass_with(step)?;
        let log = pass.log.borrow();
        let programs = &self.playbacks.programs;
        let detail = log.detail(step)?;
        let [grid, block] = pass.grid_and_block;
        let indices = [("threadIdx", "uint3", thread.thread), ("blockIdx", "uint3", thread.block)];
        let built_in = indices.into_iter().chain([("blockDim", "dim3", block), ("gridDim", "dim3", grid)]);
        let built_in = built_in.map(|(name, type_name, [x, y, z])| Variable {
            name: name.into(),
            type_name: type_name.into(),
            value: format!("{{x = {x}, y = {y}, z = {z}}}"),
            pointed_at: None,
            target: None,
            scope: None,
        });
        Some(Stop {
            step: step as u64,
            time: followed.whole.time,
            agent: Agent::Operation(thread.launch),
            function: programs.info.lines[log.steps[step - 1].line].function.clone(),
            lines: detail.lines.clone(),
            variables: detail.variables.iter().cloned().chain(built_in).collect(),
            accesses: detail.accesses.clone(),
            shortfall,
            differs: followed.differs,
        })
    }
}

impl Followed {
    fn pass_with(&self, step: usize) -> Option<&Pass> {
        [&self.whole].into_iter().chain(&self.part).find(|pass| pass.log.borrow().detail(step).is_some())
    }
}
