//! Puts the threads of a kernel in order: with a barrier, or by making an update atomic.

use super::Proposals;
use crate::site::statements_on;
use crate::{Proposal, Subject};
use streamlanes_model::KernelRace;
use streamlanes_syntax::{Form, Node};

const BARRIER: &str = "__syncthreads();";

pub fn proposals(subject: &Subject, race: &KernelRace) -> Proposals {
    let [one, other] = race.accesses.each_ref().map(|access| {
        access.location.as_ref().map(|line| statements_on(subject.syntax, line)).unwrap_or_default()
    });
    let (Some(&one), Some(&other)) = (one.first(), other.last()) else { return Vec::new() };
    let mut proposals = Vec::new();
    if race.accesses[0].block == race.accesses[1].block {
        let ones = with_callers(one);
        let others = with_callers(other);
        let pairs = ones.iter().flat_map(|&one| others.iter().map(move |&other| (one, other)));
        for (one, other) in pairs.filter(|(one, other)| one.body() == other.body()) {
            let (first, second) = if other.precedes(one) { (other, one) } else { (one, other) };
            proposals.extend([between(subject, first, second), after_each_turn(subject, first, second)]);
        }
    }
    if race.accesses[0].location == race.accesses[1].location {
        proposals.insert(0, atomic(subject, other));
    }
    proposals
}

/// A statement, and those that lead to it from a kernel.
fn with_callers(statement: Node<'_>) -> Vec<Node<'_>> {
    const MOST: usize = 16;
    let mut found = vec![statement];
    for next in 0..MOST {
        let Some(function) = found.get(next).and_then(|it| it.function()) else { break };
        found.extend(statement.syntax.calls_of(function).filter_map(Node::statement).take(MOST));
    }
    found
}

/// A barrier that only some threads reach is a fault of its own, even where this run happens to have all of them.
fn is_reached_by_all(statement: Node) -> bool {
    let choices = statement.statements().skip(1).filter(|it| matches!(it.form(), Form::If | Form::Loop));
    let conditions =
        choices.filter(|&it| !is_guard(it)).flat_map(Node::children).filter(|it| !it.form().is_statement());
    !{ conditions }.any(|condition| depends_on_thread(condition, 0))
}

/// An `if` around all the rest of a kernel. The threads that skip it have ended, and no barrier waits for those.
fn is_guard(choice: Node) -> bool {
    let is_in_kernel = choice.function().is_some_and(|id| choice.syntax.function(id).is_kernel);
    let is_last = choice.following().next().is_none() && choice.parent() == choice.statements().last();
    choice.form() == Form::If && choice.children().count() == 2 && is_last && is_in_kernel
}

fn depends_on_thread(expression: Node, depth: u32) -> bool {
    const DEEPEST: u32 = 8;
    expression
        .descendants()
        .filter(|it| matches!(it.form(), Form::Variable(_)))
        .filter_map(Node::variable)
        .any(|id| {
            let value = expression.syntax.declarator(id).and_then(|it| it.children().last());
            expression.syntax.variable(id).name == "threadIdx"
                || value.is_some_and(|value| depth == DEEPEST || depends_on_thread(value, depth + 1))
        })
}

fn is_barrier(statement: Node) -> bool {
    statement.child(0).and_then(|call| call.child(0)).is_some_and(|callee| callee.text() == "__syncthreads")
}

fn between(subject: &Subject, first: Node, second: Node) -> Option<Proposal> {
    let block = first.common_block(second)?;
    let earlier = first.within(block)?;
    let later = second.within(block)?;
    let mut patch = subject.patch();
    let has_one = earlier.following().take_while(|&it| it != later).any(is_barrier);
    (earlier != later && !has_one && is_reached_by_all(later)).then(|| patch.before(later, BARRIER))?;
    patch.propose(format!("Add a barrier before line {}", later.lines().start))
}

/// For a race between one turn of a loop and the next.
fn after_each_turn(subject: &Subject, first: Node, second: Node) -> Option<Proposal> {
    let round = second.loops().find(|round| round.contains(first))?;
    let last = *super::loops::statements(round)
        .last()
        .filter(|&&last| !is_barrier(last) && is_reached_by_all(last))?;
    let mut patch = subject.patch();
    patch.after(last, BARRIER);
    patch.propose("Add a barrier at the end of each turn")
}

/// `x += y`, `x++` or `x = x + y`, where `y` is not from the same array, as it is in a reduction.
fn atomic(subject: &Subject, statement: Node) -> Option<Proposal> {
    let update = statement.child(0)?;
    let target = update.child(0)?;
    let amount = match update.form() {
        Form::Unary("++") => None,
        Form::Assignment("+=") => Some(update.child(1)?),
        Form::Assignment("=") => {
            let sum = update.child(1).filter(|sum| sum.form() == Form::Binary("+"))?;
            Some(sum.child(1).filter(|_| sum.child(0).is_some_and(|old| old.text() == target.text()))?)
        }
        _ => return None,
    };
    let array = target.root().variable()?;
    if amount.is_some_and(|amount| amount.mentions(array)) {
        return None;
    }
    let address = match target.bare().form() {
        Form::Unary("*") => target.bare().child(0)?.text().into(),
        _ => format!("&{}", target.text()),
    };
    let mut patch = subject.patch();
    patch.replace(update, format!("atomicAdd({address}, {})", amount.map_or("1", Node::text)))?;
    patch.propose(format!("Add to {} atomically", target.root().text()))
}
