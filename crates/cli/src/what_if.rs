//! `streamlanes what-if`: the total time after some changes, or the changes that would gain most.

use crate::arguments::{Input, Limits};
use crate::capture::{self, Capture};
use crate::print::{aligned, print, print_json, printable};
use crate::session::finished_run;
use crate::{Failure, input, report};
use serde_json::json;
use std::path::Path;
use streamlanes_analysis::Split;
use streamlanes_changes::what_if::{Change, ChangeError, Gain, Pattern, Plan};
use streamlanes_engine::Subject;
use streamlanes_model::{Time, Trace};
use streamlanes_present::capture::assumed_link;
use streamlanes_present::timeline::{Clock, words};

pub fn what_if(mut input: Input, limits: &Limits, only: Option<&str>, as_json: bool) -> Result<u8, Failure> {
    let changes = take_changes(&mut input.inputs).map_err(|error| error.to_string())?;
    let capture = capture::open(&input)?;
    let program;
    let subject = match &capture {
        Some(capture) => &capture.subject,
        None => {
            program = run_program(&input, limits)?;
            &program
        }
    };
    let named = |text: &str| {
        let pattern = Pattern::Holding(text.into());
        (0..).zip(&subject.workload().commands).filter(move |(_, it)| pattern.matches(it))
    };
    if let Some(text) = only.filter(|text| named(text).next().is_none()) {
        return Err(format!("no operation's name holds `{text}`").into());
    }
    let only = only.map(|text| named(text).map(|(id, _)| id).collect());
    let plan = Plan { changes, only, link: capture.as_ref().and_then(|capture| capture.link.clone()) };

    let predict = |plan: &Plan| subject.predict(plan).map_err(|error| error.to_string());
    let replay = predict(&Plan::default())?.analysis.trace;
    let mut predicted = replay.total();
    let mut split = None;
    if !plan.changes.is_empty() || plan.link.is_some() {
        let prediction = predict(&plan)?;
        for change in &prediction.idle {
            match change {
                // Most likely the name is mistyped.
                Change::Scale { .. } => return Err(change.lack().into()),
                _ => report::note(&format!("{change} changes nothing: {}", change.lack())),
            }
        }
        predicted = prediction.analysis.trace.total();
        split = Split::new(&replay, &prediction.analysis.trace);
    }
    let recorded = capture.as_ref().map(|capture| capture.summary.span);
    if as_json {
        let microseconds = |time: Time| time as f64 / 1e3;
        let mut totals =
            json!({"replayed_us": microseconds(replay.total()), "predicted_us": microseconds(predicted)});
        recorded.into_iter().for_each(|recorded| totals["recorded_us"] = json!(microseconds(recorded)));
        return print_json(&totals);
    }
    let mut text = totals(capture.as_ref(), &replay, &plan, predicted);
    text.extend(split.map(|split| split.words(Clock::new(&replay)) + "\n"));
    if plan.changes.is_empty() {
        text +=
            &listing(subject, &replay, &subject.gains(&plan).map_err(|error| error.to_string())?, predicted);
    }
    text += &explanation(subject, capture.as_ref(), &plan);
    print(&printable(&text))
}

/// The words after the first that name no file.
fn take_changes(words: &mut Vec<String>) -> Result<Vec<Change>, ChangeError> {
    let is_file =
        |word: &String| word.parse::<Change>().is_err() && (word == "-" || Path::new(word).exists());
    words.extract_if(1.., |word| !is_file(word)).collect::<Vec<_>>().iter().map(|word| word.parse()).collect()
}

fn run_program(input: &Input, limits: &Limits) -> Result<Subject, Failure> {
    let run = finished_run(input::open(input)?.0, limits)?;
    let subject = Subject::of_run(run).map_err(|error| error.to_string())?;
    if subject.may_take_another_course() {
        report::note("the program polls or has threads; a prediction assumes that it issues the same work");
    }
    Ok(subject)
}

fn totals(capture: Option<&Capture>, replay: &Trace, plan: &Plan, predicted: Time) -> String {
    let clock = Clock::new(replay);
    let mut rows = Vec::new();
    if let Some(Capture { summary, steps, .. }) = capture {
        let operations = words::counted(summary.operations.into(), "operation");
        let steps = (*steps > 0).then(|| format!("; --step picks one of {steps}"));
        rows.push(["Recorded".into(), clock.length(summary.span), operations + &steps.unwrap_or_default()]);
    }
    rows.push(["Replayed".into(), clock.length(replay.total()), String::new()]);
    if !plan.changes.is_empty() || plan.link.is_some() {
        rows.push(["Predicted".into(), clock.length(predicted), words::speedup(replay.total(), predicted)]);
    }
    aligned(&rows)
}

fn listing(subject: &Subject, replay: &Trace, gains: &[Gain], before: Time) -> String {
    if gains.is_empty() {
        return "\nNo change that was tried gains 1%.\n".into();
    }
    let mut rows = vec![["CHANGES", "TOTAL", "GAIN"].map(String::from)];
    let mut used = Vec::new();
    for gain in gains {
        let names = shell_words::join(gain.changes.iter().map(Change::to_string));
        rows.push([names, Clock::new(replay).length(gain.total), words::speedup(before, gain.total)]);
        used.extend(gain.changes.iter().filter(|change| !used.contains(change)).collect::<Vec<_>>());
    }
    let lines =
        used.iter().filter_map(|change| Some([change.to_string(), change.code(subject.language())?.into()]));
    format!("\n{}\n{}", aligned(&rows), aligned(&lines.collect::<Vec<_>>()))
}

/// How each change is made, and what it assumes.
fn explanation(subject: &Subject, capture: Option<&Capture>, plan: &Plan) -> String {
    let mut text = String::new();
    for change in &plan.changes {
        text += &format!("\n{}\n", change.title());
        text.extend(change.code(subject.language()).map(|code| format!("  {code}\n")));
        let link = capture.filter(|capture| *change == Change::Pin && capture.link.is_none());
        let link = link.and_then(|capture| assumed_link(&capture.summary, capture.profile.upload_speed));
        let assumptions = change.assumption(capture.is_none()).into_iter().chain(link.as_deref());
        text.extend(assumptions.map(|assumption| format!("  Assumed: {assumption}\n")));
    }
    text
}
