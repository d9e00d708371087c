//! Finding what a name stands for. A result is one entity, or any number of functions.

use crate::common::*;

/// Which entities a lookup accepts.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Anything,
    /// Types, templates and namespaces, as before `::` and after `struct`.
    Types,
}

impl Compiler {
    pub fn lookup(&self, name: Symbol) -> Vec<Entity> {
        self.lookup_outward(name, Wanted::Anything)
    }

    pub fn lookup_type(&self, name: Symbol) -> Vec<Entity> {
        self.lookup_outward(name, Wanted::Types)
    }

    /// A lookup for scanning tokens, which needs only the kind of entity.
    pub fn peek_lookup(&self, name: Symbol) -> Option<Entity> {
        self.lookup(name).pop()
    }

    /// Looks in one namespace, enumeration or complete class.
    pub fn lookup_in(&self, scope: ScopeId, name: Symbol) -> Vec<Entity> {
        let mut found = Vec::new();
        self.collect(scope, name, &mut found);
        self.choose(found, Wanted::Anything, |_| true)
    }

    fn lookup_outward(&self, name: Symbol, wanted: Wanted) -> Vec<Entity> {
        let in_header = self.tokens[self.at].built_in;
        let mut found = Vec::new();
        // A `using namespace` in a function shows its names where they would be, in a namespace
        // around both, so it hides nothing that is declared there.
        let mut deferred = Vec::new();
        for scope in self.scope_chain(self.scope) {
            if self.is_local(scope) {
                deferred.extend(self.used_namespaces(scope));
                found.extend(self.bindings(scope, name));
            } else {
                let is_around = |used: &mut ScopeId| self.scope_chain(*used).any(|outer| outer == scope);
                found.extend(deferred.extract_if(.., is_around).flat_map(|used| self.bindings(used, name)));
                self.collect(scope, name, &mut found);
            }
            if found.is_empty() {
                continue;
            }
            let is_namespace = self.is_namespace(scope);
            let is_ordered = is_namespace || self[scope].kind == ScopeKind::Block;
            let is_visible = |binding: &Binding| match is_namespace && in_header {
                true => self.tokens[binding.at].built_in,
                false => !is_ordered || binding.at <= self.at,
            };
            let chosen = self.choose(std::mem::take(&mut found), wanted, is_visible);
            if !chosen.is_empty() {
                return chosen;
            }
        }
        Vec::new()
    }

    fn collect<'a>(&'a self, scope: ScopeId, name: Symbol, found: &mut Vec<&'a Binding>) {
        if let ScopeKind::Class(class) = self[scope].kind {
            return self.collect_members(class, name, found);
        }
        if !self[scope].usings.is_empty() {
            for used in self.used_namespaces(scope) {
                found.extend(self.bindings(used, name));
            }
        }
        found.extend(self.bindings(scope, name));
    }

    fn collect_members<'a>(&'a self, class: ClassId, name: Symbol, found: &mut Vec<&'a Binding>) {
        let own = self.bindings(self[class].scope, name);
        found.extend(own);
        if own.is_empty() && name != self.special.constructor {
            for base in self[class].bases.iter().rev() {
                self.collect_members(base.class, name, found);
            }
        }
    }

    fn used_namespaces(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut used = self[scope].usings.clone();
        let mut next = 0;
        while let Some(&namespace) = used.get(next) {
            for &further in &self[namespace].usings {
                if !used.contains(&further) {
                    used.push(further);
                }
            }
            next += 1;
        }
        used
    }

    /// The last declaration wins, so a user's name hides a built-in one, and a tag yields to others.
    fn choose(
        &self,
        mut found: Vec<&Binding>,
        wanted: Wanted,
        is_visible: impl Fn(&Binding) -> bool,
    ) -> Vec<Entity> {
        found.retain(|binding| {
            let is_type = match binding.entity {
                Entity::Type(_) | Entity::Tag(_) | Entity::Namespace(_) | Entity::Pack { .. } => true,
                Entity::Template(_) => self.function_of(&binding.entity).is_none(),
                _ => false,
            };
            binding.friend_of.is_none() && (is_type || wanted == Wanted::Anything) && is_visible(binding)
        });
        let priority = |binding: &&&Binding| {
            (!self.tokens[binding.at].built_in, !matches!(binding.entity, Entity::Tag(_)))
        };
        let Some(best) = found.iter().max_by_key(priority) else { return Vec::new() };
        if self.function_of(&best.entity).is_none() {
            return vec![best.entity.clone()];
        }
        let mut functions = Vec::with_capacity(found.len());
        self.add_functions(&mut functions, found.into_iter());
        functions
    }

    fn add_functions<'a>(&self, functions: &mut Vec<Entity>, bindings: impl Iterator<Item = &'a Binding>) {
        for binding in bindings {
            if self.function_of(&binding.entity).is_some() && !functions.contains(&binding.entity) {
                functions.push(binding.entity.clone());
            }
        }
    }

    /// Adds the functions from the namespaces and the friends of the arguments' types.
    pub fn add_argument_dependent(&mut self, name: Symbol, arguments: &[Expr], functions: &mut Vec<Entity>) {
        let mut types: Vec<Type> = arguments.iter().map(|argument| argument.ty.bare()).collect();
        let mut classes = Vec::new();
        let mut namespaces = Vec::new();
        let mut next = 0;
        while let Some(&ty) = types.get(next) {
            let shape = self.shape(ty);
            let mut related = self.parts_of(&shape);
            match shape {
                Shape::Enum(id) => namespaces.push(self.enclosing_namespace(self[id].scope)),
                Shape::Class(class) => {
                    if next < arguments.len() {
                        self.try_complete(class);
                    }
                    classes.push(class);
                    namespaces.push(self.enclosing_namespace(self[class].scope));
                    related.extend(self[class].bases.iter().map(|base| self[base.class].ty));
                    let outer = self[self[class].scope].parent.and_then(|scope| self.scope_class(scope));
                    classes.extend(outer);
                    if let Some((_, arguments)) = &self[class].instance_of {
                        let head = Argument::Type(Type::VOID);
                        related.extend(self.parts_of(&Shape::Specialization(head, arguments.clone())));
                    }
                }
                _ => {}
            }
            for ty in related {
                if !types.contains(&ty.bare()) {
                    types.push(ty.bare());
                }
            }
            next += 1;
        }
        namespaces.sort_unstable();
        namespaces.dedup();
        for namespace in namespaces {
            let is_inline =
                |parent: &ScopeId| self[*parent].usings.contains(&namespace) && *parent != self.global;
            for scope in [Some(namespace), self[namespace].parent.filter(is_inline)].into_iter().flatten() {
                let is_associated =
                    |binding: &&Binding| binding.friend_of.is_none_or(|class| classes.contains(&class));
                self.add_functions(functions, self.bindings(scope, name).iter().filter(is_associated));
            }
        }
    }

    /// Fails if user code names a member that is closed to it.
    pub fn check_access(&self, class: ClassId, name: Symbol, entity: &Entity, at: Pos) -> Result<()> {
        let mut found = Vec::new();
        if !self.tokens[at].built_in {
            self.collect_members(class, name, &mut found);
        }
        let Some(binding) = found.into_iter().find(|binding| binding.entity == *entity) else {
            return Ok(());
        };
        if binding.access == Access::Public {
            return Ok(());
        }
        let lineage = self.all_bases(class).into_iter().map(|base| base.class);
        let declares = |class: &ClassId| !self.bindings(self[*class].scope, name).is_empty();
        let owner = lineage.clone().find(declares).unwrap_or(class);
        // Who a class's friends are is not tracked, so one that has any is open to all.
        let is_allowed = lineage.clone().any(|class| self[class].has_friends)
            || self.scope_chain(self.scope).filter_map(|scope| self.scope_class(scope)).any(|inside| {
                inside == owner
                    || (binding.access == Access::Protected && self.base_offset(inside, owner).is_some())
            });
        if is_allowed {
            return Ok(());
        }
        let access = if binding.access == Access::Private { "private" } else { "protected" };
        let name = if name == self.special.constructor { self[owner].name } else { name };
        bail!(at, "`{}` is a {access} member of `{}`", self.text(name), self.type_name(self[owner].ty))
    }
}
