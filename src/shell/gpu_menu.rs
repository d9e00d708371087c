//! Four plain choices of GPU, then every profile with how far it can be trusted.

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

/// `settings_open` opens the dialog for a custom GPU, where there is one.
pub fn gpu_menu(state: State, settings_open: Option<RwSignal<bool>>) -> AnyView {
    let label = move || {
        let settings = state.job.read().settings.clone();
        let name = settings.profile().map_or_else(|| settings.device.clone(), |profile| words::gpu(&profile));
        let count = if settings.gpus > 1 { format!("{} × ", settings.gpus) } else { String::new() };
        format!("GPU: {count}{name}").into_any()
    };
    menu(label, move |open| {
        let plain = PLAIN_CHOICES.into_iter().filter_map(|(id, title, detail)| {
            let profile = Profile::built_in(id)?;
            Some(choice(state, open, title.into(), format!("{detail} · {}", words::gpu(&profile)), profile))
        });
        let every =
            Profile::all().into_iter().map(|it| choice(state, open, words::gpu(&it), it.summary.clone(), it));
        let device = state.document.read_untracked().settings.device.clone();
        let customize = settings_open.map(|settings_open| {
            widgets::choice("Custom GPU, or several…", "", open, move || settings_open.set(true))
        });
        view! {
            {plain.collect_view()}
            <details open=PLAIN_CHOICES.iter().all(|(id, ..)| *id != device)>
                <summary>"All GPUs"</summary>
                {every.collect_view()}
            </details>
            {customize}
        }
        .into_any()
    })
}

fn choice(state: State, open: RwSignal<bool>, title: String, detail: String, profile: Profile) -> AnyView {
    let settings = state.document.read_untracked().settings.clone();
    let current = settings.custom.is_none() && settings.device == profile.id;
    let id = profile.id.clone();
    let on_click = move |_| {
        state.edit(|document| (document.settings.device, document.settings.custom) = (id.clone(), None));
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
