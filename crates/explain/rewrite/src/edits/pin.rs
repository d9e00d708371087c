//! Pins the host memory of copies: by its allocation where the program has one, and otherwise by
//! registering it.

use super::Proposals;
use crate::api::{self, HeapCall};
use crate::origins::{Origin, is_table, origins};
use crate::patch::Patch;
use crate::site::Site;
use crate::{Subject, style};
use streamlanes_model::{Direction, OperationId, OperationKind};
use streamlanes_syntax::{Form, Function, Home, Node, Type, VariableId};

/// After any of these, a vector's elements may be somewhere else.
const REALLOCATING: [&str; 7] =
    ["resize", "reserve", "assign", "push_back", "emplace_back", "insert", "swap"];

pub fn proposals(subject: &Subject, copies: impl Iterator<Item = OperationId>) -> Proposals {
    let copies = subject.one_for_each_site(copies);
    let mut patch = subject.patch();
    let names = pin(subject, &mut patch, &copies);
    vec![patch.propose(format!("Pin {}", style::listed(&names, "buffers")))]
}

/// Pins what it can of these copies' pageable memory, and gives the names of that.
pub fn pin<'a>(subject: &Subject<'a>, patch: &mut Patch<'a>, copies: &[OperationId]) -> Vec<String> {
    let (mut names, mut heap, mut objects) = (Vec::new(), Vec::new(), Vec::new());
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
        for origin in origins(pointer) {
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

/// A pointer that another file's helper has allocated, with its size. That helper may serve other programs too.
fn from_other_file(pointer: Node) -> Option<(VariableId, String)> {
    let variable = pointer.root().variable()?;
    let call = pointer.syntax.declarator(variable)?.children().last()?.bare();
    let [Origin::Heap(allocation)] = origins(pointer)[..] else { return None };
    let size = allocation.argument(0).filter(|_| api::built_in(allocation) == Some("malloc"))?;
    let is_helpers = call.form() == Form::Call(allocation.function()) && call.file() != allocation.file();
    Some((variable, call.argument(size.parameter_place().filter(|_| is_helpers)?)?.text().into()))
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
    let (value, owner) = (call.dressed(), call.dressed().parent()?);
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
        let (code, block) = (code(patch, name), owner.body()?.children().last()?);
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

/// Expressions for the address and the size of an object's elements.
fn extent(place: Node, id: VariableId) -> Option<(String, String)> {
    let (name, ty) = (&place.syntax.variable(id).name, &place.syntax.variable(id).ty);
    let times_element = |count: &str| format!("{count} * sizeof({name}[0])");
    let Type::Class { name: class, .. } = ty else {
        return matches!(ty, Type::Array(..)).then(|| (name.clone(), format!("sizeof({name})")));
    };
    match class.split_once('<')? {
        ("std::unique_ptr", _) => {
            let mut inside = place.syntax.declarator(id)?.descendants();
            let count = inside.find_map(|it| match it.form() {
                Form::NewArray { .. } => it.children().last(),
                _ => it.argument(0).filter(|_| api::built_in(it) == Some("make_unique")),
            })?;
            Some((format!("{name}.get()"), times_element(&count.factor_text())))
        }
        ("std::vector" | "std::array" | "thrust::host_vector", element) if !element.starts_with("std::") => {
            Some((format!("{name}.data()"), times_element(&format!("{name}.size()"))))
        }
        _ => None,
    }
}

fn register<'a>(
    patch: &mut Patch<'a>,
    id: VariableId,
    (address, bytes): (String, String),
    site: &Site<'a>,
) -> Option<()> {
    let syntax = site.call().syntax;
    let registration = format!("cudaHostRegister({address}, {bytes}, cudaHostRegisterDefault)");
    let release = format!("cudaHostUnregister({address})");
    if let Home::Class(class) = &syntax.variable(id).home {
        let block_of = |is_wanted: fn(&Function) -> bool| {
            let is_own = |function: &Function| function.scope == *class && is_wanted(function);
            syntax
                .nodes()
                .find(|it| matches!(it.form(), Form::Body(id) if is_own(syntax.function(id))))?
                .children()
                .last()
        };
        let (made, destroyed) = (block_of(|it| it.is_constructor)?, block_of(|it| it.is_destructor)?);
        let (registration, release) = (patch.call(made, &registration), patch.call(destroyed, &release));
        patch.at_end_of(made, &registration)?;
        return patch.at_end_of(destroyed, &release);
    }
    let declaration = syntax.declarator(id).and_then(Node::statement);
    let block = declaration.map_or_else(|| site.outermost().statements().last(), Node::parent)?;
    let first_use = site.0.iter().find_map(|call| call.within(block))?;
    let (registration, release) = (patch.call(first_use, &registration), patch.call(first_use, &release));
    // The last statement that may move the elements, or give an empty vector some.
    let moves = |statement: &Node| {
        statement.descendants().any(|it| match api::built_in(it) {
            Some(name) => REALLOCATING.contains(&name) && it.mentions(id),
            None => it.form() == Form::Assignment("=") && it.child(0).and_then(Node::variable) == Some(id),
        })
    };
    let is_sized = syntax.declarator(id).is_some_and(|it| it.child(0).is_some());
    let settled = block.children().filter(|it| it.precedes(first_use)).filter(moves).last();
    match settled.or(declaration.filter(|_| is_sized)) {
        Some(statement) => patch.after(statement, &registration),
        None => patch.before(first_use, &registration),
    }
    // A pointer's last mention may be its free.
    let is_call = |it: &Node| matches!(it.form(), Form::Call(_) | Form::Delete) && it.ty() == &Type::Other;
    let last = first_use.following().filter(|it| it.mentions(id)).last();
    match last.filter(|it| syntax.variable(id).ty.is_pointer() && it.child(0).is_some_and(|it| is_call(&it)))
    {
        Some(free) => patch.before(free, &release),
        None => patch.at_end_of(block, &release)?,
    }
    Some(())
}
