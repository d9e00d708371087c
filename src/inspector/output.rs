//! What the program printed, as a terminal would show it.

use super::placeholder;
use crate::{
    code::problems::place,
    runner::{Runner, Status},
    state::State,
};
use leptos::prelude::*;
use streamlanes_model::{Level, Trace};
use streamlanes_timeline::words;

/// Browsers take seconds to lay out more text, so the middle of a longer output is left out.
const MOST_BYTES: usize = 400_000;
const MOST_BYTES_FOLLOWED: usize = 40_000;

pub fn output(state: State) -> AnyView {
    let runner = expect_context::<Runner>();
    let refused = Memo::new(move |_| runner.status.get() == Status::Refused);
    let printed = Memo::new(move |_| {
        let (trace, now) = state.trace.get().zip(state.playhead.get())?;
        // Redrawing a long output for each line would make playing stutter.
        (trace.output.iter().map(|piece| piece.text.len()).sum::<usize>() <= MOST_BYTES_FOLLOWED)
            .then(|| trace.output.partition_point(|piece| piece.time <= now))
    });
    let body = move || {
        if refused.get() {
            let errors = state.diagnostics.get().into_iter().filter(|it| it.level == Level::Error);
            let text: String = errors.map(|it| format!("{} {}\n", place(&it), it.message)).collect();
            return view! { <pre class="stderr">{text}</pre> }.into_any();
        }
        match state.trace.get() {
            Some(trace) if !trace.output.is_empty() => terminal(&trace, printed.get()),
            Some(_) => placeholder("Nothing has been printed."),
            None => ().into_any(),
        }
    };
    view! { <section class="output" aria-label="Output">{body}</section> }.into_any()
}

/// Pieces past the first `printed` come after the playhead.
fn terminal(trace: &Trace, printed: Option<usize>) -> AnyView {
    let (so_far, later) = trace.output.split_at(printed.unwrap_or(usize::MAX).min(trace.output.len()));
    let total: usize = trace.output.iter().map(|piece| piece.text.len()).sum();
    let gap = if total > MOST_BYTES { MOST_BYTES / 2..total - MOST_BYTES / 2 } else { total..total };
    let (mut parts, mut offset) = (Vec::new(), 0);
    for pieces in so_far.chunk_by(|a, b| a.stderr == b.stderr) {
        let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        let index = |at: usize| text.floor_char_boundary(at.saturating_sub(offset));
        let class = if pieces[0].stderr { "stderr" } else { "" };
        parts.push((class, text[..index(gap.start)].to_owned()));
        if (offset..offset + text.len()).contains(&gap.start) {
            parts.push(("hint", format!("\n… {} of output left out …\n", words::bytes(gap.len() as u64))));
        }
        parts.push((class, text[index(gap.end)..].to_owned()));
        offset += text.len();
    }
    parts.push(("not-yet", later.iter().map(|piece| piece.text.as_str()).collect()));
    let spans = parts.into_iter().filter(|(_, text)| !text.is_empty());
    let caution = "Values were not computed in this estimated run, so this output cannot be trusted.";
    view! {
        {trace.estimated.then(|| view! { <p class="banner warning">{caution}</p> })}
        <pre>{spans.map(|(class, text)| view! { <span class=class>{text}</span> }).collect_view()}</pre>
    }
    .into_any()
}
