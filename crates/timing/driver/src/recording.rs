//! Keeps what the driver is fed, as a workload.

use std::collections::BTreeSet;
use streamlanes_model::workload::{BlockRun, Command, CommandId, Dependence, Step, Thread, Work, Workload};
use streamlanes_model::{StackId, ThreadId, Time};

/// Of steps, commands and runs of blocks together: about 100 MB. A longer run leaves no workload.
const MOST_ENTRIES: usize = 400_000;

pub(crate) struct Recording {
    pub dependences: BTreeSet<Dependence>,
    /// `None` if nothing is kept.
    kept: Option<Kept>,
}

#[derive(Default)]
struct Kept {
    threads: Vec<Script>,
    commands: Vec<Command>,
    /// As each stream asked for it, before the GPU's range was applied.
    priorities: Vec<i32>,
    entries: usize,
}

#[derive(Default)]
struct Script {
    steps: Vec<Step>,
    /// The steps account for the thread's time up to here.
    until: Time,
}

impl Recording {
    pub fn new(is_on: bool) -> Self {
        Self { dependences: BTreeSet::new(), kept: is_on.then(Kept::default) }
    }

    pub fn is_on(&self) -> bool {
        self.kept.is_some()
    }

    pub fn abandon(&mut self) {
        self.kept = None;
    }

    fn with_one_more(&mut self) -> Option<&mut Kept> {
        self.kept.take_if(|kept| kept.entries >= MOST_ENTRIES);
        let kept = self.kept.as_mut()?;
        kept.entries += 1;
        Some(kept)
    }

    fn script(&mut self, thread: ThreadId) -> Option<&mut Script> {
        self.kept.as_mut()?.threads.get_mut(thread as usize)
    }

    pub fn add_thread(&mut self, now: Time) {
        if let Some(kept) = self.with_one_more() {
            kept.threads.push(Script { steps: Vec::new(), until: now });
        }
    }

    pub fn add_priority(&mut self, priority: i32) {
        if let Some(kept) = self.with_one_more() {
            kept.priorities.push(priority);
        }
    }

    pub fn add_command(&mut self, command: &Command) {
        if let Some(kept) = self.with_one_more() {
            kept.commands.push(command.clone());
        }
    }

    pub fn command(&mut self, id: CommandId) -> Option<&mut Command> {
        self.kept.as_mut()?.commands.get_mut(id as usize)
    }

    pub fn add_blocks(&mut self, id: CommandId, run: &BlockRun) {
        if let Some(Command { work: Work::Kernel(kernel), .. }) = self.command(id)
            && !kernel.runs.last_mut().is_some_and(|last| last.extend(run))
        {
            kernel.runs.push(run.clone());
            self.with_one_more();
        }
    }

    /// The thread's own code has run until `time`.
    pub fn add_work(&mut self, thread: ThreadId, time: Time, stack: StackId) {
        let Some(script) = self.script(thread) else { return };
        let length = time.saturating_sub(script.until);
        if length > 0 || stack != 0 {
            self.add_step(thread, Step::Work { length, stack }, time);
        }
    }

    /// The step ends at `time`.
    pub fn add_step(&mut self, thread: ThreadId, step: Step, time: Time) {
        if let Some(kept) = self.with_one_more() {
            let script = &mut kept.threads[thread as usize];
            script.steps.push(step);
            script.until = script.until.max(time);
        }
    }

    /// The index that the thread's next step will have.
    pub fn next_step(&mut self, thread: ThreadId) -> u32 {
        self.script(thread).map_or(0, |script| script.steps.len() as u32)
    }

    /// Forgets the thread's steps from this one on.
    pub fn truncate(&mut self, thread: ThreadId, step: u32) {
        if let Some(kept) = &mut self.kept {
            let steps = &mut kept.threads[thread as usize].steps;
            kept.entries -= steps.len().saturating_sub(step as usize);
            steps.truncate(step as usize);
        }
    }

    pub fn complete(&self, mut workload: Workload, names: impl Iterator<Item = String>) -> Option<Workload> {
        let kept = self.kept.as_ref()?;
        let threads = kept.threads.iter().zip(names);
        workload.threads =
            threads.map(|(script, name)| Thread { name, steps: script.steps.clone() }).collect();
        workload.commands = kept.commands.clone();
        workload.dependences = self.dependences.clone();
        for (stream, &priority) in workload.streams.iter_mut().zip(&kept.priorities) {
            stream.priority = priority;
        }
        Some(workload)
    }
}
