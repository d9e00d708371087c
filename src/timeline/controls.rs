//! The figures above the lanes and the player's controls below them.

use super::{
    keys::ZOOM_STEP,
    status,
    viewer::{Mode, Viewer},
};
use crate::{
    runner::Runner,
    stage::{Direction, caption},
    views::Views,
    widgets::{icon, icon_button, icon_button_if, icons},
};
use leptos::prelude::*;
use streamlanes_present::timeline::sharing;

const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
const SLIDER_STEPS: f64 = 1000.0;

pub fn header(viewer: Viewer, runner: Runner) -> AnyView {
    let total = Memo::new(move |_| {
        let scene = viewer.scene.get().filter(|scene| scene.summary.total > 0)?;
        let about = if scene.trace.estimated { "about " } else { "" };
        Some(match scene.trace.unknown.total {
            true => "Total unknown".into(),
            false => format!("{about}{}", scene.clock.length(scene.summary.total)),
        })
    });
    let speed_up = Memo::new(move |_| {
        let scene =
            viewer.scene.get().filter(|scene| scene.summary.total > 0 && !scene.trace.unknown.total)?;
        let summary = scene.summary;
        let serial = scene.summary.serial?;
        let class = if serial > summary.total + summary.total / 200 { "badge good" } else { "badge" };
        let title = format!("One after another, these operations would take {}", scene.clock.length(serial));
        Some((class, title, summary.speed_up()?))
    });
    let has_total = Memo::new(move |_| total.read().is_some());
    let figure = move || {
        view! { <b class="total" data-testid="total" title="From the start of the GPU's first operation to the end of its last">{total}</b> }
    };
    let badge = |(class, title, text): (&'static str, String, String)| view! { <span class=class title=title>{text}</span> };
    let mode = |mode: Mode, label: &'static str| {
        let pressed = move || (viewer.mode.get() == mode).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| viewer.mode.set(mode)>{label}</button> }
    };
    view! {
        <header class="pane-header">
            <h2>"Timeline"</h2>
            {move || has_total.get().then(figure)}
            {move || speed_up.get().map(badge)}
            <span class="hint sharing">{move || sharing::sharing_note(&viewer.scene.get()?.trace)}</span>
            <span class="spacer" />
            {status::progress(runner)}
            <div class="segmented" role="group" aria-label="Show as">
                {mode(Mode::Engines, "Engines")}
                {mode(Mode::Streams, "Streams")}
                {mode(Mode::Table, "Table")}
            </div>
        </header>
    }
    .into_any()
}

/// The step's sentence, unless Present or the stage shows it.
pub fn sentence(viewer: Viewer) -> AnyView {
    let stepper = viewer.stepper;
    let views = expect_context::<Views>();
    let is_shown = Memo::new(move |_| {
        stepper.current.read().is_some() && !viewer.state.presenting.get() && !views.shows_stage()
    });
    (move || is_shown.get().then(|| caption(stepper))).into_any()
}

pub fn transport(viewer: Viewer) -> AnyView {
    let state = viewer.state;
    let playing = Memo::new(move |_| viewer.playing.get());
    let verb = move || if playing.get() { "Pause" } else { "Play" };
    let position = move || match viewer.played().zip(state.playhead.get()) {
        Some((played, time)) => ((time as f64 - played.from) / played.length() * SLIDER_STEPS).round(),
        None => SLIDER_STEPS,
    };
    let scrub = move |event| {
        let part = event_target_value(&event).parse::<f64>().unwrap_or(0.0) / SLIDER_STEPS;
        match untrack(|| viewer.played()) {
            Some(played) if part < 1.0 => viewer.seek(played.at(part)),
            _ => viewer.show_all(),
        }
    };
    let speeds = SPEEDS
        .map(|speed| view! { <option value=speed selected=speed == 1.0>{format!("{speed}×")}</option> });
    let has_selection =
        Signal::derive(move || viewer.range.read().is_some() || state.selection.read().item().is_some());
    view! {
        <footer class="transport">
            {icon_button(icons::PREVIOUS, "Previous step", move || viewer.step(Direction::Back))}
            <button class="primary square play" aria-label=verb title=verb on:click=move |_| viewer.toggle_play()>
                {move || icon(if playing.get() { icons::PAUSE } else { icons::PLAY })}
            </button>
            {icon_button(icons::NEXT, "Next step", move || viewer.step(Direction::Forward))}
            <select aria-label="Speed" title="Speed" on:change=move |event| viewer.speed.set(event_target_value(&event).parse().unwrap_or(1.0))>
                {speeds}
            </select>
            <input type="range" aria-label="Playhead" max=SLIDER_STEPS prop:value=position on:input=scrub />
            {icon_button(icons::MINUS, "Zoom out", move || viewer.zoom(1.0 / ZOOM_STEP))}
            {icon_button(icons::PLUS, "Zoom in", move || viewer.zoom(ZOOM_STEP))}
            {icon_button_if(icons::TARGET, "Zoom to the selection", has_selection, move || viewer.fit_selection())}
            {icon_button(icons::FIT, "Fit the run", move || viewer.fit())}
            {crate::views::toggle(viewer)}
        </footer>
    }
    .into_any()
}
