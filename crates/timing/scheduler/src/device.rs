//! The state of one GPU.

use crate::barriers::Barriers;
use crate::copies::CopyEngines;
use crate::kernels::Compute;
use crate::queues::Queues;
use std::collections::BTreeSet;
use streamlanes_model::{OperationId, Profile};

pub(crate) struct Device {
    pub barriers: Barriers,
    pub queues: Queues,
    /// Free to start, but not at the head of their hardware queue.
    pub behind: BTreeSet<OperationId>,
    /// Queue heads that are free to start, in the order in which they became so.
    pub heads: Vec<OperationId>,
    pub copies: CopyEngines,
    pub compute: Compute,
    /// The measured kernel that leaves no room for another that would fill the GPU.
    pub filled_by: Option<OperationId>,
}

impl Device {
    pub fn new(profile: &Profile) -> Self {
        Self {
            barriers: Barriers::default(),
            queues: Queues::default(),
            behind: BTreeSet::new(),
            heads: Vec::new(),
            copies: CopyEngines::new(profile.duplex),
            compute: Compute::new(profile),
            filled_by: None,
        }
    }
}
