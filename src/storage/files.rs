//! Opening files that were picked or dropped, and saving the document as one.

use super::Documents;
use crate::{capture::Captures, shell::own_gpu, state::State};
use gloo_timers::callback::Timeout;
use js_sys::Array;
use leptos::{prelude::*, task::spawn_local};
use streamlanes_decks as deck;
use streamlanes_model::{Settings, SourceFile};
use streamlanes_scenario::{Content, Document, file, has_main, notation};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, File, FileList, HtmlAnchorElement, Url};

const COMPILED: [&str; 5] = ["cu", "cpp", "cc", "cxx", "c"];

pub fn is_compiled(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| COMPILED.contains(&extension))
}

/// The settings for new work: the machine stays, and what belonged to the last document's code does not.
pub fn same_machine(settings: &Settings) -> Settings {
    let Settings { device, custom, gpus, peer_link, ideal_units, implicit_sync, wddm, .. } = settings.clone();
    Settings { device, custom, gpus, peer_link, ideal_units, implicit_sync, wddm, ..Settings::default() }
}

/// A program on the same machine as before. Real programs are not meant in ideal units.
pub fn program(title: String, files: Vec<SourceFile>, settings: &Settings) -> Document {
    Document {
        title,
        settings: Settings { ideal_units: false, ..same_machine(settings) },
        content: Content::Program(files),
    }
}

pub fn open(documents: Documents, captures: Captures, list: &FileList) {
    let picked: Vec<File> = (0..list.length()).filter_map(|index| list.get(index)).collect();
    spawn_local(async move {
        if let Err(message) = read_and_open(documents, captures, picked).await {
            documents.state.complain(format!("{message} Nothing was opened."));
        }
    });
}

async fn read_and_open(documents: Documents, captures: Captures, picked: Vec<File>) -> Result<(), String> {
    if captures.takes(&picked).await? {
        return Ok(());
    }
    let mut files = Vec::new();
    for file in picked {
        files.push(SourceFile { name: file.name(), text: super::read_text(&file).await? });
    }
    if let [SourceFile { name, text }] = &files[..] {
        if streamlanes_calibration::describes_gpu(text) {
            return own_gpu::adopt(documents.state, text).map(|it| own_gpu::announce(documents.state, &it));
        }
        if deck::file::is_deck(text) {
            let deck = deck::file::read(text).map_err(|error| format!("{name}: {error}"))?;
            documents.follow(deck::link::to_deck(&deck));
            return Ok(());
        }
        if !file::is_document(text) && notation::is_notation(text) {
            let document = crate::notation::document_of(documents.state, text, name);
            documents.open_as_draft(document.map_err(|error| format!("{name}: {error}"))?);
            return Ok(());
        }
    }
    match files.iter().find(|it| {
        !is_compiled(&it.name) && (it.name.ends_with(file::EXTENSION) || file::is_document(&it.text))
    }) {
        Some(saved) if files.len() > 1 => {
            return Err(format!("{} is a saved document; open it by itself.", saved.name));
        }
        Some(saved) => {
            let document = file::read(&saved.text).map_err(|error| format!("{}: {error}", saved.name))?;
            documents.open_file(document).await;
        }
        None if files.is_empty() => {}
        None => open_sources(documents, files),
    }
    Ok(())
}

fn open_sources(documents: Documents, mut files: Vec<SourceFile>) {
    let current = documents.state.document.get_untracked();
    let has_main = |file: &SourceFile| has_main(&file.text);
    let only_headers = !files.iter().any(|file| is_compiled(&file.name) || has_main(file));
    if only_headers && matches!(current.content, Content::Program(_)) {
        return documents.state.edit(|document| {
            if let Content::Program(existing) = &mut document.content {
                existing.retain(|old| files.iter().all(|new| new.name != old.name));
                existing.extend(files);
            }
        });
    }
    files.sort_by_key(|file| (!is_compiled(&file.name), !has_main(file)));
    if !is_compiled(&files[0].name) {
        files[0].name.push_str(".cu");
    }
    let mut opened = program(files[0].name.clone(), files, &current.settings);
    // The same file again, after a change in another editor.
    let own = Settings { ideal_units: false, schedule: None, ..current.settings.clone() };
    let keeps_its_settings = opened.title == current.title && opened.settings != own;
    if keeps_its_settings {
        opened.settings = own;
    }
    documents.open_as_draft(opened);
    if keeps_its_settings {
        documents.state.say(format!(
            "{} keeps the arguments, macros, environment and input that it had.",
            current.title
        ));
    }
}

pub fn save(document: &Document) -> Result<(), JsValue> {
    let name = format!("{}.{}", stem(&document.title), file::EXTENSION);
    download_text(&name, "application/json", &file::write(document))
}

/// A title as the start of a file's name.
pub fn stem(title: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if words.is_empty() { "untitled".into() } else { words.join("-").to_lowercase() }
}

pub fn blob(media_type: &str, text: &str) -> Result<Blob, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options)
}

pub fn download_text(name: &str, media_type: &str, text: &str) -> Result<(), JsValue> {
    download(name, &blob(media_type, text)?)
}

pub fn download(name: &str, blob: &Blob) -> Result<(), JsValue> {
    let url = Url::create_object_url_with_blob(blob)?;
    let anchor: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    Timeout::new(60_000, move || _ = Url::revoke_object_url(&url)).forget();
    Ok(())
}

/// Tells the user if a download failed.
pub fn report(state: State, outcome: Result<(), JsValue>) {
    if outcome.is_err() {
        state.complain("This browser could not make the file.");
    }
}
