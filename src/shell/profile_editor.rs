//! The figures of the chosen GPU. Changing one makes a custom profile, which travels in the link.

use super::gpu_menu::evidence_badge;
use crate::{state::State, widgets::button};
use leptos::prelude::*;
use serde_json::Value;
use streamlanes_model::{Evidence, Profile};
use streamlanes_present::timeline::words;
use streamlanes_present::timeline::words::decimal;

/// A field of [`Profile`], its label, and how many of its own units make one of the label's.
type Figure = (&'static str, &'static str, f64);

const MAIN: &[Figure] = &[
    ("copy_engines", "Copy engines", 1.0),
    ("duplex", "Speed kept in two-way copies (%)", 0.01),
    ("hardware_queues", "Hyper-Q queues (0: none)", 1.0),
    ("sms", "SMs", 1.0),
    ("resident_kernels", "Kernels at once", 1.0),
    ("memory_bytes", "Memory (GB)", (1u64 << 30) as f64),
    ("upload_speed", "Upload (GB/s)", 1.0),
    ("download_speed", "Download (GB/s)", 1.0),
    ("memory_speed", "Memory speed (GB/s)", 1.0),
];

const MORE: &[Figure] = &[
    ("staging_upload_speed", "Pageable upload staging (GB/s)", 1.0),
    ("staging_download_speed", "Pageable download staging (GB/s)", 1.0),
    ("nvlink_speed", "NVLink (GB/s)", 1.0),
    ("cores_per_sm", "Cores in an SM", 1.0),
    ("clock_khz", "Clock (MHz)", 1e3),
    ("threads_per_block", "Threads in a block", 1.0),
    ("threads_per_sm", "Threads in an SM", 1.0),
    ("blocks_per_sm", "Blocks in an SM", 1.0),
    ("registers_per_sm", "Registers in an SM", 1.0),
    ("shared_per_block", "Shared memory in a block (KB)", 1024.0),
    ("shared_per_sm", "Shared memory in an SM (KB)", 1024.0),
    ("greatest_priority", "Most urgent priority", 1.0),
    ("launch_queue", "Launch queue length", 1.0),
    ("call_cost", "Cost of a call (µs)", 1e3),
    ("start_latency", "Delay before starting (µs)", 1e3),
    ("copy_latency", "Overhead of a copy (µs)", 1e3),
];

pub fn profile_editor(state: State) -> AnyView {
    let profile = Memo::new(move |_| state.document.read().settings.profile());
    let about = move || {
        let profile = profile.get()?;
        let reset = state.document.read().settings.custom.is_some().then(|| {
            button("link", "Back to the built-in GPU", move || {
                state.edit(|document| document.settings.custom = None)
            })
        });
        Some(view! {
            <p class="wide"><b>{profile.name}</b>" "{evidence_badge(profile.evidence)}" "{reset}</p>
            <p class="hint wide">{profile.sources}</p>
        })
    };
    let figures =
        move |figures: &[Figure]| figures.iter().map(|&it| figure(state, profile, it)).collect_view();
    let toggle_signal = move |_| {
        if let Some(profile) = profile.get_untracked() {
            customize(state, Profile { delayed_signal: !profile.delayed_signal, ..profile });
        }
    };
    view! {
        <fieldset>
            <legend>"GPU: change a figure to make your own"</legend>
            {about}
            {figures(MAIN)}
            <details class="wide">
                <summary>"More figures"</summary>
                <div class="fields">
                    {figures(MORE)}
                    <label class="check wide">
                        <input type="checkbox" prop:checked=move || profile.get().is_some_and(|it| it.delayed_signal) on:change=toggle_signal />
                        "Kernels issued back to back announce their ends together, as on Fermi"
                    </label>
                </div>
            </details>
        </fieldset>
    }
    .into_any()
}

fn figure(state: State, profile: Memo<Option<Profile>>, figure: Figure) -> AnyView {
    let (field, label, scale) = figure;
    let error = RwSignal::new(None::<String>);
    let fields = move || serde_json::to_value(profile.get()).unwrap_or_default();
    let shown = move || {
        error.set(None);
        fields()[field].as_f64().map(|value| decimal(value / scale, 3).replace('−', "-"))
    };
    let on_change = move |event| match with_figure(fields(), figure, &event_target_value(&event)) {
        Ok(profile) => {
            error.set(None);
            customize(state, profile);
        }
        Err(message) => error.set(Some(message)),
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input inputmode="decimal" prop:value=shown aria-invalid=move || error.read().is_some().to_string() on:change=on_change />
            {move || error.get().map(|message| view! { <span class="error-text" role="alert">{message}</span> })}
        </label>
    }
    .into_any()
}

fn with_figure(mut fields: Value, (field, _, scale): Figure, typed: &str) -> Result<Profile, String> {
    let number = typed.trim().parse::<f64>().ok().filter(|it| it.is_finite()).ok_or("Type a number.")?;
    fields[field] = match fields[field].is_f64() {
        true => (number * scale).into(),
        false if scale == 1.0 && number.fract() != 0.0 => return Err("Type a whole number.".into()),
        false => ((number * scale).round() as i64).into(),
    };
    // Through text, for which the page has a reader anyway.
    let profile: Profile = serde_json::from_str(&fields.to_string()).map_err(|_| "That is out of range.")?;
    profile.validate().map_err(|message| format!("Not changed: {message}."))?;
    Ok(profile)
}

fn customize(state: State, mut profile: Profile) {
    state.edit(|document| {
        // What was measured is so no longer once a figure is changed.
        if document.settings.custom.is_none() || profile.evidence == Evidence::Measured {
            profile.sources = format!("Your own figures, starting from the {}.", profile.name);
            profile.name = format!("Custom {}", words::gpu(&profile));
            profile.id = "custom".into();
            profile.evidence = Evidence::Assumed;
        }
        document.settings.custom = Some(Box::new(profile));
    });
}
