//! Which edits are worth trying for each finding.

mod barrier;
mod early_sync;
mod hoist;
mod issue_order;
mod loading;
mod loops;
mod pin;
mod pipeline;
mod register;
mod slips;
mod small;
mod streams;
mod waits;
mod zero;

use crate::subject::operations;
use crate::{Proposal, Subject};
use streamlanes_analysis::{Advice, Remedy};
use streamlanes_model::{Fact, Finding, Rule, StreamKind};

/// A step towards a pipeline. The first three are for a program that has no streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Pin,
    /// This gains nothing yet.
    Chunks,
    Streams,
    ForgottenStream,
    WaitInLoop,
}

/// The most modest first. An edit that does not fit the code is `None`.
type Proposals = Vec<Option<Proposal>>;

impl Subject<'_> {
    pub fn for_advice(&self, advice: &Advice) -> Vec<Proposal> {
        let proposals = match advice.remedy {
            Remedy::PinMemory => pin::proposals(self, operations(&advice.culprits)),
            Remedy::UseAStream
            | Remedy::CopyInAStream
            | Remedy::CopyToAllGpusFirst
            | Remedy::ThrustInAStream
            | Remedy::CubInAStream
            | Remedy::CublasInAStream
            | Remedy::CurandInAStream => streams::proposals(self, &advice.culprits),
            Remedy::ThrustWithoutWaiting | Remedy::ThrustWithoutFreeing => {
                streams::without_waiting(self, advice)
            }
            Remedy::WaitAtTheEnd => early_sync::proposals(self, advice),
            Remedy::FreeLater | Remedy::SetUpFirst => hoist::proposals(self, advice),
            Remedy::IssueInRunningOrder | Remedy::CopyAfterEachKernel => issue_order::proposals(self, advice),
            Remedy::MoreQueues => {
                let mut proposals = issue_order::proposals(self, advice);
                proposals.push(loading::more_queues(self));
                proposals
            }
            Remedy::LoadEagerly => loading::proposals(self, advice),
            Remedy::SynchronizeBeforeClock => waits::before_clock(self, advice),
            Remedy::SynchronizeEvent => vec![small::await_event(self)],
            Remedy::RecordInWorkingStream => vec![small::record_in_working_stream(self, advice)],
            Remedy::RecordFirst => vec![small::record_first(self, advice)],
            Remedy::SizeInBytes => vec![small::size_in_bytes(self, advice)],
            _ => Vec::new(),
        };
        distinct(proposals)
    }

    pub fn for_finding(&self, finding: &Finding) -> Vec<Proposal> {
        distinct(match &finding.fact {
            Fact::Race(race) => waits::proposals(self, race),
            Fact::KernelRace(race) if !race.relies_on_lockstep => barrier::proposals(self, race),
            Fact::UninitializedRead(read) => vec![zero::proposal(self, finding, read)],
            Fact::EscapedCapture { begun, .. } => {
                vec![begun.as_ref().and_then(|begun| streams::join_capture(self, finding, begun))]
            }
            Fact::FailedCall(failed) if failed.rule == Rule::LegacyStreamInCapture => {
                vec![failed.other.as_ref().and_then(|begun| streams::join_capture(self, finding, begun))]
            }
            _ => Vec::new(),
        })
    }

    /// Ways to take the next step towards a pipeline, which no finding asks for.
    pub fn towards_pipeline(&self) -> Vec<(Stage, Proposal)> {
        if self.work().any(|id| self.stream_kind(id) != StreamKind::Legacy) {
            return slips::proposals(self);
        }
        Vec::from_iter(pipeline::next_step(self))
    }
}

fn distinct(proposals: Proposals) -> Vec<Proposal> {
    let mut kept: Vec<Proposal> = Vec::new();
    for proposal in proposals.into_iter().flatten() {
        if kept.iter().all(|known| known.files != proposal.files) {
            kept.push(proposal);
        }
    }
    kept
}
