//! Parts of the page that let the timeline of an edit go first.

use crate::{hold, runner::Runner};
use gloo_timers::callback::Timeout;
use leptos::{prelude::*, tachys::reactive_graph::OwnedView};

/// `view` stands still from an edit until the frame that shows its timeline has been painted.
pub fn after_timeline(view: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let is_awaited = expect_context::<Runner>().is_awaited;
    let owner = Owner::new();
    let redraw = ArcTrigger::new();
    let go_on = {
        let owner = owner.clone();
        let redraw = redraw.clone();
        move || {
            if !is_awaited.get_untracked() {
                owner.resume();
                redraw.notify();
            }
        }
    };
    let paused = owner.clone();
    let follow = move |was_awaited: Option<bool>| {
        if is_awaited.get() {
            paused.pause();
        } else if was_awaited == Some(true) {
            let go_on = go_on.clone();
            request_animation_frame(move || _ = Timeout::new(0, go_on).forget());
        }
        is_awaited.get()
    };
    hold::exempt_effect(follow);
    let redrawn = move || {
        redraw.track();
        view()
    };
    OwnedView::new_with_owner(redrawn, owner).into_any()
}
