//! How Present arranges the screen. style/back-row.css follows what is set on the body here.

use crate::{stage::Position, timeline::Viewer, widgets::mark_body};
use leptos::prelude::*;

/// By how much the text can be made larger.
const TEXT_SIZES: [f64; 4] = [1.0, 1.15, 1.3, 1.5];

/// A pane that can fill the screen. The stage always does: see [`Views`](crate::views::Views).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Builder,
    Code,
    Timeline,
    Details,
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Builder, Self::Code, Self::Timeline, Self::Details];

    pub fn name(self) -> &'static str {
        match self {
            Self::Builder => "Builder",
            Self::Code => "Code",
            Self::Timeline => "Timeline",
            Self::Details => "Details",
        }
    }
}

/// In the context.
#[derive(Clone, Copy)]
pub struct Presenter {
    /// The pane that has the screen to itself in Present. Opening a document clears it.
    pub filled: RwSignal<Option<Pane>>,
    /// The palette, the code editor and the other editing controls are wanted.
    pub editing: RwSignal<bool>,
    /// Indexes [`TEXT_SIZES`].
    text_size: RwSignal<usize>,
}

impl Presenter {
    pub fn start(viewer: Viewer) -> Self {
        let state = viewer.state;
        let presenter = Self {
            filled: state.per_document(None),
            editing: state.per_document(false),
            text_size: RwSignal::new(0),
        };
        super::clicker::listen(viewer, presenter);
        let is_asking = Memo::new(move |_| {
            viewer.stepper.position() == Position::Before && state.playhead.read().is_none()
        });
        mark_body("presenting", move || state.presenting.get());
        mark_body("editing", move || state.presenting.get() && presenter.editing.get());
        mark_body("asking", move || state.presenting.get() && is_asking.get());
        mark_body("staging", move || viewer.stepper.is_on_stage());
        Effect::new(move |_| presenter.size_screen(state.presenting.get()));
        presenter
    }

    pub fn enlarge(self, by: isize) {
        self.text_size.update(|size| *size = size.saturating_add_signed(by).min(TEXT_SIZES.len() - 1));
    }

    fn size_screen(self, presenting: bool) -> Option<()> {
        document()
            .body()?
            .set_attribute("data-filled", self.filled.get().filter(|_| presenting).map_or("", Pane::name))
            .ok()?;
        let root: web_sys::HtmlElement = wasm_bindgen::JsCast::unchecked_into(document().document_element()?);
        root.class_list().toggle_with_force("projected", presenting).ok()?;
        web_sys::HtmlElement::style(&root)
            .set_property("--enlarged", &TEXT_SIZES[self.text_size.get()].to_string())
            .ok()
    }
}
