//! The bar of things to add. While a step is dragged it is where to drop that step to remove it.

use super::{
    card::symbol,
    drag::{Grip, Target},
    editor::{Editor, Panel},
    inspector, press,
};
use crate::widgets::{icon, icons};
use leptos::prelude::*;
use streamlanes_scenario::Template;

const FIRST_ITEMS: usize = 5;
pub const BIN: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";

pub fn palette(editor: Editor) -> AnyView {
    let expanded = RwSignal::new(false);
    let items =
        move |templates: &[Template]| templates.iter().map(|template| item(editor, *template)).collect_view();
    let holds_a_card =
        move || editor.drag.read().as_ref().is_some_and(|drag| matches!(drag.grip, Grip::Card(_)));
    let is_over_bin =
        move || editor.drag.read().as_ref().is_some_and(|drag| drag.target == Some(Target::Bin));
    let shows_buffers = move || editor.panel.get() == Some(Panel::Buffers);
    let toggle_buffers = move |_| {
        if shows_buffers() {
            editor.panel.set(None)
        } else {
            inspector::open_and_focus(editor, Panel::Buffers)
        }
    };
    // A challenge takes no new work, which leaves few enough items to show them all.
    let is_locked = editor.state.locked;
    let ordering: Vec<_> = Template::ALL.into_iter().filter(|template| template.only_orders()).collect();
    let first = move || items(if is_locked.get() { &ordering } else { &Template::ALL[..FIRST_ITEMS] });
    view! {
        <header class="pane-header builder-palette" node_ref=editor.palette>
            <h2>"Builder"</h2>
            <div class="builder-items" role="group" aria-label="Palette">
                {first}
                <button class="quiet builder-more" hidden=is_locked aria-expanded=move || expanded.get().to_string() on:click=move |_| expanded.update(|open| *open = !*open)>
                    "More" {icon(icons::CHEVRON)}
                </button>
            </div>
            <button class="quiet builder-buffers" aria-pressed=move || shows_buffers().to_string() on:click=toggle_buffers>"Buffers"</button>
            <div class="builder-items builder-rest" role="group" aria-label="More of the palette" hidden=move || !expanded.get() || is_locked.get()>
                {items(&Template::ALL[FIRST_ITEMS..])}
            </div>
            <div class="builder-bin" class:over=is_over_bin hidden=move || !holds_a_card()>{icon(BIN)} "Drop here to remove"</div>
        </header>
    }
    .into_any()
}

fn item(editor: Editor, template: Template) -> AnyView {
    let grip = Grip::Palette(template);
    view! {
        <button class="builder-item" title=template.summary() on:pointerdown=move |event| press::press(editor, grip, &event) on:click=move |event| press::click(editor, grip, &event)>
            {symbol(template)}
            {template.label()}
        </button>
    }
    .into_any()
}
