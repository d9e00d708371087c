//! The bars that a hover or a selection stands for.

use super::viewer::Scene;
use crate::state::Highlight;
use std::collections::BTreeMap;
use streamlanes_present::timeline::{Item, Row};

/// By lane and row. They are rows themselves, so that thousands are as quick to draw as one.
#[derive(Default, PartialEq)]
pub struct Lit(pub BTreeMap<(u32, u32), Row>);

impl Lit {
    pub fn new(scene: &Scene, highlight: &Highlight) -> Self {
        let trace = &scene.trace;
        let spans = || (0..).zip(&trace.host);
        let items: Vec<Item> = match highlight {
            Highlight::None | Highlight::Gap(_) => Vec::new(),
            Highlight::Operation(id) => {
                let call = spans()
                    .find(|(_, span)| span.issued.contains(id))
                    .map(|(index, _)| Item::HostSpan(index));
                call.into_iter().chain([Item::Operation(*id)]).collect()
            }
            Highlight::HostSpan(index) => {
                let issued = trace.host.get(*index as usize).into_iter().flat_map(|span| &span.issued);
                issued.map(|&id| Item::Operation(id)).chain([Item::HostSpan(*index)]).collect()
            }
            Highlight::Lines(lines) => {
                let passes: Vec<bool> =
                    trace.stacks.iter().map(|it| it.iter().any(|at| lines.contains(at))).collect();
                let operations = (0..).zip(&trace.operations).filter(|(_, it)| passes[it.stack as usize]);
                let calls = spans().filter(|(_, it)| passes[it.stack as usize]);
                operations
                    .map(|(id, _)| Item::Operation(id))
                    .chain(calls.map(|(id, _)| Item::HostSpan(id)))
                    .collect()
            }
        };
        let mut places: Vec<_> = items.into_iter().filter_map(|item| scene.layout.place(item)).collect();
        places.sort_unstable_by_key(|place| place.index);
        let mut rows = BTreeMap::<_, Row>::new();
        for place in places {
            rows.entry((place.lane, place.row)).or_default().0.extend(scene.layout.bar(place));
        }
        Self(rows)
    }
}
