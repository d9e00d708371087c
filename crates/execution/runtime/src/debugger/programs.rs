//! The three forms in which a job is compiled for debugging.

use super::{Outcome, instrument};
use crate::compile::{Compiled, compile_edited};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use streamlanes_ir::{DebugInfo, FunctionId, Program};
use streamlanes_model::Job;

pub(super) type Twins = FxHashMap<FunctionId, FunctionId>;

pub(super) struct Programs {
    job: Job,
    /// It holds for all three.
    pub info: Rc<DebugInfo>,
    /// The very program of an ordinary run.
    pub ordinary: Compiled,
    stepped: Option<Compiled>,
    with_twins: Option<(Compiled, Twins)>,
}

impl Programs {
    pub fn new(job: &Job) -> Outcome<Self> {
        let mut kept = DebugInfo::default();
        let mut edit = |program: &mut Program, info| {
            program.functions.iter_mut().for_each(instrument::remove_marks);
            kept = info;
        };
        let ordinary = compile_edited(job, Some(&mut edit))?;
        Ok(Self { job: job.clone(), info: Rc::new(kept), ordinary, stepped: None, with_twins: None })
    }

    pub fn job(&self) -> &Job {
        &self.job
    }

    /// Its host code can stop at any line. Its kernels are the ordinary ones.
    pub fn stepped(&mut self) -> Outcome<Compiled> {
        let compiled = match self.stepped.take() {
            Some(compiled) => compiled,
            None => compile_edited(&self.job, Some(&mut |program, info| instrument::host(program, &info)))?,
        };
        Ok(self.stepped.insert(compiled).clone())
    }

    /// The ordinary program, and beside each device function a twin that tells of its steps.
    pub fn with_twins(&mut self) -> Outcome<(Compiled, Twins)> {
        if let Some(known) = &self.with_twins {
            return Ok(known.clone());
        }
        let mut compiled =
            compile_edited(&self.job, Some(&mut |program, info| instrument::add_twins(program, &info)))?;
        let twins = instrument::take_twins(&mut compiled.program);
        Ok(self.with_twins.insert((compiled, twins)).clone())
    }
}
