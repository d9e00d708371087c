//! The life of a call: it pays its cost, makes its requests, may wait, and returns.

use crate::Driver;
use crate::host::{NOT_READY, OPEN, SpanId};
use streamlanes_model::workload::{Call, Dependence, Request, Scope, Step};
use streamlanes_model::{BufferId, CallKind, OperationId, ThreadId, Time};

/// The first toolkits that load kernels lazily.
const LAZY_ON_REQUEST: u32 = 11070;
const LAZY_BY_DEFAULT: u32 = 12020;

/// A call that has begun and has not returned.
pub struct ActiveCall {
    pub(crate) call: Call,
    pub(crate) thread: ThreadId,
    /// Whether it is a step of its own, and not a part of its thread's work.
    is_step: bool,
    span: Option<SpanId>,
    /// When it began, or the first of the fruitless queries that it repeats.
    start: Time,
    is_blocked: bool,
    /// It goes on only when these have ended.
    pub(crate) blockers: Vec<OperationId>,
    /// Time that it takes after any wait.
    pub(crate) extra: Time,
    pub(crate) synchronizes: bool,
    pub(crate) staging: Option<Staging>,
    pub(crate) issued: Vec<OperationId>,
    pub(crate) awaited: Vec<OperationId>,
    asked: Vec<OperationId>,
    freed: Vec<BufferId>,
}

/// When the call of a pageable upload reads its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    AtOnce,
    /// Once its stream's earlier work has ended.
    AfterWaiting,
    /// Piece by piece as the copy runs, for which the call waits.
    WithTheCopy,
}

impl ActiveCall {
    pub fn span(&self) -> Option<u32> {
        self.span
    }

    pub fn blockers(&self) -> &[OperationId] {
        &self.blockers
    }

    /// Whether its return flushes the device's prints and shows its faults.
    pub fn synchronizes(&self) -> bool {
        self.synchronizes
    }

    pub fn staging(&self) -> Option<Staging> {
        self.staging
    }

    pub fn issued(&self) -> &[OperationId] {
        &self.issued
    }

    /// What CUDA promises has ended when it returns.
    pub fn awaited(&self) -> &[OperationId] {
        &self.awaited
    }

    /// What a query asked about, whether or not it had ended.
    pub fn asked(&self) -> &[OperationId] {
        &self.asked
    }

    /// Whether a query found that all it asked about had ended.
    pub fn is_answered(&self) -> bool {
        self.awaited == self.asked
    }

    pub(crate) fn synchronize(&mut self, operations: Vec<OperationId>) {
        self.blockers.extend(&operations);
        self.awaited.extend(operations);
        self.synchronizes = true;
    }

    /// Makes a query wait for the work that it asked about.
    pub(crate) fn await_answer(&mut self) {
        self.blockers.extend(&self.asked);
        self.awaited.clone_from(&self.asked);
    }
}

impl Driver {
    /// Gives the time at which the call makes its requests. One that is no step is too brief to draw,
    /// or is made by a host function.
    pub fn begin_call(&mut self, thread: ThreadId, call: Call, is_step: bool) -> (ActiveCall, Time) {
        let now = self.now();
        let cost = call.cost.map_or_else(|| self.costs.call(call.kind), |cost| self.costs.overhead(cost));
        let (span, start) = if is_step { self.open_step(thread, &call) } else { (None, now) };
        let active = ActiveCall {
            call,
            thread,
            is_step,
            span,
            start,
            is_blocked: false,
            blockers: Vec::new(),
            extra: 0,
            synchronizes: false,
            staging: None,
            issued: Vec::new(),
            awaited: Vec::new(),
            asked: Vec::new(),
            freed: Vec::new(),
        };
        (active, now + cost)
    }

    /// A query that repeats a fruitless one goes on in the same span, and takes the place of its step.
    fn open_step(&mut self, thread: ThreadId, call: &Call) -> (Option<SpanId>, Time) {
        self.end_thread(thread);
        let now = self.now();
        let Some(earlier) = self.host.fruitless_query(thread, call) else {
            let step = self.recording.next_step(thread);
            return (self.host.open_span(thread, call, now, step), now);
        };
        self.recording.truncate(thread, self.host.step_of(earlier));
        let start = self.host.span(Some(earlier)).map_or(now, |span| {
            span.end = OPEN;
            span.start
        });
        (Some(earlier), start)
    }

    /// Any request but [`Request::Issue`], for which there is [`Self::issue`].
    pub fn request(&mut self, call: &mut ActiveCall, request: Request) {
        match &request {
            Request::Issue(_) => {}
            Request::Synchronize(scope) => {
                let work = self.work_in(scope, call.thread);
                call.synchronize(work);
                if let Scope::Device(device) = *scope {
                    *self.host.synchronized(call.thread, device) = self.operation_count() as OperationId;
                }
            }
            Request::Drain(scope) => {
                call.blockers.extend(self.work_in(scope, call.thread));
                call.synchronizes = true;
            }
            Request::Query(scope) => self.query(call, scope),
            Request::Separate { device } if self.profile().implicit_sync => {
                self.scheduler.implicit_barrier(*device);
                if let Some(span) = self.host.span(call.span) {
                    span.is_barrier = true;
                }
            }
            Request::LoadKernel { device } if self.loads_lazily() => {
                self.scheduler.load_kernel(*device);
                call.extra += self.costs.kernel_loading();
                if let Some(span) = self.host.span(call.span) {
                    span.loads_kernel = true;
                }
            }
            Request::Separate { .. } | Request::LoadKernel { .. } => {}
            Request::Allocate(buffer) => self.buffers[*buffer as usize].allocated = self.now(),
            Request::Free(buffer) => call.freed.push(*buffer),
            Request::Pin { bytes } => call.extra += self.costs.pinning(*bytes),
            Request::GrowPool { bytes, is_first_use, .. } => {
                call.extra += self.costs.pool_growth(*bytes, *is_first_use)
            }
            Request::Instantiate { nodes } => call.extra += self.costs.instantiation(*nodes),
            Request::StartThread => call.extra += self.costs.thread_start(),
            Request::Sleep(length) => call.extra += length,
        }
        if self.recording.is_on() {
            call.call.requests.push(request);
        }
    }

    fn loads_lazily(&self) -> bool {
        let toolkit = self.profile().toolkit;
        let is_wanted = self.environment.lazy_loading.unwrap_or(toolkit >= LAZY_BY_DEFAULT);
        is_wanted && toolkit >= LAZY_ON_REQUEST && !self.hardware.takes_turns && !self.costs.ideal_units()
    }

    /// A query that succeeds is as good as a wait.
    fn query(&mut self, call: &mut ActiveCall, scope: &Scope) {
        let is_timer = call.call.kind == CallKind::ElapsedTime;
        call.asked = self.work_in(scope, call.thread);
        let has_ended = call.asked.iter().all(|&id| self.has_ended(id));
        if has_ended {
            call.awaited.clone_from(&call.asked);
        }
        self.depends_on(if is_timer && has_ended { Dependence::Clock } else { Dependence::Poll });
    }

    /// The operations whose ends leave nothing in the scope, less what the thread has waited for before.
    fn work_in(&mut self, scope: &Scope, thread: ThreadId) -> Vec<OperationId> {
        match scope {
            Scope::Device(device) => {
                self.scheduler.device_frontier(*device, *self.host.synchronized(thread, *device))
            }
            Scope::Stream(stream) => self.scheduler.stream_frontier(*stream),
            Scope::Commands(operations) => operations.clone(),
        }
    }

    /// The call has made its requests. Says whether it has to wait: for the GPU, or if it `is_asleep`,
    /// for another thread.
    pub fn blocks(&mut self, call: &mut ActiveCall, is_asleep: bool) -> bool {
        if call.synchronizes || !call.blockers.is_empty() || call.call.kind.is_query() {
            self.scheduler.submit();
        }
        call.blockers.retain(|&id| !self.has_ended(id));
        call.is_blocked = is_asleep || !call.blockers.is_empty();
        let now = self.now();
        if let Some(span) = self.host.span(call.span).filter(|_| call.is_blocked) {
            span.blocked = Some((span.blocked.map_or(now, |(from, _)| from), OPEN));
            span.issued.clone_from(&call.issued);
            span.released_by = call.blockers.last().copied();
        }
        call.is_blocked
    }

    /// Says whether a blocked call was waiting only for this operation, which has ended.
    pub fn releases(&mut self, call: &mut ActiveCall, ended: OperationId) -> bool {
        if call.blockers.is_empty() {
            return false;
        }
        while call.blockers.pop_if(|blocker| self.has_ended(*blocker)).is_some() {}
        if let Some(span) = self.host.span(call.span).filter(|_| call.blockers.is_empty()) {
            span.released_by = Some(ended);
        }
        call.blockers.is_empty()
    }

    /// The call waits no longer. Gives the time at which it returns.
    pub fn return_time(&mut self, call: &mut ActiveCall) -> Time {
        let now = self.now();
        let mut delay = std::mem::take(&mut call.extra);
        if std::mem::take(&mut call.is_blocked) {
            delay = delay.saturating_add(self.costs.wake_up());
            if let Some((_, to)) = self.host.span(call.span).and_then(|span| span.blocked.as_mut()) {
                *to = now;
            }
        }
        now.saturating_add(delay)
    }

    pub fn end_call(&mut self, call: &mut ActiveCall, status: u32) {
        let now = self.now();
        for buffer in call.freed.drain(..) {
            self.buffers[buffer as usize].freed = Some(now);
        }
        if !call.is_step {
            return;
        }
        if let Some(span) = self.host.span(call.span) {
            span.end = now;
            span.issued.clone_from(&call.issued);
            span.awaited.clone_from(&call.awaited);
            span.status = status;
        }
        if self.recording.is_on() {
            let requests = std::mem::take(&mut call.call.requests);
            // Polls that never got their answer keep the time that they took.
            let cost = if status == NOT_READY { Some(now - call.start) } else { call.call.cost };
            let step = Step::Call(Call { requests, status, cost, ..call.call.clone() });
            self.recording.add_step(call.thread, step, now);
        }
        self.host.begin_work(call.thread, now);
    }

    /// Ends the call's span, and goes on in a new one.
    pub fn split_call(&mut self, call: &mut ActiveCall) {
        self.end_call(call, 0);
        if call.is_step {
            (call.span, call.start) = self.open_step(call.thread, &call.call);
        }
    }

    /// A call that takes no time and is drawn all the same. It follows the span `after` of another thread.
    pub fn mark(&mut self, thread: ThreadId, call: Call, after: Option<u32>) -> Option<u32> {
        let now = self.now();
        let status = call.status;
        // A thread that is cancelled ends in the middle of a call.
        if !self.host.is_working(thread) {
            let opened = self.host.open_span(thread, &call, now, 0);
            let span = self.host.span(opened)?;
            span.end = now;
            span.status = status;
            return opened;
        }
        let (mut active, _) = self.begin_call(thread, Call { cost: Some(0), ..call }, true);
        self.order_after(&active, after);
        self.end_call(&mut active, status);
        active.span
    }

    /// The span `other` of another thread comes before the end of the call.
    pub fn order_after(&mut self, call: &ActiveCall, other: Option<u32>) {
        let Some((other, thread)) = other.zip(self.host.span(other).map(|span| span.thread)) else { return };
        if let Some(span) = self.host.span(call.span).filter(|_| thread != call.thread) {
            span.after.push(other);
            self.recording.add_step(call.thread, Step::Follow { thread, step: self.host.step_of(other) }, 0);
        }
    }
}
