//! Whether a value converts implicitly to a type, and how well.

use std::cmp::Ordering;

use super::overloads::Rules;
use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
    Ellipsis,
}

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    /// Of the standard conversion; with a user's conversion, of the one after it.
    pub rank: Rank,
    /// Orders conversions of one rank: a nearer base is better, and `void *` and `bool` are worst.
    pub distance: u32,
    pub is_by_user: bool,
    pub function: Option<FunctionId>,
    /// The parameter's type, which may be a reference.
    pub target: Type,
    pub makes_initializer_list: bool,
}

impl Conversion {
    pub fn new(rank: Rank, distance: u32, target: Type) -> Self {
        Self { rank, distance, is_by_user: false, function: None, target, makes_initializer_list: false }
    }

    fn by_user(function: Option<FunctionId>, target: Type) -> Self {
        Self { is_by_user: true, function, ..Self::new(Rank::Exact, 0, target) }
    }
}

const TO_VOID_POINTER: u32 = 10_000;
const TO_BOOL: u32 = 20_000;

impl Compiler {
    /// `Less` means that the first is better.
    pub(super) fn compare_conversions(&self, first: &Conversion, second: &Conversion) -> Ordering {
        let form = |conversion: &Conversion| {
            (!conversion.makes_initializer_list, conversion.rank == Rank::Ellipsis, conversion.is_by_user)
        };
        let one = self.referent(first.target);
        let other = self.referent(second.target);
        if form(first) != form(second) {
            return form(first).cmp(&form(second));
        }
        if first.is_by_user
            && (first.function != second.function || (first.function.is_none() && one.bare() != other.bare()))
        {
            return Ordering::Equal;
        }
        let fewer_qualifiers = |one: Type, other: Type| match one.bare() == other.bare() {
            true => one.has_qualifiers_of(other).cmp(&other.has_qualifiers_of(one)),
            false => Ordering::Equal,
        };
        let pointees = self.pointee(one).zip(self.pointee(other));
        let order = (first.rank, first.distance).cmp(&(second.rank, second.distance));
        let order = order.then(pointees.map_or(Ordering::Equal, |(one, other)| fewer_qualifiers(one, other)));
        if one == first.target || other == second.target {
            return order;
        }
        let takes_lvalue = |conversion: &Conversion| {
            matches!(self.shape(conversion.target), Shape::Reference(_)) != self.is_function(one)
        };
        order.then(takes_lvalue(first).cmp(&takes_lvalue(second))).then(fewer_qualifiers(one, other))
    }

    pub fn conversion(&mut self, value: &Expr, target: Type) -> Option<Conversion> {
        self.conversion_with(value, target, true)
    }

    pub(super) fn conversion_with(
        &mut self,
        value: &Expr,
        target: Type,
        by_user: bool,
    ) -> Option<Conversion> {
        if self.is_reference(target) {
            return self
                .reference_conversion(value, target, by_user)
                .map(|conversion| Conversion { target, ..conversion });
        }
        if let Some(items) = value.list() {
            return self.nested(|this| Ok(this.list_conversion(value, &items, target))).ok()?;
        }
        if !self.is_class(target) && !self.is_class(value.ty) {
            return self.standard_conversion(value, target);
        }
        self.class_conversion(value.ty, target)
            .or_else(|| by_user.then(|| self.user_conversion(value, target, false))?)
    }

    /// To the same type, or to a base of it.
    pub(super) fn class_conversion(&mut self, from: Type, target: Type) -> Option<Conversion> {
        if from.bare() == target.bare() {
            return Some(Conversion::new(Rank::Exact, 0, target));
        }
        self.derived_offset(from, target)?;
        let distance = self
            .all_bases(self.class_of(from)?)
            .iter()
            .position(|base| self[base.class].ty == target.bare())?;
        Some(Conversion::new(Rank::Conversion, distance as u32, target))
    }

    /// Whether a reference of this type may refer to a temporary.
    pub(super) fn binds_rvalue(&self, reference: Type) -> bool {
        matches!(self.shape(reference), Shape::RvalueReference(_))
            || self.referent(reference).qualifiers() == CONST
    }

    fn reference_conversion(&mut self, value: &Expr, target: Type, by_user: bool) -> Option<Conversion> {
        let referent = self.referent(target);
        if let Some([only]) = value.list().as_deref()
            && self.class_conversion(only.value.ty, referent).is_some()
        {
            return self.reference_conversion(&only.value, target, by_user);
        }
        if self.is_function(referent) && value.ty == Type::UNTYPED {
            let pointer = self.pointer_to(referent);
            return self.standard_conversion(value, pointer);
        }
        if let Some(direct) = self.class_conversion(value.ty, referent) {
            let category_fits = match self.shape(target) {
                Shape::Reference(_) => value.is_lvalue() || self.binds_rvalue(target),
                _ => !value.is_lvalue() || self.is_function(referent),
            };
            return (category_fits && referent.has_qualifiers_of(value.ty)).then_some(direct);
        }
        match self.binds_rvalue(target) {
            true => self.conversion_with(value, referent.bare(), by_user),
            false if by_user => self.conversion_function(value, target, false),
            false => None,
        }
    }

    pub(super) fn is_null_constant(&self, value: &Expr) -> bool {
        let is_number = matches!(
            value.ty,
            Type::INT | Type::UNSIGNED | Type::LONG | Type::SIZE | Type::LONG_LONG | Type::UNSIGNED_LONG_LONG
        );
        value.ty.bare() == Type::NULL || (is_number && value.constant() == Some(0))
    }

    pub(super) fn standard_conversion(&mut self, value: &Expr, target: Type) -> Option<Conversion> {
        let from = self.decayed(value.ty);
        let to = target.bare();
        let ranked = |rank, distance| Some(Conversion::new(rank, distance, target));
        if let Kind::Overloads(overloads) = &value.kind {
            return match to {
                Type::BOOL => self.only_overload(overloads).and(ranked(Rank::Conversion, TO_BOOL)),
                _ => self.overload_of_type(overloads, to).and(ranked(Rank::Exact, 0)),
            };
        }
        match (self.shape(from), self.shape(to)) {
            (Shape::Void | Shape::Untyped, _) => None,
            _ if from == to => ranked(Rank::Exact, 0),
            (_, Shape::Integer(_) | Shape::Floating(_)) if self.is_arithmetic(from) => match self.shape(from)
            {
                Shape::Enum(id) if !self[id].fits_int && self[id].underlying == to => {
                    ranked(Rank::Promotion, 0)
                }
                _ if self.promoted(from) == to || (from, to) == (Type::FLOAT, Type::DOUBLE) => {
                    ranked(Rank::Promotion, 1)
                }
                _ => ranked(Rank::Conversion, 0),
            },
            (Shape::Pointer(_) | Shape::MemberPointer { .. }, _) if to == Type::BOOL => {
                ranked(Rank::Conversion, TO_BOOL)
            }
            (_, Shape::Pointer(_) | Shape::MemberPointer { .. } | Shape::Null)
                if self.is_null_constant(value) =>
            {
                ranked(Rank::Conversion, 0)
            }
            (Shape::Pointer(_), Shape::Pointer(Type::CHAR)) if matches!(value.kind, Kind::String(_)) => {
                ranked(Rank::Conversion, 0)
            }
            (Shape::Pointer(source), Shape::Pointer(wanted)) => match self.pointer_conversion(source, wanted)
            {
                Some((rank, distance)) => ranked(rank, distance),
                None => ranked(Rank::Conversion, TO_BOOL).filter(|_| self.in_c()),
            },
            (
                Shape::MemberPointer { class: base, member },
                Shape::MemberPointer { class, member: wanted },
            ) => {
                let fits = member.bare() == wanted.bare()
                    && (base == class || self.derived_offset(class, base) == Some(0));
                ranked(Rank::Conversion, 0).filter(|_| fits)
            }
            (Shape::Integer(_) | Shape::Enum(_), Shape::Enum(_)) if self.in_c() => {
                ranked(Rank::Conversion, 0)
            }
            _ => None,
        }
    }

    fn pointer_conversion(&mut self, source: Type, wanted: Type) -> Option<(Rank, u32)> {
        if !wanted.has_qualifiers_of(source) {
            return None;
        }
        let mut inner = source;
        let mut inner_wanted = wanted;
        while let (true, Some(next), Some(next_wanted)) =
            (inner_wanted.is_const(), self.pointee(inner), self.pointee(inner_wanted))
        {
            inner = next;
            inner_wanted = next_wanted;
        }
        if inner.bare() == inner_wanted.bare() && inner_wanted.has_qualifiers_of(inner) {
            return Some((Rank::Exact, 0));
        }
        if wanted.is_void() && !self.is_function(source) {
            return Some((Rank::Conversion, TO_VOID_POINTER));
        }
        self.class_conversion(source, wanted).map(|conversion| (conversion.rank, conversion.distance))
    }

    /// Through a constructor of the target or a conversion function of the value.
    pub(super) fn user_conversion(
        &mut self,
        value: &Expr,
        target: Type,
        explicit: bool,
    ) -> Option<Conversion> {
        let constructor = self.class_of(target).and_then(|class| {
            self.try_complete(class).then_some(())?;
            let rules = Rules { user_conversions: false, explicit: false };
            self.choose_overload(&self.constructors(class, value.at), std::slice::from_ref(value), rules).ok()
        });
        match constructor {
            Some(constructor) => Some(Conversion::by_user(Some(constructor), target)),
            None => self.conversion_function(value, target, explicit),
        }
    }

    pub(super) fn conversion_functions(&mut self, ty: Type) -> Vec<Entity> {
        let Some(class) = self.class_of(ty).filter(|&class| self.try_complete(class)) else {
            return Vec::new();
        };
        self.all_bases(class)
            .iter()
            .flat_map(|base| self.declared_in(self[base.class].scope, self.special.conversion))
            .collect()
    }

    pub(super) fn conversion_function(
        &mut self,
        value: &Expr,
        target: Type,
        explicit: bool,
    ) -> Option<Conversion> {
        let mut best: Option<(Conversion, Conversion, FunctionId)> = None;
        for entity in self.conversion_functions(value.ty) {
            let function = match entity {
                Entity::Template(template) => self.instance_for_conversion(template, target, value.at).ok(),
                _ => self.function_of(&entity),
            };
            let Some(function) = function else { continue };
            let Some(object) = self.object_conversion(value, function) else { continue };
            let result = self.of_declared_type(Kind::This, self[function].signature.result, value.at);
            let Some(after) = self.conversion_with(&result, target, false) else { continue };
            if self[function].attributes.is_explicit && !(explicit && after.rank == Rank::Exact) {
                continue;
            }
            let is_better = |best: &(Conversion, Conversion, _)| {
                self.compare_conversions(&after, &best.1)
                    .then(self.compare_conversions(&object, &best.0))
                    .is_lt()
            };
            if best.as_ref().is_none_or(is_better) {
                best = Some((object, after, function));
            }
        }
        best.map(|(_, after, function)| Conversion { is_by_user: true, function: Some(function), ..after })
    }

    /// How well an object suits a member function's `this`.
    pub(super) fn object_conversion(&mut self, object: &Expr, function: FunctionId) -> Option<Conversion> {
        let signature = self[function].signature.clone();
        let wanted = self[self[function].class?].ty.with(signature.qualifiers);
        self.class_conversion(object.ty, wanted)?;
        let category_fits = match signature.needs_rvalue {
            Some(true) => !object.is_lvalue(),
            Some(false) => object.is_lvalue() || wanted.is_const(),
            None => true,
        };
        // A member brought in by `using` counts as the derived class's own.
        let own = object.ty.bare().with(signature.qualifiers);
        let target = if signature.needs_rvalue == Some(true) {
            self.rvalue_reference_to(own)
        } else {
            self.reference_to(own)
        };
        (category_fits && wanted.has_qualifiers_of(object.ty))
            .then(|| Conversion::new(Rank::Exact, 0, target))
    }

    fn list_conversion(&mut self, list: &Expr, items: &[ListItem], target: Type) -> Option<Conversion> {
        if let Some(element) = self.list_element(target) {
            let mut worst = Conversion::new(Rank::Exact, 0, target);
            for item in items {
                let conversion = self.conversion(&item.value, element)?;
                worst.rank = worst.rank.max(conversion.rank);
                worst.is_by_user |= conversion.is_by_user;
            }
            return Some(Conversion { makes_initializer_list: true, ..worst });
        }
        let class = self.class_of(target).filter(|&class| self.try_complete(class));
        match (class, items) {
            (Some(_), [only]) if only.value.ty.bare() == target.bare() => {
                self.conversion(&only.value, target)
            }
            (Some(class), _) if !self[class].is_aggregate => {
                let (constructor, _) = self.list_constructor(class, list).ok()?;
                (!self[constructor].attributes.is_explicit)
                    .then(|| Conversion::by_user(Some(constructor), target))
            }
            _ if self.is_aggregate(target) => {
                self.unevaluated(|this| this.convert(list.clone(), target)).ok()?;
                Some(Conversion { is_by_user: class.is_some(), ..Conversion::new(Rank::Exact, 0, target) })
            }
            (_, []) => Some(Conversion::new(Rank::Exact, 0, target)),
            (_, [only]) if only.value.list().is_none() => self.conversion(&only.value, target),
            _ => None,
        }
    }
}
