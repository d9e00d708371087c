//! Namespaces and the forms of `using`.

use crate::common::*;

impl Compiler {
    pub(super) fn namespace(&mut self) -> Result<()> {
        let is_inline = self.eat("inline");
        let keyword = self.advance();
        if self.word_ahead(1) == "=" {
            let at = self.at;
            let alias = self.identifier()?;
            self.advance();
            let target = self.namespace_name()?;
            self.bind(self.home(), alias, Entity::Namespace(target), at);
            return self.expect(";");
        }
        if !self.is_namespace(self.scope) {
            bail!(keyword, "a namespace cannot be defined inside a function or a class");
        }
        self.namespace_body(is_inline)
    }

    /// From a namespace's name on, which may have several parts.
    fn namespace_body(&mut self, is_inline: bool) -> Result<()> {
        let name = self.eat_identifier();
        let scope = self.open_namespace(self.scope, name, is_inline);
        self.in_scope(scope, |this| {
            if this.eat("::") {
                return this.nested(|this| this.namespace_body(is_inline));
            }
            this.expect("{")?;
            this.declarations();
            this.expect("}")
        })
    }

    fn open_namespace(&mut self, parent: ScopeId, name: Option<Symbol>, is_inline: bool) -> ScopeId {
        let kind = ScopeKind::Namespace(name);
        if let Some(&earlier) = self[parent].namespaces.iter().find(|&&scope| self[scope].kind == kind) {
            return earlier;
        }
        let scope = self.add_scope(Some(parent), kind);
        self[parent].namespaces.push(scope);
        if is_inline || name.is_none() {
            self[parent].usings.push(scope);
        }
        self.bind(parent, name.unwrap_or(self.special.none), Entity::Namespace(scope), self.at - 1);
        scope
    }

    fn namespace_name(&mut self) -> Result<ScopeId> {
        let name = self.name()?;
        match name.found[..] {
            [Entity::Namespace(scope)] => Ok(scope),
            [] => Err(self.not_found(&name)),
            _ => bail!(name.at, "`{}` is not a namespace", self.text(name.symbol)),
        }
    }

    pub(super) fn using(&mut self) -> Result<()> {
        self.advance();
        if self.eat("namespace") {
            let target = self.namespace_name()?;
            let home = self.home();
            if !self[home].usings.contains(&target) {
                self[home].usings.push(target);
            }
        } else if self.is_identifier(self.at) && matches!(self.word_ahead(1), "=" | "[" | "__attribute__") {
            let at = self.at;
            let (name, ty) = self.alias_definition()?;
            self.declare_alias(name, ty, at)?;
        } else {
            self.comma_list(";", Self::using_declaration)?;
        }
        self.expect(";")
    }

    /// `Name = type`.
    pub fn alias_definition(&mut self) -> Result<(Symbol, Type)> {
        let name = self.identifier()?;
        self.attributes(&mut Attributes::default())?;
        self.expect("=")?;
        Ok((name, self.type_id()?))
    }

    fn using_declaration(&mut self) -> Result<()> {
        self.eat("typename");
        let name = self.name()?;
        let home = self.home();
        if name.found.is_empty() && name.symbol != self.special.constructor {
            return Err(self.not_found(&name));
        }
        for entity in name.found {
            let is_inheritable = |function: FunctionId| !self.is_copy_or_move(function);
            if name.symbol != self.special.constructor
                || self.function_of(&entity).is_some_and(is_inheritable)
            {
                self.bind(home, name.symbol, entity, name.at);
            }
        }
        Ok(())
    }
}
