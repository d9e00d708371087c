//! What the program printed, as a terminal would show it.

use super::{input::standard_input, placeholder};
use crate::{
    code::problems::place,
    runner::{Runner, Status},
    state::State,
};
use leptos::prelude::*;
use std::ops::Range;
use streamlanes_model::{Level, Output, Trace};
use streamlanes_present::estimate;
use streamlanes_present::timeline::words;

/// More would stall the page, so the middle of a longer output is left out.
const MOST_BYTES: usize = 400_000;
/// The same for stretches of standard output and standard error in turn.
const MOST_SPANS: usize = 2000;
const BLOCK_BYTES: usize = 4000;
const BLOCK_LINES: usize = 200;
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
            Some(trace) if !trace.output.is_empty() => {
                (terminal(&trace, printed.get()), caution(&trace)).into_any()
            }
            Some(trace) if estimate::withheld(&trace).is_some() => caution(&trace).into_any(),
            Some(_) => placeholder("Nothing has been printed."),
            None => ().into_any(),
        }
    };
    view! { <section class="output" aria-label="Output">{standard_input(state)}{body}</section> }.into_any()
}

/// What an estimate's output lacks, where the reader would miss it.
fn caution(trace: &Trace) -> Option<AnyView> {
    let times =
        (trace.estimated && !trace.output.is_empty()).then_some("Any times above are estimates.".to_owned());
    let sentences: Vec<_> = estimate::withheld(trace).into_iter().chain(times).collect();
    (!sentences.is_empty()).then(|| view! { <p class="banner warning">{sentences.join(" ")}</p> }.into_any())
}

/// Pieces past the first `printed` come after the playhead.
fn terminal(trace: &Trace, printed: Option<usize>) -> AnyView {
    let gap = left_out(&trace.output);
    let mut blocks = Blocks::default();
    let mut offset = 0;
    for (index, Output { text, stderr, .. }) in trace.output.iter().enumerate() {
        let class = match stderr {
            _ if printed.is_some_and(|printed| index >= printed) => "not-yet",
            true => "stderr",
            false => "",
        };
        let within = |at: usize| text.floor_char_boundary(at.saturating_sub(offset));
        blocks.add(class, &text[..within(gap.start)]);
        if (offset..offset + text.len()).contains(&gap.start) {
            blocks.add("hint", &format!("\n… {} of output left out …\n", words::bytes(gap.len() as u64)));
        }
        blocks.add(class, &text[within(gap.end)..]);
        offset += text.len();
    }
    let block = |block: Block| {
        let spans = block.spans.into_iter().map(|(class, text)| view! { <span class=class>{text}</span> });
        view! { <span prop:style=format!("--lines: {}", block.lines)>{spans.collect_view()}</span> }
    };
    view! { <pre class="blocks">{blocks.0.into_iter().map(block).collect_view()}</pre> }.into_any()
}

/// The bytes in the middle that are not shown. If all are, it is the empty range at their end.
fn left_out(output: &[Output]) -> Range<usize> {
    let mut starts = Vec::new();
    let mut total = 0;
    for pieces in output.chunk_by(|a, b| a.stderr == b.stderr) {
        starts.push(total);
        total += pieces.iter().map(|piece| piece.text.len()).sum::<usize>();
    }
    let by_size = (total > MOST_BYTES).then(|| MOST_BYTES / 2..total - MOST_BYTES / 2);
    let by_count =
        (starts.len() > MOST_SPANS).then(|| starts[MOST_SPANS / 2]..starts[starts.len() - MOST_SPANS / 2]);
    let both = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
    by_size.into_iter().chain(by_count).reduce(both).unwrap_or(total..total)
}

/// The text in blocks, of which the browser lays out only those in view.
#[derive(Default)]
struct Blocks(Vec<Block>);

#[derive(Default)]
struct Block {
    /// Each with its class.
    spans: Vec<(&'static str, String)>,
    bytes: usize,
    lines: usize,
}

impl Blocks {
    fn add(&mut self, class: &'static str, mut text: &str) {
        while !text.is_empty() {
            let mut block = self.0.pop_if(|block| !block.is_full()).unwrap_or_default();
            let part = &text[..text.floor_char_boundary(BLOCK_BYTES)];
            let part = part.find('\n').map_or(part, |end| &part[..=end]);
            match block.spans.last_mut() {
                Some((last, span)) if *last == class => span.push_str(part),
                _ => block.spans.push((class, part.into())),
            }
            block.bytes += part.len();
            block.lines += usize::from(part.ends_with('\n'));
            self.0.push(block);
            text = &text[part.len()..];
        }
    }
}

impl Block {
    /// It ends with a line, unless that is very long.
    fn is_full(&self) -> bool {
        let ends_line = self.spans.last().is_some_and(|(_, text)| text.ends_with('\n'));
        (self.bytes >= BLOCK_BYTES || self.lines >= BLOCK_LINES) && ends_line || self.bytes >= 4 * BLOCK_BYTES
    }
}
