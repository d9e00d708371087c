//! Computes operations on constants, and reads constants out of read-only variables.

use streamlanes_ir::*;

/// The bits of the result, if the operation is pure and `known` gives the bits of all its operands.
pub fn evaluate(
    operation: &Operation,
    result: Type,
    function: &Function,
    known: impl Fn(Operand) -> Option<u64>,
) -> Option<u64> {
    match *operation {
        Operation::Move(value) => known(value),
        Operation::Unary(operator, value) => {
            Some(eval::unary(operator, function.operand_type(value), result, known(value)?))
        }
        Operation::Binary(operator, left, right) => {
            eval::binary(operator, function.operand_type(left), known(left)?, known(right)?)
        }
        Operation::Call { callee: Callee::Intrinsic(intrinsic), ref arguments } => {
            let mut bits = [0; 3];
            for (bits, &argument) in bits.iter_mut().zip(arguments) {
                *bits = known(argument)?;
            }
            match intrinsic {
                Intrinsic::Math(math) => Some(eval::math(math, result, bits)),
                Intrinsic::Bits(kind) => Some(eval::bits(kind, result, bits[0], bits[1])),
                _ => None,
            }
        }
        _ => None,
    }
}

/// What a load from this place is certain to give.
pub fn read(global: &Global, offset: i64, ty: MemoryType) -> Option<Operation> {
    let start = u64::try_from(offset).ok()?;
    let end = start + u64::from(ty.size());
    if global.storage != Storage::ReadOnly || end > global.size {
        return None;
    }
    let mut overlapping =
        global.relocations.iter().filter(|found| found.offset < end && start < found.offset + 8);
    if let Some(&Relocation { offset, target, addend }) = overlapping.next() {
        return (offset == start && ty == MemoryType::I64 && addend == 0)
            .then_some(Operation::SymbolAddress(target));
    }
    let byte =
        |at: u64| usize::try_from(at).ok().and_then(|at| global.bytes.get(at)).map_or(0, |&byte| byte.into());
    let bits = (start..end).rev().fold(0, |bits: u64, at| bits << 8 | byte(at));
    Some(Operation::Move(Operand::Constant(ty.register_type(), eval::extend(ty, bits))))
}
