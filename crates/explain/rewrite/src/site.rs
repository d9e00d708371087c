//! From the lines in a trace to the calls in the text.

use crate::api::{self, Verb};
use streamlanes_model::SourceLocation;
use streamlanes_syntax::{Form, Home, Node, Syntax};

/// A call, and then the calls of the user's functions that led to it.
#[derive(Clone, PartialEq)]
pub struct Site<'a>(pub Vec<Node<'a>>);

/// More ways to read one stack than this are of no use.
const MOST_READINGS: usize = 32;

/// The calls on a line, where the compiler places them: at the name of what is called.
pub fn calls_on<'a>(syntax: &'a Syntax, at: &SourceLocation) -> Vec<Node<'a>> {
    let is_here = |call: &Node| {
        matches!(call.form(), Form::Call(_) | Form::Launch { .. })
            && call.child(0).is_some_and(|callee| callee.lines().contains(&at.line))
    };
    syntax.on_line(&at.file, at.line).filter(is_here).collect()
}

/// The statements that hold no others and have a part on a line, and the loops and `if`s that begin there.
pub fn statements_on<'a>(syntax: &'a Syntax, at: &SourceLocation) -> Vec<Node<'a>> {
    let is_here = |node: &Node| match node.form() {
        Form::Statement | Form::Return => node.statement() == Some(*node),
        Form::Loop | Form::If => node.lines().start == at.line,
        _ => false,
    };
    syntax.on_line(&at.file, at.line).filter(is_here).collect()
}

impl<'a> Site<'a> {
    /// Every chain of calls that begins with one of `innermost` and goes through these lines, in the
    /// order of the text.
    pub fn readings(syntax: &'a Syntax, innermost: &[Node<'a>], callers: &[SourceLocation]) -> Vec<Self> {
        let mut sites: Vec<Self> = innermost.iter().map(|&node| Self(vec![node])).collect();
        for caller in callers {
            let calls = calls_on(syntax, caller);
            let through = |call: Node<'a>| {
                let inner =
                    sites.iter().filter(move |site| Form::Call(site.outermost().function()) == call.form());
                inner.map(move |site| Self([&site.0[..], &[call]].concat()))
            };
            let mut longer: Vec<Self> = calls.into_iter().flat_map(through).take(MOST_READINGS).collect();
            // A constructor, a destructor or a callback has no call of its own to point at.
            if longer.is_empty() {
                let Some(&statement) = statements_on(syntax, caller).first() else { break };
                longer = sites.iter().map(|site| Self([&site.0[..], &[statement]].concat())).collect();
            }
            sites = longer;
        }
        sites
    }

    pub fn call(&self) -> Node<'a> {
        self.0[0]
    }

    pub fn outermost(&self) -> Node<'a> {
        self.0[self.0.len() - 1]
    }

    /// The frames of the two in the innermost call of a function that they share.
    pub fn meeting(&self, other: &Self) -> Option<(Node<'a>, Node<'a>)> {
        let pairs = || self.0.iter().rev().copied().zip(other.0.iter().rev().copied());
        let pair = pairs().find(|(own, others)| own != others).or_else(|| pairs().next_back());
        pair.filter(|(own, others)| own.body() == others.body())
    }

    /// An expression of one frame, followed out through parameters for as long as it is one.
    pub fn trace_out(&self, mut level: usize, mut expression: Node<'a>) -> Vec<(usize, Node<'a>)> {
        let mut found = vec![(level, expression)];
        while let Some(given) =
            expression.parameter_place().and_then(|it| self.0.get(level + 1)?.argument(it))
        {
            level += 1;
            expression = given;
            found.push((level, expression));
        }
        found
    }

    /// How code in the place of `place` would name the stream that this call uses.
    pub fn stream_at(&self, place: Node) -> Option<String> {
        let expressions = self.trace_out(0, api::stream_argument(self.call())?);
        let of_function = expressions.iter().rev().find(|(_, it)| it.body() == place.body());
        let &(level, expression) = of_function.or(expressions.last())?;
        if expression.can_stand_at(place) {
            return Some(expression.text().into());
        }
        // A method's own member, seen from its caller.
        let member = place.syntax.variable(expression.variable()?);
        let object = self.0.get(level + 1)?.child(0)?.child(0)?;
        let access = if object.ty().is_pointer() { "->" } else { "." };
        (matches!(member.home, Home::Class(_)) && object.can_stand_at(place))
            .then(|| format!("{}{access}{}", object.text(), member.name))
    }

    /// What the user calls it: the kernel, or the function.
    pub fn name(&self) -> String {
        match Verb::of(self.call()) {
            Some(Verb::Copy) => "the copy".into(),
            _ => self.call().child(0).map_or("the call", Node::text).into(),
        }
    }
}
