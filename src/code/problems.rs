//! The compiler's messages, listed under the editor.

use super::file_mut;
use crate::{
    state::State,
    storage::files::is_compiled,
    widgets::{banner, button},
};
use leptos::prelude::*;
use streamlanes_model::{Diagnostic, DiagnosticKind, Level, SourceLocation};
use streamlanes_scenario::{has_main, wrap_snippet};

pub fn problems(state: State) -> AnyView {
    let list = move || {
        let mut diagnostics = state.diagnostics.get();
        diagnostics.sort_by_key(|diagnostic| diagnostic.level);
        let offer = snippet(state, &diagnostics).map(|name| {
            let wrap = move || {
                state.edit(|document| {
                    _ = file_mut(document, &name).map(|file| file.text = wrap_snippet(&file.text))
                });
            };
            banner(
                "",
                "There is no main(), so this looks like a snippet.",
                Some(button("primary", "Wrap it in a program", wrap)),
            )
        });
        let lines: Vec<_> = diagnostics.into_iter().map(|diagnostic| line(state, diagnostic)).collect();
        (
            offer,
            (!lines.is_empty()).then(|| view! { <ul class="problems" aria-label="Problems">{lines}</ul> }),
        )
    };
    list.into_any()
}

/// The file to offer to wrap. Loose statements fail to parse before `main` is ever missed.
fn snippet(state: State, diagnostics: &[Diagnostic]) -> Option<String> {
    let job = state.job.get_untracked();
    let lacks_main = diagnostics.iter().any(|it| it.kind == DiagnosticKind::MissingMain)
        || diagnostics.iter().any(|it| it.level == Level::Error)
            && !job.files.iter().any(|it| has_main(&it.text));
    let file = job.files.iter().find(|file| is_compiled(&file.name) && !file.text.trim().is_empty())?;
    lacks_main.then(|| file.name.clone())
}

/// "main.cu:12:5", or as much of that as is known.
pub fn place(diagnostic: &Diagnostic) -> String {
    match diagnostic.line {
        0 => diagnostic.file.clone(),
        line => format!("{}:{line}:{}", diagnostic.file, diagnostic.column),
    }
}

fn line(state: State, diagnostic: Diagnostic) -> AnyView {
    let (class, word) = match (diagnostic.level, diagnostic.kind) {
        (Level::Error, DiagnosticKind::Unsupported) => ("badge error", "unsupported"),
        (Level::Error, _) => ("badge error", "error"),
        (Level::Warning, _) => ("badge warning", "warning"),
        (Level::Note, _) => ("badge", "note"),
    };
    let target =
        (SourceLocation { file: diagnostic.file.clone(), line: diagnostic.line }, diagnostic.column.max(1));
    let link = button("link", place(&diagnostic), move || state.reveal.set(Some(target.clone())));
    view! {
        <li>
            <span class=class>{word}</span>" "
            {(!diagnostic.file.is_empty()).then_some(link)}" "
            {diagnostic.message}" "
            <span class="help">{diagnostic.help}</span>
        </li>
    }
    .into_any()
}
