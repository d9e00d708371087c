//! A GPU's copy engines. Each does one copy at a time, and opposite copies slow each other.

use streamlanes_model::{EngineKind, OperationId, Time};

/// Opposite copies lose only a quarter as much at first: short overlaps were recorded as far
/// cheaper than long ones. This is how much two-way traffic counts as short.
const BURST: Time = 500_000;

pub(crate) struct CopyEngines {
    /// The upload engine or the only one, then the download engine.
    running: [Option<Copy>; 2],
    duplex: f64,
    /// When `Copy::left` was last brought up to date.
    updated: Time,
    /// How long copies have run both ways since the link was last idle.
    both_ways_for: Time,
}

struct Copy {
    id: OperationId,
    /// Nanoseconds still needed at full speed.
    left: f64,
    over_pcie: bool,
}

fn slot(engine: EngineKind) -> usize {
    usize::from(engine == EngineKind::Download)
}

impl CopyEngines {
    pub fn new(duplex: f64) -> Self {
        Self { running: [None, None], duplex, updated: 0, both_ways_for: 0 }
    }

    pub fn running(&self, engine: EngineKind) -> Option<OperationId> {
        self.running[slot(engine)].as_ref().map(|copy| copy.id)
    }

    pub fn start(&mut self, engine: EngineKind, id: OperationId, length: Time, over_pcie: bool, now: Time) {
        self.catch_up(now);
        self.running[slot(engine)] = Some(Copy { id, left: length as f64, over_pcie });
    }

    pub fn next_end(&self) -> Option<Time> {
        self.running.iter().flatten().map(|copy| self.end_of(copy)).min()
    }

    pub fn take_ended(&mut self, now: Time) -> Option<OperationId> {
        let ended = |copy: &Option<Copy>| copy.as_ref().is_some_and(|copy| self.end_of(copy) <= now);
        let index = self.running.iter().position(ended)?;
        self.catch_up(now);
        self.running[index].take().map(|copy| copy.id)
    }

    fn end_of(&self, copy: &Copy) -> Time {
        let (burst, early, late) = self.speeds();
        let in_burst = copy.left.min(burst * early);
        self.updated + (in_burst / early + (copy.left - in_burst) / late).round() as Time
    }

    fn runs_both_ways(&self) -> bool {
        self.running.iter().all(|copy| copy.as_ref().is_some_and(|copy| copy.over_pcie))
    }

    /// The time left of the burst, and a copy's speed during it and after it.
    fn speeds(&self) -> (f64, f64, f64) {
        let late = if self.runs_both_ways() { self.duplex } else { 1.0 };
        (BURST.saturating_sub(self.both_ways_for) as f64, 1.0 - (1.0 - late) / 4.0, late)
    }

    fn catch_up(&mut self, now: Time) {
        let elapsed = (now - self.updated) as f64;
        let (burst, early, late) = self.speeds();
        let done = elapsed.min(burst) * early + (elapsed - burst).max(0.0) * late;
        if self.runs_both_ways() {
            self.both_ways_for += now - self.updated;
        } else if self.running.iter().all(Option::is_none) && now > self.updated {
            self.both_ways_for = 0;
        }
        self.running.iter_mut().flatten().for_each(|copy| copy.left = (copy.left - done).max(0.0));
        self.updated = now;
    }
}
