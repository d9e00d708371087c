//! Questions about values and steps.

use crate::{Engine, SLICE, STEP_FUEL, Task};
use js_sys::Date;
use streamlanes_debugging::Question;
use streamlanes_engine::{Answering, Debugger};
use streamlanes_model::Job;
use streamlanes_protocol::{JobId, News};

impl Engine {
    pub(crate) fn begin_debugging(&mut self, id: JobId, job: &Job, question: Question) {
        self.id = id;
        self.task = None;
        let known = self.debugger.take().filter(|debugger| debugger.job() == job);
        match known.map_or_else(|| Debugger::new(job), Ok) {
            Ok(debugger) => self.task = Some(Task::Debugging(debugger.ask(question))),
            Err(diagnostics) => self.reply(News::Refused(diagnostics)),
        }
    }

    /// Works for one slice, and says whether there is more to do.
    pub(crate) fn debug(&mut self, mut answering: Answering) -> bool {
        let slice_end = Date::now() + SLICE;
        while Date::now() < slice_end {
            if let Some((debugger, answer)) = answering.step(STEP_FUEL) {
                self.debugger = Some(debugger);
                self.reply(answer.map_or_else(News::Refused, |answer| News::Debugged(Box::new(answer))));
                return false;
            }
        }
        self.task = Some(Task::Debugging(answering));
        true
    }
}
