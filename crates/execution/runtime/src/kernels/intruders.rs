//! What may touch memory while a launch is being recorded, or replayed from a recording.

use crate::commands::Command;
use crate::gpu_work::GpuWork;
use crate::repeats::Reach;
use std::rc::Rc;
use streamlanes_driver::Notice;
use streamlanes_vm::{Accessor, Memory};

#[derive(Clone, PartialEq)]
pub(crate) enum Intruder {
    /// It may touch all that it can reach.
    Anyone(Accessor),
    Known(Rc<Reach>),
}

impl Intruder {
    /// What is touched in answer to a notice. `None` where that cannot matter.
    pub fn of(notice: &Notice, gpu: &GpuWork) -> Option<Self> {
        let (id, ends) = match *notice {
            _ if gpu.repetition.is_idle() => return None,
            Notice::Ended(id) => (id, true),
            Notice::Blocks(id, _) => (id, false),
            _ => return None,
        };
        let reach = match &gpu.issued.get(&id)?.command {
            Command::Copy(copy) => copy.reach(),
            Command::Fill(fill) => Reach::new(Vec::new(), vec![fill.to.range(fill.extent)]),
            Command::Kernel(_) if ends && gpu.in_flight.has_writes(id) => {
                Reach::new(Vec::new(), gpu.kernels.get(&id)?.reach.as_ref()?.writes.clone())
            }
            // The first values that it wrote are read for the trace.
            Command::Kernel(_) if ends => {
                Reach::new(gpu.kernels.get(&id)?.reach.as_ref()?.writes.clone(), Vec::new())
            }
            Command::Routine(_) | Command::Condensed(_) | Command::Free { .. } => {
                return Some(Self::Anyone(Accessor::Runtime));
            }
            _ => return None,
        };
        Some(Self::Known(Rc::new(reach)))
    }

    pub(super) fn may_change(&self, reach: &Reach, memory: &Memory) -> bool {
        match self {
            Self::Anyone(by) => reach.is_exposed_to(*by, memory),
            Self::Known(own) => own.writes_into(reach),
        }
    }

    pub(super) fn may_notice(&self, reach: &Reach, memory: &Memory) -> bool {
        self.may_change(reach, memory) || matches!(self, Self::Known(own) if reach.writes_into(own))
    }
}
