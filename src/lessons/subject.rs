//! The document that a lesson being written is about. It takes the edits made on screen, but opening
//! another document never replaces it.

use super::{Lessons, drafts};
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_lessons::Lesson;
use streamlanes_scenario::Document;

/// Keeps the draft's document up to date, and offers both ways on while another is on screen.
pub fn subject(lessons: Lessons, draft: RwSignal<Lesson>) -> AnyView {
    let state = lessons.documents.state;
    let belongs = move |shown: &Document| {
        let draft = draft.read_untracked();
        let is_same = draft.document.content == shown.content && draft.document.settings == shown.settings;
        is_same || drafts::is_blank(&draft)
    };
    let is_on_screen = state.per_document(false);
    is_on_screen.set(belongs(&state.document.read_untracked()));
    Effect::new(move || {
        state.opened.track();
        let shown = state.document.get();
        if is_on_screen.get_untracked() || belongs(&shown) {
            is_on_screen.set(true);
            if draft.read_untracked().document != *shown {
                draft.write().document = (*shown).clone();
            }
        }
    });
    let show = move || lessons.documents.open(draft.get_untracked().document);
    let adopt = move || {
        let document = (*state.document.get_untracked()).clone();
        lessons.write(&Lesson { document, ..draft.get_untracked() });
    };
    let choice = move || {
        let text = format!(
            "This lesson opens with “{}” as you left it here, and not with what is on screen.",
            draft.read().document.title
        );
        view! {
            <div class="lesson-box" role="status">
                <p>{text}</p>
                <div class="buttons">{button("primary", "Show that", show)} {button("", "Use what is on screen", adopt)}</div>
            </div>
        }
        .into_any()
    };
    let hint = || {
        view! { <p class="hint">"It opens with the scenario or program, and the GPU, that you have on screen. Texts are Markdown."</p> }
            .into_any()
    };
    let is_shown = Memo::new(move |_| is_on_screen.get());
    (move || if is_shown.get() { hint() } else { untrack(choice) }).into_any()
}
