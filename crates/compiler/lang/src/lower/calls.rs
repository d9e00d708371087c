//! Lowering calls, and refusing those from the wrong side.

use ir::{Intrinsic, Operand, Operation, Side};
use streamlanes_model::RELAXED_CONSTEXPR;

use super::builder::{Builder, long};
use crate::common::*;

const VARIADIC_SLOT_BYTES: u64 = 8;

impl Builder<'_, '_> {
    /// `destination` is where a class is returned to.
    pub fn call(&mut self, call: &Call, destination: Option<Operand>, value: &Expr) -> Operand {
        let pointer =
            if let Callee::Pointer(pointer) = &call.callee { Some(self.value(pointer)) } else { None };
        let count = call.arguments.len();
        let in_order = if self.side == Side::Device { count } else { call.in_order.min(count) };
        let mut arguments = vec![long(0); count];
        for index in (0..in_order).chain((in_order..count).rev()) {
            arguments[index] = self.value(&call.arguments[index]);
        }
        self.at = value.at;
        self.note_arguments(call, value.at);
        if let Some(first) = call.variadic_from {
            let extra = arguments.split_off(first);
            arguments.push(self.variadic_slots(&extra));
        }
        arguments.splice(0..0, destination);
        let result = (destination.is_none() && !value.ty.is_void()).then(|| self.type_of(value));
        let (callee, function) = match call.callee {
            Callee::Function(function) => (self.callee(function, &arguments, result), Some(function)),
            Callee::Intrinsic(intrinsic) => (self.intrinsic(intrinsic), None),
            Callee::Pointer(_) => (pointer.map(ir::Callee::Pointer), None),
        };
        let Some(callee) = callee else { return Operand::Constant(self.type_of(value), 0) };
        let result = result.map(|ty| self.output.add_register(ty));
        self.emit(result, Operation::Call { callee, arguments });
        if matches!(callee, ir::Callee::Function(_) | ir::Callee::Pointer(_)) {
            self.check_for_exception(function);
        }
        result.map_or(long(0), Operand::Register)
    }

    fn variadic_slots(&mut self, values: &[Operand]) -> Operand {
        let address = self.temporary(VARIADIC_SLOT_BYTES * values.len().max(1) as u64, VARIADIC_SLOT_BYTES);
        for (index, &value) in values.iter().enumerate() {
            let ty =
                if self.output.operand_type(value).is_float() { MemoryType::F64 } else { MemoryType::I64 };
            self.effect(Operation::Store {
                ty,
                address,
                offset: index as i64 * VARIADIC_SLOT_BYTES as i64,
                value,
                volatile: false,
            });
        }
        address
    }

    /// `None` if the call cannot be made, which has then been reported.
    fn callee(
        &mut self,
        declared: FunctionId,
        arguments: &[Operand],
        result: Option<ir::Type>,
    ) -> Option<ir::Callee> {
        let function = self.linker.definition(declared, self.side);
        let Function { name, is_extern_c, at, ref body, .. } = self.compiler()[function];
        let has_body = body.is_some();
        let intrinsic = Intrinsic::from_function_name(self.compiler().text(name));
        let is_extern =
            !has_body && intrinsic.is_none() && is_extern_c && self.compiler().tokens[at].built_in;
        if !self.compiler().runs_on(function, self.side) || (is_extern && self.side == Side::Device) {
            self.report(self.wrong_side(function));
            return None;
        }
        if let Some(error) = self.host_constexpr(function) {
            self.report(error);
        }
        if has_body {
            let blame = self.linker.blame(function, self.at, self.blame);
            return Some(ir::Callee::Function(self.linker.function_id(function, self.side, blame)));
        }
        if let Some(intrinsic) = intrinsic {
            return self.intrinsic(intrinsic);
        }
        if !is_extern {
            if !self.linker.is_checking {
                let name = self.compiler().function_with_parameters(function);
                let at = if function == self.function {
                    self.blame.map_or(self.at, |blame| blame.0)
                } else {
                    self.at
                };
                self.report(
                    error!(at, "`{name}` is declared, but no file defines it")
                        .help("add the file that has its body"),
                );
            }
            return None;
        }
        let next = ir::ExternId(self.linker.program.externs.len() as u32);
        let id = *self.linker.externs.entry(name).or_insert(next);
        if id == next {
            let parameters = arguments.iter().map(|&argument| self.output.operand_type(argument)).collect();
            let used_at = self.linker.blame(function, self.at, self.blame).map_or(self.at, |blame| blame.0);
            let name = self.compiler().text(name).to_owned();
            let location = self.linker.location(used_at);
            self.linker.program.externs.push(ir::Extern { name, parameters, result, location });
        }
        Some(ir::Callee::Extern(id))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic) -> Option<ir::Callee> {
        if self.side == Side::Host && matches!(intrinsic, Intrinsic::Index(_) | Intrinsic::Collective(_)) {
            let error = match self.blame.filter(|_| self.compiler().tokens[self.at].built_in) {
                Some((_, called)) => self.wrong_side(called),
                None => error!(self.at, "thread and block indices exist only in device code"),
            };
            self.report(error.help("declare this function `__global__` or `__device__`"));
            return None;
        }
        Some(ir::Callee::Intrinsic(intrinsic))
    }

    /// `nvcc` refuses these in code that is only for the device. Thrust and `cuda::std` share their definitions
    /// here, so the spelling has to tell them apart.
    fn host_constexpr(&self, function: FunctionId) -> Option<Error> {
        let compiler = self.compiler();
        let name = compiler.text(compiler[function].name);
        if !matches!(name, "min" | "max") || compiler.tokens[self.at].built_in {
            return None;
        }
        let before =
            |back| self.at.checked_sub(back).map_or("", |at| compiler.text(compiler.tokens[at].symbol));
        let is_from_std = [before(2), before(1)] == ["std", "::"] && before(4) != "cuda";
        let caller = compiler[self.function].attributes;
        let is_device_only = caller.global || caller.device && !caller.host;
        let mut macros = compiler.options.defines.iter().filter_map(|define| define.split('=').next());
        let is_refused = is_from_std
            && is_device_only
            && compiler[function].instance_of.is_some()
            && !macros.any(|name| name == RELAXED_CONSTEXPR);
        is_refused.then(|| {
            error!(self.at, "`std::{name}` is a host function, so device code cannot call it").help(format!(
                "write `{name}` or `cuda::std::{name}`; for nvcc's --expt-relaxed-constexpr, define the macro {RELAXED_CONSTEXPR}"
            ))
        })
    }

    /// Inside built-in code, names the function that the user called.
    fn wrong_side(&self, function: FunctionId) -> Error {
        let compiler = self.compiler();
        let is_inside = compiler.tokens[self.at].built_in && compiler.tokens[compiler[function].at].built_in;
        let (at, function) = self.blame.filter(|_| is_inside).unwrap_or((self.at, function));
        let name = compiler.function_name(function);
        let is_users = !compiler.tokens[compiler[function].at].built_in;
        match self.side {
            Side::Host => error!(at, "`{name}` is a device function, so host code cannot call it"),
            Side::Device if name == "__sl_launch" || (name.starts_with("cuda") && !is_users) => {
                let what = if name == "__sl_launch" { "a launch here".into() } else { format!("`{name}`") };
                Error::unsupported(at, &format!("{what} in device code"))
            }
            Side::Device if name.starts_with("__sl_") => {
                error!(at, "device code cannot use exceptions or OpenMP")
            }
            Side::Device => {
                let error = error!(at, "`{name}` is a host function, so device code cannot call it");
                if is_users { error.help("declare it `__host__ __device__`") } else { error }
            }
        }
    }

    /// The body of an extern or an intrinsic whose address is taken.
    pub fn forward_to_runtime(&mut self) {
        let arguments: Vec<Operand> =
            self.output.parameters.iter().map(|&register| Operand::Register(register)).collect();
        if let Some(callee) = self.callee(self.function, &arguments, self.output.result) {
            self.emit(
                self.result.filter(|_| self.output.result.is_some()),
                Operation::Call { callee, arguments },
            );
        }
    }
}
