//! Small parts that several panes use.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlDivElement, ResizeObserver, Response};

/// Outlines on a grid of 16 by 16.
pub mod icons {
    pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
    pub const PLUS: &str = "M8 3v10M3 8h10";
    pub const MINUS: &str = "M3 8h10";
    pub const CHEVRON: &str = "M4.5 6.5 8 10l3.5-3.5";
    pub const UNDO: &str = "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7";
    pub const REDO: &str = "m10.5 3 3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9";
    pub const SETTINGS: &str = "M2 5h7M12 5h2M2 11h2M7 11h7M10.5 3v4M5.5 9v4";
    pub const THEME: &str = "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z";
    pub const HELP: &str = "M5.5 5.5A2.5 2.5 0 1 1 9.2 7.7C8.4 8.2 8 8.7 8 9.8M8 12.8v.1";
    pub const PLAY: &str = "M5 3v10l8-5z";
    pub const PAUSE: &str = "M5.5 3.5v9M10.5 3.5v9";
    pub const PREVIOUS: &str = "M12 4v8L6.5 8zM4 4v8";
    pub const NEXT: &str = "M4 4v8l5.5-4zM12 4v8";
    pub const FIT: &str = "M2 3.5v9M14 3.5v9M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2";
    pub const TARGET: &str = "M2.5 5.5v-3h3M10.5 2.5h3v3M13.5 10.5v3h-3M5.5 13.5h-3v-3M6 8h4";
    pub const MORE: &str = "M3 8h.6M7.7 8h.6M12.4 8h.6";
    pub const GRIP: &str = "M4 5.5h8M4 8h8M4 10.5h8";
    pub const PENCIL: &str = "m3 13 .7-3.2L11 2.5 13.5 5l-7.3 7.3z";
}

pub fn icon(path: &'static str) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
}

/// A button that shows only an icon. `label` is its accessible name and its tooltip.
pub fn icon_button(path: &'static str, label: &'static str, action: impl Fn() + 'static) -> AnyView {
    icon_button_if(path, label, Signal::stored(true), action)
}

pub fn icon_button_if(
    path: &'static str,
    label: &'static str,
    enabled: Signal<bool>,
    action: impl Fn() + 'static,
) -> AnyView {
    let on_click = move |_| {
        if enabled.get_untracked() {
            action();
        }
    };
    // Not `disabled`, which would drop the focus of a button that has just done the last thing it can.
    view! {
        <button class="quiet square" aria-label=label title=label aria-disabled=move || (!enabled.get()).then_some("true") on:click=on_click>
            {icon(path)}
        </button>
    }
    .into_any()
}

/// A modal dialog, whose `body` exists only while it is `open`.
pub fn dialog(
    title: &'static str,
    open: RwSignal<bool>,
    body: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    let node = NodeRef::<html::Dialog>::new();
    Effect::new(move || match (node.get(), open.get()) {
        (Some(dialog), true) => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    let on_backdrop = move |event: ev::MouseEvent| {
        if event.target() == event.current_target() {
            open.set(false);
        }
    };
    view! {
        <dialog class="popover" aria-label=title node_ref=node on:close=move |_: web_sys::Event| open.set(false) on:click=on_backdrop>
            <header class="pane-header">
                <h2>{title}</h2>
                <span class="spacer" />
                {icon_button(icons::CLOSE, "Close", move || open.set(false))}
            </header>
            <div class="pane-body">{move || open.get().then(&body)}</div>
        </dialog>
    }
    .into_any()
}

/// A button that opens a panel under itself. `body` gets the signal that closes it.
pub fn menu(
    label: impl Fn() -> AnyView + Send + 'static,
    body: impl Fn(RwSignal<bool>) -> AnyView + Send + 'static,
) -> AnyView {
    let open = RwSignal::new(false);
    let whole = NodeRef::<html::Div>::new();
    let button = NodeRef::<html::Button>::new();
    let close_if_outside = move |event: web_sys::Event| {
        let target = event_target::<web_sys::Node>(&event);
        if open.get_untracked() && whole.get_untracked().is_some_and(|whole| !whole.contains(Some(&target))) {
            open.set(false);
        }
    };
    listen_on_document("pointerdown", close_if_outside);
    listen_on_document("focusin", close_if_outside);
    let refocus = move || button.get_untracked().map(|button| button.focus());
    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Escape" && open.get_untracked() {
            event.prevent_default();
            open.set(false);
            refocus();
        }
    };
    // Choosing an item removes it, and the focus would be lost with it.
    Effect::watch(
        move || open.get(),
        move |open, _, _| {
            if !open && document().active_element() == document().body().map(Into::into) {
                refocus();
            }
        },
        false,
    );
    // The panel can take the focus, or after a click between its items Escape would not reach the menu.
    view! {
        <div class="menu" node_ref=whole on:keydown=on_key>
            <button node_ref=button aria-expanded=move || open.get().to_string() on:click=move |_| open.update(|open| *open = !*open)>
                {label}
                {icon(icons::CHEVRON)}
            </button>
            {move || open.get().then(|| view! { <div class="popover" tabindex="-1">{body(open)}</div> })}
        </div>
    }
    .into_any()
}

/// A line of a [`menu`]. Choosing it closes the menu.
pub fn choice(
    title: impl Into<String>,
    detail: impl Into<String>,
    open: RwSignal<bool>,
    action: impl Fn() + 'static,
) -> AnyView {
    let on_click = move |_| {
        action();
        open.set(false);
    };
    view! { <button class="choice" on:click=on_click><span>{title.into()}</span><span class="hint">{detail.into()}</span></button> }
        .into_any()
}

pub fn button(class: &'static str, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    view! { <button class=class on:click=move |_| action()>{label.into()}</button> }.into_any()
}

/// A strip with a message and what can be done about it. `tone` is a class, such as "warning" or "error".
pub fn banner(tone: &'static str, text: impl Into<String>, action: Option<AnyView>) -> AnyView {
    let role = if tone == "error" { "alert" } else { "status" };
    view! { <div class=format!("banner {tone}") role=role><p>{text.into()}</p>{action}</div> }.into_any()
}

/// Whether a key press belongs to a field, an editor or a dialog, and is no shortcut.
pub fn is_typing(event: &ev::KeyboardEvent) -> bool {
    target_is_in(
        event,
        "input:not([type=range], [type=checkbox]), textarea, select, [contenteditable], dialog",
    )
}

pub fn target_is_in(event: &web_sys::Event, selector: &str) -> bool {
    let element = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
    element.is_some_and(|element| matches!(element.closest(selector), Ok(Some(_))))
}

pub fn media_matches(query: &str) -> bool {
    matches!(window().match_media(query), Ok(Some(list)) if list.matches())
}

/// Listens until the part of the page that is being built is removed.
pub fn listen_on_document<E: JsCast>(name: &'static str, listener: impl Fn(E) + 'static) {
    let listener = Closure::<dyn Fn(_)>::new(move |event: JsValue| listener(event.unchecked_into()));
    let function: js_sys::Function = listener.into_js_value().unchecked_into();
    _ = document().add_event_listener_with_callback(name, &function);
    let function = StoredValue::new_local(function);
    on_cleanup(move || _ = document().remove_event_listener_with_callback(name, &function.get_value()));
}

/// Calls `resized` at first and after each change of size, in the next frame, as it may itself bring or remove a scroll bar.
pub fn on_resize(node: NodeRef<html::Div>, resized: impl Fn(&HtmlDivElement) + Copy + 'static) {
    let observer = StoredValue::new_local(None::<ResizeObserver>);
    node.on_load(move |element| {
        let listener = Closure::<dyn Fn()>::new(move || {
            request_animation_frame(move || node.try_get_untracked().flatten().iter().for_each(resized));
        });
        let watcher = ResizeObserver::new(listener.into_js_value().unchecked_ref()).ok();
        watcher.iter().for_each(|watcher| watcher.observe(&element));
        observer.set_value(watcher);
    });
    on_cleanup(move || observer.read_value().iter().for_each(ResizeObserver::disconnect));
}

/// Says whether the browser allowed it.
pub async fn copy_text(text: &str) -> bool {
    // Pages that are not served securely have no clipboard.
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

/// Scrolls no further than it has to.
pub fn scroll_into_view(element: &web_sys::Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// A file of the site.
pub async fn fetch(url: &str) -> Option<Vec<u8>> {
    let response: Response = JsFuture::from(window().fetch_with_str(url)).await.ok()?.unchecked_into();
    let body = JsFuture::from(response.array_buffer().ok().filter(|_| response.ok())?).await.ok()?;
    Some(js_sys::Uint8Array::new(&body).to_vec())
}

/// Gives the body this class while something holds. A style sheet could ask with `:has()`, but on so large
/// an ancestor that makes the browser restyle the whole page after every change within it.
pub fn mark_body(class: &'static str, holds: impl Fn() -> bool + 'static) {
    Effect::new(move |_| document().body()?.class_list().toggle_with_force(class, holds()).ok());
}
