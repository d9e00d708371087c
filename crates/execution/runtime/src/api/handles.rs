//! The opaque pointers that stand for streams, events and the like.

use crate::call::{Call, Error, Outcome};
use rustc_hash::FxHashMap;
use streamlanes_model::StackId;

/// No memory lies here, so a handle is never mistaken for a buffer, nor for another kind of handle.
const BASE: u64 = 0x7e00_0000_0000_0000;
const STEP: u64 = 16;

/// A handle is never used twice, so one that was destroyed stays invalid.
pub(super) struct Handles<T> {
    first: u64,
    items: Vec<Option<T>>,
    /// The calls that destroyed items, by their handles.
    removals: FxHashMap<u64, StackId>,
}

impl<T> Handles<T> {
    pub fn new(kind: u64) -> Self {
        Self { first: BASE + (kind << 40), items: Vec::new(), removals: FxHashMap::default() }
    }

    pub fn add(&mut self, item: T) -> u64 {
        self.items.push(Some(item));
        self.first + STEP * (self.items.len() as u64 - 1)
    }

    pub fn made(&self) -> usize {
        self.items.len()
    }

    /// How many were created before this one.
    pub fn index(&self, handle: u64) -> Outcome<usize> {
        let offset = handle.wrapping_sub(self.first);
        let index = usize::try_from(offset / STEP).ok().filter(|&index| index < self.items.len());
        index.filter(|_| offset.is_multiple_of(STEP)).ok_or(Error::InvalidResourceHandle)
    }

    pub fn get(&mut self, handle: u64) -> Outcome<&mut T> {
        let index = self.index(handle)?;
        self.items[index].as_mut().ok_or(Error::InvalidResourceHandle)
    }

    pub fn contains(&self, handle: u64) -> bool {
        self.index(handle).is_ok_and(|index| self.items[index].is_some())
    }

    pub fn remove(&mut self, handle: u64) -> Outcome<T> {
        let index = self.index(handle)?;
        self.items[index].take().ok_or(Error::InvalidResourceHandle)
    }

    /// Removes the call's first argument, and remembers the call.
    pub fn destroy(&mut self, call: &Call) -> Outcome {
        self.remove(call.word(0))?;
        self.removals.insert(call.word(0), call.stack);
        Ok(())
    }

    pub fn removed_at(&self, handle: u64) -> Option<StackId> {
        self.removals.get(&handle).copied()
    }

    pub fn remove_where(&mut self, condition: impl Fn(&T) -> bool) {
        self.items.iter_mut().for_each(|item| *item = item.take().filter(|item| !condition(item)));
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().flatten()
    }
}
