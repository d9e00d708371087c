//! Keeps apart the accesses of each block that has read a flag, since what it has learnt holds for it alone.

use super::{MOST_CUTS, Stretch, Watch};

/// Who made the accesses of a stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// A host thread, or blocks that have read no flag so far.
    Common,
    /// The block of this number.
    Informed(u64),
    /// All of a kernel's blocks: they have met, or were too many to keep apart.
    All,
}

#[derive(Clone, Copy)]
pub(super) struct RunningBlock {
    number: u64,
    is_informed: bool,
}

impl Watch {
    pub(crate) fn enter_block(&mut self, number: u64, is_informed: bool) {
        self.block = Some(RunningBlock { number, is_informed });
        self.set_party(if is_informed { Party::Informed(number) } else { Party::Common });
    }

    /// Says whether it has read a flag by now.
    pub(crate) fn leave_block(&mut self) -> bool {
        self.block.take().is_some_and(|block| block.is_informed)
    }

    /// A barrier of the whole grid has opened.
    pub(crate) fn join_blocks(&mut self) {
        if self.stretches.len() < MOST_CUTS {
            self.cut();
            self.stretches.push(Stretch { party: Party::All, touches: Vec::new() });
        } else {
            self.party = Party::All;
        }
    }

    #[inline]
    pub(super) fn inform_block(&mut self) {
        if let Some(RunningBlock { number, is_informed: false }) = self.block {
            self.enter_block(number, true);
        }
    }

    fn set_party(&mut self, party: Party) {
        if party == self.party {
            return;
        }
        if self.stretches.len() < MOST_CUTS {
            self.cut();
            self.party = party;
        } else {
            self.party = Party::All;
        }
    }
}
