//! Under the code: where the stepped thread stands, what its line does to memory, and its variables.

use super::{Debugger, Position};
use crate::values::Values;
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_debugging::{Access, Action, Shortfall, Stop, Subject, Variable};
use streamlanes_model::{Agent, BufferRange};

pub fn variables() -> AnyView {
    let debugger = expect_context::<Debugger>();
    let values = expect_context::<Values>();
    let is_stepping = Memo::new(move |_| debugger.subject.read().is_some());
    let body = move || match debugger.position.get() {
        Position::Starting => ().into_any(),
        Position::Nowhere => {
            view! { <p class="hint">"This runs no line of the program's own files."</p> }.into_any()
        }
        Position::At(stop, earlier) => {
            let is_host = debugger.subject.get_untracked() == Some(Subject::Host);
            let earlier = earlier.filter(|earlier| earlier.function == stop.function);
            let item = |variable: &Variable| {
                let old =
                    earlier.as_ref().map(|it| it.variables.iter().find(|old| old.name == variable.name));
                let is_new = old.is_some_and(|old| old.is_none_or(|old| old.value != variable.value));
                view! {
                    <li class:changed=is_new title=variable.type_name.clone()>
                        {variable.name.clone()}" = "{linked(values, &variable.value, variable.target)}
                    </li>
                }
            };
            let is_visible = |&(index, variable): &(usize, &Variable)| {
                variable.scope.is_some()
                    && stop.variables[..index].iter().all(|inner| inner.name != variable.name)
            };
            let locals =
                stop.variables.iter().enumerate().filter(is_visible).map(|(_, variable)| item(variable));
            view! {
                <p role="status">
                    <b>{place(&stop, is_host)}</b>" "
                    {(!is_host).then(|| accesses(values, &stop.accesses))}" "
                    {stop.shortfall.map(|it| shortfall(it, is_host))}
                </p>
                {stop.differs.then(|| view! { <p class="differs">{DIFFERS}</p> })}
                <ul aria-label="Variables">{locals.collect_view()}</ul>
            }
            .into_any()
        }
    };
    let panel =
        move || view! { <div class="variables" tabindex="0">{debugger.questions.progress()}{body}</div> };
    (move || is_stepping.get().then(panel)).into_any()
}

const DIFFERS: &str =
    "Values here may differ from those of the run on the timeline, as when code races or reads a clock.";

fn place(stop: &Stop, is_host: bool) -> String {
    let who = match stop.agent {
        Agent::Thread(thread) if thread > 0 => format!(" on host thread {thread}"),
        Agent::Operation(_) if is_host => " in a host function".into(),
        _ => String::new(),
    };
    format!("Before line {} of {}{who}.", stop.lines.first().map_or(0, |place| place.line), stop.function)
}

fn shortfall(shortfall: Shortfall, is_host: bool) -> &'static str {
    match shortfall {
        Shortfall::NoBreakpoint if is_host => {
            "No breakpoint was reached. For one in a kernel, choose a launch above."
        }
        Shortfall::NoBreakpoint => "No breakpoint was reached.",
        Shortfall::LastLine => "It is the last line that runs.",
        Shortfall::TooLong => "The thread goes on, but this is as far as it can be followed.",
    }
}

fn accesses(values: Values, accesses: &[Access]) -> AnyView {
    if accesses.is_empty() {
        return "It reads and writes no buffer.".into_any();
    }
    let item = |(index, access): (usize, &Access)| {
        let verb = match access.action {
            Action::Reads => "reads ",
            Action::Writes => "writes ",
            Action::Updates => "updates ",
        };
        let element = linked(values, &access.element, access.target);
        view! { {if index == 0 { "It " } else { ", " }}{verb}<code>{element}" = "{access.value.clone()}</code> }
    };
    (accesses.iter().enumerate().map(item).collect_view(), ".").into_any()
}

fn linked(values: Values, text: &str, target: Option<BufferRange>) -> AnyView {
    match target {
        Some(range) => button("link", text, move || values.show(range)),
        None => text.to_owned().into_any(),
    }
}
