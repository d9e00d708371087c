//! A lesson in presenter mode: its task for the room, its answer, and the way to its neighbours.

use super::{
    Lessons,
    controls::{Verdict, prose, verdict},
    examiner::Examiner,
    question::told,
};
use crate::widgets::{icon_button_if, icons};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_lessons::{Form, Lesson, Task};

impl Lessons {
    /// Stands in for the lessons pane.
    pub fn presented(self) -> AnyView {
        let opened = self.documents.state.opened.get_untracked();
        // Presenter mode gives back the panes that it found, which suit only the lesson that it found.
        on_cleanup(move || {
            if self.documents.state.opened.get_untracked() != opened {
                request_animation_frame(move || self.arrange_panes(self.lesson.get_untracked().as_deref()));
            }
        });
        (move || self.lesson.get().map(|lesson| strip(self, &lesson))).into_any()
    }
}

fn strip(lessons: Lessons, lesson: &Arc<Lesson>) -> AnyView {
    let way = |icon, label, to: Option<Lesson>| {
        icon_button_if(icon, label, Signal::stored(to.is_some()), move || {
            to.iter().for_each(|to| lessons.open(to))
        })
    };
    let ways = lessons.neighbours(lesson).map(|[previous, next]| {
        [way(icons::PREVIOUS, "Previous lesson", previous), way(icons::NEXT, "Next lesson", next)]
    });
    let (prompt, items) = match &lesson.task {
        Some(Task::Question(question)) => match question.form(lesson.time_unit()) {
            Form::Pick { choices: items, .. } | Form::Order { items } => (&question.prompt, items),
            Form::Number { .. } => (&question.prompt, Vec::new()),
        },
        _ => (&lesson.text, lesson.requirements()),
    };
    view! {
        <section class="presented" aria-label="The lesson's task">
            <div>{prose(prompt)}<ol>{items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view()}</ol></div>
            {answer(lessons, lesson.clone())}
            {ways}
        </section>
    }
    .into_any()
}

/// Shown with the run's other results, unless the run is no longer the one that was asked about.
fn answer(lessons: Lessons, lesson: Arc<Lesson>) -> Option<AnyView> {
    let state = lessons.documents.state;
    let form = lesson.question()?.form(lesson.time_unit());
    let answer = RwSignal::new(None);
    let outcome = RwSignal::new(None);
    let examiner = Examiner::new();
    // Worked out while the room thinks, so that it appears with the press that reveals it.
    examiner
        .key(&lesson, move |key| answer.set(Some(key.map_or_else(Verdict::Wrong, |key| told(&key, &form)))));
    Effect::new(move || {
        let is_due = !state.concealed.get() && **state.document.read() == lesson.document;
        outcome.set(answer.get().filter(|_| is_due));
    });
    Some(verdict(outcome))
}
