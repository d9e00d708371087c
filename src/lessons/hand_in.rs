//! A student's answer as a link, and a class's links as a table of marks.

use super::{
    controls::{MadeLink, Verdict, text_field, verdict},
    examiner::Examiner,
    lesson::Study,
};
use crate::{
    storage::files,
    widgets::{button, dialog},
};
use leptos::prelude::*;
use streamlanes_lessons::{Answer, Mark, link, marks_as_csv};

pub fn hand_in(study: Study) -> AnyView {
    let (student, link) = (RwSignal::new(String::new()), MadeLink::new());
    Effect::new(move || {
        study.work.track();
        student.track();
        link.withdraw();
    });
    let make = move |_| {
        if let Some(work) = study.work.get_untracked() {
            link.make(
                study.lessons.keeper,
                &link::to_answer(&Answer { student: student.get_untracked(), work }),
            );
        }
    };
    view! {
        <details>
            <summary>"Hand it in"</summary>
            <div class="stack">
                <p class="hint">"The link holds your answer as it is now. Send it to your lecturer."</p>
                {text_field("Your name", 1, String::new(), move |name| student.set(name))}
                <div class="buttons"><button disabled=move || study.work.read().is_none() on:click=make>"Copy my answer link"</button></div>
                {link.view("Your answer link")}
            </div>
        </details>
    }
    .into_any()
}

/// A button, and the dialog that it opens.
pub fn class_marking(study: Study) -> AnyView {
    let (open, pasted) = (RwSignal::new(false), StoredValue::new(String::new()));
    let (marks, outcome, examiner) =
        (RwSignal::new(Vec::<Mark>::new()), RwSignal::new(None), Examiner::new());
    let mark = move || {
        marks.set(Vec::new());
        outcome.set(Some(Verdict::Working));
        examiner.mark(&study.lesson.get_value(), pasted.get_value(), move |result| {
            outcome.set(Some(match &result {
                Ok(all) if all.is_empty() => Verdict::Wrong("Paste at least one link.".into()),
                Ok(all) => Verdict::Told(format!(
                    "{} of {} passed.",
                    all.iter().filter(|mark| mark.passed).count(),
                    all.len()
                )),
                Err(reason) => Verdict::Wrong(reason.clone()),
            }));
            marks.set(result.unwrap_or_default());
        });
    };
    let download = move |_| {
        let saved = files::download_text("marks.csv", "text/csv", &marks_as_csv(&marks.read_untracked()));
        files::report(study.lessons.keeper.state, saved);
    };
    let body = move || {
        view! {
            {text_field("Answer links, one on each line, with or without a name before it", 6, pasted.get_value(), move |text| pasted.set_value(text))}
            <div class="buttons">
                {button("primary", "Mark", mark)}
                <button disabled=move || marks.read().is_empty() on:click=download>"Download CSV"</button>
            </div>
            {verdict(outcome)}
            {move || (!marks.read().is_empty()).then(|| table(&marks.read(), study.lesson.read_value().time_unit()))}
        }
        .into_any()
    };
    view! { {button("", "Mark a class", move || open.set(true))} {dialog("Mark a class", open, body)} }
        .into_any()
}

fn table(marks: &[Mark], time_unit: &str) -> AnyView {
    let row = |mark: &Mark| {
        let (class, result) = if mark.passed { ("badge good", "Pass") } else { ("badge error", "Fail") };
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
