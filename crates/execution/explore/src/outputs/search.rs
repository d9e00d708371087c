//! Lists the outputs, and the orders of operations, that CUDA's guarantees allow.

use super::execution::Execution;
use super::explorer::Explorer;
use super::history::Effect;
use super::linearizer::{Linearizer, Progress};
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_model::{
    Actor, Diagnostic, Ending, Job, OrderedOperation, OutputOptions, Outputs, PossibleOrder, PossibleOutput,
};

const MOST_OUTPUTS: usize = 5040;
const MOST_ORDERS: usize = 720;
/// Each list stops growing once it has this many bytes of text and turns of schedules.
const MOST_SIZE: usize = 4_000_000;

pub struct OutputSearch {
    explorer: Explorer,
    /// The run whose orders are being walked: first for outputs, and then for operations.
    ended: Option<(Execution, Linearizer, Listing)>,
    result: Outputs,
    known_outputs: FxHashSet<(String, Ending)>,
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
            explorer: Explorer::new(job, options)?,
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
                None => self.explorer.step(&mut fuel).map(|ended| {
                    let walk = Linearizer::new(
                        &ended.history,
                        ended.prints(self.explorer.options, str::to_string),
                        None,
                    );
                    (ended, walk, Listing::Outputs)
                }),
            };
        }
        self.has_ended()
    }

    /// Whether a run so far has turned to standard input.
    pub fn reads_input(&self) -> bool {
        self.explorer.reads_input()
    }

    pub fn runs(&self) -> u32 {
        self.explorer.count
    }

    /// Ends the search with what it has found so far.
    pub fn stop(&mut self, reason: &str) {
        if !self.has_ended() {
            self.ended = None;
            self.explorer.stop(format!("The search was stopped: {reason}."));
        }
    }

    pub fn finish(mut self) -> Outputs {
        self.step(u64::MAX);
        let mut result = Outputs { bound: self.explorer.bound, runs: self.explorer.count, ..self.result };
        let is_listed = |own: &PossibleOutput| {
            let ends_alike = |other: &Ending| match (&own.ending, other) {
                (Ending::Crashed { .. }, Ending::Crashed { .. }) => true,
                (own, other) => own == other,
            };
            result.outputs.iter().any(|listed| listed.text == own.text && ends_alike(&listed.ending))
        };
        if let Some(own) = self.explorer.own_output.filter(|own| !is_listed(own)) {
            result.bound.get_or_insert(
                "This GPU's own order prints something that no order at this granularity does.".into(),
            );
            result.outputs.truncate(MOST_OUTPUTS - 1);
            result.outputs.push(own);
        }
        result.orders_complete &= result.bound.is_none();
        result.outputs.sort_by(|a, b| {
            (a.ending != Ending::Exited(0), &a.text).cmp(&(b.ending != Ending::Exited(0), &b.text))
        });
        result.orders.sort_by(|a, b| a.operations.cmp(&b.operations));
        result
    }

    fn has_ended(&self) -> bool {
        self.explorer.are_over() && self.ended.is_none()
    }

    fn walk_on(
        &mut self,
        ended: Execution,
        mut walk: Linearizer,
        listing: Listing,
        fuel: &mut u64,
    ) -> Option<(Execution, Linearizer, Listing)> {
        while *fuel > 0 {
            let (progress, used) = walk.step();
            let goes_on = match (progress, &listing) {
                _ if !self.explorer.burn(fuel, used) => false,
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
    fn add_output(&mut self, ended: &Execution, walk: &Linearizer) -> bool {
        if !self.known_outputs.insert((walk.shown.clone(), ended.trace.ending.clone())) {
            return true;
        }
        if self.result.outputs.len() == MOST_OUTPUTS || self.sizes[0] > MOST_SIZE {
            self.explorer.stop("There are more than can be listed.".into());
            return false;
        }
        self.sizes[0] += walk.shown.len() + walk.sequence.len();
        let text = walk.shown.clone();
        let ending = ended.trace.ending.clone();
        self.result.outputs.push(PossibleOutput {
            text,
            ending,
            schedule: Some(ended.schedule(&self.explorer, &walk.sequence)),
        });
        true
    }

    fn add_order(&mut self, ended: &Execution, walk: &Linearizer, starts: &[Option<u32>]) -> bool {
        let operations: Vec<u32> = walk.sequence.iter().filter_map(|&node| starts[node as usize]).collect();
        if self.known_orders.insert(operations.clone()) {
            self.result.orders_complete =
                self.result.orders.len() < MOST_ORDERS && self.sizes[1] <= MOST_SIZE;
            if self.result.orders_complete {
                self.sizes[1] += walk.sequence.len();
                self.result.orders.push(PossibleOrder {
                    operations,
                    schedule: ended.schedule(&self.explorer, &walk.sequence),
                });
            }
        }
        self.result.orders_complete
    }

    /// The orders of operations are the outputs of a program in which each prints its number.
    fn start_orders(&mut self, ended: Execution) -> (Execution, Linearizer, Listing) {
        let mut starts = vec![None; ended.history.events.len()];
        let mut started: Vec<_> =
            ended.history.turns().filter_map(|(node, turn)| Some((turn.starts?, node, turn.actor))).collect();
        started.sort_unstable();
        for (id, node, actor) in started {
            let trace = &ended.trace;
            let operations = &mut self.result.operations;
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
        let walk = Linearizer::new(&ended.history, effects.collect(), None);
        (ended, walk, Listing::Orders(starts))
    }
}
