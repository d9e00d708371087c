//! Times in which an engine or a stream did nothing, and why.

use crate::sentence::sentence;
use crate::{Analysis, Sentence};
use streamlanes_model::{OperationId, Time};
use streamlanes_present::timeline::{Track, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub track: Track,
    pub from: Time,
    pub to: Time,
    /// The operation that ends it, or that never started.
    pub next: Option<OperationId>,
}

impl Analysis {
    /// The idle time around a moment. `None` if the track is busy then, or the GPU's work is not under way.
    pub fn gap_at(&self, track: Track, time: Time) -> Option<Gap> {
        let (_, end) = self.trace.busy_span()?;
        let mut gap = Gap { track, from: self.clock.origin, to: end, next: None };
        for (id, _) in self.work().filter(|(_, operation)| track.carries(operation)) {
            let start = self.start_of(id);
            let end = self.end_of(id);
            if end <= time {
                gap.from = gap.from.max(end);
            } else if start <= time {
                return None;
            } else if gap.next.is_none() || start < gap.to {
                gap.to = start;
                gap.next = Some(id);
            }
        }
        (gap.from..gap.to).contains(&time).then_some(gap)
    }

    /// "Upload: idle".
    pub fn gap_title(&self, gap: Gap) -> String {
        match gap.track {
            Track::Engine(engine) => format!("{}: idle", words::engine(&self.trace, engine)),
            Track::Stream(stream) => format!("{}: idle", words::stream(&self.trace, stream)),
        }
    }

    pub fn gap_story(&self, gap: Gap) -> Vec<Sentence> {
        let Some(next) = gap.next else {
            let was_used = self.trace.operations.iter().any(|operation| gap.track.carries(operation));
            return vec![match was_used {
                true => format!(
                    "Its last work ended at {}. The program had no more for it.",
                    self.clock.moment(gap.from)
                )
                .into(),
                false => "The program gave it no work.".into(),
            }];
        };
        let issued = self.operation(next).issued;
        let mut story = Vec::new();
        let is_late = issued > gap.from && (issued - gap.from) * 20 > gap.to - gap.from;
        if is_late {
            let length = self.clock.length(issued - gap.from);
            let moment = self.clock.moment(issued);
            story.push(sentence![
                format!("For {length} its next operation, "),
                next,
                format!(", was not issued yet. The host issued it at {moment}"),
                self.lateness(next, gap.from),
                "."
            ]);
        }
        let subject =
            || if is_late { "Then it".into() } else { sentence!["Its next operation, ", next, ","] };
        story.extend(self.waits_since(next, gap.from, subject));
        story.push(match self.operation(next).started {
            Some(start) => format!("It started at {}.", self.clock.moment(start)).into(),
            None => "It never started.".into(),
        });
        story
    }
}
