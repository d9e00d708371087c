//! `streamlanes outputs`: all that a program may print, or whether it may print one text.

use crate::arguments::{Granularity, Input, Limits, PrintOrder, Search};
use crate::print::{print, print_json, printable};
use crate::session::Session;
use crate::{Failure, REFUSED, input};
use serde_json::{Value, json};
use streamlanes_engine::{OutputSearch, Question};
use streamlanes_model::{self as model, Ending, OutputOptions, Outputs, PossibleOutput, Schedule, Verdict};

pub fn outputs(input: &Input, search: &Search, as_json: bool) -> Result<u8, Failure> {
    let (document, origin) = input::open(input)?;
    let options = options(search);
    let limits = Limits { estimate: false, max_seconds: search.max_seconds };
    if let Some(text) = &search.is_possible {
        let mut session = Session::begin(document, &limits, |job, _| Question::new(job, options, text))?;
        session.run_to_end(|question, terminal| {
            terminal.reason_to_stop().inspect(|reason| question.stop(reason));
            terminal.searching(question.runs());
        })?;
        return answer(&session.work.finish(), search, as_json);
    }
    let mut session = Session::begin(document, &limits, |job, _| OutputSearch::new(job, options))?;
    session.run_to_end(|listing, terminal| {
        terminal.reason_to_stop().inspect(|reason| listing.stop(reason));
        terminal.searching(listing.runs());
    })?;
    let found = session.work.finish();
    if as_json {
        return print_json(&as_value(&found, search));
    }
    print(&origin.fit_for(&std::io::stdout(), as_text(&found, search)))
}

fn options(search: &Search) -> OutputOptions {
    let granularity = match search.granularity {
        Granularity::Operation => model::Granularity::Operation,
        Granularity::Block => model::Granularity::Block,
        Granularity::Warp => model::Granularity::Warp,
    };
    let print_order = match search.print_order {
        PrintOrder::Stdout => model::PrintOrder::Stdout,
        PrintOrder::AsRun => model::PrintOrder::AsRun,
    };
    OutputOptions { granularity, print_order, implicit_sync: search.implicit_sync }
}

fn answer(verdict: &Verdict, search: &Search, as_json: bool) -> Result<u8, Failure> {
    let (status, value, text) = match verdict {
        Verdict::Possible(output) => {
            let text = format!(
                "Yes{}.\n{}",
                ending(&output.ending),
                schedule_line(output.schedule.as_ref(), search)
            );
            (0, json!({"possible": true, "output": output_value(output)}), text)
        }
        Verdict::Impossible { reason, locations } => (
            1,
            json!({"possible": false, "reason": reason, "locations": locations}),
            format!("No. {reason}\n"),
        ),
        Verdict::Unknown { reason } => {
            (REFUSED, json!({"possible": null, "reason": reason}), format!("Unknown. {reason}\n"))
        }
    };
    if as_json { print_json(&value) } else { print(&printable(&text)) }.map(|_| status)
}

pub fn output_value(output: &PossibleOutput) -> Value {
    json!({"text": output.text, "hang": output.ending == Ending::Deadlock, "ending": output.ending, "schedule": output.schedule})
}

fn as_value(found: &Outputs, search: &Search) -> Value {
    let mut value = json!({
        "complete": found.bound.is_none(),
        "bound": found.bound,
        "granularity": found.options.granularity,
        "print_order": found.options.print_order,
        "runs": found.runs,
        "outputs": found.outputs.iter().map(output_value).collect::<Vec<_>>(),
    });
    if search.orders {
        value["operations"] = json!(found.operations);
        value["orders"] = json!(found.orders);
        value["orders_complete"] = json!(found.orders_complete);
    }
    value
}

fn as_text(found: &Outputs, search: &Search) -> String {
    let mut text = String::new();
    for (number, output) in (1..).zip(&found.outputs) {
        text += &format!("── Output {number}{}\n", printable(&ending(&output.ending)));
        text += if output.text.is_empty() { "(nothing is printed)" } else { &output.text };
        text += if output.text.ends_with('\n') { "" } else { "\n" };
        text += &schedule_line(output.schedule.as_ref(), search);
    }
    if search.orders {
        let extent = if found.orders_complete { "" } else { "at least " };
        text += &format!("── Orders of operations: {extent}{}\n", found.orders.len());
        for order in &found.orders {
            let operations = order.operations.iter().map(|&index| &found.operations[index as usize]);
            let names: Vec<_> = operations.map(|it| format!("{} ({})", it.label, it.stream)).collect();
            text += &format!(
                "{}\n{}",
                printable(&names.join(", ")),
                schedule_line(Some(&order.schedule), search)
            );
        }
    }
    format!("{text}\n{}\n", printable(&found.summary()))
}

pub fn ending(ending: &Ending) -> String {
    match ending {
        Ending::Exited(0) | Ending::Unknown => String::new(),
        Ending::Exited(status) => format!(", and then the program exits with status {status}"),
        Ending::Crashed { reason, .. } => format!(", and then the program crashes ({reason})"),
        Ending::Deadlock => ", and then the program hangs".into(),
        Ending::Stopped { reason } => format!(", and then the run was stopped ({reason})"),
    }
}

fn schedule_line(schedule: Option<&Schedule>, search: &Search) -> String {
    match schedule {
        _ if !search.schedules => String::new(),
        Some(schedule) => format!("--schedule '{}'\n", json!(schedule)),
        None => "(no schedule: this is the GPU's own order)\n".into(),
    }
}
