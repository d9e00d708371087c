//! Writing a lesson or a challenge about the document that is open.

use super::{
    Lessons,
    controls::{MadeLink, Verdict, check_box, heading, text_field, verdict},
    drafts,
    examiner::Examiner,
    fragment_of,
    subject::subject,
    task_editor::task_editor,
};
use crate::widgets::{button, icon_button, icons};
use leptos::{html, prelude::*};
use streamlanes_lessons::{Lesson, Pane, Work};

const NO_GOAL: &str = "This challenge has no goal: students would pass without changing anything. \
                       Ask for something that it does not do yet.";
const PANES: [(Pane, &str); 3] = [(Pane::Builder, "Builder"), (Pane::Code, "Code"), (Pane::Output, "Output")];

pub fn author(lessons: Lessons) -> AnyView {
    let state = lessons.documents.state;
    let blank = move || drafts::blank((*state.document.get_untracked()).clone());
    view! {
        <div class="pane-body">
            {heading("Write a lesson".into())}
            {form(lessons, lessons.drafts.in_form().unwrap_or_else(blank))}
            <div class="buttons">{button("link", "Clear this form", move || lessons.write(&blank()))}</div>
            {other_lessons(lessons)}
        </div>
    }
    .into_any()
}

fn form(lessons: Lessons, first: Lesson) -> AnyView {
    let state = lessons.documents.state;
    let draft = RwSignal::new(first.clone());
    let outcome = RwSignal::new(None);
    let link = MadeLink::new();
    let examiner = Examiner::new();
    Effect::new(move || {
        lessons.drafts.keep(&draft.read());
        link.withdraw();
        examiner.cancel();
        outcome.set(None);
    });
    // Only a lesson that the engine can mark gets a link.
    let when_sound = move |then: fn(Lessons, MadeLink, &Lesson)| {
        let lesson = drafts::finished(&draft.read_untracked());
        let finish = move |lesson: &Lesson, result: Result<(), String>| {
            outcome.set(result.clone().err().map(Verdict::Wrong));
            if result.is_ok() {
                then(lessons, link, lesson);
            }
        };
        match lesson.check().map_err(|error| error.to_string()) {
            Ok(()) if lesson.task.is_some() => {
                outcome.set(Some(Verdict::Working));
                let unchanged = Work::Document(lesson.document.clone().into());
                examiner.mark_work(&lesson.clone(), unchanged, move |mark| {
                    let result =
                        mark.and_then(|mark| if mark.passed() { Err(NO_GOAL.into()) } else { Ok(()) });
                    finish(&lesson, result);
                });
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
        {subject(lessons, draft)}
        <label class="field">
            <span>"Lesson title"</span>
            <input
                value=first.title.clone()
                placeholder=move || draft.read().document.title.clone()
                on:input=move |event| draft.write().title = event_target_value(&event)
            />
        </label>
        {text("Text", 5, |lesson| &mut lesson.text)}
        {task_editor(state, draft)}
        {text("Explanation, shown afterwards", 3, |lesson| &mut lesson.explanation)}
        {text("Something to try, or a hint", 2, |lesson| &mut lesson.experiment)}
        <div class="buttons" role="group" aria-label="Panes beside the timeline">{PANES.map(pane).into_iter().collect_view()}</div>
        <div class="buttons">
            {button("primary", "Copy its link", move || when_sound(|lessons, link, lesson| link.make(lessons.documents, &fragment_of(lesson))))}
            {button("", "Try it", move || when_sound(|lessons, _, lesson| lessons.open(lesson)))}
        </div>
        {verdict(outcome)}
        {link.view("The lesson's link")}
    }
    .into_any()
}

/// A deleted one keeps its row, so that it can be brought back and a second click hits no other.
fn other_lessons(lessons: Lessons) -> Option<AnyView> {
    let row = |(key, lesson): (String, Lesson)| {
        let title = drafts::finished(&lesson).title;
        let key = StoredValue::new(key);
        let lesson = StoredValue::new(lesson);
        let is_deleted = RwSignal::new(false);
        let label =
            move || if is_deleted.get() { format!("Bring back “{title}”") } else { title.clone() };
        let choose = move |_| {
            if is_deleted.get_untracked() {
                lessons.drafts.restore(&key.read_value(), &lesson.read_value());
                is_deleted.set(false);
            } else {
                lessons.write(&lesson.get_value());
            }
        };
        let name = NodeRef::<html::Button>::new();
        let delete = move || {
            lessons.drafts.delete(&key.read_value());
            is_deleted.set(true);
            _ = name.get_untracked().map(|name| name.focus());
        };
        view! {
            <li class:deleted=is_deleted>
                <button class="quiet" node_ref=name on:click=choose>{label}</button>
                {icon_button(icons::CLOSE, "Delete this lesson", delete)}
            </li>
        }
    };
    let others = Some(lessons.drafts.others()).filter(|others| !others.is_empty())?;
    let list = view! {
        <div>
            <h3 class="eyebrow">"Your other lessons"</h3>
            <ul class="lesson-list own">{others.into_iter().map(row).collect_view()}</ul>
        </div>
    };
    Some(list.into_any())
}

fn show_pane(lesson: &mut Lesson, pane: Pane, is_shown: bool) {
    let shown = PANES
        .iter()
        .map(|(each, _)| *each)
        .filter(|each| if *each == pane { is_shown } else { lesson.shows(*each) });
    lesson.panes = shown.chain([Pane::Timeline]).collect();
}
