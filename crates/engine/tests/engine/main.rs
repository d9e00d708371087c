//! Documents through the engine, from end to end.

mod labels;
mod reports;

use streamlanes_engine::{Check, Effort, Report, Run, with_stack};
use streamlanes_model::Trace;
use streamlanes_scenario::{Document, examples};

fn example(id: &str) -> Document {
    examples().into_iter().find(|example| example.id == id).expect(id).document
}

fn run(document: &Document) -> Trace {
    with_stack(|| Run::new(&document.job(), Effort::Full).unwrap().finish())
}

fn check(document: &Document) -> Report {
    with_stack(|| Check::new(&document.job(), Effort::Full).unwrap().finish())
}
