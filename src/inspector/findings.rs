//! The mistakes that the run came upon.

use super::{links, placeholder};
use crate::state::State;
use leptos::prelude::*;
use streamlanes_model::{Finding, Severity, Trace};

pub fn findings(state: State) -> AnyView {
    let list = move || match state.trace.get().filter(|trace| !trace.findings.is_empty()) {
        Some(trace) => {
            let items = trace.findings.iter().map(|it| finding(state, &trace, it)).collect_view();
            view! { <ul class="findings">{items}</ul> }.into_any()
        }
        None => placeholder("This run came upon no memory fault, divergent barrier or deadlock."),
    };
    list.into_any()
}

fn finding(state: State, trace: &Trace, finding: &Finding) -> AnyView {
    let class = if finding.severity == Severity::Error { "badge error" } else { "badge warning" };
    let operations = finding.operations.iter().map(|&id| links::operation(state, trace, id));
    view! {
        <li>
            <span class=class>{finding.kind.clone()}</span>
            <p>{finding.message.clone()}</p>
            <span class="links">{operations.collect_view()}</span>
            {links::places(state, &finding.locations)}
        </li>
    }
    .into_any()
}
