//! Notes where each statement and expression of the user's stands, for [`crate::read_syntax`].
//! An ordinary compilation notes nothing.

mod entities;
mod places;
mod tree;

use std::ops::Range;

use streamlanes_syntax::Form;

use crate::common::*;

#[derive(Clone, Default)]
pub struct Notes {
    /// Each comes after those within it.
    parsed: Vec<Parsed>,
    /// By the place of the name.
    named: FxHashMap<Pos, Entity>,
    /// The kernel of the launch that is being read, and how many values stand between its brackets.
    launch: (Option<FunctionId>, usize),
    /// The places of the names in declarations of functions.
    heads: Vec<Pos>,
}

#[derive(Clone)]
struct Parsed {
    tokens: Range<Pos>,
    what: NodeKind,
    ty: Type,
}

/// A [`Form`], with the compiler's own numbers for what it names.
#[derive(Clone)]
enum NodeKind {
    Plain(Form),
    Body(FunctionId),
    Declarator(Entity),
    MemberInitializer(Entity),
    Variable(Entity),
    Member(Option<Entity>),
    Call(Option<FunctionId>),
    Launch(Option<FunctionId>, usize),
}

impl Compiler {
    /// Notes the tokens from `start` to here.
    fn note(&mut self, start: Pos, ty: Type, what: impl FnOnce(&Self, &Notes) -> NodeKind) {
        let Some(notes) = &self.notes else { return };
        if self.tokens[start].built_in || self.unit.device_pass || start >= self.at {
            return;
        }
        let parsed = Parsed { tokens: start..self.at, what: what(self, notes), ty };
        self.notes.get_or_insert_default().parsed.push(parsed);
    }

    pub fn note_item(&mut self, start: Pos) {
        self.note(start, Type::VOID, |_, _| NodeKind::Plain(Form::Item));
    }

    pub fn note_body(&mut self, start: Pos, function: FunctionId) {
        self.note(start, Type::VOID, |_, _| NodeKind::Body(function));
    }

    pub fn note_statement(&mut self, start: Pos) {
        let form = match self.word_at(start) {
            ";" => return,
            "{" => Form::Block,
            "if" => Form::If,
            "for" | "while" | "do" => Form::Loop,
            "return" => Form::Return,
            "break" | "continue" | "goto" => Form::Jump,
            _ => Form::Statement,
        };
        self.note(start, Type::VOID, |_, _| NodeKind::Plain(form));
    }

    pub fn note_declarator(&mut self, start: Pos, variable: VariableId) {
        self.note(start, self[variable].ty, |_, _| NodeKind::Declarator(Entity::Variable(variable)));
    }

    pub fn note_member_initializer(&mut self, start: Pos, named: &[Entity], ty: Type) {
        if let [field @ Entity::Field(..)] = named {
            self.note(start, ty, |_, _| NodeKind::MemberInitializer(field.clone()));
        }
    }

    pub fn note_name(&mut self, at: Pos, entity: &Entity) {
        if let (Some(notes), Entity::Variable(_) | Entity::Field(..)) = (&mut self.notes, entity) {
            notes.named.insert(at, entity.clone());
        }
    }

    pub fn note_head(&mut self, name: Pos) {
        let is_users = !self.tokens[name].built_in;
        self.notes.iter_mut().filter(|_| is_users).for_each(|notes| notes.heads.push(name));
    }

    pub fn note_launch(&mut self, kernel: &Expr, brackets: Range<Pos>) {
        let Some(notes) = &mut self.notes else { return };
        let values = notes.parsed.iter().rev().filter(|parsed| parsed.tokens.start >= brackets.start);
        // The outermost ones: each ends where the one after it has not begun.
        let mut count = 0;
        let mut limit = brackets.end;
        for value in values {
            if value.tokens.end <= limit {
                count += 1;
                limit = value.tokens.start;
            }
        }
        notes.launch = (if let Kind::Function(kernel) = kernel.kind { Some(kernel) } else { None }, count);
    }

    /// A literal, a name, or something in parentheses.
    pub fn note_primary(&mut self, start: Pos, value: &Expr) {
        self.note(start, value.ty, |this, notes| {
            match (this.tokens[start], notes.named.get(&(this.at - 1))) {
                (_, Some(entity)) => NodeKind::Variable(entity.clone()),
                (token, _) => NodeKind::Plain(match (token.lexeme, token.word) {
                    (Lexeme::Number | Lexeme::Char | Lexeme::String, _) => Form::Literal,
                    (_, "true" | "false" | "nullptr" | "__null") => Form::Literal,
                    (_, "(") => Form::Parentheses,
                    (_, "static_cast" | "const_cast" | "reinterpret_cast") => Form::Cast,
                    _ => Form::Expression,
                }),
            }
        });
    }

    /// What starts with an operator or a cast. Anything else has been noted already.
    pub fn note_prefixed(&mut self, start: Pos, value: &Expr) {
        self.note(start, value.ty, |this, _| {
            let has_count = || (start..this.at).any(|at| this.word_at(at) == "[");
            NodeKind::Plain(match this.word_at(start) {
                operator @ ("+" | "-" | "!" | "~" | "*" | "&" | "++" | "--") => Form::Unary(operator),
                "(" => Form::Cast,
                "delete" => Form::Delete,
                "new" if has_count() => match [this.at - 2, this.at - 1].map(|at| this.word_at(at)) {
                    [_, "]"] => Form::NewArray { is_zeroed: false },
                    ["(", ")"] | ["{", "}"] => Form::NewArray { is_zeroed: true },
                    _ => Form::Expression,
                },
                _ => Form::Expression,
            })
        });
    }

    pub fn note_postfix(&mut self, start: Pos, operator: &'static str, value: &Expr) {
        self.note(start, value.ty, |this, notes| match operator {
            "(" => NodeKind::Call(called_function(value)),
            "[" => NodeKind::Plain(Form::Subscript),
            "." | "->" => NodeKind::Member(notes.named.get(&(this.at - 1)).cloned()),
            "++" | "--" => NodeKind::Plain(Form::Unary(operator)),
            _ => NodeKind::Launch(notes.launch.0, notes.launch.1),
        });
    }

    pub fn note_infix(&mut self, start: Pos, form: Form, value: &Expr) {
        self.note(start, value.ty, |_, _| NodeKind::Plain(form));
    }
}

fn called_function(value: &Expr) -> Option<FunctionId> {
    match &value.kind {
        Kind::Call(Call { callee: Callee::Function(function), .. }) => Some(*function),
        Kind::Offset(reference, 0) => called_function(reference),
        _ => None,
    }
}
