//! The Export menu: pictures and animations for slides, the code, a trace for Perfetto, and ways to
//! pass the link on.

use super::{
    embed::embed_dialog,
    encoders::{Encoder, Encoding},
    handout,
    pictures::{self, SVG_TYPE},
    qr::qr_dialog,
};
use crate::{
    compare::Comparison,
    decks::Decks,
    side_runner::SideRunner,
    state::State,
    storage::{Documents, files},
    timeline::Viewer,
    views::Views,
    widgets::{choice, menu},
};
use leptos::{prelude::*, task::spawn_local};
use streamlanes_present::export::{Picture, trace_json};

/// Milliseconds from one frame to the next while things move. A GIF counts in hundredths of a second.
const GIF_INTERVAL: f64 = 60.0;
const VIDEO_INTERVAL: f64 = 1000.0 / 30.0;

pub fn export_menu() -> AnyView {
    let documents = expect_context::<Documents>();
    let viewer = expect_context::<Viewer>();
    let views = expect_context::<Views>();
    let comparison = expect_context::<Comparison>();
    let state = documents.state;
    let encoding = Encoding::new(state);
    let deck = expect_context::<Decks>().deck;
    let runner = SideRunner::new();
    let embed_open = RwSignal::new(false);
    let qr_open = RwSignal::new(false);
    let body = move |open| {
        let results = move || {
            let (subject, picture) = pictures::on_screen(viewer, views, comparison)?;
            let has_run = state.document.read().textbook().is_none();
            Some((
                picture_choices(state, open, subject, picture),
                has_run.then(|| run_choices(viewer, encoding, open)),
            ))
        };
        let sources = state.job.get_untracked().files.clone().into_iter().map(|file| {
            choice(file.name.clone(), "The code, for nvcc", open, move || {
                files::report(
                    state,
                    files::download_text(&file.name, "application/octet-stream", &file.text),
                );
            })
        });
        let handout = (!deck.read_untracked().slides.is_empty()).then(|| {
            choice("PDF handout", "Every slide of the deck", open, move || {
                handout::save(deck.get_untracked(), encoding, runner)
            })
        });
        view! {
            {(!state.concealed.get_untracked()).then(|| untrack(results))}
            {handout}
            {(!state.is_capture.get_untracked()).then(|| view! {
                {sources.collect_view()}
                {choice("Embed…", "A live copy for a course page", open, move || embed_open.set(true))}
                {choice("QR code…", "The link, for a room to scan", open, move || qr_open.set(true))}
            })}
        }
        .into_any()
    };
    let dialogs = (embed_dialog(documents, embed_open), qr_dialog(documents, qr_open), encoding.dialog());
    (menu(|| "Export".into_any(), body), dialogs).into_any()
}

fn file_name(state: State, extension: &str) -> String {
    format!("{}.{extension}", files::stem(&state.document.read_untracked().title))
}

fn picture_choices(state: State, open: RwSignal<bool>, subject: &str, picture: Picture) -> AnyView {
    let svg = StoredValue::new(picture.svg);
    let save_svg = move || {
        files::report(state, files::download_text(&file_name(state, "svg"), SVG_TYPE, &svg.read_value()));
    };
    let save_png = move || {
        let name = file_name(state, "png");
        let svg = svg.get_value();
        spawn_local(async move {
            files::report(state, pictures::png(&svg).await.and_then(|png| files::download(&name, &png)));
        });
    };
    [choice("SVG", subject, open, save_svg), choice("PNG", "The same, as pixels", open, save_png)].into_any()
}

fn run_choices(viewer: Viewer, encoding: Encoding, open: RwSignal<bool>) -> AnyView {
    let state = viewer.state;
    let animation = |title, detail, encoder, interval| {
        choice(title, detail, open, move || {
            let Some(film) = pictures::film(state) else { return };
            let frames = film.frames(interval);
            let durations = frames.iter().map(|frame| frame.milliseconds).collect();
            let title = state.document.read_untracked().title.clone();
            encoding.save(encoder, &title, durations, move |index| film.svg(frames[index]));
        })
    };
    let save_trace = move || {
        let Some(trace) = state.trace.get_untracked() else { return };
        let profile = match state.capture.get_untracked() {
            Some(replay) => Some(replay.predicted.profile.clone()),
            None => state.job.read_untracked().settings.profile(),
        };
        let json =
            trace_json(&trace, &pictures::view(viewer), &profile.map(|it| it.name).unwrap_or_default());
        files::report(
            state,
            files::download_text(&file_name(state, "trace.json"), "application/json", &json),
        );
    };
    let animations = (viewer.stepper.count() > 0).then(|| {
        [
            animation("GIF", "The stage, step by step", Encoder::Gif, GIF_INTERVAL),
            animation("Video", "The same, larger and smoother", Encoder::Video, VIDEO_INTERVAL),
        ]
    });
    (animations, choice("Trace JSON", "The whole run, for Perfetto", open, save_trace)).into_any()
}
