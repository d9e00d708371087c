//! Works a table out, one time slot after another.

use crate::textbook::{JoinsFirst, Policy, Table};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// In order of time. There is a gap where the unit was idle.
    pub slices: Vec<Slice>,
    /// One for each task.
    pub outcomes: Vec<Outcome>,
}

/// One turn of a task on the unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Indexes [`Table::tasks`], as does `queue`.
    pub task: usize,
    pub start: u32,
    pub end: u32,
    /// The ready queue from which it was chosen, front first.
    pub queue: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub end: u32,
    /// From arrival to end.
    pub turnaround: u32,
    /// The part of the turnaround in which it did not run.
    pub waiting: u32,
}

impl Schedule {
    pub fn end(&self) -> u32 {
        self.slices.last().map_or(0, |last| last.end)
    }

    pub fn mean_turnaround(&self) -> f64 {
        self.mean(|outcome| outcome.turnaround)
    }

    pub fn mean_waiting(&self) -> f64 {
        self.mean(|outcome| outcome.waiting)
    }

    fn mean(&self, of: fn(&Outcome) -> u32) -> f64 {
        f64::from(self.outcomes.iter().map(of).sum::<u32>()) / self.outcomes.len().max(1) as f64
    }
}

impl Table {
    /// The table must have no [`Self::mistake`].
    pub fn schedule(&self) -> Schedule {
        let tasks = &self.tasks;
        let mut schedule = Schedule { slices: Vec::new(), outcomes: vec![Outcome::default(); tasks.len()] };
        let mut left: Vec<u32> = tasks.iter().map(|task| task.burst).collect();
        let mut queue = Vec::new();
        let mut running: Option<Slice> = None;
        let mut now = 0;
        while left.iter().any(|&slots| slots > 0) {
            let before_arrivals = queue.len();
            queue.extend((0..tasks.len()).filter(|&task| tasks[task].arrival == now));
            if let Some(turn) =
                running.take_if(|turn| self.is_over(turn, self.choose(&queue, &left).map(|at| queue[at])))
            {
                queue.insert(
                    if self.joins_first == JoinsFirst::Arrival { queue.len() } else { before_arrivals },
                    turn.task,
                );
                schedule.slices.push(turn);
            }
            if running.is_none()
                && let Some(at) = self.choose(&queue, &left)
            {
                running = Some(Slice { queue: queue.clone(), task: queue.remove(at), start: now, end: now });
            }
            now += 1;
            if let Some(turn) = &mut running {
                turn.end = now;
                left[turn.task] -= 1;
            }
            if let Some(turn) = running.take_if(|turn| left[turn.task] == 0) {
                let turnaround = now - tasks[turn.task].arrival;
                schedule.outcomes[turn.task] =
                    Outcome { end: now, turnaround, waiting: turnaround - tasks[turn.task].burst };
                schedule.slices.push(turn);
            }
        }
        schedule
    }

    /// The place in the queue of the task to run next.
    fn choose(&self, queue: &[usize], left: &[u32]) -> Option<usize> {
        let tasks = &self.tasks;
        let holds_up = |earlier: usize, task: usize| {
            tasks[earlier].stream == tasks[task].stream
                && (tasks[earlier].arrival, earlier) < (tasks[task].arrival, task)
                && left[earlier] > 0
        };
        let may_run =
            |&at: &usize| !self.stream_order || !(0..tasks.len()).any(|earlier| holds_up(earlier, queue[at]));
        (0..queue.len()).filter(may_run).min_by_key(|&at| self.rank(queue[at]))
    }

    fn rank(&self, task: usize) -> u32 {
        if self.policy == Policy::Priority { self.tasks[task].stream } else { 0 }
    }

    fn is_over(&self, turn: &Slice, rival: Option<usize>) -> bool {
        let is_outranked = rival.is_some_and(|rival| self.rank(rival) < self.rank(turn.task));
        self.policy != Policy::FirstCome && (turn.end - turn.start >= self.quantum || is_outranked)
    }
}
