//! Writes a trace as a picture, as JSON for Perfetto, or as text. It touches no files, so the page
//! and the command line give the same results.

mod comparison;
pub mod film;
pub mod gantt;
pub mod handout;
mod svg;
mod text;
mod trace_json;

pub use comparison::comparison;
pub use svg::{svg, timeline};
pub use text::text;
pub use trace_json::trace_json;

use crate::timeline::{Clock, Grouping, Item, Summary, Window, words};
use streamlanes_model::Trace;

/// An SVG file, and its size in pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub svg: String,
    pub size: (f64, f64),
}

/// What to draw.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub title: String,
    pub grouping: Grouping,
    /// `None` shows the GPU's work, without set-up and checking.
    pub window: Option<Window>,
    /// A word or two, each under a stretch of the timeline.
    pub notes: Vec<(Window, String)>,
}

impl View {
    fn window(&self, trace: &Trace) -> Window {
        self.window.unwrap_or_else(|| Summary::new(trace).work)
    }
}

fn label(trace: &Trace, item: Item) -> &str {
    match item {
        Item::Operation(id) => &trace.operations[id as usize].label,
        Item::HostSpan(id) => &trace.host[id as usize].name,
        Item::Range(id) => &trace.ranges[id as usize].name,
    }
}

/// The total time, and whatever a reader must know before trusting it.
fn caption(trace: &Trace) -> String {
    let summary = Summary::new(trace);
    let mut caption = match trace.busy_span() {
        Some(_) if trace.unknown.total => "Simulated time unknown".into(),
        Some(_) => format!("Simulated time {}", Clock::new(trace).length(summary.total)),
        None => "The GPU did no work".into(),
    };
    caption.extend(summary.speed_up().map(|speed_up| format!(", {speed_up}")));
    caption += if trace.estimated { ", estimated from samples." } else { "." };
    caption.extend(words::ending(&trace.ending).map(|ending| format!(" {ending}")));
    caption
}

/// At most this many characters, none of which can steer a terminal or break XML.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let characters = text.chars().map(|c| if is_unsafe(c) { ' ' } else { c });
    match text.chars().count() > most {
        true => characters.take(most.saturating_sub(1)).chain((most > 0).then_some('…')).collect(),
        false => characters.collect(),
    }
}
