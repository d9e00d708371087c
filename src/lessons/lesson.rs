//! One lesson: its text, its task, something to try, and the way on.

use super::{
    Lessons, Page,
    challenge::challenge,
    class_marking::class_marking,
    controls::{MadeLink, heading, prose},
    fragment_of,
    hand_in::hand_in,
    question::question,
};
use crate::widgets::{button, scroll_into_view};
use leptos::{html, prelude::*};
use std::sync::Arc;
use streamlanes_lessons::{Lesson, Task, Work};
use streamlanes_model::Profile;
use streamlanes_present::timeline::words;

/// What a lesson's page and its task share.
#[derive(Clone, Copy)]
pub struct Study {
    pub lessons: Lessons,
    pub lesson: StoredValue<Arc<Lesson>>,
    /// The task is solved, or its answer is shown.
    pub is_over: RwSignal<bool>,
    /// What the student would hand in now.
    pub work: RwSignal<Option<Work>>,
}

impl Study {
    pub fn end(self, is_solved: bool) {
        self.is_over.set(true);
        if is_solved {
            self.lessons.finish(&self.lesson.read_value());
        }
    }
}

pub fn lesson(lessons: Lessons, lesson: Arc<Lesson>) -> AnyView {
    let study = Study {
        lessons,
        lesson: StoredValue::new(lesson.clone()),
        is_over: RwSignal::new(lesson.goal().is_none() && !lessons.is_unanswered.get_untracked()),
        work: RwSignal::default(),
    };
    let task = lesson.task.as_ref().map(|task| match task {
        Task::Question(asked) => question(study, asked),
        Task::Challenge(_) => challenge(study),
    });
    let explanation = move || study.is_over.get().then(|| prose(&study.lesson.read_value().explanation));
    // Trying things would give a question's answer away, so that waits.
    let is_predicting = lesson.question().is_some();
    let experiment =
        move || (study.is_over.get() || !is_predicting).then(|| untrack(|| experiment(study))).flatten();
    // What follows the task appears below it, which is often out of sight.
    let sequel = NodeRef::<html::Div>::new();
    let is_over = Memo::new(move |_| study.is_over.get());
    let show_sequel = move || sequel.try_get_untracked().flatten().iter().for_each(|it| scroll_into_view(it));
    Effect::watch(move || is_over.get(), move |_, _, _| request_animation_frame(show_sequel), false);
    view! {
        <article class="pane-body">
            <div>
                <p class="eyebrow">{place_in_course(lessons, &lesson)}</p>
                {heading(lesson.title.clone())}
            </div>
            {prose(&lesson.text)}
            {task}
            <div class="sequel" node_ref=sequel>{explanation} {experiment}</div>
            {repairs(study)}
            {lesson.task.is_some().then(|| hand_in(study))}
            {(!lessons.is_embedded).then(|| for_lecturers(study))}
        </article>
        {navigation(study)}
    }
    .into_any()
}

fn place_in_course(lessons: Lessons, lesson: &Lesson) -> Option<String> {
    let course = lessons.course.get()?.ok()?;
    let chapter =
        course.chapters.iter().find(|chapter| chapter.lessons.iter().any(|each| each.id == lesson.id))?;
    let number = course.lessons().position(|each| each.id == lesson.id)? + 1;
    Some(format!("{} · {number} of {}", chapter.title, course.lessons().count()))
}

fn experiment(study: Study) -> Option<AnyView> {
    let lesson = study.lesson.get_value();
    let state = study.lessons.documents.state;
    if lesson.goal().is_some() {
        let hint = view! { <details><summary>"Hint"</summary><div class="stack">{prose(&lesson.experiment)}</div></details> };
        return (!lesson.experiment.is_empty()).then(|| hint.into_any());
    }
    let is_comparing = !lesson.compare.is_empty() && !lesson.is_challenge();
    let gpu = |id: &String| {
        let name = words::gpu(&Profile::built_in(id)?);
        let id = StoredValue::new(id.clone());
        let is_chosen = move || (state.document.read().settings.device == *id.read_value()).to_string();
        let choose =
            move |_| state.edit(|it| (it.settings.device, it.settings.custom) = (id.get_value(), None));
        Some(view! { <button aria-pressed=is_chosen on:click=choose>{name}</button> })
    };
    let own = &lesson.document.settings.device;
    let gpus = std::iter::once(own).chain(lesson.compare.iter().filter(|id| *id != own)).filter_map(gpu);
    let view = view! {
        <section class="lesson-box">
            <h3>"Try this"</h3>
            {prose(&lesson.experiment)}
            {is_comparing.then(|| view! { <div class="buttons" role="group" aria-label="Run it on">{gpus.collect_view()}</div> })}
        </section>
    };
    (is_comparing || !lesson.experiment.is_empty()).then(|| view.into_any())
}

/// The ways back to the lesson's own document, and to the panes that it hid.
fn repairs(study: Study) -> AnyView {
    let state = study.lessons.documents.state;
    let panes = study.lessons.panes;
    let is_changed = move || **state.document.read() != study.lesson.read_value().document;
    let reset = move |_| state.edit(|document| *document = study.lesson.read_value().document.clone());
    let all = [panes.builder, panes.code, panes.side, panes.timeline];
    view! {
        <div class="buttons">
            <button class="link" hidden=move || !is_changed() on:click=reset>"Put it back as it was"</button>
            <button class="link" hidden=move || all.iter().all(|shown| shown.get()) on:click=move |_| all.iter().for_each(|shown| shown.set(true))>"Show all panes"</button>
        </div>
    }
    .into_any()
}

fn for_lecturers(study: Study) -> AnyView {
    let lessons = study.lessons;
    let link = MadeLink::new();
    let edit_a_copy = move || {
        lessons.write(&Lesson { id: String::new(), ..(**study.lesson.read_value()).clone() });
    };
    view! {
        <details>
            <summary>"For lecturers"</summary>
            <div class="stack">
                <div class="buttons">
                    {button("", "Copy its link", move || link.make(lessons.documents, &fragment_of(&study.lesson.read_value())))}
                    {button("", "Edit a copy", edit_a_copy)}
                    {study.lesson.read_value().task.is_some().then(|| class_marking(study))}
                </div>
                {link.view("The lesson's link")}
            </div>
        </details>
    }
    .into_any()
}

fn navigation(study: Study) -> Option<AnyView> {
    let lessons = study.lessons;
    let lesson = study.lesson.get_value();
    let [previous, next] = lessons.neighbours(&lesson).filter(|_| !lessons.is_embedded)?;
    let label = if next.is_some() { "Next" } else { "Finish" };
    let go_on = move |_| {
        if lesson.task.is_none() {
            lessons.finish(&lesson);
        }
        match &next {
            Some(next) => lessons.open(next),
            None => lessons.page.set(Some(Page::Contents)),
        }
    };
    let footer = view! {
        <footer>
            {previous.map(|previous| button("", "Previous", move || lessons.open(&previous)))}
            <span class="spacer" />
            <button class:primary=study.is_over on:click=go_on>{label}</button>
        </footer>
    };
    Some(footer.into_any())
}
