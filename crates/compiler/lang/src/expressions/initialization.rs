//! The forms of initialization, and choosing constructors.

use super::calls::evaluated_in_order;
use super::overloads::USUAL_RULES;
use crate::common::*;
use crate::declarations::special_members::Subobject;

pub enum Initializer {
    None,
    /// `= value` or `= { ... }`.
    Copy(Expr),
    Direct(Vec<Expr>),
    List(Expr),
}

impl Compiler {
    pub fn initializer(&mut self) -> Result<Initializer> {
        Ok(match self.word() {
            "=" => {
                self.advance();
                Initializer::Copy(self.initializer_clause()?)
            }
            "(" => Initializer::Direct(self.argument_list()?),
            "{" => Initializer::List(self.braced_list()?),
            _ => Initializer::None,
        })
    }

    pub fn initializer_clause(&mut self) -> Result<Expr> {
        let start = self.at;
        if self.word() == "{" {
            return self.braced_list().inspect(|list| self.note_prefixed(start, list));
        }
        self.assignment_expression()
    }

    pub fn initialize(&mut self, ty: Type, initializer: Initializer, at: Pos) -> Result<Expr> {
        match initializer {
            Initializer::None => self.default_initialize(ty, at),
            Initializer::Copy(value) | Initializer::List(value) => self.convert(value, ty),
            Initializer::Direct(values) if values.is_empty() => self.value_initialize(ty, at),
            Initializer::Direct(values) if self.is_class(ty) => self.construct(ty, values, at),
            Initializer::Direct(values) => match &values[..] {
                [value] if self.is_class(value.ty) && !self.is_reference(ty) => {
                    self.convert_by_user(value.clone(), ty, true)
                }
                [value] if ty.bare() == Type::BOOL && value.list().is_none() => self.condition(value.clone()),
                [value] => self.convert(value.clone(), ty),
                _ => bail!(
                    at,
                    "a value of type `{}` is made from one value, not {}",
                    self.type_name(ty),
                    values.len()
                ),
            },
        }
    }

    pub fn default_initialize(&mut self, ty: Type, at: Pos) -> Result<Expr> {
        self.initialize_without_arguments(ty, false, at)
    }

    pub fn value_initialize(&mut self, ty: Type, at: Pos) -> Result<Expr> {
        if self.is_reference(ty) {
            bail!(at, "a reference needs something to refer to");
        }
        if self.is_aggregate(ty) {
            self.initialize_without_arguments(ty, true, at)
        } else {
            Ok(constant(0, ty.bare(), at))
        }
    }

    fn initialize_without_arguments(&mut self, ty: Type, zeroed: bool, at: Pos) -> Result<Expr> {
        self.complete_layout(ty, at)?;
        let element = self.innermost(ty);
        let Some(class) = self.class_of(element).filter(|&class| !self[class].is_plain) else {
            return self.build(ty, zeroed, at, |_, _| Ok(Vec::new()));
        };
        let constructor = self.best_overload(&self.constructors(class, at), &[])?;
        let zeroed = zeroed && self[constructor].is_defaulted;
        if element == ty {
            return self.constructor_call(ty, constructor, Vec::new(), zeroed, at);
        }
        let each = self.constructor_call(element, constructor, Vec::new(), false, at)?;
        self.build(ty, zeroed, at, |this, place| match &each.kind {
            Kind::Build { steps, .. } if steps.is_empty() => Ok(Vec::new()),
            _ => Ok(vec![this.for_each_element(&place, false, |_, element| Ok(emplace(element, each)))?]),
        })
    }

    pub(super) fn constructors(&self, class: ClassId, at: Pos) -> Overloads {
        Overloads::new(
            self.special.constructor,
            at,
            self.lookup_in(self[class].scope, self.special.constructor),
        )
    }

    pub(super) fn construct(&mut self, ty: Type, arguments: Vec<Expr>, at: Pos) -> Result<Expr> {
        let Some(class) = self.class_of(ty) else {
            return self.initialize(ty, Initializer::Direct(arguments), at);
        };
        self.complete_layout(ty, at)?;
        match &arguments[..] {
            [same] if same.ty.bare() == ty.bare() && !same.is_glvalue() => Ok(same.clone()),
            [same] if same.ty.bare() == ty.bare() && self[class].is_plain => Ok(load(same.clone())),
            _ => match self.best_overload(&self.constructors(class, at), &arguments) {
                Ok(constructor) => self.constructor_call(ty, constructor, arguments, false, at),
                Err(error) if arguments.len() == 1 => {
                    self.convert_by_user(arguments[0].clone(), ty, true).map_err(|_| error)
                }
                Err(error) => Err(error),
            },
        }
    }

    pub(super) fn constructor_call(
        &mut self,
        ty: Type,
        constructor: FunctionId,
        arguments: Vec<Expr>,
        zeroed: bool,
        at: Pos,
    ) -> Result<Expr> {
        let (Some(class), Some(owner)) = (self.class_of(ty), self[constructor].class) else {
            return Err(Error::already_reported());
        };
        if owner != class {
            return self.deeper(at, |this| this.inherited_construction(class, constructor, arguments, at));
        }
        self.check_access(class, self.special.constructor, &Entity::Function(constructor), at)?;
        let is_trivial = self.default_kind(constructor) == DefaultKind::Trivial;
        if let (true, Some(source)) = (is_trivial, arguments.first()) {
            return Ok(load(self.convert(source.clone(), self[constructor].signature.parameters[0])?));
        }
        self.build(ty, zeroed, at, |this, place| match is_trivial {
            true => Ok(Vec::new()),
            false => Ok(vec![this.function_call(
                constructor,
                Some(object_at(&place, ty.bare())),
                arguments,
                true,
                at,
            )?]),
        })
    }

    /// With `using Base::Base`, the base's constructor makes the base and the rest is by default.
    fn inherited_construction(
        &mut self,
        class: ClassId,
        constructor: FunctionId,
        arguments: Vec<Expr>,
        at: Pos,
    ) -> Result<Expr> {
        let owner = self[constructor].class.unwrap_or(class);
        let base = self[class]
            .bases
            .iter()
            .map(|base| base.class)
            .find(|&base| self.base_offset(base, owner).is_some());
        let base = base.ok_or_else(|| error!(at, "constructors can be inherited only from a base"))?;
        let value = self.constructor_call(self[base].ty, constructor, arguments, false, at)?;
        self.build(self[class].ty, false, at, |this, place| {
            let statements =
                this.initialize_subobjects(class, &place, vec![(Subobject::Base(base), value)])?;
            Ok(statements
                .into_iter()
                .filter_map(
                    |statement| if let Stmt::Expression(step) = statement { Some(step) } else { None },
                )
                .collect())
        })
    }

    /// The `T` of `std::initializer_list<T>`.
    pub fn list_element(&self, ty: Type) -> Option<Type> {
        let (template, arguments) = self[self.class_of(ty)?].instance_of.as_ref()?;
        match arguments[..] {
            [Argument::Type(element)] if self.text(self[*template].name) == "initializer_list" => {
                Some(element)
            }
            _ => None,
        }
    }

    pub(super) fn list_initialize(&mut self, ty: Type, list: &Expr) -> Result<Expr> {
        let items = list.list().unwrap_or_default();
        let at = list.at;
        if let Some(element) = self.list_element(ty) {
            return self.initializer_list(ty, element, list);
        }
        let class = self.class_of(ty);
        if class.is_some() {
            self.complete_layout(ty, at)?;
        }
        let is_aggregate = class.map_or(self.element(ty).is_some(), |class| self[class].is_aggregate);
        match (class, &items[..]) {
            (Some(_), [only])
                if is_aggregate
                    && only.designator.is_none()
                    && self.class_conversion(only.value.ty, ty).is_some() =>
            {
                self.convert(only.value.clone(), ty)
            }
            (None, [only]) if let Some(array) = self.array_from_string(ty, &only.value) => array,
            _ if is_aggregate => self.aggregate(ty, &items, at),
            (Some(class), _) => {
                let (constructor, arguments) = self.list_constructor(class, list)?;
                if self.is_copy_or_move(constructor) {
                    return self.construct(ty, arguments, at);
                }
                let value = self.constructor_call(
                    ty,
                    constructor,
                    arguments,
                    items.is_empty() && self[constructor].is_defaulted,
                    at,
                )?;
                Ok(evaluated_in_order(&value, usize::MAX))
            }
            (None, []) => self.value_initialize(ty, at),
            (None, [only]) if self.is_enum(ty) && self.is_integral(only.value.ty) => {
                self.explicit_cast(only.value.clone(), ty, at)
            }
            (None, [only]) => self.initialize(ty, Initializer::Direct(vec![only.value.clone()]), at),
            (None, _) => bail!(
                at,
                "a value of type `{}` is made from one value, not {}",
                self.type_name(ty),
                items.len()
            ),
        }
    }

    /// The constructor for a braced list, with the arguments to give it.
    pub(super) fn list_constructor(
        &mut self,
        class: ClassId,
        list: &Expr,
    ) -> Result<(FunctionId, Vec<Expr>)> {
        let values: Vec<Expr> =
            list.list().unwrap_or_default().iter().map(|item| item.value.clone()).collect();
        let mut all = self.constructors(class, list.at);
        let mut from_list = all.clone();
        from_list.candidates.retain(|entity| {
            let first = self
                .function_of(entity)
                .and_then(|function| self[function].signature.parameters.first().copied());
            first.is_some_and(|first| match self.shape(self.referent(first)) {
                Shape::Specialization(Argument::Template(template), _) => {
                    self.text(self[template].name) == "initializer_list"
                }
                _ => self.list_element(self.referent(first)).is_some(),
            })
        });
        if !values.is_empty()
            && let Ok(constructor) = self.choose_overload(&from_list, std::slice::from_ref(list), USUAL_RULES)
        {
            return Ok((constructor, vec![list.clone()]));
        }
        if matches!(&values[..], [only] if only.list().is_some()) {
            all.candidates.retain(|entity| {
                !self.function_of(entity).is_some_and(|function| self.is_copy_or_move(function))
            });
        }
        Ok((self.best_overload(&all, &values)?, values))
    }

    fn initializer_list(&mut self, ty: Type, element: Type, list: &Expr) -> Result<Expr> {
        let items = list.list().unwrap_or_default();
        let at = list.at;
        self.complete_layout(ty, at)?;
        let size = self.complete_layout(element, at)?.size as i64;
        let array = self.array_of(element, Length::Known(items.len() as u64));
        let array = self.build(array, false, at, |this, place| {
            let step = |(index, item): (usize, &ListItem)| {
                Ok(emplace(
                    offset(&place, index as i64 * size, place.ty, Category::Prvalue),
                    this.convert(item.value.clone(), element)?,
                ))
            };
            items.iter().enumerate().map(step).collect()
        })?;
        let array = self.materialize(array)?;
        self.with_value(array, |this, array| {
            this.build(ty, false, at, |this, place| {
                let count = constant(items.len() as u64, Type::SIZE, at);
                Ok(vec![
                    emplace(place.clone(), this.address_of(&array)),
                    emplace(offset(&place, 8, place.ty, Category::Prvalue), count),
                ])
            })
        })
    }

    pub fn check_not_abstract(&mut self, ty: Type, at: Pos) -> Result<()> {
        let class = self.class_of(self.innermost(ty)).filter(|&class| self.try_complete(class));
        let Some(function) = class.and_then(|class| self.pure_virtual_function(class)) else { return Ok(()) };
        bail!(
            at,
            "`{}` is abstract: it does not define `{}`",
            self.type_name(ty),
            self.function_with_parameters(function)
        )
    }
}
