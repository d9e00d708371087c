//! Loops that keep asking whether work has ended. Programs count their rounds, so those are run: at first as
//! calls like any other, then with the answer given on the spot, and only at last skipped.

use super::HostThreads;
use crate::call::{Call, Class, Entry, Error};
use crate::machine::Machine;
use streamlanes_driver::Driver;
use streamlanes_model::{OperationId, StackId, Time};

/// After this many fruitless queries in a row, their repeats are answered without stopping the thread.
const DRAWN_ROUNDS: u32 = 10_000;
/// That ends after this many answers, or stretches of code that got some.
const MOST_ANSWERS: u64 = 60_000_000;
const MOST_STRETCHES: u32 = 300_000;
/// After this many rounds, a query that is not answered on the spot skips ahead to the next event.
const PATIENT_ROUNDS: u32 = 100_000;
/// After this many, a thread that polls while nothing else can happen is in a deadlock.
const HOPELESS_ROUNDS: u32 = 300_000;
const MOST_QUERIES: usize = 64;
/// With less host work than this between two queries, the loop does nothing but ask.
const IDLE_ROUND: Time = 1_000;
const ANSWER_FUEL: u64 = 30;

#[derive(Default)]
pub(super) struct Polling {
    rounds: u32,
    answers: u64,
    stretches: u32,
    /// The different queries of these rounds.
    queries: Vec<Query>,
    /// Where and when the last one was made, and how long a round takes that does nothing else.
    last: Option<(StackId, Time)>,
    idle_round: Option<Time>,
}

#[derive(Clone)]
struct Query {
    entry: &'static Entry,
    arguments: Vec<u64>,
    device: u32,
    asked: Vec<OperationId>,
    cost: Time,
}

/// The queries that are sure to be fruitless during one stretch of a thread's code.
#[derive(Default)]
pub(super) struct NotReadyQueries {
    queries: Vec<Query>,
    answers: u64,
    time: Time,
}

impl Query {
    fn is(&self, entry: &Entry, arguments: &[u64]) -> bool {
        std::ptr::eq(self.entry, entry) && self.arguments == arguments
    }
}

impl NotReadyQueries {
    /// The call's result and the time that it takes, if it is one of them.
    pub fn answer(&mut self, entry: &Entry, arguments: &[u64]) -> Option<(u64, Time)> {
        let cost = self.queries.iter().find(|query| query.is(entry, arguments))?.cost;
        self.answers += 1;
        self.time += cost;
        Some((Error::NotReady as u64, cost))
    }

    /// The executor takes a call's simulated time for its real cost, which these do not have.
    pub fn unused_fuel(&self) -> u64 {
        self.time.saturating_sub(self.answers * ANSWER_FUEL)
    }
}

impl Polling {
    pub fn answers(&self) -> u64 {
        self.answers
    }

    fn note(&mut self, query: Query, stack: StackId, now: Time) {
        let round = self.last.replace((stack, now)).filter(|last| last.0 == stack).map(|last| now - last.1);
        if let Some(round) = round.filter(|_| self.answers == 0) {
            self.idle_round = (round < query.cost + IDLE_ROUND).then_some(round);
        }
        self.queries
            .retain(|known| !(known.is(query.entry, &query.arguments) && known.device == query.device));
        if self.queries.len() < MOST_QUERIES {
            self.queries.push(query);
        }
    }

    fn may_answer(&self) -> bool {
        self.rounds >= DRAWN_ROUNDS && self.answers < MOST_ANSWERS && self.stretches < MOST_STRETCHES
    }
}

impl Machine {
    /// How much later than otherwise the call returns.
    pub(super) fn polling_delay(&mut self, call: &Call) -> Time {
        let class = call.entry.class;
        let now = self.now();
        // Napping while a kernel spins, and nothing else is due, is polling too.
        let naps = matches!(class, Class::Sleep | Class::Yield);
        let naps_in_vain =
            naps && self.gpu.kernels.values().any(|it| it.is_polling()) && self.only_pollers_are_left();
        if class.is_query() && call.value == Error::NotReady as u64 {
            let query = Query {
                entry: call.entry,
                arguments: call.arguments.clone(),
                device: call.device,
                asked: call.timing.asked().to_vec(),
                cost: class.kind().map_or(0, |kind| self.driver.costs().call(kind)),
            };
            self.host.caller(call).polling.note(query, call.stack, now);
        } else if !naps_in_vain {
            if !(class.is_query() || class == Class::Sleep || class.kind().is_none()) {
                self.host.caller(call).polling = Polling::default();
            }
            return 0;
        }
        let polling = &mut self.host.caller(call).polling;
        polling.rounds += 1;
        let rounds = polling.rounds;
        let is_spent = polling.answers > 0 && !polling.may_answer();
        let patience = if self.driver.costs().ideal_units() { PATIENT_ROUNDS / 100 } else { PATIENT_ROUNDS };
        if rounds <= patience && !is_spent {
            return 0;
        }
        if rounds > HOPELESS_ROUNDS && self.only_pollers_are_left() && !self.has_disturbed_kernel() {
            self.come_to_rest();
        }
        self.next_event().map_or(0, |time| time.saturating_sub(now))
    }

    /// Any host code wakes the kernels that poll, so their being due does not show that something will happen.
    fn only_pollers_are_left(&self) -> bool {
        self.driver.scheduler().next_time().is_none()
            && self.next_thread().is_none()
            && self.gpu.kernels.values().all(|kernel| !kernel.goes_on_by_itself())
    }

    fn has_disturbed_kernel(&mut self) -> bool {
        self.gpu.kernels.values_mut().any(|kernel| kernel.is_disturbed(&self.executable, &mut self.memory))
    }

    /// For a thread that is about to run until the next event.
    pub(super) fn fruitless_queries(&self, key: u32) -> NotReadyQueries {
        let thread = &self.host.live[&key];
        let is_plain_run = self.is_timed_exactly() && !self.driver.costs().ideal_units();
        if !(thread.polling.may_answer() && is_plain_run) || self.only_pollers_are_left() {
            return NotReadyQueries::default();
        }
        let is_fruitless = |query: &&Query| {
            query.device == thread.device
                && query.asked.iter().any(|&id| !self.driver.scheduler().has_ended(id))
        };
        NotReadyQueries {
            queries: thread.polling.queries.iter().filter(is_fruitless).cloned().collect(),
            ..NotReadyQueries::default()
        }
    }
}

impl HostThreads {
    /// The thread has run from now to `end`.
    pub(super) fn count_answers(
        &mut self,
        key: u32,
        fruitless: &NotReadyQueries,
        end: Time,
        driver: &mut Driver,
    ) {
        if fruitless.answers == 0 {
            return;
        }
        let now = driver.now();
        let thread = self.thread(key);
        thread.polling.answers += fruitless.answers;
        thread.polling.stretches += 1;
        if let (Some(lane), Some(round)) = (thread.lane(), thread.polling.idle_round) {
            // A loop that has given up is followed by other work.
            let polled = fruitless.answers * round;
            driver.prolong_query(lane, if 2 * polled >= end - now { end } else { now + polled });
        }
    }
}
