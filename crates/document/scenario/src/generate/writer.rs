//! Indented lines of code, each marked with the step that it belongs to.

use crate::StepId;
use std::fmt::Display;

/// Adds formatted lines to a [`Writer`].
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $writer.lines(&text)
    }};
}
pub(super) use emit;

const WIDTH: usize = 72;
const INDENT: &str = "    ";

#[derive(Default)]
pub struct Writer {
    lines: Vec<(String, Option<StepId>)>,
    depth: usize,
    /// The step that new lines belong to.
    pub step: Option<StepId>,
    several_gpus: bool,
    /// The argument of the last `cudaSetDevice`, while it is sure to hold.
    gpu: Option<String>,
}

impl Writer {
    pub fn in_main(several_gpus: bool) -> Self {
        Self { depth: 1, several_gpus, ..Self::default() }
    }

    pub fn lines(&mut self, text: &str) {
        // Compilers end a line at a lone carriage return too.
        if text.contains('\r') {
            return self.lines(&text.replace("\r\n", "\n").replace('\r', "\n"));
        }
        for line in text.lines() {
            let mut indented = String::with_capacity(INDENT.len() * self.depth + line.len());
            (0..self.depth).for_each(|_| indented += INDENT);
            self.lines.push((indented + line, self.step));
        }
    }

    /// A call, broken between its arguments wherever it would grow too wide.
    pub fn call(&mut self, call: &str) {
        let mut line = String::new();
        let (launch, rest) = call.split_at(call.find(">>>(").map_or(0, |start| start + 4));
        for part in std::iter::once(launch).chain(rest.split_inclusive(", ")) {
            if !line.is_empty() && 4 * self.depth + line.len() + part.trim_end().len() > WIDTH {
                self.lines(line.trim_end());
                line = " ".repeat(4);
            }
            line += part;
        }
        self.lines(&line);
    }

    /// The place of the next line, for [`Self::insert_at`].
    pub fn mark(&self) -> usize {
        self.lines.len()
    }

    pub fn text_since(&self, mark: usize) -> String {
        self.lines[mark..].iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }

    pub fn insert_at<'a>(&mut self, mark: usize, lines: impl Iterator<Item = &'a str>) {
        let indent = INDENT.repeat(self.depth);
        let step = self.step;
        self.lines.splice(mark..mark, lines.map(|line| (format!("{indent}{line}"), step)));
    }

    /// Drops whatever could end the comment or join the next line to it, as it may hold a user's words.
    pub fn comment(&mut self, text: &str) {
        let is_safe = |c: &char| c.is_alphanumeric() || " .,:;()'-“”".contains(*c);
        let text: String = text.chars().filter(is_safe).collect();
        emit!(self, "// {}", text.replace(['“', '”'], "\""));
    }

    pub fn blank(&mut self) {
        if self.lines.last().is_some_and(|(line, _)| !line.is_empty()) {
            self.lines.push((String::new(), None));
        }
    }

    /// Starts a block after `head`, which may be empty.
    pub fn open(&mut self, head: &str) {
        self.lines(format!("{head} {{").trim_start());
        self.depth += 1;
        self.gpu = None;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.gpu = None;
        self.lines("}");
    }

    pub fn use_gpu(&mut self, gpu: impl Display) {
        let gpu = Some(gpu.to_string());
        if self.several_gpus && self.gpu != gpu {
            self.gpu = gpu;
            emit!(self, "cudaSetDevice({});", self.gpu.as_deref().unwrap_or_default());
        }
    }

    /// Adds another writer's lines as a paragraph.
    pub fn append(&mut self, other: Self) {
        if !other.lines.is_empty() {
            self.lines.extend(other.lines);
            self.blank();
        }
    }

    pub fn finish(self) -> (String, Vec<Option<StepId>>) {
        (self.text_since(0), self.lines.iter().map(|(_, step)| *step).collect())
    }
}
