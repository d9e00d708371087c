//! What stands in the builder's place while the document is a program.

use crate::{
    runner::{Runner, Status},
    state::use_state,
};
use leptos::prelude::*;
use streamlanes_scenario::{Content, Scenario};

pub fn program_pane() -> AnyView {
    let (state, runner) = (use_state(), expect_context::<Runner>());
    let has_run = move || {
        runner.status.get() == Status::Finished
            && state.trace.get().is_some_and(|it| !it.operations.is_empty())
    };
    let rebuild = move |_| match state.trace.get_untracked().map(|trace| Scenario::from_trace(&trace)) {
        Some(Ok(rebuilt)) => {
            state.convert(|document| document.content = Content::Scenario(rebuilt.scenario));
            state.say(format!("{} Undo brings the program back.", rebuilt.notes.join(" ")));
        }
        Some(Err(reason)) => state.complain(reason),
        None => {}
    };
    view! {
        <section class="pane builder-offer" aria-label="Builder">
            <header class="pane-header"><h2>"Builder"</h2></header>
            <div class="pane-body">
                <div class="empty">
                    <p>"Turn this program's run into blocks that you can drag between streams and reorder."</p>
                    <button disabled=move || !has_run() || state.locked.get() on:click=rebuild>"Open in builder"</button>
                </div>
            </div>
        </section>
    }
    .into_any()
}
