//! Views of the machine, its SMs and its memory that move with the playhead.

mod machine;
mod memory;
mod sms;

use crate::{
    shell::Panes,
    state::{Highlight, State, use_state},
    widgets::{icon_button, icons},
};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_model::{OperationId, SourceLocation, Time, Trace};
use streamlanes_present::timeline::{Clock, hues};
use streamlanes_present::views::diagram::short_label;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Machine,
    Sms,
    Memory,
}

/// In the context. While the pane is `open`, it stands in the builder's place.
#[derive(Clone, Copy)]
pub struct Views {
    pub open: RwSignal<bool>,
    tab: RwSignal<Tab>,
}

impl Views {
    pub fn new() -> Self {
        Self { open: use_state().per_document(false), tab: RwSignal::new(Tab::Machine) }
    }
}

pub fn toggle() -> AnyView {
    let (open, panes) = (expect_context::<Views>().open, expect_context::<Panes>());
    let is_shown = move || open.get() && panes.builder.get();
    let on_click = move |_| {
        open.set(!untrack(is_shown));
        panes.builder.set(true);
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
    Memo::new(move |_| {
        let Some((trace, now)) = state.trace.get().zip(state.playhead.get()) else { return Vec::new() };
        let spans = (0..trace.threads.len() as u32)
            .filter_map(|thread| streamlanes_present::views::host_span(&trace, thread, now));
        spans.flat_map(|(_, span)| trace.stacks.get(span.stack as usize)).flatten().cloned().collect()
    })
}

/// One run as the views see it. They are built afresh for each.
#[derive(Clone, Copy)]
struct Stage {
    state: State,
    run: StoredValue<(Arc<Trace>, Vec<usize>)>,
    now: Memo<Time>,
}

impl Stage {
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
        let (state, own) = (self.state, move || Highlight::Operation(id));
        let (hue, label) = (self.hue_of(id), self.trace().operations[id as usize].label.clone());
        let is_lit = move || *state.hover.read() == own() || *state.selection.read() == own();
        view! {
            <button
                class=move || format!("operation {hue} {} {}", class.get(), if is_lit() { "lit" } else { "" })
                aria-label=label.clone()
                prop:style=style
                title=tip
                on:pointerenter=move |_| state.set_hover(own())
                on:pointerleave=move |_| state.set_hover(Highlight::None)
                on:click=move |_| state.selection.set(own())
            >
                <span class="long">{label.clone()}</span>
                <span class="short">{short_label(&label)}</span>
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
    let (state, views) = (use_state(), expect_context::<Views>());
    // Without a playhead, the middle of the work says more than its empty end.
    let now = Memo::new(move |_| {
        let middle = || state.trace.get()?.busy_span().map(|(from, to)| from.midpoint(to));
        state.playhead.get().or_else(middle).unwrap_or(0)
    });
    let is_held_back = Memo::new(move |_| {
        state.concealed.get() && !(state.presenting.get() && state.playhead.read().is_some())
    });
    let moment = move || {
        let moment = Clock::new(&*state.trace.get().filter(|_| !is_held_back.get())?).moment(now.get());
        Some(match state.playhead.get() {
            Some(_) => format!("At {moment}"),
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
        let Some(trace) = state.trace.get().filter(|trace| trace.busy_span().is_some()) else {
            return view! { <p class="empty">"The GPU has had nothing to do yet."</p> }.into_any();
        };
        let hues = hues(&trace);
        let stage = Stage { state, run: StoredValue::new((trace, hues)), now };
        match views.tab.get() {
            Tab::Machine => machine::machine(stage),
            Tab::Sms => sms::sms(stage),
            Tab::Memory => memory::memory(stage),
        }
    };
    view! {
        <section class="pane views" aria-label="Inside the GPU">
            <header class="pane-header">
                <h2>"Inside the GPU"</h2>
                <div class="segmented" role="group" aria-label="View">{tab(Tab::Machine, "Machine")} {tab(Tab::Sms, "SMs")} {tab(Tab::Memory, "Memory")}</div>
                <span class="hint moment">{moment}</span>
                {icon_button(icons::CLOSE, "Back to the builder", move || views.open.set(false))}
            </header>
            <div class="pane-body" tabindex="0">{body}</div>
        </section>
    }
    .into_any()
}
