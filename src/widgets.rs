//! Small parts that several panes use.

use leptos::{ev::MouseEvent, html, prelude::*};

/// Outlines on a grid of 16 by 16.
pub mod icons {
    pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
    pub const PLUS: &str = "M8 3v10M3 8h10";
    pub const MINUS: &str = "M3 8h10";
    pub const CHEVRON: &str = "M4.5 6.5 8 10l3.5-3.5";
    pub const UNDO: &str = "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7";
    pub const REDO: &str = "m10.5 3 3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9";
    pub const OPEN: &str = "M2 12.5v-9h4l1.5 2H14v7z";
    pub const SAVE: &str = "M8 2.5V10M5 7l3 3 3-3M3 13.5h10";
    pub const SETTINGS: &str = "M2 5h7M12 5h2M2 11h2M7 11h7M10.5 3v4M5.5 9v4";
    pub const THEME: &str = "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z";
    pub const HELP: &str = "M5.5 5.5A2.5 2.5 0 1 1 9.2 7.7C8.4 8.2 8 8.7 8 9.8M8 12.8v.1";
    pub const PLAY: &str = "M5 3v10l8-5z";
    pub const PAUSE: &str = "M5.5 3.5v9M10.5 3.5v9";
    pub const PREVIOUS: &str = "M12 4v8L6.5 8zM4 4v8";
    pub const NEXT: &str = "M4 4v8l5.5-4zM12 4v8";
    pub const FIT: &str = "M2 3.5v9M14 3.5v9M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2";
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
    view! {
        <button class="quiet square" aria-label=label title=label disabled=move || !enabled.get() on:click=move |_| action()>
            {icon(path)}
        </button>
    }
    .into_any()
}

/// A modal dialog, whose `body` exists only while it is `open`.
pub fn dialog(title: &'static str, open: RwSignal<bool>, body: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let node = NodeRef::<html::Dialog>::new();
    Effect::new(move || match (node.get(), open.get()) {
        (Some(dialog), true) => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    let on_backdrop = move |event: MouseEvent| {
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
