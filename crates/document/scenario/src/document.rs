//! Everything that a link or a file holds.

use crate::textbook::Table;
use crate::{Generated, Scenario};
use streamlanes_model::{Job, Settings, SourceFile};

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub title: String,
    pub settings: Settings,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Scenario(Scenario),
    Program(Vec<SourceFile>),
    /// A teaching model that has no code and needs no engine.
    Textbook(Table),
}

impl Document {
    pub fn scenario(&self) -> Option<&Scenario> {
        match &self.content {
            Content::Scenario(scenario) => Some(scenario),
            _ => None,
        }
    }

    pub fn scenario_mut(&mut self) -> Option<&mut Scenario> {
        match &mut self.content {
            Content::Scenario(scenario) => Some(scenario),
            _ => None,
        }
    }

    pub fn textbook(&self) -> Option<&Table> {
        match &self.content {
            Content::Textbook(table) => Some(table),
            _ => None,
        }
    }

    /// The code of a scenario; `None` for a program.
    pub fn generate(&self) -> Option<Generated> {
        self.scenario().map(|scenario| scenario.generate(&self.settings))
    }

    /// What the engine runs.
    pub fn job(&self) -> Job {
        let files = match &self.content {
            Content::Scenario(scenario) => return scenario.generate(&self.settings).job(&self.settings),
            Content::Program(files) => files.clone(),
            Content::Textbook(_) => Vec::new(),
        };
        Job { files, settings: self.settings.clone(), labels: None }
    }
}
