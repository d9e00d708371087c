//! The playhead, and the frames that move it and any glide.

use super::viewer::{Viewer, likes_motion};
use crate::hold;
use crate::signals::SetIfNew;
use crate::stage::{Direction, Position};
use leptos::{ev, prelude::*};
use streamlanes_model::Time;
use streamlanes_present::timeline::Window;

/// At normal speed, whatever is in view plays in this many milliseconds.
const PLAY_LENGTH: f64 = 5000.0;
const GLIDE_LENGTH: f64 = 280.0;
/// While repeating, the finished picture stays for this part of the playing time.
const REST: f64 = 0.4;
/// On the stage, playing goes from step to step, and gives each this many milliseconds.
const STEP_LENGTH: f64 = 2400.0;

/// What the frames remember.
#[derive(Clone, Copy, Default)]
struct Ticker {
    /// When the frame that is now awaited was asked for.
    asked: Option<f64>,
    /// How far playing has run on past the end, or by less than a nanosecond.
    excess: f64,
    /// Milliseconds for which the step has been shown.
    shown_for: f64,
    /// A first visitor sees the example again and again, until they touch something.
    repeating: bool,
}

impl Viewer {
    /// A document plays when its first run has `finished`; an edit shows its whole result at once.
    pub(super) fn start_playback(self, finished: Signal<bool>, first_visit: bool) {
        let ticker = StoredValue::new(Ticker { repeating: first_visit, ..Ticker::default() });
        let touched = move || ticker.update_value(|ticker| ticker.repeating = false);
        window_event_listener(ev::pointerdown, move |_| touched());
        window_event_listener(ev::keydown, move |_| touched());
        hold::exempt_effect(move || {
            self.state.job.track();
            self.state.opened.track();
            self.playing.set_if_new(false);
            if self.stepper.cue().is_none() {
                self.show_all();
            }
        });
        Effect::new(move || self.keep_step_in_view());
        Effect::new(move |played: Option<Option<u32>>| {
            let opened = self.state.opened.get_untracked();
            if !finished.get() || played.flatten() == Some(opened) {
                return played.flatten();
            }
            if likes_motion()
                && !self.state.concealed.get_untracked()
                && self.stepper.cue().is_none()
                && self.stepper.current.read_untracked().is_none()
                && self.state.trace.get_untracked().is_some_and(|it| it.busy_span().is_some())
            {
                self.toggle_play();
            }
            Some(opened)
        });
        Effect::new(move || {
            if self.is_moving() {
                self.ask_for_frame(ticker);
            }
        });
    }

    pub fn is_moving(self) -> bool {
        self.playing.get() || self.glide.read().is_some()
    }

    /// What plays, and what the slider covers: the GPU's work, or what the user has zoomed to.
    pub fn played(self) -> Option<Window> {
        let summary = self.scene.get()?.summary;
        Some(if self.fitted.get() { summary.work } else { self.window.get().within(summary.whole) })
    }

    pub fn toggle_play(self) {
        let starting = !self.playing.get_untracked();
        if starting && untrack(|| self.plays_steps()) {
            let is_midway = self.stepper.current.read_untracked().is_some();
            if !is_midway {
                let midway =
                    self.state.playhead.get_untracked().and_then(|_| untrack(|| self.stepper.latest()));
                self.stepper.go_to(Position::Step(midway.unwrap_or(0)));
            }
        } else if starting {
            let Some(played) = untrack(|| self.played()) else { return };
            let midway = |time: Time| (played.from..played.to - 1.0).contains(&(time as f64));
            self.stepper.current.set_if_new(None);
            if !self.state.playhead.get_untracked().is_some_and(midway) {
                self.state.playhead.set(Some(played.from as Time));
            }
        }
        self.playing.set(starting);
    }

    /// The stage and the textbook scheduler have no use for the time between steps.
    fn plays_steps(self) -> bool {
        let has_steps_only = self.stepper.is_on_stage() || self.state.document.read().textbook().is_some();
        has_steps_only && !self.stepper.is_held_back()
    }

    pub fn seek(self, time: f64) {
        self.playing.set_if_new(false);
        self.stepper.current.set_if_new(None);
        self.state.playhead.set(Some(time.round() as Time));
    }

    pub fn show_all(self) {
        self.playing.set_if_new(false);
        self.stepper.current.set_if_new(None);
        self.state.playhead.set_if_new(None);
    }

    /// The playhead has passed the end. A presenter has then shown everything.
    fn finish(self) {
        self.playing.set_if_new(false);
        self.stepper.go_to(Position::After);
    }

    pub fn step(self, direction: Direction) {
        self.playing.set_if_new(false);
        self.stepper.step(direction);
    }

    fn keep_step_in_view(self) {
        let time = self.state.playhead.get().filter(|_| self.stepper.current.read().is_some());
        time.into_iter().for_each(|time| self.bring_into_view(time));
    }

    pub fn bring_into_view(self, time: Time) {
        if !self.window.get_untracked().contains(time as f64) {
            untrack(|| self.centre(time as f64));
        }
    }

    fn ask_for_frame(self, ticker: StoredValue<Ticker>) {
        if ticker.get_value().asked.is_some() {
            return;
        }
        let now = js_sys::Date::now;
        ticker.update_value(|ticker| ticker.asked = Some(now()));
        request_animation_frame(move || {
            // A hidden tab gets no frames, and should go on from where it was.
            let elapsed = (now() - ticker.write_value().asked.take().unwrap_or(0.0)).clamp(0.0, 250.0);
            self.frames.update(|count| *count = count.wrapping_add(1));
            if self.glide.read_untracked().is_some() {
                self.glide.update(|glide| {
                    glide.take_if(|glide| {
                        glide.part += elapsed / GLIDE_LENGTH;
                        glide.part >= 1.0
                    });
                });
            }
            if self.playing.get_untracked() {
                ticker.update_value(|ticker| untrack(|| self.advance(ticker, elapsed)));
                self.ask_for_frame(ticker);
            }
        });
    }

    fn advance_steps(self, ticker: &mut Ticker, elapsed: f64, step: usize) {
        ticker.shown_for += elapsed * self.speed.get();
        if ticker.shown_for >= STEP_LENGTH {
            ticker.shown_for = 0.0;
            if step + 1 < self.stepper.count() {
                self.stepper.go_to(Position::Step(step + 1))
            } else {
                self.finish()
            }
        }
    }

    fn advance(self, ticker: &mut Ticker, elapsed: f64) {
        if let Some(step) = self.stepper.current.get() {
            return self.advance_steps(ticker, elapsed, step);
        }
        let Some(played) = self.played() else { return self.show_all() };
        let before = self.state.playhead.get().map_or(played.from, |time| played.from.max(time as f64));
        let time = before + ticker.excess + played.length() * self.speed.get() * elapsed / PLAY_LENGTH;
        let shown = time.min(played.to).floor();
        ticker.excess = time - shown;
        if time < played.to || ticker.repeating && time < played.at(1.0 + REST) {
            return self.state.playhead.set(Some(shown as Time));
        }
        ticker.excess = 0.0;
        if ticker.repeating { self.state.playhead.set(Some(played.from as Time)) } else { self.finish() }
    }
}
