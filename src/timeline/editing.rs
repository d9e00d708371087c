//! Editing a scenario by its bars: moving one, pulling its edge, renaming it, and dropping a new one.
//!
//! A drag is aimed at the picture as it was when the pointer went down. The preview changes the picture,
//! so aiming at that would flicker between two arrangements.

use super::{
    geometry::Geometry,
    viewer::{Scene, Viewer},
};
use crate::{
    runner::{Runner, Status},
    signals::SetIfNew,
    widgets::listen_on_document,
};
use leptos::{ev, html, prelude::*};
use std::{cell::OnceCell, rc::Rc, sync::Arc};
use streamlanes_present::timeline::{Bar, Item, Track, Window};
use streamlanes_scenario::{Document, Generated, Lane, Scenario, Spot, StepBar, StepId};
use wasm_bindgen::prelude::*;

/// In pixels: how near its right edge a bar is pulled, and not moved.
const EDGE: f64 = 7.0;

/// The timeline at one moment, with the scenario that it shows.
struct Picture {
    document: Arc<Document>,
    generated: Arc<Generated>,
    scene: Arc<Scene>,
    geometry: Geometry,
    window: Window,
    scroll: f64,
    bars: OnceCell<Vec<Option<StepBar>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    Body,
    Edge,
}

/// A bar under the pointer's button, and how far the pointer has gone, in pixels.
#[derive(Clone, Copy, PartialEq)]
struct Held {
    bar: Bar,
    grip: Grip,
    from: (f64, f64),
    to: (f64, f64),
}

/// In the context. It says where a palette item would go if it were dropped at a point of the window.
#[derive(Clone, Copy, Default)]
pub struct DropZone(StoredValue<Option<Editing>>);

#[derive(Clone, Copy)]
pub struct Editing {
    viewer: Viewer,
    runner: Runner,
    geometry: Memo<Geometry>,
    scroll: RwSignal<f64>,
    canvas: NodeRef<html::Canvas>,
    /// As it was when a pointer last went down, anywhere. `None` if it could not be edited.
    pressed: StoredValue<Option<Rc<Picture>>, LocalStorage>,
    held: RwSignal<Option<Held>>,
    renaming: RwSignal<Option<(StepId, Bar)>>,
}

impl Picture {
    fn step_bars(&self) -> &[Option<StepBar>] {
        self.bars.get_or_init(|| self.generated.step_bars(&self.scene.trace))
    }

    fn all_bars(&self) -> Vec<StepBar> {
        self.step_bars().iter().flatten().copied().collect()
    }

    fn step_bar(&self, bar: Bar) -> Option<StepBar> {
        let Item::Operation(id) = bar.item else { return None };
        *self.step_bars().get(id as usize)?
    }

    /// `None` outside the lanes of streams.
    fn lane_at(&self, y: f64) -> Option<Lane> {
        let (lane, _) = self.geometry.row_at(y + self.scroll)?;
        let Track::Stream(id) = self.scene.layout.lanes[lane].track? else { return None };
        self.document.scenario()?.lane_of(&self.scene.trace, id)
    }

    /// The left, top, width and height of a bar on the canvas.
    fn area(&self, bar: Bar) -> Option<[f64; 4]> {
        let (top, height) = self.geometry.row_of(self.scene.layout.place(bar.item)?);
        let [left, right] = [bar.start, bar.end].map(|time| self.geometry.x(self.window, time as f64));
        Some([left, top - self.scroll, right - left, height])
    }

    /// The scenario as letting go would leave it.
    fn outcome(&self, held: Held) -> Option<Result<Scenario, String>> {
        let mut scenario = self.document.scenario()?.clone();
        let bar = self.step_bar(held.bar)?;
        let shift = (held.to.0 - held.from.0) / self.geometry.plot_width() * self.window.length();
        let done = match held.grip {
            Grip::Body => scenario.drag_bar(bar, &self.all_bars(), shift, self.lane_at(held.to.1)),
            Grip::Edge => scenario.stretch(
                bar.step,
                1.0 + shift / (bar.end - bar.start),
                self.document.settings.ideal_units,
            ),
        };
        Some(done.map_err(String::from).and_then(|()| scenario.check()).map(|()| scenario))
    }
}

impl DropZone {
    pub fn place_at(self, (x, y): (f64, f64)) -> Option<(Spot, Lane)> {
        let editing = self.0.get_value()?;
        let picture = editing.pressed.get_value()?;
        let area = editing.canvas.get_untracked()?.get_bounding_client_rect();
        let is_inside = (area.left()..area.right()).contains(&x) && (area.top()..area.bottom()).contains(&y);
        let scenario = picture.document.scenario().filter(|_| is_inside)?;
        let time = picture.window.at(picture.geometry.part(x - area.left()));
        Some(scenario.place_at(&picture.all_bars(), time, picture.lane_at(y - area.top())))
    }
}

impl Editing {
    pub fn start(
        viewer: Viewer,
        geometry: Memo<Geometry>,
        scroll: RwSignal<f64>,
        canvas: NodeRef<html::Canvas>,
    ) -> Self {
        let editing = Self {
            viewer,
            runner: expect_context(),
            geometry,
            scroll,
            canvas,
            pressed: StoredValue::new_local(None),
            held: RwSignal::default(),
            renaming: viewer.state.per_document(None),
        };
        expect_context::<DropZone>().0.set_value(Some(editing));
        // On the way down, because the palette keeps its presses to itself.
        let on_press =
            Closure::<dyn Fn()>::new(move || editing.pressed.set_value(editing.picture().map(Rc::new)));
        _ = window().add_event_listener_with_callback_and_bool(
            "pointerdown",
            on_press.into_js_value().unchecked_ref(),
            true,
        );
        listen_on_document("keydown", move |event: ev::KeyboardEvent| {
            if event.key() == "Escape" && editing.held.read_untracked().is_some() {
                event.prevent_default();
                editing.cancel();
            }
        });
        editing
    }

    fn picture(self) -> Option<Picture> {
        let state = self.viewer.state;
        untrack(|| {
            let is_current = self.runner.status.get() == Status::Finished && !self.runner.stale.get();
            Some(Picture {
                document: state.document.get(),
                generated: state.generated.get().filter(|_| is_current && !state.concealed.get())?,
                scene: self.viewer.scene.get()?,
                geometry: self.geometry.get(),
                window: self.viewer.shown(),
                scroll: self.scroll.get(),
                bars: OnceCell::new(),
            })
        })
    }

    /// How a bar would be held at `x`, if it is a step's.
    pub fn grip(self, bar: Bar, x: f64) -> Option<Grip> {
        let (picture, Item::Operation(id)) = (self.picture()?, bar.item) else { return None };
        let trace = &picture.scene.trace;
        picture.generated.step_of(trace, trace.operations[id as usize].stack)?;
        let [left, _, width, _] = picture.area(bar)?;
        // A challenge fixes the lengths.
        let has_edge = width > 3.0 * EDGE && !self.viewer.state.locked.get_untracked();
        Some(if has_edge && x > left + width - EDGE { Grip::Edge } else { Grip::Body })
    }

    pub fn hold(self, bar: Bar, grip: Grip, at: (f64, f64)) {
        self.viewer.show_all();
        self.held.set(Some(Held { bar, grip, from: at, to: at }));
    }

    pub fn drag_to(self, at: (f64, f64)) {
        let Some(held) = self.held.get_untracked().map(|held| Held { to: at, ..held }) else { return };
        self.held.set(Some(held));
        let preview = self.pressed.get_value().and_then(|picture| picture.outcome(held)?.ok());
        self.viewer.state.preview.set_if_new(preview);
    }

    pub fn release(self) {
        let state = self.viewer.state;
        let dropped = self.held.get_untracked().zip(self.pressed.get_value());
        match dropped.and_then(|(held, picture)| picture.outcome(held)) {
            Some(Ok(scenario)) => {
                let groups =
                    |scenario: &Scenario| scenario.steps.iter().filter(|step| step.is_group()).count();
                if state
                    .document
                    .read_untracked()
                    .scenario()
                    .is_some_and(|before| groups(before) > groups(&scenario))
                {
                    state
                        .say("The loop is now written out, so that one chunk can move. Undo brings it back.");
                }
                state.edit(|document| _ = document.scenario_mut().map(|stored| *stored = scenario));
            }
            Some(Err(reason)) => state.say(reason),
            None => {}
        }
        self.cancel();
    }

    pub fn cancel(self) {
        if self.held.write().take().is_some() && self.viewer.state.preview.read_untracked().is_some() {
            self.viewer.state.preview.set(None);
        }
    }

    /// Says whether the bar is one that has a name to change.
    pub fn rename(self, bar: Bar) -> bool {
        let named = self.picture().and_then(|picture| {
            let step = picture.document.scenario()?.step(picture.step_bar(bar)?.step)?;
            step.awaited().is_none().then_some((step.id, bar))
        });
        self.renaming.set(named.filter(|_| !self.viewer.state.locked.get_untracked()));
        self.renaming.read_untracked().is_some()
    }

    /// The outline that follows the pointer, and the field for a new name.
    pub fn overlays(self) -> AnyView {
        let placed = move |[left, top, width, height]: [f64; 4]| {
            let top = top + self.scroll.get_untracked();
            format!("left: {left}px; top: {top}px; width: {}px; height: {height}px", width.max(EDGE))
        };
        let outline = move || {
            let held = self.held.get()?;
            let picture = self.pressed.get_value()?;
            let [left, top, width, height] = picture.area(held.bar)?;
            let across = held.to.0 - held.from.0;
            let down = held.to.1 - held.from.1;
            let changes_stream = picture.lane_at(held.from.1).is_some();
            let area = match held.grip {
                Grip::Body => [left + across, if changes_stream { top + down } else { top }, width, height],
                Grip::Edge => [left, top, width + across, height],
            };
            Some(view! { <div class="held-bar" prop:style=placed(area) /> })
        };
        let field = move || {
            let (step, bar) = self.renaming.get()?;
            Some(self.name_field(step, placed(self.picture()?.area(bar)?)))
        };
        (outline, field).into_any()
    }

    fn name_field(self, id: StepId, style: String) -> Option<AnyView> {
        let state = self.viewer.state;
        let document = state.document.get_untracked();
        let (scenario, step) = document.scenario().and_then(|it| Some((it, it.step(id)?)))?;
        let is_record = scenario.records().any(|record| record.id == id);
        let old = if is_record { scenario.event_name(id) } else { scenario.label(step) };
        let input = NodeRef::<html::Input>::new();
        input.on_load(|input| {
            request_animation_frame(move || {
                _ = input.focus();
                input.select();
            });
        });
        let shown = old.clone();
        let on_blur = move |event: ev::FocusEvent| {
            let name = event_target_value(&event).trim().to_owned();
            if self.renaming.write().take().is_some() && name != old {
                state.edit(|it| {
                    _ = it.scenario_mut().and_then(|it| it.step_mut(id)).map(|step| step.name = name)
                });
            }
        };
        let on_key = move |event: ev::KeyboardEvent| {
            match event.key().as_str() {
                "Escape" => self.renaming.set(None),
                "Enter" => {}
                _ => return,
            }
            event.prevent_default();
            _ = self.canvas.get_untracked().map(|canvas| canvas.focus());
        };
        let view = view! {
            <input class="bar-name" aria-label="Name of the step" maxlength="60" value=shown node_ref=input prop:style=style on:blur=on_blur on:keydown=on_key />
        };
        Some(view.into_any())
    }
}
