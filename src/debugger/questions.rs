//! Puts questions about values and steps to a worker, one at a time.

use crate::{side_runner::SideRunner, state::State, widgets::button};
use leptos::prelude::*;
use std::collections::VecDeque;
use streamlanes_debugging::{Answer, Question};
use streamlanes_protocol::{News, Request};

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Values,
    Writers,
    Step,
}

struct Waiting {
    topic: Topic,
    question: Box<dyn FnOnce() -> Question>,
    done: Box<dyn FnOnce(Answer)>,
}

#[derive(Clone, Copy)]
pub struct Questions {
    state: State,
    runner: SideRunner,
    waiting: StoredValue<VecDeque<Waiting>, LocalStorage>,
    /// That of the question which is being answered.
    topic: RwSignal<Option<Topic>>,
}

impl Questions {
    pub fn new(state: State) -> Self {
        let questions = Self {
            state,
            runner: SideRunner::new(),
            waiting: StoredValue::new_local(VecDeque::new()),
            topic: RwSignal::new(None),
        };
        Effect::watch(move || state.job.track(), move |_, _, _| questions.cancel(), false);
        // The worker holds the memory of its last runs.
        state.on_open(move || {
            questions.cancel();
            questions.runner.cancel();
        });
        questions
    }

    /// The question is made when its turn has come.
    pub fn ask(
        self,
        topic: Topic,
        question: impl FnOnce() -> Question + 'static,
        done: impl FnOnce(Answer) + 'static,
    ) {
        self.waiting.write_value().push_back(Waiting {
            topic,
            question: Box::new(question),
            done: Box::new(done),
        });
        if self.topic.get_untracked().is_none() {
            self.send_next();
        }
    }

    /// Drops the questions on a topic that are still waiting.
    pub fn skip(self, topic: Topic) {
        self.waiting.write_value().retain(|waiting| waiting.topic != topic);
    }

    /// As [`Self::skip`], and ends the one under way too, which may never end by itself.
    pub fn withdraw(self, topic: Topic) {
        self.skip(topic);
        if self.topic.get_untracked() == Some(topic) {
            self.runner.cancel();
            self.send_next();
        }
    }

    fn cancel(self) {
        self.waiting.write_value().clear();
        self.topic.get_untracked().into_iter().for_each(|topic| self.withdraw(topic));
    }

    pub fn is_busy(self) -> bool {
        self.topic.read().is_some()
    }

    fn send_next(self) {
        let next = self.waiting.write_value().pop_front();
        self.topic.set(next.as_ref().map(|next| next.topic));
        let Some(Waiting { question, done, .. }) = next else { return };
        let job = Box::new((*self.state.job.get_untracked()).clone());
        let question = question();
        self.runner.ask(
            |id| Request::Debug { id, job, question },
            move |news| {
                match news {
                    Ok(News::Debugged(answer)) => done(*answer),
                    Ok(_) => self.state.complain("This program cannot be compiled for stepping."),
                    Err(reason) => self.state.complain(reason),
                }
                self.send_next();
            },
        );
    }

    /// Shows itself once an answer has taken long enough to be noticed.
    pub fn progress(self) -> AnyView {
        let is_busy = Memo::new(move |_| self.is_busy());
        let strip = move || {
            view! { <p class="running-again hint">"Running it again…"{button("link", "Cancel", move || self.cancel())}</p> }
        };
        (move || is_busy.get().then(strip)).into_any()
    }
}
