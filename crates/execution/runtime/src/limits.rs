//! Sizes that `nvcc` refuses for every GPU.

use streamlanes_ir::{FunctionId, LocationId, Program, Storage};
use streamlanes_model::Diagnostic;

const CONSTANT_BYTES: u64 = 64 << 10;
const STATIC_SHARED_BYTES: u64 = 48 << 10;

/// `units` is the number of files compiled: each has constant memory of its own.
pub(crate) fn exceeded(program: &Program, units: usize) -> Option<Diagnostic> {
    let constants = || program.globals.iter().filter(|global| global.storage == Storage::Constant);
    let total = constants().map(|it| it.size).sum::<u64>();
    let largest = constants().max_by_key(|it| it.size);
    if let Some(largest) =
        largest.filter(|it| it.size > CONSTANT_BYTES || total > CONSTANT_BYTES * units as u64)
    {
        let message =
            format!("the `__constant__` variables take {total} bytes, and a file may have {CONSTANT_BYTES}");
        return Some(refusal(
            program,
            largest.location,
            message,
            "keep larger tables in `__device__` memory",
        ));
    }
    let kernels = (0..).map(FunctionId).zip(&program.functions).filter(|(_, it)| it.kernel.is_some());
    let (bytes, kernel) =
        kernels.map(|(id, it)| (program.shared_memory(id).static_bytes, it)).max_by_key(|it| it.0)?;
    (bytes > STATIC_SHARED_BYTES).then(|| {
        let message = format!(
            "the `__shared__` variables of `{}` take {bytes} bytes, and a kernel may have {STATIC_SHARED_BYTES}",
            kernel.name
        );
        refusal(program, kernel.location, message, "for more, use `extern __shared__` and cudaFuncSetAttribute")
    })
}

fn refusal(program: &Program, location: LocationId, message: String, help: &str) -> Diagnostic {
    Diagnostic { help: Some(help.into()), ..crate::compile::error_at(program, location, message) }
}
