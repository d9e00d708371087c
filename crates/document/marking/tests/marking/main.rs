mod course;
mod rules;

use streamlanes_lessons::{Course, Lesson, Mark, Work};
use streamlanes_marking::Examiner;
use streamlanes_scenario::Document;

/// The compiler recurses further than a test thread's stack allows.
fn with_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(streamlanes_engine::STACK_BYTES).spawn(test).unwrap();
    if let Err(panic) = thread.join() {
        std::panic::resume_unwind(panic);
    }
}

fn lesson(id: &str) -> Lesson {
    Course::built_in().unwrap().lesson(id).unwrap().clone()
}

fn mark(lesson: &Lesson, document: Document) -> Mark {
    Examiner::new(lesson).unwrap().mark("", &Work::Document(document.into()))
}
