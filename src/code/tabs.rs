//! A tab for each file of a program, and adding, renaming and removing them.

use super::{OpenFile, file_mut};
use crate::widgets::{icon_button, icon_button_if, icons};
use leptos::{ev, html, prelude::*};
use streamlanes_model::{SourceFile, SourceLocation};
use streamlanes_scenario::Content;

pub fn tabs(open: OpenFile) -> AnyView {
    let state = open.state;
    let names =
        Memo::new(move |_| state.job.read().files.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
    let renaming = RwSignal::new(false);
    let edit_files = move |change: &dyn Fn(&mut Vec<SourceFile>)| {
        state.edit(|document| {
            if let Content::Program(files) = &mut document.content {
                change(files);
            }
        });
    };
    let add = move || {
        let taken = names.get_untracked();
        let name =
            (1..=taken.len() + 1).map(|number| format!("header{number}.h")).find(|it| !taken.contains(it));
        let name = name.unwrap_or_default();
        edit_files(&|files| files.push(SourceFile { name: name.clone(), text: String::new() }));
        open.chosen.set(name);
        renaming.set(true);
    };
    let remove = move || {
        let name = open.name.get_untracked();
        edit_files(&|files| files.retain(|file| file.name != name));
    };
    let tab = move |name: String| {
        let current = name == open.name.get();
        if current && renaming.get() {
            return name_field(open, name, renaming);
        }
        let label = name.clone();
        view! {
            <button class="quiet" aria-pressed=current.to_string() on:click=move |_| open.chosen.set(name.clone())>{label}</button>
        }
        .into_any()
    };
    view! {
        <div class="file-tabs" role="group" aria-label="Files">{move || names.get().into_iter().map(tab).collect_view()}</div>
        {icon_button(icons::PLUS, "Add a file", add)}
        {icon_button(icons::PENCIL, "Rename this file", move || renaming.set(true))}
        {icon_button_if(icons::CLOSE, "Remove this file", Signal::derive(move || names.read().len() > 1), remove)}
    }
    .into_any()
}

fn name_field(open: OpenFile, old: String, renaming: RwSignal<bool>) -> AnyView {
    let state = open.state;
    let field = NodeRef::<html::Input>::new();
    // It is loaded a moment before it is on the page.
    field.on_load(|field| {
        request_animation_frame(move || {
            _ = field.focus();
            field.select();
        });
    });
    let value = old.clone();
    let on_blur = move |event: ev::FocusEvent| {
        let new = event_target_value(&event).trim().to_owned();
        if !renaming.get_untracked() {
            return;
        }
        renaming.set(false);
        if new.is_empty() || new == old {
            return;
        }
        if state.job.read_untracked().files.iter().any(|file| file.name == new) {
            return state.say(format!("There is already a file named {new}."));
        }
        state.edit(|document| _ = file_mut(document, &old).map(|file| file.name = new.clone()));
        open.chosen.set(new);
    };
    let on_key = move |event: ev::KeyboardEvent| {
        match event.key().as_str() {
            "Enter" => _ = event_target::<web_sys::HtmlElement>(&event).blur(),
            "Escape" => renaming.set(false),
            _ => return,
        }
        // The field goes, and the keyboard goes on to the file's text.
        event.prevent_default();
        state.reveal.set(Some((SourceLocation { file: open.name.get_untracked(), line: 1 }, 1)));
    };
    view! { <input aria-label="File name" spellcheck="false" maxlength="100" value=value node_ref=field on:blur=on_blur on:keydown=on_key /> }
        .into_any()
}
