//! `streamlanes check`: faults, races and advice, with the simulated gain of each repair.

use crate::arguments::{Input, Limits};
use crate::execute::{FUEL_PER_STEP, begin};
use crate::print::{print, print_json, printable};
use crate::terminal::Terminal;
use crate::{Failure, REFUSED, input, report};
use serde_json::json;
use streamlanes_changes::{Purpose, Repair};
use streamlanes_engine::{Check, RepairSearch, Report};
use streamlanes_model::{Finding, Hazards, Severity};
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
    let was_stopped = checked.was_stopped();

    if as_json {
        let findings: Vec<_> =
            findings.iter().map(|(finding, repair)| as_value(finding, *repair, hazards)).collect();
        let complete = !was_stopped && hazards.limit.is_none();
        print_json(&json!({"findings": findings, "complete": complete, "estimated": trace.estimated}))?;
    } else {
        for (finding, repair) in &findings {
            let text = report::finding(finding, &job.files, console::colors_enabled());
            let gain =
                repair.map(|it| format!("simulated repair: {}: {}\n", it.label, it.gain(Clock::new(trace))));
            print(&format!("{}\n{}\n", text.trim_end(), printable(&gain.unwrap_or_default())))?;
        }
        let advice = words::counted((findings.len() - errors) as u64, "piece");
        print(&format!("{}, {advice} of advice\n", words::counted(errors as u64, "error")))?;
    }
    hazards.limit.iter().for_each(|limit| report::note(limit));
    report::outcome(trace);
    Ok(match (errors, was_stopped) {
        (1.., _) => 1,
        (0, false) => 0,
        (0, true) => REFUSED,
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

fn as_value(finding: &Finding, repair: Option<&Repair>, hazards: &Hazards) -> serde_json::Value {
    let mut value = json!(finding);
    if let Some(hazard) = hazards.hazards.iter().find(|hazard| hazard.finding == *finding) {
        value["schedule"] = json!(hazard.schedule);
    }
    if let Some(repair) = repair {
        value["repair"] = json!({"change": repair.label, "before": repair.before, "after": repair.after});
    }
    value
}
