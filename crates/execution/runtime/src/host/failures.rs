//! The calls that failed, and whether the program ever looked at their errors.

use crate::call::{Call, Class, Error};
use crate::recorder::Recorder;
use streamlanes_model::{CallKind, Ending, Fact, FailedCall, Finding, Rule, StackId, Time};

/// Of failures at different places.
const MOST_FAILURES: usize = 50;

/// These say that there was nothing to do yet, or nothing left to do; or they are reported otherwise.
const HARMLESS: [Error; 3] = [Error::NotReady, Error::PeerAccessAlreadyEnabled, Error::NotPermitted];

#[derive(Default)]
pub(crate) struct Failures {
    /// One for each place and error.
    all: Vec<Failure>,
    /// One for each error that the program has not seen since.
    unnoticed: Vec<Failure>,
}

/// The first of some calls that failed alike.
#[derive(Clone)]
struct Failure {
    /// `None` for a launch.
    name: Option<&'static str>,
    code: u64,
    stack: StackId,
    time: Time,
    count: u32,
    blame: Option<(Rule, StackId)>,
}

impl Failure {
    fn new(call: &Call, code: u64, time: Time) -> Self {
        let name = (call.entry.class != Class::Stream(CallKind::Launch)).then(|| call.name());
        Self { name, code, stack: call.stack, time, count: 1, blame: None }
    }

    /// Counts it with the first in the list that `is_like` it, or adds it.
    fn add_to(self, list: &mut Vec<Self>, is_like: impl Fn(&Self, &Self) -> bool) {
        if let Some(known) = list.iter_mut().find(|known| is_like(known, &self)) {
            known.count = known.count.saturating_add(1);
        } else if list.len() < MOST_FAILURES {
            list.push(self);
        }
    }
}

impl Failures {
    /// The call's own handler has refused it.
    pub(super) fn note_refusal(
        &mut self,
        call: &Call,
        error: Error,
        blame: Option<(Rule, StackId)>,
        time: Time,
    ) {
        if !HARMLESS.contains(&error) {
            let failure = Failure { blame, ..Failure::new(call, error as u64, time) };
            failure.add_to(&mut self.all, |a, b| (a.stack, a.code) == (b.stack, b.code));
        }
    }

    /// The call returns this error, and its result `is_used` by the program or not.
    pub(super) fn note_status(&mut self, call: &Call, code: u64, is_used: bool, time: Time) {
        if HARMLESS.iter().any(|&error| error as u64 == code) {
            return;
        }
        if call.entry.class == Class::LastError {
            self.unnoticed.clear();
        } else if is_used {
            self.unnoticed.retain(|known| known.code != code);
        } else {
            Failure::new(call, code, time).add_to(&mut self.unnoticed, |a, b| a.code == b.code);
        }
    }

    /// Whether an error goes unnoticed is known only if the program has come to its end.
    pub fn report(self, ending: &Ending, recorder: &mut Recorder) {
        let Self { all, mut unnoticed } = self;
        unnoticed.retain(|_| matches!(ending, Ending::Exited(_)));
        let ends_in_failure = matches!(ending, Ending::Exited(1..) | Ending::Crashed { .. });
        for Failure { name, code, stack, time, count, blame } in all {
            let (code_name, text) = error_row(code).unzip();
            let (rule, other) = blame.unwrap_or_else(|| (Rule::Unknown(text.unwrap_or_default().into()), 0));
            let failed = FailedCall {
                call: name.map(String::from),
                code,
                code_name: code_name.map(String::from),
                rule,
                other: recorder.locations(&[other]).into_iter().next(),
                count,
                is_unchecked: unnoticed.iter().any(|failure| failure.code == code && failure.stack == stack),
                ends_in_failure,
            };
            let locations = recorder.locations(&[stack, other]);
            recorder.add_finding(Finding::new(
                Fact::FailedCall(Box::new(failed)),
                locations,
                Vec::new(),
                time,
            ));
        }
        for Failure { name, code, stack, time, count, .. } in unnoticed {
            let code_name = error_row(code).map(|(name, _)| name.into());
            let fact = Fact::IgnoredError { call: name.map(String::from), code, code_name, count };
            recorder.add_finding(Finding::new(fact, recorder.locations(&[stack]), Vec::new(), time));
        }
    }
}

/// An error's name and text, from the header's own table, whose rows read `X(name, code, "text")`.
fn error_row(code: u64) -> Option<(&'static str, &'static str)> {
    let rows = streamlanes_stdlib::header("runtime/errors.h")?.lines();
    let mut found = rows.filter_map(|row| row.trim().strip_prefix("X(")?.split_once(&format!(", {code},")));
    found.next().map(|(name, rest)| (name, rest.split('"').nth(1).unwrap_or_default()))
}
