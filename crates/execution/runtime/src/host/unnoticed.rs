//! Failed calls whose error the program never looks at.

use crate::call::{Call, Class, Error};
use crate::machine::Machine;
use streamlanes_model::{CallKind, Fact, Finding, StackId, Time};

/// The first call that failed with one code, and how many did.
pub(super) struct Unnoticed {
    name: &'static str,
    is_launch: bool,
    code: u64,
    stack: StackId,
    time: Time,
    count: u32,
}

/// These say that there was nothing to do yet, or nothing left to do; or they are reported as errors.
const HARMLESS: [Error; 3] = [Error::NotReady, Error::PeerAccessAlreadyEnabled, Error::NotPermitted];

impl Machine {
    pub(super) fn note_status(&mut self, call: &Call, code: u64) {
        if code == 0 || HARMLESS.iter().any(|&error| error as u64 == code) {
            return;
        }
        let (is_used, time) = (self.caller(call).code.uses_result(), self.now());
        let unnoticed = &mut self.host.unnoticed;
        if call.entry.class == Class::LastError {
            unnoticed.clear();
        } else if is_used {
            unnoticed.retain(|known| known.code != code);
        } else if let Some(known) = unnoticed.iter_mut().find(|known| known.code == code) {
            known.count = known.count.saturating_add(1);
        } else {
            let is_launch = call.entry.class == Class::Stream(CallKind::Launch);
            unnoticed.push(Unnoticed {
                name: call.name(),
                is_launch,
                code,
                stack: call.stack,
                time,
                count: 1,
            });
        }
    }

    pub fn report_unnoticed_errors(&mut self) {
        for Unnoticed { name, is_launch, code, stack, time, count } in
            std::mem::take(&mut self.host.unnoticed)
        {
            let call = (!is_launch).then(|| name.into());
            let fact =
                Fact::IgnoredError { call, code, code_name: error_name(code).map(String::from), count };
            self.recorder.add_finding(Finding::new(
                fact,
                self.recorder.locations(&[stack]),
                Vec::new(),
                time,
            ));
        }
    }
}

/// From the header's own table, whose rows read `X(name, code, text)`.
fn error_name(code: u64) -> Option<&'static str> {
    let rows = streamlanes_stdlib::header("runtime/errors.h")?.lines();
    let mut names = rows.filter_map(|row| row.trim().strip_prefix("X(")?.split_once(&format!(", {code},")));
    names.next().map(|(name, _)| name)
}
