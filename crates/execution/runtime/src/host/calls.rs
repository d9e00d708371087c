//! The life of a call: it pays its cost, runs its handler, may wait, and returns.

use super::Next;
use crate::call::{Call, Class, Entry, Error, Handler};
use crate::machine::{MAX_OPERATIONS, Machine};
use streamlanes_model::{Ending, HostSpanKind, OperationId, Severity, Time};
use streamlanes_vm::Fault;

/// Destroyed ones count too, since a handle is never used twice.
const MAX_HANDLES: usize = 1_000_000;
/// After this many fruitless queries in a row, a query skips ahead to the next event.
const PATIENT_POLLS: u32 = 100_000;
/// After this many, a thread that polls while nothing else can happen is in a deadlock.
const HOPELESS_POLLS: u32 = 300_000;

impl Machine {
    pub(super) fn begin_call(&mut self, key: u32, entry: &'static Entry, arguments: Vec<u64>) {
        let now = self.now();
        let thread = self.thread(key);
        let (lane, stack) = (thread.lane(), thread.code.stack());
        let mut call = Box::new(Call::new(entry, arguments, key, thread.id, thread.device));
        call.doer = thread.doer();
        call.frames = self.user_frames(&stack);
        call.stack = self.recorder.stack(self.executable.program(), &call.frames);
        let kind = match entry.class {
            Class::Setup(_) | Class::Reset => Some(HostSpanKind::Setup),
            Class::Issue | Class::Light | Class::Query => Some(HostSpanKind::Call),
            Class::Threads => Some(HostSpanKind::Threads),
            Class::Sleep => Some(HostSpanKind::Work),
            Class::Lookup | Class::Plain => None,
        };
        if let (Some(lane), Some(kind)) = (lane, kind) {
            let name = if kind == HostSpanKind::Work { "Host work" } else { call.name() };
            call.span = self.recorder.open_span(lane, kind, name, now, call.stack);
        }
        self.fuel_used += 500;
        let cost = self.overhead(entry.class.cost(self.profile.call_cost));
        self.schedule(key, Some(now + cost), Next::Handler(call, Self::admit));
    }

    /// Applies the rules common to all CUDA calls, and then the call's own.
    fn admit(&mut self, call: &mut Call) -> Result<(), Error> {
        let class = call.entry.class;
        if class.is_cuda() && class != Class::Lookup {
            if let Some(function) = self.caller(call).host_function {
                let message = format!(
                    "A host function calls {}. CUDA calls are not permitted there, so this one fails with \
                     cudaErrorNotPermitted.",
                    call.name()
                );
                self.report("call-in-callback", Severity::Error, message, &call.frames, Some(function));
                return Err(Error::NotPermitted);
            }
            self.cuda.sticky_error.filter(|_| class != Class::Reset).map_or(Ok(()), Err)?;
            self.start_cuda();
        }
        (call.entry.handler)(self, call)
    }

    pub(super) fn run_handler(&mut self, mut call: Box<Call>, handler: Handler) {
        if let Err(error) = handler(self, &mut call) {
            call.value = error as u64;
            if error != Error::NotReady && call.entry.class.is_cuda() {
                self.caller(&call).last_error = Some(error);
            }
        }
        self.call_handled(&call);
        if let Some(fault) = self.overrun.take() {
            self.report_fault(&Fault { stack: call.frames.iter().take(1).copied().collect(), ..fault }, None);
        }
        if self.scheduler.operation_count() > MAX_OPERATIONS {
            let reason =
                format!("the program issued more than {MAX_OPERATIONS} operations, which is the limit");
            self.end(Ending::Stopped { reason });
        } else if self.cuda.handles_made() > MAX_HANDLES {
            let reason = format!(
                "the program created more than the limit of {MAX_HANDLES} streams, events, graphs and pools"
            );
            self.end(Ending::Stopped { reason });
        }
        if !self.host.live.contains_key(&call.key) || self.exit_status.is_some() {
            return self.recorder.close_span(&call, self.now());
        }
        if call.synchronizes || !call.blockers.is_empty() || call.entry.class == Class::Query {
            self.scheduler.submit();
        }
        // An operation that has ended may not have had its effect yet; that comes before any thread runs.
        call.blockers.retain(|&id| !self.scheduler.has_ended(id));
        if call.blockers.is_empty() && call.asleep.is_none() {
            return self.go_on(call, 0);
        }
        self.recorder.begin_blocking(&call, self.now());
        self.schedule(call.key, call.asleep.flatten(), Next::Blocked(call));
    }

    /// Wakes the threads that were waiting only for this operation.
    pub fn release_threads(&mut self, id: OperationId) {
        let now = self.now();
        for thread in self.host.live.values_mut() {
            let Next::Blocked(call) = &mut thread.next else { continue };
            if call.blockers.is_empty() {
                continue;
            }
            while call.blockers.pop_if(|&mut blocker| self.scheduler.has_ended(blocker)).is_some() {}
            if call.blockers.is_empty() {
                self.recorder.set_released_by(call, id);
                thread.wake = Some(now);
            }
        }
    }

    /// Wakes a thread that is asleep in a call, which then gives `value`. The span `after` of
    /// another thread comes before the call's end.
    pub fn wake_thread(&mut self, key: u32, value: Option<u64>, after: Option<u32>) {
        let now = self.now();
        if let Some(thread) = self.host.live.get_mut(&key)
            && let Next::Blocked(call) = &mut thread.next
        {
            call.value = value.unwrap_or(call.value);
            self.recorder.order_after(call, after);
            thread.wake = Some(now);
        }
    }

    pub(super) fn unblock(&mut self, mut call: Box<Call>) {
        call.asleep = None;
        self.recorder.end_blocking(&call, self.now());
        self.go_on(call, self.profile.start_latency);
    }

    fn go_on(&mut self, mut call: Box<Call>, wake_up: Time) {
        let delay = std::mem::take(&mut call.extra) + wake_up + self.polling_delay(&call);
        let (key, wake) = (call.key, self.now().saturating_add(delay));
        match call.then.take() {
            Some(handler) => self.schedule(key, Some(wake), Next::Handler(call, handler)),
            None => self.schedule(key, Some(wake), Next::Return(call)),
        }
    }

    /// A loop of queries is run for a while, since programs count its rounds, and then skipped.
    fn polling_delay(&mut self, call: &Call) -> Time {
        // Napping while a kernel spins, and nothing else is due, is polling too.
        let naps = call.entry.class == Class::Sleep || call.name() == "sched_yield";
        let naps_in_vain =
            naps && self.kernels.values().any(|it| it.is_polling()) && self.next_event().is_none();
        let thread = self.caller(call);
        match call.entry.class {
            _ if naps_in_vain => thread.polls += 1,
            Class::Query if call.value == Error::NotReady as u64 => thread.polls += 1,
            Class::Setup(_) | Class::Issue | Class::Light | Class::Threads => thread.polls = 0,
            _ => return 0,
        }
        let polls = thread.polls;
        let patience = if self.settings.ideal_units { PATIENT_POLLS / 100 } else { PATIENT_POLLS };
        if polls <= patience {
            return 0;
        }
        let next = self.next_event();
        if next.is_none() && polls > HOPELESS_POLLS {
            self.come_to_rest();
        }
        next.map_or(0, |time| time.saturating_sub(self.now()))
    }

    pub(super) fn return_from(&mut self, call: &Call) {
        self.note_return(call);
        let mut value = call.value;
        if call.synchronizes {
            self.flush_prints();
            self.end_turn();
        }
        if call.synchronizes || call.entry.class == Class::Query {
            self.after_synchronizing();
            if let Some(error) = self.cuda.sticky_error.filter(|_| call.entry.class != Class::Reset) {
                value = error as u64;
                self.caller(call).last_error = Some(error);
            }
        }
        self.recorder.close_span(call, self.now());
        if call.entry.class.is_cuda() {
            self.recorder.set_status(call, value as u32, self.now());
            self.note_status(call, value);
        }
        self.caller(call).code.resume(value);
        self.schedule(call.key, Some(self.now()), Next::Code);
    }
}
