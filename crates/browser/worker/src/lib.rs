//! The engine as web/worker.ts drives it: one run at a time, a slice of it for each call.

mod debugging;
mod inquiry;
mod linker;
mod marking;

use inquiry::{Kept, Outcome, Search};
use js_sys::{Array, Date, Function, Uint8Array};
use streamlanes_engine::{Answering, Debugger, Effort, Run, explain};
use streamlanes_model::Job;
use streamlanes_protocol::{Inquiry, JobId, News, Reply, Request};
use streamlanes_scenario::examples;
use wasm_bindgen::prelude::*;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static HEAP: streamlanes_heap::Heap = streamlanes_heap::Heap::new();

/// About two milliseconds of work, between looks at the clock.
const STEP_FUEL: u64 = 2_000_000;
// These three are milliseconds of real time.
const SLICE: f64 = 15.0;
const PROGRESS_INTERVAL: f64 = 100.0;
const SNAPSHOT_INTERVAL: f64 = 600.0;
/// Snapshots grow with the run, so they are spaced to take one part in this many of the time.
const SNAPSHOT_SPACING: f64 = 20.0;
const STOPPED: &str = "you pressed Stop";

enum Task {
    /// Not compiled until the next slice, by when a newer job may have replaced it.
    Waiting(Box<Job>, Effort),
    Running {
        run: Box<Run>,
        progress_due: f64,
        snapshot_due: f64,
    },
    Asked(Box<Job>, Box<Inquiry>),
    Searching(Box<Search>),
    Debugging(Answering),
}

/// A call's arguments go on the browser's stack, and too many of them are an error that can be caught.
fn stack_has_space() -> bool {
    const ARGUMENTS: u32 = 8192;
    thread_local!(static PROBE: (Function, Array) = {
        let does_nothing = js_sys::Object::get_prototype_of(&Array::new().constructor());
        (does_nothing.unchecked_into(), Array::new_with_length(ARGUMENTS).fill(&0.into(), 0, ARGUMENTS))
    });
    PROBE.with(|(function, arguments)| function.apply(&JsValue::NULL, arguments).is_ok())
}

#[wasm_bindgen]
pub struct Engine {
    send: Function,
    id: JobId,
    task: Option<Task>,
    /// The run is for the page's own timeline.
    is_shown: bool,
    kept: Option<Kept>,
    debugger: Option<Debugger>,
}

#[wasm_bindgen]
impl Engine {
    /// `send` takes an encoded [`Reply`]; `died` takes the message of a panic.
    #[wasm_bindgen(constructor)]
    pub fn new(send: Function, died: Function) -> Self {
        thread_local!(static DIED: std::cell::OnceCell<Function> = const { std::cell::OnceCell::new() });
        DIED.with(|cell| _ = cell.set(died));
        std::panic::set_hook(Box::new(|panic| {
            DIED.with(|cell| cell.get().map(|died| died.call1(&JsValue::NULL, &panic.to_string().into())));
        }));
        streamlanes_engine::set_stack_probe(stack_has_space);
        linker::generate_code(linker::Generate::WhenHot);
        Self { send, id: 0, task: None, is_shown: false, kept: None, debugger: None }
    }

    /// Takes an encoded [`Request`].
    pub fn receive(&mut self, request: &str) -> Result<(), JsError> {
        match Request::decode(request)? {
            Request::Run { id, job, compute_everything } => {
                self.accept(id, job, false, compute_everything);
                self.reply(News::Accepted);
            }
            Request::Show { id, job, compute_everything, is_short } => {
                self.accept(id, job, true, compute_everything);
                if !is_short {
                    self.reply(News::Accepted);
                }
            }
            Request::Inquire { id, job, inquiry } => {
                (self.id, self.task) = (id, Some(Task::Asked(job, inquiry)))
            }
            Request::Debug { id, job, question } => self.begin_debugging(id, &job, question),
            Request::Key { id, lesson } => {
                self.id = id;
                self.task = None;
                self.reply(marking::key(&lesson));
            }
            Request::Mark { id, lesson, answers } => {
                self.id = id;
                self.task = None;
                self.reply(marking::marks(&lesson, &answers));
            }
            Request::Stop => {
                self.compile();
                match self.task.take() {
                    Some(Task::Running { mut run, .. }) => {
                        run.stop(STOPPED);
                        self.finish(*run);
                    }
                    Some(Task::Searching(mut search)) => {
                        search.stop(STOPPED);
                        self.task = Some(Task::Searching(search));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Takes the example that a first visit shows as its job. The build keeps the last reply.
    pub fn receive_opening(&mut self) {
        self.accept(0, Box::new(examples()[0].document.job()), true, false);
    }

    /// Works for one slice, and says whether there is more to do.
    pub fn work(&mut self) -> bool {
        self.compile();
        if let Some(Task::Searching(search)) = self.task.take_if(|task| matches!(task, Task::Searching(_))) {
            return self.search(search);
        }
        if let Some(Task::Debugging(answering)) = self.task.take_if(|task| matches!(task, Task::Debugging(_)))
        {
            return self.debug(answering);
        }
        let Some(Task::Running { mut run, mut progress_due, mut snapshot_due }) = self.task.take() else {
            return false;
        };
        let slice_end = Date::now() + SLICE;
        while Date::now() < slice_end {
            if run.step(STEP_FUEL) {
                self.finish(*run);
                return false;
            }
        }
        let now = Date::now();
        if now >= progress_due {
            self.reply(News::Progress(run.progress()));
            progress_due = now + PROGRESS_INTERVAL;
        }
        if self.is_shown && now >= snapshot_due {
            self.reply(shown(&run, false));
            snapshot_due = now + SNAPSHOT_INTERVAL.max((Date::now() - now) * SNAPSHOT_SPACING);
        }
        self.task = Some(Task::Running { run, progress_due, snapshot_due });
        true
    }

    fn accept(&mut self, id: JobId, job: Box<Job>, is_shown: bool, compute_everything: bool) {
        self.id = id;
        let effort = if is_shown && !compute_everything { Effort::Quick } else { effort(compute_everything) };
        self.task = Some(Task::Waiting(job, effort));
        self.is_shown = is_shown;
    }

    fn finish(&self, run: Run) {
        self.reply(if self.is_shown { shown(&run, true) } else { News::Finished(Box::new(run.finish())) });
    }

    fn search(&mut self, mut search: Box<Search>) -> bool {
        let slice_end = Date::now() + SLICE;
        while Date::now() < slice_end {
            match search.step(STEP_FUEL) {
                Outcome::Searching(rest) => search = rest,
                Outcome::Answered(answer, kept) => {
                    self.kept = kept;
                    self.reply(News::Answer(answer));
                    return false;
                }
            }
        }
        self.task = Some(Task::Searching(search));
        true
    }

    fn compile(&mut self) {
        if let Some(Task::Asked(job, inquiry)) = self.task.take_if(|task| matches!(task, Task::Asked(..))) {
            match Search::new(&job, *inquiry, self.kept.take()) {
                Ok(search) => self.task = Some(Task::Searching(Box::new(search))),
                Err(diagnostics) => self.reply(News::Refused(diagnostics)),
            }
        }
        let Some(Task::Waiting(job, effort)) = &self.task else { return };
        self.task = match Run::new(job, *effort) {
            Ok(run) => {
                let now = Date::now();
                Some(Task::Running {
                    run: Box::new(run),
                    progress_due: now,
                    snapshot_due: now + SNAPSHOT_INTERVAL,
                })
            }
            Err(diagnostics) => {
                self.reply(News::Refused(diagnostics));
                None
            }
        };
    }

    fn reply(&self, news: News) {
        Reply { id: self.id, news }.send(|message| {
            let bytes = Uint8Array::from(message);
            self.send.call1(&JsValue::NULL, &bytes).expect_throw("posting a message to the page");
        });
    }
}

fn shown(run: &Run, is_last: bool) -> News {
    let (trace, assessment) = explain(run, is_last);
    News::Shown { trace: Box::new(trace), assessment, is_last }
}

fn effort(compute_everything: bool) -> Effort {
    if compute_everything { Effort::Full } else { Effort::Automatic }
}
