//! `kernel<<<grid, block, shared, stream>>>(arguments)`.

use crate::common::*;

impl Compiler {
    /// The three brackets may be split by spaces in any way.
    pub(super) fn opens_launch(&self) -> bool {
        matches!(
            (self.word(), self.word_ahead(1), self.word_ahead(2)),
            ("<<", "<", _) | ("<", "<<", _) | ("<", "<", "<")
        )
    }

    pub(super) fn closes_launch(&self) -> bool {
        (0..3).all(|distance| self.word_ahead(distance) == ">")
    }

    pub(super) fn launch(&mut self, kernel: Expr) -> Result<Expr> {
        let at = kernel.at;
        let is_child = self.in_device_only_code();
        if is_child {
            self.need_device_runtime()?;
        }
        let opener = self.at;
        let configuration = self.launch_configuration(at)?;
        let brackets = opener..self.at;
        if self.word() != "(" {
            return Err(self.expected("the kernel's arguments in parentheses"));
        }
        let mut arguments = self.argument_list()?;
        let mut kernel = kernel;
        if let Kind::Overloads(overloads) = &kernel.kind {
            let (function, _) = self.choose_callee(overloads, &arguments)?;
            if !self[function].attributes.global {
                let error = error!(
                    at,
                    "`{}` is not a kernel, so it cannot be launched",
                    self.function_name(function)
                );
                return Err(error.help("declare it `__global__`"));
            }
            arguments = self.with_defaults(function, arguments)?;
            kernel = self.function_expression(function, at)?;
        }
        self.note_launch(&kernel, brackets);
        let kernel = self.rvalue(kernel)?;
        let Some(signature) = self.pointee(kernel.ty).and_then(|function| self.signature(function)) else {
            bail!(at, "a value of type `{}` cannot be launched", self.type_name(kernel.ty));
        };
        let mut call = Call {
            callee: Callee::Pointer(kernel.clone()),
            arguments: Vec::new(),
            variadic_from: None,
            in_order: 0,
        };
        self.pass_arguments(&mut call, &signature, arguments, at)?;
        let addresses = self.argument_addresses(call.arguments, &signature, at)?;
        let (launcher, kernel) = match is_child {
            true => ("__sl_launch_child", kernel),
            false => ("__sl_launch", retyped(&kernel, self.pointer_to(Type::VOID.with(CONST)))),
        };
        let launch =
            self.call_support_at(launcher, [vec![kernel], configuration, vec![addresses]].concat(), at)?;
        Ok(comma(super::calls::evaluated_in_order(&launch, usize::MAX), nothing(at)))
    }

    /// All four values, with those left out filled in.
    fn launch_configuration(&mut self, at: Pos) -> Result<Vec<Expr>> {
        self.at += if self.word() == "<" && self.word_ahead(1) == "<" { 3 } else { 2 };
        let stop = self.find_stop(self.at, &[]);
        let start = self.at;
        if !(start..stop).any(|close| (0..3).all(|distance| self.word_at(close + distance) == ">")) {
            bail!(start - 1, "this launch lacks its closing `>>>`");
        }
        let mut values =
            self.with_angle(Angle::Launch, |this| this.comma_list(">", Self::initializer_clause))?;
        if !self.closes_launch() {
            return Err(self.expected("`>>>`"));
        }
        self.at += 3;
        if !(2..=4).contains(&values.len()) {
            let error = error!(start, "a launch takes two to four values, not {}", values.len());
            return Err(error.help("they are the grid, the block, the bytes of shared memory and the stream"));
        }
        if values.len() == 3 && self.pointee(values[2].ty).is_some() {
            let error = error!(values[2].at, "the third value of a launch is the bytes of shared memory");
            return Err(error.help("the stream comes fourth: `<<<grid, block, 0, stream>>>`"));
        }
        values.resize(4, constant(0, Type::INT, at));
        let name = self.intern("__sl_launch");
        let launcher = self.lookup_in(self.global, name).first().and_then(|entity| self.function_of(entity));
        let types =
            launcher.map(|launcher| self[launcher].signature.parameters[1..].to_vec()).unwrap_or_default();
        values.into_iter().zip(types).map(|(value, ty)| self.convert(value, ty)).collect()
    }

    /// An array that points to each argument, as `cudaLaunchKernel` takes them.
    fn argument_addresses(&mut self, arguments: Vec<Expr>, signature: &Signature, at: Pos) -> Result<Expr> {
        let address = self.pointer_to(Type::VOID);
        let array = self.array_of(address, Length::Known(arguments.len().max(1) as u64));
        self.build(array, false, at, |this, place| {
            let step = |(index, (argument, &parameter)): (usize, (Expr, &Type))| {
                let value = if this.is_reference(parameter) { this.address_of(&argument) } else { argument };
                Ok(emplace(
                    offset(&place, index as i64 * 8, place.ty, Category::Prvalue),
                    retyped(&this.materialize(value)?, address),
                ))
            };
            arguments.into_iter().zip(&signature.parameters).enumerate().rev().map(step).collect()
        })
    }
}
