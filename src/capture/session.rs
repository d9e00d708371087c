//! The open capture, and the worker that holds it.
//!
//! A capture is too large to store, so the document beneath it is its timeline as a scenario. That is what
//! a reload comes back to, and it tells the other panes which GPU they show.

use crate::{compare::Comparison, connection::Connection, state::State, storage::Documents, widgets::fetch};
use js_sys::{Array, Uint8Array};
use leptos::{prelude::*, task::spawn_local};
use std::sync::Arc;
use streamlanes_analysis::Assessment;
use streamlanes_changes::what_if::{Gain, Plan};
use streamlanes_model::capture::{HEAD_BYTES, RecordedStep, is_capture};
use streamlanes_model::{Settings, Time, Trace};
use streamlanes_protocol::capture::{CaptureNews, CaptureQuestion, Predicted};
use streamlanes_protocol::{JobId, News, Reply};
use streamlanes_scenario::{Content, Document, Scenario, file};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

const WORKER_URL: &str = "assets/capture.js";
const EXAMPLE_URL: &str = "assets/training.capture";
const EXAMPLE_NAME: &str = "training.json.gz";

/// What the timeline shows of a capture.
pub struct Replay {
    pub trace: Arc<Trace>,
    pub assessment: Arc<Assessment>,
    pub predicted: Predicted,
}

impl Replay {
    /// What is shown, changes and all.
    pub fn scenario(&self) -> Result<Document, String> {
        let text = self
            .predicted
            .scenario
            .as_ref()
            .map_err(|reason| format!("{reason} Pick a single step, or record less."))?;
        file::read(text).map_err(|error| error.to_string())
    }
}

#[derive(Clone, PartialEq)]
pub struct Opened {
    pub name: String,
    pub steps: Vec<RecordedStep>,
}

/// In the context.
#[derive(Clone, Copy)]
pub struct Captures {
    pub(super) state: State,
    documents: Documents,
    comparison: Comparison,
    /// The name of the file that is being read, and the part of it that has been.
    pub(super) reading: RwSignal<Option<(String, f32)>>,
    pub(super) opened: RwSignal<Option<Arc<Opened>>>,
    pub(super) step: RwSignal<Option<u32>>,
    pub(super) plan: RwSignal<Plan>,
    /// The step's trace with no change.
    pub(super) baseline: RwSignal<Option<Arc<Trace>>>,
    /// `None` until they have been simulated.
    pub(super) gains: RwSignal<Option<Vec<Gain>>>,
    /// With the changes of `plan`. It comes ahead of their timeline.
    pub(super) total: RwSignal<Option<Time>>,
    pub(super) is_waiting: RwSignal<bool>,
    link: StoredValue<Link, LocalStorage>,
}

#[derive(Default)]
struct Link {
    /// A capture stays open until the next has been read, so that a bad file loses nothing.
    current: Option<Connection>,
    incoming: Option<Connection>,
    /// Numbers the files. The worker of `current` has the number `current_file`.
    last_file: u32,
    current_file: u32,
    question: JobId,
    /// These come ahead of the trace that they belong to.
    steps: Option<(Vec<RecordedStep>, Option<u32>)>,
    predicted: Option<Predicted>,
    /// The document that was opened for the capture, and whether that is happening now.
    beneath: Option<Arc<Document>>,
    is_opening: bool,
}

impl Captures {
    pub fn start(documents: Documents, comparison: Comparison) -> Self {
        let state = documents.state;
        let captures = Self {
            state,
            documents,
            comparison,
            reading: RwSignal::default(),
            opened: RwSignal::default(),
            step: RwSignal::default(),
            plan: RwSignal::default(),
            baseline: RwSignal::default(),
            gains: RwSignal::default(),
            total: RwSignal::default(),
            is_waiting: RwSignal::default(),
            link: StoredValue::new_local(Link::default()),
        };
        state.on_open(move || {
            if !captures.link.read_value().is_opening {
                captures.stop_reading();
                captures.close();
            }
        });
        Effect::new(move || {
            let document = state.document.get();
            if captures.link.read_value().beneath.as_ref().is_some_and(|beneath| *beneath != document) {
                captures.close();
            }
        });
        captures
    }

    /// Says whether the files were meant as a capture. They are then opened, or refused.
    pub async fn takes(self, files: &[File]) -> Result<bool, String> {
        for file in files {
            let head = file.slice_with_i32_and_i32(0, HEAD_BYTES as i32).map(|head| head.array_buffer());
            let Ok(head) = head else { continue };
            let Ok(head) = JsFuture::from(head).await else { continue };
            if !is_capture(&file.name(), &Uint8Array::new(&head).to_vec()) {
                continue;
            }
            if files.len() > 1 {
                return Err(format!("{} is a capture; open it by itself.", file.name()));
            }
            self.open(file);
            return Ok(true);
        }
        Ok(false)
    }

    pub(super) fn open_example(self) {
        spawn_local(async move {
            let parts = fetch(EXAMPLE_URL).await.map(|bytes| Array::of1(&Uint8Array::from(&bytes[..])));
            match parts.and_then(|parts| File::new_with_u8_array_sequence(&parts, EXAMPLE_NAME).ok()) {
                Some(file) => self.open(&file),
                None => self.state.complain("The example could not be loaded. Check the connection."),
            }
        });
    }

    fn open(self, file: &File) {
        let number = self.link.read_value().last_file + 1;
        let connection = Connection::open_script(WORKER_URL, move |reply| self.receive(number, reply));
        let Ok(connection) = connection.and_then(|it| it.post_value(file).map(|()| it)) else {
            return self.state.complain("This browser would not start a Web Worker to read the capture.");
        };
        self.link.update_value(|link| (link.last_file, link.incoming) = (number, Some(connection)));
        self.state.notice.set(None);
        self.reading.set(Some((file.name(), 0.0)));
    }

    pub(super) fn stop_reading(self) {
        self.link.write_value().incoming = None;
        self.reading.set(None);
    }

    fn close(self) {
        self.link.update_value(|link| (link.current, link.beneath) = (None, None));
        if self.opened.read_untracked().is_some() {
            self.state.capture.set(None);
            self.opened.set(None);
            self.baseline.set(None);
            self.comparison.with_recording(None);
        }
    }

    pub(super) fn pick_step(self, step: Option<u32>) {
        self.step.set(step);
        self.baseline.set(None);
        self.gains.set(None);
        self.ask(Plan::default());
    }

    /// Changes wait until the step's own replay has come, since they are shown against it.
    pub(super) fn change(self, edit: impl FnOnce(&mut Plan)) {
        let mut plan = self.plan.get_untracked();
        if self.baseline.read_untracked().is_some() {
            edit(&mut plan);
        }
        self.ask(plan);
    }

    fn is_changed(self) -> bool {
        self.plan.with_untracked(|plan| !plan.changes.is_empty() || plan.link.is_some())
    }

    fn ask(self, plan: Plan) {
        self.plan.set(plan.clone());
        self.is_waiting.set(true);
        let mut link = self.link.write_value();
        link.question += 1;
        let question = CaptureQuestion { id: link.question, step: self.step.get_untracked(), plan };
        let text = serde_json::to_string(&question).expect("a question has only plain data");
        link.current.iter().for_each(|worker| _ = worker.post_value(&text.as_str().into()));
    }

    pub(super) fn open_in_builder(self) {
        match self.state.capture.get_untracked().map(|replay| replay.scenario()) {
            Some(Ok(document)) => {
                self.documents.open(document);
                self.state.say(
                    "Kernels keep their length, but compute nothing. Copies take the capture's usual speed.",
                );
            }
            Some(Err(reason)) => self.state.complain(reason),
            None => {}
        }
    }

    fn receive(self, file: u32, reply: Result<Reply, String>) {
        let is_incoming = file != self.link.read_value().current_file;
        let news = match reply {
            Ok(Reply { news: News::Capture(CaptureNews::Gains { step, gains }), .. }) => {
                return self
                    .gains
                    .update(|shown| *shown = (step == self.step.get_untracked()).then_some(gains));
            }
            Ok(reply) if !is_incoming && reply.id != self.link.read_value().question => return,
            Ok(reply) => reply.news,
            Err(reason) => return self.fail(is_incoming, &reason),
        };
        match news {
            News::Capture(CaptureNews::Reading(part)) => {
                self.reading.update(|reading| reading.iter_mut().for_each(|reading| reading.1 = part))
            }
            News::Capture(CaptureNews::Refused(reason)) => self.fail(is_incoming, &reason),
            News::Capture(CaptureNews::Opened { steps, step }) => {
                self.link.write_value().steps = Some((steps, step))
            }
            News::Capture(CaptureNews::Total(total)) if !is_incoming => {
                self.total.set(Some(total).filter(|_| self.is_changed()))
            }
            News::Capture(CaptureNews::Predicted(predicted)) => {
                self.link.write_value().predicted = Some(*predicted)
            }
            News::Shown { trace, assessment, .. } => {
                let Some(predicted) = self.link.write_value().predicted.take() else { return };
                if is_incoming {
                    self.take_over(file);
                }
                self.show(
                    Replay { trace: trace.into(), assessment: assessment.into(), predicted },
                    is_incoming,
                );
            }
            _ => {}
        }
    }

    fn fail(self, is_incoming: bool, reason: &str) {
        match self.reading.get_untracked().filter(|_| is_incoming) {
            Some((name, _)) => {
                self.state.complain(format!("{name}: {reason}. Nothing was opened."));
                self.stop_reading();
            }
            None => {
                self.state.complain(format!("That could not be predicted: {reason}."));
                self.is_waiting.set(false);
            }
        }
    }

    fn take_over(self, file: u32) {
        let (steps, step) = {
            let mut link = self.link.write_value();
            link.current = link.incoming.take();
            link.current_file = file;
            link.question = 0;
            link.steps.take().unwrap_or_default()
        };
        let (name, _) = self.reading.write().take().unwrap_or_default();
        self.opened.set(Some(Arc::new(Opened { name, steps })));
        self.step.set(step);
        self.plan.set(Plan::default());
        self.total.set(None);
        self.baseline.set(None);
        self.gains.set(None);
    }

    fn show(self, replay: Replay, is_new_file: bool) {
        if self.baseline.read_untracked().is_none() {
            self.baseline.set(Some(replay.trace.clone()));
            self.put_beneath(&replay, is_new_file);
        }
        self.comparison.with_recording(self.baseline.get_untracked().filter(|_| self.is_changed()));
        self.state.capture.set(Some(Arc::new(replay)));
        self.is_waiting.set(false);
    }

    /// A new file gets a history entry of its own, so that Back returns to the earlier work.
    fn put_beneath(self, replay: &Replay, is_new_file: bool) {
        let document = replay.scenario().unwrap_or_else(|_| Document {
            title: "Capture".into(),
            settings: Settings {
                custom: Some(Box::new(replay.predicted.profile.clone())),
                ..Settings::default()
            },
            content: Content::Scenario(Scenario::default()),
        });
        self.link.write_value().is_opening = true;
        if is_new_file {
            self.documents.open(document);
        } else {
            self.documents.settle(None, document);
        }
        let beneath = self.state.document.get_untracked();
        self.link.update_value(|link| (link.is_opening, link.beneath) = (false, Some(beneath)));
    }
}
