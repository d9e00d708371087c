//! Puts a run of uploads, launches and downloads into a loop over parts of their arrays.

use super::elementwise::Elementwise;
use super::{CHUNKS, loops, phase};
use crate::api::Verb;
use crate::patch::{Patch, lifted, remark};
use crate::{Proposal, Subject, style};
use streamlanes_model::{OperationId, OperationKind};
use streamlanes_syntax::{Form, Node};

/// The names of a chunk's first element and its length.
struct Names {
    first: String,
    count: String,
}

/// `firsts` has an operation from each place that issues work.
pub fn cut(subject: &Subject, firsts: &[OperationId]) -> Option<(Vec<OperationId>, Proposal)> {
    let call = |id: OperationId| subject.site(id).map(|site| site.call());
    let (launch, kernel) = firsts.iter().find_map(|&id| Some((call(id)?, Elementwise::of(call(id)?)?)))?;
    let block = launch.statement()?.parent().filter(|block| block.form() == Form::Block)?;
    let beside = firsts
        .iter()
        .copied()
        .filter(|&id| call(id).and_then(Node::statement).and_then(Node::parent) == Some(block));
    let beside: Vec<OperationId> = beside.collect();
    let launches = beside.iter().filter_map(|&id| call(id)).filter(|&it| Verb::of(it) == Some(Verb::Launch));
    let arrays: Vec<&str> =
        (launches.map(|launch| Some((launch, Elementwise::of(launch)?))).collect::<Option<Vec<_>>>()?.iter())
            .flat_map(|(launch, kernel)| {
                kernel.arrays.iter().filter_map(|&place| Some(launch.argument(place)?.bare().text()))
            })
            .collect();
    let uses_array = |it: Node| it.arguments().iter().any(|it| arrays.contains(&it.bare().text()));
    let members: Vec<OperationId> =
        beside.into_iter().filter(|&id| call(id).is_some_and(uses_array)).collect();
    let calls: Vec<Node> = members.iter().filter_map(|&id| call(id)).collect();
    if !members.is_sorted_by_key(|&id| phase(subject, id)) || !covers_all(subject, &members) {
        return None;
    }

    let start = calls.first()?.statement()?;
    let end = calls.last()?.statement()?;
    let run: Vec<Node> = block.children().filter(|it| !it.precedes(start) && !end.precedes(*it)).collect();
    let total = launch.argument(kernel.count?)?.operand_text();
    let mut patch = subject.patch();
    let [chunks, chunk, first, count] =
        ["chunks", "chunk", "first", "count"].map(|name| patch.fresh_name(name));
    let mut ahead = String::new();
    let mut body = format!(
        "size_t {first} = (size_t){total} * {chunk} / {chunks};\nsize_t {count} = (size_t){total} * ({chunk} + 1) / {chunks} - {first};\n"
    );
    let names = Names { first, count };
    for &statement in &run {
        let comments =
            statement.file_text().get(style::introduction(statement)..style::line_start(statement))?;
        let comments: String = comments
            .lines()
            .filter(|_| statement != start)
            .map(|line| line.trim().to_owned() + "\n")
            .collect();
        let member = calls.iter().position(|&call| statement.contains(call));
        match member {
            Some(place) => body += &format!("{comments}{}\n", in_chunks(subject, members[place], &names)?),
            None if is_check(statement) => body += &format!("{comments}{}\n", lifted(statement)),
            // Such as the size of the grid, a table's upload or the start of a timer.
            None if statement.precedes(launch) => ahead += &format!("{comments}{}\n", lifted(statement)),
            None => return None,
        }
    }
    let body = style::indented(&body, style::indent_step(start));
    let code = format!(
        "{ahead}const int {chunks} = {CHUNKS};\nfor (int {chunk} = 0; {chunk} < {chunks}; {chunk}++) {{\n{body}}}"
    );
    replace_run(&mut patch, start, end, &code);
    Some((members, patch.propose(format!("Cut the work into {CHUNKS} chunks"))?))
}

/// A wait, or a look at the last error.
fn is_check(statement: Node) -> bool {
    let asks_for_error = |call| crate::api::built_in(call).is_some_and(|name| name.ends_with("LastError"));
    !loops::is_declaration(statement)
        && (Verb::Synchronize.is_in(statement) || statement.descendants().any(asks_for_error))
}

/// Whether the copies move just what the kernels use, so that a part of one goes with that part of the other.
fn covers_all(subject: &Subject, members: &[OperationId]) -> bool {
    let ranges = |id: OperationId| subject.operation(id).reads.iter().chain(&subject.operation(id).writes);
    let (kernels, copies): (Vec<OperationId>, Vec<OperationId>) =
        members.iter().partition(|&&id| phase(subject, id) == 1);
    let is_used = |&copy: &OperationId| {
        ranges(copy).any(|range| kernels.iter().flat_map(|&it| ranges(it)).any(|it| it == range))
    };
    !copies.is_empty() && copies.iter().all(is_used)
}

/// The statement of an operation, for one chunk.
fn in_chunks(subject: &Subject, id: OperationId, Names { first, count }: &Names) -> Option<String> {
    let call = subject.site(id)?.call();
    let shifted = |pointer: Node<'_>| format!("{} + {first}", pointer.bare().operand_text());
    let mut changes: Vec<(Node, String)> = Vec::new();
    match subject.operation(id).kind {
        OperationKind::Kernel { .. } => {
            let kernel = Elementwise::of(call)?;
            let [grid, block, ..] = call.configuration()[..] else { return None };
            let is_dim3 = block.ty().name() == Some("dim3");
            let threads = format!("{}{}", block.operand_text(), if is_dim3 { ".x" } else { "" });
            changes.push((grid, format!("({count} + {threads} - 1) / {threads}")));
            for (place, argument) in call.arguments().into_iter().enumerate() {
                changes.extend(kernel.arrays.contains(&place).then(|| (argument, shifted(argument))));
                changes.extend((kernel.count? == place).then(|| (argument, count.clone())));
            }
        }
        OperationKind::Copy { .. } => {
            let [to, from, bytes, ..] = call.arguments()[..] else { return None };
            let element =
                to.bare().ty().element().filter(|&it| Some(it) == from.bare().ty().element())?.name()?;
            changes.extend([
                (to, shifted(to)),
                (from, shifted(from)),
                (bytes, format!("{count} * sizeof({element})")),
            ]);
        }
        _ => return None,
    }
    let statement = call.statement()?;
    let mut text = statement.text().to_owned();
    for (node, new) in changes.into_iter().rev() {
        let start = node.bytes().start.checked_sub(statement.bytes().start).filter(|_| node.is_verbatim())?;
        text.replace_range(start..start + node.bytes().len(), &new);
    }
    Some(style::outdented(&text, style::indent(statement)) + remark(statement))
}

fn replace_run(patch: &mut Patch, start: Node, end: Node, code: &str) {
    let text = style::indented(code, style::indent(start));
    patch.splice(start.file(), start.bytes().start..end.bytes().end + remark(end).len(), text.trim());
}
