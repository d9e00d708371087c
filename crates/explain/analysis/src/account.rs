//! What limits a run, in one sentence that goes by the lower bound.

mod hold_up;
mod rounds;

use crate::{Analysis, Bound, Chain, CriticalPath};
pub use hold_up::HoldUp;
pub use rounds::Rounds;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use streamlanes_model::{Engine, EngineKind, Time, Trace};
use streamlanes_present::timeline::Clock;

/// A smaller part of the total is left out of the sentence.
const NOTABLE: f64 = 0.08;
/// An engine, or the host, that has this much of the longest chain is the limit by itself.
const DOMINANT: f64 = 0.85;
/// An engine whose bound is no more than this times the longest chain only has its place in that chain.
const TIED: f64 = 1.02;
/// Two figures agree if the smaller is this part of the larger.
const AGREEING: f64 = 0.75;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub total: Time,
    pub bound: Bound,
    /// Why the run takes notably longer than its bound.
    pub hold_up: Option<HoldUp>,
    pub rounds: Option<Rounds>,
}

/// What sets the lower bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    Engine(Engine),
    Host,
    /// Several of them, which the program makes take turns.
    Order,
}

impl Analysis {
    /// `None` unless the program ran to its end, and the GPU took some time.
    pub fn account(&self) -> Option<Account> {
        self.account_along(&self.critical_path()?)
    }

    pub(crate) fn account_along(&self, path: &CriticalPath) -> Option<Account> {
        let total = self.trace.total();
        let bound = self.lower_bound()?;
        let excess = total - bound.time();
        let hold_up = is_part(excess, NOTABLE, total).then(|| self.hold_up(path, excess));
        (total > 0).then(|| Account { total, bound, hold_up, rounds: self.rounds(bound.busiest.0) })
    }
}

fn is_part(time: Time, part: f64, whole: Time) -> bool {
    time as f64 >= part * whole as f64
}

impl Bound {
    pub fn bottleneck(self) -> Bottleneck {
        let (engine, work) = self.busiest;
        let chain = self.chain;
        if is_part(work, DOMINANT, chain.length) || is_part(work + self.fill_and_drain, TIED, chain.length) {
            Bottleneck::Engine(engine)
        } else if is_part(chain.host(), DOMINANT, chain.length) {
            Bottleneck::Host
        } else {
            Bottleneck::Order
        }
    }
}

impl Account {
    /// "Limited by the host's work: 27 ms (3 ms a round)."
    pub fn limit(&self, trace: &Trace) -> String {
        let clock = Clock::new(trace);
        let bound = self.bound.time();
        let excess = self.total - self.bound.time();
        // Slowed copies keep their engines busier than the one that sets the bound.
        if let Some(hold_up) = self.hold_up.filter(|&it| it == HoldUp::SharedLink || excess > bound) {
            let [excess, bound] = [excess, bound].map(|time| clock.length(time));
            return format!("Limited by {}: {excess} above the lower bound of {bound}.", hold_up.words());
        }
        let limit = match self.bound.bottleneck() {
            Bottleneck::Engine(engine) => {
                let figure = with_each(clock, self.bound.busiest.1, self.rounds.map(|it| it.engine));
                format!("{}: {figure}{}", work_of(trace, engine), self.fill_and_drain(clock))
            }
            Bottleneck::Host => {
                let (what, figure) = self.host(clock);
                format!("{what}: {figure}")
            }
            Bottleneck::Order => format!("the program's order: {}", self.chain(clock)),
        };
        let rest = self.hold_up.map(|it| format!("; plus {} for {}", clock.length(excess), it.words()));
        format!("Limited by {limit}{}.", rest.unwrap_or_default())
    }

    /// The host's part of the chain: what it is mostly, and its figure.
    fn host(&self, clock: Clock) -> (&'static str, String) {
        let chain = self.bound.chain;
        // The chain may also hold host code outside the loop, or only some of that inside.
        let agrees = |rounds: &Rounds| {
            let in_rounds = rounds.host * Time::from(rounds.count - 1);
            is_part(in_rounds.min(chain.host()), AGREEING, in_rounds.max(chain.host()))
        };
        let what = if chain.host_work >= chain.host_calls { "the host's work" } else { "the host's calls" };
        (what, with_each(clock, chain.host(), self.rounds.filter(agrees).map(|it| it.host)))
    }

    /// "12 ms in a row, with 8 ms for copies and 4 ms for kernels".
    fn chain(&self, clock: Clock) -> String {
        let Chain { length, copies, kernels, .. } = self.bound.chain;
        let mut parts = vec![
            (copies, ("copies", clock.length(copies))),
            (kernels, ("kernels", clock.length(kernels))),
            (self.bound.chain.host(), self.host(clock)),
        ];
        parts.retain(|&(time, _)| is_part(time, NOTABLE, length));
        parts.sort_by_key(|&(time, _)| Reverse(time));
        let parts: Vec<String> = match &parts[..] {
            [(_, (what, _))] => return format!("{} of {what} in a row", clock.length(length)),
            parts => parts.iter().map(|(_, (what, figure))| format!("{figure} for {what}")).collect(),
        };
        let (others, last) = parts.split_at(parts.len().saturating_sub(1));
        format!("{} in a row, with {} and {}", clock.length(length), others.join(", "), last.concat())
    }

    fn fill_and_drain(&self, clock: Clock) -> String {
        let time = self.bound.time() - self.bound.busiest.1;
        let purpose =
            if self.rounds.is_some() { "to fill and drain the pipeline" } else { "of other work in line" };
        match is_part(time, NOTABLE, self.total) {
            true => format!(", and {} {purpose}", clock.length(time)),
            false => String::new(),
        }
    }

    /// The limit, and the rate and latency if the work repeats.
    pub fn sentences(&self, trace: &Trace) -> Vec<String> {
        [self.limit(trace)].into_iter().chain(self.rounds.map(|it| it.sentence(Clock::new(trace)))).collect()
    }
}

fn with_each(clock: Clock, time: Time, each_round: Option<Time>) -> String {
    let each = each_round.map(|each| format!(" ({} a round)", clock.length(each)));
    clock.length(time) + &each.unwrap_or_default()
}

fn work_of(trace: &Trace, engine: Engine) -> String {
    let work = match engine.kind {
        EngineKind::Upload => "the uploads",
        EngineKind::Download => "the downloads",
        EngineKind::Copy => "the one copy engine",
        EngineKind::Compute => "the kernels",
        EngineKind::HostFunctions => return "the host functions".into(),
    };
    if trace.gpus > 1 { format!("{work} of GPU {}", engine.device) } else { work.into() }
}
