//! Everything that a link or a file holds.

use crate::textbook::Table;
use crate::{GENERATED_FILE, Generated, Scenario};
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

    /// What the engine runs. A scenario always gets as many GPUs as it uses.
    pub fn job(&self) -> Job {
        let mut settings = self.settings.clone();
        let files = match &self.content {
            Content::Program(files) => files.clone(),
            Content::Textbook(_) => Vec::new(),
            Content::Scenario(scenario) => {
                settings.gpus = settings.gpus.max(scenario.gpus());
                vec![SourceFile { name: GENERATED_FILE.into(), text: scenario.generate(&settings).text }]
            }
        };
        Job { files, settings }
    }
}
