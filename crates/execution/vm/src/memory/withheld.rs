//! Writes that have been taken back, to be made again when their time has come.

use super::{Memory, Snapshot};
use crate::Fault;

/// The pieces of memory that were changed, before and after.
pub struct Withheld([Snapshot; 2]);

impl Withheld {
    pub fn bytes(&self) -> u64 {
        self.0[0].pieces.iter().map(|(_, page)| page.len() as u64).sum()
    }
}

impl Memory {
    /// Undoes what has been written since the snapshot was taken.
    pub fn withhold(&mut self, mut earlier: Snapshot) -> Result<Withheld, Fault> {
        let mut before = self.snapshot(&[]);
        before.pieces = earlier.pieces.extract_if(.., |piece| !self.holds(piece)).collect();
        let ranges: Vec<_> =
            before.pieces.iter().map(|(start, page)| *start..start + page.len() as u64).collect();
        let after = self.snapshot(&ranges);
        self.put_back(&before).map(|()| Withheld([before, after]))
    }

    /// Makes the writes again. What others have written to the bytes between them stays.
    pub fn release(&mut self, Withheld([before, mut after]): Withheld) -> Result<(), Fault> {
        let mut undisturbed = self.snapshot(&[]);
        for (old, (address, new)) in before.pieces.iter().zip(std::mem::take(&mut after.pieces)) {
            if self.holds(old) {
                undisturbed.pieces.push((address, new));
                continue;
            }
            let bytes = self.chunk(address).iter().zip(old.1.iter().zip(new.iter()));
            let merged: Vec<u8> =
                bytes.map(|(&present, (old, &new))| if new == *old { present } else { new }).collect();
            after.pieces.push((address, new));
            self.write_anywhere(address, &merged)?;
        }
        self.put_back(&undisturbed)
    }

    /// To a debugger it is no write: that has seen the thread which made it.
    fn put_back(&mut self, snapshot: &Snapshot) -> Result<(), Fault> {
        let inspection = self.inspection.take();
        let restored = self.restore(snapshot);
        self.inspection = inspection;
        restored
    }
}
