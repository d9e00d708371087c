//! Following the repairs, one after another, ends in a scenario with nothing to mend.

use crate::{analyse, check, program};
use streamlanes_changes::Repair;
use streamlanes_engine::{RepairSearch, with_stack};
use streamlanes_model::UNIT;
use streamlanes_scenario::{Content, Document, Scenario};

fn repairs(document: &Document) -> Vec<Repair> {
    let report = check(&document.job());
    with_stack(|| RepairSearch::new(document, &report).finish())
}

fn as_scenario(program: Document) -> Document {
    let rebuilt = Scenario::from_trace(&analyse(&program).0.trace).unwrap();
    Document { content: Content::Scenario(rebuilt.scenario), ..program }
}

/// Each step is the button's label and the total that it leads to.
#[track_caller]
fn expect(device: &str, body: &str, steps: &[(&str, u64)]) {
    let mut document = as_scenario(program(device, true, body));
    let mut taken = Vec::new();
    while let Some(repair) = repairs(&document).into_iter().next().filter(|_| taken.len() <= steps.len()) {
        taken.push((repair.label, (repair.after + UNIT / 2) / UNIT));
        document = repair.document;
    }
    assert_eq!(taken.iter().map(|(label, total)| (label.as_str(), *total)).collect::<Vec<_>>(), steps);
    assert_eq!(analyse(&document).1.hazards, []);
}

const DEPTH_FIRST: &str = "EACH { UP(i, s[i]); busy(s[i]); DOWN(i, s[i]); }";

#[test]
fn a_repair_is_checked_in_full_only_if_the_search_for_races_was_whole() {
    let document = as_scenario(program("c1060", true, DEPTH_FIRST));
    assert!(repairs(&document)[0].is_checked_in_full);
    let mut report = check(&document.job());
    report.hazards.limit = Some("Only the start was checked.".into());
    assert!(!with_stack(|| RepairSearch::new(&document, &report).finish())[0].is_checked_in_full);
}

#[test]
fn each_kind_has_its_repair() {
    let pageable =
        "h = (char *)malloc(M); busy(s[0]);\ncudaMemcpyAsync(h, d, M, cudaMemcpyDefault, s[0]);\nbusy(s[1]);";
    expect("h100", pageable, &[("Pin h", 2)]);
    expect("h100", "busy(s[0]); busy(0); busy(s[1]);", &[("Give spin a stream", 1)]);
    expect("h100", "busy(s[0]); cudaFree(other); busy(s[1], 0);", &[("Allocate first and free last", 1)]);
    expect("h100", "EACH { busy(s[i]); cudaStreamSynchronize(s[i]); }", &[("Wait once, at the end", 1)]);
    expect("c1060", DEPTH_FIRST, &[("Issue to each stream in turn", 8)]);
    expect(
        "c2050",
        "EACH UP(i, s[i]); EACH busy(s[i]); EACH DOWN(i, s[i]);",
        &[("Issue one stream after another", 6)],
    );
    expect("h100", "UP(0, s[0]); busy(s[1], d);", &[("Make spin wait for Upload h", 2)]);
}

#[test]
fn no_repair_brings_a_race() {
    // The second kernel needs the first, and only the default stream orders them.
    let document = as_scenario(program("h100", true, "busy(s[0], d); busy(0); busy(s[1], d);"));
    assert!(repairs(&document).iter().all(|repair| analyse(&repair.document).1.hazards.is_empty()));
}

#[test]
fn a_serial_scenario_is_offered_chunks_with_their_real_gain() {
    let body = "cudaMemcpy(d, h, 256 * M, cudaMemcpyDefault); busy(0, d, 1, 256 * M); cudaMemcpy(h, d, 256 * M, cudaMemcpyDefault);";
    let [repair] = &repairs(&as_scenario(program("h100", false, body)))[..] else {
        panic!("one idea was expected")
    };
    assert!(
        repair.label.ends_with("chunks in 3 streams") && repair.after * 10 < repair.before * 9,
        "{repair:?}"
    );
    let (start, end) = analyse(&repair.document).0.trace.busy_span().unwrap();
    assert_eq!(end - start, repair.after);
}
