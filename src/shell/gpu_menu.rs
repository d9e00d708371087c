//! Four plain choices of GPU, then every profile with how far it can be trusted.

use super::own_gpu::{own_gpu, remembered};
use crate::{
    state::State,
    widgets::{self, menu},
};
use leptos::prelude::*;
use streamlanes_model::{Evidence, Profile};
use streamlanes_present::timeline::words;

const PLAIN_CHOICES: [(&str, &str, &str); 4] = [
    ("g80", "No overlap", "One thing at a time"),
    ("c1060", "One copy engine", "A copy can overlap a kernel"),
    ("c2050", "Fermi", "Two copy engines, but issue order matters"),
    ("h100", "Modern", "Streams are independent"),
];

/// `settings_open` opens the dialog for a custom GPU. Without it, there is none for the user's own either.
pub fn gpu_menu(state: State, settings_open: Option<RwSignal<bool>>) -> AnyView {
    let label = move || {
        let settings = state.job.read().settings.clone();
        let name = settings.profile().map_or_else(|| settings.device.clone(), |profile| words::gpu(&profile));
        let count = if settings.gpus > 1 { format!("{} × ", settings.gpus) } else { String::new() };
        let system = if settings.wddm { ", Windows" } else { "" };
        format!("GPU: {count}{name}{system}").into_any()
    };
    let own_open = RwSignal::new(false);
    let menu = menu(label, move |open| {
        let own = remembered().map(|it| choice(state, open, words::gpu(&it), it.summary.clone(), it));
        let plain = PLAIN_CHOICES.into_iter().filter_map(|(id, title, detail)| {
            let profile = Profile::built_in(id)?;
            Some(choice(state, open, title.into(), format!("{detail} · {}", words::gpu(&profile)), profile))
        });
        let every =
            Profile::all().into_iter().map(|it| choice(state, open, words::gpu(&it), it.summary.clone(), it));
        let device = state.document.read_untracked().settings.device.clone();
        let customize = settings_open.map(|settings_open| {
            [
                widgets::choice("Your own GPU…", "Measure it, or paste deviceQuery", open, move || {
                    own_open.set(true)
                }),
                widgets::choice("Custom GPU, or several…", "", open, move || settings_open.set(true)),
            ]
        });
        view! {
            {windows_switch(state)}
            {own}
            {plain.collect_view()}
            <details open=PLAIN_CHOICES.iter().all(|(id, ..)| *id != device)>
                <summary>"All GPUs"</summary>
                {every.collect_view()}
            </details>
            {customize}
        }
        .into_any()
    });
    // A capture's pane has its own choice, of another GPU's link.
    view! { <div hidden=state.is_capture>{menu}</div>{settings_open.map(|_| own_gpu(state, own_open))} }
        .into_any()
}

/// Only for a GPU that it makes a difference to.
fn windows_switch(state: State) -> Option<AnyView> {
    state.document.read_untracked().settings.profile().filter(Profile::loses_engine_on_windows)?;
    let is_on = move || state.document.read().settings.wddm;
    let switch = view! {
        <label class="check system">
            <input type="checkbox" prop:checked=is_on on:change=move |_| state.edit(|it| it.settings.wddm ^= true) />
            <span>"On Windows or WSL"<br /><span class="hint">"One copy engine, and work is sent in batches"</span></span>
        </label>
        <hr />
    };
    Some(switch.into_any())
}

fn choice(state: State, open: RwSignal<bool>, title: String, detail: String, profile: Profile) -> AnyView {
    let settings = state.document.read_untracked().settings.clone();
    let current = settings.custom.map_or(settings.device == profile.id, |custom| *custom == profile);
    let chosen = profile.clone();
    let on_click = move |_| {
        state.edit(|document| document.settings.set_gpu(chosen.clone()));
        open.set(false);
    };
    view! {
        <button class="choice" data-device=profile.id aria-pressed=current.to_string() on:click=on_click>
            <span>{title}</span>
            <span class="hint">{detail}</span>
            {evidence_badge(profile.evidence)}
        </button>
    }
    .into_any()
}

pub fn evidence_badge(evidence: Evidence) -> AnyView {
    let (class, word, meaning) = match evidence {
        Evidence::Measured => ("badge good", "measured", "Its timings were measured on this GPU"),
        Evidence::Published => ("badge", "published", "Its timings are taken from publications"),
        Evidence::Assumed => {
            ("badge warning", "assumed", "Its timings are assumed, not checked against such a GPU")
        }
    };
    view! { <span class=class title=meaning>{word}</span> }.into_any()
}
