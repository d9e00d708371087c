//! Findings for the faults that the executor reports.

use crate::machine::Machine;
use streamlanes_model::{BufferHistory, Fact, MemoryKind, OperationId, SourceLocation, StackId, Violation};
use streamlanes_vm::{Fault, FaultKind};

/// `operation` is `None` for a fault in host code.
pub(crate) fn report_fault(machine: &mut Machine, fault: &Fault, operation: Option<OperationId>) {
    // Values that were never computed make false faults, such as an index read from memory.
    let Some(kind) = violation(fault.kind).filter(|_| !machine.unknowns.is_in_doubt(operation)) else {
        return;
    };
    let history = buffer_history(machine, fault, operation);
    let places =
        history.iter().flat_map(|it| [&it.graph_launch, &it.allocated, &it.freed]).flatten().cloned();
    let places: Vec<_> = places.collect();
    let fact = Fact::Fault { kind, detail: fault.message.clone(), history: history.map(Box::new) };
    let Machine { recorder, executable, driver, .. } = machine;
    let stack = recorder.user_stack(executable.program(), &fault.stack);
    let mut finding = recorder.finding(fact, stack, operation, driver);
    finding.locations = SourceLocation::distinct(finding.locations.iter().chain(&places));
    recorder.add_finding(finding);
}

/// `None` for a limit of the simulator, which is no fault of the program.
fn violation(kind: FaultKind) -> Option<Violation> {
    Some(match kind {
        FaultKind::OutOfBounds => Violation::OutOfBounds,
        FaultKind::UseAfterFree => Violation::UseAfterFree,
        FaultKind::WrongMemorySpace => Violation::WrongMemorySpace,
        FaultKind::Misaligned => Violation::MisalignedAccess,
        FaultKind::BarrierDivergence => Violation::BarrierDivergence,
        FaultKind::Assert => Violation::FailedAssertion,
        FaultKind::Trap | FaultKind::BadCall => Violation::Trap,
        FaultKind::StackOverflow => Violation::StackOverflow,
        FaultKind::DivideByZero => Violation::DivideByZero,
        FaultKind::MemoryLimit => return None,
    })
}

/// `None` if there is nothing to tell.
fn buffer_history(machine: &Machine, fault: &Fault, operation: Option<OperationId>) -> Option<BufferHistory> {
    let Machine { buffers, memory, driver, recorder, gpu, .. } = machine;
    let id = buffers.range(fault.allocation?, 1, memory)?.buffer;
    let buffer = driver.buffer(id);
    let history = &buffers.histories[id as usize];
    let place = |stack: Option<StackId>| recorder.stacks()[stack? as usize].first().cloned();
    let history = BufferHistory {
        allocated: place(Some(buffer.stack)),
        freed: place(history.freed),
        thread: (driver.thread_count() > 1).then_some(history.thread),
        gpu: (driver.gpus() > 1 && buffer.kind == MemoryKind::Device).then_some(buffer.device),
        graph_launch: place(operation.and_then(|id| gpu.issued.get(&id)?.graph_launch)),
    };
    (history.allocated.is_some() || history.graph_launch.is_some()).then_some(history)
}
