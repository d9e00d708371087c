//! Draws a form's fields. A field keeps its element, and so its focus, for as long as its key stays.

use super::{
    editor::Editor,
    forms::{Change, Control, Field, Form},
};
use crate::{code, keyed::keyed, signals::SetIfNew};
use leptos::prelude::*;

/// A longer list is filled only when the user comes to it, since it takes a browser long to lay out.
const SHORT_LIST: usize = 100;

/// All of a field that shows.
#[derive(PartialEq)]
struct Look {
    label: String,
    value: String,
    control: Control,
    is_half: bool,
    is_work: bool,
}

pub fn fields(editor: Editor, form: Memo<Option<Form>>) -> AnyView {
    let look = |field: &Field| {
        let Field { key, label, value, control, is_half, is_work, .. } = field.clone();
        (key, Look { label, value, control, is_half, is_work })
    };
    let looks = move || form.read().iter().flat_map(|form| &form.fields).map(look).collect();
    keyed(looks, move |key, look| field(editor, form, key, look))
}

fn field(editor: Editor, form: Memo<Option<Form>>, key: String, look: ReadSignal<Look>) -> AnyView {
    let key = StoredValue::new(key);
    let change = move || {
        let form = form.read_untracked();
        Some(form.as_ref()?.fields.iter().find(|field| field.key == *key.read_value())?.change.clone())
    };
    let (control, is_half) = look.with_untracked(|look| (look.control.clone(), look.is_half));
    let label = Memo::new(move |_| look.read().label.clone());
    let value = Memo::new(move |_| look.read().value.clone());
    let error = RwSignal::new(None::<String>);
    let commit = move |text: String| match change() {
        Some(Change::Edit(change)) => error.set(editor.try_edit(|scenario| change(scenario, &text)).err()),
        Some(Change::Command(command)) => command(editor, &text),
        Some(Change::None) | None => {}
    };
    Effect::new(move || {
        value.track();
        error.set(None);
    });
    // Reading `error` rewrites an accepted text as it is stored: "64mb" becomes "64 MB".
    let shown =
        move |typed: Option<String>| typed.filter(|_| error.read().is_some()).unwrap_or_else(|| value.get());
    let typed = StoredValue::new(None::<String>);
    let on_change = move |event: web_sys::Event| {
        typed.set_value(Some(event_target_value(&event)));
        commit(event_target_value(&event));
    };
    let text = move || shown(typed.get_value());
    let is_invalid = move || error.read().is_some().to_string();
    let is_locked = Signal::derive(move || editor.state.locked.get() && look.read().is_work);
    let refusal = move || error.get().map(|reason| view! { <p class="error-text" role="alert">{reason}</p> });
    let input = match control {
        Control::Text { kind, .. } => {
            let placeholder = move || match &look.read().control {
                Control::Text { placeholder, .. } => Some(placeholder.clone()),
                _ => None,
            };
            view! { <input type=kind spellcheck="false" autocomplete="off" placeholder=placeholder prop:value=text disabled=is_locked aria-invalid=is_invalid on:change=on_change /> }.into_any()
        }
        Control::Code => {
            let code = code::field(label.get_untracked(), value, is_locked, commit);
            return view! { <div class="field"><span>{label}</span>{code}</div> {refusal} }.into_any();
        }
        Control::Choice(_) => {
            let names = Memo::new(move |_| match &look.read().control {
                Control::Choice(names) => names.clone(),
                _ => Vec::new(),
            });
            let is_wanted = RwSignal::new(false);
            // As markup, since a thousand buffers would be as many effects. Reading `error` puts back a refused choice.
            let options = move || {
                error.track();
                let chosen = value.read().parse().ok();
                let option = |(index, name): (usize, &String)| {
                    let mark = if Some(index) == chosen { " selected" } else { "" };
                    format!("<option value={index}{mark}>{}</option>", html_escape::encode_text(name))
                };
                let names = names.read();
                let is_whole = names.len() <= SHORT_LIST || is_wanted.get();
                names
                    .iter()
                    .enumerate()
                    .filter(|&(index, _)| is_whole || Some(index) == chosen)
                    .map(option)
                    .collect::<String>()
            };
            let want = move || is_wanted.set_if_new(true);
            view! { <select disabled=is_locked on:change=on_change on:pointerdown=move |_| want() on:focus=move |_| want() prop:innerHTML=options /> }.into_any()
        }
        Control::Check => {
            let toggle = move |event| commit(event_target_checked(&event).to_string());
            return view! { <label class="check"><input type="checkbox" prop:checked=move || value.get() == "true" disabled=is_locked on:change=toggle />{label}</label> }.into_any();
        }
        Control::Button => {
            let press = move |_| {
                commit(String::new());
                error.try_get_untracked().flatten().into_iter().for_each(|reason| editor.state.say(reason));
            };
            return view! { <button class:half=is_half disabled=is_locked on:click=press>{label}</button> }
                .into_any();
        }
        Control::Heading => return view! { <h4>{label}</h4> }.into_any(),
        Control::Note(class) => return view! { <p class=class>{label}</p> }.into_any(),
    };
    view! { <label class="field" class:half=is_half><span>{label}</span>{input}</label> {refusal} }.into_any()
}
