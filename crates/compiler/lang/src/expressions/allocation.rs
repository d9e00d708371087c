//! `new` and `delete`.

use super::initialization::Initializer;
use crate::common::*;

impl Compiler {
    pub(super) fn new_expression(&mut self) -> Result<Expr> {
        let is_global = self.eat("::");
        let at = self.advance();
        let mut ty = self.parenthesized_type()?;
        let placement = if ty.is_none() && self.word() == "(" { self.argument_list()? } else { Vec::new() };
        if ty.is_none() {
            ty = self.parenthesized_type()?;
        }
        let (ty, count) = match ty {
            Some(ty) => (ty, None),
            None => self.allocated_type()?,
        };
        let initializer =
            if matches!(self.word(), "(" | "{") { self.initializer()? } else { Initializer::None };
        let (ty, count) = match (self.deduce_declared_type(ty, &initializer, at)?, count) {
            (ty, None) if let Shape::Array(element, Length::Known(count)) = self.shape(ty) => {
                (element, Some(constant(count, Type::SIZE, at)))
            }
            other => other,
        };
        let size = constant(self.complete_layout(ty, at)?.size, Type::SIZE, at);
        self.check_not_abstract(ty, at)?;
        let pointer = self.pointer_to(ty);
        let owner = if is_global { Type::VOID } else { ty };
        let Some(count) = count else {
            let memory = self.allocation_call("operator new", owner, [vec![size], placement].concat(), at)?;
            let value = self.initialize(ty, initializer, at)?;
            return self.with_value(retyped(&memory, pointer), |_, object| {
                Ok(comma(emplace(object.clone(), value), object))
            });
        };
        let header = if placement.is_empty() { self.array_header(ty) } else { 0 };
        self.with_value(count, |this, count| {
            let bytes = this.binary_node(BinaryOp::Multiply, count.clone(), size, Type::SIZE);
            let total = this.binary_node(
                BinaryOp::Add,
                bytes.clone(),
                constant(header as u64, Type::SIZE, at),
                Type::SIZE,
            );
            let memory =
                this.allocation_call("operator new[]", owner, [vec![total], placement].concat(), at)?;
            this.with_value(offset(&memory, header, pointer, Category::Prvalue), |this, first| {
                let mut steps = this.new_elements(&first, count.clone(), bytes, initializer)?;
                steps.extend(
                    (header > 0).then(|| emplace(offset(&first, -8, pointer, Category::Prvalue), count)),
                );
                Ok(steps.into_iter().rev().fold(first, |rest, step| comma(step, rest)))
            })
        })
    }

    /// The type of one object, and how many there are if they are an array.
    fn allocated_type(&mut self) -> Result<(Type, Option<Expr>)> {
        let mut specifiers = self.required_specifiers()?;
        let mut ty = self.pointer_operators(specifiers.ty.unwrap_or_default(), &mut specifiers.attributes)?;
        let mut counts = Vec::new();
        while self.eat("[") {
            let count = self.with_angle(Angle::Nothing, |this| {
                this.expression().and_then(|count| this.integer_operand(count))
            })?;
            counts.push(self.cast_scalar(count, Type::SIZE));
            self.expect("]")?;
        }
        for inner in counts.iter().skip(1).rev() {
            let count = self.evaluate_integer(inner)?;
            ty = self.array_of(ty, Length::Known(count as u64));
        }
        Ok((ty, counts.into_iter().next()))
    }

    /// The bytes before an array that keep its length, for elements that need destroying.
    fn array_header(&self, element: Type) -> i64 {
        let needs_count =
            self.class_of(self.innermost(element)).is_some_and(|class| self[class].destructor.is_some());
        if needs_count { self.layout(element).align.max(8) as i64 } else { 0 }
    }

    fn new_elements(
        &mut self,
        first: &Expr,
        count: Expr,
        bytes: Expr,
        initializer: Initializer,
    ) -> Result<Vec<Expr>> {
        let ty = self.pointee(first.ty).unwrap_or_default();
        let at = first.at;
        let mut steps = Vec::new();
        let mut listed = 0;
        if !matches!(initializer, Initializer::None) {
            steps.push(prvalue(
                Kind::FillBytes([first.clone(), constant(0, Type::INT, at), bytes]),
                Type::VOID,
                at,
            ));
        }
        match initializer {
            Initializer::List(list) => {
                let array = self.array_of(ty, Length::Unknown);
                let values = self.convert(list, array)?;
                listed = self.layout(values.ty).size / self.layout(ty).size.max(1);
                steps.push(emplace(first.clone(), values));
            }
            Initializer::Direct(values) if !values.is_empty() => {
                return Err(error!(at, "an array cannot be initialized with `( )`").help("use braces"));
            }
            _ => {}
        }
        if self.class_of(self.innermost(ty)).is_some_and(|class| !self[class].is_plain)
            && count.constant() != Some(listed)
        {
            let rest = offset(first, (listed * self.layout(ty).size) as i64, first.ty, Category::Prvalue);
            let count =
                self.binary_node(BinaryOp::Subtract, count, constant(listed, Type::SIZE, at), Type::SIZE);
            let each = self.default_initialize(ty, at)?;
            steps.push(self.repeat(&rest, count, false, |_, element| Ok(emplace(element, each)))?);
        }
        Ok(steps)
    }

    /// Calls the class's own allocation function if it has one, and otherwise the global one.
    fn allocation_call(&mut self, name: &str, owner: Type, arguments: Vec<Expr>, at: Pos) -> Result<Expr> {
        let symbol = self.intern(name);
        let members =
            self.class_of(owner).map(|class| self.lookup_in(self[class].scope, symbol)).unwrap_or_default();
        if members.is_empty() {
            self.call_support_at(name, arguments, at)
        } else {
            self.call_overloads(&Overloads::new(symbol, at, members), arguments)
        }
    }

    pub(super) fn delete_expression(&mut self) -> Result<Expr> {
        let is_global = self.eat("::");
        let at = self.advance();
        let is_array = self.word() == "[" && self.word_ahead(1) == "]";
        self.at += if is_array { 2 } else { 0 };
        let pointer = self.operand().and_then(|pointer| self.scalar_operand(pointer))?;
        let Some(ty) = self.pointee(pointer.ty) else {
            bail!(at, "`delete` needs a pointer, but this is `{}`", self.type_name(pointer.ty))
        };
        let class = self.class_of(self.innermost(ty)).filter(|&class| self.try_complete(class));
        let owner = if is_global { Type::VOID } else { ty };
        let memory_type = self.pointer_to(Type::VOID);
        self.with_value(pointer, |this, pointer| {
            let header = if is_array { this.array_header(ty) } else { 0 };
            let mut memory = offset(&pointer, -header, memory_type, Category::Prvalue);
            let destroy = match class {
                Some(_) if header > 0 => {
                    let count = load(offset(&pointer, -8, Type::SIZE, Category::Lvalue));
                    this.repeat(&pointer, count, true, |this, element| {
                        Ok(this.destruction(&element)?.unwrap_or(element))
                    })?
                }
                Some(class) if !is_array => {
                    if this[class]
                        .destructor
                        .is_some_and(|destructor| this[destructor].virtual_slot.is_some())
                    {
                        memory = this.call_support("__sl_whole_object", vec![memory])?;
                    }
                    this.destructor_call(&object_at(&pointer, ty.bare()), class, false)?
                }
                _ => nothing(at),
            };
            let name = if is_array { "operator delete[]" } else { "operator delete" };
            let work = this.with_value(memory, |this, memory| {
                Ok(comma(destroy, this.allocation_call(name, owner, vec![memory], at)?))
            })?;
            Ok(conditional(this.cast_scalar(pointer, Type::BOOL), work, nothing(at)))
        })
    }
}
