//! The scrolling area of the lanes. Titles are elements; the canvas stays put over them and is redrawn.

use super::{
    editing::Editing,
    geometry::{Geometry, Size},
    lit::Lit,
    paint::Frame,
    pen::{Palette, Pen},
    pointer::{Pointed, Pointer},
    viewer::{Scene, Viewer},
};
use crate::{
    compare, decks, hold, inspector::Insight, keyed::keyed, runner::Runner, shell::theme::Theme,
    state::Highlight, widgets::on_resize,
};
use leptos::{html, prelude::*};
use streamlanes_present::timeline::{Item, LaneKind, sharing, words};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

pub fn lanes(viewer: Viewer, hidden: Memo<bool>) -> AnyView {
    let state = viewer.state;
    let theme = expect_context::<Theme>();
    let insight = expect_context::<Insight>();
    let runner = expect_context::<Runner>();
    let scroller = NodeRef::<html::Div>::new();
    let canvas = NodeRef::<html::Canvas>::new();
    let size = watch_size(scroller);
    let scroll = RwSignal::new(0.0);
    let geometry = Memo::new(move |_| {
        Geometry::new(viewer.scene.get().as_ref().map_or(&[], |scene| &scene.layout.lanes), size.get())
    });
    let palette = Memo::new(move |_| {
        theme.dark.track();
        Palette::read()
    });
    let lit = |highlight: RwSignal<Highlight>| {
        Memo::new(move |_| {
            viewer.scene.get().map(|scene| Lit::new(&scene, &highlight.read())).unwrap_or_default()
        })
    };
    let hovered = lit(state.hover);
    let selected = lit(state.selection);
    let paint = move || {
        let size = size.get();
        let pen = Pen::new(cleared(&canvas.get()?, size)?, size.rem);
        let concealed = state.concealed.get();
        let glide = viewer.glide.get();
        let frame = Frame {
            pen: &pen,
            palette: &palette.get()?,
            scene: &*viewer.scene.get()?,
            geometry: &geometry.get(),
            window: viewer.shown(),
            scroll: scroll.get(),
            glide: glide.as_ref(),
            concealed,
            playhead: state.playhead.get().filter(|_| !concealed || state.presenting.get()),
            begun: &if concealed { viewer.stepper.begun() } else { Vec::new() },
            range: viewer.range.get(),
            selection: &state.selection.get(),
            selected: &selected.read(),
            hovered: &hovered.read(),
            drawing: &insight.drawing.read(),
            shows_order: insight.shows_order.get(),
        };
        frame.paint();
        Some(())
    };
    hold::exempt_effect(move |painted: Option<u32>| {
        let frame = viewer.frames.get();
        // In motion the next frame paints anyway, so nobody would see a picture made before it.
        // Nor one of the last run, while an edit's is a blink away.
        if painted != Some(frame) || !(viewer.is_moving() || runner.is_awaited.get()) {
            paint();
        }
        frame
    });
    Effect::new(move |_| {
        let item = state.selection.read().item()?;
        let geometry = geometry.get_untracked();
        let scroller = scroller.get_untracked()?;
        let (top, height) = geometry.row_of(viewer.scene.get_untracked()?.layout.place(item)?);
        let wanted = scroll
            .get_untracked()
            .max(top + height + 8.0 - geometry.size.height)
            .min(top - geometry.ruler - 8.0);
        scroller.set_scroll_top(wanted as i32);
        Some(())
    });

    let editing = Editing::start(viewer, geometry, scroll, canvas);
    let pointer = Pointer::new(viewer, insight, editing, geometry, scroll);
    let description = move || {
        let count = state.trace.get().map_or(0, |trace| trace.operations.len());
        format!("{} in lanes. The Table button lists them.", words::counted(count as u64, "operation"))
    };
    let grouping = Memo::new(move |_| viewer.mode.get().grouping());
    let plot = Memo::new(move |_| geometry.with(|geometry| (geometry.gutter, geometry.plot_width())));
    let titles = move || viewer.scene.get().map_or(Vec::new(), |scene| Title::all(&scene, &geometry.read()));
    let pixels = |length: f64| format!("{length}px");
    view! {
        <div
            class="lanes"
            hidden=hidden
            node_ref=scroller
            on:scroll=move |event| scroll.set(event_target::<web_sys::Element>(&event).scroll_top().into())
        >
            <div style:height=move || pixels(geometry.read().content_height)>
                {keyed(titles, |_, title| Title::view(title))}
                <canvas
                    role="img"
                    tabindex="0"
                    aria-label=description
                    node_ref=canvas
                    style:width=move || pixels(size.get().width)
                    style:height=move || pixels(size.get().height)
                    class:holds-touch=move || state.selection.read().item().is_some() && state.generated.read().is_some()
                    style:cursor=move || pointer.cursor.get()
                    on:pointerdown=move |event| pointer.down(&event)
                    on:pointermove=move |event| pointer.moved(&event)
                    on:pointerup=move |event| pointer.up(&event)
                    on:pointercancel=move |_| pointer.cancel()
                    on:pointerleave=move |_| pointer.point_at(None)
                    on:dblclick=move |event| pointer.double_click(&event)
                    on:wheel=move |event| pointer.wheel(&event)
                />
                {editing.overlays()}
            </div>
        </div>
        {decks::notes(Signal::derive(move || viewer.shown()), plot.into(), Signal::derive(move || geometry.read().spare_height()))}
        {compare::strip(Signal::derive(move || viewer.shown()), grouping.into(), plot.into())}
        {move || tooltip(&*viewer.scene.get()?, pointer.pointed.get()?)}
    }
    .into_any()
}

fn watch_size(element: NodeRef<html::Div>) -> RwSignal<Size> {
    let size = RwSignal::new(Size { width: 0.0, height: 0.0, rem: 16.0 });
    let rem = || {
        let style = window().get_computed_style(&document().document_element()?).ok()??;
        style.get_property_value("font-size").ok()?.trim_end_matches("px").parse().ok()
    };
    on_resize(element, move |element| {
        if let Some(rem) = rem() {
            size.set(Size {
                width: element.client_width().into(),
                height: element.client_height().into(),
                rem,
            });
        }
    });
    size
}

/// The canvas, empty and scaled so that one unit is one CSS pixel.
fn cleared(canvas: &HtmlCanvasElement, size: Size) -> Option<CanvasRenderingContext2d> {
    let ratio = window().device_pixel_ratio();
    let width = (size.width * ratio).round() as u32;
    let height = (size.height * ratio).round() as u32;
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.set_transform(ratio, 0.0, 0.0, ratio, 0.0, 0.0).ok()?;
    context.clear_rect(0.0, 0.0, size.width, size.height);
    context.set_text_baseline("middle");
    (width > 0 && height > 0).then_some(context)
}

#[derive(PartialEq)]
struct Title {
    class: String,
    style: String,
    name: String,
    detail: String,
}

impl Title {
    /// Each with the number of its lane.
    fn all(scene: &Scene, geometry: &Geometry) -> Vec<(usize, Self)> {
        let titles = scene.layout.lanes.iter().zip(&geometry.bands).map(|(lane, band)| {
            let tight = if band.height < 2.0 * geometry.size.rem { " tight" } else { "" };
            let class = match lane.kind {
                LaneKind::Stream(hue) => format!("lane-title stream hue-{hue}{tight}"),
                _ => format!("lane-title{tight}"),
            };
            let style =
                format!("top: {}px; height: {}px; width: {}px", band.top, band.height, geometry.gutter);
            Self { class, style, name: lane.title.clone(), detail: lane.detail.clone() }
        });
        titles.enumerate().collect()
    }

    fn view(title: ReadSignal<Self>) -> AnyView {
        let style = Memo::new(move |_| title.read().style.clone());
        view! {
            <div class=move || title.read().class.clone() prop:style=move || style.get()>
                <b>{move || title.read().name.clone()}</b>
                <span class="hint">{move || title.read().detail.clone()}</span>
            </div>
        }
        .into_any()
    }
}

fn tooltip(scene: &Scene, Pointed { bar, x, y }: Pointed) -> Option<AnyView> {
    let trace = &scene.trace;
    let clock = scene.clock;
    let (title, detail) = match bar.item {
        Item::Operation(id) => {
            let operation = trace.operations.get(id as usize)?;
            let stream = words::stream(trace, operation.stream);
            let reason = sharing::why_slower(trace, operation).map(|reason| format!(". {reason}"));
            (
                format!("{} · {stream}", operation.label),
                words::operation(operation) + &reason.unwrap_or_default(),
            )
        }
        Item::HostSpan(id) => {
            let span = trace.host.get(id as usize)?;
            let waited = span.blocked.map(|(from, to)| format!("Blocked for {}", clock.length(to - from)));
            (span.name.clone(), waited.unwrap_or_default())
        }
        Item::Range(id) => (trace.ranges.get(id as usize)?.name.clone(), "NVTX range".into()),
    };
    let when = match bar.end - bar.start {
        0 => format!("At {}", clock.moment(bar.start)),
        length => {
            format!("{}, from {} to {}", clock.length(length), clock.moment(bar.start), clock.moment(bar.end))
        }
    };
    let style = format!("--x: {x}px; --y: {y}px");
    Some(view! { <div class="tooltip popover" prop:style=style><b>{title}</b><p>{detail}</p><p class="hint">{when}</p></div> }.into_any())
}
