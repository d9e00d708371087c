//! The right answer to a question.

use streamlanes_analysis::Relation;
use streamlanes_lessons::{Ask, Key, Lesson, MarkingError, words};
use streamlanes_model::{Ending, Fact, Operation, OperationId, Time, Trace};
use streamlanes_scenario::Document;

use crate::evidence::{Evidence, all_outputs};

/// How far a prediction of real time may be off.
const TOLERANCE: f64 = 0.2;

/// `Err` says why the lesson's question has no answer.
pub fn key(lesson: &Lesson) -> Result<Key, MarkingError> {
    let question = lesson.question().ok_or(MarkingError::NoQuestion)?;
    let document = &lesson.document;
    let count = |count: usize| Key::Number { value: count as f64, tolerance: 0.0 };
    Ok(match &question.ask {
        Ask::Choice { right, .. } => Key::Picked(vec![*right]),
        Ask::Time => {
            let value = Evidence::of(document)?.total_time().ok_or(MarkingError::Unfinished)?;
            Key::Number {
                value,
                tolerance: if document.settings.ideal_units { 0.01 } else { value * TOLERANCE },
            }
        }
        Ask::Order(labels) => start_order(&Evidence::of(document)?.trace, labels)?,
        Ask::Overlaps(pairs) => {
            let trace = Evidence::of(document)?.trace;
            let overlaps: Vec<bool> =
                pairs.iter().map(|(a, b)| overlap(&trace, a, b)).collect::<Result<_, _>>()?;
            picked(&overlaps, |&overlaps| overlaps)
        }
        Ask::Prints(lines) => {
            let output = Evidence::of(document)?.trace.stdout();
            picked(lines, |line| output.lines().any(|printed| words(printed) == words(line)))
        }
        Ask::Possible(texts) => {
            let outputs = all_outputs(document)?.outputs;
            picked(texts, |text| outputs.iter().any(|output| words(&output.text) == words(text)))
        }
        Ask::OutputCount => count(all_outputs(document)?.outputs.len()),
        Ask::OrderCount => match all_outputs(document)? {
            outputs if outputs.orders_complete => count(outputs.orders.len()),
            _ => return Err(MarkingError::TooManyOrders),
        },
        Ask::Outcome => Key::Picked(vec![outcome(&Evidence::of(document)?)]),
        Ask::Schedule { operations, output } => schedule(document, operations, output)?,
    })
}

fn picked<T>(choices: &[T], is_right: impl Fn(&T) -> bool) -> Key {
    Key::Picked((0..choices.len()).filter(|&place| is_right(&choices[place])).collect())
}

/// A place in [`streamlanes_lessons::OUTCOMES`].
fn outcome(evidence: &Evidence) -> usize {
    match evidence.errors.as_slice() {
        _ if evidence.trace.ending == Ending::Deadlock => 2,
        [] => 0,
        errors
            if errors
                .iter()
                .all(|error| matches!(error.finding.fact, Fact::Race(_) | Fact::KernelRace(_))) =>
        {
            1
        }
        _ => 3,
    }
}

fn labelled<'a>(trace: &'a Trace, label: &str) -> Result<Vec<(OperationId, &'a Operation)>, MarkingError> {
    let found: Vec<_> =
        (0..).zip(&trace.operations).filter(|(_, operation)| operation.label == label.trim()).collect();
    if found.is_empty() { Err(MarkingError::UnknownOperation(label.into())) } else { Ok(found) }
}

fn only<'a>(trace: &'a Trace, label: &str) -> Result<(OperationId, &'a Operation), MarkingError> {
    match labelled(trace, label)?[..] {
        [one] => Ok(one),
        _ => Err(MarkingError::AmbiguousOperation(label.into())),
    }
}

fn overlap(trace: &Trace, a: &str, b: &str) -> Result<bool, MarkingError> {
    let spans = |label| -> Result<Vec<(OperationId, Time, Time)>, MarkingError> {
        let ran = |(id, operation): (_, &Operation)| {
            Some((id, operation.started?, operation.ended.unwrap_or(trace.end)))
        };
        Ok(labelled(trace, label)?.into_iter().filter_map(ran).collect())
    };
    let first = spans(a)?;
    let second = spans(b)?;
    Ok(first.iter().any(|a| second.iter().any(|b| a.0 != b.0 && a.1.max(b.1) < a.2.min(b.2))))
}

fn pairs_where(count: usize, holds: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
    (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|&(a, b)| holds(a, b)).collect()
}

fn start_order(trace: &Trace, labels: &[String]) -> Result<Key, MarkingError> {
    let start = |label: &String| {
        only(trace, label)?.1.started.ok_or_else(|| MarkingError::NeverStarts(label.clone()))
    };
    let starts: Vec<Time> = labels.iter().map(start).collect::<Result<_, _>>()?;
    let before = pairs_where(starts.len(), |a, b| starts[a] < starts[b]);
    Ok(Key::Order { before, prints: vec![String::new(); labels.len()], output: String::new() })
}

/// Each kernel prints what it does in any order only if the program has no race.
fn schedule(document: &Document, labels: &[String], output: &str) -> Result<Key, MarkingError> {
    let Evidence { trace, errors } = Evidence::of(document)?;
    if let Some(error) = errors.first() {
        return Err(MarkingError::FaultyProgram { finding: error.message.clone() });
    }
    let ids: Vec<OperationId> =
        labels.iter().map(|label| Ok(only(&trace, label)?.0)).collect::<Result<_, MarkingError>>()?;
    let printed_by = |&id: &OperationId| -> String {
        let pieces = trace.output.iter().filter(|piece| piece.kernel.is_some_and(|(kernel, _)| kernel == id));
        pieces.map(|piece| piece.text.as_str()).collect()
    };
    let prints = ids.iter().map(printed_by).collect();
    let analysis = streamlanes_engine::analyse(trace, &document.settings);
    let relations: Vec<Vec<Relation>> = ids.iter().map(|&id| analysis.relations(id)).collect();
    let before = pairs_where(ids.len(), |a, b| relations[b][ids[a] as usize] == Relation::Precedes);
    let key = Key::Order { before, prints, output: output.into() };
    key.solution().map(|_| key).ok_or_else(|| MarkingError::ImpossibleOutput(output.into()))
}
