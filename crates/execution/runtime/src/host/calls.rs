//! The life of a call: it pays its cost, runs its handler, may wait, and returns.

use super::{HostThreads, Next};
use crate::api::{after_synchronizing, blame};
use crate::call::{Call, Class, Entry, Error, Handler, require};
use crate::faults::report_fault;
use crate::frames::user_frames;
use crate::guide::Guide;
use crate::journal::Agent;
use crate::machine::{MAX_OPERATIONS, Machine};
use streamlanes_driver::Driver;
use streamlanes_model::workload::{self, Dependence};
use streamlanes_model::{CallKind, Ending, Fact, OperationId};
use streamlanes_vm::Fault;

/// Destroyed ones count too, since a handle is never used twice.
const MAX_HANDLES: usize = 1_000_000;
const CALL_FUEL: u64 = 500;

impl Machine {
    pub(super) fn begin_call(&mut self, key: u32, entry: &'static Entry, arguments: Vec<u64>) {
        let thread = self.host.thread(key);
        let id = thread.id;
        let agent = thread.agent();
        let device = thread.device;
        let is_drawn = thread.lane().is_some() && entry.class.kind().is_some();
        let stack = thread.code.stack();
        let frames = user_frames(self.executable.program(), &stack);
        let stack = self.recorder.stack(self.executable.program(), &frames);
        let (timing, time) = self.driver.begin_call(id, entry.head(stack), is_drawn);
        let call = Call {
            entry,
            arguments,
            key,
            thread: id,
            agent,
            device,
            frames,
            stack,
            timing,
            value: 0,
            asleep: None,
            then: None,
        };
        self.fuel.used += CALL_FUEL;
        self.host.schedule(key, Some(time), Next::Handler(Box::new(call), Self::admit));
    }

    /// Applies the rules common to all CUDA calls, and then the call's own.
    fn admit(&mut self, call: &mut Call) -> Result<(), Error> {
        let class = call.entry.class;
        if class == Class::Property {
            self.driver.depends_on(Dependence::Gpu);
        }
        if class.needs_context() {
            if let Some(function) = self.host.caller(call).host_function {
                self.recorder.report(
                    Fact::CallInCallback { call: call.name().into() },
                    call.stack,
                    Some(function),
                    &self.driver,
                );
                return Err(Error::NotPermitted);
            }
            self.cuda.sticky_error.filter(|_| class != Class::Reset).map_or(Ok(()), Err)?;
            require(self.cuda.visible_gpus(&self.library, &self.driver) > 0, Error::NoDevice)?;
            self.cuda.start(&self.library, &mut self.driver);
            self.cuda.note_library(call, &mut self.recorder);
        }
        (call.entry.handler)(self, call)
    }

    pub(super) fn run_handler(&mut self, mut call: Box<Call>, handler: Handler) {
        if let Err(error) = handler(self, &mut call) {
            call.value = error as u64;
            if error != Error::NotReady && call.entry.class.is_cuda() {
                let blame = blame(self, &call, error);
                // An error that is left over from a kernel has its own finding.
                if self.cuda.sticky_error != Some(error) {
                    self.host.failures.note_refusal(&call, error, blame, self.driver.now());
                }
                self.host.caller(&call).last_error = Some(error);
            }
        }
        self.call_handled(&call);
        if let Some(fault) = self.host.overrun.take() {
            report_fault(
                self,
                &Fault { stack: call.frames.iter().take(1).copied().collect(), ..fault },
                None,
            );
        }
        if self.driver.operation_count() > MAX_OPERATIONS {
            self.end_at_operation_limit();
        } else if self.cuda.handles_made() > MAX_HANDLES {
            let reason = format!(
                "the program created more than the limit of {MAX_HANDLES} streams, events, graphs and pools"
            );
            self.end(Ending::Stopped { reason });
        }
        if !self.host.live.contains_key(&call.key) || self.host.exit_status.is_some() {
            self.driver.end_call(&mut call.timing, 0);
            if call.agent == Agent::Thread(call.thread) {
                self.driver.end_thread(call.thread);
            }
            return;
        }
        if self.driver.blocks(&mut call.timing, call.asleep.is_some()) {
            self.host.schedule(call.key, call.asleep.flatten(), Next::Blocked(call));
        } else {
            self.go_on(call);
        }
    }

    /// The call waits no longer, if it did at all.
    pub(super) fn go_on(&mut self, mut call: Box<Call>) {
        call.asleep = None;
        let key = call.key;
        let wake = self.driver.return_time(&mut call.timing).saturating_add(self.polling_delay(&call));
        match call.then.take() {
            Some(handler) => self.host.schedule(key, Some(wake), Next::Handler(call, handler)),
            None => self.host.schedule(key, Some(wake), Next::Return(call)),
        }
    }

    pub(super) fn return_from(&mut self, mut call: Box<Call>) {
        let call = &mut *call;
        if let Some(journal) = &mut self.journal {
            journal.note_return(call, self.driver.now());
        }
        let mut value = call.value;
        if call.timing.synchronizes() {
            self.flush_prints();
            self.guide.iter_mut().for_each(Guide::end_turn);
        }
        if call.timing.synchronizes() || call.entry.class.is_query() {
            after_synchronizing(self);
            if let Some(error) = self.cuda.sticky_error.filter(|_| call.entry.class != Class::Reset) {
                value = error as u64;
                self.host.caller(call).last_error = Some(error);
            }
        }
        let status = if call.entry.class.is_cuda() { value as u32 } else { 0 };
        self.driver.end_call(&mut call.timing, status);
        if status != 0 {
            self.host.call_failed(call, status, &mut self.driver);
        }
        self.host.caller(call).code.resume(value);
        self.host.schedule(call.key, Some(self.now()), Next::Code);
    }
}

impl HostThreads {
    /// Wakes the threads that were waiting only for this operation.
    pub fn release_threads(&mut self, id: OperationId, driver: &mut Driver) {
        let now = driver.now();
        for thread in self.live.values_mut() {
            if let Next::Blocked(call) = &mut thread.next
                && driver.releases(&mut call.timing, id)
            {
                thread.wake = Some(now);
            }
        }
    }

    /// Wakes a thread that is asleep in a call, which then gives `value`. The span `after` of
    /// another thread comes before the call's end.
    pub fn wake_thread(&mut self, key: u32, value: Option<u64>, after: Option<u32>, driver: &mut Driver) {
        let now = driver.now();
        if let Some(thread) = self.live.get_mut(&key)
            && let Next::Blocked(call) = &mut thread.next
        {
            call.value = value.unwrap_or(call.value);
            driver.order_after(&call.timing, after);
            thread.wake = Some(now);
        }
    }

    fn call_failed(&mut self, call: &Call, status: u32, driver: &mut Driver) {
        let is_used = self.caller(call).code.uses_result();
        self.failures.note_status(call, status.into(), is_used, driver.now());
        if status != Error::NotReady as u32 {
            driver.depends_on(Dependence::Gpu);
        }
        // A call too brief to draw gets a span all the same.
        if call.timing.span().is_none() && call.agent == Agent::Thread(call.thread) {
            let head = workload::Call::new(call.name(), CallKind::Setup, call.stack);
            driver.mark(call.thread, workload::Call { status, ..head }, None);
        }
    }
}
