//! The code as Present shows it: large, and folded until it fits. web/listing.ts does the folding.

use super::Presenter;
use crate::{code::editor, stage::Stepper, state::use_state, views};
use leptos::{html, prelude::*, task::spawn_local};
use streamlanes_model::SourceLocation;

/// Stands in for the editor of the `file` of this name, unless the presenter wants to edit.
pub fn listing(file: Memo<String>) -> AnyView {
    let state = use_state();
    let presenter = expect_context::<Presenter>();
    let is_shown = Memo::new(move |_| state.presenting.get() && !presenter.editing.get());
    (move || is_shown.get().then(|| untrack(|| folded(file)))).into_any()
}

fn folded(file: Memo<String>) -> AnyView {
    let state = use_state();
    let stepper = expect_context::<Stepper>();
    let host = NodeRef::<html::Div>::new();
    let listing = RwSignal::new_local(None::<editor::Listing>);
    host.on_load(move |host| {
        spawn_local(async move {
            if let Some(module) = editor::load(state).await {
                listing.try_set(Some(module.create_listing(&host)));
            }
        });
    });
    let here = move |places: &[SourceLocation]| -> Vec<u32> {
        let name = file.read();
        places.iter().filter(|place| place.file == *name).map(|place| place.line).collect()
    };
    // The lines of the calls that the steps go through.
    let called = Memo::new(move |_| {
        let (trace, steps) = stepper.run.get()?;
        let stacks = steps
            .calls
            .iter()
            .filter_map(|call| trace.stacks.get(trace.host[call.span as usize].stack as usize));
        let mut lines: Vec<_> = stacks.flat_map(|stack| here(stack)).collect();
        lines.sort_unstable();
        lines.dedup();
        Some(lines)
    });
    Effect::new(move |_| {
        let job = state.job.get();
        let name = file.get();
        let text = &job.files.iter().find(|file| file.name == name)?.text;
        listing.get()?.show(text, called.get().unwrap_or_default());
        Some(())
    });
    let host_lines = views::host_lines(state);
    Effect::new(move |_| {
        listing.get().map(|it| it.light(here(&host_lines.read()), here(&state.selected_lines.read())))
    });
    view! { <div class="listing" tabindex="0" role="group" aria-label="Folded code" node_ref=host /> }
        .into_any()
}
