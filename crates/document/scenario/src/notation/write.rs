//! A scenario as notation, which reads back to the same timeline in ideal units.

use super::{
    build::SMALL_KERNEL,
    expression::Variables,
    phrase::{self, Context},
    streams::{StreamName, Streams},
    tokens::{self, Token},
    vocabulary::{Verb, Way},
};
use crate::{
    Action, Body, CHUNK_INDEX, Chunks, Lane, MemoryKind, Scenario, Shape, Step, StepId, Stream, StreamKind,
    Template,
};
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub text: String,
    /// The labels of the steps that the notation has no words for, or too few.
    pub simplified: Vec<String>,
}

struct Writer<'a> {
    scenario: &'a Scenario,
    lines: Vec<String>,
    /// The lane of the last line, while more can be added to it.
    row: Option<Lane>,
    introduced: HashSet<Lane>,
    recorded: HashSet<StepId>,
    simplified: Vec<String>,
}

pub fn write(scenario: &Scenario) -> Written {
    // A loop of the notation keeps to one stream in each round.
    let mut plain = scenario.clone();
    let is_simple = |step: &Step| {
        step.awaited().is_none()
            && !matches!(step.action, Action::Record {})
            && !matches!(step.lane, Lane::Stream(_))
    };
    let mut simplified = Vec::new();
    for group in scenario.steps.iter().filter(|step| step.chunks().is_some()) {
        let keeps_form =
            group.children().iter().all(is_simple) && group.chunks().is_some_and(|it| it.batch() == it.count);
        if !keeps_form && plain.unroll(group.id).is_err() {
            simplified.push(scenario.label(group));
        }
    }
    let mut writer = Writer {
        scenario: &plain,
        lines: Vec::new(),
        row: None,
        introduced: HashSet::new(),
        recorded: HashSet::new(),
        simplified,
    };
    for step in &plain.steps {
        writer.step(step);
    }
    for stream in &plain.streams {
        writer.introduce(stream);
    }
    Written {
        text: writer.lines.iter().map(|line| format!("{line}\n")).collect(),
        simplified: writer.simplified,
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace(['"', '“', '”', '\n', '\r'], "'"))
}

fn stream_name(stream: &Stream) -> String {
    let tokens = tokens::of_line(&stream.name, 0);
    match (
        stream.kind,
        StreamName::whole(&tokens, &Variables::default()).as_ref().map(StreamName::is_default),
    ) {
        (StreamKind::Default, Some(true)) => stream.name.clone(),
        (StreamKind::Default, _) => "Default stream".into(),
        (_, Some(false)) => stream.name.clone(),
        _ => quoted(&stream.name),
    }
}

fn traits(stream: &Stream) -> Vec<String> {
    let kind = match stream.kind {
        StreamKind::NonBlocking => Some("non-blocking".into()),
        StreamKind::PerThread => Some("per-thread".into()),
        StreamKind::Default | StreamKind::Blocking => None,
    };
    let priority = (stream.priority != 0).then(|| format!("priority {}", stream.priority));
    [kind, priority, (stream.gpu > 0).then(|| format!("GPU {}", stream.gpu))].into_iter().flatten().collect()
}

fn bracketed(name: String, details: &[String]) -> String {
    if details.is_empty() { name } else { format!("{name} ({})", details.join(", ")) }
}

/// Whether a name, written bare, reads back as itself and as this verb.
fn reads_as(name: &str, verb: Verb) -> bool {
    let tokens = tokens::of_line(name, 0);
    let context = Context { variables: &Variables::default(), streams: &Streams::default(), in_list: false };
    let is_special =
        |first: &Token| first.separates() || super::loops::starts(first) || super::loops::ends(first);
    tokens.first().is_some_and(|first| !is_special(first))
        && StreamName::leading(&tokens, context.variables).is_none()
        && phrase::read(&tokens, &context)
            .is_ok_and(|it| it.verb == verb && it.length == tokens.len() && it.name() == name)
}

impl Writer<'_> {
    fn label(&mut self, stream: &Stream) -> String {
        let is_new = self.introduced.insert(Lane::Stream(stream.id));
        let says_traits = is_new || stream.kind == StreamKind::Default;
        bracketed(stream_name(stream), &if says_traits { traits(stream) } else { Vec::new() })
    }

    /// Gives a stream a row of its own, if no row has named it yet.
    fn introduce(&mut self, stream: &Stream) {
        if !self.introduced.contains(&Lane::Stream(stream.id)) {
            let label = self.label(stream);
            self.line(format!("{label}:{}", if self.scenario.steps.is_empty() { "" } else { " ..." }));
        }
    }

    fn line(&mut self, text: String) {
        self.lines.push(text);
        self.row = None;
    }

    fn step(&mut self, step: &Step) {
        if let Some(chunks) = step.chunks() {
            return self.chunks(chunks);
        }
        let stream = self.scenario.streams_of(step, None).first().copied();
        let Some(text) = self.operation(step, false) else {
            return self.line(format!("// {}", self.scenario.label(step).replace(['\n', '\r'], " ")));
        };
        // In a row, a wait would be held back until its record.
        let is_early = step.awaited().is_some_and(|record| !self.recorded.contains(&record));
        self.recorded.insert(step.id);
        match (stream, self.lines.last_mut()) {
            (Some(stream), _) if is_early => {
                self.introduce(stream);
                self.line(format!("{text} (stream={})", stream_name(stream)));
            }
            (None, _) if is_early => self.line(text),
            (_, Some(line)) if self.row == Some(step.lane) => *line += &format!(", {text}"),
            _ => {
                let label = stream.map_or("Host".into(), |stream| self.label(stream));
                self.line(format!("{label}: {text}"));
                self.row = Some(step.lane);
            }
        }
    }

    fn chunks(&mut self, chunks: &Chunks) {
        let scenario = self.scenario;
        let streams: Vec<&Stream> = chunks.streams.iter().filter_map(|id| scenario.stream(*id)).collect();
        for stream in &streams {
            if !traits(stream).is_empty() {
                self.introduce(stream);
            }
            self.introduced.insert(Lane::Stream(stream.id));
        }
        let names: Vec<String> = streams.iter().map(|stream| stream_name(stream)).collect();
        let has_own_streams = names.iter().cloned().eq((0..chunks.count).map(|chunk| format!("s{chunk}")));
        let count = if i64::from(chunks.count) == super::expression::CHUNKS {
            String::new()
        } else {
            format!(" < {}", chunks.count)
        };
        let over = if has_own_streams { String::new() } else { format!(" over {}", names.join(", ")) };
        for pass in chunks.passes() {
            let body: Vec<String> = pass.iter().filter_map(|step| self.operation(step, true)).collect();
            if !body.is_empty() {
                self.line(format!("for all i{count}{over} {{ {} }}", body.join(", ")));
            }
        }
    }

    /// `None` for a step that the notation has no word for.
    fn operation(&mut self, step: &Step, in_loop: bool) -> Option<String> {
        let scenario = self.scenario;
        let label = scenario.label(step);
        let event = |record| {
            let name = scenario.event_name(record);
            let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric())
                && name.starts_with(['e', 'E'])
                && name.len() < 4;
            if is_bare { name } else { quoted(&name) }
        };
        let (verb, word) = match (scenario.template_of(step), &step.action) {
            (Template::Upload, _) => (Verb::Copy(Some(Way::Upload)), "H2D"),
            (Template::Download, _) => (Verb::Copy(Some(Way::Download)), "D2H"),
            (Template::DeviceCopy, _) => (Verb::Copy(Some(Way::WithinDevice)), "D2D"),
            (Template::PeerCopy, _) => (Verb::Copy(Some(Way::Peer)), "P2P"),
            (Template::Memset, _) => (Verb::Memset, "memset"),
            (Template::Kernel, _) => (Verb::Kernel, "kernel"),
            (Template::HostFunction, _) => (Verb::Callback, "callback"),
            (Template::HostWork, _) => (Verb::HostWork, "callback"),
            (Template::Record, _) => return Some(format!("record {}", event(step.id))),
            (Template::Wait, Action::Wait { record: Some(record), .. }) => {
                return Some(format!("wait {}", event(*record)));
            }
            (_, Action::Wait { record: Some(record), .. }) => {
                return Some(format!("sync {}", event(*record)));
            }
            (Template::StreamSync, _) => return Some("sync".into()),
            (_, Action::Synchronize { gpu }) => {
                return Some(bracketed(
                    "device sync".into(),
                    &Vec::from_iter(gpu.map(|gpu| format!("GPU {gpu}"))),
                ));
            }
            (_, Action::PeerAccess { from, to, disable: false }) => {
                return Some(format!("peer access (GPU {from}, GPU {to})"));
            }
            _ => {
                self.simplified.push(label);
                return None;
            }
        };
        let stem = label.strip_suffix(CHUNK_INDEX).filter(|_| in_loop);
        let is_bare = reads_as(stem.unwrap_or(&label), verb);
        let name = if is_bare { stem.unwrap_or(&label).into() } else { quoted(stem.unwrap_or(&label)) };
        let mut details = Vec::from_iter((!is_bare && verb != Verb::Kernel).then(|| word.to_owned()));
        details.extend(step.units.filter(|units| *units != 1).map(|units| format!("{units} units")));
        details.extend(self.details(step));
        if in_loop && step.lane == Lane::Host && (verb != Verb::HostWork || !is_bare) {
            details.push("blocking".into());
        }
        Some(bracketed(format!("{name}{}", if stem.is_some() { CHUNK_INDEX } else { "" }), &details))
    }

    fn details(&mut self, step: &Step) -> Option<String> {
        let scenario = self.scenario;
        let buffers: Vec<_> =
            step.action.buffers().into_iter().filter_map(|id| scenario.buffer(id)).collect();
        match &step.action {
            Action::Kernel(kernel) => {
                let is_exact = matches!(kernel.shape, SMALL_KERNEL | Shape::Share(_));
                if !is_exact || matches!(kernel.body, Body::Code { .. }) {
                    self.simplified.push(scenario.label(step));
                }
                match kernel.shape {
                    Shape::Share(100) | Shape::PerElement => Some("full".into()),
                    Shape::Share(percent) => Some(format!("{percent}%")),
                    Shape::Grid { .. } => None,
                }
            }
            _ if scenario.template_of(step) == Template::PeerCopy => {
                Some(format!("to GPU {}", buffers.last()?.gpu))
            }
            _ => buffers.iter().any(|it| it.memory == MemoryKind::Pageable).then(|| "pageable".into()),
        }
    }
}
