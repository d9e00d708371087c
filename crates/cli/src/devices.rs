//! `streamlanes devices`.

use crate::Failure;
use crate::print::{aligned, print, print_json};
use serde_json::json;
use streamlanes_model::Profile;

pub fn devices(as_json: bool) -> Result<u8, Failure> {
    let profiles = Profile::all();
    if as_json {
        return print_json(&json!(profiles));
    }
    let row = |profile: Profile| {
        let (major, minor) = profile.compute_capability;
        let evidence = format!("{:?}", profile.evidence).to_lowercase();
        [
            profile.id,
            profile.name,
            format!("{major}.{minor}"),
            profile.sms.to_string(),
            evidence,
            profile.summary,
        ]
    };
    let mut rows = vec![["ID", "NAME", "CC", "SMS", "TIMINGS", "STREAMS"].map(String::from)];
    rows.extend(profiles.into_iter().map(row));
    print(&aligned(&rows))
}
