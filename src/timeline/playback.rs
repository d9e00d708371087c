//! The playhead, and the frames that move it and any glide.

use super::viewer::{Viewer, likes_motion};
use leptos::{ev, prelude::*};
use streamlanes_model::Time;
use streamlanes_present::timeline::{Window, event_times};

/// At normal speed, whatever is in view plays in this many milliseconds.
const PLAY_LENGTH: f64 = 5000.0;
const GLIDE_LENGTH: f64 = 280.0;
/// While repeating, the finished picture stays for this part of the playing time.
const REST: f64 = 0.4;
/// Events closer together than this part of the view are one step, or a press would seem to do nothing.
const LEAST_STEP: f64 = 0.003;

/// What the frames remember.
#[derive(Clone, Copy, Default)]
struct Ticker {
    /// When the frame that is now awaited was asked for.
    asked: Option<f64>,
    /// How far playing has run on past the end, or by less than a nanosecond.
    excess: f64,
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
        Effect::new(move || {
            self.state.job.track();
            self.state.opened.track();
            self.show_all();
        });
        Effect::new(move |played: Option<Option<u32>>| {
            let opened = self.state.opened.get_untracked();
            if !finished.get() || played.flatten() == Some(opened) {
                return played.flatten();
            }
            if likes_motion()
                && !self.state.concealed.get_untracked()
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
    pub fn stage(self) -> Option<Window> {
        let summary = self.scene.get()?.summary;
        Some(if self.fitted.get() { summary.work } else { self.window.get().within(summary.whole) })
    }

    pub fn toggle_play(self) {
        let Some(stage) = untrack(|| self.stage()) else { return };
        let starting = !self.playing.get_untracked();
        let midway = |time: Time| (stage.from..stage.to - 1.0).contains(&(time as f64));
        if starting && !self.state.playhead.get_untracked().is_some_and(midway) {
            self.state.playhead.set(Some(stage.from as Time));
        }
        self.playing.set(starting);
    }

    pub fn seek(self, time: f64) {
        self.playing.set(false);
        self.state.playhead.set(Some(time.round() as Time));
    }

    pub fn show_all(self) {
        self.playing.set(false);
        self.state.playhead.set(None);
    }

    /// The playhead has passed the end. A presenter has then shown everything.
    fn finish(self) {
        self.show_all();
        if self.state.presenting.get_untracked() {
            self.state.concealed.set(false);
        }
    }

    /// To the next, or the previous, moment at which an operation starts or ends.
    pub fn step(self, forwards: bool) {
        let Some(trace) = self.state.trace.get_untracked() else { return };
        let (mut times, concealed) = (event_times(&trace), self.state.concealed.get_untracked());
        let unseen = self.window.get_untracked().length() * LEAST_STEP;
        times.dedup_by(|time, before| ((*time - *before) as f64) < unseen);
        let next = match (self.state.playhead.get_untracked(), forwards) {
            (None, false) if concealed => return,
            // A clicker pressed once too often should not start all over.
            (None, true) if !concealed && self.state.presenting.get_untracked() => return,
            (None, true) => times.get(usize::from(concealed)),
            (None, false) => times.iter().rev().nth(1),
            (Some(now), true) => times.iter().find(|&&time| time > now),
            (Some(now), false) => times.iter().rfind(|&&time| time < now).or(times.first()),
        };
        let Some(time) = next.map(|&time| time as f64) else { return self.finish() };
        self.seek(time);
        if !self.window.get_untracked().contains(time) {
            self.centre(time);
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

    fn advance(self, ticker: &mut Ticker, elapsed: f64) {
        let Some(stage) = self.stage() else { return self.show_all() };
        let before = self.state.playhead.get().map_or(stage.from, |time| stage.from.max(time as f64));
        let time = before + ticker.excess + stage.length() * self.speed.get() * elapsed / PLAY_LENGTH;
        let shown = time.min(stage.to).floor();
        ticker.excess = time - shown;
        if time < stage.to || ticker.repeating && time < stage.at(1.0 + REST) {
            return self.state.playhead.set(Some(shown as Time));
        }
        ticker.excess = 0.0;
        if ticker.repeating { self.state.playhead.set(Some(stage.from as Time)) } else { self.finish() }
    }
}
