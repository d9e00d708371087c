//! Lets work of several runs be written straight through, and still be taken in steps.

use super::playback::Playback;
use std::cell::Cell;
use std::rc::Rc;
use std::task::Poll;

/// The fuel that is left of the present step.
#[derive(Clone, Default)]
pub(super) struct Allowance(Rc<Cell<u64>>);

impl Allowance {
    pub fn grant(&self, fuel: u64) {
        self.0.set(fuel.max(1));
    }

    /// Plays until the run has ended or `has_arrived` says so, which may also adjust it as it goes.
    pub async fn play(&self, playback: &mut Playback, mut has_arrived: impl FnMut(&mut Playback) -> bool) {
        std::future::poll_fn(|_| {
            while !has_arrived(playback) && playback.machine.ending.is_none() {
                if self.0.get() == 0 {
                    return Poll::Pending;
                }
                self.0.set(self.0.get().saturating_sub(playback.step()));
            }
            Poll::Ready(())
        })
        .await;
    }
}
