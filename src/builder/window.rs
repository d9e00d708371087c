//! The rows of the board that have elements. Making all of a long scenario's would hold the page for a second.

use super::{board::row_height, editor::Editor};
use crate::signals::SetIfNew;
use leptos::prelude::*;
use std::ops::Range;

/// The window moves by so many rows at once, and reaches at least as far beyond those in view.
const STRIDE: usize = 4;
/// A scenario of up to this many rows is always whole, for searching and for screen readers.
const FEW_ROWS: usize = 32;
/// Until the board has been measured.
pub const FIRST_ROWS: Range<usize> = 0..FEW_ROWS;

/// Call it when the board has scrolled or changed its size.
pub fn follow_view(editor: Editor) {
    let Some(scroller) = editor.scroller.try_get_untracked().flatten() else { return };
    let height = row_height(editor);
    if scroller.client_height() == 0 || height <= 0.0 {
        return;
    }
    let stride_at = |pixels: i32| (f64::from(pixels) / height) as usize / STRIDE;
    let top = scroller.scroll_top();
    let start = stride_at(top).saturating_sub(1) * STRIDE;
    let end = (stride_at(top + scroller.client_height()) + 2) * STRIDE;
    editor.window.set_if_new(start..end);
}

/// The window, kept within a scenario that has become shorter than the board has scrolled.
///
/// Not a memo: an effect that reads a memo of the layout, and then the layout, misses changes to the latter.
pub fn rows_shown(editor: Editor) -> Range<usize> {
    let rows = editor.layout.read().rows.len().max(1);
    if rows <= FEW_ROWS {
        return 0..rows;
    }
    let window = editor.window.get();
    let end = window.end.min(rows);
    end.saturating_sub(window.len())..end
}

/// Whether anything that reaches from one of these rows to the other may be seen.
pub fn is_within(shown: &Range<usize>, (one, other): (usize, usize)) -> bool {
    one.min(other) < shown.end && one.max(other) >= shown.start
}
