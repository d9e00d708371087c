//! `streamlanes kernels`: why each kernel takes as long as it does.

use crate::arguments::{Input, Limits};
use crate::print::{aligned, print, print_json, printable};
use crate::session::run_quietly;
use crate::{Failure, REFUSED, capture, input, report};
use serde_json::{Value, json};
use std::collections::HashMap;
use streamlanes_model::{Ending, KernelAccount, Operation, OperationKind, SourceLocation, Trace};
use streamlanes_present::kernel::{self, roofline};
use streamlanes_present::timeline::{Clock, words};

/// Launches from one place with one shape, bound by the same thing. The longest stands for all.
struct Launches<'a> {
    longest: &'a Operation,
    account: &'a KernelAccount,
    count: u64,
}

pub fn kernels(input: &Input, limits: &Limits, as_json: bool) -> Result<u8, Failure> {
    if capture::open(input)?.is_some() {
        return Err("a capture has its kernels' lengths, but not their code".to_owned().into());
    }
    let trace = run_quietly(input::open(input)?.0, limits)?.0.finish();
    let launches = launches(&trace);
    if as_json {
        print_json(&launches.iter().map(as_value).collect())?;
    } else {
        print(&printable(&launches.iter().map(|it| as_text(&trace, it)).collect::<Vec<_>>().join("\n")))?;
    }
    if launches.is_empty() {
        report::note(
            "no kernel ran that computes; one that waits or has a stated length has nothing to explain",
        );
    }
    report::outcome(&trace);
    Ok(if matches!(trace.ending, Ending::Deadlock | Ending::Stopped { .. }) { REFUSED } else { 0 })
}

fn launches(trace: &Trace) -> Vec<Launches<'_>> {
    let mut all = Vec::<Launches>::new();
    let mut numbers = HashMap::new();
    for operation in &trace.operations {
        let OperationKind::Kernel { grid, block, account: Some(account), .. } = &operation.kind else {
            continue;
        };
        let bound = account.limits.first().map(|it| std::mem::discriminant(&it.0));
        let number =
            *numbers.entry((&operation.label, operation.stack, grid, block, bound)).or_insert(all.len());
        let count = all.get(number).map_or(0, |known| known.count) + 1;
        match all.get_mut(number) {
            Some(known) if known.longest.alone >= operation.alone => known.count = count,
            Some(known) => *known = Launches { longest: operation, account, count },
            None => all.push(Launches { longest: operation, account, count }),
        }
    }
    all
}

fn as_text(trace: &Trace, &Launches { longest, account, count }: &Launches) -> String {
    let length = Clock::new(trace).length(longest.alone);
    let times = if count > 1 { format!(", the longest of {count} launches") } else { String::new() };
    let limits = account
        .limits
        .iter()
        .map(|&(limit, share)| format!("{} {:.0}%", kernel::limit(limit), 100.0 * share));
    let mut rows = vec![
        ["  Limits".into(), limits.collect::<Vec<_>>().join(", ")],
        ["  Occupancy".into(), kernel::occupancy(&account.occupancy)],
        ["  Roofline".into(), roofline::sentence(&account.roofline)],
    ];
    rows.extend(
        account.losses.iter().map(|it| [format!("  {}:{}", it.place.file, it.place.line), kernel::loss(it)]),
    );
    let about = words::operation(longest);
    let bound = kernel::bound(account);
    format!("{}: {length}{times}\n  {about}\n  {bound}\n{}", longest.label, aligned(&rows))
}

fn as_value(&Launches { longest, account, count }: &Launches) -> Value {
    let limits = account.limits.iter().map(|(limit, share)| json!({"limit": limit, "share": share}));
    let losses = account.losses.iter().map(|loss| {
        let SourceLocation { file, line } = &loss.place;
        let message = format!("Line {line} {}", kernel::loss(loss));
        json!({"file": file, "line": line, "waste": loss.waste, "share": loss.share, "message": message})
    });
    json!({
        "name": longest.label,
        "launches": count,
        "alone_us": longest.alone as f64 / 1e3,
        "message": kernel::bound(account),
        "limits": limits.collect::<Value>(),
        "occupancy": account.occupancy,
        "roofline": account.roofline,
        "losses": losses.collect::<Value>(),
    })
}
