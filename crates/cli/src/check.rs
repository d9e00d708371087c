//! `streamlanes check`: faults, races and advice, with the simulated gain of each repair.

use crate::arguments::{Input, Limits};
use crate::capture::{self, Capture};
use crate::outputs::{ending, output_value};
use crate::print::{print, print_json, printable};
use crate::session::{FUEL_PER_STEP, Session};
use crate::terminal::Terminal;
use crate::{Failure, REFUSED, input, report};
use serde_json::json;
use streamlanes_changes::Repair;
use streamlanes_engine::{Check, Entry, RepairSearch, Report};
use streamlanes_model::{PossibleOutput, Race, RaceOrders, Severity};
use streamlanes_present::capture::RACES_NOT_CHECKED;
use streamlanes_present::coverage::{self, Omission};
use streamlanes_present::timeline::{Clock, words};
use streamlanes_scenario::Document;

/// Each repair takes a run of its own, so a heavy program gets only those of the first few seconds. `fix` has all.
const MOST_REPAIR_STEPS: usize = 200;

pub fn check(input: &Input, limits: &Limits, as_json: bool) -> Result<u8, Failure> {
    if let Some(capture) = capture::open(input)? {
        return check_capture(&capture, as_json);
    }
    let (document, checked, mut terminal) = examine(input::open(input)?.0, limits)?;
    let job = &checked.job;
    let repairs = repairs(RepairSearch::new(&document, &checked).without_ideas(), &mut terminal);
    let trace = checked.trace();
    let hazards = &checked.hazards;
    terminal.clear();
    report::diagnostics(&trace.diagnostics, &job.files);

    let repair = |entry: &Entry| repairs.iter().find(|repair| repair.purpose == entry.purpose);
    let entries = checked.entries();
    let errors = entries.iter().filter(|entry| entry.statement.severity == Severity::Error).count();
    let omissions: Vec<_> =
        coverage::omissions(trace, Some(hazards)).iter().map(Omission::sentence).collect();
    let complete = omissions.is_empty();

    if as_json {
        let findings: Vec<_> = entries.iter().map(|entry| as_value(entry, repair(entry))).collect();
        print_json(
            &json!({"findings": findings, "complete": complete, "unchecked": omissions, "estimated": trace.estimated, "sampled_kernels": hazards.sampled_kernels}),
        )?;
    } else {
        for entry in &entries {
            let text = report::finding(&entry.statement, &job.files, console::colors_enabled());
            let gain = repair(entry)
                .map(|it| format!("simulated repair: {}: {}\n", it.label, it.gain(Clock::new(trace))));
            let rest = gain.unwrap_or_default() + &race_of(entry).map(both_orders).unwrap_or_default();
            print(&format!("{}\n{}\n", text.trim_end(), printable(&rest)))?;
        }
        let advice = words::counted((entries.len() - errors) as u64, "piece");
        let errors = match (words::counted(errors as u64, "error"), complete) {
            (counted, true) => counted,
            (_, false) if errors == 0 => "Not checked in full: no error so far".into(),
            (counted, false) => format!("Not checked in full: {counted} so far"),
        };
        print(&format!("{errors}, {advice} of advice\n"))?;
        if entries.iter().all(|entry| entry.statement.severity != Severity::Error) {
            report::note(&coverage::scope(Some(hazards)));
        }
    }
    omissions.iter().for_each(|omission| report::note(omission));
    report::outcome(trace);
    Ok(match (errors, complete) {
        (1.., _) => 1,
        (0, true) => 0,
        (0, false) => REFUSED,
    })
}

/// Checks the document, which it gives back with any standard input that its program reads.
pub fn examine(document: Document, limits: &Limits) -> Result<(Document, Report, Terminal), Failure> {
    let mut session = Session::begin(document, limits, Check::new)?;
    session.run_to_end(|check, terminal| {
        terminal.reason_to_stop().inspect(|reason| check.stop(reason));
        terminal.progress(|| check.progress());
    })?;
    let Session { document, work: check, terminal, .. } = session;
    Ok((document, check.finish(), terminal))
}

/// A capture can only get advice, so its check is never complete.
fn check_capture(capture: &Capture, as_json: bool) -> Result<u8, Failure> {
    let analysis = capture.replay()?.analysis;
    let findings: Vec<_> = analysis.advice().iter().map(|advice| advice.statement(&analysis.trace)).collect();
    if as_json {
        print_json(
            &json!({"findings": findings, "complete": false, "unchecked": [RACES_NOT_CHECKED], "estimated": false}),
        )?;
    } else {
        for finding in &findings {
            print(&format!("{}\n\n", report::finding(finding, &[], console::colors_enabled()).trim_end()))?;
        }
        let advice = words::counted(findings.len() as u64, "piece");
        print(&format!(
            "Not checked in full: {advice} of advice; `streamlanes what-if` lists changes by their gain\n"
        ))?;
    }
    report::note(RACES_NOT_CHECKED);
    Ok(REFUSED)
}

fn repairs(mut search: RepairSearch, terminal: &mut Terminal) -> Vec<Repair> {
    for _ in 0..MOST_REPAIR_STEPS {
        if terminal.reason_to_stop().is_some() || search.step(FUEL_PER_STEP) {
            break;
        }
        terminal.progress(|| search.progress());
    }
    search.stop();
    search.finish()
}

fn race_of<'a>(entry: &Entry<'a>) -> Option<&'a Race> {
    entry.hazard?.finding.race()
}

/// What the program prints with the wait and without it, if that differs.
fn both_orders(race: &Race) -> String {
    let Some(RaceOrders { waited, unwaited }) = race.orders.as_ref().filter(|orders| orders.differ()) else {
        return String::new();
    };
    let show = |order: &str, output: &PossibleOutput| {
        let lines: String = output.text.lines().map(|line| format!("    {line}\n")).collect();
        let what = if lines.is_empty() { "nothing" } else { "this" };
        format!("{order}, it prints {what}{}\n{lines}", ending(&output.ending))
    };
    show("in the order that a wait gives", waited) + &show("in the other order", unwaited)
}

fn as_value(entry: &Entry, repair: Option<&Repair>) -> serde_json::Value {
    let mut value = json!(entry.statement);
    if let Some(saving) = entry.saving {
        value["saving"] = json!(saving);
    }
    if let Some(hazard) = entry.hazard {
        value["schedule"] = json!(hazard.schedule);
    }
    if let Some(orders) = race_of(entry).and_then(|race| race.orders.as_ref()) {
        value["orders"] =
            json!({"waited": output_value(&orders.waited), "unwaited": output_value(&orders.unwaited)});
    }
    if let Some(repair) = repair {
        value["repair"] = json!({"change": repair.label, "before": repair.before, "after": repair.after});
    }
    value
}
