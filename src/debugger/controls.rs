//! The bar that chooses what is stepped, and moves it.

use super::Debugger;
use crate::runner::Runner;
use crate::state::Highlight;
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_debugging::{GpuThread, Motion, Subject};
use streamlanes_model::{OperationId, OperationKind, Trace};

/// A later launch is listed once it has been selected on the timeline.
const MOST_LAUNCHES_LISTED: usize = 500;

const MOTIONS: [(Motion, &str, &str); 6] = [
    (Motion::Rewind, "Rewind", "Back to the previous breakpoint, or to the start"),
    (Motion::Back, "Back", "Back to the previous line"),
    (Motion::Over, "Next", "To the next line, over any calls"),
    (Motion::Into, "Into", "To the next line that runs, even inside a call"),
    (Motion::Out, "Out", "To the line after this call"),
    (Motion::Continue, "Continue", "To the next breakpoint, or to the end"),
];

/// It stays while stepping, or a second click would land on the button that removes a file.
pub fn start_button() -> AnyView {
    let debugger = expect_context::<Debugger>();
    // It does not blink with each edit.
    let is_awaited = expect_context::<Runner>().is_awaited;
    let is_enabled = Memo::new(move |_| debugger.is_ready.get() || is_awaited.get());
    let is_offered = Memo::new(move |_| !debugger.state.concealed.get());
    let offer = move || {
        view! { <button class="quiet step-through" disabled=move || !is_enabled.get() on:click=move |_| debugger.step_through_host()>"Step through"</button> }
    };
    (move || is_offered.get().then(offer)).into_any()
}

pub fn controls() -> AnyView {
    let debugger = expect_context::<Debugger>();
    let is_stepping = Memo::new(move |_| debugger.subject.read().is_some());
    let bar = move || {
        let motion = |(motion, label, tip): (Motion, &'static str, &'static str)| {
            view! { <button title=tip on:click=move |_| debugger.make(motion)>{label}</button> }
        };
        view! {
            <div class="stepping" role="group" aria-label="Stepping" aria-busy=move || debugger.questions.is_busy().to_string()>
                {subjects(debugger)}
                {thread_fields(debugger)}
                <div class="motions">{MOTIONS.map(motion)}</div>
                {button("quiet done", "Done", move || debugger.close())}
            </div>
        }
    };
    (move || is_stepping.get().then(bar)).into_any()
}

fn shape(trace: &Trace, launch: OperationId) -> Option<[[u32; 3]; 2]> {
    let OperationKind::Kernel { grid, block, .. } = trace.operations.get(launch as usize)?.kind else {
        return None;
    };
    Some([grid, block])
}

/// As "square, launch 3", counted among those of its kernel if there are several.
pub fn launch_name(trace: &Trace, launch: OperationId) -> String {
    let label = &trace.operations[launch as usize].label;
    let (earlier, rest) = trace.operations.split_at(launch as usize);
    match earlier.iter().filter(|other| other.label == *label).count() {
        0 if rest[1..].iter().all(|other| other.label != *label) => label.clone(),
        count => format!("{label}, launch {}", count + 1),
    }
}

/// As "5", or "5, 2" in two dimensions.
pub fn index_text(index: [u32; 3], size: [u32; 3]) -> String {
    let dimensions = size.iter().rposition(|&side| side > 1).unwrap_or(0) + 1;
    index[..dimensions].iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
}

fn parse_index(text: &str, size: [u32; 3]) -> Option<[u32; 3]> {
    let mut index = [0; 3];
    let parts = text.split([',', ' ', '(', ')']).filter(|part| !part.is_empty());
    for (axis, part) in parts.enumerate() {
        *index.get_mut(axis)? = part.parse().ok().filter(|value| Some(value) < size.get(axis))?;
    }
    Some(index)
}

impl Debugger {
    fn thread(self) -> Option<GpuThread> {
        if let Some(Subject::Thread(thread)) = self.subject.get() { Some(thread) } else { None }
    }
}

fn subjects(debugger: Debugger) -> AnyView {
    let state = debugger.state;
    let chosen = Memo::new(move |_| debugger.thread().map(|thread| thread.launch));
    let options = move || {
        let trace = state.trace.get()?;
        let selected = if let Highlight::Operation(id) = state.selection.get() { Some(id) } else { None };
        let is_launch = |&id: &OperationId| shape(&trace, id).is_some();
        let first = (0..trace.operations.len() as OperationId).filter(is_launch).take(MOST_LAUNCHES_LISTED);
        let listed: std::collections::BTreeSet<_> =
            first.chain(selected.filter(is_launch)).chain(chosen.get()).collect();
        let option = |id| {
            view! { <option value=id prop:selected=chosen.get() == Some(id)>{launch_name(&trace, id)}</option> }
        };
        Some(listed.into_iter().map(option).collect_view())
    };
    let choose = move |event| {
        let subject = event_target_value(&event).parse().map_or(Subject::Host, Subject::first_thread);
        debugger.step_through(subject, Motion::Start);
    };
    view! {
        <select aria-label="What to step" on:change=choose>
            <option value="host" prop:selected=move || chosen.get().is_none()>"The host"</option>
            {options}
        </select>
    }
    .into_any()
}

fn thread_fields(debugger: Debugger) -> AnyView {
    let launch_shape = Memo::new(move |_| shape(&*debugger.state.trace.get()?, debugger.thread()?.launch));
    let field = move |name: &'static str, size: [u32; 3], part: fn(&mut GpuThread) -> &mut [u32; 3]| {
        let text = move || {
            debugger.thread().map(|mut thread| index_text(*part(&mut thread), size)).unwrap_or_default()
        };
        let range = format!("from 0 to {}", index_text(size.map(|side| side - 1), size));
        let complaint = format!("This launch has no such {}. They go {range}.", name.to_lowercase());
        let choose = move |event: web_sys::Event| {
            let input = event_target::<web_sys::HtmlInputElement>(&event);
            match (untrack(|| debugger.thread()), parse_index(&input.value(), size)) {
                (Some(mut thread), Some(index)) => {
                    *part(&mut thread) = index;
                    debugger.step_through(Subject::Thread(thread), Motion::Start);
                }
                _ => {
                    debugger.state.say(complaint.clone());
                    input.set_value(&untrack(text));
                }
            }
        };
        view! { <label class="index" class:wide={size[1] * size[2] > 1} title=range>{name}<input prop:value=text on:change=choose /></label> }
    };
    let fields = move |[grid, block]: [[u32; 3]; 2]| {
        (
            field("Block", grid, |thread| &mut thread.block),
            field("Thread", block, |thread| &mut thread.thread),
        )
    };
    (move || launch_shape.get().map(fields)).into_any()
}
