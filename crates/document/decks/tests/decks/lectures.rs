//! Holds what the shipped decks say against the engine.

use streamlanes_decks::{
    Shipped, file,
    lectures::{Claim, Fact, Script, lectures, shipped},
};
use streamlanes_engine::{Effort, Run, with_stack};
use streamlanes_model::{Ending, Operation, Time, Trace, UNIT};
use streamlanes_scenario::Document;

fn run(document: &Document) -> Trace {
    let mut run = Run::new(&document.job(), Effort::Quick).unwrap();
    while !run.step(1 << 30) {}
    let trace = run.finish();
    assert_eq!((&trace.ending, &trace.findings[..]), (&Ending::Exited(0), &[][..]), "{}", document.title);
    trace
}

/// What the engine says instead, if the claim is false.
fn objection(script: &Script, claim: &Claim) -> Option<String> {
    let own = if matches!(claim.fact, Fact::Before { .. }) { &script.before } else { &script.notation };
    let mut document = script.document(claim.with.as_ref().or(own.as_ref()).unwrap()).unwrap();
    document.settings.device = claim.on.clone().unwrap_or(document.settings.device);
    let trace = run(&document);
    let named = |name: &str| -> &Operation {
        let found = trace.operations.iter().find(|operation| operation.label == name);
        found.unwrap_or_else(|| panic!("{}: no operation is called {name}", script.title))
    };
    let unless =
        |time: Option<Time>, units: &u64| (time != Some(units * UNIT)).then(|| format!("{time:?} ns"));
    match &claim.fact {
        Fact::Total { total: units } | Fact::Before { before: units } => {
            unless(trace.busy_span().map(|(from, to)| to - from), units)
        }
        Fact::Issued { issued, at } => unless(Some(named(issued).issued), at),
        Fact::Starts { starts, at } => unless(named(starts).started, at),
        Fact::Ends { ends, at } => unless(named(ends).ended, at),
        Fact::Held { held, by } => {
            let waits = &named(held).waits;
            waits.iter().all(|wait| wait.cause != *by).then(|| format!("{waits:?}"))
        }
    }
}

#[test]
fn every_claim_of_every_lecture_is_true() {
    let mut objections = Vec::new();
    for lecture in lectures().unwrap() {
        for script in &lecture.slides {
            for claim in &script.claims {
                let objection = with_stack(|| objection(script, claim));
                objections.extend(objection.map(|truth| format!("{}: {claim:?}, but {truth}", script.title)));
            }
        }
    }
    assert!(objections.is_empty(), "{}", objections.join("\n"));
}

#[test]
fn every_run_and_every_figure_in_a_caption_has_a_claim() {
    for script in lectures().unwrap().iter().flat_map(|lecture| &lecture.slides) {
        assert!(script.notation.is_none() || !script.claims.is_empty(), "{}", script.title);
        let words: Vec<&str> = script.caption.split(|c: char| !c.is_alphanumeric()).collect();
        let figures = words.windows(2).filter(|pair| pair[1] == "units").map(|pair| pair[0].parse::<u64>());
        for figure in figures {
            let states_it = |claim: &Claim| match claim.fact {
                Fact::Total { total: units }
                | Fact::Before { before: units }
                | Fact::Ends { at: units, .. } => Ok(units) == figure,
                _ => false,
            };
            assert!(script.claims.iter().any(states_it), "{}: {figure:?} units", script.title);
        }
    }
}

#[test]
fn five_decks_of_a_lectures_length_are_shipped() {
    let decks = shipped().unwrap();
    assert_eq!(decks.len(), 5);
    for Shipped { id, deck, .. } in decks {
        assert!((10..=15).contains(&deck.slides.len()), "{id}");
        assert_eq!(file::read(&file::write(&deck)), Ok(deck), "{id}");
    }
}
