//! Which operations took turns at an engine: copies that go the same way, and kernels that fill the GPU.

use super::Part;
use crate::capture::{elapsed, transfer};
use crate::rows::Moment;
use rustc_hash::FxHashMap;
use streamlanes_model::workload::Work;
use streamlanes_model::{Direction, Profile, Time};
use streamlanes_scheduler::Share;

/// Two kernels that each fill this part of the GPU gain nothing from running together.
const FILLS: f32 = 0.75;

pub struct Engines {
    /// The operations by their starts.
    pub by_start: Vec<usize>,
    /// For each operation, the one that had its engine before it.
    pub ahead: Vec<Option<usize>>,
    /// As in `Measured`.
    pub holds: Vec<Time>,
    pub was_slowed: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Engine {
    Upload,
    Download,
    Compute,
}

impl Engines {
    pub fn new(part: &Part, profile: &Profile) -> Self {
        let count = part.operations.len();
        let mut by_start: Vec<usize> = (0..count).collect();
        by_start.sort_by_key(|&id| part.start(id));
        let mut ahead = vec![None; count];
        let mut holds = vec![0; count];
        let mut was_slowed = vec![false; count];
        let mut last = FxHashMap::<_, usize>::default();
        for &id in &by_start {
            let Some(engine) = engine(&part.operations[id].work, profile) else { continue };
            let running = |engine| {
                last.get(&(part.device(id), engine)).copied().filter(|&it| part.end(it) > part.start(id))
            };
            let opposite = match engine {
                Engine::Upload => running(Engine::Download),
                Engine::Download => running(Engine::Upload),
                Engine::Compute => None,
            };
            if let Some(other) = opposite {
                (was_slowed[id], was_slowed[other]) = (true, true);
            }
            match running(engine) {
                // It let this one in as its last blocks were placed.
                Some(other) if engine == Engine::Compute => {
                    holds[other] = elapsed(part.start(other), part.start(id)).max(1)
                }
                // The GPU has more copy engines than the model, and this copy had another.
                Some(_) => continue,
                None => {}
            }
            holds[id] = elapsed(part.start(id), part.end(id)).max(1);
            ahead[id] = last.insert((part.device(id), engine), id);
        }
        Self { by_start, ahead, holds, was_slowed }
    }

    /// When the operation's engine was last let go.
    pub fn free_at(&self, part: &Part, id: usize) -> Option<Moment> {
        self.ahead[id].map(|ahead| part.start(ahead) + self.holds[ahead] as Moment)
    }
}

fn engine(work: &Work, profile: &Profile) -> Option<Engine> {
    match (work, transfer(work)) {
        (_, Some(Direction::Upload)) => Some(Engine::Upload),
        (_, Some(_)) => Some(Engine::Download),
        (Work::Kernel(kernel), _) if Share::new(profile, kernel.blocks(), kernel.shape).part() >= FILLS => {
            Some(Engine::Compute)
        }
        _ => None,
    }
}
