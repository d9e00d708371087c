//! The controls with which the user puts a question together.

use super::Captures;
use crate::{shell::own_gpu, state::Highlight, timeline::Viewer, widgets::button};
use leptos::prelude::*;
use std::collections::BTreeSet;
use streamlanes_changes::what_if::{Change, Pattern, kernel_names};
use streamlanes_model::{Operation, OperationId, Profile, Time};
use streamlanes_present::capture::assumed_link;
use streamlanes_present::timeline::words;

/// The menu of kernels has those that take the most time.
const MOST_KERNELS: usize = 40;
const FIRST_FACTOR: f64 = 0.5;

pub fn controls(captures: Captures) -> AnyView {
    let toggles = [Change::Pin, Change::NoWaits, Change::UploadStream, Change::Graph];
    view! {
        {toggles.map(|change| toggle(captures, change))}
        <div class="plan-fields">{scaling(captures)}{link(captures)}</div>
        {selection(captures)}
    }
    .into_any()
}

fn toggle(captures: Captures, change: Change) -> AnyView {
    let title = change.title();
    let change = StoredValue::new(change);
    let is_on = move || captures.plan.read().changes.contains(&change.read_value());
    let flip = move |_| {
        captures.change(|plan| match plan.changes.iter().position(|other| *other == *change.read_value()) {
            Some(index) => drop(plan.changes.remove(index)),
            None => plan.changes.push(change.get_value()),
        })
    };
    let about = move || {
        let replay = captures.state.capture.get().filter(|_| is_on())?;
        let change = change.get_value();
        let predicted = &replay.predicted;
        let has_own_link = change == Change::Pin && captures.plan.read().link.is_none();
        let link = assumed_link(&predicted.summary, predicted.profile.upload_speed).filter(|_| has_own_link);
        let remark = match predicted.idle.contains(&change) {
            true => format!("This changes nothing: {}.", change.lack()),
            false => format!("Assumed: {} {}", change.assumption(false)?, link.unwrap_or_default()),
        };
        Some(view! { <code>{change.code(predicted.language)}</code><p class="hint">{remark}</p> })
    };
    view! {
        <div class="change">
            <label class="check"><input type="checkbox" prop:checked=is_on on:change=flip />{title}</label>
            {about}
        </div>
    }
    .into_any()
}

fn scaling(captures: Captures) -> AnyView {
    let current = Memo::new(move |_| {
        captures.plan.read().changes.iter().find_map(|change| match change {
            Change::Scale { kernels, factor } => Some((kernels.text().to_owned(), *factor)),
            _ => None,
        })
    });
    let name = move || current.get().map(|(text, _)| text).unwrap_or_default();
    let factor = move || current.get().map_or(FIRST_FACTOR, |(_, factor)| factor);
    let set = move |text: String, factor: f64| {
        let Some(change) = Change::scale(Pattern::Exactly(text.clone()), factor) else {
            return captures.state.complain("A kernel can take from 0 to 1000 times as long.");
        };
        captures.change(|plan| {
            plan.changes.retain(|change| !matches!(change, Change::Scale { .. }));
            plan.changes.extend((!text.is_empty()).then_some(change));
        });
    };
    let options = move || {
        let option = |text: String| {
            let own = text.clone();
            view! { <option value=text.clone() prop:selected=move || name() == own>{text.clone()}</option> }
        };
        let trace = captures.baseline.get()?;
        Some(kernel_names(&trace).into_iter().take(MOST_KERNELS).map(String::from).map(option).collect_view())
    };
    view! {
        <label>
            "Kernel to scale"
            <select on:change=move |event| set(event_target_value(&event), untrack(factor))>
                <option value="" prop:selected=move || name().is_empty()>"None"</option>
                {options}
            </select>
        </label>
        <label>
            "Times as long"
            <input
                type="number"
                min="0"
                max="1000"
                step="any"
                disabled=move || current.read().is_none()
                prop:value=factor
                on:change=move |event| set(untrack(name), event_target_value(&event).parse().unwrap_or(f64::NAN))
            />
        </label>
    }
    .into_any()
}

fn link(captures: Captures) -> AnyView {
    let chosen = move || captures.plan.read().link.as_ref().map(|gpu| gpu.id.clone()).unwrap_or_default();
    let option = move |Profile { id, name, .. }| {
        let own = id.clone();
        view! { <option value=id prop:selected=move || chosen() == own>{name}</option> }
    };
    let gpus = || own_gpu::remembered().into_iter().chain(Profile::all());
    let choose = move |event| {
        let id = event_target_value(&event);
        captures.change(|plan| plan.link = gpus().find(|gpu| gpu.id == id).map(Box::new))
    };
    view! {
        <label>
            "Link and copy engines"
            <select on:change=choose>
                <option value="" prop:selected=move || chosen().is_empty()>"As recorded"</option>
                {gpus().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// The operations in the stretch of time that is marked, or else those named as the selected one is.
fn selected(viewer: Viewer) -> Option<BTreeSet<OperationId>> {
    let trace = viewer.state.trace.get()?;
    let those = |is_in: &dyn Fn(&Operation) -> bool| {
        (0..).zip(&trace.operations).filter(|(_, it)| is_in(it)).map(|(id, _)| id).collect()
    };
    match (viewer.range.get(), viewer.state.selection.get()) {
        (Some(range), _) => {
            let is_during =
                |it: &Operation| it.started <= Some(range.to as Time) && it.ended >= Some(range.from as Time);
            Some(those(&is_during))
        }
        (None, Highlight::Operation(id)) => {
            let label = &trace.operations.get(id as usize)?.label;
            Some(those(&|it| it.label == *label))
        }
        _ => None,
    }
}

fn selection(captures: Captures) -> AnyView {
    let viewer = expect_context::<Viewer>();
    let count = |ids: &BTreeSet<_>| words::counted(ids.len() as u64, "operation");
    let shown =
        move || match (captures.plan.read().only.as_ref(), selected(viewer).filter(|ids| !ids.is_empty())) {
            (Some(only), _) => {
                let all = button("", "Change everything", move || captures.change(|plan| plan.only = None));
                view! { <span>{format!("Only {} changed.", count(only))}</span>{all} }.into_any()
            }
            (None, Some(ids)) => {
                let label = format!("Change only the selection: {}", count(&ids));
                button("", label, move || captures.change(|plan| plan.only = Some(ids.clone())))
            }
            (None, None) => {
                let hint = "To change only a part, select an operation or drag across the timeline.";
                view! { <span class="hint">{hint}</span> }.into_any()
            }
        };
    view! { <p class="plan-selection">{shown}</p> }.into_any()
}
