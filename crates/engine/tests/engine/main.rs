//! Documents through the engine, from end to end.

mod labels;
mod names;
mod rebuilding;
mod reports;
mod timing;

use streamlanes_engine::{Check, Effort, Report, Run, with_stack};
use streamlanes_model::{Settings, SourceFile, Trace};
use streamlanes_scenario::{Content, Document, examples};

fn example(id: &str) -> Document {
    examples().into_iter().find(|example| example.id == id).expect(id).document
}

fn program(text: &str) -> Document {
    let content = Content::Program(vec![SourceFile { name: "main.cu".into(), text: text.into() }]);
    Document { title: String::new(), settings: Settings::default(), content }
}

fn run(document: &Document) -> Trace {
    with_stack(|| Run::new(&document.job(), Effort::Full).unwrap().finish())
}

fn check(document: &Document) -> Report {
    with_stack(|| Check::new(&document.job(), Effort::Full).unwrap().finish())
}
