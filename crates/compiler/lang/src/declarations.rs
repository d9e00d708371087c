//! Declarations in namespaces and blocks.

mod attributes;
mod classes;
pub mod declarator;
mod enums;
pub mod functions;
mod members;
pub mod names;
mod namespaces;
pub mod special_members;
pub mod specifiers;
mod statics;
pub mod variables;
mod virtuals;

use streamlanes_model::DiagnosticKind;

use self::declarator::{Declarator, Place};
use crate::common::*;

impl Compiler {
    pub fn translation_unit(&mut self) {
        if let Some(statement) = self.snippet_statement() {
            let error =
                error!(statement, "this statement is outside of any function, and there is no `main`");
            return self.report(
                error.of_kind(DiagnosticKind::MissingMain).help("put the statements in `int main() { }`"),
            );
        }
        self.declarations();
        self.compile_needed_functions();
    }

    /// Parses declarations up to a closing brace or the end of the unit.
    pub fn declarations(&mut self) {
        while !self.at_end() && self.word() != "}" && !self.halted {
            let start = self.here();
            if let Err(error) = self.nested(Self::declaration) {
                let error = if self.looks_like_statement(start.at) && !self.tokens[start.at].built_in {
                    error!(start.at, "this statement is outside of any function")
                } else {
                    error
                };
                self.recover(error, start);
            }
            self.note_item(start.at);
        }
    }

    /// In a file with no `main`, the first statement at the top level, as a slide would have it.
    fn snippet_statement(&self) -> Option<Pos> {
        let mut at = self.at;
        let mut first = None;
        let mut starts_declaration = true;
        while self.tokens[at].lexeme != Lexeme::End {
            if self.is_named(at, "main") {
                return None;
            }
            if starts_declaration && !self.tokens[at].built_in && self.looks_like_statement(at) {
                first = first.or(Some(at));
            }
            starts_declaration = matches!(self.word_at(at), ";" | "{");
            at = self.after(at);
        }
        first
    }

    fn looks_like_statement(&self, at: Pos) -> bool {
        if !self.is_identifier(at) {
            return matches!(
                self.word_at(at),
                "for" | "if" | "while" | "do" | "switch" | "return" | "delete"
            );
        }
        match self.word_at(at + 1) {
            "(" => self.word_at(self.after(at + 1)) == ";",
            word => matches!(word, "<<" | "=" | "[" | "." | "->" | "+=" | "++"),
        }
    }

    pub fn declaration(&mut self) -> Result<()> {
        match self.word() {
            ";" => self.expect(";"),
            "namespace" => self.namespace(),
            "inline" if self.word_ahead(1) == "namespace" => self.namespace(),
            "using" => self.using(),
            "template" => self.template_declaration(),
            "static_assert" => self.static_assert(),
            "asm" => Err(Error::unsupported(self.at, "assembly outside of a function")),
            "extern" if self.word_ahead(1) == "template" => {
                self.at = self.after_declaration(self.at);
                Ok(())
            }
            "extern" if self.tokens[self.at + 1].lexeme == Lexeme::String => self.linkage(),
            _ if self.is_deduction_guide() => {
                let pattern = Pattern { parameters: Rc::new([]), source: self.here() };
                self.deduction_guide(pattern)
            }
            _ => self.simple_declaration(),
        }
    }

    fn linkage(&mut self) -> Result<()> {
        let is_c = self.text(self.tokens[self.at + 1].symbol) == "\"C\"";
        self.at += 2;
        let outer = std::mem::replace(&mut self.context.extern_c, is_c);
        let result = if self.eat("{") {
            self.declarations();
            self.expect("}")
        } else {
            self.specifiers().and_then(|mut specifiers| {
                specifiers.attributes.is_extern = true;
                self.declarators(specifiers)
            })
        };
        self.context.extern_c = outer;
        result
    }

    fn static_assert(&mut self) -> Result<()> {
        let at = self.advance();
        let (holds, message) = self.parenthesized(|this| {
            let condition = this
                .unevaluated(|this| this.assignment_expression().and_then(|value| this.condition(value)))?;
            let message = if this.eat(",") { this.string_bytes()? } else { Vec::new() };
            Ok((this.evaluate_integer(&condition)? != 0, message))
        })?;
        match String::from_utf8_lossy(&message).as_ref() {
            _ if holds => self.expect(";"),
            "" => bail!(at, "static assertion failed"),
            message => bail!(at, "static assertion failed: {message}"),
        }
    }

    fn simple_declaration(&mut self) -> Result<()> {
        let specifiers = self.specifiers()?;
        self.declarators(specifiers)
    }

    fn declarators(&mut self, specifiers: specifiers::Specifiers) -> Result<()> {
        if self.word() == ";" {
            self.anonymous_union(&specifiers)?;
            return self.expect(";");
        }
        if self.starts_structured_binding(&specifiers) {
            let binding = self.binding_pattern(&specifiers)?;
            let initializer = self.initializer()?;
            self.declare_bindings(binding, initializer)?;
            return self.expect(";");
        }
        loop {
            let had_body = self.in_scope(self.scope, |this| {
                let declarator = this.declarator(&specifiers, Place::Declaration)?;
                this.declare(declarator)
            })?;
            if had_body {
                return Ok(());
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    /// Declares one name, and tells whether a function body ended the declaration.
    fn declare(&mut self, declarator: Declarator) -> Result<bool> {
        if declarator.attributes.is_typedef {
            self.declare_alias(declarator.name.symbol, declarator.ty, declarator.name.at)?;
        } else if self.is_function(declarator.ty) {
            let function = self.declare_function(&declarator)?;
            return self.function_tail(function, &declarator);
        } else {
            let name = declarator.name.at;
            self.declare_variable(declarator).map(|variable| self.note_declarator(name, variable))?;
        }
        Ok(false)
    }

    fn declare_alias(&mut self, name: Symbol, ty: Type, at: Pos) -> Result<()> {
        let home = self.home();
        // `typedef struct { ... } Name;` names the struct, for messages and for linking.
        match self.shape(ty) {
            Shape::Class(id) if self[id].name == self.special.none && self[id].closure.is_none() => {
                self[id].name = name
            }
            Shape::Enum(id) if self[id].name == self.special.none => self[id].name = name,
            _ => {}
        }
        if !self.declared_in(home, name).contains(&Entity::Type(ty)) {
            self.check_new_name(home, name, at)?;
        }
        self.bind(home, name, Entity::Type(ty), at);
        Ok(())
    }

    /// Fails if user code has already given the name a meaning in this scope.
    fn check_new_name(&self, scope: ScopeId, name: Symbol, at: Pos) -> Result<()> {
        let clashes = |binding: &&Binding| {
            !self.tokens[binding.at].built_in && !matches!(binding.entity, Entity::Tag(_))
        };
        match self.bindings(scope, name).iter().find(clashes) {
            Some(earlier) => Err(self.redefinition(name, at, earlier.at)),
            None => Ok(()),
        }
    }

    pub fn redefinition(&self, name: Symbol, at: Pos, earlier: Pos) -> Error {
        let span = self.tokens[earlier].span;
        let file = &self.files[span.file as usize].name;
        error!(at, "`{}` is defined twice", self.text(name))
            .help(format!("the first is on line {} of {file}", span.line))
    }

    /// Whether code in this scope is part of an instance of a template.
    pub fn in_instance(&self, scope: ScopeId) -> bool {
        self.scope_chain(scope)
            .any(|scope| self[scope].kind == ScopeKind::Template && !self[scope].names.is_empty())
    }

    /// After a declarator: whether it names a member of one instance, with no template parameters.
    fn is_specializing(&self, name: &names::Name) -> bool {
        name.qualifier.is_some() && self[self.scope].names.is_empty()
    }

    /// Whether a definition here is left unread until something needs it.
    fn is_read_on_demand(&self) -> bool {
        self.token().built_in || self.in_instance(self.scope)
    }
}
