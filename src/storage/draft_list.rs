//! The drafts as lines of a menu. A deleted one keeps its line until the page is left, so that it can be
//! brought back, and so that no other moves under the pointer.

use super::{
    Documents,
    drafts::{self, Draft},
};
use crate::widgets::{button, choice, icon_button, icons};
use leptos::{html, prelude::*};
use std::sync::{Arc, LazyLock};
use wasm_bindgen::JsValue;

/// Older drafts are listed on request.
const RECENT_DRAFTS: usize = 30;

static DELETED: LazyLock<ArcStoredValue<Vec<Arc<Draft>>>> = LazyLock::new(ArcStoredValue::default);

/// `open` is the menu's.
pub fn draft_list(documents: Documents, open: RwSignal<bool>) -> AnyView {
    let listed = RwSignal::new(RECENT_DRAFTS);
    let list = move || {
        let mut all: Vec<_> = drafts::all().into_iter().map(Arc::new).chain(DELETED.get_value()).collect();
        all.sort_by(|a, b| b.changed.total_cmp(&a.changed));
        let older = (all.len() > listed.get())
            .then(|| button("link", "Show older drafts", move || listed.set(usize::MAX)));
        let lines: Vec<_> = all.into_iter().take(listed.get()).map(|it| line(documents, open, it)).collect();
        (!lines.is_empty()).then(|| view! { <h2>"Your work in this browser"</h2>{lines}{older} })
    };
    list.into_any()
}

fn line(documents: Documents, open: RwSignal<bool>, draft: Arc<Draft>) -> AnyView {
    let is_deleted = RwSignal::new(DELETED.read_value().iter().any(|it| it.key == draft.key));
    let when = js_sys::Date::new(&draft.changed.into()).to_locale_string("default", &JsValue::UNDEFINED);
    let title = if draft.title.trim().is_empty() { "Untitled".into() } else { draft.title.clone() };
    let key = StoredValue::new(draft.key.clone());
    let undo = NodeRef::<html::Button>::new();
    let delete = move || {
        // Another tab may have changed it since it was listed.
        DELETED.write_value().extend(drafts::take(&key.read_value()).map(Arc::new));
        is_deleted.set(true);
        documents.save_again();
        request_animation_frame(move || _ = undo.try_get_untracked().flatten().map(|undo| undo.focus()));
    };
    let restore = move |_| {
        let deleted = DELETED.read_value().iter().find(|it| it.key == *key.read_value()).cloned();
        if deleted.is_some_and(|draft| drafts::restore(&draft)) {
            DELETED.write_value().retain(|it| it.key != *key.read_value());
            is_deleted.set(false);
        } else {
            documents.state.complain("That draft could not be stored again. Delete another to make room.");
        }
    };
    view! {
        <div class=move || if is_deleted.get() { "deleted-draft" } else { "draft" }>
            {choice(title.clone(), when, open, move || documents.open_draft(&key.get_value()))}
            {icon_button(icons::CLOSE, "Delete this draft", delete)}
            <p class="undelete" hidden=move || !is_deleted.get()>
                <s>{title.clone()}</s>
                <button class="link" aria-label=format!("Undo deleting {title}") node_ref=undo on:click=restore>"Undo"</button>
            </p>
        </div>
    }
    .into_any()
}
