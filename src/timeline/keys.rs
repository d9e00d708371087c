//! The timeline's keys. They work anywhere on the page, unless something else has a use for them.

use super::viewer::{Mode, Viewer};
use crate::{
    stage::Direction,
    state::Highlight,
    widgets::{is_typing, target_is_in},
};
use leptos::{ev, prelude::*};
use streamlanes_present::timeline::{Arrow, Item, Place};

pub const KEYS: &[(&str, &str)] = &[
    ("Space", "Play or pause"),
    ("← →", "Step: a host call, or the next event"),
    ("W S + −", "Zoom in or out"),
    ("A D", "Pan left or right"),
    ("0", "Fit the GPU's work; again, the whole program"),
    ("F", "Fit the selection or the marked range"),
    (", .", "Select the neighbour in the lane"),
    ("↑ ↓", "Select in the lane above or below"),
    ("[ ]", "Follow an event's arrow back or on"),
    ("1 2 3", "Engines, streams or table"),
    ("Esc", "Clear the selection and the playhead"),
    ("Ctrl+wheel", "Zoom at the pointer; or pinch"),
    ("Shift+drag", "Pan; or use the wheel"),
    ("Drag", "Measure a range; on the axis, scrub"),
    ("Double-click", "Fit an operation"),
];

pub const ZOOM_STEP: f64 = 1.6;
const PAN_STEP: f64 = 0.2;

pub fn listen(viewer: Viewer) {
    window_event_listener(ev::keydown, move |event| {
        let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key();
        if event.default_prevented() || has_modifier || is_typing(&event) {
            return;
        }
        let on_canvas = target_is_in(&event, "canvas");
        // WASD go by position, but give way where another layout has a character of ours there.
        match (event.key().as_str(), event.code().as_str()) {
            (" ", _) if !target_is_in(&event, "button, summary, input, [role=button]") => {
                viewer.toggle_play()
            }
            ("ArrowLeft", _) => viewer.step(Direction::Back),
            ("ArrowRight", _) => viewer.step(Direction::Forward),
            ("ArrowUp", _) if on_canvas => _ = select_in_row(viewer, false),
            ("ArrowDown", _) if on_canvas => _ = select_in_row(viewer, true),
            (",", _) => _ = select_neighbour(viewer, -1),
            (".", _) => _ = select_neighbour(viewer, 1),
            ("[", _) => _ = follow_arrow(viewer, |arrow| (arrow.to, arrow.from)),
            ("]", _) => _ = follow_arrow(viewer, |arrow| (arrow.from, arrow.to)),
            ("0", _) => viewer.fit(),
            ("f" | "F", _) => viewer.fit_selection(),
            ("1", _) => viewer.mode.set(Mode::Engines),
            ("2", _) => viewer.mode.set(Mode::Streams),
            ("3", _) => viewer.mode.set(Mode::Table),
            ("+" | "=", _) | (_, "KeyW") => viewer.zoom(ZOOM_STEP),
            ("-", _) | (_, "KeyS") => viewer.zoom(1.0 / ZOOM_STEP),
            (_, "KeyA") => viewer.pan(-PAN_STEP),
            (_, "KeyD") => viewer.pan(PAN_STEP),
            ("Escape", _) => {
                viewer.state.selection.set(Highlight::None);
                viewer.range.set(None);
                viewer.show_all();
            }
            _ => return,
        }
        event.prevent_default();
    });
}

fn select(viewer: Viewer, item: Item) -> Option<()> {
    viewer.state.selection.set(Highlight::of(Some(item)));
    Some(())
}

/// The selection's place. With no selection, this selects the first operation and gives `None`.
fn selected_place(viewer: Viewer) -> Option<Place> {
    let scene = viewer.scene.get_untracked()?;
    let place = viewer.selected_bar().and_then(|bar| scene.layout.place(bar.item));
    if place.is_none() {
        let mut operations = (0..scene.trace.operations.len() as u32).map(Item::Operation);
        select(viewer, operations.find(|&item| scene.layout.place(item).is_some())?);
    }
    place
}

fn select_neighbour(viewer: Viewer, step: i32) -> Option<()> {
    let place = selected_place(viewer)?;
    let next = Place { index: place.index.checked_add_signed(step)?, ..place };
    select(viewer, viewer.scene.get_untracked()?.layout.bar(next)?.item)
}

/// Selects the bar that starts nearest in time, in the next row that has any.
fn select_in_row(viewer: Viewer, below: bool) -> Option<()> {
    let place = selected_place(viewer)?;
    let scene = viewer.scene.get_untracked()?;
    let here = (place.lane, place.row);
    let start = scene.layout.bar(place)?.start;
    let lanes = (0..).zip(&scene.layout.lanes);
    let rows =
        lanes.flat_map(|(lane, it)| (0..).zip(&it.rows).map(move |(row, bars)| ((lane, row), &bars.0)));
    let mut rows =
        rows.filter(|(_, bars)| bars.first().is_some_and(|bar| !matches!(bar.item, Item::Range(_))));
    let (_, bars) = if below {
        rows.find(|(at, _)| *at > here)?
    } else {
        rows.take_while(|(at, _)| *at < here).last()?
    };
    select(viewer, bars.iter().min_by_key(|bar| bar.start.abs_diff(start))?.item)
}

fn follow_arrow(viewer: Viewer, ends: fn(&Arrow) -> (u32, u32)) -> Option<()> {
    let Highlight::Operation(id) = viewer.state.selection.get_untracked() else { return None };
    let scene = viewer.scene.get_untracked()?;
    let arrow =
        scene.layout.arrows.iter().find(|arrow| ends(arrow).0 == id || arrow.through.contains(&id))?;
    select(viewer, Item::Operation(ends(arrow).1))
}
