//! What is on the screen, as a picture that stands alone.

use crate::{
    compare::Comparison, stage::Stepper, state::State, storage::files, timeline::Viewer, views::Views,
};
use js_sys::Promise;
use leptos::prelude::*;
use streamlanes_present::{
    export::{self, Picture, View, film::Film, gantt},
    stage::Hardware,
    timeline::words::decimal,
};
use streamlanes_scenario::textbook::Table;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement, Url};

/// Pixels of a PNG for each of the SVG, so that it stays sharp on a slide.
const PNG_SCALE: f64 = 2.0;
/// Browsers refuse larger canvases.
const PNG_LONGEST_SIDE: f64 = 16000.0;
pub const SVG_TYPE: &str = "image/svg+xml";

/// What is on the screen, in a few words and as a picture. `None` if nothing has run.
pub fn on_screen(viewer: Viewer, views: Views, comparison: Comparison) -> Option<(&'static str, Picture)> {
    let document = viewer.state.document.get();
    if let Some(table) = document.textbook() {
        return Some(("The scheduler's chart", chart(&document.title, table)));
    }
    if views.shows_stage() {
        return Some(("The stage at this step", still(viewer.state, viewer.stepper)?));
    }
    let trace = viewer.state.trace.get()?;
    Some(match comparison.other() {
        Some((title, other)) => {
            ("Both timelines, as zoomed now", export::comparison(&trace, &view(viewer), &other, &title))
        }
        None => ("The timeline as it is zoomed now", export::timeline(&trace, &view(viewer))),
    })
}

pub fn view(viewer: Viewer) -> View {
    View {
        title: viewer.state.document.read_untracked().title.clone(),
        grouping: viewer.mode.get_untracked().grouping(),
        window: (!viewer.fitted.get_untracked()).then(|| viewer.window.get_untracked()),
        notes: Vec::new(),
    }
}

pub fn film(state: State) -> Option<Film> {
    let hardware = Hardware::new(&state.job.read_untracked().settings);
    Some(Film::new(&state.document.read_untracked().title, state.trace.get_untracked()?, hardware))
}

fn still(state: State, stepper: Stepper) -> Option<Picture> {
    Some(film(state)?.picture(stepper.latest()))
}

pub fn chart(title: &str, table: &Table) -> Picture {
    let schedule = table.schedule();
    let tasks =
        table.tasks.iter().zip(&schedule.outcomes).enumerate().map(|(index, (task, outcome))| gantt::Task {
            name: task.name.clone(),
            hue: task.stream as usize,
            stay: task.arrival..outcome.end,
            turns: schedule.slices.iter().filter(|it| it.task == index).map(|it| it.start..it.end).collect(),
        });
    let [turnaround, waiting] =
        [schedule.mean_turnaround(), schedule.mean_waiting()].map(|mean| decimal(mean, 2));
    let remark =
        format!("A teaching model, not a GPU. Mean turnaround {turnaround}, mean waiting {waiting}.");
    gantt::gantt(title, &remark, &tasks.collect::<Vec<_>>())
}

pub async fn png(svg: &str) -> Result<Blob, JsValue> {
    let image: HtmlImageElement = document().create_element("img")?.unchecked_into();
    let url = Url::create_object_url_with_blob(&files::blob(SVG_TYPE, svg)?)?;
    image.set_src(&url);
    let decoded = JsFuture::from(image.decode()).await;
    Url::revoke_object_url(&url)?;
    decoded?;

    let width = f64::from(image.natural_width());
    let height = f64::from(image.natural_height());
    let scale = PNG_SCALE.min(PNG_LONGEST_SIDE / width.max(height));
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width((width * scale) as u32);
    canvas.set_height((height * scale) as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(
        &image,
        0.0,
        0.0,
        width * scale,
        height * scale,
    )?;
    let encoded = Promise::new(&mut |resolve, reject| {
        _ = canvas.to_blob(&resolve).map_err(|error| reject.call1(&JsValue::NULL, &error));
    });
    JsFuture::from(encoded).await?.dyn_into()
}
