//! The stage on the screen. It is drawn in `streamlanes_present::stage`; this gives it its size and its clock.

use super::{Stepper, caption};
use crate::{
    shell::theme::Theme,
    state::Highlight,
    timeline::{Viewer, likes_motion},
    widgets::on_resize,
};
use leptos::{ev, html, prelude::*};
use std::sync::Arc;
use streamlanes_model::OperationId;
use streamlanes_present::{
    drawing::{Palette, Point},
    stage::{Hardware, Shot, Stage},
    steps::Moment,
};
use web_sys::Element;

/// In ems. Where there is more room than this, everything is drawn larger.
const ROOMY: Point = (66.0, 30.0);
/// The stage's smallest text, in rem.
const LEAST_TEXT: f64 = 0.75;

/// In pixels.
#[derive(Clone, Copy, PartialEq)]
struct Space {
    width: f64,
    height: f64,
    em: f64,
}

/// The way from one step to the next.
#[derive(Clone, Copy, PartialEq)]
struct Motion {
    from: Moment,
    began: f64,
}

pub fn stage() -> AnyView {
    let stepper = expect_context::<Stepper>();
    let viewer = expect_context::<Viewer>();
    let theme = expect_context::<Theme>();
    let state = viewer.state;
    let frame = NodeRef::<html::Div>::new();
    let picture = NodeRef::<html::Div>::new();
    let space = watch_space(frame);
    let laid_out = move |_: Option<&_>| {
        let ((trace, steps), Space { width, height, em }) = stepper.run.get().zip(space.get())?;
        let hardware = Hardware::new(&state.job.read_untracked().settings);
        Some((Arc::new(Stage::new(trace, steps, hardware, (width / em, height / em))), em))
    };
    let stage = Memo::new_with_compare(laid_out, |_, _| true);
    let moment = Memo::new(move |_| stepper.moment());
    let lit = Memo::new(move |_| {
        [state.hover, state.selection].into_iter().find_map(|it| match *it.read() {
            Highlight::Operation(id) => Some(id),
            _ => None,
        })
    });
    let next_frame = ArcTrigger::new();
    let is_awaited = StoredValue::new(false);
    Effect::new(move |before: Option<Option<(Moment, Option<Motion>)>>| {
        next_frame.track();
        let (stage, em) = stage.get()?;
        let picture = picture.get()?;
        let to = moment.get();
        let now = js_sys::Date::now();
        let is_scrubbed =
            stepper.current.get_untracked().is_none() && state.playhead.get_untracked().is_some();
        let glides = likes_motion() && !is_scrubbed;
        let motion = match before.flatten() {
            Some((from, _)) if from != to => glides.then_some(Motion { from, began: now }),
            unchanged => unchanged.and_then(|(_, motion)| motion),
        };
        let progress =
            |it: &Motion| (now - it.began) * viewer.speed.get_untracked() / stage.duration(it.from, to);
        let motion = motion.filter(|it| progress(it) < 1.0);
        let shot = motion.map_or(Shot::still(to), |it| stage.shot(it.from, to, progress(&it)));
        let palette = if theme.dark.get() { &Palette::DARK } else { &Palette::LIGHT };
        picture.set_inner_html(&stage.svg(shot, em, palette, lit.get()));
        _ = picture.set_attribute("aria-busy", &motion.is_some().to_string());
        if motion.is_some() && !std::mem::replace(&mut *is_awaited.write_value(), true) {
            let next_frame = next_frame.clone();
            request_animation_frame(move || {
                is_awaited.try_set_value(false);
                next_frame.notify();
            });
        }
        Some((to, motion))
    });
    let pointed =
        |event: &ev::PointerEvent| operation_at(event).map_or(Highlight::None, Highlight::Operation);
    view! {
        <div class="stage">
            {move || (!state.presenting.get()).then(|| caption(stepper))}
            <div class="stage-frame" node_ref=frame>
                <div node_ref=picture on:pointerdown=move |event| state.selection.set(pointed(&event)) />
            </div>
        </div>
    }
    .into_any()
}

fn operation_at(event: &ev::PointerEvent) -> Option<OperationId> {
    let token = event_target::<Element>(event).closest("[data-operation]").ok()??;
    token.get_attribute("data-operation")?.parse().ok()
}

fn watch_space(frame: NodeRef<html::Div>) -> Memo<Option<Space>> {
    let space = RwSignal::new(None);
    on_resize(frame, move |frame| space.set(measure(frame)));
    Memo::new(move |_| space.get())
}

fn measure(frame: &Element) -> Option<Space> {
    let style = window().get_computed_style(&document().document_element()?).ok()??;
    let rem: f64 = style.get_property_value("font-size").ok()?.trim_end_matches("px").parse().ok()?;
    let width = f64::from(frame.client_width());
    let height = f64::from(frame.client_height());
    let em = (width / ROOMY.0).min(height / ROOMY.1).max(LEAST_TEXT * rem).min(width / Stage::LEAST_SIZE.0);
    (width > 0.0 && height > 0.0).then_some(Space { width, height, em })
}
