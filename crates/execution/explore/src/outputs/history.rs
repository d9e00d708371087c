//! One run as a graph of turns. Any order of the graph computes the same values as the run did.

use crate::happens_before::{HappensBefore, Node};
use crate::shadow::Shadow;
use std::rc::Rc;
use streamlanes_model::StackId;
use streamlanes_runtime::{Entry, Turn, Why};
use streamlanes_vm::{AccessKind, Site, Span};

/// Two footprints with more pairs of spans than this are taken to conflict.
pub const MOST_PAIRS: usize = 100_000;

#[derive(Clone, Default)]
pub struct Footprint(Rc<Vec<Access>>);

#[derive(Clone)]
pub struct Access {
    pub kind: AccessKind,
    pub span: Span,
    /// `None` for the use of something that is not memory, such as a lock.
    pub site: Option<Site>,
}

#[derive(Clone, Debug, Hash)]
pub enum Effect {
    HostPrint(String),
    DevicePrint(String),
    Flush,
}

/// A turn, or something that takes none, such as an event record.
#[derive(Default)]
pub struct Event {
    pub turn: Option<Turn>,
    /// An edge with no reason joins two turns that conflict.
    pub after: Vec<(Node, Option<Why>)>,
    pub footprint: Footprint,
    pub effects: Vec<Effect>,
    /// Where it first prints.
    pub stack: StackId,
}

#[derive(Default)]
pub struct History {
    pub events: Vec<Event>,
    pub order: HappensBefore,
    /// Turns that conflict, and that nothing else orders.
    pub races: Vec<(Node, Node)>,
    /// Roughly the memory that it takes.
    pub bytes: usize,
    pub has_lost_prints: bool,
    pub is_timed: bool,
    /// The event of each step, and that of the latest turn.
    step_events: Vec<Node>,
    turn: Node,
    /// The events before this one are in `order`.
    ordered: usize,
    shadow: Shadow<(Node, AccessKind)>,
}

fn conflict(a: AccessKind, b: AccessKind) -> bool {
    (a.writes() || b.writes()) && (a, b) != (AccessKind::Add, AccessKind::Add)
}

impl Footprint {
    pub fn accesses(&self) -> &[Access] {
        &self.0
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        let meets = |own: &Access| {
            other
                .0
                .iter()
                .any(|other| conflict(own.kind, other.kind) && own.span.intersection(&other.span).is_some())
        };
        self.0.len().saturating_mul(other.0.len()) > MOST_PAIRS || self.0.iter().any(meets)
    }

    /// Whether it has volatile accesses or atomics whose order matters.
    pub fn communicates(&self) -> bool {
        self.0.iter().any(|Access { kind, .. }| kind.is_ordered() && *kind != AccessKind::Add)
    }
}

impl History {
    pub fn work(&self) -> u64 {
        20 * (self.shadow.work + self.order.size) + 500 * self.events.len() as u64
    }

    pub fn add(&mut self, entry: Entry) {
        let turn = self.turn as usize;
        match entry {
            Entry::Turn(turn) => {
                self.settle();
                self.bytes += 1000 + 2 * size_of_val(&turn.enabled[..]);
                self.turn = self.events.len() as Node;
                self.events.push(Event { turn: Some(turn), ..Event::default() });
            }
            Entry::Step { after, in_turn, .. } => {
                let event = if in_turn { self.turn } else { self.events.len() as Node };
                self.events.resize_with(self.events.len().max(event as usize + 1), Event::default);
                let edges = after.iter().map(|link| (self.step_events[link.step as usize], Some(link.why)));
                self.events[event as usize].after.extend(edges.filter(|&(earlier, _)| earlier < event));
                self.step_events.push(event);
            }
            Entry::Touches { step, touches, .. } => {
                let footprint =
                    Rc::make_mut(&mut self.events[self.step_events[step as usize] as usize].footprint.0);
                for touch in touches {
                    self.bytes += touch
                        .spans
                        .iter()
                        .map(|span| if span.mask.is_some() { 600 } else { 100 })
                        .sum::<usize>();
                    footprint.extend(touch.spans.into_iter().map(|span| Access {
                        kind: touch.kind,
                        span,
                        site: Some(touch.site),
                    }));
                }
            }
            Entry::Claim(kind, span) => {
                Rc::make_mut(&mut self.events[turn].footprint.0).push(Access { kind, span, site: None })
            }
            Entry::Print { text, on_device, stack } => {
                let event = &mut self.events[turn];
                event.stack = if event.stack == 0 { stack } else { event.stack };
                match (event.effects.last_mut(), on_device) {
                    (Some(Effect::DevicePrint(earlier)), true)
                    | (Some(Effect::HostPrint(earlier)), false) => *earlier += &text,
                    (_, true) => event.effects.push(Effect::DevicePrint(text)),
                    (_, false) => event.effects.push(Effect::HostPrint(text)),
                }
            }
            Entry::Flush => self.events[turn].effects.push(Effect::Flush),
            Entry::LostPrints => self.has_lost_prints = true,
            Entry::Timed => self.is_timed = true,
            Entry::Settled(_) => {}
        }
    }

    /// Orders the events that are complete, which at the start of a turn are all.
    pub fn settle(&mut self) {
        while let Some(event) = self.events.get_mut(self.ordered) {
            let node = self.ordered as Node;
            let mut conflicts = Vec::new();
            self.ordered += 1;
            for Access { kind, span, .. } in event.footprint.0.iter() {
                self.shadow.visit(
                    span,
                    |(_, old)| conflict(*old, *kind),
                    |(earlier, _), _| conflicts.push(*earlier),
                );
            }
            conflicts.sort_unstable();
            conflicts.dedup();
            event.after.dedup_by_key(|edge| edge.0);
            for earlier in conflicts.into_iter().rev() {
                if !event.after.iter().any(|&(other, _)| self.order.reaches(earlier, other)) {
                    event.after.push((earlier, None));
                    self.races.push((earlier, node));
                }
            }
            self.order.add(&event.after.iter().map(|edge| edge.0).collect::<Vec<_>>());
            for Access { kind, span, .. } in event.footprint.0.iter() {
                let replaces = |&(earlier, old): &(Node, AccessKind)| match kind {
                    AccessKind::Add => old == AccessKind::Add && self.order.reaches(earlier, node),
                    _ => kind.writes() || !old.writes() && self.order.reaches(earlier, node),
                };
                self.shadow.record(span, Some((node, *kind)), replaces);
            }
        }
    }

    pub fn turns(&self) -> impl Iterator<Item = (Node, &Turn)> {
        (0..).zip(&self.events).filter_map(|(node, event)| Some((node, event.turn.as_ref()?)))
    }
}
