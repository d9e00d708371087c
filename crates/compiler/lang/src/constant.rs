//! Evaluating the typed tree while compiling: array sizes, template arguments, `constexpr`, and
//! the initial bytes of global variables.

mod memory;
mod statements;

use ir::eval;

use self::memory::Memory;
pub use self::memory::{Data, Target};
use crate::common::*;

/// Nodes evaluated for one constant, and how deeply they may nest, calls included.
const MAX_STEPS: u64 = 10_000_000;
const MAX_DEPTH: u32 = 4000;

#[derive(Default)]
struct Frame {
    variables: FxHashMap<VariableId, u64>,
    bound: FxHashMap<BindingId, u64>,
    this: Option<u64>,
    /// Where a class is returned to, or the scalar that was returned.
    result: u64,
}

struct Evaluator<'a> {
    compiler: &'a mut Compiler,
    memory: Memory,
    frame: Frame,
    steps: u64,
    depth: u32,
    on_device: Option<bool>,
    /// A variable on the GPU has no other way to be initialized, so any function is tried.
    calls_anything: bool,
}

impl Compiler {
    fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator {
            compiler: self,
            memory: Memory::default(),
            frame: Frame::default(),
            steps: 0,
            depth: 0,
            on_device: None,
            calls_anything: false,
        }
    }

    pub fn evaluate_bits(&mut self, value: &Expr) -> Result<u64> {
        let mut evaluator = self.evaluator();
        let bits = evaluator.value(value)?;
        if evaluator.memory.is_address(bits) {
            Err(not_constant(value, "it is an address"))
        } else {
            Ok(bits)
        }
    }

    pub fn evaluate_integer(&mut self, value: &Expr) -> Result<i64> {
        let value = if value.ty == Type::NULL { value.clone() } else { self.integer_operand(value.clone())? };
        let bits = self.evaluate_bits(&value)?;
        Ok(self.integer_value(bits, value.ty))
    }

    /// A condition's value on the host and on the device.
    pub fn evaluate_for_each_side(&mut self, condition: &Expr) -> Result<[bool; 2]> {
        let mut on = |side| {
            Evaluator { on_device: Some(side), ..self.evaluator() }.value(condition).map(|bits| bits != 0)
        };
        Ok([on(false)?, on(true)?])
    }

    /// A pointer as a template argument.
    pub fn evaluate_address(&mut self, pointer: &Expr) -> Result<Argument> {
        let mut evaluator = self.evaluator();
        let bits = evaluator.value(pointer)?;
        match evaluator.memory.target_of(bits) {
            Some((Some(Target::Function(function)), 0)) => Ok(Argument::Function(pointer.ty, function)),
            Some((Some(Target::Variable(variable)), 0)) => Ok(Argument::Variable(pointer.ty, variable)),
            Some(_) => bail!(pointer.at, "this address cannot be a template argument"),
            None => Ok(Argument::Value(pointer.ty, bits as i64)),
        }
    }

    pub fn evaluate_object(&mut self, variable: VariableId, value: &Expr) -> Result<Data> {
        let calls_anything = matches!(
            self[variable].storage,
            Some(ir::Storage::Device | ir::Storage::Constant | ir::Storage::Managed)
        );
        let mut evaluator = Evaluator { calls_anything, ..self.evaluator() };
        let address = evaluator.memory.allocate(Some(Target::Variable(variable)));
        evaluator.initialize(address, value)?;
        evaluator.spend(0, value.at)?;
        evaluator.memory.export(address).ok_or_else(|| not_constant(value, "it points to a temporary value"))
    }
}

fn not_constant(value: &Expr, reason: &str) -> Error {
    error!(value.at, "this is not a constant, since {reason}")
}

fn too_many_steps(at: Pos) -> Error {
    Error::limit(at, format!("this constant takes more than {} million steps", MAX_STEPS / 1_000_000))
}

impl Evaluator<'_> {
    fn step<T>(&mut self, at: Pos, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, at)?;
        if self.depth >= MAX_DEPTH {
            return Err(Error::limit(
                at,
                format!("this constant is nested more than {MAX_DEPTH} levels deep"),
            ));
        }
        self.compiler.descend(1, 0, at)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.compiler.ascend(1);
        result
    }

    fn spend(&mut self, steps: u64, at: Pos) -> Result<()> {
        let steps = steps + self.memory.take_steps();
        self.steps += steps;
        if self.steps > MAX_STEPS {
            return Err(too_many_steps(at));
        }
        self.compiler.spend(steps, at)
    }

    fn value(&mut self, value: &Expr) -> Result<u64> {
        if !value.is_glvalue() && self.compiler.is_aggregate(value.ty) {
            let temporary = self.memory.allocate(None);
            return self.initialize(temporary, value).map(|()| temporary);
        }
        self.step(value.at, |this| this.compute(value))
    }

    fn compute(&mut self, value: &Expr) -> Result<u64> {
        let refuse = |reason| not_constant(value, reason);
        Ok(match &value.kind {
            Kind::Constant(bits) => *bits,
            Kind::String(bytes) => self.memory.address_of(Target::String(bytes.clone())),
            Kind::Function(function) => self.memory.address_of(Target::Function(*function)),
            Kind::Variable(variable) => self.variable(*variable),
            Kind::This => self.frame.this.ok_or_else(|| refuse("it depends on an object"))?,
            Kind::Bound(id) => *self.frame.bound.get(id).ok_or_else(|| refuse("it depends on an object"))?,
            Kind::IsDevice => {
                self.on_device.ok_or_else(|| refuse("it differs between host and device"))?.into()
            }
            Kind::Load(object) => {
                let address = self.value(object)?;
                let memory = self.compiler.memory_type(value.ty).unwrap_or(MemoryType::I64);
                let mut bytes = self.read(address, memory.size().into(), object)?;
                bytes.resize(8, 0);
                eval::extend(memory, u64::from_le_bytes(bytes.try_into().unwrap_or_default()))
            }
            Kind::Offset(operand, bytes) => self.value(operand)?.wrapping_add(*bytes as u64),
            Kind::BitField(unit, _) => self.value(unit)?,
            Kind::Unary(operator, operand) => {
                let from = self.compiler.register_type(operand.ty);
                let to = self.compiler.register_type(value.ty);
                eval::unary(*operator, from, to, self.value(operand)?)
            }
            Kind::Binary { operator, left, right, swapped } => {
                let first = self.value(left)?;
                let second = self.value(right)?;
                let (first, second) = if *swapped { (second, first) } else { (first, second) };
                let keeps_addresses =
                    matches!(operator, BinaryOp::Add | BinaryOp::Subtract) || value.ty == Type::BOOL;
                if !keeps_addresses && self.memory.is_address(first) {
                    return Err(refuse("it depends on an address"));
                }
                eval::binary(*operator, self.compiler.register_type(left.ty), first, second)
                    .ok_or_else(|| refuse("it divides by zero"))?
            }
            Kind::Conditional(..) | Kind::Comma(..) | Kind::Let(..) => {
                let rest = self.leading_part(value)?;
                self.value(rest)?
            }
            Kind::Assign { target, value } => {
                let bits = self.value(value)?;
                let address = self.value(target)?;
                self.store(address, bits, value).map(|()| address)?
            }
            Kind::Call(call) => self.call(call, 0, value)?,
            Kind::Emplace { address, value } => {
                let address = self.value(address)?;
                self.initialize(address, value).map(|()| 0)?
            }
            Kind::Repeat { element, first, count, stride, body } => {
                let mut address = self.value(first)?;
                let count = self.value(count)?;
                if count > MAX_STEPS / 8 {
                    // It would only use up the steps, and a variable can be initialized at run time instead.
                    return Err(too_many_steps(value.at));
                }
                for _ in 0..count {
                    self.frame.bound.insert(*element, address);
                    self.value(body)?;
                    address = address.wrapping_add(*stride as u64);
                }
                0
            }
            Kind::Materialize(temporary) => {
                let address = self.memory.allocate(None);
                self.check_no_destructor(temporary)?;
                self.initialize(address, temporary).map(|()| address)?
            }
            _ => return Err(refuse("it can be computed only when the program runs")),
        })
    }

    fn check_no_destructor(&self, value: &Expr) -> Result<()> {
        let class = self.compiler.class_of(self.compiler.innermost(value.ty)).filter(|_| !value.is_glvalue());
        if class.is_some_and(|class| self.compiler[class].destructor.is_some()) {
            Err(not_constant(value, "it needs a destructor"))
        } else {
            Ok(())
        }
    }

    /// Evaluates what comes before the part that gives the result, and gives that part.
    fn leading_part<'e>(&mut self, value: &'e Expr) -> Result<&'e Expr> {
        Ok(match &value.kind {
            Kind::Conditional(condition, if_true, if_false) => {
                if self.value(condition)? != 0 {
                    if_true
                } else {
                    if_false
                }
            }
            Kind::Comma(first, second) => self.value(first).map(|_| second)?,
            Kind::Let(id, bound, body) => {
                let bits = self.value(bound)?;
                self.frame.bound.insert(*id, bits);
                body
            }
            _ => return Err(not_constant(value, "it can be computed only when the program runs")),
        })
    }

    fn variable(&mut self, variable: VariableId) -> u64 {
        self.frame
            .variables
            .get(&variable)
            .copied()
            .unwrap_or_else(|| self.memory.address_of(Target::Variable(variable)))
    }

    fn read(&mut self, address: u64, size: u64, object: &Expr) -> Result<Vec<u8>> {
        if let Some(variable) = self.memory.unloaded_variable(address) {
            let Variable { data: Some(data), is_constant: true, .. } = &self.compiler[variable] else {
                return Err(not_constant(
                    object,
                    &format!("`{}` is not one", self.compiler.text(self.compiler[variable].name)),
                ));
            };
            self.memory.load(address, &data.clone());
        }
        self.memory
            .read(address, size)
            .filter(|_| !object.ty.is_volatile())
            .ok_or_else(|| not_constant(object, "it reads memory that is not constant"))
    }

    /// Stores a value that has been evaluated: for a class, its address.
    fn store(&mut self, address: u64, bits: u64, value: &Expr) -> Result<()> {
        let size = if value.is_glvalue() { 8 } else { self.compiler.data_size(value.ty) };
        let is_object = !value.is_glvalue() && self.compiler.is_aggregate(value.ty);
        let bytes = if is_object {
            self.read(bits, size, value)?
        } else {
            bits.to_le_bytes()[..size as usize].to_vec()
        };
        self.memory.write(address, &bytes).ok_or_else(|| not_constant(value, "it changes a variable"))
    }

    fn initialize(&mut self, address: u64, value: &Expr) -> Result<()> {
        let is_object = !value.is_glvalue() && self.compiler.is_aggregate(value.ty);
        self.step(value.at, |this| match &value.kind {
            Kind::Build { place, zeroed, steps } => {
                if *zeroed {
                    this.memory.zero(address, this.compiler.data_size(value.ty));
                }
                this.frame.bound.insert(*place, address);
                steps.iter().try_for_each(|step| this.value(step).map(drop))
            }
            _ if !is_object => this.value(value).and_then(|bits| this.store(address, bits, value)),
            Kind::Load(object) if this.compiler.data_size(value.ty) == 0 => this.value(object).map(drop),
            Kind::Load(object) => this.value(object).and_then(|source| this.store(address, source, value)),
            Kind::Call(call) => this.call(call, address, value).map(drop),
            _ => this.leading_part(value).and_then(|rest| this.initialize(address, rest)),
        })
    }

    fn call(&mut self, call: &Call, destination: u64, value: &Expr) -> Result<u64> {
        let function = match &call.callee {
            Callee::Function(function) => Some(*function),
            Callee::Pointer(pointer) => match self.value(pointer).map(|bits| self.memory.target_of(bits))? {
                Some((Some(Target::Function(function)), 0)) => Some(function),
                _ => None,
            },
            Callee::Intrinsic(_) => None,
        };
        let function =
            function.ok_or_else(|| not_constant(value, "it is known only when the program runs"))?;
        let refusal = |this: &Self| {
            not_constant(value, &format!("`{}` is not `constexpr`", this.compiler.function_name(function)))
        };
        if !self.may_call(function) {
            return Err(refusal(self));
        }
        let mut arguments =
            call.arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<u64>>>()?;
        self.compiler.compile_function(function);
        let Some(body) = self.compiler[function].body.clone() else {
            if self.compiler[function].progress == Progress::Failed {
                return Err(Error::already_reported());
            }
            arguments.resize(3, 0);
            return match ir::Intrinsic::from_function_name(self.compiler.text(self.compiler[function].name)) {
                Some(ir::Intrinsic::Math(math)) => Ok(eval::math(
                    math,
                    self.compiler.register_type(value.ty),
                    [arguments[0], arguments[1], arguments[2]],
                )),
                _ => Err(refusal(self)),
            };
        };
        let has_this = self.compiler[function].class.is_some();
        let mut frame =
            Frame { this: has_this.then(|| arguments[0]), result: destination, ..Frame::default() };
        for (&parameter, (&bits, argument)) in
            body.parameters.iter().zip(arguments.iter().zip(&call.arguments).skip(has_this.into()))
        {
            let is_object = self.compiler.is_class(self.compiler[parameter].ty);
            let address = if is_object { bits } else { self.memory.allocate(None) };
            if !is_object {
                self.store(address, bits, argument)?;
            }
            frame.variables.insert(parameter, address);
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        let flow = self.run(&body.statement, value);
        let result = std::mem::replace(&mut self.frame, caller).result;
        flow.map(|_| result).map_err(|mut error| {
            error.0.at = value.at;
            error
        })
    }

    /// Built-in functions of numbers are folded too, as g++ folds `sqrt(2.0)`.
    fn may_call(&self, function: FunctionId) -> bool {
        let compiler = &self.compiler;
        let function = &self.compiler[function];
        let is_math = compiler.tokens[function.at].built_in
            && function.class.is_none()
            && !function.signature.parameters.is_empty()
            && function.signature.parameters.iter().all(|&parameter| compiler.is_arithmetic(parameter))
            && compiler.is_arithmetic(function.signature.result);
        let is_lambda = function.class.is_some_and(|class| compiler[class].closure.is_some());
        self.calls_anything
            || function.attributes.is_constexpr
            || function.is_defaulted
            || is_lambda
            || is_math
    }
}
