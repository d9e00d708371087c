//! Diagnostics and findings as a compiler shows them, with the lines that they concern.

use crate::print::printable;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::io::Write;
use std::ops::Range;
use streamlanes_model::{self as model, Diagnostic, Severity, SourceFile, Trace};
use streamlanes_present::estimate;
use streamlanes_present::findings::Statement;
use streamlanes_present::timeline::words;
use streamlanes_scenario::Document;

/// The most source lines shown for one finding.
const MOST_PLACES: usize = 8;

pub fn to_stderr(text: &str) {
    // With standard error closed there is nowhere left to complain.
    std::io::stderr().write_all(text.as_bytes()).ok();
}

fn render(group: Group, coloured: bool) -> String {
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}

fn say(level: Level, message: &str) {
    to_stderr(&render(
        Group::with_title(level.primary_title(printable(message))),
        console::colors_enabled_stderr(),
    ));
}

pub fn error(message: &str) {
    say(Level::ERROR, message);
}

pub fn note(message: &str) {
    say(Level::NOTE, message);
}

/// Steps of a scenario that cannot run are left out of its code.
pub fn problems(document: &Document) {
    for problem in document.scenario().map(|scenario| scenario.problems()).unwrap_or_default() {
        say(Level::WARNING, &format!("a step is left out: {}", problem.message));
    }
}

/// Adds a line of source with these characters underlined, or all of it.
fn with_line<'a>(
    group: Group<'a>,
    files: &[SourceFile],
    (name, line): (&str, u32),
    characters: Option<Range<usize>>,
) -> Group<'a> {
    let file = files.iter().find(|file| file.name == name);
    let text = file.and_then(|file| file.text.lines().nth((line as usize).checked_sub(1)?));
    let Some(text) = text.map(printable) else {
        let origin = Origin::path(printable(name));
        return group.element(if line > 0 { origin.line(line as usize) } else { origin });
    };
    let byte = |character: usize| text.char_indices().nth(character).map_or(text.len(), |(at, _)| at);
    let whole =
        text.len() - text.trim_start().len()..text.trim_end().len().max(text.len() - text.trim_start().len());
    let span = characters.map_or(whole, |range| byte(range.start)..byte(range.end));
    let snippet = Snippet::source(text).line_start(line as usize).path(printable(name));
    group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
}

pub fn diagnostics(diagnostics: &[Diagnostic], files: &[SourceFile]) {
    for diagnostic in diagnostics {
        let level = match diagnostic.level {
            model::Level::Error => Level::ERROR,
            model::Level::Warning => Level::WARNING,
            model::Level::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)));
        if !diagnostic.file.is_empty() {
            let start = diagnostic.column.checked_sub(1).map(|start| start as usize);
            let characters = start.map(|start| start..start + diagnostic.length.max(1) as usize);
            group = with_line(group, files, (&diagnostic.file, diagnostic.line), characters);
        }
        group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))));
        to_stderr(&(render(group, console::colors_enabled_stderr()) + "\n"));
    }
}

pub fn finding(finding: &Statement, files: &[SourceFile], coloured: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Advice => Level::WARNING.with_name("advice"),
    };
    let mut group = Group::with_title(level.primary_title(printable(&finding.message)).id(finding.kind));
    for place in finding.locations.iter().take(MOST_PLACES) {
        group = with_line(group, files, (&place.file, place.line), None);
    }
    render(group, coloured) + "\n"
}

/// What a reader must know about how the run went, apart from its findings.
pub fn outcome(trace: &Trace) {
    if let Some(wanted) = trace.gpus_wanted.filter(|&wanted| wanted > trace.gpus) {
        note(&format!("the program asked for more GPUs than there are; try --gpus {wanted}"));
    }
    if let Some(times) = estimate::times(trace) {
        let withheld = estimate::withheld(trace).map(|text| format!(" {text}")).unwrap_or_default();
        let notice =
            format!("this run was estimated. {times}{withheld} Leave out --estimate to compute everything.");
        say(Level::WARNING, &notice);
    }
    let ending = words::ending(&trace.ending).unwrap_or_default();
    match trace.ending {
        model::Ending::Exited(_) => {}
        model::Ending::Unknown => say(Level::WARNING, &ending),
        _ => error(&ending),
    }
}
