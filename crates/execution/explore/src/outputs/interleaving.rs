//! A turn runs whole, but on a GPU two that race may interleave, as in a lost update or a torn copy.

use super::history::{Access, Footprint, History, MOST_PAIRS};
use crate::happens_before::Node;
use crate::races::is_inside_library;
use streamlanes_runtime::Run;
use streamlanes_vm::AccessKind;

/// The most bytes that one access reads or writes indivisibly.
const WORD_BYTES: u64 = 8;

/// Whether some interleaving of racing turns may compute what neither of their orders does.
pub fn matters(history: &History, run: &Run) -> bool {
    let footprint = |node: Node| &history.events[node as usize].footprint;
    history.races.iter().any(|&(earlier, later)| conflict_twice(footprint(earlier), footprint(later), run))
}

/// With only one conflict on one word, every interleaving equals one of the two orders.
fn conflict_twice(earlier: &Footprint, later: &Footprint, run: &Run) -> bool {
    if earlier.accesses().len().saturating_mul(later.accesses().len()) > MOST_PAIRS {
        return true;
    }
    let mut conflicts = Vec::new();
    for first in earlier.accesses() {
        for second in later.accesses().iter().filter(|second| first.kind.writes() || second.kind.writes()) {
            let (Access { site: Some(a), .. }, Access { site: Some(b), .. }) = (first, second) else {
                continue;
            };
            let Some(shared) = first.span.intersection(&second.span) else { continue };
            if first.kind.writes() && second.kind == AccessKind::Observe {
                // The later turn acquires a flag, which puts the earlier one's accesses before its own.
                return false;
            }
            let is_plain = !first.kind.is_ordered() && !second.kind.is_ordered();
            let conflict = (first.kind, *a, second.kind, *b, shared.start..shared.end);
            let is_news = is_plain && conflicts.len() < 2 && !conflicts.contains(&conflict);
            if is_news && !is_inside_library(run, [*a, *b], shared.start) {
                conflicts.push(conflict);
            }
        }
    }
    conflicts.len() > 1 || conflicts.iter().any(|(.., bytes)| bytes.end - bytes.start > WORD_BYTES)
}
