//! Lists the outputs, and the orders of operations, that CUDA's guarantees allow.

mod history;
mod question;
mod runs;
mod tree;
mod walk;

pub use question::Question;

use crate::order::Node;
use history::Effect;
use runs::{Ended, Runs};
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_model::{
    Actor, Diagnostic, Ending, Job, OrderedOperation, OutputOptions, Outputs, PossibleOrder, PossibleOutput,
    PrintOrder, Schedule,
};
use walk::{Progress, Walk};

const MOST_OUTPUTS: usize = 5040;
const MOST_ORDERS: usize = 720;
/// Each list stops growing once it has this many bytes of text and turns of schedules.
const MOST_SIZE: usize = 4_000_000;

pub struct OutputSearch {
    runs: Runs,
    /// The run whose orders are being walked: first for outputs, and then for operations.
    ended: Option<(Ended, Walk, Listing)>,
    result: Outputs,
    known_outputs: FxHashSet<(String, String)>,
    known_orders: FxHashSet<Vec<u32>>,
    operation_numbers: FxHashMap<(Actor, String), u32>,
    sizes: [usize; 2],
}

enum Listing {
    Outputs,
    /// For each event, the operation that starts with it.
    Orders(Vec<Option<u32>>),
}

impl OutputSearch {
    pub fn new(job: &Job, options: OutputOptions) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self {
            runs: Runs::new(job, options)?,
            ended: None,
            result: Outputs { options, orders_complete: true, ..Outputs::default() },
            known_outputs: FxHashSet::default(),
            known_orders: FxHashSet::default(),
            operation_numbers: FxHashMap::default(),
            sizes: [0; 2],
        })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the search has ended.
    pub fn step(&mut self, mut fuel: u64) -> bool {
        while fuel > 0 && !self.has_ended() {
            self.ended = match self.ended.take() {
                Some((ended, walk, listing)) => self.walk_on(ended, walk, listing, &mut fuel),
                None => self.runs.step(&mut fuel).map(|ended| {
                    let walk =
                        Walk::new(&ended.history, ended.prints(self.runs.options, str::to_string), None);
                    (ended, walk, Listing::Outputs)
                }),
            };
        }
        self.has_ended()
    }

    pub fn runs(&self) -> u32 {
        self.runs.count
    }

    /// Ends the search with what it has found so far.
    pub fn stop(&mut self, reason: &str) {
        if !self.has_ended() {
            self.ended = None;
            self.runs.stop(format!("The search was stopped: {reason}."));
        }
    }

    pub fn finish(mut self) -> Outputs {
        self.step(u64::MAX);
        let mut result = Outputs { bound: self.runs.bound, runs: self.runs.count, ..self.result };
        result.orders_complete &= result.bound.is_none();
        result.outputs.sort_by(|a, b| {
            (a.ending != Ending::Exited(0), &a.text).cmp(&(b.ending != Ending::Exited(0), &b.text))
        });
        result.orders.sort_by(|a, b| a.operations.cmp(&b.operations));
        result
    }

    fn has_ended(&self) -> bool {
        self.runs.are_over() && self.ended.is_none()
    }

    fn walk_on(
        &mut self,
        ended: Ended,
        mut walk: Walk,
        listing: Listing,
        fuel: &mut u64,
    ) -> Option<(Ended, Walk, Listing)> {
        while *fuel > 0 {
            let (progress, used) = walk.step();
            let goes_on = match (progress, &listing) {
                _ if !self.runs.burn(fuel, used) => false,
                (Progress::Walking, _) => true,
                (Progress::Found, Listing::Outputs) => self.add_output(&ended, &walk),
                (Progress::Found, Listing::Orders(starts)) => self.add_order(&ended, &walk, starts),
                (Progress::Over, Listing::Outputs) => false,
                (Progress::Over, Listing::Orders(_)) => return None,
            };
            if !goes_on {
                let lists_orders = matches!(listing, Listing::Outputs) && self.result.orders_complete;
                return lists_orders.then(|| self.start_orders(ended));
            }
        }
        Some((ended, walk, listing))
    }

    /// Says whether there is room for more, as does [`Self::add_order`].
    fn add_output(&mut self, ended: &Ended, walk: &Walk) -> bool {
        if !self.known_outputs.insert((walk.shown.clone(), format!("{:?}", ended.trace.ending))) {
            return true;
        }
        if self.result.outputs.len() == MOST_OUTPUTS || self.sizes[0] > MOST_SIZE {
            self.runs.stop("There are more than can be listed.".into());
            return false;
        }
        self.sizes[0] += walk.shown.len() + walk.sequence.len();
        let (text, ending) = (walk.shown.clone(), ended.trace.ending.clone());
        self.result.outputs.push(PossibleOutput {
            text,
            ending,
            schedule: ended.schedule(&self.runs, &walk.sequence),
        });
        true
    }

    fn add_order(&mut self, ended: &Ended, walk: &Walk, starts: &[Option<u32>]) -> bool {
        let operations: Vec<u32> = walk.sequence.iter().filter_map(|&node| starts[node as usize]).collect();
        if self.known_orders.insert(operations.clone()) {
            self.result.orders_complete =
                self.result.orders.len() < MOST_ORDERS && self.sizes[1] <= MOST_SIZE;
            if self.result.orders_complete {
                self.sizes[1] += walk.sequence.len();
                self.result
                    .orders
                    .push(PossibleOrder { operations, schedule: ended.schedule(&self.runs, &walk.sequence) });
            }
        }
        self.result.orders_complete
    }

    /// The orders of operations are the outputs of a program in which each prints its number.
    fn start_orders(&mut self, ended: Ended) -> (Ended, Walk, Listing) {
        let mut starts = vec![None; ended.history.events.len()];
        let mut started: Vec<_> =
            ended.history.turns().filter_map(|(node, turn)| Some((turn.starts?, node, turn.actor))).collect();
        started.sort_unstable();
        for (id, node, actor) in started {
            let (trace, operations) = (&ended.trace, &mut self.result.operations);
            let operation = &trace.operations[id as usize];
            let number =
                self.operation_numbers.entry((actor, operation.label.clone())).or_insert_with(|| {
                    operations.push(OrderedOperation {
                        label: operation.label.clone(),
                        stream: trace.streams[operation.stream as usize].name.clone(),
                        locations: trace.stacks[operation.stack as usize].clone(),
                    });
                    operations.len() as u32 - 1
                });
            starts[node as usize] = Some(*number);
        }
        let effects = starts
            .iter()
            .map(|start| Vec::from_iter(start.map(|number| Effect::HostPrint(format!("{number} ")))));
        let walk = Walk::new(&ended.history, effects.collect(), None);
        (ended, walk, Listing::Orders(starts))
    }
}

impl Ended {
    /// What each event prints, after `edit`.
    fn prints(&self, options: OutputOptions, edit: fn(&str) -> String) -> Vec<Vec<Effect>> {
        let mut effects = self.history.events.iter().flat_map(|event| &event.effects);
        let is_buffered = options.print_order == PrintOrder::Stdout
            && effects.any(|it| matches!(it, Effect::DevicePrint(_)));
        let edited = |effect: &Effect| match effect {
            Effect::Flush => is_buffered.then_some(Effect::Flush),
            Effect::DevicePrint(text) if is_buffered => {
                Some(edit(text)).filter(|it| !it.is_empty()).map(Effect::DevicePrint)
            }
            Effect::DevicePrint(text) | Effect::HostPrint(text) => {
                Some(edit(text)).filter(|it| !it.is_empty()).map(Effect::HostPrint)
            }
        };
        self.history.events.iter().map(|event| event.effects.iter().filter_map(edited).collect()).collect()
    }

    fn schedule(&self, runs: &Runs, sequence: &[Node]) -> Schedule {
        let turns = sequence.iter().filter_map(|&node| self.history.events[node as usize].turn.as_ref());
        let mut choices: Vec<Actor> = turns.map(|turn| turn.actor).collect();
        // A thread that polls in vain at the end needs no telling.
        while self.trace.ending == Ending::Deadlock && matches!(choices[..], [.., a, b] if a == b) {
            choices.pop();
        }
        runs.schedule(choices)
    }
}
