//! The registers of a host thread's calls, one after another.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::scalar::Window;

const WINDOW: usize = size_of::<Window>() / size_of::<u64>();
/// Left for calls to come whenever the registers grow.
const HEADROOM: usize = 1024;

thread_local! {
    /// All zero, from the last thread that ended. Clearing a new window takes longer than a short program runs.
    static SPARE: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

#[derive(Default)]
pub(super) struct Registers {
    values: Vec<u64>,
    /// Those from here on have never belonged to a call.
    used: usize,
}

impl Registers {
    /// Makes a whole window from `base`, for a call whose own registers reach to `end`.
    pub fn reserve(&mut self, base: usize, end: usize) {
        if self.values.is_empty() {
            self.values = SPARE.take();
        }
        self.used = self.used.max(end);
        let needed = end.max(base + WINDOW);
        if self.values.len() < needed {
            let mut larger = vec![0; needed + base + HEADROOM];
            larger[..base].copy_from_slice(&self.values[..base]);
            self.values = larger;
        }
    }
}

impl Drop for Registers {
    fn drop(&mut self) {
        if self.values.len() == WINDOW + HEADROOM {
            self.values[..self.used].fill(0);
            _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.values)));
        }
    }
}

impl Deref for Registers {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.values
    }
}

impl DerefMut for Registers {
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_sees_nothing_of_the_one_before() {
        let mut first = Registers::default();
        first.reserve(0, 10);
        first.reserve(10, 30);
        first[..30].fill(7);
        let address = first.as_ptr();
        drop(first);
        let mut second = Registers::default();
        second.reserve(0, 5);
        assert_eq!(second.as_ptr(), address);
        assert!(second.iter().all(|&value| value == 0));
    }
}
