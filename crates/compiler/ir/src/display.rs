//! The IR as text, for tests and for debugging. Nothing parses it.

use crate::*;
use std::fmt::{Debug, Display, Formatter, Result};

fn lower(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn place(address: Operand, offset: i64, volatile: bool) -> String {
    let prefix = if volatile { "volatile " } else { "" };
    if offset == 0 { format!("{prefix}[{address}]") } else { format!("{prefix}[{address}{offset:+}]") }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&lower(self))
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Global(id) => write!(f, "global{}", id.0),
            Self::Function(id) => write!(f, "function{}", id.0),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::Register(register) => write!(f, "{register}"),
            Self::Constant(Type::I32, bits) => write!(f, "{}", bits as i32),
            Self::Constant(Type::I64, bits) => write!(f, "{}L", bits as i64),
            Self::Constant(Type::F32, bits) => write!(f, "{:?}f", eval::as_f32(bits)),
            Self::Constant(Type::F64, bits) => write!(f, "{:?}", f64::from_bits(bits)),
        }
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Function(id) => write!(f, "{}", Symbol::Function(*id)),
            Self::Pointer(pointer) => write!(f, "*{pointer}"),
            Self::Extern(id) => write!(f, "extern{}", id.0),
            Self::Intrinsic(intrinsic) => f.write_str(&lower(intrinsic).replace('(', ".").replace(')', "")),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Move(value) => write!(f, "{value}"),
            Self::Unary(operator, value) => write!(f, "{} {value}", lower(operator)),
            Self::Binary(operator, left, right) => write!(f, "{} {left}, {right}", lower(operator)),
            Self::Select { condition, if_true, if_false } => {
                write!(f, "{condition} ? {if_true} : {if_false}")
            }
            Self::SlotAddress(slot) => write!(f, "&slot{}", slot.0),
            Self::SymbolAddress(symbol) => write!(f, "&{symbol}"),
            Self::StackAllocate { bytes } => write!(f, "allocate {bytes}"),
            Self::Load { ty, address, offset, volatile } => {
                write!(f, "load {} {}", lower(ty), place(*address, *offset, *volatile))
            }
            Self::Store { ty, address, offset, value, volatile } => {
                write!(f, "store {} {}, {value}", lower(ty), place(*address, *offset, *volatile))
            }
            Self::CopyBytes { to, from, bytes } => write!(f, "copy [{to}], [{from}], {bytes}"),
            Self::FillBytes { to, byte, bytes } => write!(f, "fill [{to}], {byte}, {bytes}"),
            Self::Call { callee, arguments } => write!(f, "{callee}({})", list(arguments)),
        }
    }
}

impl Display for Terminator {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Jump(target) => write!(f, "jump {target}"),
            Self::Branch { condition, if_true, if_false } => {
                write!(f, "branch {condition}, {if_true}, {if_false}")
            }
            Self::Switch { value, cases, default } => {
                let cases = list(cases.iter().map(|(bits, target)| format!("{bits}: {target}")));
                write!(f, "switch {value} [{cases}], {default}")
            }
            Self::Return(Some(value)) => write!(f, "return {value}"),
            Self::Return(None) => f.write_str("return"),
            Self::Unreachable => f.write_str("unreachable"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let typed = |register: &Register| match self.registers.get(register.index()) {
            Some(ty) => format!("{register}: {ty}"),
            None => format!("{register}: ?"),
        };
        let kind = if self.kernel.is_some() { "kernel".into() } else { lower(self.side) };
        let result = self.result.map(|ty| format!(" -> {ty}")).unwrap_or_default();
        writeln!(f, "{kind} {}({}){result}", self.name, list(self.parameters.iter().map(typed)))?;
        for (index, slot) in self.slots.iter().enumerate() {
            writeln!(f, "  slot{index}: {} bytes, {}", slot.size, slot.name)?;
        }
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(f, "b{index}:")?;
            for instruction in &block.instructions {
                let result = instruction.result.map(|result| format!("{} = ", typed(&result)));
                writeln!(f, "  {}{}", result.unwrap_or_default(), instruction.operation)?;
            }
            writeln!(f, "  {}", block.terminator)?;
        }
        Ok(())
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (index, global) in self.globals.iter().enumerate() {
            writeln!(f, "global{index} = {} {}, {} bytes", lower(global.storage), global.name, global.size)?;
        }
        for (index, external) in self.externs.iter().enumerate() {
            writeln!(f, "extern{index} = {}({})", external.name, list(&external.parameters))?;
        }
        for (index, function) in self.functions.iter().enumerate() {
            write!(f, "\nfunction{index} = {function}")?;
        }
        Ok(())
    }
}
