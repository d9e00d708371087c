//! `streamlanes check`: faults, races and advice, with the simulated gain of each repair.

use crate::arguments::{Input, Limits};
use crate::execute::{FUEL_PER_STEP, begin};
use crate::outputs::{ending, output_value};
use crate::print::{print, print_json, printable};
use crate::terminal::Terminal;
use crate::{Failure, REFUSED, input, report};
use serde_json::json;
use streamlanes_changes::{Purpose, Repair};
use streamlanes_engine::{Check, RepairSearch, Report};
use streamlanes_model::{Finding, Hazards, PossibleOutput, Race, RaceOrders, Severity};
use streamlanes_present::coverage::{self, Omission};
use streamlanes_present::timeline::{Clock, words};

pub fn check(input: &Input, limits: &Limits, as_json: bool) -> Result<u8, Failure> {
    let (document, _) = input::open(input)?;
    let (job, check, mut terminal) = begin(&document, limits, Check::new)?;
    let checked = finish(check, &mut terminal);
    let repairs = repairs(RepairSearch::new(&document, &checked).without_ideas(), &mut terminal);
    let (trace, hazards, advice) = (checked.trace(), &checked.hazards, checked.advice());
    terminal.clear();
    report::diagnostics(&trace.diagnostics, &job.files);

    let repair = |purpose| repairs.iter().find(|repair| repair.purpose == purpose);
    let races = hazards
        .hazards
        .iter()
        .enumerate()
        .map(|(index, it)| (it.finding.clone(), repair(Purpose::Race(index))));
    let advice = advice.iter().map(|it| (it.to_finding(trace), repair(Purpose::Advice(it.kind))));
    let mut findings: Vec<_> =
        trace.findings.iter().map(|it| (it.clone(), None)).chain(races).chain(advice).collect();
    findings.sort_by_key(|(finding, _)| finding.severity);
    let errors = findings.iter().filter(|(finding, _)| finding.severity == Severity::Error).count();
    let omissions: Vec<_> =
        coverage::omissions(trace, Some(hazards)).iter().map(Omission::sentence).collect();
    let complete = omissions.is_empty();

    if as_json {
        let findings: Vec<_> =
            findings.iter().map(|(finding, repair)| as_value(finding, *repair, hazards)).collect();
        print_json(
            &json!({"findings": findings, "complete": complete, "unchecked": omissions, "estimated": trace.estimated}),
        )?;
    } else {
        for (finding, repair) in &findings {
            let text = report::finding(finding, &job.files, console::colors_enabled());
            let gain =
                repair.map(|it| format!("simulated repair: {}: {}\n", it.label, it.gain(Clock::new(trace))));
            let rest =
                gain.unwrap_or_default() + &race_of(finding, hazards).map(both_orders).unwrap_or_default();
            print(&format!("{}\n{}\n", text.trim_end(), printable(&rest)))?;
        }
        let advice = words::counted((findings.len() - errors) as u64, "piece");
        let errors = match (words::counted(errors as u64, "error"), complete) {
            (counted, true) => counted,
            (_, false) if errors == 0 => "Not checked in full: no error so far".into(),
            (counted, false) => format!("Not checked in full: {counted} so far"),
        };
        print(&format!("{errors}, {advice} of advice\n"))?;
        if findings.iter().all(|(finding, _)| finding.severity != Severity::Error) {
            let failure = words::ending(&trace.ending).filter(|_| complete);
            failure.iter().for_each(|failure| report::note(failure));
            report::note(coverage::SCOPE);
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

fn finish(mut check: Check, terminal: &mut Terminal) -> Report {
    while !check.step(FUEL_PER_STEP) {
        if let Some(reason) = terminal.reason_to_stop() {
            check.stop(&reason);
        }
        terminal.progress(|| check.progress());
    }
    check.finish()
}

fn repairs(mut search: RepairSearch, terminal: &mut Terminal) -> Vec<Repair> {
    while terminal.reason_to_stop().is_none() && !search.step(FUEL_PER_STEP) {
        terminal.progress(|| search.progress());
    }
    search.stop();
    search.finish()
}

fn race_of<'a>(finding: &Finding, hazards: &'a Hazards) -> Option<&'a Race> {
    hazards.hazards.iter().find(|hazard| hazard.finding == *finding)?.race.as_ref()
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

fn as_value(finding: &Finding, repair: Option<&Repair>, hazards: &Hazards) -> serde_json::Value {
    let mut value = json!(finding);
    if let Some(hazard) = hazards.hazards.iter().find(|hazard| hazard.finding == *finding) {
        value["schedule"] = json!(hazard.schedule);
    }
    if let Some(orders) = race_of(finding, hazards).and_then(|race| race.orders.as_ref()) {
        value["orders"] =
            json!({"waited": output_value(&orders.waited), "unwaited": output_value(&orders.unwaited)});
    }
    if let Some(repair) = repair {
        value["repair"] = json!({"change": repair.label, "before": repair.before, "after": repair.after});
    }
    value
}
