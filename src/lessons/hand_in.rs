//! A student's answer as a link.

use super::{
    controls::{MadeLink, Verdict, text_field, verdict},
    lesson::Study,
};
use leptos::prelude::*;
use streamlanes_lessons::{Answer, link};

pub fn hand_in(study: Study) -> AnyView {
    let student = RwSignal::new(String::new());
    let link = MadeLink::new();
    let outcome = RwSignal::new(None);
    Effect::new(move || {
        study.work.track();
        student.track();
        link.withdraw();
        outcome.set(None);
    });
    let make = move |_| {
        let Some(work) = study.work.get_untracked() else { return };
        let answer = Answer::new(&student.read_untracked(), &study.lesson.read_value(), work);
        if answer.student.is_empty() {
            outcome.set(Some(Verdict::Wrong("Type your name first, so that the mark is yours.".into())));
        } else {
            link.make(study.lessons.documents, &link::to_answer(&answer));
        }
    };
    view! {
        <details>
            <summary>"Hand it in"</summary>
            <div class="stack">
                <p class="hint">"The link holds your answer as it is now. Send it to your lecturer."</p>
                {text_field("Your name", 1, String::new(), move |name| student.set(name))}
                <div class="buttons"><button disabled=move || study.work.read().is_none() on:click=make>"Copy my answer link"</button></div>
                {verdict(outcome)}
                {link.view("Your answer link")}
            </div>
        </details>
    }
    .into_any()
}
