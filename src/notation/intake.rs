//! Turns notation into the open scenario, and remembers the text as its author wrote it.

use crate::{shell::Panes, state::State, storage::files::same_machine, widgets::target_is_in};
use leptos::{ev, html, prelude::*};
use streamlanes_model::Settings;
use streamlanes_scenario::{
    Content, Document, Scenario,
    notation::{self, Board, NotationError},
};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = getSelection)]
    fn selection() -> Option<js_sys::Object>;
}

const UNTITLED: &str = "Board notation";

/// What the user wrote. It stands for a scenario until that is changed in some other way.
#[derive(Clone, PartialEq)]
pub(super) struct Writing {
    pub text: String,
    pub mistake: Option<NotationError>,
    scenario: Scenario,
}

/// In the context.
#[derive(Clone, Copy)]
pub struct Notation {
    pub(super) state: State,
    panes: Panes,
    writing: RwSignal<Option<Writing>>,
    pub(super) field: NodeRef<html::Textarea>,
}

/// The document that a text stands for, on the GPU that is in use.
pub fn document_of(state: State, text: &str, title: &str) -> Result<Document, NotationError> {
    let settings = Settings { gpus: 1, ..same_machine(&state.document.read_untracked().settings) };
    Ok(notation::read(text)?.into_document(title, &settings))
}

impl Notation {
    pub fn start(state: State, panes: Panes) -> Self {
        let notation = Self { state, panes, writing: state.per_document(None), field: NodeRef::new() };
        // On the way down, before the code editor takes the text for a program.
        let on_paste =
            Closure::<dyn Fn(_)>::new(move |event: ev::ClipboardEvent| notation.take_paste(&event));
        _ = window().add_event_listener_with_callback_and_bool(
            "paste",
            on_paste.into_js_value().unchecked_ref(),
            true,
        );
        notation
    }

    pub(super) fn writing(self) -> Option<Writing> {
        self.writing.get().filter(|writing| self.state.document.read().scenario() == Some(&writing.scenario))
    }

    /// The open scenario's notation as it was written, if it was.
    pub fn written(self) -> Option<String> {
        self.writing().filter(|writing| writing.mistake.is_none()).map(|writing| writing.text)
    }

    /// Shows `text` for the open scenario, if that is what it says.
    pub fn recall(self, text: &str) {
        if let Ok(board) = notation::read(text) {
            self.writing.set(Some(Writing { text: text.into(), mistake: None, scenario: board.scenario }));
        }
    }

    /// Follows the pane's text. While that has a mistake, the scenario stays as it was.
    pub(super) fn edit(self, text: String) {
        let mistake = notation::read(&text).map(|board| self.apply(board)).err();
        self.remember(text, mistake);
    }

    fn apply(self, board: Board) {
        let before = self.state.document.get_untracked();
        // What the notation cannot say stays in the draft that it was in.
        let is_simplified =
            |it: &&Scenario| !before.settings.ideal_units || !notation::write(it).simplified.is_empty();
        let Some(old) =
            before.scenario().filter(|_| untrack(|| self.written()).is_none()).filter(is_simplified)
        else {
            let after = board.into_document(&before.title, &before.settings);
            return self.state.edit_merging("notation", |document| *document = after);
        };
        let is_kept = |step| board.scenario.all_steps().any(|new| new.name == old.label(step));
        let title = if old.all_steps().any(is_kept) { &before.title } else { UNTITLED };
        let after = board.into_document(title, &before.settings);
        self.state.edit_anew(|document| *document = after);
    }

    fn remember(self, text: String, mistake: Option<NotationError>) {
        let scenario = self.state.document.read_untracked().scenario().cloned();
        self.writing.set(scenario.map(|scenario| Writing { text, mistake, scenario }));
    }

    /// Puts notation in the place of whatever is open. Undo leads back.
    fn take(self, text: String) {
        let state = self.state;
        if state.locked.get_untracked() {
            return state.say("This challenge is solved in the builder.");
        }
        let read = document_of(state, &text, UNTITLED);
        match &read {
            Ok(document) => state.replace(document.clone()),
            Err(_) if state.document.read_untracked().scenario().is_some() => {}
            Err(mistake) => return state.complain(format!("This looks like board notation. {mistake}")),
        }
        self.remember(text, read.err());
        self.panes.show_notation();
    }

    /// For a program's editor: goes on in the notation's pane if its whole text has become notation.
    pub fn take_from_editor(self, text: &str) -> bool {
        let is_alone = matches!(&self.state.document.read_untracked().content, Content::Program(files) if files.len() == 1);
        // Half-typed C++ can pass for notation, but only until its first semicolon or preprocessor line.
        let is_taken = is_alone
            && !self.state.locked.get_untracked()
            && !text.contains(';')
            && notation::is_notation(text)
            && notation::read(text).is_ok_and(|board| !board.scenario.steps.is_empty());
        if is_taken {
            self.take(text.into());
            self.focus();
        }
        is_taken
    }

    /// For generated code: typing over all of it starts notation, which goes on in its own pane.
    pub fn take_over_generated(self, text: &str) -> bool {
        let is_taken = !text.trim().is_empty() && editor_is_all_selected();
        if is_taken {
            self.panes.show_notation();
            self.edit(text.into());
            self.focus();
        }
        is_taken
    }

    /// Once the pane is drawn, which is before the next key can arrive.
    pub fn focus(self) {
        leptos::task::spawn_local(async move {
            leptos::task::tick().await;
            leptos::task::tick().await;
            _ = self.field.get_untracked().map(|field| field.focus());
        });
    }

    fn take_paste(self, event: &ev::ClipboardEvent) {
        // A field takes what is pasted into it, and so does code that is being edited in part.
        let has_own_text =
            self.state.generated.read_untracked().is_none() && target_is_in(event, "[contenteditable]");
        let in_field = target_is_in(
            event,
            "input:not([type=range], [type=checkbox]), textarea, dialog, .builder [contenteditable]",
        );
        let Some(text) = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok()) else {
            return;
        };
        if !in_field && (!has_own_text || editor_is_all_selected()) && notation::is_notation(&text) {
            event.prevent_default();
            event.stop_propagation();
            self.take(text);
        }
    }
}

/// Whether the selection is all that the focused editor shows.
fn editor_is_all_selected() -> bool {
    let letters = |text: String| text.chars().filter(|c| !c.is_whitespace()).count();
    let shown = document().active_element().and_then(|editor| editor.text_content()).unwrap_or_default();
    letters(selection().map(|selection| selection.to_string().into()).unwrap_or_default()) >= letters(shown)
}
