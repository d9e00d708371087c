//! Holds the page's effects back for a moment, so that an edit and its timeline are drawn in one frame.
//!
//! The browser would otherwise begin a frame for the edit alone, and the timeline would wait for the next.

use any_spawner::{CustomExecutor, Executor, PinnedFuture, PinnedLocalFuture};
use gloo_timers::callback::Timeout;
use leptos::{prelude::*, task::spawn_local};
use std::cell::{Cell, RefCell};
use std::task::{Poll, Waker};

/// One frame. An edit whose run takes longer is drawn ahead of its timeline.
const LONGEST_MILLISECONDS: u32 = 16;

struct Hold {
    /// The tasks that have become due meanwhile.
    due: Vec<Waker>,
    _timer: Timeout,
}

thread_local! {
    static HOLD: RefCell<Option<Hold>> = const { RefCell::new(None) };
    static IS_EXEMPT: Cell<bool> = const { Cell::new(false) };
}

struct Holding;

impl CustomExecutor for Holding {
    fn spawn(&self, task: PinnedFuture<()>) {
        self.spawn_local(task);
    }

    fn spawn_local(&self, mut task: PinnedLocalFuture<()>) {
        if IS_EXEMPT.get() {
            return wasm_bindgen_futures::spawn_local(task);
        }
        wasm_bindgen_futures::spawn_local(std::future::poll_fn(move |context| {
            let held =
                HOLD.with_borrow_mut(|hold| hold.as_mut().map(|it| it.due.push(context.waker().clone())));
            if held.is_some() { Poll::Pending } else { task.as_mut().poll(context) }
        }));
    }

    fn poll_local(&self) {}
}

/// Call it before anything is mounted.
pub fn install() {
    Executor::init_local_custom_executor(Holding).expect("no executor has been chosen yet");
}

/// Further edits do not prolong a hold, so the page never stands still for more than a frame.
pub fn begin() {
    hold_for(LONGEST_MILLISECONDS);
}

/// Leaves the effects to a task of their own, when this one has done much already.
pub fn until_next_task() {
    hold_for(0);
}

fn hold_for(milliseconds: u32) {
    HOLD.with_borrow_mut(|hold| {
        hold.get_or_insert_with(|| Hold { due: Vec::new(), _timer: Timeout::new(milliseconds, release) });
    });
}

/// Lets the exempt effects go first. One paints the canvas, and text there makes a browser lay out the page at
/// once if anything on it has changed.
pub fn end() {
    wasm_bindgen_futures::spawn_local(async { release() });
}

fn release() {
    HOLD.take().into_iter().flat_map(|hold| hold.due).for_each(Waker::wake);
}

/// An effect that is never held. Until the timeline has come, it must change nothing that the browser would begin
/// a frame for.
pub fn exempt_effect<T: 'static, M>(effect: impl EffectFunction<T, M> + 'static) {
    IS_EXEMPT.set(true);
    Effect::new(effect);
    IS_EXEMPT.set(false);
}

/// Calls `action` just before the frame that shows all that has been changed so far.
pub fn when_drawn(action: impl FnOnce() + 'static) {
    spawn_local(async { request_animation_frame(action) });
}
