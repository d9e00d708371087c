//! Puts the operations in issue order, and gives each wait its record.

use super::{
    Mistake, Parsed,
    expression::Variables,
    operation::{Details, IssueOrder, Operation, Sheet},
    phrase::{self, Context},
    streams::{StreamName, Traits},
    tokens::{self, Token},
    vocabulary::Verb,
};
use crate::Lane;
use std::collections::HashMap;

pub fn arrange(sheet: &mut Sheet) -> Parsed<()> {
    match std::mem::take(&mut sheet.order) {
        IssueOrder::AsWritten => {}
        IssueOrder::LineFirst(line) => sheet.operations.sort_by_key(|operation| operation.line != line),
        IssueOrder::BreadthFirst => interleave(&mut sheet.operations),
        IssueOrder::Listed(names) => follow_list(sheet, &names)?,
    }
    add_missing_records(sheet)?;
    hold_early_waits(&mut sheet.operations)
}

/// Names are the same whatever their case and spaces.
pub fn same_name(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(' ', "");
    letters(one) == letters(other)
}

/// Whether `record` is one that `wait` could mean. A wait with no name takes any.
pub fn answers(record: &Operation, wait: &Operation) -> bool {
    record.verb == Verb::Record && (wait.name.is_empty() || same_name(&record.name, &wait.name))
}

pub fn is_wait(operation: &Operation) -> bool {
    operation.verb == Verb::Wait || operation.verb == Verb::Synchronize && !operation.name.is_empty()
}

/// The first of each row, then the second of each. What is in no row stays between them.
fn interleave(operations: &mut [Operation]) {
    for rows in operations.split_mut(|operation| !operation.in_row) {
        let mut counts = HashMap::<Lane, usize>::new();
        let mut placed: Vec<(usize, Operation)> = Vec::new();
        for operation in rows.iter() {
            let count = counts.entry(operation.lane).or_default();
            *count += 1;
            placed.push((*count, operation.clone()));
        }
        placed.sort_by_key(|(place, _)| *place);
        rows.iter_mut().zip(placed).for_each(|(slot, (_, operation))| *slot = operation);
    }
}

fn follow_list(sheet: &mut Sheet, mut names: &[Token]) -> Parsed<()> {
    let line = names[0].line;
    let mut left = std::mem::take(&mut sheet.operations);
    while let Some(first) = names.first() {
        if first.separates() {
            names = &names[1..];
            continue;
        }
        let context = Context { variables: &Variables::default(), streams: &sheet.streams, in_list: true };
        let phrase = phrase::read(names, &context)?;
        let is_it = |it: &Operation| {
            same_name(&it.name, &phrase.name()) && (it.verb == Verb::Wait) == (phrase.verb == Verb::Wait)
        };
        let found = left.iter().position(is_it).ok_or(Mistake::NotInAStream(phrase.name()).at(line))?;
        sheet.operations.push(Operation { in_row: false, ..left.remove(found) });
        names = &names[phrase.length..];
    }
    left.first().map_or(Ok(()), |missing| Err(Mistake::NotInTheOrder(missing.name.clone()).at(line)))
}

/// "wait for K1" needs a record after K1, and "wait for s1" one after that stream's work so far.
fn add_missing_records(sheet: &mut Sheet) -> Parsed<()> {
    let Sheet { operations, streams, .. } = sheet;
    let is_unanswered =
        |all: &[Operation], wait: &Operation| is_wait(wait) && !all.iter().any(|it| answers(it, wait));
    while let Some(at) = operations.iter().position(|wait| is_unanswered(operations, wait)) {
        let Operation { name, line, .. } = operations[at].clone();
        if name.is_empty() {
            return Err(Mistake::NoRecord.at(line));
        }
        let stream = StreamName::any(&tokens::of_line(&format!("\"{name}\""), line), &Variables::default());
        let spelled =
            StreamName::whole(&tokens::of_line(&name, line), &Variables::default()).unwrap_or(stream);
        let stream =
            streams.knows(&spelled).then(|| streams.id(&spelled, Traits::default(), line)).transpose()?;
        let is_named = |it: &Operation| !is_wait(it) && it.lane != Lane::Host && same_name(&it.name, &name);
        let is_in_stream = |it: &Operation| stream.map(Lane::Stream) == Some(it.lane);
        let source = (operations[..at].iter().rposition(is_named))
            .or_else(|| operations.iter().position(is_named))
            .or_else(|| operations[..at].iter().rposition(is_in_stream))
            .or_else(|| operations.iter().rposition(is_in_stream))
            .ok_or(Mistake::UnknownEvent(name.clone()).at(line))?;
        let record =
            Operation { verb: Verb::Record, name, details: Details::default(), ..operations[source].clone() };
        operations.insert(source + 1, record);
    }
    Ok(())
}

/// In CUDA, a wait that is issued before its record does nothing. A row means its wait, so the rest
/// of that row is issued once the record has been.
fn hold_early_waits(operations: &mut Vec<Operation>) -> Parsed<()> {
    let mut left = std::mem::take(operations);
    while !left.is_empty() {
        let mut held: Vec<Lane> = Vec::new();
        let next = left.iter().position(|operation| {
            let is_early =
                operation.in_row && is_wait(operation) && !operations.iter().any(|it| answers(it, operation));
            if is_early {
                held.push(operation.lane);
            }
            !held.contains(&operation.lane)
        });
        operations.push(left.remove(next.ok_or(Mistake::CircularWait.at(left[0].line))?));
    }
    Ok(())
}
