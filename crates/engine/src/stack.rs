//! The compiler recurses as deeply as its limits allow, which takes more stack than a thread has by default.

use streamlanes_runtime::STACK_BYTES;

/// Runs `work` on a thread with enough stack. A browser has no such threads: see [`crate::set_stack_probe`].
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    let outcome = std::thread::scope(|scope| builder.spawn_scoped(scope, work).expect("a thread").join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
