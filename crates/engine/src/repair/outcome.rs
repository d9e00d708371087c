//! What the check of a changed document must show, if the change is to be offered.

use super::lines;
use super::printed::Printed;
use crate::Report;
use streamlanes_analysis::{Advice, AdviceKind, Analysis, Relation};
use streamlanes_changes::{Purpose, Repair};
use streamlanes_model::{BufferRange, Direction, Ending, Finding, OperationKind, SourceFile, Time};
use streamlanes_present::coverage;
use streamlanes_scenario::Document;

/// The order of more operations than this is not compared pair by pair.
const MOST_COMPARED: usize = 3000;
/// How much time a change may add, if its gain is still hidden by other faults.
pub const NO_SLOWER: f64 = 1.02;

pub struct Outcome {
    files: Vec<SourceFile>,
    pub total: Time,
    pub end: Time,
    ending: Ending,
    faults: Vec<Finding>,
    hazards: Vec<Finding>,
    pub advice: Vec<Advice>,
    pub printed: Printed,
    pub is_estimated: bool,
    is_complete: bool,
    unordered: usize,
}

/// How an edited program stands to the one that it came from.
pub enum Standing {
    Sound,
    /// A further edit might mend this, which is a purpose for the edited program.
    Needs(Purpose),
    Broken,
}

impl Outcome {
    pub fn new(report: &Report) -> Self {
        let trace = report.trace();
        // Only a program's edits are judged by this, and counting takes every pair of operations.
        let needs_order = trace.estimated && report.job.labels.is_none();
        Self {
            files: report.job.files.clone(),
            total: trace.total(),
            end: trace.end,
            ending: trace.ending.clone(),
            faults: trace.findings.clone(),
            hazards: report.hazards.hazards.iter().map(|hazard| hazard.finding.clone()).collect(),
            advice: report.advice(),
            printed: Printed::of(trace),
            is_estimated: trace.estimated,
            is_complete: coverage::omissions(trace, Some(&report.hazards)).is_empty(),
            unordered: if needs_order { unordered(&report.analysis) } else { 0 },
        }
    }

    /// The change from this to `changed`, with no diff.
    pub fn repair(&self, changed: &Self, purpose: Purpose, label: String, document: Document) -> Repair {
        Repair {
            purpose,
            label,
            document,
            before: self.total,
            after: changed.total,
            diff: Vec::new(),
            is_checked_in_full: self.is_complete && changed.is_complete,
        }
    }

    /// Each pair of racing accesses counts as one.
    pub fn errors(&self) -> u64 {
        let pairs = self.hazards.iter().map(|it| it.race().map_or(1, |race| u64::from(race.count)));
        pairs.sum::<u64>() + self.faults.len() as u64
    }

    pub fn cases(&self, kind: AdviceKind) -> usize {
        self.advice.iter().filter(|it| it.kind == kind).map(|it| it.count).sum()
    }

    /// Whether mending this should only save time, and so change no value.
    pub fn is_about_speed(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Hazard(_) | Purpose::Fault(_) => false,
            Purpose::Advice(kind) => self.advice.iter().any(|it| it.kind == kind && it.stake.is_some()),
            Purpose::Speed => true,
        }
    }

    /// Whether a finding of the edited program is one of this program's.
    fn is_same(&self, edited: &Self, new: &Finding, old: &Finding) -> bool {
        let was_there = |place| {
            lines::before_edit(&self.files, &edited.files, place).iter().any(|it| old.locations.contains(it))
        };
        new.kind() == old.kind() && new.locations.iter().all(was_there)
    }

    /// Whether the edit was for a race between operations or with the host, which is there as before.
    pub fn keeps_race(&self, edited: &Self, purpose: Purpose) -> bool {
        let Purpose::Hazard(index) = purpose else { return false };
        let old = &self.hazards[index];
        let pairs = |finding: &Finding| finding.race().map(|race| race.count);
        old.race().is_some()
            && edited.hazards.iter().any(|new| self.is_same(edited, new, old) && pairs(new) >= pairs(old))
    }

    /// No error or mistake may be new, and the finding that the edit is for must be gone.
    pub fn judge(&self, edited: &Self, purpose: Purpose) -> Standing {
        let is_same = |new: &Finding, old: &Finding| self.is_same(edited, new, old);
        let is_tolerated = |new: &Finding| {
            let is_target = matches!(purpose, Purpose::Hazard(index) if is_same(new, &self.hazards[index]));
            !is_target && self.hazards.iter().any(|old| is_same(new, old))
        };
        if let Some(index) = edited.hazards.iter().position(|new| !is_tolerated(new)) {
            let is_mendable = edited.hazards[index].race().is_some() || matches!(purpose, Purpose::Hazard(_));
            return if is_mendable { Standing::Needs(Purpose::Hazard(index)) } else { Standing::Broken };
        }
        if let Some(mistake) =
            edited.advice.iter().find(|it| it.stake.is_none() && edited.cases(it.kind) > self.cases(it.kind))
        {
            return Standing::Needs(Purpose::Advice(mistake.kind));
        }
        let ends_well = [&self.ending, &Ending::Exited(0)].contains(&&edited.ending)
            || edited.ending == Ending::Unknown && self.is_estimated;
        let has_no_new_fault =
            edited.faults.iter().all(|new| self.faults.iter().any(|old| is_same(new, old)));
        let keeps_fault = matches!(purpose, Purpose::Fault(index) if edited.faults.iter().any(|new| is_same(new, &self.faults[index])));
        let keeps_order = edited.unordered <= self.unordered && edited.unordered < usize::MAX;
        if ends_well && has_no_new_fault && !keeps_fault && keeps_order {
            Standing::Sound
        } else {
            Standing::Broken
        }
    }
}

/// An estimate finds no races in the work that it skips, but it knows that work's ranges. This counts the
/// pairs of operations on the same bytes with no order, and the downloads that the host may read too soon.
fn unordered(analysis: &Analysis) -> usize {
    let trace = &analysis.trace;
    if trace.operations.len() > MOST_COMPARED {
        return usize::MAX;
    }
    let first_use = trace.unknown.first_use.as_ref().map(|it| it.time);
    let awaited: Vec<u32> = trace
        .host
        .iter()
        .filter(|span| Some(span.end) <= first_use)
        .flat_map(|span| span.awaited.clone())
        .collect();
    let meet = |written: &[BufferRange], used: &[BufferRange]| {
        let overlap = |a: &BufferRange, b: &BufferRange| {
            a.buffer == b.buffer && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes
        };
        written.iter().any(|a| used.iter().any(|b| overlap(a, b)))
    };
    let mut count = 0;
    for (id, writer) in (0..).zip(&trace.operations).filter(|(_, it)| !it.writes.is_empty()) {
        let relations = analysis.relations(id);
        let beside = trace.operations.iter().zip(&relations).filter(|(_, it)| **it == Relation::MayOverlap);
        count += beside
            .filter(|(other, _)| meet(&writer.writes, &other.reads) || meet(&writer.writes, &other.writes))
            .count();
        let is_download = matches!(writer.kind, OperationKind::Copy { direction: Direction::Download, .. });
        let is_awaited =
            awaited.iter().any(|&it| matches!(relations[it as usize], Relation::Itself | Relation::Follows));
        count += usize::from(is_download && Some(writer.issued) < first_use && !is_awaited);
    }
    count
}
