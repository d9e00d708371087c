//! Names for streams, events and buffers, after the variables in the call that made or used them.

use rustc_hash::FxHashMap;
use streamlanes_ir::{CallSite, Location, LocationId, Program, VariableName};
use streamlanes_model::{Labels, describe_buffer};

pub(crate) struct Namer {
    labels: Option<Labels>,
    /// How many elements of each array have been named.
    elements: FxHashMap<String, u32>,
}

impl Namer {
    pub fn new(labels: Option<Labels>) -> Self {
        Self { labels, elements: FxHashMap::default() }
    }

    /// For the executor's accounts of faults.
    pub fn describe_buffer(&self, variable: &str) -> String {
        describe_buffer(variable, self.labels.as_ref())
    }

    /// The builder's name for a stream, given how many were created before it. The branches of a graph are
    /// named after it, so it is needed during the run.
    pub fn stream_label(&self, earlier: usize) -> Option<String> {
        self.labels.as_ref()?.created_streams.get(earlier).cloned()
    }

    /// The variable that receives what a call creates. Elements of an array are numbered in turn.
    pub fn created(&mut self, program: &Program, frames: &[LocationId]) -> Option<String> {
        let VariableName { name, is_subscripted } = variable(program, frames, 0)?;
        if !is_subscripted {
            return Some(name.clone());
        }
        let count = self.elements.entry(name.clone()).or_default();
        *count += 1;
        Some(format!("{name}[{}]", *count - 1))
    }
}

/// The object that is being declared, assigned to, or asked to do something.
pub fn object_name(program: &Program, frames: &[LocationId]) -> Option<String> {
    let site = call_site(program, *frames.first()?)?;
    let object = site.arguments.first().filter(|_| site.is_method).and_then(Option::as_ref);
    object.or(site.result.as_ref()).map(|variable| variable.name.clone())
}

pub fn argument_name(program: &Program, frames: &[LocationId], index: usize) -> Option<String> {
    variable(program, frames, index).map(|variable| variable.name.clone())
}

/// What a helper function creates and returns is named by its caller.
fn variable<'a>(program: &'a Program, frames: &[LocationId], index: usize) -> Option<&'a VariableName> {
    let site = |depth: usize| call_site(program, *frames.get(depth)?);
    let own = site(0)?;
    let caller = site(1).filter(|_| index == 0 && own.returns_first_argument);
    caller.and_then(|caller| caller.result.as_ref()).or(own.arguments.get(index)?.as_ref())
}

fn call_site(program: &Program, frame: LocationId) -> Option<&CallSite> {
    program.call_sites.get(&Location { inlined_at: None, ..program.locations[frame.index()] })
}
