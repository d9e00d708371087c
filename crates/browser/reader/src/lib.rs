//! One capture as web/capture.ts drives it. This module is loaded only when a capture is opened.

mod source;

use js_sys::{Function, Uint8Array};
use source::{BrowserSqlite, File, Source};
use std::sync::Arc;
use streamlanes_changes::what_if::{Change, Gain, Plan};
use streamlanes_engine::{Prediction, Subject};
use streamlanes_import::{Capture, Rebuilt};
use streamlanes_model::Time;
use streamlanes_model::capture::Summary;
use streamlanes_protocol::capture::{CaptureNews, CaptureQuestion, Predicted};
use streamlanes_protocol::{JobId, News, Reply};
use streamlanes_scenario::{Document, file};
use wasm_bindgen::prelude::*;

/// A capture with more operations opens on one step, so that a change is answered at once.
const MOST_AT_FIRST: usize = 20_000;

#[wasm_bindgen]
pub struct Reader {
    send: Function,
    capture: Option<Capture>,
    part: Option<Part>,
}

/// The step that was last asked about.
struct Part {
    step: Option<u32>,
    subject: Subject,
    summary: Summary,
    search: Option<GainSearch>,
}

struct GainSearch {
    before: Time,
    untried: std::vec::IntoIter<Vec<Change>>,
    gains: Vec<Gain>,
}

fn send(to: &Function, id: JobId, news: News) {
    Reply { id, news }.send(|message| {
        to.call1(&JsValue::NULL, &Uint8Array::from(message)).expect_throw("posting a message to the page");
    });
}

#[wasm_bindgen]
impl Reader {
    /// `send` takes an encoded [`Reply`].
    #[wasm_bindgen(constructor)]
    pub fn new(send: Function) -> Self {
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self { send, capture: None, part: None }
    }

    pub fn open(&mut self, source: &Source) {
        let file = File::new(source, |part| self.tell(0, CaptureNews::Reading(part)));
        match streamlanes_import::read(file, &mut BrowserSqlite(source)) {
            Err(error) => self.tell(0, CaptureNews::Refused(error.to_string())),
            Ok(capture) => {
                let steps = capture.steps();
                let is_large = capture.operation_count() > MOST_AT_FIRST && !steps.is_empty();
                let step = is_large.then_some(steps.len() as u32 / 2);
                self.tell(0, CaptureNews::Opened { steps, step });
                self.capture = Some(capture);
                self.answer(&CaptureQuestion { id: 0, step, plan: Plan::default() });
            }
        }
    }

    /// Takes a [`CaptureQuestion`] as JSON.
    pub fn receive(&mut self, question: &str) -> Result<(), JsError> {
        self.answer(&serde_json::from_str(question)?);
        Ok(())
    }

    /// Tries one more change for the list of gains, and says whether there is more to do.
    pub fn work(&mut self) -> bool {
        let Some(Part { step, subject, search: under_way @ Some(_), .. }) = &mut self.part else {
            return false;
        };
        if let Some(search) = under_way
            && let Some(changes) = search.untried.next()
        {
            subject.add_gain(&Plan::of(&changes), search.before, &mut search.gains);
            return true;
        }
        let gains = under_way.take().map(|search| search.gains).unwrap_or_default();
        send(&self.send, 0, News::Capture(CaptureNews::Gains { step: *step, gains }));
        false
    }

    fn tell(&self, id: JobId, news: CaptureNews) {
        send(&self.send, id, News::Capture(news));
    }

    fn answer(&mut self, &CaptureQuestion { id, step, ref plan }: &CaptureQuestion) {
        let Some(capture) = &self.capture else { return };
        self.part.take_if(|part| part.step != step);
        // The first question about a step has no changes.
        let is_replay = self.part.is_none();
        let part = self.part.get_or_insert_with(|| {
            let Rebuilt { workload, profile, summary } = capture.rebuild(step.map(|step| step as usize));
            Part {
                step,
                subject: Subject::of_capture(workload, profile, summary.format),
                summary,
                search: None,
            }
        });
        let Prediction { analysis, idle } = match part.subject.predict(plan) {
            Ok(prediction) => prediction,
            Err(error) => return self.tell(id, CaptureNews::Refused(error.to_string())),
        };
        send(&self.send, id, News::Capture(CaptureNews::Total(analysis.trace.total())));
        if is_replay {
            let untried = part.subject.candidates(&analysis.trace).into_iter();
            part.search = Some(GainSearch { before: analysis.trace.total(), untried, gains: Vec::new() });
        }
        let predicted = Predicted {
            summary: part.summary.clone(),
            profile: analysis.profile().clone(),
            language: part.subject.language(),
            idle,
            scenario: Document::from_capture(&analysis.trace, analysis.profile())
                .map(|it| file::write(&it))
                .map_err(|error| error.to_string()),
        };
        self.tell(id, CaptureNews::Predicted(Box::new(predicted)));
        // The page lays it out by streams itself, if it is asked to.
        let assessment = analysis.assess(true, &[Default::default()]);
        let trace = Box::new(Arc::unwrap_or_clone(analysis.trace));
        send(&self.send, id, News::Shown { trace, assessment, is_last: true });
    }
}
