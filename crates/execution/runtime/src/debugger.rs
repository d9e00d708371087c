//! Answers questions about a job's values and steps. A run repeats exactly, so nothing is recorded in
//! advance: the job runs again, and only what a question is about is looked at.

mod allowance;
mod catalogue;
mod goal;
mod host_steps;
mod instrument;
mod lines;
mod pacing;
mod picture;
mod playback;
mod programs;
mod reference;
mod text;
mod thread_log;
mod thread_steps;
mod values;
mod variables;
mod writers;

use allowance::Allowance;
use playback::{Playback, Playbacks};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use streamlanes_debugging::{Answer, Question, Subject};
use streamlanes_model::{Diagnostic, Job};

/// The error is the compiler's.
type Outcome<T> = Result<T, Vec<Diagnostic>>;

/// It keeps the runs of its last answers, since the next question is often about the same moment or a later one.
pub struct Debugger {
    playbacks: Playbacks,
    allowance: Allowance,
    at_time: Option<Playback>,
    at_step: Option<Playback>,
    thread: Option<thread_steps::Followed>,
}

/// A question that is being answered, in steps so that its caller can stop it.
pub struct Answering {
    allowance: Allowance,
    work: Pin<Box<dyn Future<Output = (Debugger, Outcome<Answer>)>>>,
}

impl Debugger {
    pub fn new(job: &Job) -> Outcome<Self> {
        let playbacks = Playbacks::new(job)?;
        let allowance = Allowance::default();
        Ok(Self { playbacks, allowance, at_time: None, at_step: None, thread: None })
    }

    pub fn job(&self) -> &Job {
        self.playbacks.programs.job()
    }

    pub fn ask(mut self, question: Question) -> Answering {
        let allowance = self.allowance.clone();
        let work = async move {
            let answer = self.answer(question).await;
            (self, answer)
        };
        Answering { allowance, work: Box::pin(work) }
    }

    async fn answer(&mut self, question: Question) -> Outcome<Answer> {
        Ok(match question {
            Question::Values(view, moment) => Answer::Values(self.values(&view, moment).await?),
            Question::Writers(range, moment) => Answer::Writers(self.writers(range, moment).await?),
            Question::Step(Subject::Host, wanted) => Answer::Step(self.step_host(&wanted).await?),
            Question::Step(Subject::Thread(thread), wanted) => {
                Answer::Step(self.step_thread(thread, &wanted).await?)
            }
        })
    }
}

impl Answering {
    /// Does about `fuel` nanoseconds of real work. With the answer comes the debugger, for the next question.
    pub fn step(&mut self, fuel: u64) -> Option<(Debugger, Outcome<Answer>)> {
        self.allowance.grant(fuel);
        match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(answered) => Some(answered),
            Poll::Pending => None,
        }
    }
}
