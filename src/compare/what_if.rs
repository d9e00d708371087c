//! What changes would gain in a program or a scenario. Choosing some draws their run under the timeline.

use super::Comparison;
use crate::{capture::gain_list, side_runner::SideRunner};
use leptos::prelude::*;
use streamlanes_changes::what_if::{Change, Gain, Language};
use streamlanes_protocol::{Answer, Inquiry};

pub fn what_if(comparison: Comparison, open: RwSignal<bool>) -> AnyView {
    let state = comparison.state;
    let found = RwSignal::new(None::<Result<Vec<Gain>, String>>);
    SideRunner::new().inquire((*state.job.get_untracked()).clone(), Inquiry::Gains, move |answer| {
        found.set(Some(answer.and_then(|answer| match answer {
            Answer::Gains(gains) => gains,
            _ => Ok(Vec::new()),
        })));
    });
    let choose = move |changes| {
        comparison.with_changes(changes);
        open.set(false);
    };
    let list = move || match found.get().zip(state.trace.get()) {
        None => view! { <p class="hint">"Simulating changes…"</p> }.into_any(),
        Some((Err(reason), _)) => view! { <p>{reason}</p> }.into_any(),
        Some((Ok(gains), trace)) => {
            let is_listed = |change: &Change| gains.iter().any(|gain| gain.changes.contains(change));
            let changes = [Change::Pin, Change::NoWaits, Change::UploadStream, Change::Graph];
            let how = changes.into_iter().filter(is_listed).map(how).collect_view();
            view! { {gain_list(gains, &trace, Signal::stored(Vec::new()), choose)}{how} }.into_any()
        }
    };
    view! { <p>"Choose a row to see its timeline under this one. The document stays as it is."</p>{list} }
        .into_any()
}

fn how(change: Change) -> impl IntoView {
    let assumption = change.assumption(true).map(|text| view! { <p class="hint">"Assumed: "{text}</p> });
    view! { <div class="change"><b>{change.title()}</b><code>{change.code(Language::Cuda)}</code>{assumption}</div> }
}
