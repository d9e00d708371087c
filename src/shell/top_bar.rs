//! What to open, which GPU to run it on, and where to send it.

use super::{Panes, gpu_menu::gpu_menu, help::help, settings::settings, theme::Theme, welcome::Welcome};
use crate::{
    capture::Captures,
    decks::Decks,
    lessons::Lessons,
    notation::Notation,
    presentation::export::export_menu,
    storage::{Documents, draft_list, files},
    widgets::{button, choice, icon_button, icon_button_if, icons, menu},
};
use leptos::{ev, html, prelude::*};
use streamlanes_model::{Settings, SourceFile};
use streamlanes_scenario::{Content, Document, Scenario, examples};

const NEW_PROGRAM: &str = include_str!("new_program.cu");
/// The id of the example that a new scenario starts from.
const BLANK: &str = "empty";

pub fn top_bar(welcome: Welcome) -> AnyView {
    let documents = expect_context::<Documents>();
    let theme = expect_context::<Theme>();
    let state = documents.state;
    let decks = expect_context::<Decks>();
    let captures = expect_context::<Captures>();
    let settings_open = RwSignal::new(false);
    let picker = NodeRef::<html::Input>::new();
    let on_pick = move |event: ev::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        if let Some(list) = input.files() {
            files::open(documents, captures, &list);
        }
        // Otherwise picking the same file again, after changing it, would do nothing.
        input.set_value("");
    };
    let ideal = move || state.document.read().settings.ideal_units;
    view! {
        <header class="top-bar" class:with-capture=state.is_capture hidden=state.presenting>
            <h1><img src="icon.svg" alt="" /><span>"Streamlanes"</span></h1>
            {menu(|| "File".into_any(), move |open| file_menu(documents, picker, open))}
            {menu(|| "Examples".into_any(), move |open| library(documents, decks, open))}
            {expect_context::<Lessons>().button()}
            {decks.button()}
            <fieldset disabled=state.locked title=move || state.locked.get().then_some("A challenge fixes the GPU and the settings")>
                {gpu_menu(state, Some(settings_open))}
                <label class="check" title="No overheads, and every operation lasts a number of units, as on a blackboard">
                    <input type="checkbox" prop:checked=ideal on:change=move |_| state.edit(|it| it.settings.ideal_units ^= true) />
                    "Ideal units"
                </label>
                {icon_button(icons::SETTINGS, "Settings", move || settings_open.set(true))}
            </fieldset>
            <input
                class="document-title"
                aria-label="Title"
                maxlength="100"
                prop:value=move || state.document.read().title.clone()
                on:change=move |event| state.edit(|it| it.title = event_target_value(&event))
            />
            {expect_context::<Panes>().buttons()}
            <div class="actions">
                {icon_button_if(icons::UNDO, "Undo", Signal::derive(move || state.can_undo()), move || state.undo())}
                {icon_button_if(icons::REDO, "Redo", Signal::derive(move || state.can_redo()), move || state.redo())}
                {icon_button(icons::THEME, "Switch between light and dark", move || theme.toggle())}
                {help()}
                {crate::compare::menu()}
                {button("present", "Present", move || state.presenting.set(true))}
                {export_menu()}
                {welcome.more_button()}
                {button("primary", "Share", move || documents.share())}
            </div>
            <input type="file" multiple hidden node_ref=picker on:change=on_pick />
        </header>
        {settings(state, settings_open)}
    }
    .into_any()
}

fn file_menu(documents: Documents, picker: NodeRef<html::Input>, open: RwSignal<bool>) -> AnyView {
    let state = documents.state;
    let panes = expect_context::<Panes>();
    let notation = expect_context::<Notation>();
    let settings = move || files::same_machine(&state.document.read_untracked().settings);
    let new_scenario = move || {
        let blank =
            examples().into_iter().find(|example| example.id == BLANK).expect("a test reads every example");
        documents.open(Document {
            title: "Untitled".into(),
            settings: settings(),
            content: blank.document.content,
        });
    };
    let new_notation = move || {
        let settings = Settings { ideal_units: true, ..settings() };
        documents.open(Document {
            title: "Untitled".into(),
            settings,
            content: Content::Scenario(Scenario::default()),
        });
        panes.show_notation();
        notation.focus();
    };
    let new_program = move || {
        let file = SourceFile { name: "main.cu".into(), text: NEW_PROGRAM.into() };
        documents.open(files::program("Untitled program".into(), vec![file], &settings()));
    };
    let pick = move || _ = picker.get_untracked().map(|it| it.click());
    let save = move || match state.capture.get_untracked().map(|replay| replay.scenario()) {
        Some(Ok(document)) => files::report(state, files::save(&document)),
        Some(Err(reason)) => state.complain(reason),
        None => files::report(state, files::save(&state.document.read_untracked())),
    };
    view! {
        {choice("New scenario", "Drag operations into streams", open, new_scenario)}
        {choice("New from board notation", "Type it as a slide has it", open, new_notation)}
        {choice("New program", "Write or paste CUDA C++", open, new_program)}
        <hr />
        {choice("Open files", "", open, pick)}
        {choice("Save as a file", "", open, save)}
        {draft_list(documents, open)}
    }
    .into_any()
}

fn library(documents: Documents, decks: Decks, open: RwSignal<bool>) -> AnyView {
    let examples = examples().into_iter().filter(|example| example.id != BLANK).map(|example| {
        let title = example.document.title.clone();
        choice(title, example.summary, open, move || documents.open(example.document.clone()))
    });
    view! {
        <div class="library">
            <div><h2>"Examples"</h2>{examples.collect_view()}{expect_context::<Captures>().example(open)}</div>
            <div><h2>"Lectures"</h2>{decks.lectures(open)}</div>
        </div>
    }
    .into_any()
}
