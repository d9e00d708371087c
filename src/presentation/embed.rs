//! The app inside another page: `?embed=builder,code,details` names the panes beside the timeline.

use crate::{
    shell::{Panes, gpu_menu::gpu_menu},
    storage::Documents,
    widgets::{button, copy_text, dialog, icon_button_if, icons},
};
use leptos::{prelude::*, task::spawn_local};

const PANES: [(&str, &str); 3] =
    [("builder", "Builder"), ("code", "Code"), ("details", "Why, Findings and Output")];

/// Whether the builder, the code and the side panel are asked for; `None` if the page is not embedded.
pub fn requested() -> Option<[bool; 3]> {
    let query = web_sys::UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()?;
    let names = query.get("embed")?;
    Some(PANES.map(|(name, _)| names.split(',').any(|it| it == name)))
}

/// The bar that stands in for the top bar.
pub fn embedded_bar() -> AnyView {
    let documents = expect_context::<Documents>();
    let state = documents.state;
    let url = move || {
        state.document.track();
        documents.given.track();
        documents.url("")
    };
    view! {
        <header class="top-bar">
            <h1 class="shown-title">{move || state.document.read().title.clone()}</h1>
            <fieldset disabled=state.locked>{gpu_menu(state, None)}</fieldset>
            {icon_button_if(icons::UNDO, "Undo", Signal::derive(move || state.can_undo()), move || state.undo())}
            <a href=url target="_blank" rel="noopener">"Open in Streamlanes"</a>
        </header>
    }
    .into_any()
}

pub fn embed_dialog(documents: Documents, open: RwSignal<bool>) -> AnyView {
    let panes = expect_context::<Panes>();
    dialog("Embed in a page", open, move || {
        let is_scenario = documents.state.document.read_untracked().scenario().is_some();
        let chosen = RwSignal::new(match *documents.lesson.read_untracked() {
            Some(_) => [panes.builder, panes.code, panes.side].map(|shown| shown.get_untracked()),
            None => [is_scenario, !is_scenario, !is_scenario],
        });
        let snippet = Memo::new(move |_| snippet(documents, chosen.get()));
        let choices = PANES.into_iter().enumerate().map(|(index, (_, label))| {
            view! {
                <label class="check">
                    <input type="checkbox" checked=chosen.get_untracked()[index] on:change=move |_| chosen.update(|it| it[index] ^= true) />
                    {label}
                </label>
            }
        });
        let outcome = RwSignal::new("");
        let copy = move || {
            spawn_local(async move {
                let copied = copy_text(&snippet.get_untracked()).await;
                outcome.set(if copied {
                    "Copied."
                } else {
                    "The browser refused. Select the text and copy it."
                });
            });
        };
        view! {
            <fieldset><legend>"Beside the timeline, show"</legend>{choices.collect_view()}</fieldset>
            <label class="field"><span>"HTML to paste into your page"</span><textarea class="code" readonly rows="6" prop:value=snippet /></label>
            <p>{button("primary", "Copy", copy)}" "<span role="status">{outcome}</span></p>
        }
        .into_any()
    })
}

fn snippet(documents: Documents, chosen: [bool; 3]) -> String {
    let names: Vec<_> =
        PANES.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|((name, _), _)| *name).collect();
    let escaped = |text: &str| html_escape::encode_double_quoted_attribute(text).into_owned();
    let title = escaped(&documents.state.document.read_untracked().title);
    let url = escaped(&documents.url(&format!("?embed={}", names.join(","))));
    let height =
        if chosen[0] || chosen[1] || documents.lesson.read_untracked().is_some() { 760 } else { 420 };
    format!(
        r#"<iframe title="{title}" width="100%" height="{height}" style="border: 0" loading="lazy" src="{url}"></iframe>"#
    )
}
