//! Scopes and the names bound in them.

use smallvec::SmallVec;

use crate::common::*;

#[derive(Clone)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub names: FxHashMap<Symbol, SmallVec<[Binding; 1]>>,
    /// Namespaces from `using namespace`, and inline and unnamed ones.
    pub usings: Vec<ScopeId>,
    /// The namespaces declared directly in this one.
    pub namespaces: Vec<ScopeId>,
    /// The access that members get when they are declared now.
    pub access: Access,
    /// A parameter pack is bound here or in an enclosing scope.
    pub has_packs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScopeKind {
    /// The global namespace and unnamed ones have no name.
    Namespace(Option<Symbol>),
    Class(ClassId),
    Enum(EnumId),
    /// Binds template parameters or the elements of packs. Nothing is declared into it.
    Template,
    /// The parameters of a function.
    Function(FunctionId),
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Public,
    Protected,
    Private,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub entity: Entity,
    /// Code parsed later must not see what was declared after it.
    pub at: Pos,
    pub access: Access,
    /// A friend that is found only through an argument of this class.
    pub friend_of: Option<ClassId>,
}

impl Compiler {
    pub fn add_scope(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.push_scope(Scope {
            parent,
            kind,
            names: FxHashMap::default(),
            usings: Vec::new(),
            namespaces: Vec::new(),
            access: Access::Public,
            has_packs: parent.is_some_and(|parent| self[parent].has_packs),
        })
    }

    /// A scope and those around it, from the inside out.
    pub fn scope_chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The scope that a declaration here goes into.
    pub fn home(&self) -> ScopeId {
        self.scope_chain(self.scope)
            .find(|&scope| self[scope].kind != ScopeKind::Template)
            .unwrap_or(self.global)
    }

    pub fn is_namespace(&self, scope: ScopeId) -> bool {
        matches!(self[scope].kind, ScopeKind::Namespace(_))
    }

    pub fn is_local(&self, scope: ScopeId) -> bool {
        matches!(self[scope].kind, ScopeKind::Block | ScopeKind::Function(_))
    }

    pub fn enclosing_namespace(&self, scope: ScopeId) -> ScopeId {
        self.scope_chain(scope).find(|&scope| self.is_namespace(scope)).unwrap_or(self.global)
    }

    pub fn scope_class(&self, scope: ScopeId) -> Option<ClassId> {
        if let ScopeKind::Class(class) = self[scope].kind { Some(class) } else { None }
    }

    pub fn bind(&mut self, scope: ScopeId, name: Symbol, entity: Entity, at: Pos) {
        self.bind_friend(scope, name, entity, at, None);
    }

    pub fn bind_friend(
        &mut self,
        scope: ScopeId,
        name: Symbol,
        entity: Entity,
        at: Pos,
        friend_of: Option<ClassId>,
    ) {
        if name == self.special.none {
            return;
        }
        let scope = &mut self[scope];
        scope.has_packs |= matches!(entity, Entity::Pack { .. });
        let bindings = scope.names.entry(name).or_default();
        if !bindings.iter().any(|old| old.entity == entity && old.friend_of == friend_of) {
            bindings.push(Binding { entity, at, access: scope.access, friend_of });
        }
    }

    /// Everything declared under a name directly in a scope.
    pub fn bindings(&self, scope: ScopeId, name: Symbol) -> &[Binding] {
        self[scope].names.get(&name).map_or(&[], SmallVec::as_slice)
    }

    pub fn declared_in(&self, scope: ScopeId, name: Symbol) -> Vec<Entity> {
        self.bindings(scope, name).iter().map(|binding| binding.entity.clone()).collect()
    }

    /// A scope inside `target` that keeps the template parameters in scope here, for the rest of a
    /// declaration whose name was qualified.
    pub fn reenter(&mut self, target: ScopeId) -> ScopeId {
        let templates: Vec<ScopeId> = self
            .scope_chain(self.scope)
            .take_while(|&scope| self[scope].kind == ScopeKind::Template)
            .collect();
        let scope = self.add_scope(Some(target), ScopeKind::Template);
        for template in templates.into_iter().rev() {
            let names = self[template].names.clone();
            self[scope].names.extend(names);
            self[scope].has_packs |= self[template].has_packs;
        }
        scope
    }

    /// The function, or the declaration of the function template, that an entity is.
    pub fn function_of(&self, entity: &Entity) -> Option<FunctionId> {
        match *entity {
            Entity::Function(function) => Some(function),
            Entity::Template(template) => match self[template].kind {
                TemplateKind::Function(function) => Some(function),
                _ => None,
            },
            _ => None,
        }
    }
}
