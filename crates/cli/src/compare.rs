//! `streamlanes compare`: two runs' totals, what limits each, and the difference split by its causes.

use crate::arguments::{Input, Limits};
use crate::print::{aligned, print, print_json, printable};
use crate::session::finished_run;
use crate::{Failure, capture, input, report};
use serde_json::json;
use streamlanes_analysis::{Analysis, Split};
use streamlanes_engine::analyse;
use streamlanes_model::{Profile, Time};
use streamlanes_present::timeline::{Clock, words};

pub fn compare(
    input: &Input,
    limits: &Limits,
    other_gpu: Option<Profile>,
    as_json: bool,
) -> Result<u8, Failure> {
    let (first, second) = match (&input.inputs[..], &other_gpu) {
        ([first, second], _) => (first, second),
        ([only], Some(_)) => (only, only),
        _ => return Err("give two inputs, or one and --to-device".to_owned().into()),
    };
    let alone = |name: &String, device| Input { inputs: vec![name.clone()], device, ..input.clone() };
    let before = analysis(&alone(first, input.device.clone()), limits)?;
    let after = analysis(&alone(second, other_gpu.or(input.device.clone())), limits)?;
    if before.trace.ideal_units != after.trace.ideal_units {
        return Err("one run is in ideal units and the other is not".to_owned().into());
    }
    let clock = Clock::new(&before.trace);
    let split = Split::new(&before.trace, &after.trace);
    let totals = [&before, &after].map(|it| it.trace.total());
    if as_json {
        let microseconds = |time: Time| time as f64 / 1e3;
        let causes = split.iter().flat_map(|split| &split.causes);
        let causes: Vec<_> =
            causes.map(|&(cause, total)| json!({"cause": cause, "total_us": microseconds(total)})).collect();
        let [before, after] = totals.map(microseconds);
        return print_json(&json!({"before_us": before, "after_us": after, "causes": causes}));
    }
    let row = |title: &str, Analysis { trace, .. }: &Analysis, limit: Option<String>| {
        [title.into(), clock.length(trace.total()), limit.unwrap_or_default()]
    };
    let limit = |analysis: &Analysis| analysis.account().map(|account| account.limit(&analysis.trace));
    let rows = [row("Before", &before, limit(&before)), row("After", &after, limit(&after))];
    let causes = split.map(|split| format!(": {}", split.words(clock))).unwrap_or_default();
    print(&printable(&format!("{}{}{causes}\n", aligned(&rows), words::speedup(totals[0], totals[1]))))
}

fn analysis(input: &Input, limits: &Limits) -> Result<Analysis, Failure> {
    if let Some(capture) = capture::open(input)? {
        return Ok(capture.replay()?.analysis);
    }
    let run = finished_run(input::open(input)?.0, limits)?;
    let settings = run.settings().clone();
    let trace = run.finish();
    streamlanes_changes::sweep::total(&trace).map_err(|reason| format!("{}: {reason}", input.inputs[0]))?;
    report::outcome(&trace);
    Ok(analyse(trace, &settings))
}
