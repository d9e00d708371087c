//! A challenge: what the student's changes must achieve, and the engine's verdict on them.

use super::{
    controls::{Verdict, verdict},
    examiner::Examiner,
    lesson::Study,
};
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_lessons::Work;

pub fn challenge(study: Study) -> AnyView {
    let state = study.lessons.documents.state;
    let lesson = study.lesson.get_value();
    let outcome = RwSignal::new(None);
    let examiner = Examiner::new();
    let keep = study.lessons.attempts.documents(&lesson);
    let opened = state.opened.get_untracked();
    Effect::new(move || {
        let document = state.document.get();
        // The next document may be opened a moment before this page is taken down.
        if state.opened.get_untracked() == opened {
            keep(&document);
            study.work.set(Some(Work::Document((*document).clone().into())));
            examiner.cancel();
            outcome.set(None);
        }
    });
    let check = move || {
        let Some(work) = study.work.get_untracked() else { return };
        outcome.set(Some(Verdict::Working));
        examiner.mark_work(&study.lesson.get_value(), work, move |mark| {
            outcome.set(Some(match mark {
                Ok(mark) if mark.passed() => {
                    study.end(true);
                    Verdict::Right(format!("Solved. {}", mark.reason))
                }
                Ok(mark) => Verdict::Wrong(format!("Not yet. {}", mark.reason)),
                Err(reason) => Verdict::Wrong(format!("This challenge cannot be marked. {reason}")),
            }));
        });
    };
    view! {
        <section class="lesson-box task" aria-label="Challenge">
            <h3>"Challenge"</h3>
            <ul>{lesson.requirements().into_iter().map(|demand| view! { <li>{demand}</li> }).collect_view()}</ul>
            <div class="buttons">{button("primary", "Check my solution", check)}</div>
            {verdict(outcome)}
        </section>
    }
    .into_any()
}
