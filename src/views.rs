//! The pane "Inside the GPU": the stage, the SMs and memory, which move with the playhead.

mod memory;
mod sms;

use crate::signals::SetIfNew;
use crate::{
    shell::Panes,
    stage::{Position, Stepper, stage},
    state::{Highlight, State, use_state},
    timeline::{Viewer, likes_motion},
    widgets::{icon_button, icons},
};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_model::{OperationId, SourceLocation, Time, Trace};
use streamlanes_present::timeline::words::short_label;
use streamlanes_present::timeline::{Clock, hues};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Stage,
    Sms,
    Memory,
}

/// In the context. While the pane is `open` it stands in the builder's place, and its stage in that of all panes.
#[derive(Clone, Copy)]
pub struct Views {
    pub open: RwSignal<bool>,
    tab: RwSignal<Tab>,
}

impl Views {
    pub fn new() -> Self {
        Self { open: use_state().per_document(false), tab: RwSignal::new(Tab::Stage) }
    }

    pub fn shows_stage(self) -> bool {
        self.open.get() && self.tab.get() == Tab::Stage
    }

    pub fn show_stage(self, shown: bool) {
        self.open.set(shown);
        self.tab.set(Tab::Stage);
    }
}

pub fn toggle(viewer: Viewer) -> AnyView {
    let views = expect_context::<Views>();
    let panes = expect_context::<Panes>();
    let is_shown = move || views.shows_stage() || views.open.get() && panes.builder.get();
    let on_click = move |_| {
        views.open.set(!untrack(is_shown));
        panes.builder.set(true);
        // At the end of a run the stage is empty, so it starts from the beginning.
        let is_at_end =
            viewer.stepper.position() == Position::After && viewer.state.playhead.read().is_none();
        if views.shows_stage() && is_at_end && likes_motion() {
            viewer.toggle_play();
        }
    };
    view! {
        <button class="quiet inside" aria-pressed=move || is_shown().to_string() on:click=on_click>
            "Inside the GPU"
        </button>
    }
    .into_any()
}

/// The lines that the host threads are at, with the calls that led there.
pub fn host_lines(state: State) -> Memo<Vec<SourceLocation>> {
    let stepper = expect_context::<Stepper>();
    Memo::new(move |_| {
        let Some((trace, now)) = state.trace.get().zip(state.playhead.get()) else { return Vec::new() };
        if let Some(stack) = stepper.call() {
            return trace.stacks.get(stack as usize).cloned().unwrap_or_default();
        }
        let spans = (0..trace.threads.len() as u32)
            .filter_map(|thread| streamlanes_present::views::host_span(&trace, thread, now));
        spans.flat_map(|(_, span)| trace.stacks.get(span.stack as usize)).flatten().cloned().collect()
    })
}

/// One run as the views see it. They are built afresh for each.
#[derive(Clone, Copy)]
struct Run {
    state: State,
    run: StoredValue<(Arc<Trace>, Vec<usize>)>,
    now: Memo<Time>,
}

impl Run {
    fn trace(self) -> Arc<Trace> {
        self.run.read_value().0.clone()
    }

    fn hue(self, stream: u32) -> String {
        format!("hue-{}", self.run.read_value().1[stream as usize])
    }

    fn hue_of(self, id: OperationId) -> String {
        self.hue(self.trace().operations[id as usize].stream)
    }

    /// A button for an operation, which lights up and selects together with the other panes.
    fn operation(
        self,
        id: OperationId,
        class: Signal<String>,
        style: Signal<String>,
        tip: Signal<String>,
    ) -> AnyView {
        let state = self.state;
        let own = move || Highlight::Operation(id);
        let hue = self.hue_of(id);
        let label = self.trace().operations[id as usize].label.clone();
        let is_lit = move || *state.hover.read() == own() || *state.selection.read() == own();
        view! {
            <button
                class=move || format!("operation {hue} {} {}", class.get(), if is_lit() { "lit" } else { "" })
                aria-label=label.clone()
                prop:style=style
                title=tip
                on:pointerenter=move |_| state.hover.set_if_new(own())
                on:pointerleave=move |_| state.hover.set_if_new(Highlight::None)
                on:click=move |_| state.selection.set(own())
            >
                <span class="long">{label.clone()}</span>
                <span class="short">{short_label(&self.trace(), &self.trace().operations[id as usize])}</span>
            </button>
        }
        .into_any()
    }

    /// An operation in running text.
    fn chip(self, id: OperationId) -> AnyView {
        self.operation(id, Signal::stored("chip".into()), Signal::default(), Signal::default())
    }
}

pub fn pane() -> AnyView {
    let state = use_state();
    let views = expect_context::<Views>();
    // Without a playhead, the middle of the work says more than its empty end.
    let now = Memo::new(move |_| {
        let middle = || state.trace.get()?.busy_span().map(|(from, to)| from.midpoint(to));
        state.playhead.get().or_else(middle).unwrap_or(0)
    });
    let is_held_back = Memo::new(move |_| {
        // Before the first step, the stage gives nothing away.
        let is_stepping = state.playhead.read().is_some() || views.shows_stage();
        state.concealed.get() && !(state.presenting.get() && is_stepping)
    });
    let has_work = Memo::new(move |_| state.trace.get().is_some_and(|trace| !trace.operations.is_empty()));
    let moment = move || {
        let moment = Clock::new(&*state.trace.get().filter(|_| !is_held_back.get())?).moment(now.get());
        Some(match state.playhead.get() {
            Some(_) => format!("At {moment}"),
            None if views.shows_stage() => "Play, or step with → and ←.".into(),
            None => format!("Halfway, at {moment}. Play, step or drag the playhead."),
        })
    };
    let tab = |tab: Tab, name: &'static str| {
        view! { <button aria-pressed=move || (views.tab.get() == tab).to_string() on:click=move |_| views.tab.set(tab)>{name}</button> }
    };
    let body = move || {
        if is_held_back.get() {
            return view! { <p class="empty">"This is hidden until the run is played or revealed."</p> }
                .into_any();
        }
        if views.shows_stage() && has_work.get() {
            return untrack(stage);
        }
        let Some(trace) = state.trace.get().filter(|trace| trace.busy_span().is_some()) else {
            return view! { <p class="empty">"The GPU has had nothing to do yet."</p> }.into_any();
        };
        let hues = hues(&trace);
        let run = Run { state, run: StoredValue::new((trace, hues)), now };
        if views.tab.get() == Tab::Sms { sms::sms(run) } else { memory::memory(run) }
    };
    let is_scenario = state.document.read_untracked().scenario().is_some();
    let way_back = if is_scenario { "Back to the builder" } else { "Back to the code" };
    view! {
        <section class="pane views" class:staged=move || views.shows_stage() aria-label="Inside the GPU">
            <header class="pane-header">
                <h2>"Inside the GPU"</h2>
                <div class="segmented" role="group" aria-label="View">{tab(Tab::Stage, "Stage")} {tab(Tab::Sms, "SMs")} {tab(Tab::Memory, "Memory")}</div>
                <span class="hint moment">{moment}</span>
                {icon_button(icons::CLOSE, way_back, move || views.open.set(false))}
            </header>
            <div class="pane-body" tabindex="0">{body}</div>
        </section>
    }
    .into_any()
}
