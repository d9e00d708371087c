//! The dialog for everything about a run but the choice of GPU.

use super::profile_editor::profile_editor;
use crate::{state::State, widgets::dialog};
use leptos::prelude::*;
use streamlanes_model::{MAX_GPUS, PeerLink, Settings};

pub fn settings(state: State, open: RwSignal<bool>) -> AnyView {
    dialog("Settings", open, move || {
        let counts = (1..=MAX_GPUS).map(|count| (count, count.to_string())).collect();
        let links =
            [(PeerLink::Pcie, "PCIe"), (PeerLink::Nvlink, "NVLink"), (PeerLink::None, "Through the host")];
        let syncs = [(None, "As this GPU does"), (Some(true), "On, as on old GPUs"), (Some(false), "Off")];
        view! {
            <fieldset>
                <legend>"Machine"</legend>
                {select(state, "Number of GPUs", counts, |it| &mut it.gpus)}
                {select(state, "Link between GPUs", owned(links), |it| &mut it.peer_link)}
                {select(state, "Implicit synchronization", owned(syncs), |it| &mut it.implicit_sync)}
                {switch(state, "Per-thread default stream", "As nvcc --default-stream per-thread", |it| &mut it.per_thread_default_stream)}
                {switch(state, "Windows or WSL (WDDM)", "Work waits in command buffers, and a built-in GeForce has one copy engine", |it| &mut it.wddm)}
            </fieldset>
            <fieldset>
                <legend>"Program"</legend>
                {words(state, "Arguments", "--size 1024", "", |it| &mut it.arguments)}
                {words(state, "Macros (-D)", "N=4096 DEBUG", "-D", |it| &mut it.defines)}
                {words(state, "Environment", "CUDA_LAUNCH_BLOCKING=1", "", |it| &mut it.environment)}
                <p class="hint wide">"Separate them with spaces, and put quotes around one that holds a space."</p>
                {switch(state, "Fused multiply-adds", "Kernels round a * b + c once. Off is nvcc --fmad=false", |it| &mut it.fmad)}
            </fieldset>
            {profile_editor(state)}
        }
        .into_any()
    })
}

type Field<T> = fn(&mut Settings) -> &mut T;

fn read<T: Clone>(state: State, field: Field<T>) -> T {
    field(&mut state.document.read().settings.clone()).clone()
}

fn owned<T, const N: usize>(options: [(T, &str); N]) -> Vec<(T, String)> {
    options.into_iter().map(|(value, name)| (value, name.into())).collect()
}

fn select<T: Copy + PartialEq + Send + Sync + 'static>(
    state: State,
    label: &'static str,
    options: Vec<(T, String)>,
    field: Field<T>,
) -> AnyView {
    let shown = options.iter().cloned().enumerate().map(|(index, (value, name))| {
        view! { <option value=index prop:selected=move || read(state, field) == value>{name}</option> }
    });
    let shown = shown.collect_view();
    let on_change = move |event| {
        if let Some((value, _)) =
            event_target_value(&event).parse().ok().and_then(|index: usize| options.get(index))
        {
            state.edit(|document| *field(&mut document.settings) = *value);
        }
    };
    view! { <label class="field"><span>{label}</span><select on:change=on_change>{shown}</select></label> }
        .into_any()
}

fn switch(state: State, label: &'static str, hint: &'static str, field: Field<bool>) -> AnyView {
    let on_change = move |_| state.edit(|document| *field(&mut document.settings) ^= true);
    view! {
        <label class="check wide">
            <input type="checkbox" prop:checked=move || read(state, field) on:change=on_change />
            <span>{label}<br /><span class="hint">{hint}</span></span>
        </label>
    }
    .into_any()
}

/// A list, typed as on a command line, where each word may have come with an `option` before it.
fn words(
    state: State,
    label: &'static str,
    example: &'static str,
    option: &'static str,
    field: Field<Vec<String>>,
) -> AnyView {
    let unclosed = RwSignal::new(false);
    let on_input = move |event| {
        let words = shell_words::split(&event_target_value(&event));
        unclosed.set(words.is_err());
        if let Ok(words) = words {
            let values = words.iter().filter(|word| option.is_empty() || *word != option);
            let words = values.map(|word| word.strip_prefix(option).unwrap_or(word).into()).collect();
            state.edit_merging(label, |document| *field(&mut document.settings) = words);
        }
    };
    // The library would also put quotes around every NAME=VALUE.
    let quote = |word: &String| match shell_words::split(word) {
        Ok(split) if split == [word.clone()] => word.clone(),
        _ => shell_words::quote(word).into_owned(),
    };
    let text = untrack(|| read(state, field)).iter().map(quote).collect::<Vec<_>>().join(" ");
    view! {
        <label class="field">
            <span>{label}</span>
            <input class="code" spellcheck="false" placeholder=example value=text aria-invalid=move || unclosed.get().to_string() on:input=on_input />
            {move || unclosed.get().then(|| view! { <span class="error-text">"A quote is not closed."</span> })}
        </label>
    }
    .into_any()
}
