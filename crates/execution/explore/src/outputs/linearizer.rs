//! Walks through the orders of one run's graph that print different things, without running anything.
//!
//! Silent events go as soon as they can, since their place changes nothing. Of events that look
//! alike only one is tried first, and a state that was reached before is not entered again.

use super::history::{Effect, History};
use crate::happens_before::Node;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

/// About 100 MB of remembered states. Past this the walk is slower, but still right.
const MOST_STATES: usize = 3_000_000;

/// How far the walk has come. Going back to a mark undoes all that came after.
#[derive(Clone, Copy, Default)]
struct Mark {
    events: usize,
    shown: usize,
    buffered: usize,
    /// Where in `buffered` the prints start that have not been flushed, and whether they must be.
    unflushed: usize,
    will_be_flushed: bool,
    /// Hashes of the events that are done, of what is shown, and of what is unflushed.
    state: [u64; 3],
}

struct Frame {
    mark: Mark,
    ready: Vec<Node>,
    tried: usize,
}

pub struct Linearizer {
    pub effects: Vec<Vec<Effect>>,
    next: Vec<Vec<Node>>,
    /// For each event, how many it still waits for.
    waiting: Vec<u32>,
    /// Events of one class can swap places, with all that only they lead to.
    classes: Vec<u64>,
    before_flush: Vec<bool>,
    /// If set, only orders that show exactly this are wanted.
    target: Option<String>,

    pub sequence: Vec<Node>,
    pub shown: String,
    buffered: String,
    mark: Mark,
    frames: Vec<Frame>,
    visited: FxHashSet<[u64; 3]>,
    has_started: bool,
    /// The most of the target that any order printed, and the events of that order.
    pub closest: Option<(usize, Vec<Node>)>,
}

pub enum Progress {
    /// `sequence` and `shown` hold a whole order.
    Found,
    Walking,
    Over,
}

/// SplitMix64's finalizer.
fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

fn extend_hash(hash: u64, text: &str) -> u64 {
    text.bytes().fold(hash, |hash, byte| mix(hash.wrapping_add(u64::from(byte) + 1)))
}

impl Linearizer {
    /// `effects` has a list for each event of the history.
    pub fn new(history: &History, effects: Vec<Vec<Effect>>, target: Option<String>) -> Self {
        let count = effects.len();
        let mut next = vec![Vec::new(); count];
        let mut waiting = vec![0; count];
        for (node, event) in history.events.iter().enumerate() {
            for &(earlier, _) in &event.after {
                if next[earlier as usize].last() != Some(&(node as Node)) {
                    next[earlier as usize].push(node as Node);
                    waiting[node] += 1;
                }
            }
        }
        let mut classes = vec![0; count];
        let mut before_flush = vec![false; count];
        for node in (0..count).rev() {
            let later = || next[node].iter().map(|&later| later as usize);
            let shapes =
                later().map(|later| mix(if waiting[later] == 1 { classes[later] } else { later as u64 }));
            classes[node] = mix(FxBuildHasher.hash_one((&effects[node], shapes.fold(0, u64::wrapping_add))));
            let flushes = |node: usize| effects[node].iter().any(|effect| matches!(effect, Effect::Flush));
            before_flush[node] = later().any(|later| before_flush[later] || flushes(later));
        }
        Self {
            effects,
            next,
            waiting,
            classes,
            before_flush,
            target,
            sequence: Vec::new(),
            shown: String::new(),
            buffered: String::new(),
            mark: Mark::default(),
            frames: Vec::new(),
            visited: FxHashSet::default(),
            has_started: false,
            closest: None,
        }
    }

    /// Takes one step forwards or back, and gives the fuel that it took.
    pub fn step(&mut self) -> (Progress, u64) {
        let mut ready = Vec::new();
        let first = if std::mem::replace(&mut self.has_started, true) {
            let Some(frame) = self.frames.last_mut() else { return (Progress::Over, 0) };
            let class = |node: &Node| self.classes[*node as usize];
            let is_fresh = |&index: &usize| {
                frame.ready[..index].iter().all(|it| class(it) != class(&frame.ready[index]))
            };
            let Some(index) = (frame.tried..frame.ready.len()).find(is_fresh) else {
                self.frames.pop();
                return (Progress::Walking, 50);
            };
            frame.tried = index + 1;
            ready.clone_from(&frame.ready);
            let mark = frame.mark;
            self.go_back(mark);
            vec![ready.remove(index)]
        } else {
            let sources = (0..self.waiting.len() as Node).filter(|&node| self.waiting[node as usize] == 0);
            let silent;
            (silent, ready) = sources.partition(|&node| self.effects[node as usize].is_empty());
            silent
        };
        let before = self.mark;
        self.take(first, &mut ready);
        let moved = self.mark.shown + self.mark.buffered - before.shown - before.buffered;
        let fuel = 200 + 4 * moved + 30 * (self.mark.events - before.events + ready.len());
        let is_new = !self.visited.contains(&self.mark.state);
        if self.visited.len() < MOST_STATES {
            self.visited.insert(self.mark.state);
        }
        let progress = match &self.target {
            _ if !is_new => Progress::Walking,
            Some(target) if !self.can_reach(target, before.shown, ready.is_empty()) => {
                self.note_dead_end(before);
                Progress::Walking
            }
            _ if ready.is_empty() => Progress::Found,
            _ => {
                self.frames.push(Frame { mark: self.mark, ready, tried: 0 });
                Progress::Walking
            }
        };
        (progress, fuel as u64)
    }

    /// Does these events, and all the silent ones that they let go. The others join `ready`.
    fn take(&mut self, mut events: Vec<Node>, ready: &mut Vec<Node>) {
        while let Some(node) = events.pop() {
            self.sequence.push(node);
            let mark = &mut self.mark;
            mark.state[0] ^= mix(u64::from(node) + 1);
            for effect in &self.effects[node as usize] {
                let shown = match effect {
                    Effect::HostPrint(text) => text,
                    Effect::DevicePrint(text) => {
                        self.buffered += text;
                        mark.state[2] = extend_hash(mark.state[2], text);
                        mark.will_be_flushed = self.before_flush[node as usize];
                        ""
                    }
                    Effect::Flush => {
                        mark.state[2] = 0;
                        mark.will_be_flushed = false;
                        &self.buffered[std::mem::replace(&mut mark.unflushed, self.buffered.len())..]
                    }
                };
                self.shown += shown;
                mark.state[1] = extend_hash(mark.state[1], shown);
            }
            for &later in &self.next[node as usize] {
                self.waiting[later as usize] -= 1;
                if self.waiting[later as usize] == 0 {
                    if self.effects[later as usize].is_empty() { &mut events } else { &mut *ready }
                        .push(later);
                }
            }
        }
        self.mark.events = self.sequence.len();
        self.mark.shown = self.shown.len();
        self.mark.buffered = self.buffered.len();
    }

    fn go_back(&mut self, mark: Mark) {
        for node in self.sequence.drain(mark.events..) {
            self.next[node as usize].iter().for_each(|&later| self.waiting[later as usize] += 1);
        }
        self.shown.truncate(mark.shown);
        self.buffered.truncate(mark.buffered);
        self.mark = mark;
    }

    /// The text up to `matched` is known to be right.
    fn can_reach(&self, target: &str, matched: usize, is_whole: bool) -> bool {
        target[matched..].strip_prefix(&self.shown[matched..]).is_some_and(|rest| match is_whole {
            true => rest.is_empty(),
            false => !self.mark.will_be_flushed || rest.contains(&self.buffered[self.mark.unflushed..]),
        })
    }

    /// Remembers the state before the last step, or after it, if that printed more of the target than any.
    fn note_dead_end(&mut self, before: Mark) {
        for mark in [before, self.mark] {
            let shown = &self.shown[..mark.shown];
            let unflushed = &self.buffered[mark.unflushed..mark.buffered];
            let length = shown.len() + unflushed.len();
            let fits = || {
                self.target
                    .as_ref()
                    .and_then(|it| it.strip_prefix(shown))
                    .is_some_and(|rest| rest.starts_with(unflushed))
            };
            if self.closest.as_ref().is_none_or(|closest| length > closest.0) && fits() {
                self.closest = Some((length, self.sequence[..mark.events].to_vec()));
            }
        }
    }
}
