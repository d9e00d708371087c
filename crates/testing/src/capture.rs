//! What must hold for any bytes that are opened as a capture.

use streamlanes_changes::what_if::{Change, Pattern, Plan};
use streamlanes_engine::Subject;
use streamlanes_import::{NativeSqlite, Rebuilt};
use streamlanes_model::Profile;
use streamlanes_present::export::{View, text};
use streamlanes_scenario::Document;

pub const SAMPLES: [&str; 2] = [include_str!("capture/sample.json"), include_str!("capture/sample.csv")];

/// One that is read can be replayed, changed, explained and drawn, whole or by steps.
pub fn check(bytes: &[u8]) {
    let Ok(capture) = streamlanes_import::read(bytes, &mut NativeSqlite::default()) else { return };
    let halved = Change::Scale { kernels: Pattern::ANY, factor: 0.5 };
    let changed = Plan::of(&[Change::Pin, Change::NoWaits, Change::UploadStream, halved]);
    let elsewhere = Plan { link: Profile::built_in("c1060").map(Box::new), ..Plan::of(&[Change::Graph]) };
    for step in [None, Some(1)] {
        let Rebuilt { workload, profile, summary } = capture.rebuild(step);
        let subject = Subject::of_capture(workload, profile, summary.format);
        for plan in [&Plan::default(), &changed, &elsewhere] {
            let analysis = subject.predict(plan).expect("a capture's workload can be timed").analysis;
            let ended = analysis.trace.operations.iter().filter(|operation| operation.ended.is_some());
            assert_eq!(ended.count(), summary.operations as usize);
            analysis.assess(true, &[Default::default()]);
            text(&analysis.trace, &View::default(), 80);
            Document::from_capture(&analysis.trace, analysis.profile()).ok();
        }
    }
}
