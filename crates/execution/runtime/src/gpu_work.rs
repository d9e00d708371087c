//! What the GPUs have been given and have not finished.

use crate::commands::Issued;
use crate::kernels::{Children, RunningKernel};
use crate::routines::Routines;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_ir::Program;
use streamlanes_model::OperationId;

pub(crate) struct GpuWork {
    /// What each operation has yet to do.
    pub issued: FxHashMap<OperationId, Issued>,
    pub kernels: BTreeMap<OperationId, RunningKernel>,
    /// Kernels that have run at this instant. Their blocks are costed in issue order, whichever ran first.
    pub unsettled: BTreeSet<OperationId>,
    pub routines: Routines,
    pub children: Children,
}

impl GpuWork {
    pub fn new(program: &Program) -> Self {
        Self {
            issued: FxHashMap::default(),
            kernels: BTreeMap::new(),
            unsettled: BTreeSet::new(),
            routines: Routines::default(),
            children: Children::new(program),
        }
    }
}
