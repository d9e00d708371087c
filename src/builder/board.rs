//! The board: a column for the host and for each stream, and a row for each step in issue order.

use super::{
    card::cards,
    editor::{Editor, Panel},
    inspector,
    layout::{Arrow, Column, Group},
    window::{follow_view, is_within, rows_shown},
};
use crate::keyed::keyed;
use crate::widgets::{icon_button, icon_button_if, icons, media_matches, on_resize};
use leptos::prelude::*;
use streamlanes_scenario::{Action, Lane, Order, StepId, counted, limits};

/// Whoever has made more rows than this has found out how.
const ROWS_WITH_A_HINT: usize = 5;

pub fn board(editor: Editor) -> AnyView {
    let layout = editor.layout;
    let columns = Memo::new(move |_| layout.read().columns.clone());
    let numbered = Memo::new(move |_| rows_shown(editor));
    let arrows = Memo::new(move |_| -> Vec<Arrow> {
        let shown = rows_shown(editor);
        layout.read().arrows.iter().filter(|arrow| is_within(&shown, arrow.rows)).cloned().collect()
    });
    let groups = move || {
        let shown = rows_shown(editor);
        let groups = layout.read().groups.clone().into_iter();
        groups.filter(|(_, group)| is_within(&shown, (group.first_row, group.closing_row))).collect()
    };
    on_resize(editor.scroller, move |_| follow_view(editor));
    let rows = Memo::new(move |_| layout.read().rows.len());
    let lanes =
        move || columns.get().into_iter().map(|column| view! { <span class=column.hue /> }).collect_view();
    let numbers = move || numbered.get().map(|row| view! { <span>{row + 1}</span> }).collect_view();
    let shape = move || {
        let rows = rows.get();
        format!("--columns:{};--rows:{rows};--digits:{}", columns.read().len(), rows.max(1).ilog10() + 1)
    };
    let hint = match media_matches("(pointer: coarse)") {
        true => "Hold a step to pick it up, or tap it to edit it.",
        false => "Drag a step to move it, or click it to edit it.",
    };
    let clear = move |_| {
        editor.linking.set(None);
        editor.select(Vec::new());
        editor.panel.set(None);
    };
    view! {
        <div class="builder-stage">
            <div class="builder-scroller" node_ref=editor.scroller on:scroll=move |_| follow_view(editor)>
                <div class="builder-board" prop:style=shape>
                    <div class="builder-heads">
                        <For each=move || { (0..columns.read().len()).collect::<Vec<_>>() } key=|index| *index children=move |index| head(editor, columns, index) />
                        {icon_button(icons::PLUS, "Add a stream", move || editor.add_stream())}
                    </div>
                    <div class="builder-numbers" prop:style=move || format!("--row:{}", numbered.read().start) aria-hidden="true" title="The order in which the host issues the steps">{numbers}</div>
                    <div class="builder-sheet" node_ref=editor.sheet>
                        <div class="builder-lanes" on:click=clear>{lanes}</div>
                        {keyed(groups, move |id, it| group(editor, id, it))}
                        {move || draw_arrows(arrows.get())}
                        <div role="listbox" aria-label="Steps" aria-multiselectable="true" hidden=move || rows.get() == 0>
                            {cards(editor)}
                        </div>
                        <p class="builder-hint hint" hidden=move || !(1..=ROWS_WITH_A_HINT).contains(&rows.get())>
                            {hint}
                            " Drag its dot onto another step to make that one wait."
                        </p>
                        <p class="builder-empty" hidden=move || { rows.get() > 0 }>
                            <b>"Drag an Upload, a Kernel and a Download into a stream."</b>
                            "Each column is a stream. The host issues the rows from top to bottom."
                        </p>
                    </div>
                </div>
            </div>
            {move || advice(editor)}
        </div>
    }
    .into_any()
}

fn head(editor: Editor, columns: Memo<Vec<Column>>, index: usize) -> AnyView {
    let column = Memo::new(move |_| columns.read().get(index).cloned().unwrap_or_default());
    let words = move || view! { <b>{column.get().name}</b> <small>{column.get().detail}</small> };
    let panel = move || match column.read().lane {
        Lane::Stream(id) => Some(Panel::Stream(id)),
        _ => None,
    };
    if index == 0 {
        return view! { <div class="builder-head hue-0" title="What the CPU does itself">{words}</div> }
            .into_any();
    }
    view! {
        <button
            class=move || format!("builder-head {}", column.read().hue)
            title="Edit this stream"
            aria-pressed=move || (editor.panel.get() == panel()).to_string()
            on:click=move |_| panel().into_iter().for_each(|panel| inspector::open_and_focus(editor, panel))
        >
            {words}
        </button>
    }
    .into_any()
}

/// The frame around a group, and its closing row, which holds its most used settings.
fn group(editor: Editor, id: StepId, group: ReadSignal<Group>) -> AnyView {
    let set = move |count: u32, order: Option<Order>| {
        editor.edit(|scenario| {
            match scenario.step_mut(id).map(|step| &mut step.action) {
                Some(Action::Chunks(chunks)) => {
                    (chunks.count, chunks.order) = (count, order.unwrap_or_default())
                }
                Some(Action::Graph { launches, .. }) => *launches = count,
                _ => {}
            }
            Ok(())
        });
    };
    let is_graph = move || group.get().order.is_none();
    let stepper = move |path, label, change: i32| {
        let count = move || group.get().count.saturating_add_signed(change);
        let is_allowed = move || {
            let adds_work = is_graph() || editor.state.document.read().settings.ideal_units;
            let range = if is_graph() { limits::LAUNCHES } else { limits::CHUNKS };
            range.contains(&count()) && !(adds_work && editor.state.locked.get())
        };
        icon_button_if(path, label, Signal::derive(is_allowed), move || set(count(), group.get().order))
    };
    let orders = Order::ALL.map(|order| {
        let is_chosen = move || (group.get().order == Some(order)).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| set(group.get().count, Some(order))>{order.label()}</button> }
    });
    let style = move || {
        let Group { first_row, closing_row, .. } = group.get();
        format!("--row:{first_row};--height:{}", closing_row + 1 - first_row)
    };
    view! {
        <div class="builder-group" prop:style=style>
            <div class="builder-closing">
                {stepper(icons::MINUS, "One fewer", -1)}
                <b>{move || counted(group.get().count, if is_graph() { "time" } else { "chunk" })}</b>
                {stepper(icons::PLUS, "One more", 1)}
                <div class="segmented" role="group" aria-label="Issue order" hidden=is_graph>{Vec::from(orders)}</div>
            </div>
        </div>
    }
    .into_any()
}

/// Lines are stretched from rows and columns to pixels. Their tips would be too, so those are HTML.
fn draw_arrows(arrows: Vec<Arrow>) -> AnyView {
    let line = |arrow: &Arrow| view! { <path class=arrow.hue.clone() class:dashed=arrow.blocks_host d=arrow.path.clone() /> };
    let tip = |arrow: &Arrow| {
        let style = format!("--column:{};--row:{}", arrow.tip.0, arrow.tip.1);
        let side = if arrow.points_right { "right" } else { "left" };
        view! { <span class=format!("builder-tip {side} {}", arrow.hue) prop:style=style /> }
    };
    view! {
        <svg class="builder-arrows" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">{arrows.iter().map(line).collect_view()}</svg>
        {arrows.iter().map(tip).collect_view()}
    }
    .into_any()
}

/// A line under the board: what to do next while linking, or the first step that is left out.
fn advice(editor: Editor) -> Option<AnyView> {
    let layout = editor.layout.read();
    let (class, text, verb, step) = match editor.linking.get().and_then(|id| layout.cards.get(&id)) {
        Some(source) => {
            ("banner", format!("Choose the step that must wait for “{}”.", source.label), "Cancel", None)
        }
        None => {
            let faulty =
                |id: StepId| Some((id, &layout.cards[&id].label, layout.cards[&id].problem.as_ref()?));
            let (id, label, problem) = layout.steps().into_iter().find_map(faulty)?;
            ("banner warning", format!("“{label}” is left out. {problem}"), "Edit it", Some(id))
        }
    };
    let act = move |_| {
        editor.linking.set(None);
        if let Some(step) = step {
            editor.select(vec![step]);
            inspector::open_and_focus(editor, Panel::Steps);
        }
    };
    Some(
        view! { <div class=class><p>{text}</p><button class="link" on:click=act>{verb}</button></div> }
            .into_any(),
    )
}

/// In pixels; the style sheet decides it.
pub fn row_height(editor: Editor) -> f64 {
    let number = editor
        .scroller
        .get_untracked()
        .and_then(|board| board.query_selector(".builder-numbers span").ok()?);
    number.map_or(1.0, |number| number.get_bounding_client_rect().height())
}

/// Scrolls only the board, and by the layout, as the card itself may still be sliding into place.
pub fn scroll_to(editor: Editor, step: StepId) {
    let (Some(scroller), Some(sheet)) = (editor.scroller.get_untracked(), editor.sheet.get_untracked())
    else {
        return;
    };
    let layout = editor.layout.read_untracked();
    let Some(card) = layout.cards.get(&step) else { return };
    let area = scroller.get_bounding_client_rect();
    let sheet_area = sheet.get_bounding_client_rect();
    let height = row_height(editor);
    let width = sheet_area.width() / layout.columns.len() as f64;
    let top = sheet_area.top() + card.row as f64 * height;
    let left = sheet_area.left() + card.column as f64 * width;
    let beyond = |start: f64, length: f64, low: f64, high: f64| {
        (start - low).min(0.0) + (start + length - high).max(0.0)
    };
    // One more row stays in view below, which is where the next step is dropped.
    let down = beyond(top, 2.0 * height, area.top() + f64::from(sheet.offset_top()), area.bottom());
    scroller.scroll_by_with_x_and_y(beyond(left, width, area.left(), area.right()), down);
}
