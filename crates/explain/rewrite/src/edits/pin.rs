//! Pins the host memory of copies: by its allocation where the program has one, and otherwise by
//! registering it.

use super::Proposals;
use super::register::{extent, from_other_file, is_plain_member, register, register_each};
use crate::api::{self, HeapCall};
use crate::origins::{Origin, is_table, origins};
use crate::patch::Patch;
use crate::{Subject, style};
use streamlanes_model::{BufferId, Direction, MemoryKind, OperationId, OperationKind};
use streamlanes_syntax::{Form, Node, VariableId};

pub fn proposals(subject: &Subject, copies: impl Iterator<Item = OperationId>) -> Proposals {
    let copies = subject.one_for_each_site(copies);
    let mut patch = subject.patch();
    let names = pin(subject, &mut patch, &copies);
    vec![patch.propose(format!("Pin {}", style::listed(&names, "buffers")))]
}

/// Pins what it can of these copies' pageable memory, and gives the names of that.
pub fn pin<'a>(subject: &Subject<'a>, patch: &mut Patch<'a>, copies: &[OperationId]) -> Vec<String> {
    let mut names = Vec::new();
    let mut heap = Vec::new();
    let mut objects = Vec::new();
    let mut buffers = Vec::new();
    for &id in copies {
        let Some((site, pointer)) = subject.site(id).zip(host_pointer(subject, id)) else { continue };
        let (_, pointer) = *site.trace_out(0, pointer.root()).last().expect("the pointer itself");
        if let Some((variable, bytes)) = from_other_file(pointer) {
            let name = &subject.syntax.variable(variable).name;
            if !objects.contains(&variable)
                && register(patch, variable, (name.clone(), bytes), site).is_some()
            {
                objects.push(variable);
                names.push(name.clone());
            }
            continue;
        }
        let origins = origins(pointer);
        let is_out_of_reach = |origin: &Origin| matches!(*origin, Origin::Object(object) if extent(pointer, object).is_none() || is_plain_member(pointer, object));
        if origins.iter().all(is_out_of_reach) {
            let whole = whole_host_buffer(subject, id).filter(|buffer| !buffers.contains(buffer));
            let written = host_pointer(subject, id).filter(|_| whole.is_some());
            names.extend(
                written
                    .and_then(|it| register_each(patch, site.call(), it))
                    .map(|()| pointer.root().text().to_owned()),
            );
            buffers.extend(whole);
            continue;
        }
        for origin in origins {
            match origin {
                Origin::Heap(call) if !heap.contains(&call) => {
                    heap.push(call);
                    names.push(pointer.root().text().to_owned());
                }
                Origin::Object(object) if !objects.contains(&object) => {
                    objects.push(object);
                    let registered =
                        extent(pointer, object).and_then(|extent| register(patch, object, extent, site));
                    names.extend(registered.map(|()| subject.syntax.variable(object).name.clone()));
                }
                _ => {}
            }
        }
    }
    // Memory that shares a `free` with pinned memory must be pinned too.
    let mut frees: Vec<Node> = Vec::new();
    while let Some((free, others)) =
        subject.syntax.nodes().filter(|it| !frees.contains(it)).find_map(|it| frees_any(it, &heap))
    {
        frees.push(free);
        heap.extend(others);
    }
    heap.iter().for_each(|&call| _ = allocate_pinned(patch, call));
    frees.iter().for_each(|&call| _ = free_pinned(patch, call));
    names
}

fn host_pointer<'a>(subject: &Subject<'a>, id: OperationId) -> Option<Node<'a>> {
    let OperationKind::Copy { direction, pageable: true, .. } = subject.operation(id).kind else {
        return None;
    };
    let call = subject.site(id)?.call();
    let mut pointers = call.arguments().into_iter().filter(|argument| argument.ty().element().is_some());
    // The runtime's copies name the target first, and those of cuBLAS the source.
    if (direction == Direction::Download) == api::is_runtime_call(call) {
        pointers.next()
    } else {
        pointers.next_back()
    }
}

/// The pageable buffer of a copy that moves all of one.
fn whole_host_buffer(subject: &Subject, id: OperationId) -> Option<BufferId> {
    let mut ranges = subject.operation(id).reads.iter().chain(&subject.operation(id).writes);
    let range =
        ranges.find(|range| subject.trace.buffers[range.buffer as usize].kind == MemoryKind::Pageable)?;
    (range.bytes == subject.trace.buffers[range.buffer as usize].bytes).then_some(range.buffer)
}

/// The call, if it may free one of these allocations, with the others that it may free.
fn frees_any<'a>(call: Node<'a>, heap: &[Node<'a>]) -> Option<(Node<'a>, Vec<Node<'a>>)> {
    let pointer = api::released(call).filter(|pointer| !is_table(pointer.bare().ty()))?;
    let allocations = origins(pointer)
        .into_iter()
        .filter_map(|it| if let Origin::Heap(call) = it { Some(call) } else { None });
    let (known, others): (Vec<_>, Vec<_>) = allocations.partition(|it| heap.contains(it));
    (!known.is_empty()).then_some((call, others))
}

fn allocate_pinned<'a>(patch: &mut Patch<'a>, call: Node<'a>) -> Option<()> {
    let HeapCall { bytes, is_zeroed, element } = api::heap_call(call)?;
    let value = call.dressed();
    let owner = call.dressed().parent()?;
    let allocation = |pointer: &str| format!("cudaMallocHost({}, {bytes})", style::address_of(call, pointer));
    if is_zeroed {
        patch.include(call.file(), &["string.h", "cstring"]);
    }
    let zeroing = |pointer: &str| is_zeroed.then(|| format!("memset({pointer}, 0, {bytes});"));
    let code = |patch: &mut Patch, pointer: &str| {
        let lines = [Some(patch.call(call, &allocation(pointer))), zeroing(pointer)];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    };
    let name = owner.variable().map(|id| call.syntax.variable(id).name.as_str());
    if let (Form::MemberInitializer(_), Some(name)) = (owner.form(), name) {
        let code = code(patch, name);
        let block = owner.body()?.children().last()?;
        match block.child(0) {
            Some(first) => patch.before(first, &code),
            None => patch.replace(block, format!("{{ {} }}", code.replace('\n', " ")))?,
        }
        return patch.replace(value, "nullptr");
    }
    let statement = owner.statement()?;
    let is_whole =
        owner.parent() == Some(statement) && statement.form() == Form::Statement && owner.is_verbatim();
    match (owner.form(), name) {
        (Form::Assignment("="), _) if is_whole => {
            let pointer = owner.child(0)?.text();
            zeroing(pointer).iter().for_each(|code| patch.after(statement, code));
            let allocation = patch.checked(call, &allocation(pointer));
            patch.replace(owner, allocation)
        }
        (Form::Declarator(id), Some(name))
            if is_whole && let Some(end) = end_of_bare_declarator(owner, value, id) =>
        {
            let code = code(patch, name);
            patch.splice(call.file(), end..value.bytes().end, "");
            patch.after(statement, &code);
            Some(())
        }
        _ => {
            let name = patch.fresh_name(&style::compound(call, "pinned", "memory"));
            let code = format!("{} *{name};\n{}", element.unwrap_or("void"), code(patch, &name));
            patch.before(statement, &code);
            patch.replace(call, name)
        }
    }
}

/// Where `h = value` would end without its value, if the variable can be given one after its statement.
fn end_of_bare_declarator(declarator: Node, value: Node, variable: VariableId) -> Option<usize> {
    let before = declarator
        .file_text()
        .get(declarator.bytes().start..value.previous_end())?
        .strip_suffix('=')?
        .trim_end();
    let specifiers =
        declarator.file_text().get(declarator.parent()?.bytes().start..declarator.bytes().start)?;
    let is_fixed = specifiers.trim_end().ends_with("const")
        || specifiers.split([' ', '\t', '*']).any(|it| matches!(it, "auto" | "static"));
    let is_needed_at_once = declarator.following().any(|later| later.mentions(variable));
    (!is_fixed && !is_needed_at_once).then_some(declarator.bytes().start + before.len())
}

fn free_pinned<'a>(patch: &mut Patch<'a>, call: Node<'a>) -> Option<()> {
    let free = format!("cudaFreeHost({})", api::released(call)?.text());
    let free = if call.parent() == call.statement() { patch.checked(call, &free) } else { free };
    patch.replace(call, free)
}
