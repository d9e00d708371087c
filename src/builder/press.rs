//! Tells a click, a drag and a finger's scrolling apart.
//!
//! A finger that moves at once scrolls the board, so it must rest on a step to pick that up.

use super::{
    drag::{self, Grip},
    editor::{Editor, Panel},
};
use gloo_timers::callback::Timeout;
use leptos::{
    ev::{self, MouseEvent, PointerEvent},
    prelude::*,
};
use streamlanes_scenario::StepId;

/// A press that moves fewer pixels than this is a click.
const SLOP: f64 = 5.0;
const FINGER_SLOP: f64 = 10.0;
const HOLD_MILLISECONDS: u32 = 350;

#[derive(Clone, Copy, PartialEq)]
pub struct Press {
    pub grip: Grip,
    pub at: (f64, f64),
    pointer_id: i32,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// It drags as soon as it moves.
    Ready,
    /// A finger is on a step, and may yet scroll.
    Resting,
    /// The finger has picked the step up.
    Lifted,
}

impl Press {
    pub fn lifted(self) -> Option<StepId> {
        match (self.phase, self.grip) {
            (Phase::Lifted, Grip::Card(step)) => Some(step),
            _ => None,
        }
    }
}

pub fn press(editor: Editor, grip: Grip, event: &PointerEvent) {
    if event.button() != 0 || !event.is_primary() {
        return;
    }
    event.stop_propagation();
    let may_scroll = event.pointer_type() == "touch" && matches!(grip, Grip::Card(_));
    let phase = if may_scroll { Phase::Resting } else { Phase::Ready };
    let press = Press { grip, at: place_of(event), pointer_id: event.pointer_id(), phase };
    editor.press.set(Some(press));
    editor.is_click_spent.set_value(false);
}

fn place_of(event: &PointerEvent) -> (f64, f64) {
    (event.client_x().into(), event.client_y().into())
}

/// Listens on the window, since a drag may leave the pane.
pub fn follow_pointer(editor: Editor) {
    // The effect keeps the timer, so the end of the press cancels it.
    Effect::new(move |_: Option<Option<Timeout>>| {
        let press = editor.press.get().filter(|press| press.phase == Phase::Resting)?;
        Some(Timeout::new(HOLD_MILLISECONDS, move || {
            editor.press.set(Some(Press { phase: Phase::Lifted, ..press }))
        }))
    });
    let pressed = move |event: &PointerEvent| {
        editor.press.get_untracked().filter(|press| press.pointer_id == event.pointer_id())
    };
    let listeners = [
        window_event_listener(ev::pointermove, move |event| {
            if let Some(press) = pressed(&event) {
                travel(editor, press, place_of(&event));
            }
        }),
        window_event_listener(ev::pointerup, move |event| {
            if let Some(press) = pressed(&event) {
                release(editor, press);
            }
        }),
        window_event_listener(ev::pointercancel, move |event| {
            if pressed(&event).is_some() {
                drag::cancel(editor);
            }
        }),
        // A phone offers its menu for a long press.
        window_event_listener(ev::contextmenu, move |event| {
            if editor.press.get_untracked().is_some_and(|press| press.phase != Phase::Ready) {
                event.prevent_default();
            }
        }),
        window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                drag::cancel(editor);
            }
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
}

/// For `touchmove`, which is the only place where scrolling can be refused once a finger is down.
pub fn hold_still(editor: Editor, event: &web_sys::Event) {
    if event.cancelable() && editor.press.get_untracked().is_some_and(|press| press.phase != Phase::Resting) {
        event.prevent_default();
    }
}

fn travel(editor: Editor, press: Press, at: (f64, f64)) {
    let slop = if press.phase == Phase::Ready { SLOP } else { FINGER_SLOP };
    if editor.drag.read_untracked().is_none() && (at.0 - press.at.0).hypot(at.1 - press.at.1) < slop {
        return;
    }
    editor.is_click_spent.set_value(true);
    if press.phase == Phase::Resting {
        drag::cancel(editor);
    } else {
        drag::travel(editor, press, at);
    }
}

fn release(editor: Editor, press: Press) {
    // A finger has no Ctrl key, so picking a step up and putting it down adds it to the selection.
    if let Some(step) = press.lifted().filter(|_| editor.drag.read_untracked().is_none()) {
        editor.is_click_spent.set_value(true);
        editor.toggle(step);
        editor.panel.set(Some(Panel::Steps));
    }
    drag::release(editor);
}

/// Acts on the click, and not on the release before it: a tap's click would land on whatever that had opened.
pub fn click(editor: Editor, grip: Grip, event: &MouseEvent) {
    event.stop_propagation();
    // Keys and screen readers click without pressing.
    if editor.is_click_spent.get_value() && event.detail() > 0 {
        return;
    }
    match (grip, editor.linking.get_untracked()) {
        (Grip::Palette(template), _) => editor.add(template),
        (Grip::Card(step) | Grip::Dot(step), Some(source)) => editor.connect(source, step),
        (Grip::Dot(step), None) => {
            editor.select(vec![step]);
            editor.link();
        }
        (Grip::Card(step), None) => {
            if event.shift_key() {
                editor.select_through(step);
            } else if event.ctrl_key() || event.meta_key() {
                editor.toggle(step);
            } else {
                editor.select(vec![step]);
            }
            editor.panel.set(Some(Panel::Steps));
            editor.reveal(false);
        }
    }
}
