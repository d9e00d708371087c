//! Writing a lesson or a challenge about the document that is open.

use super::{
    Lessons,
    controls::{MadeLink, Verdict, check_box, text_field, verdict},
    examiner::Examiner,
    fragment_of, progress,
    task_editor::task_editor,
};
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_lessons::{Lesson, Pane};

const PANES: [(Pane, &str); 3] = [(Pane::Builder, "Builder"), (Pane::Code, "Code"), (Pane::Output, "Output")];

pub fn author(lessons: Lessons) -> AnyView {
    let state = lessons.keeper.state;
    let blank = move || Lesson::about((*state.document.get_untracked()).clone());
    let first = RwSignal::new(progress::draft().unwrap_or_else(blank));
    let form = move || {
        let first = first.get();
        untrack(|| form(lessons, first))
    };
    view! {
        <div class="pane-body">
            <h2>"Write a lesson"</h2>
            <p class="hint">"It opens with the scenario or program, and the GPU, that you have on screen. Texts are Markdown."</p>
            {form}
            <div class="buttons">{button("link", "Clear this form", move || first.set(blank()))}</div>
        </div>
    }
    .into_any()
}

fn form(lessons: Lessons, first: Lesson) -> AnyView {
    let state = lessons.keeper.state;
    let draft = RwSignal::new(first.clone());
    let (outcome, link, examiner) = (RwSignal::new(None), MadeLink::new(), Examiner::new());
    let lesson = move || {
        let mut lesson = Lesson { document: (*state.document.get()).clone(), ..draft.get() };
        lesson.document.title.clone_from(&lesson.title);
        lesson
    };
    Effect::new(move || {
        progress::keep_draft(&lesson());
        link.withdraw();
        examiner.cancel();
        outcome.set(None);
    });
    // Only a lesson that the engine can mark gets a link.
    let when_sound = move |then: fn(Lessons, MadeLink, &Lesson)| {
        let lesson = untrack(lesson);
        let finish = move |lesson: &Lesson, result: Result<(), String>| {
            outcome.set(result.clone().err().map(Verdict::Wrong));
            if result.is_ok() {
                then(lessons, link, lesson);
            }
        };
        match lesson.check() {
            Ok(()) if lesson.task.is_some() => {
                outcome.set(Some(Verdict::Working));
                examiner.mark(&lesson.clone(), String::new(), move |marks| finish(&lesson, marks.map(drop)));
            }
            result => finish(&lesson, result),
        }
    };
    let text = |label, lines, field: fn(&mut Lesson) -> &mut String| {
        text_field(label, lines, field(&mut first.clone()).clone(), move |text| {
            draft.update(|lesson| *field(lesson) = text)
        })
    };
    let pane = |(pane, name)| {
        check_box(name, first.shows(pane), move |is_shown| {
            draft.update(|lesson| show_pane(lesson, pane, is_shown))
        })
    };
    view! {
        {text("Lesson title", 1, |lesson| &mut lesson.title)}
        {text("Text", 5, |lesson| &mut lesson.text)}
        {task_editor(state, draft)}
        {text("Explanation, shown afterwards", 3, |lesson| &mut lesson.explanation)}
        {text("Something to try, or a hint", 2, |lesson| &mut lesson.experiment)}
        <div class="buttons" role="group" aria-label="Panes beside the timeline">{PANES.map(pane).into_iter().collect_view()}</div>
        <div class="buttons">
            {button("primary", "Copy its link", move || when_sound(|lessons, link, lesson| link.make(lessons.keeper, &fragment_of(lesson))))}
            {button("", "Try it", move || when_sound(|lessons, _, lesson| lessons.open(lesson)))}
        </div>
        {verdict(outcome)}
        {link.view("The lesson's link")}
    }
    .into_any()
}

fn show_pane(lesson: &mut Lesson, pane: Pane, is_shown: bool) {
    let shown = PANES
        .iter()
        .map(|(each, _)| *each)
        .filter(|each| if *each == pane { is_shown } else { lesson.shows(*each) });
    lesson.panes = shown.chain([Pane::Timeline]).collect();
}
