//! Files made of many pictures. web/gif.ts, video.ts and pdf.ts write them, and load when first asked to.

use crate::{
    state::State,
    storage::files,
    widgets::{button, dialog},
};
use js_sys::{Error, Promise};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

#[wasm_bindgen]
extern "C" {
    /// Gives a `File` whose name is the extension that it should have.
    #[wasm_bindgen(js_name = writeReel)]
    fn write_reel(
        encoder: &str,
        durations: Vec<f64>,
        svg: &Closure<dyn Fn(usize) -> Option<String>>,
    ) -> Promise;
}

#[derive(Clone, Copy)]
pub enum Encoder {
    Gif,
    Video,
    Pdf,
}

impl Encoder {
    fn module(self) -> &'static str {
        match self {
            Self::Gif => "gif",
            Self::Video => "video",
            Self::Pdf => "pdf",
        }
    }
}

/// The export that is under way, with a dialog that shows how far it is and can cancel it.
#[derive(Clone, Copy)]
pub struct Encoding {
    state: State,
    open: RwSignal<bool>,
    /// From 0 to 1.
    done: RwSignal<f64>,
    /// Counts the exports, so that a cancelled one does not go on when the next opens the dialog.
    number: StoredValue<u32>,
}

impl Encoding {
    pub fn new(state: State) -> Self {
        Self { state, open: RwSignal::new(false), done: RwSignal::new(0.0), number: StoredValue::new(0) }
    }

    pub fn dialog(self) -> AnyView {
        dialog("Exporting", self.open, move || {
            view! {
                <progress class="exporting" aria-label="Progress" prop:value=self.done />
                <p>{button("", "Cancel", move || self.open.set(false))}</p>
            }
            .into_any()
        })
    }

    /// Opens the dialog. The function that it gives says whether this export is still wanted.
    pub fn begin(self) -> impl Fn() -> bool + Copy {
        self.number.update_value(|number| *number += 1);
        self.done.set(0.0);
        self.open.set(true);
        let number = self.number.get_value();
        move || self.open.get_untracked() && self.number.get_value() == number
    }

    /// Downloads a picture for each of `durations`, which are in milliseconds, as one file.
    pub fn save(
        self,
        encoder: Encoder,
        title: &str,
        durations: Vec<f64>,
        svg: impl Fn(usize) -> String + 'static,
    ) {
        let is_wanted = self.begin();
        let stem = files::stem(title);
        let count = durations.len();
        let picture = Closure::new(move |index: usize| {
            is_wanted().then(|| {
                self.done.set(index as f64 / count as f64);
                svg(index)
            })
        });
        spawn_local(async move {
            let written = JsFuture::from(write_reel(encoder.module(), durations, &picture)).await;
            if !is_wanted() {
                return;
            }
            self.open.set(false);
            match written.map(File::unchecked_from_js) {
                Ok(file) => {
                    files::report(self.state, files::download(&format!("{stem}.{}", file.name()), &file))
                }
                Err(error) => {
                    let reason = Error::unchecked_from_js(error).message();
                    self.state.complain(format!("The file could not be made: {reason}."));
                }
            }
        });
    }
}
