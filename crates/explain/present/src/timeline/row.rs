//! Bars side by side, searched in time that depends on the view and not on their number.

use crate::timeline::Window;
use serde::{Deserialize, Serialize};
use streamlanes_model::{OperationId, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Item {
    Operation(OperationId),
    /// Indexes `Trace::host`.
    HostSpan(u32),
    /// Indexes `Trace::ranges`.
    Range(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub item: Item,
    pub start: Time,
    pub end: Time,
}

/// Bars in order, none overlapping another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row(pub Vec<Bar>);

impl Row {
    /// The bars in the window. Of those that end within one `grain` of time, only the first.
    pub fn visible(&self, window: Window, grain: f64) -> impl Iterator<Item = &Bar> {
        let mut rest = &self.0[self.0.partition_point(|bar| (bar.end as f64) < window.from)..];
        std::iter::from_fn(move || {
            let (bar, after) = rest.split_first().filter(|(bar, _)| bar.start as f64 <= window.to)?;
            let covered = bar.start as f64 + grain;
            rest = &after[after.partition_point(|next| (next.end as f64) < covered)..];
            Some(bar)
        })
    }

    /// The bar at `time`. One shorter than `reach` is found from that far away, and is preferred.
    pub fn find(&self, time: f64, reach: f64) -> Option<&Bar> {
        let distance = |bar: &Bar| (bar.start as f64 - time).max(time - bar.end as f64).max(0.0);
        let cost = |bar: &Bar| distance(bar) + if (bar.end - bar.start) as f64 > reach { reach } else { 0.0 };
        let near = self.visible(Window { from: time - reach, to: time + reach }, reach / 8.0);
        near.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// Puts each bar in the first row that has room for it.
    pub(crate) fn stack(mut bars: Vec<Bar>) -> Vec<Self> {
        bars.sort_by_key(|bar| (bar.start, bar.end > bar.start));
        let mut rows = vec![Self::default()];
        for bar in bars {
            match rows.iter_mut().find(|row| row.0.last().is_none_or(|last| last.end <= bar.start)) {
                Some(row) => row.0.push(bar),
                None => rows.push(Self(vec![bar])),
            }
        }
        rows
    }
}
