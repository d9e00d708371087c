//! The single-unit scheduler of operating-system textbooks, which some courses apply to streams.
//!
//! It is a teaching model: one unit runs one task at a time, and can be taken away from it. A GPU
//! has several engines and does not share them out in quanta, so nothing else here uses this crate.

mod schedule;

pub use schedule::{Outcome, Schedule, Slice};

use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

pub const MAX_TASKS: usize = 32;
pub const BURSTS: RangeInclusive<u32> = 1..=100;
pub const ARRIVALS: RangeInclusive<u32> = 0..=1000;
pub const STREAMS: RangeInclusive<u32> = 1..=8;
pub const QUANTA: RangeInclusive<u32> = 1..=100;

/// Stored in links and files, so a field's name and default never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    /// Tasks that arrive together join the ready queue in this order.
    pub tasks: Vec<Task>,
    pub policy: Policy,
    /// Unused by [`Policy::FirstCome`].
    pub quantum: u32,
    pub joins_first: JoinsFirst,
    /// A task waits until the earlier ones of its stream have ended, as on a real GPU.
    pub stream_order: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub name: String,
    pub burst: u32,
    pub arrival: u32,
    /// Under [`Policy::Priority`], a lower number outranks a higher one.
    pub stream: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    FirstCome,
    RoundRobin,
    /// Round-robin within the best stream that has work. A better one takes over at once.
    Priority,
}

/// Who joins the ready queue first when a task arrives just as another loses the unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JoinsFirst {
    Arrival,
    Preempted,
}

impl Default for Table {
    fn default() -> Self {
        let policy = Policy::RoundRobin;
        let joins_first = JoinsFirst::Arrival;
        Self { tasks: Vec::new(), policy, quantum: 1, joins_first, stream_order: false }
    }
}

impl Table {
    /// The first field that is out of range, as in `tasks[2].burst`, and what is wrong with it.
    pub fn mistake(&self) -> Option<(String, String)> {
        if self.tasks.len() > MAX_TASKS {
            return Some(("tasks".into(), format!("a table can have at most {MAX_TASKS} tasks")));
        }
        let of_tasks = self.tasks.iter().enumerate().flat_map(|(index, task)| {
            [
                ("burst", task.burst, BURSTS),
                ("arrival", task.arrival, ARRIVALS),
                ("stream", task.stream, STREAMS),
            ]
            .map(|(field, value, range)| (format!("tasks[{index}].{field}"), value, range))
        });
        let mut numbers = of_tasks.chain([("quantum".into(), self.quantum, QUANTA)]);
        let (field, value, range) = numbers.find(|(_, value, range)| !range.contains(value))?;
        Some((field, format!("{value} is not from {} to {}", range.start(), range.end())))
    }

    /// Appends a task like the last one, under a name that is not taken.
    pub fn add_task(&mut self) {
        let is_free = |name: &String| self.tasks.iter().all(|task| task.name != *name);
        let name =
            (self.tasks.len() + 1..).map(|number| format!("T{number}")).find(is_free).unwrap_or_default();
        let (arrival, stream) = self.tasks.last().map_or((0, 1), |last| (last.arrival, last.stream));
        self.tasks.push(Task { name, burst: 2, arrival, stream });
    }
}
