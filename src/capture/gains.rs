//! Changes by their gain, for a capture and for a program alike.

use leptos::prelude::*;
use streamlanes_changes::what_if::{Change, Gain};
use streamlanes_model::Trace;
use streamlanes_present::timeline::{Clock, words};

/// `before` is the run with no change. `chosen` says which row is pressed.
pub fn gain_list(
    gains: Vec<Gain>,
    before: &Trace,
    chosen: Signal<Vec<Change>>,
    choose: impl Fn(Vec<Change>) + Copy + 'static,
) -> AnyView {
    if gains.is_empty() {
        return view! { <p class="hint">"No change that was tried gains 1%."</p> }.into_any();
    }
    let clock = Clock::new(before);
    let before = before.total();
    let row = |Gain { changes, total }| {
        let title = changes.iter().map(Change::title).collect::<Vec<_>>().join(" + ");
        let own = changes.clone();
        let is_chosen =
            move || chosen.with(|it| it.len() == own.len() && own.iter().all(|change| it.contains(change)));
        view! {
            <button aria-pressed=move || is_chosen().to_string() on:click=move |_| choose(changes.clone())>
                <span>{title}</span>
                <span>{clock.length(total)}</span>
                <b>{words::speedup(before, total)}</b>
            </button>
        }
    };
    view! { <div class="gains" role="group" aria-label="Changes by gain">{gains.into_iter().map(row).collect_view()}</div> }
        .into_any()
}
