//! The side panel: why the selection ran when it did, what went wrong, what was printed, and
//! what else could have been.

mod chain;
mod checks;
mod findings;
mod hazards;
mod input;
mod insight;
mod kernel;
pub mod links;
mod output;
mod overview;
mod possible;
mod repair;
mod why;

pub use chain::KEYS;
pub use findings::badge;
pub use insight::{Drawing, Insight};

use crate::runner::{Runner, Status};
use crate::state::{Highlight, use_state};
use leptos::{ev, html, prelude::*};
use streamlanes_model::Ending;
use wasm_bindgen::JsCast;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Why,
    Findings,
    Output,
    Possible,
    Values,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Why, "Why"),
    (Tab::Findings, "Findings"),
    (Tab::Output, "Output"),
    (Tab::Possible, "Possible"),
    (Tab::Values, "Values"),
];

#[component]
pub fn Inspector() -> impl IntoView {
    let state = use_state();
    let insight = expect_context::<Insight>();
    let current = RwSignal::new(Tab::Why);
    chain::listen(insight);
    Effect::new(move || insight.checks.wants_repairs.set(current.get() == Tab::Findings));
    Effect::new(move || {
        if insight.shows_path.get() {
            current.set(Tab::Why);
        }
    });
    // A program is opened for what it prints; a scenario mostly prints nothing.
    Effect::new(move || {
        state.opened.track();
        current.set(if state.document.read_untracked().scenario().is_some() {
            Tab::Why
        } else {
            Tab::Output
        });
    });
    Effect::new(move || {
        if !matches!(*state.selection.read(), Highlight::None | Highlight::Lines(_)) {
            current.set(Tab::Why);
        }
    });
    let values = expect_context::<crate::values::Values>();
    Effect::watch(move || values.wanted.track(), move |_, _, _| current.set(Tab::Values), false);
    // A hang leaves little else to look at.
    let hangs = Memo::new(move |_| {
        state
            .trace
            .read()
            .as_ref()
            .is_some_and(|trace| trace.ending == Ending::Deadlock && trace.output.is_empty())
    });
    Effect::new(move || {
        if hangs.get() && !state.concealed.get() && !insight.is_scheduled.get_untracked() {
            current.set(Tab::Findings);
        }
    });
    // A capture has no program to print or to run again.
    let is_offered = move |tab| matches!(tab, Tab::Why | Tab::Findings) || !state.is_capture.get();
    let on_key = move |event: ev::KeyboardEvent| {
        let count = TABS.iter().filter(|(tab, _)| untrack(|| is_offered(*tab))).count();
        let step = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => count - 1,
            _ => return,
        };
        event.prevent_default();
        let (tab, name) = TABS[(current.get_untracked() as usize + step) % count];
        current.set(tab);
        if let Some(element) = document().get_element_by_id(&format!("tab-{name}")) {
            _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    };
    let tabs = TABS.map(|(tab, name)| {
        view! {
            <button
                role="tab"
                hidden=move || !is_offered(tab)
                id=format!("tab-{name}")
                aria-selected=move || (current.get() == tab).to_string()
                tabindex=move || if current.get() == tab { 0 } else { -1 }
                on:click=move |_| current.set(tab)
            >
                {name}
                {(tab == Tab::Findings).then(|| findings::badge(insight))}
            </button>
        }
    });
    let shown = Memo::new(move |_| current.get());
    let body = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        if shown.get() == Tab::Why {
            state.selection.track();
        }
        // Scrolling lays out the page, which the next frame does anyway.
        body.get().map(|body| request_animation_frame(move || body.set_scroll_top(0)))
    });
    let runner = expect_context::<Runner>();
    let is_earlier = Memo::new(move |_| {
        let is_shown = match runner.status.get() {
            Status::Running => runner.is_slow.get(),
            // The Output tab lists the errors instead.
            Status::Refused => shown.get() != Tab::Output,
            Status::Finished | Status::Died(_) => false,
        };
        is_shown && runner.stale.get() && state.trace.read().is_some()
    });
    let panel = move || match shown.get() {
        Tab::Why => why::why(insight),
        Tab::Findings => findings::findings(insight),
        Tab::Output => output::output(state),
        Tab::Possible => possible::possible(insight),
        Tab::Values => untrack(crate::values::tab),
    };
    view! {
        <aside class="pane inspector" aria-label="Details">
            <div class="pane-header" role="tablist" on:keydown=on_key>{tabs}</div>
            <div class="pane-body" role="tabpanel" node_ref=body tabindex="0" aria-labelledby=move || format!("tab-{}", TABS[current.get() as usize].1)>
                {move || is_earlier.get().then(|| view! { <p class="banner">"This is from an earlier run."</p> })}
                {panel}
            </div>
        </aside>
    }
    .into_any()
}

/// What a tab says when it has nothing to list.
fn placeholder(text: &'static str) -> AnyView {
    view! { <p class="empty">{text}</p> }.into_any()
}
