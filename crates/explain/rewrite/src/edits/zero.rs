//! Sets a buffer to zero where it is allocated.
//!
//! That is only right for a sum or a flag. Elsewhere it would hide a missing copy or a wrong bound.

use crate::api::{self, Verb};
use crate::site::{Site, calls_on, statements_on};
use crate::{Proposal, Subject};
use streamlanes_model::{
    Allocation, BufferId, BufferRange, Finding, MemoryKind, OperationKind, UninitializedRead,
};
use streamlanes_syntax::{Form, Node, Type};

/// A buffer no larger than this holds a flag or a count.
const FLAG_BYTES: u64 = 8;
const ACCUMULATING: [&str; 6] = ["atomicAdd", "atomicSub", "atomicInc", "atomicOr", "atomicXor", "atomicMax"];

pub fn proposal(subject: &Subject, finding: &Finding, read: &UninitializedRead) -> Option<Proposal> {
    let readers = statements_on(subject.syntax, finding.locations.first()?);
    let sum = readers.iter().flat_map(|statement| statement.descendants()).find_map(accumulator);
    match *read.origin.as_ref().unwrap_or(&read.allocation) {
        Allocation::Buffer(id) => {
            let buffer = &subject.trace.buffers[id as usize];
            (sum.is_some() || buffer.bytes <= FLAG_BYTES && is_kernel_result(subject, id)).then_some(())?;
            match buffer.kind {
                MemoryKind::Pageable => on_heap(subject, finding),
                _ => at_allocation(subject, id),
            }
        }
        _ => shared(subject, sum?).or_else(|| on_heap(subject, finding)),
    }
}

/// What an expression adds to.
fn accumulator(node: Node<'_>) -> Option<Node<'_>> {
    let target = match node.form() {
        Form::Assignment("+=" | "-=" | "|=" | "^=") | Form::Unary("++") => node.child(0),
        Form::Assignment("=") => {
            let sum = node.child(1).filter(|sum| sum.form() == Form::Binary("+"))?;
            node.child(0).filter(|target| sum.children().any(|term| term.text() == target.text()))
        }
        _ => {
            node.argument(0).filter(|_| api::built_in(node).is_some_and(|name| ACCUMULATING.contains(&name)))
        }
    };
    let variable = node.syntax.variable(target?.root().variable()?);
    target.filter(|_| variable.is_shared || variable.ty.element().is_some()).map(Node::root)
}

/// A launch is given it and a copy reads it back, and no copy has filled it. The kernel need not have set it.
fn is_kernel_result(subject: &Subject, id: BufferId) -> bool {
    let holds = |ranges: &[BufferRange]| ranges.iter().any(|range| range.buffer == id);
    let copies =
        || subject.trace.operations.iter().filter(|it| matches!(it.kind, OperationKind::Copy { .. }));
    let Some(site) = subject.site_at(subject.trace.buffers[id as usize].stack) else { return false };
    let allocated = site.call().argument(0).map(|address| address.root().text());
    let returned = in_caller(site).map(|(_, pointer, _)| pointer);
    let is_pointer = |argument: &Node| {
        let root = argument.root().text();
        allocated == Some(root) || returned.as_deref().is_some_and(|it| it == root || it == argument.text())
    };
    let mut launches = subject.syntax.nodes().filter(|&it| Verb::of(it) == Some(Verb::Launch));
    !copies().any(|copy| holds(&copy.writes))
        && copies().any(|copy| holds(&copy.reads))
        && launches.any(|launch| launch.arguments().iter().any(is_pointer))
}

fn at_allocation(subject: &Subject, id: BufferId) -> Option<Proposal> {
    let buffer = &subject.trace.buffers[id as usize];
    let is_partly_filled = |it: &streamlanes_model::Operation| {
        matches!(it.kind, OperationKind::Copy { .. })
            && it.writes.iter().any(|range| range.buffer == id && range.bytes < buffer.bytes)
    };
    let site =
        subject.site_at(buffer.stack).filter(|_| !subject.trace.operations.iter().any(is_partly_filled))?;
    let (call, pointer, bytes) = in_caller(site).or_else(|| {
        Some((site.call(), api::allocated_pointer(site.call())?, site.call().argument(1)?.text()))
    })?;
    let mut patch = subject.patch();
    let code = match (buffer.kind, api::stream_argument(site.call())) {
        (MemoryKind::Device, Some(stream)) => {
            patch.call(call, &format!("cudaMemsetAsync({pointer}, 0, {bytes}, {})", stream.text()))
        }
        (MemoryKind::Device, None) => patch.call(call, &format!("cudaMemset({pointer}, 0, {bytes})")),
        _ => {
            patch.include(call.file(), &["string.h", "cstring"]);
            format!("memset({pointer}, 0, {bytes});")
        }
    };
    // An allocation in the condition of an `if` has happened once that is over.
    patch.after(call.statement()?, &code);
    patch.propose(format!("Set {pointer} to zero"))
}

/// A helper's other buffers need no zeros, so its caller sets them where it knows the size.
fn in_caller<'a>(site: &Site<'a>) -> Option<(Node<'a>, String, &'a str)> {
    let &(_, bytes) = site.trace_out(0, site.call().argument(1)?).get(1)?;
    let call = site.0[1];
    let owner = site.0[1].dressed().parent()?;
    let pointer = match owner.form() {
        Form::Declarator(id) => call.syntax.variable(id).name.clone(),
        Form::Assignment("=") => owner.child(0)?.text().into(),
        _ => return None,
    };
    call.ty().is_pointer().then_some((call, pointer, bytes.text()))
}

fn on_heap(subject: &Subject, finding: &Finding) -> Option<Proposal> {
    let nodes = finding.locations.iter().flat_map(|line| {
        let arrays = subject
            .syntax
            .on_line(&line.file, line.line)
            .filter(|it| matches!(it.form(), Form::NewArray { .. }));
        calls_on(subject.syntax, line).into_iter().chain(arrays)
    });
    let (call, heap) =
        { nodes }.find_map(|call| Some((call, api::heap_call(call).filter(|it| !it.is_zeroed)?)))?;
    let mut patch = subject.patch();
    match heap.element {
        Some(_) => patch.append(call, "()")?,
        None => patch.replace(call, format!("calloc({}, 1)", heap.bytes))?,
    }
    patch.propose(format!("Allocate zeros on line {}", call.lines().start))
}

fn shared(subject: &Subject, sum: Node) -> Option<Proposal> {
    let id = sum.variable()?;
    let syntax = subject.syntax;
    let variable = syntax.variable(id);
    let declarator = syntax.declarator(id)?;
    let name = &variable.name;
    let mut patch = subject.patch();
    let zeroing = match &variable.ty {
        Type::Scalar { .. } if variable.is_shared => format!("if (threadIdx.x == 0) {name} = 0;"),
        Type::Array(element, Some(_)) if variable.is_shared && element.element().is_none() => {
            let at = patch.fresh_name("slot");
            let count = declarator.child(0)?.text();
            format!("for (int {at} = threadIdx.x; {at} < {count}; {at} += blockDim.x) {name}[{at}] = 0;")
        }
        _ => return None,
    };
    patch.after(declarator.statement()?, &format!("{zeroing}\n__syncthreads();"));
    patch.propose(format!("Set {name} to zero"))
}
