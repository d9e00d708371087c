//! What the timeline is showing, and the ways of changing that.

use crate::{
    compare::Comparison,
    hold,
    origin::Origin,
    runner::{Runner, Status},
    signals::SetIfNew,
    stage::Stepper,
    state::{Highlight, State},
};
use leptos::prelude::*;
use std::{collections::HashMap, sync::Arc};
use streamlanes_model::{OperationId, Trace};
use streamlanes_present::timeline::{Bar, Clock, Grouping, Item, Layout, Summary, Window, hues};
use streamlanes_scenario::Generated;

/// The part of the window left empty on either side of what is fitted.
const MARGIN: f64 = 0.012;
/// After an edit the axis stays as it was while the run fills this much of it, so a gain is seen.
const KEEP_SCALE_ABOVE: f64 = 0.6;
/// In larger runs, bars jump to their new places after an edit.
const MOST_SLIDING: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Engines,
    Streams,
    Table,
}

impl Mode {
    pub fn grouping(self) -> Grouping {
        if self == Self::Streams { Grouping::Streams } else { Grouping::Engines }
    }
}

/// A trace, ready to be drawn.
pub struct Scene {
    pub trace: Arc<Trace>,
    pub layout: Layout,
    pub clock: Clock,
    pub summary: Summary,
    pub hues: Vec<usize>,
    /// The generated code that the trace came from.
    code: Option<Arc<Generated>>,
}

/// A smooth change of window, and of the bars' places after an edit.
#[derive(Clone)]
pub struct Glide {
    pub from: Window,
    /// Where operations were before.
    pub bars: Arc<HashMap<OperationId, Window>>,
    /// From 0 to 1.
    pub part: f64,
}

#[derive(Clone, Copy)]
pub struct Viewer {
    pub state: State,
    pub mode: RwSignal<Mode>,
    pub scene: Memo<Option<Arc<Scene>>>,
    /// Where the view is, or is gliding to.
    pub window: RwSignal<Window>,
    pub glide: RwSignal<Option<Glide>>,
    /// The user has not zoomed or panned, so the window follows the run.
    pub fitted: RwSignal<bool>,
    /// A stretch of time marked by dragging.
    pub range: RwSignal<Option<Window>>,
    pub stepper: Stepper,
    pub playing: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    /// Counts the frames in which something played or glided.
    pub frames: RwSignal<u32>,
}

impl Highlight {
    pub fn item(&self) -> Option<Item> {
        match *self {
            Self::Operation(id) => Some(Item::Operation(id)),
            Self::HostSpan(id) => Some(Item::HostSpan(id)),
            _ => None,
        }
    }

    pub fn of(item: Option<Item>) -> Self {
        match item {
            Some(Item::Operation(id)) => Self::Operation(id),
            Some(Item::HostSpan(id)) => Self::HostSpan(id),
            _ => Self::None,
        }
    }
}

pub fn likes_motion() -> bool {
    thread_local! {
        // It follows the setting by itself, and is slow to make.
        static REDUCED: Option<web_sys::MediaQueryList> =
            window().match_media("(prefers-reduced-motion: reduce)").ok().flatten();
    }
    !REDUCED.with(|query| query.as_ref().is_some_and(web_sys::MediaQueryList::matches))
}

impl Viewer {
    pub fn new(state: State, runner: Runner, first_visit: bool) -> Self {
        let mode = RwSignal::new(Mode::Engines);
        let grouping = Memo::new(move |_| mode.get().grouping());
        let comparison = expect_context::<Comparison>();
        let scene = move |_: Option<&_>| {
            let trace = state.trace.get()?;
            // An empty stream of a scenario keeps its lane, so that work can be dragged there.
            let document = state.document.get_untracked();
            let is_column =
                |id: &u32| document.scenario().is_some_and(|it| it.lane_of(&trace, *id).is_some());
            let columns: Vec<u32> = (0..trace.streams.len() as u32).filter(is_column).collect();
            let assessment = state.assessment.get_untracked();
            let grouping = grouping.get();
            let layout = match assessment.layout(grouping) {
                Some(ready) if grouping == Grouping::Engines || columns.is_empty() => ready.clone(),
                _ => Layout::with_streams(&trace, grouping, &columns),
            };
            let clock = Clock::new(&trace);
            Some(Arc::new(Scene {
                layout,
                clock,
                summary: comparison.covering(&trace),
                hues: hues(&trace),
                code: state.traced_code.get_value(),
                trace,
            }))
        };
        let viewer = Self {
            state,
            mode,
            scene: Memo::new_with_compare(scene, |_, _| true),
            window: RwSignal::new(Window::new(0, 0)),
            glide: RwSignal::default(),
            fitted: RwSignal::new(true),
            range: RwSignal::default(),
            stepper: Stepper::start(state, Signal::derive(move || runner.status.get() == Status::Running)),
            playing: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            frames: RwSignal::new(0),
        };
        hold::exempt_effect(move |before: Option<Option<Arc<Scene>>>| {
            let scene = viewer.scene.get()?;
            untrack(|| viewer.follow(before.flatten().as_deref(), &scene));
            Some(scene)
        });
        Effect::new(move || {
            state.selection.track();
            untrack(|| viewer.reveal_selection());
        });
        viewer.start_playback(Signal::derive(move || runner.status.get() == Status::Finished), first_visit);
        viewer
    }

    /// The window as it is drawn now, part of the way through any glide.
    pub fn shown(self) -> Window {
        let window = self.window.get();
        self.glide.read().as_ref().map_or(window, |glide| glide.from.towards(window, eased(glide.part)))
    }

    /// Moves the view at once, as under a finger.
    pub fn move_to(self, window: Window) {
        let Some(scene) = self.scene.get_untracked() else { return };
        self.glide.set(None);
        self.fitted.set(false);
        self.window.set(window.within(scene.summary.whole.padded(0.5)));
    }

    pub fn glide_to(self, window: Window) {
        let from = untrack(|| self.shown());
        self.move_to(window);
        self.glide_from(from, HashMap::new());
    }

    /// Zooms about the selection or the playhead if one is in view, or else about the middle.
    pub fn zoom(self, factor: f64) {
        let window = self.window.get_untracked();
        let focus = self
            .selected_bar()
            .map(|bar| bar.start.midpoint(bar.end))
            .or(self.state.playhead.get_untracked());
        let focus = focus.map(|time| time as f64).filter(|&time| window.contains(time));
        self.glide_to(
            window.zoomed(factor, focus.map_or(0.5, |time| (time - window.from) / window.length())),
        );
    }

    pub fn pan(self, part: f64) {
        self.glide_to(self.window.get_untracked().panned(part));
    }

    /// Shows the GPU's work; or, if that is what is shown, the whole program.
    pub fn fit(self) {
        let Some(scene) = self.scene.get_untracked() else { return };
        let work = scene.summary.work.padded(MARGIN);
        let whole = scene.summary.whole.padded(MARGIN);
        let to_work = work == whole || self.window.get_untracked() != work || !self.fitted.get_untracked();
        self.glide_to(if to_work { work } else { whole });
        self.fitted.set(to_work);
    }

    pub fn fit_selection(self) {
        if let Some(range) = self.range.get_untracked() {
            self.range.set(None);
            self.glide_to(range.padded(MARGIN));
        } else if let Some(bar) = self.selected_bar() {
            self.fit_bar(bar);
        }
    }

    pub fn fit_bar(self, bar: Bar) {
        match bar.end > bar.start {
            true => self.glide_to(Window::new(bar.start, bar.end).padded(0.25)),
            false => self.centre(bar.start as f64),
        }
    }

    pub fn centre(self, time: f64) {
        let window = self.window.get_untracked();
        self.glide_to(window.panned((time - window.at(0.5)) / window.length()));
    }

    pub fn selected_bar(self) -> Option<Bar> {
        let scene = self.scene.get_untracked()?;
        let item = self.state.selection.read_untracked().item()?;
        scene.layout.bar(scene.layout.place(item)?).copied()
    }

    fn reveal_selection(self) {
        let window = self.window.get();
        if let Some(bar) =
            self.selected_bar().filter(|bar| bar.start as f64 > window.to || (bar.end as f64) < window.from)
        {
            self.centre(bar.start as f64);
        }
    }

    fn glide_from(self, from: Window, bars: HashMap<OperationId, Window>) {
        self.glide.set(likes_motion().then(|| Glide { from, bars: Arc::new(bars), part: 0.0 }));
    }

    /// Chooses the window for a new trace. `before` is the last one of the same document.
    fn follow(self, before: Option<&Scene>, scene: &Scene) {
        if before
            .is_some_and(|before| Arc::ptr_eq(&before.trace, &scene.trace) && before.summary == scene.summary)
        {
            return;
        }
        let work = scene.summary.work.padded(MARGIN);
        self.range.set_if_new(None);
        let Some(before) = before.filter(|before| before.clock.ideal_units == scene.clock.ideal_units) else {
            self.move_to(work);
            return self.fitted.set(true);
        };
        let shift = scene.clock.origin as f64 - before.clock.origin as f64;
        let shifted = |window: Window| Window { from: window.from + shift, to: window.to + shift };
        let old = shifted(self.window.get());
        let fitted = self.fitted.get() || old.from > work.to;
        let keeps_scale = old.contains(scene.summary.work.from)
            && old.contains(scene.summary.work.to)
            && work.length() > KEEP_SCALE_ABOVE * old.length();
        let from = shifted(self.shown());
        self.window.set_if_new(if fitted && !keeps_scale { work } else { old });
        self.fitted.set_if_new(fitted);
        let places = former_places(before, scene).into_iter().map(|(id, place)| (id, shifted(place)));
        self.glide_from(from, places.collect());
    }
}

/// Matches operations by their origin, and by their order among those of one origin.
fn former_places(before: &Scene, after: &Scene) -> Vec<(OperationId, Window)> {
    if before.trace.operations.len().max(after.trace.operations.len()) > MOST_SLIDING {
        return Vec::new();
    }
    let origins = |scene: &Scene| -> Vec<_> {
        let origin = |id| Origin::of(Item::Operation(id), &scene.trace, scene.code.as_deref());
        (0..scene.trace.operations.len() as OperationId).map(origin).collect()
    };
    let mut unmatched: Vec<_> = origins(before).into_iter().zip(&before.trace.operations).collect();
    let place = |(id, origin)| {
        let (_, old) = unmatched.remove(unmatched.iter().position(|old| old.0 == origin)?);
        let end = old.ended? as f64;
        Some((id, Window { from: if old.engine.is_some() { old.started? as f64 } else { end }, to: end }))
    };
    (0..).zip(origins(after)).filter_map(place).collect()
}

pub fn eased(part: f64) -> f64 {
    1.0 - (1.0 - part).powi(3)
}
