//! Launches that are replayed from a recording instead of being executed.
//!
//! Blocks touch memory wave by wave, but a recording does so only with the last wave. Nobody must be able to
//! tell. So before anything else may touch what such a kernel reaches, it catches up: the blocks that have been
//! replayed are executed after all, and it goes on as any other. Likewise, a launch that may have been disturbed
//! between its first wave and its last leaves no recording.

use super::Progress;
use super::intruders::Intruder;
use super::sampled_launches::{Sample, SampledLaunches};
use super::transcript::{Cursor, Transcript};
use crate::commands::KernelLaunch;
use crate::fuel::Fuel;
use crate::gpu_work::GpuWork;
use crate::journal::Agent;
use crate::machine::Machine;
use crate::repeats::{Attempt, Key, Plan, Reach, Recording, Repeats};
use crate::unknown::Unknowns;
use std::collections::BTreeMap;
use std::rc::Rc;
use streamlanes_driver::Driver;
use streamlanes_model::OperationId;
use streamlanes_model::workload::Waits;
use streamlanes_vm::{Accessor, Budget, GridStop, Memory};

/// An estimate goes on computing small launches for this much fuel.
const SPARE_FUEL: u64 = 200_000_000;
const MOST_INTRUDERS: usize = 256;

#[derive(Default)]
pub(crate) struct Repetition {
    pub recordings: Repeats<Rc<Transcript>>,
    sampled_launches: SampledLaunches,
    /// The kernels that are between their first wave and their last.
    executions: BTreeMap<OperationId, Execution>,
    /// Those that are catching up, each with how many of its blocks were replayed.
    behind: Vec<(OperationId, u64)>,
}

enum Execution {
    Recorded(Recorder),
    Replayed(Replayer),
}

struct Recorder {
    attempt: Attempt,
    /// `None` once it has done something that cannot be replayed.
    transcript: Option<Transcript>,
    /// `None` if there are too many.
    intruders: Option<Vec<Intruder>>,
}

struct Replayer {
    transcript: Rc<Transcript>,
    reach: Rc<Reach>,
    /// `None` if it only borrows counts, for an estimate.
    recording: Option<Rc<Recording<Rc<Transcript>>>>,
    cursor: Cursor,
    /// How many blocks its grid knows to be resident.
    started: u64,
}

impl Repetition {
    pub fn is_idle(&self) -> bool {
        self.executions.is_empty()
    }

    pub(super) fn is_replayed(&self, id: OperationId) -> bool {
        matches!(self.executions.get(&id), Some(Execution::Replayed(_)))
    }

    pub(super) fn forget(&mut self, id: OperationId) {
        self.executions.remove(&id);
    }
}

fn key_of(launch: &KernelLaunch) -> Key {
    let configuration = launch.configuration().flat_map(u64::to_le_bytes);
    let mut key = Vec::from_iter(configuration);
    launch.launch.arguments.iter().for_each(|argument| key.extend_from_slice(argument));
    key.into()
}

impl Machine {
    /// Does a slice of the blocks that were replayed and are needed after all, and says whether there were any.
    pub fn catch_up(&mut self) -> bool {
        let Some((id, replayed)) = self.gpu.repetition.behind.pop() else { return false };
        let cycle = self.driver.costs().cycle_at(self.now());
        let Some(kernel) = self.gpu.kernels.get_mut(&id) else { return true };
        let mut budget = Budget { estimate: false, ..self.fuel.budget(u64::MAX) };
        self.memory.set_agent(Agent::Operation(id));
        let stop = kernel.grid.run(&self.executable, &mut self.memory, cycle, &mut budget);
        self.fuel.charge(&budget);
        kernel.grid.take_finished();
        match stop {
            GridStop::OutOfFuel => self.gpu.repetition.behind.push((id, replayed)),
            GridStop::Fault(fault) => self.kernel_faulted(id, &fault),
            _ => kernel.grid.start(replayed..kernel.placed, cycle),
        }
        self.note_accesses((Agent::Operation(id), None));
        true
    }

    /// Decides whether a kernel that is about to run for the first time is replayed, recorded or neither.
    fn choose_execution(&mut self, id: OperationId, started: u64) {
        let Some(launch) = self.gpu.launch(id) else { return };
        if !self.gpu.repeats_work
            || self.guide.is_some()
            || self.memory.observes(id)
            || !self.executable.is_repeatable(launch.launch.kernel)
        {
            return;
        }
        self.unknowns.spread(id, false, &self.gpu, &self.executable, &mut self.memory);
        let is_affordable = self.unknowns.is_in_doubt(Some(id)) || self.fuel.past_budget() > SPARE_FUEL;
        let Repetition { recordings, sampled_launches, executions, .. } = &mut self.gpu.repetition;
        let by = Accessor::Device(launch.launch.device);
        let replayed = |transcript: &Rc<Transcript>, reach: &Rc<Reach>, recording| {
            let transcript = transcript.clone();
            let reach = reach.clone();
            Execution::Replayed(Replayer { transcript, reach, recording, cursor: Cursor::default(), started })
        };
        let execution = match recordings.plan(key_of(&launch), &launch.pointers, by, &self.memory) {
            Plan::Repeat(recording) => {
                self.fuel.used += recording.reach.fuel();
                replayed(&recording.result, &recording.reach, Some(recording.clone()))
            }
            Plan::Execute(attempt) => match sampled_launches.sample_for(&launch, is_affordable) {
                Some(sample) => replayed(&sample.transcript, &sample.reach, None),
                None => {
                    let transcript = Some(Transcript::of(id));
                    let intruders = Some(Vec::new());
                    Execution::Recorded(Recorder { attempt, transcript, intruders })
                }
            },
        };
        executions.insert(id, execution);
    }

    /// Call it when a kernel is due. Says whether it has to wait for itself or others to catch up.
    pub(super) fn must_catch_up(&mut self, id: OperationId, cycle: u64, horizon: u64) -> bool {
        let Some(kernel) = self.gpu.kernels.get_mut(&id) else { return false };
        let placed = kernel.placed;
        let shows_pace = kernel.shows_pace;
        let device = kernel.device;
        if !std::mem::replace(&mut kernel.has_run, true) {
            self.choose_execution(id, placed);
        }
        let Some(Execution::Replayed(replayer)) = self.gpu.repetition.executions.get(&id) else {
            return self.gpu.must_wait(
                &Intruder::Anyone(Accessor::Device(device)),
                Some(id),
                &self.memory,
                &self.driver,
            );
        };
        if replayer.recording.is_none() {
            return false;
        }
        // Atomics past the horizon would be held back, and pollers would be woken.
        let is_hurried = cycle + replayer.transcript.longest > horizon && !self.fuel.is_estimating();
        let is_noticed =
            self.has_pollers() || shows_pace && (is_hurried || replayer.transcript.straddles(placed));
        if is_noticed
            || self.gpu.must_wait(
                &Intruder::Known(replayer.reach.clone()),
                Some(id),
                &self.memory,
                &self.driver,
            )
        {
            self.gpu.fall_behind(id, &self.memory, &self.driver);
            return true;
        }
        false
    }

    /// Call it when the last block of a kernel has been executed.
    pub(super) fn conclude_recording(
        &mut self,
        id: OperationId,
        reach: &Rc<Reach>,
        fuel: u64,
        has_skipped: bool,
        waits: &Option<Waits>,
    ) {
        let (Some(Execution::Recorded(recorder)), Some(launch)) =
            (self.gpu.repetition.executions.remove(&id), self.gpu.launch(id))
        else {
            return;
        };
        let transcript = recorder.transcript.map(|mut transcript| {
            transcript.waits.clone_from(waits);
            Rc::new(transcript)
        });
        if let Some(transcript) = transcript.clone().filter(|_| self.fuel.is_estimating()) {
            let extents = self.buffers.touched_ranges(reach.all(), true, &self.memory);
            self.gpu.repetition.sampled_launches.add(Sample {
                launch,
                transcript,
                reach: reach.clone(),
                extents,
                has_skipped,
            });
        }
        let is_undisturbed =
            |known: Vec<Intruder>| !known.iter().any(|it| it.may_change(reach, &self.memory));
        let result = transcript.filter(|_| !has_skipped && recorder.intruders.is_some_and(is_undisturbed));
        self.gpu.repetition.recordings.conclude(recorder.attempt, reach, fuel, result, &self.memory);
    }
}

impl GpuWork {
    /// Says whether the intruder has to wait for kernels to catch up. `own` is the kernel that intrudes.
    pub fn must_wait(
        &mut self,
        intruder: &Intruder,
        own: Option<OperationId>,
        memory: &Memory,
        driver: &Driver,
    ) -> bool {
        let mut noticed = Vec::new();
        for (&id, execution) in self.repetition.executions.iter_mut().filter(|(id, _)| Some(**id) != own) {
            match execution {
                Execution::Replayed(Replayer { recording: Some(_), reach, .. }) => {
                    noticed.extend(intruder.may_notice(reach, memory).then_some(id));
                }
                Execution::Recorded(Recorder { intruders, .. }) => {
                    intruders.take_if(|known| known.len() >= MOST_INTRUDERS);
                    if let Some(known) = intruders.as_mut().filter(|known| !known.contains(intruder)) {
                        known.push(intruder.clone());
                    }
                }
                Execution::Replayed(_) => {}
            }
        }
        noticed.iter().for_each(|&id| self.fall_behind(id, memory, driver));
        !noticed.is_empty()
    }

    fn fall_behind(&mut self, id: OperationId, memory: &Memory, driver: &Driver) {
        let cycle = driver.costs().cycle_at(driver.now());
        if let (Some(Execution::Replayed(replayer)), Some(kernel)) =
            (self.repetition.executions.remove(&id), self.kernels.get_mut(&id))
            && replayer.cursor.blocks > 0
        {
            let replayed = replayer.cursor.blocks.min(kernel.placed);
            kernel.grid.start(replayer.started..replayed, cycle);
            self.repetition.behind.push((id, replayed));
            self.must_wait(&Intruder::Known(replayer.reach), None, memory, driver);
        }
    }

    /// Gives memory what a recording of the launch left there, and says whether that has changed it. `None` if no
    /// recording holds for known values.
    pub fn repeat_at_once(
        &mut self,
        launch: &KernelLaunch,
        memory: &mut Memory,
        fuel: &mut Fuel,
    ) -> Option<bool> {
        let key = key_of(launch);
        let by = Accessor::Device(launch.launch.device);
        let Plan::Repeat(recording) = self.repetition.recordings.plan(key, &launch.pointers, by, memory)
        else {
            return None;
        };
        fuel.used += recording.reach.fuel();
        let is_known =
            !recording.reach.all().iter().any(|it| memory.has_unknown(it.start, it.end - it.start));
        (is_known && recording.apply(memory).is_ok()).then(|| recording.changes_memory())
    }

    /// What the resident blocks do, if the kernel is replayed.
    pub(super) fn replay_blocks(
        &mut self,
        id: OperationId,
        cycle: u64,
        memory: &mut Memory,
        driver: &mut Driver,
        fuel: &Fuel,
        unknowns: &mut Unknowns,
    ) -> Option<Progress> {
        let Execution::Replayed(replayer) = self.repetition.executions.get(&id)? else { return None };
        let leap = self.length_of_leap(id, &replayer.transcript, replayer.cursor.blocks, fuel, driver);
        let Execution::Replayed(replayer) = self.repetition.executions.get_mut(&id)? else { return None };
        let kernel = self.kernels.get_mut(&id)?;
        if let Some(length) = leap {
            driver.abandon_blocks(id, length);
            unknowns.estimated = true;
            kernel.placed = kernel.blocks;
            kernel.finished = kernel.blocks;
            replayer.cursor.blocks = kernel.blocks;
        }
        let finished = replayer.transcript.blocks(&mut replayer.cursor, kernel.placed, cycle);
        kernel.has_skipped = replayer.recording.is_none();
        if let Some(watch) = memory.watch.as_mut().filter(|_| !kernel.has_skipped) {
            watch.repeat(replayer.transcript.accesses(&mut replayer.cursor));
        }
        let mut stop = GridStop::Idle;
        if replayer.cursor.blocks == kernel.blocks {
            kernel.reach = Some(replayer.reach.clone());
            kernel.replayed_waits.clone_from(&replayer.transcript.waits);
            if let Some(Err(fault)) = replayer.recording.as_ref().map(|it| it.apply(memory)) {
                stop = GridStop::Fault(fault);
            }
            self.repetition.forget(id);
        }
        Some(Progress::plain(stop, finished))
    }

    /// Call it after each stretch of blocks that were executed.
    pub(super) fn record_blocks(
        &mut self,
        id: OperationId,
        progress: &Progress,
        cycle: u64,
        memory: &mut Memory,
    ) {
        let (Some(Execution::Recorded(recorder)), Some(kernel)) =
            (self.repetition.executions.get_mut(&id), self.kernels.get(&id))
        else {
            return;
        };
        let is_plain = matches!(progress.stop, GridStop::Idle | GridStop::OutOfFuel)
            && progress.prints.is_empty()
            && progress.faults.is_empty();
        recorder.transcript = recorder.transcript.take().filter(|_| is_plain).and_then(|mut transcript| {
            progress.finished.iter().try_for_each(|finished| transcript.add(finished, cycle))?;
            if let Some(watch) = &mut memory.watch {
                transcript.add_accesses(kernel.placed, watch.peek());
            }
            Some(transcript)
        });
    }
}
