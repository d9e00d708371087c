//! Mouse, wheel, pen and fingers on the canvas.

use super::{
    editing::{Editing, Grip},
    geometry::Geometry,
    viewer::Viewer,
};
use crate::signals::SetIfNew;
use crate::{inspector::Insight, state::Highlight};
use leptos::{
    ev::{MouseEvent, PointerEvent, WheelEvent},
    prelude::*,
};
use streamlanes_present::timeline::{Bar, Window};

/// In pixels: how far off a thin bar may be pointed at, and how far a click may wander.
const REACH: f64 = 5.0;
/// Wheel events closer together than this many milliseconds are one gesture, which pans or zooms throughout.
const GESTURE_GAP: f64 = 120.0;

/// The bar under the pointer, and where that is in the browser's window.
#[derive(Clone, Copy, PartialEq)]
pub struct Pointed {
    pub bar: Bar,
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    /// It has not moved far enough to be more than a click.
    Undecided {
        pans: bool,
        /// The bar that it would edit.
        holds: Option<(Bar, Grip)>,
    },
    Edit,
    Scrub,
    Pan,
    Mark,
}

#[derive(Default)]
struct Gesture {
    drag: Option<Drag>,
    start: (f64, f64),
    /// The id and last x of each pointer that is down.
    down: Vec<(i32, f64)>,
    /// When the wheel last turned, and whether it zoomed.
    wheel: (f64, bool),
}

#[derive(Clone, Copy)]
pub struct Pointer {
    viewer: Viewer,
    insight: Insight,
    editing: Editing,
    geometry: Memo<Geometry>,
    scroll: RwSignal<f64>,
    gesture: StoredValue<Gesture>,
    pub pointed: RwSignal<Option<Pointed>>,
    pub cursor: RwSignal<&'static str>,
}

fn position(event: &MouseEvent) -> (f64, f64) {
    (event.offset_x().into(), event.offset_y().into())
}

impl Pointer {
    pub fn new(
        viewer: Viewer,
        insight: Insight,
        editing: Editing,
        geometry: Memo<Geometry>,
        scroll: RwSignal<f64>,
    ) -> Self {
        let pointed = RwSignal::default();
        let cursor = RwSignal::new("default");
        let pointer = Self {
            viewer,
            insight,
            editing,
            geometry,
            scroll,
            gesture: StoredValue::default(),
            pointed,
            cursor,
        };
        // When the picture moves, what was under the pointer no longer is.
        Effect::new(move || {
            viewer.window.track();
            viewer.scene.track();
            scroll.track();
            pointer.point_at(None);
        });
        pointer
    }

    pub fn down(self, event: &PointerEvent) {
        if event.button() > 1 {
            return;
        }
        _ = event_target::<web_sys::Element>(event).set_pointer_capture(event.pointer_id());
        let (x, y) = position(event);
        let pans = event.shift_key() || event.button() == 1 || event.pointer_type() == "touch";
        // A finger pans, unless it is on the bar that it has selected.
        let is_selected = |bar: &Bar| self.viewer.state.selection.read_untracked().item() == Some(bar.item);
        let bar =
            self.bar_at(x, y).filter(|bar| !pans || event.pointer_type() == "touch" && is_selected(bar));
        let holds = bar.and_then(|bar| Some((bar, self.editing.grip(bar, x)?)));
        self.editing.cancel();
        let mut gesture = self.gesture.write_value();
        gesture.down.push((event.pointer_id(), x));
        gesture.start = (x, y);
        gesture.drag = Some(match gesture.down.len() {
            1 if self.on_ruler(y) => {
                self.viewer.seek(self.time_at(x));
                Drag::Scrub
            }
            1 => Drag::Undecided { pans, holds },
            _ => Drag::Pan,
        });
    }

    pub fn moved(self, event: &PointerEvent) {
        let viewer = self.viewer;
        let (x, y) = position(event);
        let mut gesture = self.gesture.write_value();
        let Some(index) = gesture.down.iter().position(|(id, _)| *id == event.pointer_id()) else {
            let bar = self.bar_at(x, y);
            self.cursor.set(match bar.map(|bar| self.editing.grip(bar, x)) {
                _ if self.on_ruler(y) => "ew-resize",
                Some(Some(Grip::Edge)) => "col-resize",
                Some(Some(Grip::Body)) => "grab",
                Some(None) => "pointer",
                None => "default",
            });
            return self.point_at(bar.map(|bar| Pointed { bar, x: event.client_x(), y: event.client_y() }));
        };
        let start = gesture.start;
        if let Some(Drag::Undecided { pans, holds }) = gesture.drag {
            if (x - start.0).hypot(if holds.is_some() { y - start.1 } else { 0.0 }) < REACH {
                return;
            }
            gesture.drag = Some(match holds {
                Some((bar, grip)) => {
                    self.editing.hold(bar, grip, start);
                    Drag::Edit
                }
                None if pans => Drag::Pan,
                None => Drag::Mark,
            });
            self.point_at(None);
        }
        let before = std::mem::replace(&mut gesture.down[index].1, x);
        let other = gesture.down.iter().find(|(id, _)| *id != event.pointer_id()).map(|&(_, x)| x);
        let window = viewer.window.get_untracked();
        let geometry = self.geometry.get_untracked();
        match (gesture.drag, other) {
            (Some(Drag::Scrub), _) => viewer.seek(self.time_at(x)),
            (Some(Drag::Edit), _) => self.editing.drag_to((x, y)),
            (Some(Drag::Mark), _) => {
                let from = self.time_at(x.min(start.0));
                let to = self.time_at(x.max(start.0));
                viewer.range.set((to - from >= 1.0).then_some(Window { from, to }));
            }
            // A pinch: the other finger holds its place in time.
            (_, Some(other)) => {
                let spread = |x: f64| (x - other).abs().max(4.0 * REACH);
                viewer.move_to(window.zoomed(spread(x) / spread(before), geometry.part(other)));
            }
            _ => viewer.move_to(window.panned((before - x) / geometry.plot_width())),
        }
    }

    pub fn up(self, event: &PointerEvent) {
        self.editing.release();
        let mut gesture = self.gesture.write_value();
        gesture.down.retain(|(id, _)| *id != event.pointer_id());
        if gesture.down.is_empty() && matches!(gesture.drag.take(), Some(Drag::Undecided { .. })) {
            let (x, y) = position(event);
            self.viewer.range.set(None);
            let item = self.bar_at(x, y).map(|bar| Highlight::of(Some(bar.item)));
            self.viewer.state.selection.set(item.or_else(|| self.gap_at(x, y)).unwrap_or_default());
        }
    }

    pub fn cancel(self) {
        self.editing.cancel();
        self.gesture.set_value(Gesture::default());
    }

    pub fn double_click(self, event: &MouseEvent) {
        let (x, y) = position(event);
        match self.bar_at(x, y) {
            Some(bar) if self.editing.rename(bar) => {}
            Some(bar) => self.viewer.fit_bar(bar),
            None => self.viewer.fit(),
        }
    }

    pub fn wheel(self, event: &WheelEvent) {
        let geometry = self.geometry.get_untracked();
        let mut gesture = self.gesture.write_value();
        let (last, zoomed) = gesture.wheel;
        // A pinch on a touchpad arrives as a wheel with Ctrl held.
        let zooms = if event.time_stamp() - last < GESTURE_GAP {
            zoomed
        } else {
            event.ctrl_key() || event.meta_key()
        };
        gesture.wheel = (event.time_stamp(), zooms);
        let pixels =
            if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 2.0 * geometry.size.rem };
        let across = event.delta_x() * pixels;
        let down = event.delta_y() * pixels;
        let window = self.viewer.window.get_untracked();
        if zooms {
            let factor = (-down.clamp(-40.0, 40.0) / 120.0).exp();
            self.viewer.move_to(window.zoomed(factor, geometry.part(position(event).0)));
        } else if across.abs() > down.abs() {
            self.viewer.move_to(window.panned(across / geometry.plot_width()));
        } else if event.shift_key()
            || geometry.content_height <= geometry.size.height && !self.viewer.fitted.get_untracked()
        {
            self.viewer.move_to(window.panned(down / geometry.plot_width()));
        } else {
            // The lanes, or the page, scroll as usual.
            return;
        }
        event.prevent_default();
    }

    pub fn point_at(self, pointed: Option<Pointed>) {
        if self.pointed.get_untracked() != pointed {
            self.pointed.set(pointed);
            self.viewer.state.hover.set_if_new(Highlight::of(pointed.map(|pointed| pointed.bar.item)));
        }
    }

    fn on_ruler(self, y: f64) -> bool {
        y < self.geometry.read_untracked().ruler
    }

    fn time_at(self, x: f64) -> f64 {
        untrack(|| self.viewer.shown()).at(self.geometry.read_untracked().part(x))
    }

    /// A second click on a gap clears the selection, as a click on any other empty place does.
    fn gap_at(self, x: f64, y: f64) -> Option<Highlight> {
        let state = self.viewer.state;
        let geometry = self.geometry.get_untracked();
        let (lane, _) = geometry.row_at(y + self.scroll.get_untracked())?;
        let track = self.viewer.scene.get_untracked()?.layout.lanes[lane].track?;
        let gap = self.insight.analysis.get_untracked()?.gap_at(track, self.time_at(x) as u64)?;
        let is_shown = x >= geometry.gutter && !state.concealed.get_untracked();
        Some(Highlight::Gap(gap)).filter(|gap| is_shown && *gap != *state.selection.read_untracked())
    }

    fn bar_at(self, x: f64, y: f64) -> Option<Bar> {
        let scene = self.viewer.scene.get_untracked()?;
        let geometry = self.geometry.get_untracked();
        if x < geometry.gutter || self.on_ruler(y) || self.viewer.state.concealed.get_untracked() {
            return None;
        }
        let (lane, row) = geometry.row_at(y + self.scroll.get_untracked())?;
        let reach = REACH * self.viewer.window.get_untracked().length() / geometry.plot_width();
        scene.layout.lanes[lane].rows[row].find(self.time_at(x), reach).copied()
    }
}
