//! The constructors, assignments and destructors that the compiler writes, and the work that it
//! adds to those that users write.

use crate::common::*;
use crate::expressions::initialization::Initializer;

/// A direct base or a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Subobject {
    Base(ClassId),
    Field(usize),
}

impl Compiler {
    /// For a copy or move constructor or assignment, whether it moves.
    fn moves(&self, function: FunctionId) -> Option<bool> {
        let function = &self[function];
        let &first = function.signature.parameters.first()?;
        let takes_one = function.signature.parameters.len() == 1
            || function.default_arguments.get(1).is_some_and(Option::is_some);
        let is_own = self.class_of(self.referent(first)) == function.class && function.instance_of.is_none();
        let is_special = [self.special.constructor, self.special.assign].contains(&function.name);
        (is_special && takes_one && is_own).then(|| matches!(self.shape(first), Shape::RvalueReference(_)))
    }

    pub fn is_copy_or_move(&self, function: FunctionId) -> bool {
        self.moves(function).is_some()
    }

    pub fn subobjects(&self, class: ClassId) -> Vec<(Subobject, Type, u64)> {
        let bases = self[class]
            .bases
            .iter()
            .map(|base| (Subobject::Base(base.class), self[base.class].ty, base.offset));
        let fields = self
            .own_fields(class)
            .into_iter()
            .map(|(index, field)| (Subobject::Field(index), field.ty, field.offset));
        bases.chain(fields).collect()
    }

    pub(super) fn declare_special_members(&mut self, class: ClassId, is_polymorphic: bool) {
        let SpecialNames { constructor, destructor, assign, .. } = self.special;
        let methods = self[class].methods.clone();
        let declares = |name, moves| {
            methods.iter().any(|&method| self[method].name == name && self.moves(method) == Some(moves))
        };
        let [copy, move_, copy_assign, move_assign] =
            [(constructor, false), (constructor, true), (assign, false), (assign, true)]
                .map(|(name, moves)| declares(name, moves));
        let written_destructor = methods.iter().copied().find(|&method| self[method].name == destructor);
        let constructors: Vec<FunctionId> = self
            .declared_in(self[class].scope, constructor)
            .iter()
            .filter_map(|entity| self.function_of(entity))
            .collect();
        let has_constructor = constructors.iter().any(|&function| self[function].class == Some(class));
        let parts: Vec<Type> =
            self.subobjects(class).into_iter().map(|part| self.innermost(part.1)).collect();
        let inner: Vec<ClassId> = parts.iter().filter_map(|&part| self.class_of(part)).collect();

        let is_provided = |&function: &FunctionId| !self[function].is_defaulted && !self[function].is_deleted;
        let is_aggregate = !is_polymorphic && !constructors.iter().any(is_provided);
        let has_specials = copy || move_ || copy_assign || move_assign || written_destructor.is_some();
        let is_plain = !is_polymorphic
            && !has_specials
            && constructors.is_empty()
            && inner.iter().all(|&part| self[part].is_plain)
            && self[class].fields.iter().all(|field| field.initializer.is_none());
        self[class].is_aggregate &= is_aggregate;
        self[class].is_plain = is_plain;

        let ty = self[class].ty;
        let from_const = self.reference_to(ty.with(CONST));
        let from_rvalue = self.rvalue_reference_to(ty);
        let wanted = [
            (constructor, None, !has_constructor),
            (constructor, Some(from_const), !copy),
            (constructor, Some(from_rvalue), !has_specials),
            (assign, Some(from_const), !copy_assign),
            (assign, Some(from_rvalue), !has_specials),
        ];
        for (name, parameter, _) in wanted.into_iter().filter(|entry| entry.2) {
            let function = self.declare_defaulted(class, name, parameter);
            self[function].is_deleted = parameter == Some(from_const) && (move_ || move_assign);
        }
        let parts_need_destroying =
            !self[class].is_union && inner.iter().any(|&part| self[part].destructor.is_some());
        self[class].destructor = match written_destructor {
            Some(written) => {
                let function = &self[written];
                (!function.is_defaulted || function.attributes.is_virtual || parts_need_destroying)
                    .then_some(written)
            }
            None => parts_need_destroying.then(|| self.declare_defaulted(class, destructor, None)),
        };
    }

    fn declare_defaulted(&mut self, class: ClassId, name: Symbol, parameter: Option<Type>) -> FunctionId {
        let result = if name == self.special.assign { self.reference_to(self[class].ty) } else { Type::VOID };
        let signature = Rc::new(Signature {
            result,
            parameters: parameter.into_iter().collect(),
            ..Signature::default()
        });
        let scope = self[class].scope;
        let at = self[class].at;
        let blank = self.blank_function(name, scope, signature, at);
        let function = Function {
            class: Some(class),
            is_defaulted: true,
            definition: Some(Definition::Defaulted),
            ..blank
        };
        let function = self.add_method(function);
        self.bind(scope, name, Entity::Function(function), at);
        function
    }

    pub fn is_deleted(&mut self, function: FunctionId) -> bool {
        self[function].is_deleted || self.default_kind(function) == DefaultKind::Deleted
    }

    /// Finds what a defaulted function has to do by trying it on each subobject.
    pub fn default_kind(&mut self, function: FunctionId) -> DefaultKind {
        let Some(class) = self[function].class.filter(|_| self[function].is_defaulted) else {
            return DefaultKind::Memberwise;
        };
        if self[function].is_deleted {
            return DefaultKind::Deleted;
        }
        if let Some(known) = self[function].default_kind {
            return known;
        }
        if self[function].name == self.special.destructor || self[class].progress != Progress::Done {
            return DefaultKind::Memberwise;
        }
        self[function].default_kind = Some(DefaultKind::Memberwise);
        let mut kind =
            if self[class].tables.is_empty() { DefaultKind::Trivial } else { DefaultKind::Memberwise };
        for (part, ty, _) in self.subobjects(class) {
            let has_initializer =
                matches!(part, Subobject::Field(index) if self[class].fields[index].initializer.is_some());
            let needs = match self.nested(|this| Ok(this.part_default_kind(function, ty, has_initializer))) {
                Ok(DefaultKind::Memberwise) if self[class].is_union && !has_initializer => {
                    DefaultKind::Deleted
                }
                needs => needs.unwrap_or(DefaultKind::Deleted),
            };
            kind = if needs > kind { needs } else { kind };
        }
        self[function].default_kind = Some(kind);
        kind
    }

    fn part_default_kind(&mut self, function: FunctionId, ty: Type, has_initializer: bool) -> DefaultKind {
        let name = self[function].name;
        let at = self[function].at;
        let ty = self.innermost(ty);
        let source = self[function].signature.parameters.first().copied();
        let is_assignment = name == self.special.assign;
        match (self.class_of(ty), source) {
            (_, None) if has_initializer => DefaultKind::Memberwise,
            _ if is_assignment && (ty.is_const() || self.is_reference(ty)) => DefaultKind::Deleted,
            (None, None) if self.is_reference(ty) => DefaultKind::Deleted,
            (None, _) => DefaultKind::Trivial,
            (Some(class), _) if self[class].is_plain => DefaultKind::Trivial,
            (Some(class), _) => {
                let argument = source.map(|source| {
                    let model = self.of_declared_type(Kind::This, source, at);
                    node(Kind::This, ty.with(model.ty.qualifiers()), model.category, at)
                });
                let mut overloads = Overloads::new(name, at, self.lookup_in(self[class].scope, name));
                overloads.object = is_assignment.then(|| lvalue(Kind::This, ty, at));
                match self.best_overload(&overloads, argument.as_slice()) {
                    Ok(chosen) if !self[chosen].is_deleted => self.default_kind(chosen),
                    _ => DefaultKind::Deleted,
                }
            }
        }
    }

    pub fn subobject(&mut self, object: &Expr, class: ClassId, part: Subobject) -> Expr {
        match part {
            Subobject::Field(index) => self.field_of(object, class, index),
            Subobject::Base(base) => self.as_base(object, self[base].ty),
        }
    }

    /// Initializes the subobjects of `*this`: those listed as given, and the others by default.
    pub fn initialize_subobjects(
        &mut self,
        class: ClassId,
        this: &Expr,
        mut given: Vec<(Subobject, Expr)>,
    ) -> Result<Vec<Stmt>> {
        let mut statements = Vec::new();
        let mut tables = Some(self.set_virtual_tables(class, this)?);
        let has_given_member = given.iter().any(|entry| matches!(entry.0, Subobject::Field(_)));
        for (part, ty, bytes) in self.subobjects(class) {
            let address = offset(this, bytes as i64, self.pointer_to(ty), Category::Prvalue);
            let is_inside = |entry: &(Subobject, Expr)| match (entry.0, part) {
                (Subobject::Field(inner), Subobject::Field(holder)) => {
                    self[class].fields[inner].holder == Some(holder)
                }
                _ => false,
            };
            let mut values: Vec<_> =
                given.extract_if(.., |entry| entry.0 == part || is_inside(entry)).collect();
            if values.is_empty() && !(self[class].is_union && has_given_member) {
                values.extend(self.default_member_value(class, part, ty, this)?.map(|value| (part, value)));
            }
            if matches!(part, Subobject::Field(_)) {
                statements.extend(tables.take().into_iter().flatten().map(Stmt::Expression));
            }
            for (part, value) in values {
                statements.push(Stmt::Expression(match part {
                    Subobject::Field(index) => {
                        self.initialize_field(this, &self[class].fields[index].clone(), value)
                    }
                    Subobject::Base(_) => emplace(address.clone(), value),
                }));
            }
            if let Some(action) = self.destruction(&address)?.filter(|_| !self[class].is_union) {
                statements.push(Stmt::Defer { action, only_on_throw: true });
            }
        }
        statements.extend(tables.into_iter().flatten().map(Stmt::Expression));
        Ok(statements)
    }

    fn default_member_value(
        &mut self,
        class: ClassId,
        part: Subobject,
        ty: Type,
        this: &Expr,
    ) -> Result<Option<Expr>> {
        if let Subobject::Field(index) = part {
            if let Some(value) = self.default_member_initializer(class, index, this)? {
                return Ok(Some(value));
            } else if self.is_reference(ty) {
                bail!(
                    this.at,
                    "the reference member `{}` must be initialized",
                    self.text(self[class].fields[index].name)
                );
            }
        }
        if self[class].is_union { Ok(None) } else { self.default_initialize(ty, this.at).map(Some) }
    }

    pub fn default_member_initializer(
        &mut self,
        class: ClassId,
        index: usize,
        this: &Expr,
    ) -> Result<Option<Expr>> {
        let Field { ty, initializer: Some(at), .. } = self[class].fields[index] else { return Ok(None) };
        let outer = self.context.this.replace(this.clone());
        let value = self.elsewhere(Source { at, scope: self[class].scope }, |this| {
            let initializer = this.initializer()?;
            this.initialize(ty, initializer, at)
        });
        self.context.this = outer;
        value.map(Some)
    }

    pub fn initialize_field(&mut self, object: &Expr, field: &Field, value: Expr) -> Expr {
        let place = offset(object, field.offset as i64, field.ty.bare(), Category::Lvalue);
        match field.bits {
            Some(_) if matches!(value.kind, Kind::Build { .. }) => value,
            Some(bits) => self.store(like(&place, Kind::BitField(place.clone(), bits)), value),
            None => emplace(place, value),
        }
    }

    /// What a destructor does before its body, and arranges to do after it.
    pub fn destructor_frame(&mut self, class: ClassId, this: &Expr) -> Result<Vec<Stmt>> {
        let mut statements: Vec<Stmt> =
            self.set_virtual_tables(class, this)?.into_iter().map(Stmt::Expression).collect();
        for (_, ty, bytes) in self.subobjects(class) {
            let address = offset(this, bytes as i64, self.pointer_to(ty), Category::Prvalue);
            if let Some(action) = self.destruction(&address)?.filter(|_| !self[class].is_union) {
                statements.push(Stmt::Defer { action, only_on_throw: false });
            }
        }
        Ok(statements)
    }

    /// The body of a defaulted function, whose parameter if it has one is `source`.
    pub fn defaulted_body(
        &mut self,
        function: FunctionId,
        class: ClassId,
        source: Option<Expr>,
    ) -> Result<Vec<Stmt>> {
        let name = self[function].name;
        let at = self[function].at;
        let this = self.this(at)?;
        let Some(source) = source else {
            let is_destructor = name == self.special.destructor;
            return if is_destructor {
                self.destructor_frame(class, &this)
            } else {
                self.initialize_subobjects(class, &this, Vec::new())
            };
        };
        let source = if self.moves(function) == Some(true) { moved(&source) } else { source };
        let object = object_at(&this, self[class].ty);
        let mut values = Vec::new();
        let mut statements = Vec::new();
        for (part, ty, _) in self.subobjects(class) {
            let from = self.subobject(&source, class, part);
            if name == self.special.assign {
                let to = self.subobject(&object, class, part);
                statements.push(Stmt::Expression(self.assign_memberwise(to, from)?));
            } else {
                values.push((part, if self.is_reference(ty) { from } else { self.copy_memberwise(from)? }));
            }
        }
        if name != self.special.assign {
            return self.initialize_subobjects(class, &this, values);
        }
        statements.push(Stmt::Return(Some(object), at));
        Ok(statements)
    }

    /// Copies or moves an object, which may be an array.
    pub fn copy_memberwise(&mut self, from: Expr) -> Result<Expr> {
        let ty = from.ty.bare();
        let at = from.at;
        if self.element(ty).is_none() {
            return self.initialize(ty, Initializer::Direct(vec![from]), at);
        }
        if self.class_of(self.innermost(ty)).is_none_or(|class| self[class].is_plain) {
            return Ok(load(from));
        }
        self.build(ty, false, at, |this, place| {
            let step = this.for_each_pair(object_at(&place, ty), from, |this, to, from| {
                Ok(emplace(to, this.copy_memberwise(from)?))
            })?;
            Ok(vec![step])
        })
    }

    fn assign_memberwise(&mut self, to: Expr, from: Expr) -> Result<Expr> {
        match self.element(to.ty) {
            None => self.assignment("=", to, from.clone(), from.at),
            Some(_) if !self.is_class(self.innermost(to.ty)) => Ok(assign(to, load(from))),
            Some(_) => self.for_each_pair(to, from, Self::assign_memberwise),
        }
    }

    /// Does something with the corresponding innermost elements of two arrays.
    fn for_each_pair(
        &mut self,
        to: Expr,
        from: Expr,
        work: impl FnOnce(&mut Self, Expr, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let first = retyped(&to, self.pointer_to(to.ty));
        self.for_each_element(&first, false, |this, element| {
            let distance = this.binary_node(BinaryOp::Subtract, element.clone(), first.clone(), Type::LONG);
            let source = this.binary_node(BinaryOp::Add, retyped(&from, Type::LONG), distance, Type::LONG);
            let source = offset(&source, 0, this.innermost(from.ty), from.category);
            work(this, object_at(&element, this.innermost(to.ty)), source)
        })
    }

    /// What destroys the object that a pointer points to, if there is anything to do.
    pub fn destruction(&mut self, pointer: &Expr) -> Result<Option<Expr>> {
        let ty = self.pointee(pointer.ty).unwrap_or_default();
        let Some(destructor) = self.require_destructor(ty, pointer.at)? else { return Ok(None) };
        let destroy = |object: Expr| {
            let at = object.at;
            let callee = Callee::Function(destructor);
            prvalue(
                Kind::Call(Call { callee, arguments: vec![object], variadic_from: None, in_order: 1 }),
                Type::VOID,
                at,
            )
        };
        if self.is_class(ty) {
            return Ok(Some(destroy(pointer.clone())));
        }
        self.for_each_element(pointer, true, |_, element| Ok(destroy(element))).map(Some)
    }

    /// The destructor that objects of this type, or their elements, need.
    pub fn require_destructor(&mut self, ty: Type, at: Pos) -> Result<Option<FunctionId>> {
        let destructor = self.class_of(self.innermost(ty)).and_then(|class| self[class].destructor);
        destructor.map(|destructor| self.use_function(destructor, at).map(|()| destructor)).transpose()
    }
}
