//! Hardware queues: first in, first out, whatever the stream.
//!
//! Before Hyper-Q each engine has one. With it, each engine has one for every connection.

use std::collections::{BTreeMap, VecDeque};
use streamlanes_model::{EngineKind, OperationId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QueueKey {
    pub engine: EngineKind,
    pub connection: u32,
    /// Kernels of different priority never share a queue.
    pub priority: i32,
}

#[derive(Default)]
pub(crate) struct Queues(BTreeMap<QueueKey, VecDeque<OperationId>>);

impl Queues {
    pub fn push(&mut self, key: QueueKey, id: OperationId) {
        self.0.entry(key).or_default().push_back(id);
    }

    pub fn head(&self, key: QueueKey) -> Option<OperationId> {
        self.0.get(&key)?.front().copied()
    }

    pub fn pop(&mut self, key: QueueKey) {
        self.0.get_mut(&key).and_then(VecDeque::pop_front);
    }
}
