//! Finds the unrolled loops that a chunk group can stand for, so that the builder shows them as loops.

use super::{operation::Operation, vocabulary::Verb};
use crate::{Lane, StreamId};

pub struct Folded {
    pub count: u32,
    /// Its chunks take these in turn.
    pub streams: Vec<StreamId>,
    /// One round, named by pattern and with [`Lane::Chunk`] for the round's stream.
    pub operations: Vec<Operation>,
}

pub fn same_loop(one: &Operation, other: &Operation) -> bool {
    one.repeat.as_ref().zip(other.repeat.as_ref()).is_some_and(|(one, other)| one.group == other.group)
}

/// `None` unless every round does the same, each in one stream.
pub fn fold(operations: &[Operation]) -> Option<Folded> {
    let round_of = |operation: &Operation| operation.repeat.as_ref().map(|repeat| repeat.round);
    let rounds: Vec<&[Operation]> =
        operations.chunk_by(|one, other| round_of(one) == round_of(other)).collect();
    let in_order = rounds.iter().enumerate().all(|(number, round)| round_of(&round[0]) == Some(number));
    let mut streams = Vec::new();
    let mut shapes = Vec::new();
    for round in rounds.iter().filter(|_| in_order && rounds.len() > 1) {
        let Lane::Stream(stream) = round.iter().map(|it| it.lane).find(|lane| *lane != Lane::Host)? else {
            return None;
        };
        streams.push(stream);
        shapes.push(round.iter().map(|operation| shape(operation, stream)).collect::<Option<Vec<_>>>()?);
    }
    let first = shapes.first()?;
    let period =
        (1..=streams.len()).find(|period| streams.iter().zip(&streams[*period..]).all(|(a, b)| a == b))?;
    streams.truncate(period);
    let is_alike = shapes.iter().all(|shape| shape == first);
    is_alike.then(|| Folded { count: rounds.len() as u32, streams, operations: first.clone() })
}

fn shape(operation: &Operation, stream: StreamId) -> Option<Operation> {
    if matches!(operation.verb, Verb::Record | Verb::PeerAccess) || super::order::is_wait(operation) {
        return None;
    }
    let lane = match operation.lane {
        Lane::Stream(id) if id != stream => return None,
        Lane::Host => Lane::Host,
        _ => Lane::Chunk,
    };
    let name = operation.repeat.as_ref()?.pattern.clone()?;
    Some(Operation { name, lane, repeat: None, ..operation.clone() })
}
