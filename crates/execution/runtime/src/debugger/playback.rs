//! One more run of the job, up to a moment.

use super::Outcome;
use super::catalogue::{Catalogue, Entry};
use super::goal::Goal;
use super::pacing::Pacing;
use super::programs::{Programs, Twins};
use super::reference::Reference;
use crate::compile::Compiled;
use crate::frames::user_locations;
use crate::host::HostThread;
use crate::machine::Machine;
use crate::{Effort, Run};
use std::cell::RefCell;
use std::rc::Rc;
use streamlanes_debugging::Moment;
use streamlanes_ir::{DebugInfo, GlobalId, LocationId, Program};
use streamlanes_model::{BufferRange, Job, SourceLocation, Time};
use streamlanes_vm::{FreedBuffer, Inspection, Kept, ThreadView};

/// Runs of one kind repeat each other exactly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Estimate,
    Full,
    /// A full run whose host code can stop at any line.
    Stepped,
}

impl Kind {
    pub fn of(moment: Moment) -> Self {
        match moment {
            Moment::Time { is_estimate: true, .. } => Self::Estimate,
            Moment::Time { is_estimate: false, .. } => Self::Full,
            Moment::HostStep(_) => Self::Stepped,
        }
    }
}

/// Starts playbacks, and keeps what they learn.
pub(super) struct Playbacks {
    pub programs: Programs,
    /// By kind.
    catalogues: [Rc<RefCell<Catalogue>>; 3],
    reference: Option<Rc<RefCell<Reference>>>,
}

pub(super) struct Playback {
    pub machine: Machine,
    pub kind: Kind,
    pub catalogue: Rc<RefCell<Catalogue>>,
    pub info: Rc<DebugInfo>,
    pub pacing: Option<Pacing>,
}

impl Playbacks {
    pub fn new(job: &Job) -> Outcome<Self> {
        Ok(Self { programs: Programs::new(job)?, catalogues: Default::default(), reference: None })
    }

    pub fn catalogue(&self, kind: Kind) -> &RefCell<Catalogue> {
        &self.catalogues[kind as usize]
    }

    /// A range of a run of this kind, as the trace numbers it.
    pub fn in_trace(&self, kind: Kind, range: BufferRange) -> Option<BufferRange> {
        match kind {
            Kind::Stepped => {
                self.catalogue(kind).borrow().translate(range, &self.catalogue(Kind::Full).borrow())
            }
            Kind::Estimate | Kind::Full => Some(range),
        }
    }

    pub fn start(&mut self, kind: Kind) -> Outcome<Playback> {
        if kind != Kind::Stepped {
            return self.start_program(kind, self.programs.ordinary.clone());
        }
        let reference = match self.reference.take() {
            Some(reference) => reference,
            None => Rc::new(RefCell::new(Reference::new(self.start(Kind::Full)?))),
        };
        let compiled = self.programs.stepped()?;
        let mut playback = self.start_program(kind, compiled)?;
        let reference = self.reference.insert(reference).clone();
        playback.pacing = Some(Pacing::new(&mut playback.machine, reference, playback.info.lines.len()));
        Ok(playback)
    }

    pub fn start_with_twins(&mut self) -> Outcome<(Playback, Twins)> {
        let (compiled, twins) = self.programs.with_twins()?;
        Ok((self.start_program(Kind::Full, compiled)?, twins))
    }

    fn start_program(&self, kind: Kind, compiled: Compiled) -> Outcome<Playback> {
        let effort = if kind == Kind::Estimate { Effort::Quick } else { Effort::Full };
        let machine = Run::start(self.programs.job(), compiled, effort)?.machine;
        let catalogue = self.catalogues[kind as usize].clone();
        let info = self.programs.info.clone();
        Ok(Playback { machine, kind, catalogue, info, pacing: None })
    }
}

impl Playback {
    /// Does a little, and gives the fuel that it took.
    pub fn step(&mut self) -> u64 {
        let before = self.machine.fuel.used;
        match &mut self.pacing {
            Some(pacing) => pacing.step(&mut self.machine),
            None => self.machine.step(),
        }
        self.catalogue.borrow_mut().update(&self.machine, &self.info);
        self.machine.fuel.used - before
    }

    pub fn inspection(&mut self) -> &mut Inspection {
        self.machine.memory.inspection.get_or_insert_default()
    }

    /// Has the buffer's last contents kept when it is freed.
    pub fn keep(&mut self, buffer: &Entry) {
        if !self.keeps(buffer) {
            self.inspection().kept =
                Some(Kept { address: buffer.address, local: buffer.local.clone(), remains: None });
        }
    }

    pub fn keeps(&self, buffer: &Entry) -> bool {
        self.kept().is_some_and(|kept| kept.address == buffer.address && kept.local == buffer.local)
    }

    /// Of the kept buffer, unless that is live.
    pub fn remains(&self, buffer: &Entry) -> Option<&FreedBuffer> {
        self.kept()?.remains.as_ref().filter(|_| buffer.local.is_none() || !self.is_live(buffer))
    }

    fn kept(&self) -> Option<&Kept> {
        self.machine.memory.inspection.as_ref()?.kept.as_ref()
    }

    pub fn is_live(&self, buffer: &Entry) -> bool {
        match &buffer.local {
            Some(_) => self.machine.host.local_at(buffer.address, &self.machine.executable) == buffer.local,
            None => self.machine.memory.find(buffer.address).is_some_and(|region| region.live),
        }
    }

    /// Makes it stop at this moment, for which [`Self::has_reached`] then tests.
    pub fn aim_at(&mut self, moment: Moment) {
        match (moment, &mut self.pacing) {
            (Moment::HostStep(step), Some(pacing))
                if pacing.count(&self.machine) != step || pacing.pause.is_none() =>
            {
                pacing.aim(&mut self.machine, Goal::step(step));
            }
            (Moment::Time { time, .. }, _) => self.machine.host.runs_until = Some(time),
            _ => {}
        }
    }

    pub fn has_reached(&self, moment: Moment) -> bool {
        match moment {
            // Moving the clock changes no memory.
            Moment::Time { time, .. } => self.machine.now() > time,
            Moment::HostStep(_) => {
                self.pacing.as_ref().is_some_and(|pacing| pacing.has_arrived(&self.machine))
            }
        }
    }

    /// Whether going on from here gives the same as starting afresh.
    pub fn leads_to(&self, moment: Moment) -> bool {
        let earlier = self.machine.host.runs_until.unwrap_or(0);
        // Host code that was cut short at the earlier time would go on after events that it ran ahead of.
        let was_cut = || self.machine.host.live.values().any(|thread| thread.is_computing());
        self.kind == Kind::of(moment)
            && match (moment, &self.pacing) {
                (Moment::Time { time, .. }, _) => time == earlier || (time > earlier && !was_cut()),
                (Moment::HostStep(step), Some(pacing)) => {
                    pacing.pause.is_some() && pacing.count(&self.machine) <= step
                }
                (Moment::HostStep(_), None) => false,
            }
    }

    pub fn paused_thread(&self) -> Option<&HostThread> {
        self.machine.host.live.get(&self.pacing.as_ref()?.pause.as_ref()?.thread)
    }

    /// Those of a stack that lie in the user's files.
    pub fn source_lines(&self, stack: &[LocationId]) -> Vec<SourceLocation> {
        user_locations(self.program(), stack)
    }

    /// The time of a moment that it has reached.
    pub fn time_of(&self, moment: Moment) -> Time {
        if let Moment::Time { time, .. } = moment { time } else { self.machine.now() }
    }
}

/// All of memory, as between the machine's steps.
impl ThreadView for Playback {
    fn program(&self) -> &Program {
        self.machine.executable.program()
    }

    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        self.machine.memory.inspect(address, into)
    }

    fn global_address(&self, id: GlobalId) -> u64 {
        self.machine.executable.global_address(id, self.paused_thread().map_or(0, |thread| thread.device))
    }

    fn global_at(&self, address: u64) -> Option<(GlobalId, u64)> {
        self.machine.executable.global_at(address)
    }

    fn stack(&self) -> Vec<LocationId> {
        self.paused_thread().map(|thread| thread.code().stack()).unwrap_or_default()
    }
}
