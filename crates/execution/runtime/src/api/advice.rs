//! What a program has said about parts of its managed memory, so that it can ask for that again.

use crate::call::{Error, require};
use rangemap::RangeMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// `cudaInvalidDeviceId`.
const NOWHERE: i32 = -2;
/// Advice holds for whole pages.
const PAGE: u64 = 4096;

entries! {
    "__sl_cudaMemRangeGetAttribute" Setup(2_000) => |machine, call| {
        let to = call.word(0);
        let value_bytes = call.word(1);
        let pointer = call.word(3);
        let bytes = call.word(4);
        require(bytes > 0 && value_bytes > 0 && value_bytes.is_multiple_of(4), Error::InvalidValue)?;
        super::managed::managed_range(machine, pointer, bytes)?;
        let value = |topic| machine.cuda.advice.value(topic, pointer..pointer + bytes);
        let mut values = match (call.int(2), value_bytes) {
            (1, 4) => vec![value(Topic::ReadMostly).unwrap_or(0)],
            (2, 4) => Vec::from_iter(value(Topic::Preferred)),
            (3, _) => (-1..machine.driver.gpus() as i32).filter_map(|device| value(Topic::AccessedBy(device))).collect(),
            (4, 4) => Vec::from_iter(value(Topic::Prefetched)),
            _ => return Err(Error::InvalidValue),
        };
        values.resize((value_bytes / 4).min(PAGE) as usize, NOWHERE);
        machine.write_bytes(to, &Vec::from_iter(values.into_iter().flat_map(i32::to_le_bytes)))
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    ReadMostly,
    Preferred,
    AccessedBy(i32),
    Prefetched,
}

#[derive(Default)]
pub(super) struct Advice(BTreeMap<Topic, RangeMap<u64, i32>>);

impl Advice {
    /// `None` takes earlier advice back.
    pub fn set(&mut self, topic: Topic, pointer: u64, bytes: u64, value: Option<i32>) {
        let values = self.0.entry(topic).or_default();
        let pages = pointer / PAGE * PAGE..(pointer + bytes).next_multiple_of(PAGE);
        match value {
            _ if pages.is_empty() => {}
            Some(value) => values.insert(pages, value),
            None => values.remove(pages),
        }
    }

    /// The one that all of the range has.
    fn value(&self, topic: Topic, addresses: Range<u64>) -> Option<i32> {
        let (known, &value) = self.0.get(&topic)?.get_key_value(&addresses.start)?;
        (addresses.end <= known.end).then_some(value)
    }
}
