//! Why a run takes longer than its lower bound, as its critical path shows.

use crate::{Analysis, CriticalPath, Item};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use streamlanes_model::{Cause, OperationKind, Time};

/// Each says more than those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum HoldUp {
    Turns,
    Delays,
    SharedSms,
    SharedLink,
    NoOverlap,
    BlockedHost,
    Batching,
    Loading,
    ImplicitSync,
    DelayedSignal,
    StalledQueue,
}

impl HoldUp {
    /// `None` for what CUDA promises, and for what can be measured.
    fn of(cause: Cause) -> Option<Self> {
        Some(match cause {
            Cause::Promise(_) | Cause::Latency | Cause::Schedule => return None,
            Cause::QueueHead => Self::StalledQueue,
            Cause::DelayedSignal => Self::DelayedSignal,
            Cause::ImplicitSync => Self::ImplicitSync,
            Cause::LazyLoading => Self::Loading,
            Cause::Batched => Self::Batching,
            Cause::EngineBusy
            | Cause::NoRoom(_)
            | Cause::EarlierKernel
            | Cause::Priority
            | Cause::KernelLimit => Self::Turns,
        })
    }

    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Turns => "waiting for a busy engine",
            Self::Delays => "the short delays between operations",
            Self::SharedSms => "kernels slowing each other",
            Self::SharedLink => "opposite copies sharing the link",
            Self::NoOverlap => "copies and kernels taking turns, as they must on this GPU",
            Self::BlockedHost => "calls that hold the host",
            Self::Batching => "waiting in command buffers",
            Self::Loading => "loading kernels",
            Self::ImplicitSync => "implicit synchronization",
            Self::DelayedSignal => "delayed signals",
            Self::StalledQueue => "stalls in a hardware queue",
        }
    }
}

impl Analysis {
    /// What can be measured is named if it makes up half of the `excess`, and otherwise what happens most often.
    pub(super) fn hold_up(&self, path: &CriticalPath, excess: Time) -> HoldUp {
        let mut delays = 0;
        let mut on_link = 0;
        let mut on_sms = 0;
        let mut counts = BTreeMap::<HoldUp, usize>::new();
        for item in path.links.iter().map(|link| link.cause).chain([Item::Operation(path.last)]) {
            let hold_up = match item {
                Item::Operation(id) => {
                    let waits = self.operation(id).waits.iter().filter(|wait| wait.cause == Cause::Latency);
                    delays += waits.map(|wait| wait.to - wait.from).sum::<Time>();
                    let is_copy = matches!(self.operation(id).kind, OperationKind::Copy { .. });
                    let slowing = if is_copy { &mut on_link } else { &mut on_sms };
                    *slowing += self.end_of(id).saturating_sub(self.start_of(id) + self.length_of(id));
                    self.operation(id)
                        .waits
                        .iter()
                        .filter_map(|wait| HoldUp::of(self.trace_back(wait).cause))
                        .max()
                }
                Item::HostSpan(index) => {
                    let span = self.span(index);
                    span.released_by.filter(|id| !span.awaited.contains(id)).map(|_| HoldUp::BlockedHost)
                }
                Item::Range(_) => None,
            };
            hold_up.into_iter().for_each(|hold_up| *counts.entry(hold_up).or_default() += 1);
        }
        let (time, measured) =
            (delays, HoldUp::Delays).max((on_link, HoldUp::SharedLink)).max((on_sms, HoldUp::SharedSms));
        match counts.into_iter().max_by_key(|&(hold_up, count)| (hold_up != HoldUp::Turns, count)) {
            Some(_) if time * 2 >= excess => measured,
            Some(_) if self.profile.copy_engines == 0 => HoldUp::NoOverlap,
            Some((hold_up, _)) => hold_up,
            None => measured,
        }
    }
}
