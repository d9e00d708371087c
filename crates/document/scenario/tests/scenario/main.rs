//! The scenario crate's tests. Those that need the engine are in `running`.

mod bars;
mod dropping;
mod editing;
mod formats;
mod generating;
mod notation;
mod quantities;
mod random;
mod running;
mod signatures;
mod snippets;
mod textbook;

use streamlanes_model::Settings;
use streamlanes_scenario::{Content, Document, Lane, Scenario, Spot, StepId, Template, examples};

fn example(id: &str) -> Document {
    examples().into_iter().find(|example| example.id == id).expect("no such example").document
}

fn scenario(id: &str) -> Scenario {
    example(id).scenario().unwrap().clone()
}

fn document(scenario: Scenario, settings: Settings) -> Document {
    Document { title: String::new(), settings, content: Content::Scenario(scenario) }
}

/// Adds steps at the end of a column, as dropping them there does. Column 0 is the host's.
fn append(scenario: &mut Scenario, column: usize, templates: &[Template]) -> Vec<StepId> {
    let lane = scenario.lanes()[column];
    templates.iter().map(|template| scenario.add(*template, Spot::default(), lane)).collect()
}

/// A line for each row: its column, indented inside a group, and its label.
fn outline(scenario: &Scenario) -> String {
    let row = |(step, group): (&streamlanes_scenario::Step, Option<_>)| {
        let lane = match step.lane {
            Lane::Host => "host",
            Lane::Chunk => "chunk",
            Lane::Stream(id) => &scenario.stream(id).unwrap().name,
        };
        format!("{}{lane}: {}\n", if group.is_some() { "  " } else { "" }, scenario.label(step))
    };
    scenario.rows().map(row).collect()
}
