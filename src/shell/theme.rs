//! Light or dark: the system's choice, until the user makes another.

use crate::{storage::local, widgets::media_matches};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

const KEY: &str = "streamlanes.theme";
const SYSTEM_IS_DARK: &str = "(prefers-color-scheme: dark)";

#[derive(Clone, Copy)]
pub struct Theme {
    /// Changes only after the page's styles have, so that the canvas can read its colours from them.
    pub dark: RwSignal<bool>,
}

impl Theme {
    pub fn start() -> Self {
        let theme = Self { dark: RwSignal::new(false) };
        let follow = move || {
            let chosen = local::read(KEY);
            theme.apply(chosen.map_or_else(|| media_matches(SYSTEM_IS_DARK), |name| name == "dark"));
        };
        follow();
        if let Ok(Some(query)) = window().match_media(SYSTEM_IS_DARK) {
            query.set_onchange(Some(Closure::<dyn Fn()>::new(follow).into_js_value().unchecked_ref()));
        }
        theme
    }

    pub fn toggle(self) {
        let dark = !self.dark.get_untracked();
        self.apply(dark);
        // Choosing what the system has anyway goes back to following it.
        if dark == media_matches(SYSTEM_IS_DARK) {
            local::remove(KEY);
        } else {
            local::write(KEY, name(dark));
        }
    }

    fn apply(self, dark: bool) {
        if let Some(root) = document().document_element() {
            _ = root.set_attribute("data-theme", name(dark));
        }
        self.dark.set(dark);
    }
}

fn name(dark: bool) -> &'static str {
    if dark { "dark" } else { "light" }
}
