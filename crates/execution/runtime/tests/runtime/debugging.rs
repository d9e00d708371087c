//! Questions to the debugger, for the tests of values and of stepping.

use crate::harness::{job, with_stack};
use streamlanes_debugging::*;
use streamlanes_model::{BufferId, BufferRange, OperationId, Settings, SourceLocation, Time, Trace};
use streamlanes_runtime::{Debugger, Effort, Run};

pub const END: Moment = at(Time::MAX);

pub const fn at(time: Time) -> Moment {
    Moment::Time { time, is_estimate: false }
}

pub struct Session {
    text: String,
    /// Of the ordinary run.
    pub trace: Trace,
    debugger: Option<Debugger>,
}

pub fn debug(text: &str, test: impl FnOnce(&mut Session) + Send) {
    debug_at(text, Effort::Full, test);
}

pub fn debug_at(text: &str, effort: Effort, test: impl FnOnce(&mut Session) + Send) {
    with_stack(|| {
        let job = job(text, Settings::default());
        let trace = Run::new(&job, effort).unwrap().finish();
        test(&mut Session { text: text.into(), trace, debugger: Some(Debugger::new(&job).unwrap()) });
    });
}

impl Session {
    pub fn ask(&mut self, question: Question) -> Answer {
        let mut answering = self.debugger.take().unwrap().ask(question);
        let (debugger, answer) = (0..100_000).find_map(|_| answering.step(1_000_000)).expect("an answer");
        self.debugger = Some(debugger);
        answer.unwrap()
    }

    pub fn buffer(&self, name: &str) -> BufferId {
        self.trace.buffers.iter().position(|buffer| buffer.name == name).expect(name) as BufferId
    }

    pub fn operations(&self, label: &str) -> Vec<OperationId> {
        (0..).zip(&self.trace.operations).filter(|(_, it)| it.label == label).map(|(id, _)| id).collect()
    }

    /// The one line that has this text.
    pub fn line(&self, text: &str) -> u32 {
        let lines: Vec<_> = (1..).zip(self.text.lines()).filter(|(_, line)| line.contains(text)).collect();
        assert_eq!(lines.len(), 1, "{text}");
        lines[0].0
    }

    pub fn view(&mut self, view: View, moment: Moment) -> Values {
        let Answer::Values(Some(values)) = self.ask(Question::Values(view, moment)) else {
            panic!("no values")
        };
        values
    }

    /// As in "int: 0, 1, ?".
    pub fn values(&mut self, name: &str, first: u64, count: u64, moment: Moment) -> String {
        let values = self
            .view(View { buffer: self.buffer(name), read_as: None, first, count, picture_row: None }, moment);
        let elements: Vec<_> = values.elements.iter().map(|it| it.as_deref().unwrap_or("?")).collect();
        format!("{}: {}", values.declared_type.as_deref().unwrap_or("void"), elements.join(", "))
    }

    /// Of four bytes.
    pub fn element(&self, name: &str, index: u64) -> BufferRange {
        BufferRange { buffer: self.buffer(name), offset: 4 * index, bytes: 4 }
    }

    pub fn writers(&mut self, name: &str, index: u64, moment: Moment) -> Writers {
        let question = Question::Writers(self.element(name, index), moment);
        let Answer::Writers(writers) = self.ask(question) else { panic!("no writers") };
        writers
    }

    /// Each breakpoint is given by a text on its line.
    pub fn go(&mut self, subject: Subject, from: u64, motion: Motion, breakpoints: &[&str]) -> Stop {
        let place = |text: &&str| SourceLocation { file: "main.cu".into(), line: self.line(text) };
        let wanted = Move { from, motion, breakpoints: breakpoints.iter().map(place).collect() };
        let Answer::Step(Some(stop)) = self.ask(Question::Step(subject, wanted)) else { panic!("no stop") };
        stop
    }
}

pub fn variable<'a>(stop: &'a Stop, name: &str) -> &'a Variable {
    let found = stop.variables.iter().find(|variable| variable.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {stop:#?}"))
}

pub fn value<'a>(stop: &'a Stop, name: &str) -> &'a str {
    &variable(stop, name).value
}
