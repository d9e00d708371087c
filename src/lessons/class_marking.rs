//! A class's links as a table of marks.

use super::{
    controls::{Verdict, verdict},
    examiner::Examiner,
    lesson::Study,
};
use crate::{
    storage::{files, read_text},
    widgets::{button, dialog},
};
use leptos::{html, prelude::*, task::spawn_local};
use streamlanes_lessons::{CSV_HEADER, Grade, Mark};

/// Without this, Excel reads a CSV file in the system's own code page.
const BYTE_ORDER_MARK: char = '\u{feff}';

/// A button, and the dialog that it opens.
pub fn class_marking(study: Study) -> AnyView {
    let open = RwSignal::new(false);
    let list = RwSignal::new(String::new());
    let marks = RwSignal::new(Vec::<Mark>::new());
    let outcome = RwSignal::new(None);
    let examiner = Examiner::new();
    let set_list = move |text| {
        list.set(text);
        examiner.cancel();
        marks.set(Vec::new());
        outcome.set(None);
    };
    let mark = move || {
        marks.set(Vec::new());
        outcome.set(Some(Verdict::Working));
        examiner.mark(&study.lesson.get_value(), list.get_untracked(), move |result| {
            outcome.set(Some(
                result.as_ref().map_or_else(|why| Verdict::Wrong(why.clone()), |all| summary(all)),
            ));
            marks.set(result.unwrap_or_default());
        });
    };
    let on_pick = move |event: web_sys::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        input.set_value("");
        spawn_local(async move {
            match read_text(&file).await {
                _ if list.is_disposed() => {}
                Ok(text) => {
                    set_list(text);
                    mark();
                }
                Err(reason) => outcome.set(Some(Verdict::Wrong(format!("{reason} Save the list as CSV.")))),
            }
        });
    };
    let download = move |_| {
        let rows: String = marks.read_untracked().iter().map(Mark::csv_row).collect();
        let saved =
            files::download_text("marks.csv", "text/csv", &format!("{BYTE_ORDER_MARK}{CSV_HEADER}{rows}"));
        files::report(study.lessons.documents.state, saved);
    };
    let body = move || {
        let picker = NodeRef::<html::Input>::new();
        view! {
            <label class="field">
                <span>"Answer links, with or without names, or the cells of a spreadsheet"</span>
                <textarea rows="6" prop:value=list on:input=move |event| set_list(event_target_value(&event)) />
            </label>
            <div class="buttons">
                {button("primary", "Mark", mark)}
                {button("", "Mark a file…", move || _ = picker.get_untracked().map(|it| it.click()))}
                <button disabled=move || marks.read().is_empty() on:click=download>"Download CSV"</button>
                <input type="file" hidden node_ref=picker on:change=on_pick />
            </div>
            {verdict(outcome)}
            {move || (!marks.read().is_empty()).then(|| table(&marks.read(), study.lesson.read_value().time_unit()))}
        }
        .into_any()
    };
    view! { {button("", "Mark a class", move || open.set(true))} {dialog("Mark a class", open, body)} }
        .into_any()
}

fn summary(marks: &[Mark]) -> Verdict {
    let count = |grade| marks.iter().filter(|mark| mark.grade == grade).count();
    let passed = count(Grade::Pass);
    let unreadable = count(Grade::Unreadable);
    let judged = marks.len() - unreadable;
    match unreadable {
        _ if marks.is_empty() => Verdict::Wrong("Paste at least one link.".into()),
        _ if judged == 0 => Verdict::Wrong("No answer could be read.".into()),
        0 => Verdict::Told(format!("{passed} of {judged} passed.")),
        _ => Verdict::Wrong(format!("{passed} of {judged} passed, and {unreadable} more could not be read.")),
    }
}

fn table(marks: &[Mark], time_unit: &str) -> AnyView {
    let row = |mark: &Mark| {
        let (class, result) = match mark.grade {
            Grade::Pass => ("badge good", "Pass"),
            Grade::Fail => ("badge error", "Fail"),
            Grade::Unreadable => ("badge warning", "Unreadable"),
        };
        view! {
            <tr>
                <td>{mark.student.clone()}</td>
                <td><span class=class>{result}</span></td>
                <td>{mark.time.map(|time| time.to_string())}</td>
                <td>{mark.reason.clone()}</td>
            </tr>
        }
    };
    view! {
        <table>
            <thead><tr><th>"Student"</th><th>"Result"</th><th>{format!("Time ({time_unit})")}</th><th>"Reason"</th></tr></thead>
            <tbody>{marks.iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
