//! Which panes are shown, and the buttons that choose them.

use super::open_in_builder::open_in_builder;
use crate::{
    inspector::{self, Insight},
    notation::Notation,
    presentation::embed,
    runner::{Runner, Status},
    state::State,
    storage::{Documents, local},
    views::Views,
};
use leptos::prelude::*;
use streamlanes_scenario::Content;

/// The panes that the user last chose beside a scenario's builder and timeline, by name.
const KEY: &str = "streamlanes.panes";
const CODE: &str = "code";
const NOTATION: &str = "notation";
const DETAILS: &str = "details";

#[derive(Clone, Copy)]
pub struct Panes {
    state: State,
    /// A program has no builder, whatever this says.
    pub builder: RwSignal<bool>,
    pub code: RwSignal<bool>,
    /// A scenario's notation stands in the place of its code.
    pub notation: RwSignal<bool>,
    pub side: RwSignal<bool>,
    /// It gives way only to the side panel.
    pub timeline: RwSignal<bool>,
}

impl Panes {
    pub fn start(documents: Documents) -> Self {
        let state = documents.state;
        let [builder, code, notation, side, timeline] = [false; 5].map(RwSignal::new);
        let panes = Self { state, builder, code, notation, side, timeline };
        panes.reset();
        // Lessons and slides choose their own.
        let is_scenario = Memo::new(move |_| state.document.read().scenario().is_some());
        let follow = move |is_scenario: &bool, _: Option<&bool>, _: Option<()>| {
            let wants_notation = *is_scenario && notation.get_untracked();
            if documents.lesson.read_untracked().is_none() {
                panes.reset();
                if wants_notation {
                    panes.show_notation();
                }
            }
        };
        Effect::watch(move || is_scenario.get(), follow, false);
        let follow_capture = move |_: &bool, _: Option<&bool>, _: Option<()>| {
            if documents.lesson.read_untracked().is_none() {
                panes.reset();
            }
        };
        Effect::watch(move || state.is_capture.get(), follow_capture, false);
        panes
    }

    /// Those that an embedding page asks for, or else those that suit the document.
    pub fn reset(self) {
        let is_scenario = self.state.document.read_untracked().scenario().is_some();
        let chosen = local::read(KEY).unwrap_or_default();
        let wants = |name| !is_scenario || chosen.contains(name);
        let requested = embed::requested();
        let [builder, code, side] =
            requested.unwrap_or([true, wants(CODE) || wants(NOTATION), wants(DETAILS)]);
        self.builder.set(builder);
        self.code.set(code);
        self.notation.set(is_scenario && requested.is_none() && wants(NOTATION));
        self.side.set(side);
        self.timeline.set(true);
        // A capture has no code, and is opened for its details.
        if self.state.is_capture.get_untracked() {
            self.code.set(false);
            self.side.set(true);
        }
        if self.state.presenting.get_untracked() {
            self.thin_out(self.state);
        }
    }

    pub fn show_notation(self) {
        self.code.set(true);
        self.notation.set(true);
    }

    pub fn shows_notation(self) -> bool {
        self.code.get() && self.notation.get() && self.state.document.read().scenario().is_some()
    }

    pub fn shows_code(self) -> bool {
        self.code.get() && !self.shows_notation()
    }

    fn remember(self) {
        let shown = untrack(|| {
            [(CODE, self.shows_code()), (NOTATION, self.shows_notation()), (DETAILS, self.side.get())]
        });
        let names: Vec<&str> =
            shown.into_iter().filter_map(|(name, is_shown)| is_shown.then_some(name)).collect();
        local::write(KEY, &names.join(" "));
    }

    /// For the top bar. A program always has its code and details, and is offered the builder.
    pub fn buttons(self) -> AnyView {
        let state = self.state;
        let notation = expect_context::<Notation>();
        let insight = expect_context::<Insight>();
        let is_scenario = Memo::new(move |_| state.document.read().scenario().is_some());
        let is_program = Memo::new(move |_| matches!(state.document.read().content, Content::Program(_)));
        // The stage hides every pane, and gives way to the one that is asked for.
        let views = expect_context::<Views>();
        let leave_stage = move || {
            let was_on_stage = untrack(|| views.shows_stage());
            if was_on_stage {
                views.show_stage(false);
            }
            was_on_stage
        };
        let choose_text = move |is_notation: bool| {
            let was_shown = !leave_stage()
                && untrack(|| if is_notation { self.shows_notation() } else { self.shows_code() });
            self.code.set(!was_shown);
            self.notation.set(is_notation && !was_shown);
            self.remember();
            if is_notation {
                notation.focus();
            }
        };
        let toggle_details = move |_| {
            self.side.set(leave_stage() || !self.side.get_untracked());
            self.remember();
        };
        // A kernel that does not compile is explained under the code.
        let runner = expect_context::<Runner>();
        Effect::new(move || {
            if runner.status.get() == Status::Refused && !self.code.get_untracked() {
                self.code.set(true);
            }
        });
        view! {
            <div class="segmented shown-panes" role="group" aria-label="Show" hidden=move || !is_scenario.get()>
                <button aria-pressed=move || self.shows_notation().to_string() on:click=move |_| choose_text(true)>"Notation"</button>
                <button aria-pressed=move || self.shows_code().to_string() on:click=move |_| choose_text(false)>"Code"</button>
                <button aria-label="Details" aria-pressed=move || self.side.get().to_string() on:click=toggle_details>
                    "Details"
                    {move || (!self.side.get() && !state.concealed.get()).then(|| inspector::badge(insight))}
                </button>
            </div>
            {move || is_program.get().then(|| open_in_builder(state, runner))}
        }
        .into_any()
    }
}
