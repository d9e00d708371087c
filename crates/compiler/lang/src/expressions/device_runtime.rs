//! Launches and runtime calls in device code. Their header joins a program only if it has some.

use crate::common::*;
use crate::declarations::names::Name;

/// The runtime's functions that `runtime/device_side.h` has for kernels.
const FUNCTIONS: &[&str] = &[
    "cudaStreamCreateWithFlags",
    "cudaStreamDestroy",
    "cudaGetLastError",
    "cudaPeekAtLastError",
    "cudaMalloc",
    "cudaFree",
    "cudaMemcpyAsync",
    "cudaMemsetAsync",
];

impl Compiler {
    pub(super) fn in_device_only_code(&self) -> bool {
        let attributes = self.context.function.map(|function| self[function].attributes).unwrap_or_default();
        attributes.global || (attributes.device && !attributes.host)
    }

    /// Without the header, this fails, and the program is compiled again with it.
    pub(super) fn need_device_runtime(&mut self) -> Result<()> {
        let name = self.intern("__sl_launch_child");
        self.lacks_device_runtime |= self.lookup_in(self.global, name).is_empty();
        if self.lacks_device_runtime { Err(Error::already_reported()) } else { Ok(()) }
    }

    pub(super) fn calls_device_runtime(&self, name: &Name) -> bool {
        let is_ours =
            |entity| self.function_of(entity).is_some_and(|function| self.tokens[self[function].at].built_in);
        self.word() == "("
            && FUNCTIONS.contains(&self.text(name.symbol))
            && self.in_device_only_code()
            && name.found.iter().all(is_ours)
    }

    pub(super) fn device_runtime_call(&mut self, name: &Name) -> Result<Expr> {
        self.need_device_runtime()?;
        let arguments = self.argument_list()?;
        self.call_support_at(&format!("__sl_device_{}", self.text(name.symbol)), arguments, name.at)
    }
}
