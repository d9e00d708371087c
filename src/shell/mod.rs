//! The frame of the page: the top bar, the four panes and what applies to all of them.

mod gpu_menu;
mod help;
mod profile_editor;
mod program_pane;
mod settings;
mod splitter;
pub mod theme;
mod top_bar;

use crate::{
    builder::Builder,
    code::Code,
    inspector::Inspector,
    keeping::{Keeper, files},
    runner::Runner,
    state::{Notice, State},
    timeline::Timeline,
    widgets::{banner, icon_button, icons, target_is_in},
};
use gloo_timers::callback::Timeout;
use leptos::{ev, prelude::*};
use splitter::{Axis, splitter};

const NOTICE_MILLISECONDS: u32 = 6000;

#[component]
pub fn App() -> impl IntoView {
    let keeper = Keeper::start();
    let state = keeper.state;
    provide_context(state);
    provide_context(keeper);
    provide_context(Runner::start(state));
    provide_context(theme::Theme::start());
    listen_for_undo(state);
    let dropping = listen_for_files(keeper);
    Effect::new(move || document().set_title(&format!("{} · Streamlanes", state.document.read().title)));

    let is_scenario = Memo::new(move |_| state.document.read().scenario().is_some());
    let (rows, top, bottom) = (RwSignal::new(0.54), RwSignal::new(0.6), RwSignal::new(0.75));
    let top_for_program = RwSignal::new(0.2);
    let top_split = move || if is_scenario.get() { top } else { top_for_program };
    let tracks = |part: f64| format!("minmax(0, {part}fr) auto minmax(0, {}fr)", 1.0 - part);
    view! {
        {top_bar::top_bar()}
        {notice(state)}
        <main style:grid-template-rows=move || tracks(rows.get())>
            <div class="pane-row authoring" style:grid-template-columns=move || tracks(top_split().get())>
                {move || if is_scenario.get() { view! { <Builder /> }.into_any() } else { program_pane::program_pane() }}
                {move || splitter("Width of the builder", Axis::Across, top_split())}
                <Code />
            </div>
            {splitter("Height of the builder and the code", Axis::Down, rows)}
            <div class="pane-row results" style:grid-template-columns=move || tracks(bottom.get())>
                <Timeline />
                {splitter("Width of the timeline", Axis::Across, bottom)}
                <Inspector />
            </div>
        </main>
        <div class="drop-target" hidden=move || !dropping.get()>"Drop CUDA files or a saved document to open them"</div>
    }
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
fn listen_for_files(keeper: Keeper) -> RwSignal<bool> {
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
            files::open(keeper, &list);
        }
    });
    dropping
}
