//! Makes a trace ready for the page's timeline, so that the page's own thread has little left to do.

use std::sync::Arc;
use streamlanes_analysis::Analysis;
use streamlanes_model::{Job, Settings, Trace};
use streamlanes_protocol::News;
use streamlanes_scenario::{Generated, Scenario};

pub struct Showing {
    settings: Settings,
    generated: Option<Generated>,
}

impl Showing {
    /// `scenario` is the one that the job's code was written from, if any.
    pub fn new(job: &Job, scenario: Option<&Scenario>) -> Self {
        Self { settings: job.settings.clone(), generated: scenario.map(|it| it.generate(&job.settings)) }
    }

    pub fn analyse(&self, mut trace: Trace) -> Analysis {
        if let Some(generated) = &self.generated {
            generated.relabel(&mut trace);
        }
        Analysis::new(Arc::new(trace), self.settings.profile().expect("the job has run on it"))
    }

    pub fn news(&self, trace: Trace, is_last: bool) -> News {
        let analysis = self.analyse(trace);
        let assessment = analysis.assess(is_last && self.settings.schedule.is_none());
        News::Shown { trace: Box::new(Arc::unwrap_or_clone(analysis.trace)), assessment, is_last }
    }
}
