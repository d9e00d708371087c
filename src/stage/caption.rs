//! The one large sentence of the step that is shown.

use super::Stepper;
use leptos::prelude::*;
use streamlanes_present::{steps::Phrase, timeline::hues};

const BEFORE: &str = "What will happen? Step or play to find out.";

pub fn caption(stepper: Stepper) -> AnyView {
    let latest = Memo::new(move |_| stepper.latest());
    let sentence = move || {
        let Some(((trace, steps), index)) = stepper.run.get().zip(latest.get()) else {
            return view! { <span class="opening">{BEFORE}</span> }.into_any();
        };
        let hues = hues(&trace);
        let phrase = |Phrase { text, operation }| match operation {
            Some(id) => {
                let hue = hues[trace.operations[id as usize].stream as usize];
                view! { <b class=format!("hue-{hue}")>{text}</b> }.into_any()
            }
            None => text.into_any(),
        };
        steps.sentence(&trace, index).0.into_iter().map(phrase).collect_view().into_any()
    };
    view! { <div class="step-caption" aria-live="polite" data-testid="sentence"><p>{sentence}</p></div> }
        .into_any()
}
