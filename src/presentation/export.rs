//! The Export menu: pictures for slides, the code, a trace for Perfetto, and ways to pass the link on.

use super::{embed::embed_dialog, qr::qr_dialog};
use crate::{
    storage::{Keeper, files},
    timeline::Viewer,
    widgets::{choice, menu},
};
use js_sys::Promise;
use leptos::{prelude::*, task::spawn_local};
use streamlanes_present::export::{View, svg, trace_json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement, Url};

/// Pixels of a PNG for each of the SVG, so that it stays sharp on a slide.
const PNG_SCALE: f64 = 2.0;
/// Browsers refuse larger canvases.
const PNG_LONGEST_SIDE: f64 = 16000.0;
const SVG_TYPE: &str = "image/svg+xml";

#[derive(Clone, Copy)]
enum Format {
    Svg,
    Png,
    TraceJson,
}

pub fn export_menu() -> AnyView {
    let (keeper, viewer) = (expect_context::<Keeper>(), expect_context::<Viewer>());
    let state = keeper.state;
    let (embed_open, qr_open) = (RwSignal::new(false), RwSignal::new(false));
    let body = move |open| {
        let timeline = |title: &str, detail: &str, format| {
            let export =
                move || spawn_local(async move { files::report(state, export(viewer, format).await) });
            (state.trace.read_untracked().is_some() && !state.concealed.get_untracked())
                .then(|| choice(title, detail, open, export))
        };
        let sources = state.job.get_untracked().files.clone().into_iter().map(|file| {
            choice(file.name.clone(), "The code, for nvcc", open, move || {
                files::report(
                    state,
                    files::download_text(&file.name, "application/octet-stream", &file.text),
                );
            })
        });
        view! {
            {timeline("SVG", "The timeline as it is zoomed now, for slides", Format::Svg)}
            {timeline("PNG", "The same, as pixels", Format::Png)}
            {timeline("Trace JSON", "The whole run, for Perfetto", Format::TraceJson)}
            {sources.collect_view()}
            {choice("Embed…", "A live copy for a course page", open, move || embed_open.set(true))}
            {choice("QR code…", "The link, for a room to scan", open, move || qr_open.set(true))}
        }
        .into_any()
    };
    (menu(|| "Export".into_any(), body), embed_dialog(keeper, embed_open), qr_dialog(keeper, qr_open))
        .into_any()
}

async fn export(viewer: Viewer, format: Format) -> Result<(), JsValue> {
    let trace = viewer.state.trace.get_untracked().ok_or(JsValue::NULL)?;
    let title = viewer.state.document.read_untracked().title.clone();
    let stem = files::stem(&title);
    let window = (!viewer.fitted.get_untracked()).then(|| viewer.window.get_untracked());
    let view = View { title, grouping: viewer.mode.get_untracked().grouping(), window };
    match format {
        Format::Svg => files::download_text(&format!("{stem}.svg"), SVG_TYPE, &svg(&trace, &view)),
        Format::Png => files::download(&format!("{stem}.png"), &png(&svg(&trace, &view)).await?),
        Format::TraceJson => files::download_text(
            &format!("{stem}.trace.json"),
            "application/json",
            &trace_json(&trace, &view),
        ),
    }
}

async fn png(svg: &str) -> Result<Blob, JsValue> {
    let image: HtmlImageElement = document().create_element("img")?.unchecked_into();
    let url = Url::create_object_url_with_blob(&files::blob(SVG_TYPE, svg)?)?;
    image.set_src(&url);
    let decoded = JsFuture::from(image.decode()).await;
    Url::revoke_object_url(&url)?;
    decoded?;

    let (width, height) = (f64::from(image.natural_width()), f64::from(image.natural_height()));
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
