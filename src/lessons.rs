//! The lessons pane: the course's contents, one lesson with its task, or a lesson being written.

mod attempts;
mod author;
mod challenge;
mod class_marking;
mod contents;
mod controls;
mod drafts;
mod examiner;
mod hand_in;
mod lesson;
mod presented;
mod progress;
mod question;
mod subject;
mod task_editor;

use crate::{
    presentation::embed,
    shell::Panes,
    storage::{Documents, LessonVisit},
    widgets::{button, fetch, icon_button, icons},
};
use attempts::Attempts;
pub use controls::{markdown_to_html, prose};
use drafts::Drafts;
use leptos::{prelude::*, task::spawn_local};
use std::{collections::BTreeSet, sync::Arc};
use streamlanes_lessons::{
    Course, Lesson, Pane, Work,
    link::{self, Link},
};

const COURSE_URL: &str = "assets/course.json";

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Contents,
    Lesson,
    Author,
}

#[derive(Clone, Copy)]
pub struct Lessons {
    documents: Documents,
    panes: Panes,
    /// `None` while the pane is closed.
    page: RwSignal<Option<Page>>,
    /// Fetched when it is first needed.
    course: RwSignal<Option<Result<Arc<Course>, String>>>,
    /// The lesson that the open document belongs to.
    lesson: RwSignal<Option<Arc<Lesson>>>,
    /// The ids of the course's lessons that are finished.
    done: RwSignal<BTreeSet<String>>,
    /// The lesson asks a question, and its answer has been neither found nor shown.
    is_unanswered: RwSignal<bool>,
    /// The app is inside another page, which is about one lesson.
    is_embedded: bool,
    attempts: Attempts,
    drafts: Drafts,
}

impl Lessons {
    pub fn start(documents: Documents, panes: Panes) -> Self {
        let lessons = Self {
            documents,
            panes,
            page: RwSignal::default(),
            course: RwSignal::default(),
            lesson: RwSignal::default(),
            done: RwSignal::new(progress::done()),
            is_unanswered: RwSignal::default(),
            is_embedded: embed::requested().is_some(),
            attempts: Attempts::default(),
            drafts: Drafts::default(),
        };
        Effect::new(move || match documents.lesson.get() {
            Some(visit) => lessons.visit(visit),
            None => untrack(|| lessons.show(None)),
        });
        lessons
    }

    /// Runs in an effect, and so again once a course that it has asked for arrives.
    fn visit(self, LessonVisit { link, has_document }: LessonVisit) {
        let lesson = match link::decode(&link) {
            Some(Ok(Link::Lesson(lesson))) => Ok(*lesson),
            Some(Ok(Link::BuiltIn(id))) => match self.course.get() {
                None => return self.fetch_course(),
                Some(course) => course.and_then(|course| {
                    course.lesson(&id).cloned().ok_or_else(|| format!("The course has no lesson “{id}”."))
                }),
            },
            Some(Ok(Link::Answer(answer))) => match answer.work {
                Work::Document(document) => return untrack(|| self.documents.settle(None, *document)),
                Work::Reply(_) => {
                    Err("This is an answer to a question. Open its lesson and choose “Mark a class”.".into())
                }
            },
            Some(Err(error)) => Err(error.to_string()),
            None => return,
        };
        untrack(|| match lesson {
            Ok(lesson) if has_document => {
                self.catch_up(&lesson);
                self.show(Some(lesson));
            }
            Ok(lesson) => self.documents.settle(Some(link), self.attempts.opening(&lesson)),
            Err(reason) => self.documents.refuse_link(format!("{reason} Your own work is untouched.")),
        });
    }

    /// An entry of the tab's history may be older than the latest attempt at its challenge. Only on a reload is
    /// the entry's own work the latest, even if storage had no room for it.
    fn catch_up(self, lesson: &Lesson) {
        let state = self.documents.state;
        let is_reloaded_work = state.opened.get() == 0 && **state.document.read() != lesson.document;
        if let Some(attempt) = self.attempts.latest(lesson).filter(|_| !is_reloaded_work) {
            state.edit(|document| *document = attempt);
        }
    }

    /// Sets the page up for a lesson, or puts it back as it was.
    pub fn show(self, lesson: Option<Lesson>) {
        let state = self.documents.state;
        if lesson.is_none() && self.lesson.read().is_none() {
            return;
        }
        self.arrange_panes(lesson.as_ref());
        state.locked.set(lesson.as_ref().is_some_and(Lesson::is_challenge));
        let has_question = lesson.as_ref().is_some_and(|lesson| lesson.question().is_some());
        self.is_unanswered.set(has_question);
        self.documents.given.set(lesson.as_ref().map(|lesson| lesson.document.clone()));
        state.concealed.set(has_question || state.presenting.get());
        if lesson.is_some() {
            self.page.set(Some(Page::Lesson));
        } else if self.page.get() == Some(Page::Lesson) {
            self.page.set(None);
        }
        self.lesson.set(lesson.map(Arc::new));
    }

    pub fn open_lesson(self) -> Option<Arc<Lesson>> {
        self.lesson.get()
    }

    fn arrange_panes(self, lesson: Option<&Lesson>) {
        let Some(lesson) = lesson else { return self.panes.reset() };
        let shows = |pane| lesson.shows(pane);
        self.panes.notation.set(false);
        let own = [Pane::Builder, Pane::Code, Pane::Output].map(shows);
        let [builder, code, side] = embed::requested().unwrap_or(own);
        self.panes.builder.set(builder);
        self.panes.code.set(code);
        self.panes.side.set(side || !shows(Pane::Timeline));
        self.panes.timeline.set(shows(Pane::Timeline));
        if self.documents.state.presenting.get_untracked() {
            self.panes.thin_out(self.documents.state);
        }
    }

    /// The lessons before and after this one, if it is of the course.
    fn neighbours(self, lesson: &Lesson) -> Option<[Option<Lesson>; 2]> {
        let course = self.course.get()?.ok()?;
        let index = course.lessons().position(|each| each.id == lesson.id)?;
        Some([index.checked_sub(1), Some(index + 1)].map(|index| course.lessons().nth(index?).cloned()))
    }

    /// Whether the run's results would give away the answer to the open lesson's question.
    pub fn is_unanswered(self) -> bool {
        self.is_unanswered.get_untracked()
    }

    fn fetch_course(self) {
        spawn_local(async move {
            let json = fetch(COURSE_URL)
                .await
                .and_then(|bytes| String::from_utf8(bytes).ok())
                .ok_or_else(|| "The lessons could not be fetched. Check the connection.".to_string());
            self.course.set(Some(json.and_then(|json| Course::from_json(&json)).map(Arc::new)));
        });
    }

    fn open(self, lesson: &Lesson) {
        self.documents.open_lesson(fragment_of(lesson), self.attempts.opening(lesson));
    }

    /// The document stays open, but no longer as a lesson's.
    fn leave(self, page: Option<Page>) {
        if self.lesson.read_untracked().is_some() {
            self.documents.open((*self.documents.state.document.get_untracked()).clone());
        }
        self.page.set(page);
    }

    /// Goes to the form. A lesson's document on screen gives way to the one that is being written about.
    fn resume_writing(self) {
        let draft = self.drafts.in_form().filter(|draft| !drafts::is_blank(draft));
        match draft.filter(|_| self.lesson.read_untracked().is_some()) {
            Some(draft) => self.write(&draft),
            None => self.leave(Some(Page::Author)),
        }
    }

    /// Puts this lesson in the form and its document on screen, and keeps the one that was there.
    fn write(self, draft: &Lesson) {
        let state = self.documents.state;
        let has_set_aside = match self.drafts.replace(draft) {
            Ok(has_set_aside) => has_set_aside,
            Err(reason) => return state.complain(reason),
        };
        if self.lesson.read_untracked().is_some() || **state.document.read_untracked() != draft.document {
            self.documents.open(draft.document.clone());
        }
        self.page.set(Some(Page::Author));
        if has_set_aside {
            state.say("The lesson that was in the form is kept below it, under “Your other lessons”.");
        }
    }

    fn finish(self, lesson: &Lesson) {
        if !lesson.id.is_empty() {
            self.done.set(progress::add_done(&lesson.id));
        }
    }

    /// For the top bar.
    pub fn button(self) -> AnyView {
        let is_open = move || self.page.get().is_some();
        let toggle = move |_| if is_open() { self.leave(None) } else { self.page.set(Some(Page::Contents)) };
        view! { <button class="lessons-button" aria-pressed=move || is_open().to_string() on:click=toggle>"Lessons"</button> }.into_any()
    }

    pub fn pane(self) -> AnyView {
        let page = Memo::new(move |_| self.page.get());
        let pane = move || {
            let body = match page.get()? {
                Page::Contents => untrack(|| contents::contents(self)),
                Page::Author => {
                    self.drafts.replaced.track();
                    untrack(|| author::author(self))
                }
                Page::Lesson => self.lesson.get().map(|lesson| untrack(|| lesson::lesson(self, lesson)))?,
            };
            let heading = match page.get() {
                Some(Page::Contents) => view! { <h2>"Lessons"</h2> }.into_any(),
                _ => button("quiet back", "‹ All lessons", move || self.page.set(Some(Page::Contents))),
            };
            let pane = view! {
                <section class="pane lessons" aria-label="Lessons" hidden=self.documents.state.presenting>
                    <header class="pane-header" hidden=self.is_embedded>
                        {heading}
                        <span class="spacer" />
                        {icon_button(icons::CLOSE, "Close the lessons", move || self.leave(None))}
                    </header>
                    {body}
                </section>
            };
            Some(pane.into_any())
        };
        controls::afresh(pane)
    }
}

/// A lesson of the course has a short link; any other carries itself.
fn fragment_of(lesson: &Lesson) -> String {
    if lesson.id.is_empty() { link::to_lesson(lesson) } else { link::to_built_in(&lesson.id) }
}
