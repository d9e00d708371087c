//! The steps on the board.

use super::{
    drag::{Grip, Target},
    editor::Editor,
    layout::{Card, Face, PILL_INSET},
    press::{self, Press},
    window::rows_shown,
};
use crate::{keyed::slotted, signals::SetIfNew, widgets::icon};
use leptos::prelude::*;
use std::{collections::BTreeSet, sync::Arc};
use streamlanes_scenario::{StepId, Template};

const WARNING: &str = "M8 2.5 14 13H2zM8 6.5v3M8 11.3v.1";

pub fn symbol(template: Template) -> AnyView {
    icon(match template {
        Template::Upload => "M8 11V3M4.5 6.5 8 3l3.5 3.5M3 13.5h10",
        Template::Download => "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
        Template::Kernel => "M4 4h8v8H4zM6.5 2v2M9.5 2v2M6.5 12v2M9.5 12v2M2 6.5h2M2 9.5h2M12 6.5h2M12 9.5h2",
        Template::Record => "M4 14V2.5h8.5L10.5 5.5l2 3H4",
        Template::Wait | Template::EventSync => {
            "M4 2.5h8M4 13.5h8M5 2.5C5 7 11 9 11 13.5M11 2.5C11 7 5 9 5 13.5"
        }
        Template::StreamSync => "M2.5 8h7M7 5.5 9.5 8 7 10.5M12.5 3v10",
        Template::DeviceSync => "M2.5 5h7M2.5 8h7M2.5 11h7M12.5 3v10",
        Template::DeviceCopy => "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
        Template::PeerCopy => "M2.5 5.5h11M11 3l2.5 2.5L11 8M13.5 10.5h-11M5 8l-2.5 2.5L5 13",
        Template::PeerAccess => "M1.5 5.5h4v5h-4zM10.5 5.5h4v5h-4zM5.5 8h5",
        Template::Memset => "M3 3h10v10H3zM3 8l5-5M3 13 13 3M8 13l5-5",
        Template::HostFunction => "M11.5 2.5C7 2 9 14 4.5 13.5M5.5 7h5",
        Template::HostWork => "M2.5 3.5h11v7h-11zM5.5 13.5h5M8 10.5v3",
        Template::Allocate => "M3 3h10v10H3zM8 5.5v5M5.5 8h5",
        Template::Free => "M3 3h10v10H3zM5.5 8h5",
        Template::Prefetch => "M3.5 4l4 4-4 4M8.5 4l4 4-4 4",
        Template::Chunks => "M13 8a5 5 0 1 1-1.7-3.8M11.5 1.5v3h-3",
        Template::Graph => "M6.5 2h3v3h-3zM2 11h3v3H2zM11 11h3v3h-3zM7 5l-3.5 6M9 5l3.5 6",
    })
    .into_any()
}

/// What the user is doing with a card.
#[derive(Clone, PartialEq)]
struct Use {
    classes: String,
    is_selected: bool,
    is_tab_stop: bool,
}

pub fn cards(editor: Editor) -> AnyView {
    slotted(move || looks(editor), move |id, look| card(editor, id, look))
}

fn looks(editor: Editor) -> Vec<(StepId, (Arc<Card>, Use))> {
    let shown = rows_shown(editor);
    let selected = editor.selected.read();
    let hovered = editor.hovered.read();
    let running = editor.running.read();
    let cursor = selected.last().copied();
    let selected = BTreeSet::from_iter(selected.iter().copied());
    let lifted = editor.press.get().and_then(Press::lifted);
    let linking = editor.linking.get();
    let drag = editor.drag.read();
    let held: BTreeSet<StepId> = drag.iter().flat_map(|drag| &drag.steps).copied().collect();
    let target = drag.as_ref().and_then(|drag| drag.target);
    let grip = drag.as_ref().map(|drag| drag.grip).or(editor.press.get().map(|press| press.grip));
    let focused = editor.focused.get();
    let is_tab_stop = |id: StepId, card: &Card| cursor.map_or(card.row == 0, |cursor| cursor == id);
    // The keyboard and a touch need their card, however far the board scrolls from it.
    let is_needed = |&(&id, card): &(&StepId, &Arc<Card>)| {
        shown.contains(&card.row)
            || is_tab_stop(id, card)
            || focused == Some(id)
            || grip == Some(Grip::Card(id))
            || grip == Some(Grip::Dot(id))
    };
    let look = |(&id, card): (&StepId, &Arc<Card>)| {
        let states = [
            ("builder-card", true),
            ("pill", card.template.only_orders()),
            ("group", matches!(card.template, Template::Chunks | Template::Graph)),
            ("faulty", card.problem.is_some()),
            ("hovered", hovered.contains(&id)),
            ("running", running.contains(&id)),
            ("held", held.contains(&id) || lifted == Some(id)),
            ("lifted", lifted == Some(id)),
            ("doomed", held.contains(&id) && target == Some(Target::Bin)),
            ("linked", target == Some(Target::Card(id)) || linking == Some(id)),
        ];
        let classes: Vec<&str> =
            states.into_iter().filter_map(|(class, holds)| holds.then_some(class)).collect();
        let is_tab_stop = is_tab_stop(id, card);
        (
            id,
            (
                card.clone(),
                Use { classes: classes.join(" "), is_selected: selected.contains(&id), is_tab_stop },
            ),
        )
    };
    editor.layout.read().cards.iter().filter(is_needed).map(look).collect()
}

fn card(editor: Editor, id: StepId, look: ReadSignal<(Arc<Card>, Use)>) -> AnyView {
    let card = Memo::new(move |_| look.read().0.clone());
    let style = move || {
        let card = card.read();
        let inset = if card.template.only_orders() { format!("--inset:{PILL_INSET}") } else { String::new() };
        format!("--row:{};--column:{};--span:{};{inset}", card.row, card.column, card.faces.len())
    };
    // Focus that comes by Tab selects; a pointer's press does its own selecting.
    let on_focus = move |_| {
        editor.focused.set_if_new(Some(id));
        if editor.cursor().is_none() && editor.press.read_untracked().is_none() {
            editor.select(vec![id]);
        }
    };
    view! {
        <div
            class=move || look.read().1.classes.clone()
            prop:style=style
            role="option"
            data-step=id.0
            tabindex=move || if look.read().1.is_tab_stop { 0 } else { -1 }
            aria-selected=move || look.read().1.is_selected.to_string()
            aria-label=move || card.read().description.clone()
            on:pointerdown=move |event| press::press(editor, Grip::Card(id), &event)
            on:pointerenter=move |_| editor.hover(Some(id))
            on:pointerleave=move |_| editor.hover(None)
            on:focus=on_focus
            on:click=move |event| press::click(editor, Grip::Card(id), &event)
        >
            {faces(card)}
            <span
                class="builder-dot"
                title="Drag to a step that must wait for this one"
                hidden=move || !card.read().is_in_stream
                on:pointerdown=move |event| press::press(editor, Grip::Dot(id), &event)
                on:click=move |event| press::click(editor, Grip::Dot(id), &event)
            />
        </div>
    }
    .into_any()
}

/// A face keeps its elements as its card moves.
fn faces(card: Memo<Arc<Card>>) -> AnyView {
    let shapes = move || {
        let card = card.read();
        let symbol = card.problem.is_none().then_some(card.template);
        let shape = |(index, face): (usize, &Option<Face>)| (index, face.is_some(), symbol);
        card.faces.iter().enumerate().map(shape).collect::<Vec<_>>()
    };
    let shown = move |(index, is_face, symbol)| {
        if is_face { face(card, index, symbol) } else { view! { <span /> }.into_any() }
    };
    view! { <For each=shapes key=|shape| *shape children=shown /> }.into_any()
}

/// With no `template`, it has the sign of a problem.
fn face(card: Memo<Arc<Card>>, index: usize, template: Option<Template>) -> AnyView {
    let face = move || card.read().faces.get(index).cloned().flatten().unwrap_or_default();
    let tip = move || {
        let card = card.get();
        card.problem
            .clone()
            .unwrap_or_else(|| format!("{} {}\n{}", card.label, face().detail, card.template.summary()))
    };
    view! {
        <span class=move || format!("builder-face {}", face().hue) title=tip>
            {template.map_or_else(|| icon(WARNING).into_any(), symbol)}
            <span class="builder-words">
                <b>{move || card.read().label.clone()}</b>
                <small hidden=move || face().detail.is_empty()>{move || face().detail}</small>
            </span>
        </span>
    }
    .into_any()
}
