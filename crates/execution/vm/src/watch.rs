//! An optional record of exactly which bytes are read and written, and from where in the program.

mod bytes;
mod parties;

use std::ops::Range;

use rustc_hash::FxHashMap;
use streamlanes_ir::{Atomic, LocationId, Type};

pub use bytes::{ByteMask, MASK_BYTES, Span};
pub use parties::Party;

use crate::code::{Kind, Op, ZERO};
use bytes::ByteSet;

const SLOTS: usize = 1024;
/// Deep recursion is told apart by its innermost calls.
const MOST_CALLERS: usize = 12;
/// A run that keeps alternating between plain and ordered accesses is cut only this often. What
/// is left counts as one stretch, which can hide a race but never invents one.
const MOST_CUTS: usize = 16;
/// No context has this number.
const NO_CONTEXT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    Write,
    /// A volatile read, or the reading half of an atomic whose result is used.
    Observe,
    /// A volatile write, an exchange, or the writing half of such an atomic.
    Signal,
    /// Any other atomic whose result is not used, so that it sees nothing.
    Update,
    /// Such an atomic that adds integers: their order does not matter.
    Add,
}

impl AccessKind {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::Observe)
    }

    /// Whether it is volatile or atomic.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }

    /// What a load, a store or an atomic does.
    pub(crate) fn of(op: &Op) -> &'static [Self] {
        match op.kind {
            Kind::Load(addressing) if addressing.volatile => &[Self::Observe],
            Kind::Store(addressing) if addressing.volatile => &[Self::Signal],
            Kind::Load(_) => &[Self::Read],
            Kind::Store(_) => &[Self::Write],
            Kind::Atomic(..) if op.result != ZERO => &[Self::Observe, Self::Signal],
            Kind::Atomic(Atomic::Exchange | Atomic::CompareAndSwap, ..) => &[Self::Signal],
            Kind::Atomic(Atomic::Add, Type::I32 | Type::I64, _) => &[Self::Add],
            Kind::Atomic(..) => &[Self::Update],
            _ => &[],
        }
    }
}

/// A place in the program and the calls that led there. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    context: u32,
    location: LocationId,
}

impl Site {
    pub fn location(self) -> LocationId {
        self.location
    }
}

/// The bytes that one place touched in one way.
#[derive(Clone, Debug)]
pub struct Touch {
    pub kind: AccessKind,
    pub site: Site,
    pub spans: Vec<Span>,
    /// Those of its first access, if nothing in the stretch had written any of them by then.
    pub first: Option<Span>,
}

/// The blocks that C functions have handed out with no values in them, and those that they took back.
#[derive(Default)]
pub struct Allocations {
    pub uninitialized: Vec<(Span, Site)>,
    pub freed: Vec<Span>,
}

/// A [`Touch`] while it grows.
struct OpenTouch {
    kind: AccessKind,
    site: Site,
    bytes: ByteSet,
    first: Option<Span>,
}

/// Accesses that count as coming in this order: ordered reads, plain accesses, ordered writes.
#[derive(Clone)]
pub struct Stretch {
    pub party: Party,
    pub touches: Vec<Touch>,
}

/// The bytes that a place has touched most lately. Most accesses only lengthen them.
#[derive(Clone, Copy, Default)]
struct Slot {
    tag: u64,
    start: u64,
    length: u64,
    set: usize,
}

pub struct Watch {
    slots: Box<[Slot; SLOTS]>,
    used_slots: Vec<usize>,
    sets: Vec<OpenTouch>,
    set_numbers: FxHashMap<u64, usize>,
    stretches: Vec<Stretch>,
    /// Whose accesses the open stretch holds, and the block that is running.
    party: Party,
    block: Option<parties::RunningBlock>,
    has_plain: bool,
    has_signalled: bool,
    pub allocations: Allocations,

    /// Each list of callers, innermost first. The first stands for no place at all.
    contexts: Vec<Vec<LocationId>>,
    context_numbers: FxHashMap<Vec<LocationId>, u32>,
    context: u32,
    /// The context, unless the next plain access has to start a new stretch.
    quick_context: u32,
    /// Where the host has called the C function that is running.
    call: LocationId,
    /// Where the running block's shared memory counts as lying, if that is watched too.
    pub shared_base: Option<u64>,
}

impl Default for Watch {
    fn default() -> Self {
        Self {
            slots: Box::new([Slot::default(); SLOTS]),
            used_slots: Vec::new(),
            sets: Vec::new(),
            set_numbers: FxHashMap::default(),
            stretches: Vec::new(),
            party: Party::Common,
            block: None,
            has_plain: false,
            has_signalled: false,
            allocations: Allocations::default(),
            contexts: vec![Vec::new(), Vec::new()],
            context_numbers: FxHashMap::from_iter([(Vec::new(), 1)]),
            context: 1,
            quick_context: 1,
            call: LocationId::default(),
            shared_base: None,
        }
    }
}

impl Watch {
    /// What has been touched since the last call.
    pub fn take(&mut self) -> Vec<Stretch> {
        self.cut();
        self.party = Party::Common;
        std::mem::take(&mut self.stretches)
    }

    /// What [`Self::take`] would give.
    pub fn peek(&mut self) -> &[Stretch] {
        self.cut();
        &self.stretches
    }

    /// Records these as made again.
    pub fn repeat(&mut self, stretches: Vec<Stretch>) {
        self.cut();
        self.stretches.extend(stretches);
    }

    /// The place and its callers, innermost first.
    pub fn stack(&self, site: Site) -> Vec<LocationId> {
        let callers = self.contexts[site.context as usize].iter().copied();
        Some(site.location).filter(|_| site.context != 0).into_iter().chain(callers).collect()
    }

    /// Records an access by the C function that the host has called last.
    pub fn note_in_call(&mut self, address: u64, bytes: u64, write: bool) {
        self.note(self.call, if write { AccessKind::Write } else { AccessKind::Read }, address, bytes);
    }

    /// The C function that is running has handed out these bytes with no values in them.
    pub fn note_uninitialized(&mut self, address: u64, bytes: u64) {
        let site = Site { context: self.context, location: self.call };
        self.allocations.uninitialized.push((Span::new(address, bytes), site));
    }

    pub(crate) fn set_call(&mut self, location: LocationId) {
        self.call = location;
    }

    pub(crate) fn set_callers(&mut self, callers: impl Iterator<Item = LocationId> + Clone) {
        let callers = callers.take(MOST_CALLERS);
        if callers.clone().eq(self.contexts[self.context as usize].iter().copied()) {
            return;
        }
        let mut list = [LocationId::default(); MOST_CALLERS];
        let mut length = 0;
        for caller in callers {
            list[length] = caller;
            length += 1;
        }
        self.context = self.context_numbers.get(&list[..length]).copied().unwrap_or_else(|| {
            self.context_numbers.insert(list[..length].to_vec(), self.contexts.len() as u32);
            self.contexts.push(list[..length].to_vec());
            self.contexts.len() as u32 - 1
        });
        if self.quick_context != NO_CONTEXT {
            self.quick_context = self.context;
        }
    }

    #[inline(always)]
    pub(crate) fn note(&mut self, location: LocationId, kind: AccessKind, address: u64, bytes: u64) {
        let key = key(location, kind);
        let slot = &mut self.slots[key as usize % SLOTS];
        let offset = address.wrapping_sub(slot.start);
        if !kind.is_ordered() && slot.tag == tag(self.quick_context, key) && offset <= slot.length {
            slot.length = slot.length.max(offset.saturating_add(bytes));
        } else {
            self.note_elsewhere(location, kind, address, bytes);
        }
    }

    /// Records accesses of one size that one place makes at once.
    pub(crate) fn note_each(
        &mut self,
        location: LocationId,
        kind: AccessKind,
        addresses: impl Iterator<Item = u64>,
        bytes: u64,
    ) {
        let mut addresses = addresses.peekable();
        let Some(&first) = addresses.peek() else { return };
        self.bytes_of(location, kind, first, bytes).insert_each(addresses, bytes);
    }

    /// The set for this access and the others that the same place makes with it.
    #[inline]
    pub(crate) fn bytes_of(
        &mut self,
        location: LocationId,
        kind: AccessKind,
        address: u64,
        bytes: u64,
    ) -> &mut ByteSet {
        let key = key(location, kind);
        if kind.is_ordered() || self.slots[key as usize % SLOTS].tag != tag(self.quick_context, key) {
            self.note_elsewhere(location, kind, address, bytes);
        }
        &mut self.sets[self.slots[key as usize % SLOTS].set].bytes
    }

    /// As [`Self::note_each`] for offsets from `start`, and quicker where they follow one another or stay the
    /// same. Gives some of their bytes.
    #[inline]
    pub(crate) fn note_list(
        &mut self,
        location: LocationId,
        kind: AccessKind,
        start: u64,
        offsets: &[u32],
        bytes: u64,
    ) -> Range<u64> {
        let [first, rest @ ..] = offsets else { return start..start };
        let address = start + u64::from(*first);
        let step = rest.first().map_or(0, |it| it.wrapping_sub(*first));
        let misfits = |all, (next, last): (&u32, &u32)| all | next.wrapping_sub(*last) ^ step;
        if u64::from(step) <= bytes && rest.iter().zip(offsets).fold(0, misfits) == 0 {
            let length = u64::from(step) * rest.len() as u64 + bytes;
            self.note(location, kind, address, length);
            return address..address + length;
        }
        self.bytes_of(location, kind, address, bytes).insert_elements(start, offsets, bytes);
        address..address + bytes
    }

    /// A range that holds these bytes, which have just been noted, and only others that the place has touched.
    #[inline]
    pub(crate) fn held_around(
        &mut self,
        location: LocationId,
        kind: AccessKind,
        bytes: Range<u64>,
    ) -> Range<u64> {
        self.sets[self.slots[key(location, kind) as usize % SLOTS].set].bytes.held_around(bytes)
    }

    /// While this stays the same, an access that is like an earlier one may be noted late.
    #[inline]
    pub(crate) fn order(&self) -> (usize, bool, bool) {
        (self.stretches.len(), self.has_plain, self.has_signalled)
    }

    #[inline(never)]
    fn note_elsewhere(&mut self, location: LocationId, kind: AccessKind, address: u64, bytes: u64) {
        self.keep_order(kind);
        let key = key(location, kind);
        let index = key as usize % SLOTS;
        let tag = tag(self.context, key);
        let slot = &mut self.slots[index];
        match slot.tag {
            0 => self.used_slots.push(index),
            _ => self.sets[slot.set].bytes.insert(slot.start, slot.length),
        }
        if slot.tag != tag {
            let known = self.set_numbers.get(&tag).copied();
            self.slots[index].set =
                known.unwrap_or_else(|| self.open_touch(location, kind, Span::new(address, bytes)));
        }
        let slot = &mut self.slots[index];
        slot.tag = tag;
        slot.start = address;
        slot.length = bytes;
    }

    fn open_touch(&mut self, location: LocationId, kind: AccessKind, first: Span) -> usize {
        let in_slots = self.used_slots.iter().map(|&index| &self.slots[index]).filter(|slot| slot.tag != 0);
        let mut latest_writes = in_slots.filter(|slot| self.sets[slot.set].kind.writes());
        let is_untouched = kind != AccessKind::Write
            && !latest_writes
                .any(|slot| slot.start < first.end && first.start < slot.start.saturating_add(slot.length))
            && !self.sets.iter().any(|set| set.kind.writes() && set.bytes.may_meet(&first));
        let site = Site { context: self.context, location };
        self.sets.push(OpenTouch {
            kind,
            site,
            bytes: ByteSet::default(),
            first: is_untouched.then_some(first),
        });
        self.set_numbers.insert(tag(self.context, key(location, kind)), self.sets.len() - 1);
        self.sets.len() - 1
    }

    /// Starts a new stretch where this access would break the order that a stretch stands for.
    #[inline]
    fn keep_order(&mut self, kind: AccessKind) {
        if kind == AccessKind::Observe {
            self.inform_block();
        }
        let breaks = match kind {
            AccessKind::Read | AccessKind::Write => self.has_signalled,
            AccessKind::Observe => self.has_plain,
            _ => false,
        };
        if breaks && self.stretches.len() < MOST_CUTS {
            self.cut();
        }
        self.has_plain |= !kind.is_ordered();
        if kind.is_ordered() && kind.writes() && self.stretches.len() < MOST_CUTS {
            self.has_signalled = true;
            self.quick_context = NO_CONTEXT;
        }
    }

    fn cut(&mut self) {
        self.has_plain = false;
        self.has_signalled = false;
        self.quick_context = self.context;
        if self.sets.is_empty() {
            return;
        }
        for index in self.used_slots.drain(..) {
            let slot = std::mem::take(&mut self.slots[index]);
            self.sets[slot.set].bytes.insert(slot.start, slot.length);
        }
        self.set_numbers.clear();
        let touches = self.sets.drain(..).map(|OpenTouch { kind, site, bytes, first }| Touch {
            kind,
            site,
            spans: bytes.into_spans(),
            first,
        });
        self.stretches.push(Stretch { party: self.party, touches: touches.collect() });
    }
}

#[inline(always)]
fn key(location: LocationId, kind: AccessKind) -> u32 {
    location.0.wrapping_mul(7).wrapping_add(kind as u32)
}

#[inline(always)]
fn tag(context: u32, key: u32) -> u64 {
    u64::from(context) << 32 | u64::from(key)
}

#[cfg(test)]
mod tests {
    use super::AccessKind::*;
    use super::*;

    fn kinds_of_stretches(accesses: &[AccessKind]) -> Vec<Vec<AccessKind>> {
        let mut watch = Watch::default();
        accesses.iter().for_each(|&kind| watch.note(LocationId(1), kind, 64, 4));
        watch.take().iter().map(|stretch| stretch.touches.iter().map(|touch| touch.kind).collect()).collect()
    }

    #[test]
    fn scattered_lanes_touch_the_same_bytes_together_as_one_by_one() {
        let addresses = || (0..3000_u64).map(|lane| lane * lane * 62 % 2_000_003);
        let [mut together, mut apart] = [Watch::default(), Watch::default()];
        together.note_each(LocationId(1), Write, addresses(), 4);
        addresses().for_each(|address| apart.note(LocationId(1), Write, address, 4));
        let [together, apart] = [together, apart].map(|mut watch| watch.take()[0].touches[0].spans.clone());
        for address in addresses().flat_map(|address| [address, address + 3, address + 4]) {
            let holds =
                |spans: &[Span]| spans.iter().any(|span| span.intersection(&Span::new(address, 1)).is_some());
            assert_eq!(holds(&together), holds(&apart), "{address}");
        }
    }

    #[test]
    fn a_handshake_in_its_proper_order_is_one_stretch() {
        assert_eq!(kinds_of_stretches(&[Observe, Read, Write, Signal]), [[Observe, Read, Write, Signal]]);
    }

    #[test]
    fn plain_accesses_outside_a_handshake_are_kept_apart_from_it() {
        let stretches = kinds_of_stretches(&[Write, Observe, Write, Signal, Write]);
        assert_eq!(stretches, [vec![Write], vec![Observe, Write, Signal], vec![Write]]);
    }
}
