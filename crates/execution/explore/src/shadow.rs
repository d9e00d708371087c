//! For every byte, the earlier accesses that a new one may still conflict with.

use rangemap::RangeMap;
use std::cell::RefCell;
use std::ops::Range;
use streamlanes_vm::{MASK_BYTES, Span};

/// A record that meets more cells than this inserts them anew, which joins those that have become equal.
const MOST_CELLS_KEPT_APART: usize = 8;

pub struct Shadow<A> {
    /// Changing a cell in place is several times quicker than inserting it anew.
    cells: RangeMap<u64, RefCell<Cell<A>>>,
    /// How many records have been looked at, as a measure of work.
    pub work: u64,
}

/// What the bytes of one range share, but for the masks in it.
#[derive(Clone, PartialEq, Eq)]
struct Cell<A> {
    /// An access with a span covers only those bytes of the range.
    records: Vec<(A, Option<Span>)>,
}

impl<A> Default for Shadow<A> {
    fn default() -> Self {
        Self { cells: RangeMap::new(), work: 0 }
    }
}

fn span_of(bytes: &Range<u64>) -> Span {
    Span::new(bytes.start, bytes.end - bytes.start)
}

impl<A: Copy + PartialEq> Shadow<A> {
    /// Visits each access that is `wanted` and shares bytes with the span, with those bytes.
    pub fn visit(&mut self, span: &Span, wanted: impl Fn(&A) -> bool, mut visit: impl FnMut(&A, Span)) {
        for (bytes, cell) in self.cells.overlapping(span.start..span.end) {
            let cell = cell.borrow();
            self.work += 1 + cell.records.len() as u64;
            let mut within = None;
            for (access, part) in cell.records.iter().filter(|(access, _)| wanted(access)) {
                let within = within.get_or_insert_with(|| span.intersection(&span_of(bytes)));
                let shared = match part {
                    Some(part) => within.as_ref().and_then(|within| within.intersection(part)),
                    None => within.clone(),
                };
                shared.into_iter().for_each(|shared| visit(access, shared));
            }
        }
    }

    /// Adds an access, if there is one, and takes the span's bytes from those that it `replaces`.
    pub fn record(&mut self, span: &Span, access: Option<A>, replaces: impl Fn(&A) -> bool) {
        let whole = match span.mask {
            Some(_) => span.start - span.start % MASK_BYTES..span.end.next_multiple_of(MASK_BYTES),
            None => span.start..span.end,
        };
        if whole.is_empty() {
            return;
        }
        let mut changed = Vec::new();
        let mut next = whole.start;
        let mut update = |cell: &mut Cell<A>, bytes: &Range<u64>| {
            self.work += 8 + cell.records.len() as u64;
            cell.update(span_of(bytes), span, access, &replaces);
        };
        let fill_gap = |changed: &mut Vec<_>, gap: Range<u64>| {
            changed.extend((!gap.is_empty()).then(|| (gap, Cell { records: Vec::new() })));
        };
        for (index, (bytes, cell)) in self.cells.overlapping(&whole).enumerate() {
            fill_gap(&mut changed, std::mem::replace(&mut next, bytes.end)..bytes.start);
            let clipped = bytes.start.max(whole.start)..bytes.end.min(whole.end);
            if clipped == *bytes && index < MOST_CELLS_KEPT_APART && access.is_some() {
                update(&mut cell.borrow_mut(), bytes);
            } else {
                changed.push((clipped, cell.borrow().clone()));
            }
        }
        fill_gap(&mut changed, next..whole.end);
        for (bytes, mut cell) in changed {
            update(&mut cell, &bytes);
            if cell.records.is_empty() {
                self.cells.remove(bytes);
            } else {
                self.cells.insert(bytes, RefCell::new(cell));
            }
        }
    }
}

impl<A: Copy + PartialEq> Cell<A> {
    fn update(&mut self, whole: Span, span: &Span, access: Option<A>, replaces: impl Fn(&A) -> bool) {
        if span.mask.is_none() {
            self.records.retain(|(old, _)| Some(*old) != access && !replaces(old));
            return self.records.extend(access.map(|access| (access, None)));
        }
        let Some(mut covered) = span.intersection(&whole) else { return };
        self.records.retain_mut(|(old, part)| {
            let bytes = part.as_ref().unwrap_or(&whole);
            if Some(*old) == access {
                covered = covered.union(bytes);
                return false;
            }
            !replaces(old) || bytes.without(span).map(|left| *part = Some(left)).is_some()
        });
        self.records.extend(access.map(|access| (access, Some(covered).filter(|covered| *covered != whole))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::BTreeSet;

    /// A start, a stride, a count and a width.
    fn pattern() -> impl Strategy<Value = Vec<(u64, u64)>> {
        (0..9000u64, 1..12u64, 1..400u64, 1..6u64).prop_map(|(start, stride, count, width)| {
            (0..count).map(|index| (start + index * stride, width)).collect()
        })
    }

    proptest! {
            #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

            #[test]
            fn agrees_with_a_list_for_each_byte(accesses in prop::collection::vec((pattern(), 0..6u8), 1..12)) {
                let mut shadow = Shadow::default();
    let mut by_byte = vec![BTreeSet::new(); 14_000];
                for (ranges, access) in accesses {
                    let replaces = |old: &u8| old % 2 == access % 2;
                    let spans = Span::covering(ranges.clone());
    let mut found = BTreeSet::new();
    let mut expected = BTreeSet::new();
                    spans.iter().for_each(|span| shadow.visit(span, |_| true, |old, _| found.extend([*old])));
                    spans.iter().for_each(|span| shadow.record(span, Some(access), replaces));
                    for byte in ranges.iter().flat_map(|&(start, width)| start..start + width).collect::<BTreeSet<_>>() {
                        let list: &mut BTreeSet<u8> = &mut by_byte[byte as usize];
                        expected.extend(list.iter().copied());
                        list.retain(|old| !replaces(old));
                        list.insert(access);
                    }
                    prop_assert_eq!(found, expected);
                }
            }
        }
}
