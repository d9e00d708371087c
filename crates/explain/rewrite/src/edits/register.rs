//! Pins memory with `cudaHostRegister`, where its allocation cannot be changed.

use super::loops;
use crate::api;
use crate::origins::{Origin, origins};
use crate::patch::Patch;
use crate::site::Site;
use streamlanes_syntax::{Form, Function, Home, Node, Syntax, Type, VariableId};

/// After any of these, a vector's elements may be somewhere else.
const REALLOCATING: [&str; 7] =
    ["resize", "reserve", "assign", "push_back", "emplace_back", "insert", "swap"];

/// A pointer that another file's helper has allocated, with its size. That helper may serve other programs too.
pub fn from_other_file(pointer: Node) -> Option<(VariableId, String)> {
    let variable = pointer.root().variable()?;
    let call = pointer.syntax.declarator(variable)?.children().last()?.bare();
    let [Origin::Heap(allocation)] = origins(pointer)[..] else { return None };
    let size = allocation.argument(0).filter(|_| api::built_in(allocation) == Some("malloc"))?;
    let is_helpers = call.form() == Form::Call(allocation.function()) && call.file() != allocation.file();
    Some((variable, call.argument(size.parameter_place().filter(|_| is_helpers)?)?.text().into()))
}

/// Expressions for the address and the size of an object's elements.
pub fn extent(place: Node, id: VariableId) -> Option<(String, String)> {
    let name = &place.syntax.variable(id).name;
    let ty = &place.syntax.variable(id).ty;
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

fn block_of<'a>(syntax: &'a Syntax, class: &str, is_wanted: fn(&Function) -> bool) -> Option<Node<'a>> {
    let is_own = |function: &Function| function.scope == class && is_wanted(function);
    syntax
        .nodes()
        .find(|it| matches!(it.form(), Form::Body(id) if is_own(syntax.function(id))))?
        .children()
        .last()
}

/// A member of a class with no destructor to undo a registration.
pub fn is_plain_member(place: Node, id: VariableId) -> bool {
    matches!(&place.syntax.variable(id).home, Home::Class(class) if block_of(place.syntax, class, |it| it.is_destructor).is_none())
}

pub fn register<'a>(
    patch: &mut Patch<'a>,
    id: VariableId,
    (address, bytes): (String, String),
    site: &Site<'a>,
) -> Option<()> {
    let syntax = site.call().syntax;
    let registration = format!("cudaHostRegister({address}, {bytes}, cudaHostRegisterDefault)");
    let release = format!("cudaHostUnregister({address})");
    if let Home::Class(class) = &syntax.variable(id).home {
        let made = block_of(syntax, class, |it| it.is_constructor)?;
        let destroyed = block_of(syntax, class, |it| it.is_destructor)?;
        let registration = patch.call(made, &registration);
        let release = patch.call(destroyed, &release);
        patch.at_end_of(made, &registration)?;
        return patch.at_end_of(destroyed, &release);
    }
    let declaration = syntax.declarator(id).and_then(Node::statement);
    let block = declaration.map_or_else(|| site.outermost().statements().last(), Node::parent)?;
    let first_use = site.0.iter().find_map(|call| call.within(block))?;
    let registration = patch.call(first_use, &registration);
    let release = patch.call(first_use, &release);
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

/// For a loop whose turns each copy a buffer of their own, such as a row of a table or a member of an element.
pub fn register_each<'a>(patch: &mut Patch<'a>, copy: Node<'a>, pointer: Node<'a>) -> Option<()> {
    let round = copy.loops().next()?;
    let bytes = copy.argument(2)?;
    let header = loops::header(round).filter(|header| header.starts_with("for") && pointer.is_verbatim())?;
    let earlier: Vec<Node> = loops::statements(round).into_iter().filter(|it| it.precedes(copy)).collect();
    let mut each = |call: String, users: &[Node]| {
        let call = patch.call(round, &call);
        let needed = loops::needed_declarations(&earlier, users);
        loops::repeated(header, &needed, &call)
    };
    let registration =
        format!("cudaHostRegister({}, {}, cudaHostRegisterDefault)", pointer.text(), bytes.text());
    let registration = each(registration, &[pointer, bytes]);
    let release = each(format!("cudaHostUnregister({})", pointer.text()), &[pointer]);
    patch.before(round, &registration);
    patch.at_end_of(round.parent().filter(|it| it.form() == Form::Block)?, &release)
}
