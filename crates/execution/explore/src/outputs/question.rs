//! Answers "is this output possible?", and if not, says what forbids it.

use super::execution::Execution;
use super::explorer::Explorer;
use super::history::Effect;
use super::linearizer::{Linearizer, Progress};
use crate::happens_before::Node;
use streamlanes_model::{
    Diagnostic, Ending, Granularity, Job, OutputOptions, PossibleOutput, Promise, SourceLocation, Verdict,
};
use streamlanes_runtime::Why;

/// How much of a print is quoted.
const QUOTED: usize = 40;

pub struct Question {
    explorer: Explorer,
    asked: String,
    /// What was asked, without white space, as all prints are compared.
    target: String,
    ended: Option<(Execution, Linearizer)>,
    /// A way to print it that then hangs or crashes is kept only until a better one is found.
    found: Option<PossibleOutput>,
    /// How much of the target the closest order printed, and why it could not go on.
    closest: Option<(usize, Verdict)>,
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Question {
    /// The answer is always for warp granularity, and white space does not count.
    pub fn new(job: &Job, options: OutputOptions, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let explorer = Explorer::new(job, OutputOptions { granularity: Granularity::Warp, ..options })?;
        Ok(Self {
            explorer,
            asked: text.into(),
            target: squeezed(text),
            ended: None,
            found: None,
            closest: None,
        })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the search has ended.
    pub fn step(&mut self, mut fuel: u64) -> bool {
        while fuel > 0 && !self.has_ended() {
            let Some((ended, walk)) = &mut self.ended else {
                self.ended = self.explorer.step(&mut fuel).map(|ended| {
                    let walk = Linearizer::new(
                        &ended.history,
                        ended.prints(self.explorer.options, squeezed),
                        Some(self.target.clone()),
                    );
                    (ended, walk)
                });
                continue;
            };
            let (progress, used) = walk.step();
            match progress {
                Progress::Walking if self.explorer.burn(&mut fuel, used) => continue,
                Progress::Walking => {}
                Progress::Found => self.found = Some(ended.output(&self.explorer, &walk.sequence)),
                Progress::Over => {
                    let (length, done) = walk.closest.take().unwrap_or_default();
                    if self.closest.as_ref().is_none_or(|closest| length > closest.0) {
                        let wanted = (&self.target[length..], unsqueezed(&self.asked, length));
                        self.closest = Some((length, ended.obstacle(&walk.effects, &done, wanted)));
                    }
                }
            }
            self.ended = None;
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

    pub fn stop(&mut self, reason: &str) {
        if !self.has_ended() {
            self.ended = None;
            self.explorer.stop(format!("The search was stopped: {reason}."));
        }
    }

    pub fn finish(mut self) -> Verdict {
        self.step(u64::MAX);
        let own = self.explorer.own_output.filter(|own| squeezed(&own.text) == self.target);
        match (self.found.or(own), self.explorer.bound, self.closest) {
            (Some(output), ..) => Verdict::Possible(output),
            (None, None, Some((_, verdict))) => verdict,
            (None, bound, _) => Verdict::Unknown {
                reason: format!("No order that was tried prints this. {}", bound.unwrap_or_default()),
            },
        }
    }

    fn has_ended(&self) -> bool {
        let is_answered =
            self.found.as_ref().is_some_and(|output| matches!(output.ending, Ending::Exited(_)));
        is_answered || self.explorer.are_over() && self.ended.is_none()
    }
}

/// What is left of the text after this many bytes that are not white space.
fn unsqueezed(text: &str, mut skipped: usize) -> &str {
    text.trim_start_matches(|character: char| {
        let length = if character.is_whitespace() { 0 } else { character.len_utf8() };
        skipped.checked_sub(length).map(|left| skipped = left).is_some()
    })
}

fn quote(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    let dots = if line.chars().count() > QUOTED { "…" } else { "" };
    format!("“{}{dots}”", line.chars().take(QUOTED).collect::<String>())
}

fn first_text(effects: &[Effect]) -> Option<&str> {
    effects.iter().find_map(|effect| match effect {
        Effect::HostPrint(text) | Effect::DevicePrint(text) => Some(text.as_str()),
        Effect::Flush => None,
    })
}

impl Execution {
    /// What this order prints, white space and all.
    fn output(&self, explorer: &Explorer, sequence: &[Node]) -> PossibleOutput {
        let effects = self.prints(explorer.options, str::to_string);
        let mut text = String::new();
        let mut buffered = String::new();
        for effect in sequence.iter().flat_map(|&node| &effects[node as usize]) {
            match effect {
                Effect::HostPrint(more) => text += more,
                Effect::DevicePrint(more) => buffered += more,
                Effect::Flush => text.extend(buffered.drain(..)),
            }
        }
        PossibleOutput {
            text,
            ending: self.trace.ending.clone(),
            schedule: Some(self.schedule(explorer, sequence)),
        }
    }

    /// Why the rest of the target, given without and with its white space, cannot follow these events.
    fn obstacle(&self, effects: &[Vec<Effect>], done: &[Node], (rest, as_typed): (&str, &str)) -> Verdict {
        let mut is_left = vec![true; effects.len()];
        done.iter().for_each(|&node| is_left[node as usize] = false);
        let text = |node: Node| first_text(&effects[node as usize]).filter(|_| is_left[node as usize]);
        let printers: Vec<Node> = (0..effects.len() as Node).filter(|&node| text(node).is_some()).collect();
        let wanted =
            printers.iter().copied().find(|&node| text(node).is_some_and(|text| rest.starts_with(text)));
        let blocker = wanted.and_then(|wanted| {
            printers
                .iter()
                .rev()
                .copied()
                .find(|&node| node != wanted && self.history.order.reaches(node, wanted))
        });
        let mut involved = Vec::from_iter(wanted);
        let reason = match (wanted, blocker, printers.first()) {
            (Some(wanted), Some(blocker), _) => {
                involved.push(blocker);
                format!(
                    "{} cannot come before {}: {}.",
                    self.name(wanted),
                    self.name(blocker),
                    self.reasons(blocker, wanted)
                )
            }
            (Some(wanted), None, _) => format!(
                "{} cannot appear there. A kernel's prints reach stdout only when the host synchronizes or a host function \
                 starts, and then all that have run so far appear together.",
                self.name(wanted)
            ),
            (None, _, Some(&next)) => {
                involved.push(next);
                match rest {
                    "" => format!("The program does not end there: it also prints {}.", self.name(next)),
                    _ => format!(
                        "Nothing can print {} there. What can come next is, for one, {}; the lines that one warp prints \
                         with one call stay together.",
                        quote(as_typed),
                        self.name(next)
                    ),
                }
            }
            (None, _, None) if rest.is_empty() => {
                "A kernel's prints reach stdout only if the host synchronizes after them.".into()
            }
            (None, _, None) => format!("Nothing is left to print {}.", quote(as_typed)),
        };
        let stacks = involved
            .iter()
            .map(|&node| &self.trace.stacks[self.history.events[node as usize].stack as usize]);
        Verdict::Impossible { reason, locations: SourceLocation::distinct(stacks.flatten()) }
    }

    fn name(&self, node: Node) -> String {
        let event = &self.history.events[node as usize];
        format!("{}{}", quote(first_text(&event.effects).unwrap_or_default()), self.line(event.stack))
    }

    fn line(&self, stack: u32) -> String {
        self.trace.stacks[stack as usize].first().map_or(String::new(), |at| format!(" (line {})", at.line))
    }

    /// The orderings along a path from one event to a later one.
    fn reasons(&self, from: Node, mut to: Node) -> String {
        let mut reasons = Vec::new();
        while to != from {
            let edges = self.history.events[to as usize]
                .after
                .iter()
                .filter(|edge| self.history.order.reaches(from, edge.0));
            let Some(&(earlier, why)) = edges.min_by_key(|edge| (edge.1.is_none(), edge.0)) else { break };
            to = earlier;
            reasons.push(match why {
                Some(Why::Sequence | Why::Issue) => continue,
                Some(Why::Promise(Promise::StreamOrder)) => "a stream runs its work in order".into(),
                Some(Why::Promise(Promise::Event | Promise::Inferred)) => {
                    "a stream waits for an event".into()
                }
                Some(Why::Promise(Promise::DefaultStream)) => {
                    "the default stream is ordered with every blocking stream".into()
                }
                Some(Why::Promise(Promise::Graph)) => "an edge of a graph orders them".into(),
                Some(Why::Promise(Promise::PeerCopy)) => {
                    "cudaMemcpyPeer is ordered with the work of both GPUs".into()
                }
                Some(Why::Call(name, stack) | Why::Blocked(name, stack)) => {
                    format!("{name}{} lies between them", self.line(stack))
                }
                Some(Why::Barrier) => continue,
                Some(Why::ImplicitSync) => "an implicit synchronization lies between them".into(),
                None => "one depends on what the other does to memory".into(),
            });
        }
        reasons.reverse();
        let mut distinct: Vec<String> = Vec::new();
        reasons
            .into_iter()
            .for_each(|reason| distinct.extend((!distinct.contains(&reason)).then_some(reason)));
        if distinct.is_empty() {
            "the program reaches them in that order".into()
        } else {
            distinct.join(", and ")
        }
    }
}
