//! Small parts that the lessons' pages share.

use crate::{storage::Documents, widgets::copy_text};
use leptos::{either::Either, html, prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// web/boot.ts loads crates/browser/prose for this.
    #[wasm_bindgen(catch, js_name = markdownToHtml)]
    pub async fn markdown_to_html(markdown: &str) -> Result<JsValue, JsValue>;
}

pub fn prose(markdown: &str) -> AnyView {
    let element = NodeRef::<html::Div>::new();
    let markdown = markdown.to_owned();
    element.on_load(|element| {
        spawn_local(async move {
            match markdown_to_html(&markdown).await.ok().and_then(|html| html.as_string()) {
                Some(html) => element.set_inner_html(&html),
                None => element.set_text_content(Some(&markdown)),
            }
        });
    });
    view! { <div class="prose" node_ref=element /> }.into_any()
}

/// A reactive view that gets new elements each time. Leptos would reuse the old ones, and with them whatever was
/// typed, opened or scrolled, though the new view's signals know nothing of that.
pub fn afresh(render: impl Fn() -> Option<AnyView> + Send + 'static) -> AnyView {
    let mut is_left = false;
    let alternating = move || {
        is_left = !is_left;
        if is_left { Either::Left(render()) } else { Either::Right(render()) }
    };
    alternating.into_any()
}

/// The title of a page of the pane. It takes the focus, since the button that led here has gone.
pub fn heading(text: String) -> AnyView {
    let heading = NodeRef::<html::H2>::new();
    let focus = |heading: web_sys::HtmlHeadingElement| {
        // The user may already be typing in a field of the new page.
        if !document()
            .active_element()
            .is_some_and(|it| it.matches(".lessons :is(input, textarea)") == Ok(true))
        {
            _ = heading.focus();
        }
    };
    heading.on_load(move |heading| request_animation_frame(move || focus(heading)));
    view! { <h2 tabindex="-1" node_ref=heading>{text}</h2> }.into_any()
}

/// A field of so many lines that starts with `value` and reports each change of it.
pub fn text_field(
    label: &'static str,
    lines: u32,
    value: String,
    changed: impl Fn(String) + 'static,
) -> AnyView {
    let on_input = move |event: web_sys::Event| changed(event_target_value(&event));
    let input = if lines == 1 {
        view! { <input value=value on:input=on_input /> }.into_any()
    } else {
        view! { <textarea rows=lines prop:value=value on:input=on_input /> }.into_any()
    };
    view! { <label class="field"><span>{label}</span>{input}</label> }.into_any()
}

pub fn check_box(label: &'static str, checked: bool, changed: impl Fn(bool) + 'static) -> AnyView {
    let on_change = move |event| changed(event_target_checked(&event));
    view! { <label class="check"><input type="checkbox" checked=checked on:change=on_change />{label}</label> }.into_any()
}

#[derive(Clone, PartialEq)]
pub enum Verdict {
    Working,
    Right(String),
    Wrong(String),
    Told(String),
}

/// The element is always there, so that a screen reader hears what appears in it.
pub fn verdict(verdict: RwSignal<Option<Verdict>>) -> AnyView {
    let shown = move || {
        let (class, text) = match verdict.get()? {
            Verdict::Working => ("verdict", "Working it out…".into()),
            Verdict::Right(text) => ("verdict right", text),
            Verdict::Wrong(text) => ("verdict wrong", text),
            Verdict::Told(text) => ("verdict", text),
        };
        Some(view! { <p class=class>{text}</p> })
    };
    view! { <div role="status">{shown}</div> }.into_any()
}

/// A link that is copied when it is made, and shown too in case the browser refuses that.
#[derive(Clone, Copy)]
pub struct MadeLink(RwSignal<Option<String>>);

impl MadeLink {
    pub fn new() -> Self {
        Self(RwSignal::default())
    }

    pub fn make(self, documents: Documents, fragment: &str) {
        let url = format!("{}#{fragment}", crate::storage::page_address());
        self.0.set(Some(url.clone()));
        spawn_local(async move {
            if copy_text(&url).await {
                documents.state.say("Link copied.");
            }
        });
    }

    /// Takes away a link that no longer describes what is on screen.
    pub fn withdraw(self) {
        self.0.set(None);
    }

    pub fn view(self, label: &'static str) -> AnyView {
        let select = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
        let field = move |url| view! { <label class="field"><span>{label}</span><input readonly value=url on:focus=select /></label> };
        (move || self.0.get().map(field)).into_any()
    }
}
