//! The button that turns a program into a scenario.

use crate::runner::{Runner, Status};
use crate::side_runner::SideRunner;
use crate::signals::SetIfNew;
use crate::state::State;
use leptos::prelude::*;
use streamlanes_protocol::{Answer, Inquiry, Opened};

pub fn open_in_builder(state: State, runner: Runner) -> AnyView {
    let side = SideRunner::new();
    let is_opening = RwSignal::new(false);
    let has_run = move || {
        runner.status.get() == Status::Finished
            && state.trace.get().is_some_and(|it| !it.operations.is_empty())
    };
    // The answer would be for the program as it was.
    Effect::new(move || {
        state.job.track();
        side.forget();
        is_opening.set_if_new(false);
    });
    let open = move |_| {
        is_opening.set(true);
        side.inquire((*state.job.get_untracked()).clone(), Inquiry::Rebuild, move |answer| {
            is_opening.set_if_new(false);
            match answer {
                Ok(Answer::Rebuilt(Ok(opened))) => {
                    let Opened { document: rebuilt, notes } = *opened;
                    state.convert(|document| document.content = rebuilt.content);
                    state.say(format!("{} Undo brings the program back.", notes.join(" ")));
                }
                Ok(Answer::Rebuilt(Err(reason))) | Err(reason) => state.complain(reason),
                Ok(_) => {}
            }
        });
    };
    let title = "Turn this program's run into steps that you can drag between streams and reorder";
    view! {
        <button title=title disabled=move || !has_run() || is_opening.get() || state.locked.get() on:click=open>
            {move || if is_opening.get() { "Opening…" } else { "Open in builder" }}
        </button>
    }
    .into_any()
}
