//! Where each operation's token is.

use super::{Shot, Stage, cast::shown, host, layout::QueueRow, strip};
use crate::{
    drawing::{Rect, mix},
    steps::Moment,
};
use std::collections::BTreeMap;
use streamlanes_model::{Cause, Engine, EngineKind, Operation, OperationId, OperationKind};

const SPACING: f64 = 0.25;
/// Tokens for which a queue or an engine has no room stand on edge, as thin as this.
const SLIVER: f64 = 0.45;
const LEAST_RUNNING_HEIGHT: f64 = 1.3;
const LEAST_RUNNING_WIDTH: f64 = 2.6;
const MOST_RUNNING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// On its line of code, not yet issued.
    Line,
    Queue,
    /// In a queue and ready to run, but behind a stalled operation of another stream.
    Stuck,
    Engine,
    Timeline,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub operation: OperationId,
    /// While it moves: the place that it left, until it is halfway.
    pub place: Place,
    pub rect: Rect,
    pub opacity: f64,
    pub is_travelling: bool,
}

type Tokens = BTreeMap<OperationId, Token>;

impl Stage {
    /// The tokens in sight, but for those that have become bars of the timeline.
    pub fn tokens(&self, shot: Shot) -> Vec<Token> {
        let after = self.tokens_at(shot.to);
        if shot.part >= 1.0 {
            return after.into_values().collect();
        }
        let before = self.tokens_at(shot.from);
        let mut ids: Vec<_> = before.keys().chain(after.keys()).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        let on_its_way = |id| {
            let from = before.get(&id).copied().unwrap_or_else(|| self.offstage(id, shot.from, &after));
            let to = after.get(&id).copied().unwrap_or_else(|| self.offstage(id, shot.to, &before));
            Token {
                operation: id,
                place: if shot.part < 0.5 { from.place } else { to.place },
                rect: from.rect.towards(to.rect, shot.part),
                opacity: mix(from.opacity, to.opacity, shot.part),
                is_travelling: from.place != to.place,
            }
        };
        ids.into_iter().map(on_its_way).collect()
    }

    fn place(&self, id: OperationId, operation: &Operation, moment: Moment) -> Place {
        if !moment.is_issued(id, operation) {
            Place::Line
        } else if moment.has_ended(operation) {
            Place::Timeline
        } else if operation.engine.is_some() && moment.has_started(operation) {
            Place::Engine
        } else if moment.wait(operation).is_some_and(|wait| wait.cause == Cause::QueueHead) {
            Place::Stuck
        } else {
            Place::Queue
        }
    }

    fn tokens_at(&self, moment: Moment) -> Tokens {
        let mut placed = Vec::new();
        let mut queues = BTreeMap::<(usize, usize), Vec<OperationId>>::new();
        let mut engines = BTreeMap::<Engine, Vec<OperationId>>::new();
        let lines = host::lines_in_sight(self, moment);
        let mut last_call = None;
        for (id, operation) in shown(&self.trace) {
            match self.place(id, operation, moment) {
                Place::Line => {
                    // A call that issues several operations shows only the first.
                    let call = self.cast.call_of[id as usize];
                    if lines.contains(&call) && last_call.replace(call) != Some(call) {
                        placed.push((id, host::token_rect(self, call, lines.start)));
                    }
                }
                Place::Queue | Place::Stuck => {
                    self.row_of(id).into_iter().for_each(|row| queues.entry(row).or_default().push(id));
                }
                Place::Engine => {
                    operation.engine.into_iter().for_each(|it| engines.entry(it).or_default().push(id))
                }
                Place::Timeline => {}
            }
        }
        for ((band, row), ids) in queues {
            let rects = queued(&self.layout.bands[band].rows[row], ids.len());
            placed.extend(ids.into_iter().zip(rects));
        }
        for (engine, ids) in engines {
            let rects = self.slot(engine).map(|slot| running(slot, ids.len())).unwrap_or_default();
            placed.extend(ids.into_iter().zip(rects));
        }
        let token = |(id, rect)| {
            let place = self.place(id, self.operation(id), moment);
            (id, Token { operation: id, place, rect, opacity: 1.0, is_travelling: false })
        };
        placed.into_iter().map(token).collect()
    }

    fn row_of(&self, id: OperationId) -> Option<(usize, usize)> {
        let (band, queue) = self.cast.queue_of[id as usize]?;
        Some((band, queue.min(self.layout.bands[band].rows.len() - 1)))
    }

    fn slot(&self, engine: Engine) -> Option<Rect> {
        if engine.kind == EngineKind::HostFunctions {
            return self
                .layout
                .host
                .functions
                .map(|frame| frame.inset(0.2, 0.2).split_left(0.45 * frame.width).1);
        }
        let band = &self.layout.bands[self.cast.gpu_index(engine.device)?];
        band.engines.iter().find(|it| it.kind == engine.kind).map(|it| it.slot)
    }

    /// Where a token that is out of sight comes from or goes to. It is among the `others`.
    fn offstage(&self, id: OperationId, moment: Moment, others: &Tokens) -> Token {
        let operation = self.operation(id);
        let seen = others[&id];
        let faded = Token { opacity: 0.0, ..seen };
        match self.place(id, operation, moment) {
            Place::Line => {
                let rect = host::token_rect(
                    self,
                    self.cast.call_of[id as usize],
                    host::lines_in_sight(self, moment).start,
                );
                Token { place: Place::Line, rect, ..faded }
            }
            Place::Timeline => match strip::bar_rect(self, id, f64::INFINITY) {
                Some(rect) => Token { place: Place::Timeline, rect, ..seen },
                None => Token { rect: self.gate_of(id, others).unwrap_or(seen.rect), ..faded },
            },
            _ => faded,
        }
    }

    /// A record flies to the gate that it opens.
    fn gate_of(&self, record: OperationId, tokens: &Tokens) -> Option<Rect> {
        let awaits = |token: &&Token| matches!(self.operation(token.operation).kind, OperationKind::Wait { record: Some(it), .. } if it == record);
        tokens.values().filter(|token| token.place != Place::Line).find(awaits).map(|token| token.rect)
    }
}

/// The head is at the right.
fn queued(row: &QueueRow, count: usize) -> Vec<Rect> {
    let slots = row.slots;
    let pitch = row.token_width + SPACING;
    let needs = |whole: usize| whole as f64 * pitch + (count - whole).min(4) as f64 * SLIVER - SPACING;
    let most = ((slots.width + SPACING) / pitch) as usize;
    let whole = (1..=count.min(most)).rfind(|&whole| needs(whole) <= slots.width).unwrap_or(1);
    let mut right = slots.right();
    let next = |index| {
        let (width, gap) =
            if index < whole { (row.token_width, SPACING) } else { (0.6 * SLIVER, 0.4 * SLIVER) };
        let rect = Rect { x: right - width, width, ..slots };
        right = rect.x - gap;
        (rect.x >= slots.x - SPACING).then_some(rect)
    };
    (0..count).map_while(next).collect()
}

fn running(slot: Rect, count: usize) -> Vec<Rect> {
    let count = count.min(MOST_RUNNING);
    let side_by_side = (slot.width / (2.0 * LEAST_RUNNING_WIDTH)).max(1.0) as usize;
    let most_rows = ((slot.height + SPACING) / (LEAST_RUNNING_HEIGHT + SPACING)).max(1.0) as usize;
    let rows = count.div_ceil(side_by_side).min(most_rows);
    let columns = count.div_ceil(rows);
    let gap = SPACING.min(0.2 * slot.width / columns as f64);
    (0..count)
        .map(|index| slot.row(index / columns, rows, SPACING).column(index % columns, columns, gap))
        .collect()
}
