//! `streamlanes sweep`: the total time for each value of one thing.

use crate::arguments::{Input, Limits};
use crate::print::{aligned, print, print_json, printable};
use crate::session::timeline;
use crate::{Failure, input};
use serde_json::json;
use std::rc::Rc;
use streamlanes_changes::sweep::{Axis, Point, axes, other_axes, read_values, total};
use streamlanes_engine::Basis;
use streamlanes_model::Time;
use streamlanes_present::timeline::Clock;

/// `vary` is `NAME` or `NAME=VALUES`. Without it, this lists the names.
pub fn sweep(input: &Input, limits: &Limits, vary: Option<&str>, as_json: bool) -> Result<u8, Failure> {
    let (mut document, _) = input::open(input)?;
    document.settings.schedule = None;
    let axes = [axes(&document), other_axes(&document)].concat();
    let names: Vec<String> = axes.iter().map(Axis::title).collect();
    let Some(vary) = vary else {
        return if as_json {
            print_json(&json!(names))
        } else {
            print(&printable(&(names.join("\n") + "\n")))
        };
    };
    let (name, values) = vary.split_once('=').map_or((vary, None), |(name, values)| (name, Some(values)));
    let index = names.iter().position(|it| it == name);
    let index = index.or_else(|| names.iter().position(|it| it.eq_ignore_ascii_case(name)));
    let axis =
        &axes[index.ok_or_else(|| format!("`{name}` cannot be varied; these can: {}", names.join(", ")))?];
    let points = match values {
        None => axis.points(&document),
        Some(_) if *axis == Axis::Devices => return Err("a sweep of GPUs takes no values".to_owned().into()),
        Some(values) => axis.points_at(&document, &read_values(values).map_err(|error| error.to_string())?),
    };
    let mut basis = None;
    let outcomes: Vec<_> =
        points.iter().map(|point| outcome(point, limits, &mut basis)).collect::<Result<_, _>>()?;
    if as_json {
        let value = |(point, outcome): (&Point, &Outcome)| match outcome {
            Ok((time, estimated)) => {
                json!({"value": point.label, "total_us": *time as f64 / 1e3, "estimated": estimated})
            }
            Err(reason) => json!({"value": point.label, "error": reason}),
        };
        return print_json(&points.iter().zip(&outcomes).map(value).collect());
    }
    let clock = Clock { origin: 0, ideal_units: document.settings.ideal_units };
    let times = || outcomes.iter().flatten().map(|&(time, _)| time);
    let least = times().min().filter(|&least| Some(least) < times().max());
    let row = |(point, outcome): (&Point, &Outcome)| match outcome.clone() {
        Ok((time, estimated)) => {
            let about = if estimated { "about " } else { "" };
            let remark = if Some(time) == least { "fastest" } else { "" };
            [point.label.clone(), format!("{about}{}", clock.length(time)), remark.into()]
        }
        Err(reason) => [point.label.clone(), "-".into(), reason],
    };
    let mut rows = vec![[axis.title(), "TOTAL".into(), String::new()]];
    rows.extend(points.iter().zip(&outcomes).map(row));
    print(&printable(&aligned(&rows)))
}

type Outcome = Result<(Time, bool), String>;

/// A version that is stopped ends the sweep, and one that does not compile does not.
fn outcome(point: &Point, limits: &Limits, basis: &mut Option<Rc<Basis>>) -> Result<Outcome, Failure> {
    let document = match &point.document {
        Ok(document) => document.clone(),
        Err(reason) => return Ok(Err(reason.to_string())),
    };
    match timeline(document, limits, basis) {
        Ok(trace) => Ok(total(&trace).map_err(|why| why.to_string())),
        Err(Failure::Reported) => Ok(Err("It does not compile.".into())),
        Err(failure) => Err(failure),
    }
}
