//! Work that repeats earlier work on unchanged memory is not done again.
//!
//! A recording holds all the bytes that the work touched, as they were before it and after it. Keeping those
//! costs a copy of each page that is written later, so work is recorded only once its inputs seem to recur.

mod reach;

pub(crate) use reach::Reach;

use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::rc::Rc;
use streamlanes_vm::{Accessor, Fault, Memory, Snapshot};

/// The bytes that recordings may cover together. Most of those are shared with the program's own.
const MOST_BYTES: u64 = 4 << 30;
/// With more held than this, recordings could be what takes a program past the limit on memory.
const CROWDED_BYTES: u64 = 2 << 30;
const MOST_KEYS: usize = 1 << 14;
/// The states in which one piece of work may find memory in turn.
const MOST_STATES: usize = 32;
/// A recording whose fingerprint has misled counts as this many failures.
const MISLED: u32 = 4;

/// All that the work depends on, apart from memory.
pub(crate) type Key = Rc<[u8]>;

pub(crate) struct Recording<T> {
    pub reach: Rc<Reach>,
    /// What else the work gave.
    pub result: T,
    fingerprint: u64,
    /// All that it reaches, since a range of writes may have gaps.
    before: Snapshot,
    /// `None` if it leaves memory as it is.
    after: Option<Snapshot>,
}

pub(crate) enum Plan<T> {
    Repeat(Rc<Recording<T>>),
    /// Give this to [`Repeats::conclude`] when the work is done.
    Execute(Attempt),
}

pub(crate) struct Attempt {
    key: Key,
    by: Accessor,
    glance: Option<u64>,
    before: Option<(u64, Snapshot, Rc<Reach>)>,
}

/// What is known of one piece of work.
struct History<T> {
    reach: Rc<Reach>,
    /// The fingerprint of the buffers that it was given, when it first ran. Its reach was not known then.
    first_glance: Option<u64>,
    /// Those of its reach, in the states that it has met.
    met: VecDeque<u64>,
    recordings: Vec<Rc<Recording<T>>>,
    failures: u32,
    /// How many times it is not to be recorded.
    pause: u32,
    last_used: u64,
}

pub(crate) struct Repeats<T> {
    histories: FxHashMap<Key, History<T>>,
    /// Work that reads nothing that it writes would do the same if it came again at once. That takes no
    /// snapshot beforehand, and costs nothing if it is dropped before other work runs.
    latest: Option<(Key, Rc<Recording<T>>)>,
    bytes: u64,
    uses: u64,
}

impl<T> Default for Repeats<T> {
    fn default() -> Self {
        Self { histories: FxHashMap::default(), latest: None, bytes: 0, uses: 0 }
    }
}

impl<T> Recording<T> {
    pub fn changes_memory(&self) -> bool {
        self.after.is_some()
    }

    pub fn apply(&self, memory: &mut Memory) -> Result<(), Fault> {
        self.after.as_ref().map_or(Ok(()), |after| memory.restore(after))
    }
}

impl<T> History<T> {
    /// Says whether it has met this state before.
    fn meet(&mut self, fingerprint: u64) -> bool {
        let is_known = self.met.contains(&fingerprint);
        if !is_known {
            self.met.push_front(fingerprint);
            self.met.truncate(MOST_STATES);
        }
        is_known
    }

    fn fail(&mut self, failures: u32) {
        self.failures += failures;
        self.pause = 2_u32.saturating_pow(self.failures) / 4;
    }
}

impl<T> Repeats<T> {
    /// `pointers` are the addresses that the work was given.
    pub fn plan(&mut self, key: Key, pointers: &[u64], by: Accessor, memory: &Memory) -> Plan<T> {
        let holds = |it: &Recording<T>| it.reach.is_open_to(by, memory) && memory.matches(&it.before);
        if let Some((_, recording)) = self.latest.take().filter(|(known, it)| *known == key && holds(it)) {
            self.keep(&key, recording.clone());
            return Plan::Repeat(recording);
        }
        let rest_of_buffer =
            |&address: &u64| Some(address..memory.find(address).map(|it| it.base + it.bytes)?);
        let glance = || memory.fingerprint(&Vec::from_iter(pointers.iter().filter_map(rest_of_buffer)));
        let Some(history) = self.histories.get_mut(&key) else {
            return Plan::Execute(Attempt { key, by, glance: Some(glance()), before: None });
        };
        self.uses += 1;
        history.last_used = self.uses;
        let fingerprint = memory.fingerprint(history.reach.all());
        if let Some(index) = history.recordings.iter().position(|it| it.fingerprint == fingerprint) {
            if holds(&history.recordings[index]) {
                history.failures = 0;
                return Plan::Repeat(history.recordings[index].clone());
            }
            self.bytes -= history.recordings.swap_remove(index).reach.bytes();
            history.fail(MISLED);
        }
        let recurs = history.meet(fingerprint) | history.first_glance.take().is_some_and(|it| it == glance());
        let is_worthwhile = recurs && history.pause == 0 && history.recordings.len() < MOST_STATES;
        history.pause = history.pause.saturating_sub(1);
        let before = (is_worthwhile && history.reach.is_open_to(by, memory))
            .then(|| (fingerprint, memory.snapshot(history.reach.all()), history.reach.clone()));
        Plan::Execute(Attempt { key, by, glance: None, before })
    }

    /// The work took `fuel`. Its `result` is `None` if doing it again might not give the same.
    pub fn conclude(
        &mut self,
        attempt: Attempt,
        reach: &Rc<Reach>,
        fuel: u64,
        result: Option<T>,
        memory: &Memory,
    ) {
        let Attempt { key, by, glance, before } = attempt;
        if fuel < reach.fuel() || reach.bytes() > MOST_BYTES || !reach.is_open_to(by, memory) {
            return;
        }
        if self.histories.len() >= MOST_KEYS {
            *self = Self::default();
        }
        let history = self.histories.entry(key.clone()).or_insert_with(|| History {
            reach: reach.clone(),
            first_glance: glance,
            met: VecDeque::new(),
            recordings: Vec::new(),
            failures: 0,
            pause: 0,
            last_used: 0,
        });
        history.reach = reach.clone();
        let reach = reach.clone();
        match (result, before) {
            (Some(result), Some((fingerprint, before, expected))) if expected == reach => {
                let after = (!memory.matches(&before)).then(|| memory.snapshot(&reach.writes));
                self.keep(&key, Rc::new(Recording { reach, result, fingerprint, before, after }));
            }
            (result, before) => {
                if before.is_some() {
                    history.fail(1);
                }
                if !reach.reads_own_writes() {
                    let fingerprint = memory.fingerprint(reach.all());
                    history.meet(fingerprint);
                    self.latest = result.map(|result| {
                        let before = memory.snapshot(reach.all());
                        (key, Rc::new(Recording { reach, result, fingerprint, before, after: None }))
                    });
                }
            }
        }
    }

    /// Call it often.
    pub fn yield_memory(&mut self, memory: &Memory) {
        if memory.held_bytes() > CROWDED_BYTES && !self.histories.is_empty() {
            *self = Self::default();
        }
    }

    /// Makes room by dropping the recordings that have gone unused for longest.
    fn keep(&mut self, key: &Key, recording: Rc<Recording<T>>) {
        while self.bytes + recording.reach.bytes() > MOST_BYTES {
            let recorded = self.histories.values_mut().filter(|history| !history.recordings.is_empty());
            let Some(oldest) = recorded.min_by_key(|history| history.last_used) else { return };
            self.bytes -= oldest.recordings.drain(..).map(|it| it.reach.bytes()).sum::<u64>();
            oldest.fail(1);
        }
        if let Some(history) = self.histories.get_mut(key) {
            self.uses += 1;
            history.last_used = self.uses;
            self.bytes += recording.reach.bytes();
            history.recordings.push(recording);
        }
    }
}

pub(crate) fn key_of(words: impl IntoIterator<Item = u64>) -> Key {
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}
