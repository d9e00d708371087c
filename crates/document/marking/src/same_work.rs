//! Whether an answer still does the work that the challenge began with.

use std::collections::BTreeMap;

use streamlanes_lessons::LOCK_MARKS;
use streamlanes_model::{Direction, MemoryKind, OperationKind, SourceFile, Trace};
use streamlanes_preprocessor::outline::tokens;
use streamlanes_scenario::{Action, Body, Buffer, Content, Document, Lane, Region, Scenario, Step};

use crate::shortfall::{Amount, Load, Shortfall};

/// What can be told without running it.
pub fn check_text(start: &Document, answer: &Document) -> Result<(), Shortfall> {
    match (&start.content, &answer.content) {
        (Content::Scenario(original), Content::Scenario(changed)) => {
            if answer.job().settings.gpus > start.job().settings.gpus {
                return Err(Shortfall::MoreGpus);
            }
            check_scenario(original, changed, start.settings.ideal_units)
        }
        (Content::Program(original), Content::Program(changed)) => check_locked_code(original, changed),
        (Content::Scenario(_), _) => Err(Shortfall::NotAScenario),
        _ => Err(Shortfall::NotAProgram),
    }
}

/// A step that takes time, and what about it an answer may not change.
struct Piece<'a> {
    step: &'a Step,
    repeats: u32,
    is_host_work: bool,
}

impl<'a> Piece<'a> {
    /// In issue order.
    fn all(scenario: &'a Scenario, ideal_units: bool) -> Vec<Self> {
        let piece = |(step, group): (&'a Step, Option<&Step>)| {
            // Real time is divided among chunks, while each chunk lasts its whole number of units.
            let is_cut = !ideal_units && step.action.regions().iter().all(|region| !region.uncut);
            let repeats = match group.map(|group| &group.action) {
                Some(Action::Graph { launches, .. }) => *launches,
                Some(Action::Chunks(chunks)) if !is_cut => chunks.count,
                _ => 1,
            };
            Self {
                step,
                repeats,
                is_host_work: step.lane == Lane::Host && matches!(step.action, Action::HostWork { .. }),
            }
        };
        scenario.rows().filter(|(step, _)| step.action.takes_time()).map(piece).collect()
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let essence = |piece: &Self| (piece.step.units.unwrap_or(1), piece.repeats, piece.is_host_work);
        self.step.action == other.step.action && essence(self) == essence(other)
    }

    /// Each region, and whether it is written. Real code may write whatever it is given.
    fn accesses(&self) -> Vec<(&Region, bool)> {
        let only_read = match &self.step.action {
            Action::Copy { .. } | Action::Prefetch { .. } => 1,
            Action::Kernel(kernel) if let Body::Timed { reads, .. } = &kernel.body => reads.len(),
            _ => 0,
        };
        self.step
            .action
            .regions()
            .into_iter()
            .enumerate()
            .map(|(index, region)| (region, index >= only_read))
            .collect()
    }

    fn conflicts_with(&self, other: &Self, scenario: &Scenario) -> bool {
        let end = |region: &Region| region.offset.0 + scenario.bytes_in(region);
        let meet =
            |a: &Region, b: &Region| a.buffer == b.buffer && a.offset.0 < end(b) && b.offset.0 < end(a);
        let others = other.accesses();
        self.accesses()
            .iter()
            .any(|(a, writes)| others.iter().any(|(b, also)| (*writes || *also) && meet(a, b)))
    }
}

fn check_scenario(start: &Scenario, answer: &Scenario, ideal_units: bool) -> Result<(), Shortfall> {
    if let Some(problem) = answer.problems().first() {
        return Err(Shortfall::FaultyStep(problem.message.clone()));
    }
    let wanted = Piece::all(start, ideal_units);
    let given = Piece::all(answer, ideal_units);
    // Where each wanted piece is in the answer. Like pieces keep their order among themselves.
    let mut places: Vec<usize> = Vec::new();
    for piece in &wanted {
        let place = (0..given.len()).find(|place| given[*place].is_same_as(piece) && !places.contains(place));
        places.push(place.ok_or_else(|| Shortfall::MissingStep(start.label(piece.step)))?);
    }
    if let Some(extra) = (0..given.len()).find(|place| !places.contains(place)) {
        return Err(Shortfall::ExtraStep(answer.label(given[extra].step)));
    }
    if let Some(buffer) =
        start.buffers.iter().find(|old| !answer.buffer(old.id).is_some_and(|new| is_same_buffer(old, new)))
    {
        return Err(Shortfall::MissingBuffer(start.buffer_label(buffer)));
    }
    // Without a race, steps that share data run in their issue order.
    for (later, piece) in wanted.iter().enumerate() {
        let overtaken = |&earlier: &usize| {
            places[earlier] > places[later] && wanted[earlier].conflicts_with(piece, start)
        };
        if let Some(earlier) = (0..later).find(overtaken) {
            let first = start.label(wanted[earlier].step);
            let second = start.label(piece.step);
            return Err(Shortfall::Reordered { first, second });
        }
    }
    Ok(())
}

/// Pinning is the one change that is allowed.
fn is_same_buffer(old: &Buffer, new: &Buffer) -> bool {
    let kind = |buffer: &Buffer| {
        if buffer.memory == MemoryKind::Pageable { MemoryKind::Pinned } else { buffer.memory }
    };
    let essence = |buffer: &Buffer| (kind(buffer), buffer.size, buffer.gpu, buffer.contents, buffer.print);
    essence(old) == essence(new)
}

fn spellings(text: &str) -> Vec<String> {
    tokens(text).into_iter().map(|token| token.text).collect()
}

/// The tokens of each stretch between the marks. Each keeps its mark, with any remark beside it, as a comment.
fn locked_stretches(text: &str) -> impl Iterator<Item = Vec<String>> {
    let (open, close) = LOCK_MARKS;
    let stretch = move |rest: &str| spellings(&format!("{open}{}", rest.split(close).next().unwrap_or(rest)));
    text.split(open).skip(1).map(stretch).filter(|tokens| !tokens.is_empty())
}

/// The locked stretches of each file must come in order in one file of the answer. Comments do not count, so
/// an answer's own can neither lock nor unlock anything.
fn check_locked_code(start: &[SourceFile], answer: &[SourceFile]) -> Result<(), Shortfall> {
    let answer: Vec<Vec<String>> = answer.iter().map(|file| spellings(&file.text)).collect();
    let keeps = |mut tokens: &[String], original: &SourceFile| {
        locked_stretches(&original.text).all(|stretch| {
            let found = tokens.windows(stretch.len()).position(|window| window == stretch);
            found.map(|at| tokens = &tokens[at + stretch.len()..]).is_some()
        })
    };
    let is_kept = start.iter().all(|original| answer.iter().any(|tokens| keeps(tokens, original)));
    is_kept.then_some(()).ok_or(Shortfall::LockedCode)
}

/// For programs: as many threads of each kernel, and as many bytes each way, for as many units.
pub fn check_runs(start: &Trace, answer: &Trace) -> Result<(), Shortfall> {
    let of_answer = amounts_of_work(answer);
    amounts_of_work(start).into_iter().try_for_each(|(what, wanted)| {
        let done = of_answer.get(&what).copied().unwrap_or(0);
        if done < wanted { Err(Shortfall::LessWork { what, done, wanted }) } else { Ok(()) }
    })
}

fn amounts_of_work(trace: &Trace) -> BTreeMap<Amount, u128> {
    let mut amounts = BTreeMap::new();
    for operation in &trace.operations {
        let (load, size) = match operation.kind {
            OperationKind::Kernel { grid, block, .. } => {
                let threads = grid.into_iter().chain(block).map(u128::from).product::<u128>();
                (Load::Kernel(operation.label.clone()), threads)
            }
            OperationKind::Copy { direction: Direction::Upload, bytes, .. } => (Load::Uploads, bytes.into()),
            OperationKind::Copy { direction: Direction::Download, bytes, .. } => {
                (Load::Downloads, bytes.into())
            }
            _ => continue,
        };
        *amounts.entry(Amount::Size(load.clone())).or_default() += size;
        if trace.ideal_units && operation.ended.is_some() {
            *amounts.entry(Amount::Units(load)).or_default() +=
                u128::from(operation.alone / streamlanes_model::UNIT);
        }
    }
    amounts
}
