//! The frame of the page: the top bar, the panes and what applies to all of them.

pub mod gpu_menu;
mod help;
mod open_in_builder;
pub mod own_gpu;
mod panes;
mod profile_editor;
mod settings;
mod splitter;
pub mod theme;
mod top_bar;
mod tour;
mod welcome;
mod workspace;

pub use panes::Panes;

use crate::{
    capture::Captures,
    compare::Comparison,
    debugger::Debugger,
    decks::Decks,
    inspector::Insight,
    lessons::Lessons,
    notation::Notation,
    presentation::{Presenter, embed, presenter},
    runner::Runner,
    state::{Notice, State},
    storage::{Documents, files, local},
    timeline::{DropZone, Viewer},
    values::Values,
    views::Views,
    widgets::{banner, button, icon_button, icons, target_is_in},
};
use gloo_timers::callback::Timeout;
use leptos::{ev, prelude::*};

const NOTICE_MILLISECONDS: u32 = 6000;

#[component]
pub fn App() -> impl IntoView {
    let embedded = embed::requested().is_some();
    let documents = Documents::start(embedded);
    let state = documents.state;
    let runner = Runner::start(state);
    let panes = Panes::start(documents);
    let tour = tour::Tour::default();
    provide_context(state);
    provide_context(documents);
    provide_context(runner);
    provide_context(panes);
    provide_context(tour);
    let lessons = Lessons::start(documents, panes);
    provide_context(lessons);
    provide_context(theme::Theme::start());
    let comparison = Comparison::start(state);
    provide_context(comparison);
    let captures = Captures::start(documents, comparison);
    provide_context(captures);
    let views = Views::new();
    provide_context(views);
    let viewer = Viewer::new(state, runner, documents.first_visit);
    provide_context(viewer);
    provide_context(viewer.stepper);
    provide_context(Presenter::start(viewer));
    provide_context(Insight::start(state, runner));
    let debugger = Debugger::start(state, runner, viewer);
    provide_context(debugger);
    provide_context(Values::start(state, debugger, panes));
    provide_context(DropZone::default());
    let notation = Notation::start(state, panes);
    provide_context(notation);
    let decks = Decks::start(documents);
    provide_context(decks);
    let welcome = welcome::Welcome::start(state, documents.first_visit && !embedded, views.open);
    listen_for_undo(state);
    let dropping = listen_for_files(documents, captures);
    let title = Memo::new(move |_| format!("{} · Streamlanes", state.document.read().title));
    Effect::new(move || document().set_title(&title.read()));

    let presenting = Memo::new(move |_| state.presenting.get());
    view! {
        {if embedded { embed::embedded_bar() } else { top_bar::top_bar(welcome) }}
        {move || presenting.get().then(|| untrack(presenter::presenter_bar))}
        {welcome.invitation()}
        {tour.strip()}
        {update_offer()}
        {local::warning()}
        {notice(state)}
        {captures.progress()}
        <div class="beside-slides">
            {decks.pane()}
            <div class="work">
                {decks.strip()}
                <div class="beside-lessons">{lessons.pane()} {workspace::workspace(state, panes)}</div>
            </div>
        </div>
        <div class="drop-target" hidden=move || !dropping.get()>"Drop CUDA files, a profiler's capture, board notation, a saved document or a deck to open them"</div>
    }
}

/// web/updates.ts says when a newer version has been fetched. A reload starts it.
fn update_offer() -> AnyView {
    let ready = RwSignal::new(false);
    window_event_listener_untyped("streamlanes-update", move |_| ready.set(true));
    let offer = || {
        let reload = button("", "Reload", || {
            _ = web_sys::Event::new("streamlanes-reload").map(|it| window().dispatch_event(&it))
        });
        banner("update", "A new version of Streamlanes is ready. Reloading keeps your work.", Some(reload))
    };
    (move || ready.get().then(offer)).into_any()
}

fn notice(state: State) -> AnyView {
    // The effect keeps the timer, so the next notice cancels it.
    Effect::new(move |_: Option<Option<Timeout>>| {
        matches!(state.notice.get(), Some(Notice::Passing(_)))
            .then(|| Timeout::new(NOTICE_MILLISECONDS, move || state.notice.set(None)))
    });
    let shown = move |notice| match notice {
        Notice::Passing(text) => view! { <p class="toast" role="status">{text}</p> }.into_any(),
        Notice::Error(text) => {
            banner("error", text, Some(icon_button(icons::CLOSE, "Dismiss", move || state.notice.set(None))))
        }
    };
    (move || state.notice.get().map(shown)).into_any()
}

fn listen_for_undo(state: State) {
    window_event_listener(ev::keydown, move |event| {
        // Fields undo their own text. The code editor has no history but the document's.
        let in_field = target_is_in(&event, "input:not([type=range], [type=checkbox]), textarea, dialog");
        if in_field || event.default_prevented() || !(event.ctrl_key() || event.meta_key()) || event.alt_key()
        {
            return;
        }
        match (event.key().to_lowercase().as_str(), event.shift_key()) {
            ("z", false) => state.undo(),
            ("z", true) | ("y", false) => state.redo(),
            _ => return,
        }
        event.prevent_default();
    });
}

/// Opens files dropped anywhere. The signal says whether some are being held over the page.
fn listen_for_files(documents: Documents, captures: Captures) -> RwSignal<bool> {
    let dropping = RwSignal::new(false);
    let files_of = |event: &ev::DragEvent| {
        event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if files_of(&event).is_some() {
            event.prevent_default();
            dropping.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |_| dropping.set(false));
    window_event_listener(ev::drop, move |event| {
        dropping.set(false);
        if let Some(list) = files_of(&event).and_then(|data| data.files()) {
            event.prevent_default();
            files::open(documents, captures, &list);
        }
    });
    dropping
}
