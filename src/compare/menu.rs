//! The Compare menu of the top bar.

use super::{Comparison, sweep::sweep, what_if::what_if};
use crate::{
    runner::{Runner, Status},
    widgets::{self, choice, dialog},
};
use leptos::prelude::*;
use streamlanes_model::Profile;

pub fn menu() -> AnyView {
    let comparison = expect_context::<Comparison>();
    let runner = expect_context::<Runner>();
    let sweeping = RwSignal::new(false);
    let asking = RwSignal::new(false);
    let body = move |open: RwSignal<bool>| {
        let device = |Profile { id, name, summary, .. }| {
            choice(name, summary, open, move || comparison.with_device(&id))
        };
        if runner.status.get() != Status::Finished || comparison.state.concealed.get() {
            return view! { <p class="empty">"There is no finished run to compare yet."</p> }.into_any();
        }
        view! {
            {choice("Before and after", "Keep this run under the timeline, then change something", open, move || comparison.keep())}
            {(!comparison.state.locked.get()).then(|| choice("Sweep…", "Plot the total time against chunks, streams, any constant or GPUs", open, move || sweeping.set(true)))}
            {(!comparison.state.locked.get()).then(|| choice("What if…", "List changes by what they would gain", open, move || asking.set(true)))}
            <h2>"The same on another GPU"</h2>
            {Profile::all().into_iter().map(device).collect_view()}
        }
        .into_any()
    };
    view! {
        <div hidden=move || comparison.state.document.read().textbook().is_some() || comparison.state.is_capture.get()>{widgets::menu(|| "Compare".into_any(), body)}</div>
        {dialog("What if", asking, move || what_if(comparison, asking))}
        {dialog("Sweep", sweeping, move || sweep(comparison.state, sweeping))}
    }
    .into_any()
}
