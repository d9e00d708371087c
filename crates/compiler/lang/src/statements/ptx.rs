//! Single PTX instructions, as operators and as calls of the prelude's functions.

use super::assembly::Instruction;
use crate::common::*;

/// Hints and fences for the host, which change nothing here.
const WITHOUT_EFFECT: &[&str] = &["prefetch", "prefetchu", "nop", "pause"];

const OPERATORS: &[(&str, &str)] = &[
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("div", "/"),
    ("rem", "%"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
    ("neg", "-"),
    ("not", "~"),
];

/// Each operation, the function for it, and how many values it takes.
const FUNCTIONS: &[(&str, &str, usize)] = &[
    ("min", "min", 2),
    ("max", "max", 2),
    ("abs", "abs", 1),
    ("fma", "fma", 3),
    ("sqrt", "sqrt", 1),
    ("rsqrt", "rsqrt", 1),
    ("rcp", "__drcp_rn", 1),
    ("sin", "sin", 1),
    ("cos", "cos", 1),
    ("tanh", "tanh", 1),
    ("ex2", "exp2", 1),
    ("lg2", "log2", 1),
    ("popc", "__popcll", 1),
    ("prmt", "__byte_perm", 3),
    ("bfind", "__sl_ptx_bfind", 1),
    ("bfe", "__sl_ptx_bfe", 3),
    ("shl", "__sl_ptx_shl", 2),
    ("shr", "__sl_ptx_shr", 2),
    ("activemask", "__activemask", 0),
];

const ATOMICS: &[(&str, &str)] = &[
    ("add", "atomicAdd"),
    ("exch", "atomicExch"),
    ("min", "atomicMin"),
    ("max", "atomicMax"),
    ("and", "atomicAnd"),
    ("or", "atomicOr"),
    ("xor", "atomicXor"),
    ("inc", "atomicInc"),
    ("dec", "atomicDec"),
    ("cas", "atomicCAS"),
];

/// The modifiers of arithmetic that ask for nothing but the usual result.
const PLAIN_MODIFIERS: &[&str] = &["rn", "lo", "approx", "full", "ftz"];

fn ptx_type(modifier: &str) -> Option<Type> {
    Some(match modifier {
        "s8" => Type::SIGNED_CHAR,
        "u8" | "b8" => Type::UNSIGNED_CHAR,
        "s16" => Type::SHORT,
        "u16" | "b16" => Type::UNSIGNED_SHORT,
        "s32" => Type::INT,
        "u32" | "b32" => Type::UNSIGNED,
        "s64" => Type::LONG_LONG,
        "u64" | "b64" => Type::UNSIGNED_LONG_LONG,
        "f32" => Type::FLOAT,
        "f64" => Type::DOUBLE,
        _ => return None,
    })
}

/// The function that reads a special register, named without its `%`.
fn special_register(name: &str) -> Option<String> {
    if let Some((vector, side @ ("x" | "y" | "z"))) = name.split_once('.') {
        let known = [("tid", "thread"), ("ctaid", "block"), ("ntid", "block_dim"), ("nctaid", "grid_dim")];
        return known.iter().find(|known| known.0 == vector).map(|known| format!("__sl_{}_{side}", known.1));
    }
    Some(match name {
        "laneid" => "__sl_lane".into(),
        "clock" | "clock64" => "clock64".into(),
        "globaltimer" | "globaltimer_lo" => "__sl_ptx_globaltimer".into(),
        "warpid" | "smid" | "nsmid" | "lanemask_eq" | "lanemask_lt" | "lanemask_le" | "lanemask_gt"
        | "lanemask_ge" => format!("__sl_ptx_{name}"),
        _ => return None,
    })
}

fn integer(text: &str) -> Option<i64> {
    let text = text.trim_end_matches('U');
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => text.parse().ok(),
    }
}

impl Compiler {
    pub(super) fn ptx_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let at = instruction.at;
        let effect = match (instruction.operation(), &instruction.operands[..]) {
            (operation, _) if WITHOUT_EFFECT.contains(&operation) => return Ok(()),
            ("exit", [])
                if self.context.function.is_some_and(|function| self[function].attributes.global) =>
            {
                self.emit(Stmt::Return(None, at));
                return Ok(());
            }
            ("membar" | "fence" | "mfence", []) => self.call_support_at("__sl_fence", Vec::new(), at)?,
            ("trap", []) => self.call_support_at("__trap", Vec::new(), at)?,
            ("bar" | "barrier", ["0"]) if instruction.has("sync") && !instruction.has("warp") => {
                self.call_support_at("__syncthreads", Vec::new(), at)?
            }
            ("nanosleep", [time]) => {
                let time = self.ptx_value(instruction, time, Type::UNSIGNED)?;
                self.call_support_at("__nanosleep", vec![time], at)?
            }
            _ => {
                let ty = instruction.modifiers().last().and_then(ptx_type);
                self.typed_instruction(instruction, ty.ok_or_else(|| instruction.unsupported())?)?
            }
        };
        self.emit_expression(effect)
    }

    fn typed_instruction(&mut self, instruction: &Instruction, ty: Type) -> Result<Expr> {
        let at = instruction.at;
        match (instruction.operation(), &instruction.operands[..]) {
            ("ld", [registers, address]) | ("st", [address, registers]) => {
                self.ptx_access(instruction, registers, address, ty)
            }
            ("red", [address, values @ ..]) => self.ptx_atomic(instruction, address, values, ty),
            ("atom", [result, address, values @ ..]) => {
                let old = self.ptx_atomic(instruction, address, values, ty)?;
                self.ptx_assign(instruction, result, old)
            }
            ("mov" | "cvta", [result, value]) => {
                let value = self.ptx_value(instruction, value, ty)?;
                self.ptx_assign(instruction, result, value)
            }
            ("cvt", [result, value]) => {
                let mut value = self.ptx_value(instruction, value, ty)?;
                let modifiers: Vec<_> = instruction.modifiers().collect();
                let to = match modifiers[..] {
                    [to, _] | ["rn", to, _] => to,
                    [rounding @ ("rni" | "rzi" | "rmi" | "rpi"), to, _] => {
                        let function = match rounding {
                            "rni" => "rint",
                            "rzi" => "trunc",
                            "rmi" => "floor",
                            _ => "ceil",
                        };
                        value = self.call_support_at(function, vec![value], at)?;
                        to
                    }
                    _ => return Err(instruction.unsupported()),
                };
                let value = self.cast_scalar(value, ptx_type(to).ok_or_else(|| instruction.unsupported())?);
                self.ptx_assign(instruction, result, value)
            }
            (_, [result, operands @ ..]) => {
                let values = operands.iter().map(|operand| self.ptx_value(instruction, operand, ty));
                let values = values.collect::<Result<_>>()?;
                let value = self.ptx_arithmetic(instruction, values, ty)?;
                self.ptx_assign(instruction, result, value)
            }
            _ => Err(instruction.unsupported()),
        }
    }

    fn ptx_arithmetic(&mut self, instruction: &Instruction, values: Vec<Expr>, ty: Type) -> Result<Expr> {
        let at = instruction.at;
        let operation = instruction.operation();
        let is_wide = matches!(ty, Type::LONG_LONG | Type::UNSIGNED_LONG_LONG);
        let mut special = instruction
            .modifiers()
            .filter(|word| ptx_type(word).is_none() && !PLAIN_MODIFIERS.contains(word));
        let operator = OPERATORS.iter().find(|known| known.0 == operation).map(|known| known.1);
        let function = FUNCTIONS.iter().find(|known| known.0 == operation && known.2 == values.len());
        let value = match (operation, special.next(), &values[..]) {
            ("mul", Some(part @ ("wide" | "hi")), [a, b]) if matches!(ty, Type::INT | Type::UNSIGNED) => {
                let wide = if ty == Type::INT { Type::LONG_LONG } else { Type::UNSIGNED_LONG_LONG };
                let product = self.binary("*", self.cast_scalar(a.clone(), wide), b.clone(), at)?;
                if part == "wide" {
                    return Ok(product);
                }
                self.binary(">>", product, constant(32, Type::INT, at), at)?
            }
            ("mad", None, [a, b, c]) => {
                let product = self.binary("*", a.clone(), b.clone(), at)?;
                self.binary("+", product, c.clone(), at)?
            }
            ("clz", None, [_]) => {
                self.call_support_at(if is_wide { "__clzll" } else { "__clz" }, values, at)?
            }
            ("brev", None, [_]) => {
                self.call_support_at(if is_wide { "__brevll" } else { "__brev" }, values, at)?
            }
            ("neg" | "not", None, [a]) if let Some(operator) = operator => {
                self.unary(operator, a.clone(), at)?
            }
            (_, None, [a, b]) if let Some(operator) = operator => {
                self.binary(operator, a.clone(), b.clone(), at)?
            }
            (_, None, _) if let Some(function) = function => self.call_support_at(function.1, values, at)?,
            _ => return Err(instruction.unsupported()),
        };
        Ok(self.cast_scalar(value, ty))
    }

    /// A load or a store of one register or of `{several}`. Cache hints change no value.
    fn ptx_access(
        &mut self,
        instruction: &Instruction,
        registers: &str,
        address: &str,
        ty: Type,
    ) -> Result<Expr> {
        let at = instruction.at;
        let is_volatile =
            ["volatile", "relaxed", "acquire", "release", "cv"].iter().any(|it| instruction.has(it));
        let first =
            self.ptx_address(instruction, address, if is_volatile { ty.with(VOLATILE) } else { ty })?;
        let mut effects = nothing(at);
        for (index, register) in (0..).zip(registers.trim_matches(['{', '}']).split(',').map(str::trim)) {
            let address = self.binary("+", first.clone(), constant(index, Type::INT, at), at)?;
            let element = self.unary("*", address, at)?;
            let effect = if instruction.operation() == "ld" {
                let value = self.rvalue(element)?;
                self.ptx_assign(instruction, register, value)?
            } else {
                let value = self.ptx_value(instruction, register, ty)?;
                self.assignment("=", element, value, at)?
            };
            effects = comma(effects, self.discard(effect)?);
        }
        Ok(effects)
    }

    fn ptx_atomic(
        &mut self,
        instruction: &Instruction,
        address: &str,
        values: &[&str],
        ty: Type,
    ) -> Result<Expr> {
        let function = ATOMICS.iter().find(|known| instruction.has(known.0));
        let mut arguments = vec![self.ptx_address(instruction, address, ty)?];
        for value in values {
            arguments.push(self.ptx_value(instruction, value, ty)?);
        }
        self.call_support_at(function.ok_or_else(|| instruction.unsupported())?.1, arguments, instruction.at)
    }

    /// `[%1]` or `[%1 + 8]`, as a pointer to `ty`. Shared memory's own short addresses do not exist here.
    fn ptx_address(&mut self, instruction: &Instruction, text: &str, ty: Type) -> Result<Expr> {
        let inside = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
        let inside =
            inside.filter(|_| !instruction.has("shared")).ok_or_else(|| instruction.unsupported())?;
        let (base, offset) = inside.split_once('+').unwrap_or((inside, "0"));
        let base = self.ptx_value(instruction, base.trim(), Type::LONG_LONG)?;
        let offset = self.ptx_value(instruction, offset.trim(), Type::LONG_LONG)?;
        let address = self.binary("+", base, offset, instruction.at)?;
        let pointer = self.pointer_to(ty);
        self.explicit_cast(address, pointer, instruction.at)
    }

    fn ptx_operand(&self, instruction: &Instruction, text: &str) -> Option<Expr> {
        instruction.values.get(text.strip_prefix('%')?.parse::<usize>().ok()?).cloned()
    }

    /// An operand, a special register or a number.
    fn ptx_value(&mut self, instruction: &Instruction, text: &str, ty: Type) -> Result<Expr> {
        let at = instruction.at;
        let bits_after = |prefix| u64::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
        let value = if let Some(value) = self.ptx_operand(instruction, text) {
            self.rvalue(value)?
        } else if let Some(function) = special_register(text.trim_start_matches('%')) {
            match ir::Intrinsic::from_function_name(&function) {
                Some(intrinsic) => {
                    let callee = Callee::Intrinsic(intrinsic);
                    let call = Call { callee, arguments: Vec::new(), variadic_from: None, in_order: 0 };
                    prvalue(Kind::Call(call), Type::UNSIGNED, at)
                }
                None => self.call_support_at(&function, Vec::new(), at)?,
            }
        } else if let Some(number) = integer(text) {
            self.cast_scalar(self.integer_constant(number, Type::LONG_LONG, at), ty)
        } else if let Some(bits) = bits_after("0f").or(bits_after("0F")) {
            constant(bits, Type::FLOAT, at)
        } else if let Some(bits) = bits_after("0d").or(text.parse().ok().map(f64::to_bits)) {
            self.cast_scalar(constant(bits, Type::DOUBLE, at), ty)
        } else {
            return Err(instruction.unsupported());
        };
        self.same_bits(instruction, value, ty)
    }

    fn ptx_assign(&mut self, instruction: &Instruction, register: &str, value: Expr) -> Result<Expr> {
        let target = self.ptx_operand(instruction, register).ok_or_else(|| instruction.unsupported())?;
        let value = self.same_bits(instruction, value, target.ty.bare())?;
        self.assignment("=", target, value, instruction.at)
    }

    /// A register has no type: between an integer and a float, the bits stay as they are.
    fn same_bits(&mut self, instruction: &Instruction, value: Expr, ty: Type) -> Result<Expr> {
        let (Some(from), Some(to)) = (self.memory_type(value.ty), self.memory_type(ty)) else {
            bail!(instruction.at, "an operand of `asm` must be a number or a pointer");
        };
        if self.is_floating(value.ty) == self.is_floating(ty) {
            return self.explicit_cast(value, ty, instruction.at);
        }
        if from.size() != to.size() {
            bail!(instruction.at, "an operand of `{}` has the wrong size", instruction.name);
        }
        Ok(self.unary_node(UnaryOp::Reinterpret, value, ty))
    }
}
