//! Random programs, against a model that knows only CUDA's rules and tries everything.

use crate::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::{BTreeSet, HashSet};

/// The default stream, two blocking streams and a non-blocking one.
const STREAMS: [&str; 4] = ["0", "a", "b", "n"];
const PRELUDE: &str = "unsigned char *m; \
    __host__ __device__ void change(unsigned char *m, int to, int from, int name, bool prints) { \
    unsigned char v = from < 0 ? name : m[from] * 3 + name; if (to >= 0) m[to] = v; if (prints) printf(\"%d:%d \", name, v); } \
    __global__ void kernel(unsigned char *m, int to, int from, int name, bool prints) { change(m, to, from, name, prints); }";

/// Reads a byte, writes a byte and prints, each if asked.
#[derive(Clone, Copy, Debug)]
struct Work {
    from: Option<usize>,
    to: Option<usize>,
    prints: bool,
}

#[derive(Clone, Copy, Debug)]
enum Statement {
    Kernel(usize, Work),
    HostFunction(usize, Work),
    Host(Work),
    /// Two bytes from this one on.
    Memset(usize, usize),
    Record(usize),
    Wait(usize),
    Query(usize),
    /// Of a stream, or of the device.
    Synchronize(Option<usize>),
}
use Statement::*;

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let work = || {
        let byte = || prop::option::weighted(0.7, 0..3usize);
        (byte(), byte(), any::<bool>()).prop_map(|(from, to, prints)| Work { from, to, prints })
    };
    let stream = || prop_oneof![1 => 0..1usize, 6 => 1..4usize];
    let statement = prop_oneof![
        6 => (stream(), work()).prop_map(|(stream, work)| Kernel(stream, work)),
        1 => (stream(), work()).prop_map(|(stream, work)| HostFunction(stream, work)),
        2 => work().prop_map(|work| Host(Work { prints: true, ..work })),
        1 => (stream(), 0..3usize).prop_map(|(stream, at)| Memset(stream, at)),
        2 => stream().prop_map(Record),
        2 => stream().prop_map(Wait),
        1 => stream().prop_map(Query),
        1 => prop::option::weighted(0.8, stream()).prop_map(Synchronize),
    ];
    prop::collection::vec(statement, 3..9).prop_map(|mut statements| {
        statements.push(Synchronize(None));
        statements
    })
}

/// Statement `i` is on line `i + 4`.
fn source(statements: &[Statement]) -> Job {
    let mut body =
        "m = (unsigned char *)pinned(4); cudaStream_t n = new_stream(1); cudaEvent_t e = new_event();"
            .to_string();
    for (name, statement) in statements.iter().enumerate() {
        let arguments = |work: Work| {
            let [to, from] = [work.to, work.from].map(|byte| byte.map_or(-1, |byte| byte as i32));
            format!("(m, {to}, {from}, {name}, {})", work.prints)
        };
        body += "\n";
        body += &match *statement {
            Kernel(stream, work) => format!("kernel<<<1, 1, 0, {}>>>{};", STREAMS[stream], arguments(work)),
            HostFunction(stream, work) => {
                format!(
                    "cudaLaunchHostFunc({}, [](void *) {{ change{}; }}, 0);",
                    STREAMS[stream],
                    arguments(work)
                )
            }
            Host(work) => format!("change{};", arguments(work)),
            Memset(stream, at) => format!("cudaMemsetAsync(m + {at}, {name}, 2, {});", STREAMS[stream]),
            Record(stream) => format!("cudaEventRecord(e, {});", STREAMS[stream]),
            Wait(stream) => format!("cudaStreamWaitEvent({}, e);", STREAMS[stream]),
            Query(stream) => format!("printf(\"%d \", cudaStreamQuery({}));", STREAMS[stream]),
            Synchronize(Some(stream)) => format!("cudaStreamSynchronize({});", STREAMS[stream]),
            Synchronize(None) => "cudaDeviceSynchronize();".into(),
        };
    }
    program(PRELUDE, &body)
}

impl Statement {
    fn queued_in(self) -> Option<usize> {
        match self {
            Kernel(stream, _)
            | HostFunction(stream, _)
            | Memset(stream, _)
            | Record(stream)
            | Wait(stream) => Some(stream),
            _ => None,
        }
    }

    /// The bytes that it reads and writes, as bits.
    fn accesses(self) -> (u32, u32) {
        let bit = |byte: Option<usize>| byte.map_or(0, |byte| 1 << byte);
        match self {
            Kernel(_, work) | HostFunction(_, work) | Host(work) => (bit(work.from), bit(work.to)),
            Memset(_, at) => (0, 3 << at),
            _ => (0, 0),
        }
    }
}

/// The earlier operations that statement `index` waits for or asks about, as bits.
fn awaited(statements: &[Statement], index: usize) -> u32 {
    let linked = |a: usize, b: usize| a == b || a.min(b) == 0 && a.max(b) < 3;
    let waits_for = |&earlier: &usize| {
        let Some(other) = statements[earlier].queued_in() else { return false };
        let is_last_record = || (0..index).rfind(|&at| matches!(statements[at], Record(_))) == Some(earlier);
        match statements[index] {
            Host(_) => false,
            Synchronize(None) => true,
            Synchronize(Some(stream)) | Query(stream) => stream == other || stream == 0 && other < 3,
            Wait(stream) => linked(stream, other) || is_last_record(),
            queued => queued.queued_in().is_some_and(|stream| linked(stream, other)),
        }
    };
    (0..index).filter(waits_for).fold(0, |bits, earlier| bits | 1 << earlier)
}

fn racing_pairs(statements: &[Statement]) -> BTreeSet<[u32; 2]> {
    let mut before = Vec::<u32>::new();
    let mut known_to_host = 0;
    let mut pairs = BTreeSet::new();
    for (index, statement) in statements.iter().enumerate() {
        let direct = awaited(statements, index);
        let all =
            (0..index).filter(|at| direct >> at & 1 == 1).fold(known_to_host, |all, at| all | before[at]);
        before.push(all | 1 << index);
        known_to_host = if statement.queued_in().is_none() { before[index] } else { known_to_host };
        let (reads, writes) = statement.accesses();
        for earlier in (0..index).filter(|earlier| all >> earlier & 1 == 0) {
            let (other_reads, other_writes) = statements[earlier].accesses();
            if writes & (other_reads | other_writes) | reads & other_writes != 0 {
                pairs.insert([earlier as u32, index as u32]);
            }
        }
    }
    pairs
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    /// The host's next statement, and the answer of a query that it has yet to print.
    next: usize,
    answer: Option<u32>,
    ended: u32,
    memory: [u8; 4],
    shown: String,
    buffered: String,
}

impl State {
    fn work(&mut self, work: Work, name: usize, is_buffered: bool) {
        let value = work.from.map_or(0, |from| self.memory[from].wrapping_mul(3)).wrapping_add(name as u8);
        work.to.into_iter().for_each(|to| self.memory[to] = value);
        if work.prints {
            *(if is_buffered { &mut self.buffered } else { &mut self.shown }) += &format!("{name}:{value} ");
        }
    }

    /// Carries out a statement. Records and waits end as soon as they can.
    fn after(&self, statements: &[Statement], index: usize, order: PrintOrder) -> Option<Self> {
        let mut state = self.clone();
        let is_free = awaited(statements, index) & !self.ended == 0;
        let is_hosts = index == self.next;
        match statements[index] {
            Query(_) if self.answer.is_none() => {
                return Some(Self { answer: Some(if is_free { 0 } else { 600 }), ..state });
            }
            Query(_) => state.shown += &format!("{} ", state.answer.take()?),
            queued if is_hosts && queued.queued_in().is_some() => {}
            _ if !is_free => return None,
            Kernel(_, work) => state.work(work, index, order == PrintOrder::Stdout),
            Host(work) => state.work(work, index, false),
            HostFunction(_, work) => {
                state.shown += &std::mem::take(&mut state.buffered);
                state.work(work, index, false);
            }
            Memset(_, at) => state.memory[at..at + 2].fill(index as u8),
            Synchronize(_) => state.shown += &std::mem::take(&mut state.buffered),
            Record(_) | Wait(_) => {}
        }
        state.next += usize::from(is_hosts);
        state.ended |= u32::from(!is_hosts || statements[index].queued_in().is_none()) << index;
        for at in (0..state.next).filter(|&at| matches!(statements[at], Record(_) | Wait(_))) {
            state.ended |= u32::from(awaited(statements, at) & !state.ended == 0) << at;
        }
        Some(state)
    }
}

fn all_outputs(statements: &[Statement], order: PrintOrder) -> BTreeSet<String> {
    let mut open = vec![State { memory: [1; 4], ..State::default() }];
    let mut seen = HashSet::new();
    let mut outputs = BTreeSet::new();
    while let Some(state) = open.pop() {
        if state.next == statements.len() {
            outputs.insert(state.shown);
        } else if seen.insert(state.clone()) {
            let left = (0..=state.next).filter(|index| state.ended >> index & 1 == 0);
            open.extend(left.filter_map(|index| state.after(statements, index, order)));
        }
    }
    outputs
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Of a chain of ordered accesses that race with another, only the nearest need be named.
    #[test]
    fn every_race_reported_is_real_and_none_goes_unmentioned(mut statements in statements()) {
        statements.retain(|statement| !matches!(statement, Query(_)));
        let real = racing_pairs(&statements);
let mut named = BTreeSet::new();
        for hazard in check(&source(&statements)).1 {
            for race in hazard.finding.race().unwrap().with_others() {
                let mut pair = race.accesses.each_ref().map(|access| access.locations.last().unwrap().line - 4);
                pair.sort_unstable();
                prop_assert!(real.contains(&pair) && hazard.schedule.is_some(), "{:?}", hazard.finding);
                named.extend(pair);
            }
        }
        prop_assert!(real.iter().all(|pair| pair.iter().any(|index| named.contains(index))), "{real:?}");
    }

    #[test]
    fn the_outputs_are_those_of_all_orders(mut statements in statements(), as_run in any::<bool>()) {
        let print_order = if as_run { PrintOrder::AsRun } else { PrintOrder::Stdout };
        let found = search(&source(&statements), OutputOptions { print_order, ..OutputOptions::default() });
        // The model runs each operation whole too, so the lists agree even where races may interleave.
        let listed = Outputs { bound: found.bound.clone().filter(|bound| !bound.contains("interleave")), ..found.clone() };
        prop_assert_eq!(BTreeSet::from_iter(texts(&listed)), all_outputs(&statements, print_order));
        statements.retain(|statement| !matches!(statement, Query(_)));
        prop_assert!(found.bound.is_none() || !racing_pairs(&statements).is_empty());
    }
}
