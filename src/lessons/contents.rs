//! The course's chapters, or the lessons that a search finds.

use super::{Lessons, Page};
use crate::widgets::{button, icon};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_lessons::{Course, Lesson};

const TICK: &str = "m3.5 8.5 3 3 6-7";

pub fn contents(lessons: Lessons) -> AnyView {
    if !matches!(lessons.course.get(), Some(Ok(_))) {
        lessons.fetch_course();
    }
    let query = RwSignal::new(String::new());
    let list = move || match lessons.course.get() {
        None => view! { <p class="hint">"Fetching the lessons…"</p> }.into_any(),
        Some(Err(reason)) => {
            view! { <p role="alert">{reason}</p> {button("", "Try again", move || lessons.fetch_course())} }
                .into_any()
        }
        Some(Ok(course)) if query.read().trim().is_empty() => chapters(lessons, &course),
        Some(Ok(course)) => match course.search(&query.read()) {
            found if found.is_empty() => {
                view! { <p class="hint" role="status">"No lesson has all of those words."</p> }.into_any()
            }
            found => list(lessons, &course, found),
        },
    };
    view! {
        <div class="pane-body">
            <input type="search" aria-label="Search the lessons" placeholder="Search" on:input=move |event| query.set(event_target_value(&event)) />
            {list}
        </div>
        <footer>{button("", "Write a lesson", move || lessons.resume_writing())}</footer>
    }
    .into_any()
}

fn chapters(lessons: Lessons, course: &Arc<Course>) -> AnyView {
    let done = lessons.done.read();
    let finished = course.lessons().filter(|lesson| done.contains(&lesson.id)).count();
    let all = course.lessons().count();
    let next = course.lessons().find(|lesson| !done.contains(&lesson.id)).cloned();
    let label = if finished == 0 { "Start the course" } else { "Continue" };
    let chapters = course.chapters.iter().map(|chapter| {
        view! { <div><h3 class="eyebrow">{chapter.title.clone()}</h3>{list(lessons, course, chapter.lessons.iter().collect())}</div> }
    });
    view! {
        <div class="course-progress">
            <label class="field"><span>{format!("{finished} of {all} done")}</span><progress max=all value=finished /></label>
            {next.map(|lesson| button("primary", label, move || lessons.open(&lesson)))}
        </div>
        {chapters.collect_view()}
    }
    .into_any()
}

fn list(lessons: Lessons, course: &Arc<Course>, found: Vec<&Lesson>) -> AnyView {
    let line = |lesson: &Lesson| {
        let index = course.lessons().position(|each| each.id == lesson.id).unwrap_or(0);
        let is_done = lessons.done.read().contains(&lesson.id);
        let is_current = lessons.lesson.read().as_ref().is_some_and(|current| current.id == lesson.id);
        let course = course.clone();
        let open = move |_| match course.lessons().nth(index) {
            Some(lesson) if !is_current => lessons.open(lesson),
            _ => lessons.page.set(Some(Page::Lesson)),
        };
        view! {
            <li>
                <button class="quiet" class:done=is_done aria-current=is_current.then_some("page") on:click=open>
                    <span class="number" aria-hidden="true">{if is_done { icon(TICK).into_any() } else { (index + 1).into_any() }}</span>
                    <span class="spacer">{lesson.title.clone()}</span>
                    {lesson.is_challenge().then(|| view! { <span class="badge warning">"Challenge"</span> })}
                    {is_done.then(|| view! { <span class="visually-hidden">"(done)"</span> })}
                </button>
            </li>
        }
    };
    view! { <ol class="lesson-list">{found.into_iter().map(line).collect_view()}</ol> }.into_any()
}
