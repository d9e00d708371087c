//! The loads and stores of a region: which a compiler drops, which it widens, and which are in flight together.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::facts::{Origin, Place};
use super::price::Price;
use super::schedule::{Moment, Schedule, Value};
use crate::code::{Addressing, Kind, Op, ZERO};

/// The bytes that one instruction can move for a thread.
pub(crate) const WIDEST: u32 = 16;
/// The registers that a compiler gives to loads in flight, and in a loop that needs some for other things.
const MOST_IN_FLIGHT: u32 = 16;
const IN_FLIGHT_IN_LOOP: u32 = 12;
/// Cycles for a load from shared memory. A wait for global memory stands for as long, until it is known where
/// the data is.
pub(super) const NEAR_LOAD: f64 = 26.0;
/// Earlier accesses are forgotten past this many, which bounds the search.
const MOST_REMEMBERED: usize = 128;

/// How often one operation takes an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Requests {
    pub narrow: f64,
    /// Likewise if neighbouring accesses are joined, and the bytes of all those instructions.
    pub wide: f64,
    pub wide_bytes: f64,
}

#[derive(Clone, Copy)]
struct Access {
    origin: Origin,
    address: Value,
    size: i64,
}

impl Access {
    fn may_overlap(&self, other: &Self, is_restricted: bool) -> bool {
        let a = self.origin;
        let b = other.origin;
        if self.address.node == other.address.node {
            let distance = other.address.offset.wrapping_sub(self.address.offset);
            return a.place == b.place && distance < self.size && distance > -other.size;
        }
        let are_apart = a.id != b.id && a.id != 0 && b.id != 0 && (is_restricted || a.place == Place::Shared);
        a.place == b.place && !are_apart
    }
}

#[derive(Default)]
pub(super) struct Accesses {
    /// What memory is known to hold.
    known: Vec<(Access, Value)>,
    stores: Vec<(Access, Moment)>,
    /// The wide accesses, by their address and whether they write: the operation that leads each, and its end.
    wide: FxHashMap<(Value, bool), ([usize; 2], Moment)>,
    /// By segment and operation.
    pub requests: BTreeMap<[usize; 2], Requests>,
    /// For each wait, its loads, and the registers that they fill.
    pub rounds: Vec<(Vec<[usize; 2]>, u32)>,
}

impl Accesses {
    pub fn restart(&mut self) {
        self.stores.clear();
        self.wide.values_mut().for_each(|(_, end)| *end = Moment::default());
        self.requests.clear();
        self.rounds.clear();
    }
}

impl Schedule<'_> {
    /// Puts a load in the first wait that it can join.
    fn wait(&mut self, place: [usize; 2], start: Moment, registers: u32) -> Moment {
        let most =
            if self.repeated.is_some_and(|it| !it.is_tiny) { IN_FLIGHT_IN_LOOP } else { MOST_IN_FLIGHT };
        let rounds = &mut self.accesses.rounds;
        let has_registers = |round: &usize| rounds.get(*round).is_none_or(|it| it.1 + registers <= most);
        let round = (start.round..).find(has_registers).unwrap_or(start.round);
        if rounds.len() <= round {
            rounds.resize(round + 1, Default::default());
        }
        rounds[round].0.push(place);
        rounds[round].1 += registers;
        Moment { round: round + 1, cycle: start.cycle.max(round as f64 * NEAR_LOAD) + NEAR_LOAD }
    }

    pub(super) fn access(&mut self, op: &Op, place: [usize; 2], [base, index, stored]: [Value; 3]) -> Value {
        let Some(addressing) = op.addressing() else { return self.copy(op, place, [base, index]) };
        let origin = self.facts.registers[op.arguments[0]].origin;
        let (address, start) = self.address(base, index, addressing.scale);
        let address = Value { offset: address.offset.wrapping_add(addressing.offset as i64), ..address };
        let access = Access { origin, address, size: addressing.size.into() };
        let mut start = start.later(self.predicate.unwrap_or_default());
        let loads = !matches!(op.kind, Kind::Store(_));
        let stores = !matches!(op.kind, Kind::Load(_));
        if stores {
            start = start.later(self.operand(stored));
        }
        let is_same = |it: &&(Access, Value)| it.0.address == address && it.0.size == access.size;
        if let Some(&(_, value)) =
            self.accesses.known.iter().find(is_same).filter(|_| !stores && !addressing.volatile)
        {
            return value;
        }
        let is_restricted = self.facts.is_restricted;
        if loads {
            let earlier = self.accesses.stores.iter().filter(|it| it.0.may_overlap(&access, is_restricted));
            start = earlier.fold(start, |start, store| start.later(store.1));
        }
        let end = if self.is_in_register(op, origin) {
            start
        } else {
            self.request(op, place, addressing, access, start)
        };
        let value = if loads { self.fresh(end) } else { stored };
        let Accesses { known, stores: earlier, wide, .. } = &mut self.accesses;
        if stores {
            known.retain(|it| !it.0.may_overlap(&access, is_restricted));
            wide.retain(|&(address, writes), _| {
                writes || !Access { address, ..access }.may_overlap(&access, true)
            });
            earlier.push((access, start));
        }
        known.extend((!addressing.volatile && self.predicate.is_none()).then_some((access, value)));
        known.drain(..known.len().saturating_sub(MOST_REMEMBERED));
        earlier.drain(..earlier.len().saturating_sub(MOST_REMEMBERED));
        value
    }

    /// A constant at a fixed place is an operand, and so is an element of a local array whose index unrolling fixes.
    fn is_in_register(&self, op: &Op, origin: Origin) -> bool {
        let [base, index] = [0, 1].map(|at| self.facts.registers[op.arguments[at]]);
        let is_unrolled = self.repeated.is_some_and(|it| it.is_fixed) && !base.varies && !index.varies;
        let is_fixed = op.arguments[1] == ZERO && base.writes <= 1 && !base.varies;
        matches!(origin.place, Place::Local | Place::Constant) && (is_fixed || is_unrolled)
    }

    /// Gives the moment at which what it loads is there.
    fn request(
        &mut self,
        op: &Op,
        place: [usize; 2],
        addressing: Addressing,
        access: Access,
        start: Moment,
    ) -> Moment {
        let size = u32::from(addressing.size);
        let writes = !matches!(op.kind, Kind::Load(_));
        // In global memory, only a vector type is known to be aligned.
        let width = match access.origin.place {
            _ if addressing.volatile => size,
            Place::Global if addressing.scale.is_power_of_two() => addressing.scale.clamp(size, WIDEST),
            Place::Global | Place::Local => size,
            Place::Shared | Place::Constant => WIDEST,
        };
        self.accesses.requests.entry(place).or_default().narrow += 1.0;
        let group = (Value { offset: access.address.offset & -i64::from(width), ..access.address }, writes);
        if let Some(&(leader, end)) = self.accesses.wide.get(&group).filter(|_| width > size) {
            self.accesses.requests.entry(leader).or_default().wide_bytes += f64::from(size);
            self.end = self.end.later(start);
            return end;
        }
        let requests = self.accesses.requests.entry(place).or_default();
        requests.wide += 1.0;
        requests.wide_bytes += f64::from(size);
        let start = self.pay(Price::new(1.0, 0.0), start);
        let end = match access.origin.place {
            _ if op.result == ZERO => start,
            Place::Global => self.wait(place, start, width.div_ceil(4)),
            _ => start.after(NEAR_LOAD),
        };
        self.accesses.wide.insert(group, (place, end));
        end
    }

    /// `memcpy` and `memset`, mostly of a struct.
    fn copy(&mut self, op: &Op, place: [usize; 2], [to, from]: [Value; 2]) -> Value {
        let bytes = self.facts.draft.constants[op.arguments[2]].unwrap_or(WIDEST.into());
        let pieces = (bytes / piece_of(bytes)) as f64;
        let [target, source] = [0, 1].map(|at| self.facts.registers[op.arguments[at]].origin.place);
        let mut end = self.ready(to).later(self.ready(from));
        if op.kind == Kind::Copy && matches!(source, Place::Global | Place::Shared) {
            end = self.pay(Price::new(pieces, 0.0), end);
            let registers = bytes.div_ceil(4).min(MOST_IN_FLIGHT.into()) as u32;
            end =
                if source == Place::Global { self.wait(place, end, registers) } else { end.after(NEAR_LOAD) };
        }
        self.pay(Price::new(if target == Place::Local { 0.0 } else { pieces }, 0.0), end);
        let requests = self.accesses.requests.entry(place).or_default();
        requests.narrow += 1.0;
        requests.wide += 1.0;
        self.accesses.known.retain(|it| it.0.origin.place != target);
        Value::default()
    }
}

/// The bytes that each instruction of a copy of so many moves.
pub(crate) fn piece_of(bytes: u64) -> u64 {
    let piece = 1 << bytes.trailing_zeros().min(WIDEST.ilog2());
    if bytes.is_power_of_two() { piece } else { piece.min(4) }
}
