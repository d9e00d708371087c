//! A GPU's copy engines. Each does one copy at a time, and opposite copies slow each other.

use streamlanes_model::{EngineKind, OperationId, Time};

pub(crate) struct CopyEngines {
    /// The upload engine or the only one, then the download engine.
    running: [Option<Copy>; 2],
    duplex: f64,
    /// When `Copy::left` was last brought up to date.
    updated: Time,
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
        Self { running: [None, None], duplex, updated: 0 }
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
        self.updated + (copy.left / self.speed()).round() as Time
    }

    fn speed(&self) -> f64 {
        let both_ways = self.running.iter().all(|copy| copy.as_ref().is_some_and(|copy| copy.over_pcie));
        if both_ways { self.duplex } else { 1.0 }
    }

    fn catch_up(&mut self, now: Time) {
        let done = (now - self.updated) as f64 * self.speed();
        self.running.iter_mut().flatten().for_each(|copy| copy.left = (copy.left - done).max(0.0));
        self.updated = now;
    }
}
