//! Saying who waits where, once nothing can go on.

use super::Next;
use crate::machine::Machine;
use streamlanes_model::{Finding, Severity};

impl Machine {
    pub fn report_deadlock(&mut self) {
        let mut sentences = vec!["Nothing can go on.".to_string()];
        let (mut frames, mut stacks, mut operations) = (Vec::new(), Vec::new(), Vec::new());
        for (&id, kernel) in &self.kernels {
            let operation = self.scheduler.operation(id);
            sentences
                .push(format!("The kernel {} waits for memory that nothing will change.", operation.label));
            frames.extend(kernel.waiting_at().iter().flat_map(|&at| self.user_frames(&[at])));
            stacks.push(operation.stack);
            operations.push(id);
        }
        for thread in self.host.live.values() {
            let who = if thread.host_function.is_some() { "A host function" } else { "The host" };
            sentences.push(match &thread.next {
                Next::Blocked(call) => format!("{who} is blocked in {}.", call.name()),
                _ => format!("{who} polls for something that will not happen."),
            });
            frames.extend(self.user_frames(&thread.code.stack()));
        }
        sentences.dedup();
        stacks.insert(0, self.recorder.stack(self.executable.program(), &frames));
        let finding = Finding {
            kind: "deadlock".into(),
            severity: Severity::Error,
            message: sentences.join(" "),
            locations: self.recorder.locations(&stacks),
            operations,
            time: self.now(),
        };
        self.recorder.add_finding(finding);
    }
}
