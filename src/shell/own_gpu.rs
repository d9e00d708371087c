//! A profile of the user's own GPU, from pasted text. The browser remembers the last one for the GPU menu.

use super::gpu_menu::evidence_badge;
use crate::{
    state::State,
    storage::{files, local},
    widgets::{button, copy_text, dialog, listen_on_document, target_is_in},
};
use leptos::{ev, prelude::*, task::spawn_local};
use streamlanes_calibration as calibration;
use streamlanes_model::Profile;
use streamlanes_present::timeline::words;

const KEY: &str = "streamlanes.own-gpu";

pub fn remembered() -> Option<Profile> {
    serde_json::from_str(&local::read(KEY)?).ok().filter(|profile: &Profile| profile.validate().is_ok())
}

/// Runs the document on the GPU that the text describes. `Err` is a sentence.
pub fn adopt(state: State, text: &str) -> Result<Profile, String> {
    if state.locked.get_untracked() {
        return Err("A challenge fixes the GPU.".into());
    }
    if state.is_capture.get_untracked() {
        return Err("A capture keeps the GPU that it was recorded on. Open another document first.".into());
    }
    let profile = calibration::read(text).map_err(|error| format!("No GPU was made of that: {error}."))?;
    _ = serde_json::to_string(&profile).map(|text| local::write(KEY, &text));
    state.edit(|document| document.settings.set_gpu(profile.clone()));
    Ok(profile)
}

pub fn announce(state: State, profile: &Profile) {
    state.say(format!("Documents now run on your {}. Links carry it along.", words::gpu(profile)));
}

/// Such a text may also be pasted onto the page itself.
pub fn own_gpu(state: State, open: RwSignal<bool>) -> AnyView {
    listen_on_document("paste", move |event: ev::ClipboardEvent| {
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        let in_field = target_is_in(&event, "input, textarea, [contenteditable]");
        match text.filter(|text| !in_field && calibration::describes_gpu(text)).map(|it| adopt(state, &it)) {
            Some(Ok(profile)) => announce(state, &profile),
            Some(Err(message)) => state.complain(message),
            None => {}
        }
    });
    dialog("Your own GPU", open, move || body(state, open))
}

fn body(state: State, open: RwSignal<bool>) -> AnyView {
    let outcome = RwSignal::new(None::<Result<Profile, String>>);
    let on_input = move |event| {
        let text = event_target_value(&event);
        outcome.set((!text.trim().is_empty()).then(|| adopt(state, &text)));
    };
    let download = move || {
        let name = calibration::FILE_NAME;
        let text = calibration::program();
        files::report(state, files::download_text(name, "text/plain", &text));
    };
    let copied = RwSignal::new("");
    let copy = move || {
        spawn_local(async move {
            let is_copied = copy_text(&calibration::notebook_cell()).await;
            copied.try_set(if is_copied { "Copied." } else { "This browser did not allow copying." });
        })
    };
    let result = move || {
        outcome.get().map(|outcome| match outcome {
            Ok(profile) => view! {
                <p><b>{profile.name.clone()}</b>" "{evidence_badge(profile.evidence)}</p>
                <p>{figures(&profile)}</p>
                <p class="hint">{profile.sources}" Links carry this GPU along."</p>
                {button("primary", "Done", move || open.set(false))}
            }
            .into_any(),
            Err(message) => view! { <p class="error-text">{message}</p> }.into_any(),
        })
    };
    view! {
        <ol class="own-gpu">
            <li>
                <p>"Run the calibration program on your GPU. It takes a few seconds."</p>
                <div class="buttons">
                    {button("", format!("Download {}", calibration::FILE_NAME), download)}
                    {button("", "Copy as a Colab cell", copy)}
                    <span class="hint" role="status">{copied}</span>
                </div>
                <code>{calibration::COMMAND}</code>
            </li>
            <li>
                <label>
                    <p>"Paste what it prints. What deviceQuery prints will do too, with assumed copy speeds."</p>
                    <textarea class="code" rows="5" spellcheck="false" placeholder="streamlanes-calibration 1" on:input=on_input />
                </label>
                <div role="status">{result}</div>
            </li>
        </ol>
    }
    .into_any()
}

fn figures(profile: &Profile) -> String {
    format!(
        "{}, {} and {} of memory. Pinned copies run at {} GB/s up and {} GB/s down.",
        words::counted(profile.sms.into(), "SM"),
        words::counted(profile.copy_engines.into(), "copy engine"),
        words::bytes(profile.memory_bytes),
        words::decimal(profile.upload_speed, 1),
        words::decimal(profile.download_speed, 1),
    )
}
