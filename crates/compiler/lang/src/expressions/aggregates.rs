//! Braced lists, and filling arrays and structs from them.

use crate::common::*;
use crate::declarations::special_members::Subobject;

/// The items of a list that are still to be placed.
struct Items<'a> {
    rest: &'a [ListItem],
    /// The aggregate being filled has its own braces, so designators refer to it.
    braced: bool,
}

impl Items<'_> {
    /// The next item, unless it belongs to an enclosing aggregate.
    fn next(&self, is_first: bool) -> Option<&ListItem> {
        self.rest.first().filter(|item| self.braced || is_first || item.designator.is_none())
    }
}

impl Compiler {
    pub fn braced_list(&mut self) -> Result<Expr> {
        let at = self.advance();
        let item = |this: &mut Self| this.nested(Self::list_item);
        let mut items: Vec<ListItem> = Vec::new();
        for (item, is_path) in self.with_angle(Angle::Nothing, |this| this.comma_list("}", item))? {
            // `.a.x = 1, .a.y = 2` is `.a = {.x = 1, .y = 2}`.
            match items.last_mut().filter(|last| is_path && last.designator == item.designator) {
                Some(last) if let (Some(first), Some(second)) = (last.value.list(), item.value.list()) => {
                    last.value =
                        like(&item.value, Kind::List(first.iter().chain(second.iter()).cloned().collect()));
                }
                _ => items.push(item),
            }
        }
        if !self.eat("}") {
            return Err(self.expected("`,` or `}`"));
        }
        Ok(prvalue(Kind::List(items.into()), Type::UNTYPED, at))
    }

    /// Also tells whether the item has more than one designator.
    fn list_item(&mut self) -> Result<(ListItem, bool)> {
        let designator = match self.word() {
            "." => {
                self.advance();
                Designator::Field(self.identifier()?)
            }
            "[" if matches!(self.word_at(self.after(self.at)), "=" | "." | "[") => {
                self.advance();
                let index = self.constant_expression()?;
                self.expect("]")?;
                Designator::Index(index as u64)
            }
            _ => return Ok((ListItem { designator: None, value: self.initializer_clause()? }, false)),
        };
        let at = self.at;
        let is_path = matches!(self.word(), "." | "[");
        let value = if is_path {
            prvalue(Kind::List(Rc::new([self.nested(Self::list_item)?.0])), Type::UNTYPED, at)
        } else {
            self.eat("=");
            self.initializer_clause()?
        };
        Ok((ListItem { designator: Some(designator), value }, is_path))
    }

    /// `None` unless the type is an array of the string's characters.
    pub(super) fn array_from_string(&mut self, ty: Type, value: &Expr) -> Option<Result<Expr>> {
        let (Shape::Array(element, length), Kind::String(_)) = (self.shape(ty), &value.kind) else {
            return None;
        };
        let Shape::Array(character, Length::Known(count)) = self.shape(value.ty) else { return None };
        (self.is_integral(element) && self.layout(element).size == self.layout(character).size)
            .then_some(())?;
        let capacity = if let Length::Known(capacity) = length { capacity } else { count };
        if capacity + 1 < count {
            return Some(Err(error!(
                value.at,
                "this string needs {count} characters, but the array holds {capacity}"
            )));
        }
        let ty = self.array_of(element, Length::Known(capacity));
        let copied = self.array_of(element, Length::Known(capacity.min(count)));
        Some(self.build(ty, capacity > count, value.at, |_, place| {
            Ok(vec![emplace(place, load(object_at(value, copied)))])
        }))
    }

    pub(super) fn aggregate(&mut self, ty: Type, items: &[ListItem], at: Pos) -> Result<Expr> {
        let mut items = Items { rest: items, braced: true };
        let value = self.fill(ty, &mut items, at)?;
        match items.rest.first() {
            Some(extra) => {
                bail!(extra.value.at, "there are more values here than `{}` holds", self.type_name(ty))
            }
            None => Ok(value),
        }
    }

    fn fill(&mut self, ty: Type, items: &mut Items, at: Pos) -> Result<Expr> {
        let place = self.new_binding();
        let pointer = prvalue(Kind::Bound(place), self.pointer_to(ty.bare()), at);
        let mut steps = Vec::new();
        let (ty, is_full) = match self.shape(ty) {
            Shape::Array(element, length) => self.fill_array(element, length, &pointer, items, &mut steps)?,
            Shape::Class(class) => (ty, self.fill_class(class, &pointer, items, &mut steps)?),
            _ => (ty, false),
        };
        Ok(prvalue(Kind::Build { place, zeroed: !is_full, steps }, ty.bare(), at))
    }

    /// Gives the array's type, and whether every element got a value.
    fn fill_array(
        &mut self,
        element: Type,
        length: Length,
        pointer: &Expr,
        items: &mut Items,
        steps: &mut Vec<Expr>,
    ) -> Result<(Type, bool)> {
        let size = self.complete_layout(element, pointer.at)?.size;
        let capacity = if let Length::Known(capacity) = length { capacity } else { u64::from(u32::MAX) };
        let element_pointer = self.pointer_to(element);
        let address =
            |index: u64| offset(pointer, index.wrapping_mul(size) as i64, element_pointer, Category::Prvalue);
        let mut index = 0;
        let mut count = 0;
        let mut has_gaps = false;
        while let Some(item) = items.next(steps.is_empty()) {
            match item.designator.filter(|_| items.braced) {
                Some(Designator::Index(chosen)) => (index, has_gaps) = (chosen, true),
                Some(Designator::Field(_)) => bail!(item.value.at, "an array has no members to name"),
                None => {}
            }
            if index >= capacity {
                break;
            }
            steps.push(emplace(address(index), self.next_value(element, items)?));
            index += 1;
            count = count.max(index);
        }
        let length = if length == Length::Unknown { Length::Known(count) } else { length };
        let missing = if let Length::Known(capacity) = length { capacity - count } else { 1 };
        if missing > 0 && self.class_of(self.innermost(element)).is_some_and(|class| !self[class].is_plain) {
            let each = self.convert(list_of(Vec::new(), pointer.at), element)?;
            steps.push(self.repeat(
                &address(count),
                constant(missing, Type::SIZE, pointer.at),
                false,
                |_, place| Ok(emplace(place, each)),
            )?);
        }
        Ok((self.array_of(element, length), missing == 0 && !has_gaps))
    }

    fn fill_class(
        &mut self,
        class: ClassId,
        pointer: &Expr,
        items: &mut Items,
        steps: &mut Vec<Expr>,
    ) -> Result<bool> {
        let parts = self.subobjects(class);
        let is_union = self[class].is_union;
        let mut values: Vec<Option<Expr>> = vec![None; parts.len()];
        let mut position = 0;
        while let Some(item) = items.next(position == 0).cloned() {
            let mut holder = None;
            if let Some(designator) = item.designator.filter(|_| items.braced) {
                let index = self.designated_field(class, designator, item.value.at)?;
                holder = self[class].fields[index].holder;
                position = parts
                    .iter()
                    .position(|part| part.0 == Subobject::Field(holder.unwrap_or(index)))
                    .unwrap_or(parts.len());
            } else if is_union && position > 0 {
                break;
            }
            let Some(&(_, ty, _)) = parts.get(position) else { break };
            values[position] = Some(match holder {
                Some(_) => {
                    let in_holder = |item: &&ListItem| {
                        let field = item.designator.and_then(|designator| {
                            self.designated_field(class, designator, item.value.at).ok()
                        });
                        field.is_some_and(|field| self[class].fields[field].holder == holder)
                    };
                    let (own, rest) = items.rest.split_at(items.rest.iter().take_while(in_holder).count());
                    items.rest = rest;
                    self.aggregate(ty, own, item.value.at)?
                }
                None => self.next_value(ty, items)?,
            });
            position += 1;
        }
        let is_full = !is_union && values.iter().all(Option::is_some);
        let has_value = values.iter().any(Option::is_some);
        for ((part, ty, bytes), value) in parts.into_iter().zip(values) {
            let value = if value.is_some() || (is_union && has_value) {
                value
            } else {
                self.omitted_value(class, part, ty, pointer)?
            };
            steps.extend(value.map(|value| match part {
                Subobject::Field(index) => {
                    self.initialize_field(pointer, &self[class].fields[index].clone(), value)
                }
                Subobject::Base(_) => {
                    emplace(offset(pointer, bytes as i64, pointer.ty, Category::Prvalue), value)
                }
            }));
        }
        Ok(is_full)
    }

    fn designated_field(&self, class: ClassId, designator: Designator, at: Pos) -> Result<usize> {
        let Designator::Field(name) = designator else {
            bail!(at, "only an array's elements can be chosen by number")
        };
        self[class]
            .fields
            .iter()
            .position(|field| field.name == name)
            .ok_or_else(|| self.unknown_name(at, name, Some(self[class].scope)))
    }

    /// The value of a member that the list leaves out, unless zero will do.
    fn omitted_value(
        &mut self,
        class: ClassId,
        part: Subobject,
        ty: Type,
        pointer: &Expr,
    ) -> Result<Option<Expr>> {
        if let Subobject::Field(index) = part
            && let Some(value) = self.default_member_initializer(class, index, pointer)?
        {
            return Ok(Some(value));
        }
        let is_plain = self.class_of(self.innermost(ty)).is_none_or(|inner| self[inner].is_plain)
            && !self.is_reference(ty);
        if is_plain || self[class].is_union {
            Ok(None)
        } else {
            self.convert(list_of(Vec::new(), pointer.at), ty).map(Some)
        }
    }

    /// Takes one item for a member, or as many as it needs if its braces were left out.
    fn next_value(&mut self, ty: Type, items: &mut Items) -> Result<Expr> {
        let value = items.rest[0].value.clone();
        let lacks_braces = value.list().is_none()
            && match self.shape(ty) {
                Shape::Array(..) => self.array_from_string(ty, &value).is_none(),
                Shape::Class(class) => {
                    self.try_complete(class)
                        && self[class].is_aggregate
                        && self.conversion(&value, ty).is_none()
                }
                _ => false,
            };
        if lacks_braces {
            let mut inner = Items { rest: items.rest, braced: false };
            let filled = self.nested(|this| this.fill(ty, &mut inner, value.at))?;
            if inner.rest.len() < items.rest.len() {
                items.rest = inner.rest;
                return Ok(filled);
            }
        }
        items.rest = &items.rest[1..];
        self.convert(value, ty)
    }
}
