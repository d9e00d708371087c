//! Fuses a product into the sum that uses it, as `nvcc` does in device code. The sum is then rounded once.

use crate::graph::Flow;
use crate::loops::{self, Loop};
use crate::query::{assign, assignment_counts, for_each_read, instructions};
use streamlanes_ir::BinaryOp::{Add, Multiply, Subtract};
use streamlanes_ir::UnaryOp::Negate;
use streamlanes_ir::*;

#[derive(Clone, Copy)]
struct Product {
    factors: [Operand; 2],
    is_negated: bool,
    /// How many loops lie around it.
    depth: u32,
}

pub fn has_products(function: &Function) -> bool {
    instructions(function).any(|instruction| factors(&instruction.operation, function).is_some())
}

/// The function must be in merge form. Products that nothing needs any more are left for the sweep.
pub fn contract(function: &mut Function, flow: &Flow) {
    let loops = loops::find(flow);
    let depths = loops::depths(flow, &loops);
    let products = find_products(function, flow, &depths, &needed_rounded(function, flow, &loops));
    for (index, &depth) in depths.iter().enumerate() {
        let mut output = Vec::new();
        for mut instruction in std::mem::take(&mut function.blocks[index].instructions) {
            if let Some((product, addend, subtracts)) = choose(&instruction.operation, &products, depth) {
                let mut signed = |value, negate| match negate {
                    true => negated(value, function, &mut output, instruction.location),
                    false => value,
                };
                let [left, right] = product.factors;
                let arguments = vec![left, signed(right, product.is_negated), signed(addend, subtracts)];
                instruction.operation =
                    Operation::Call { callee: Callee::Intrinsic(Intrinsic::Math(Math::Fma)), arguments };
            }
            output.push(instruction);
        }
        function.blocks[index].instructions = output;
    }
}

fn factors(operation: &Operation, function: &Function) -> Option<[Operand; 2]> {
    match *operation {
        Operation::Binary(Multiply, left, right) if function.operand_type(left).is_float() => {
            Some([left, right])
        }
        _ => None,
    }
}

/// By register: whether anything but a sum reads it. What a loop's test hands to its body counts too,
/// since `nvcc` moves the test to the end of the trip before.
fn needed_rounded(function: &Function, flow: &Flow, loops: &[Loop]) -> Vec<bool> {
    let mut test_of = vec![None; function.registers.len()];
    for index in loops.iter().flat_map(|found| found.exits(flow)) {
        let results = function.blocks[index].instructions.iter().filter_map(|instruction| instruction.result);
        results.for_each(|result| test_of[result.index()] = Some(index));
    }
    let mut is_needed = vec![false; test_of.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        for Instruction { operation, .. } in &block.instructions {
            let is_sum =
                matches!(operation, Operation::Binary(Add | Subtract, ..) | Operation::Unary(Negate, _));
            // Showing a product to a debugger must not change how it is summed.
            if let Operation::Call { callee: Callee::Intrinsic(Intrinsic::Effect(Effect::Show)), .. } =
                operation
            {
                continue;
            }
            for_each_read(operation, |read| {
                is_needed[read.index()] |= !is_sum || test_of[read.index()].is_some_and(|test| test != index);
            });
        }
    }
    is_needed
}

/// By register.
fn find_products(
    function: &Function,
    flow: &Flow,
    depths: &[u32],
    is_needed: &[bool],
) -> Vec<Option<Product>> {
    let counts = assignment_counts(function);
    let mut products: Vec<Option<Product>> = vec![None; counts.len()];
    for &index in &flow.order {
        for Instruction { result, operation, .. } in &function.blocks[index].instructions {
            let Some(result) = result.filter(|it| counts[it.index()] == 1 && !is_needed[it.index()]) else {
                continue;
            };
            products[result.index()] = match *operation {
                Operation::Unary(Negate, Operand::Register(value)) => products[value.index()]
                    .map(|product| Product { is_negated: !product.is_negated, ..product }),
                _ => factors(operation, function).map(|factors| Product {
                    factors,
                    is_negated: false,
                    depth: depths[index],
                }),
            };
        }
    }
    products
}

/// The product to fuse into a sum, the other term, and whether that is subtracted. Of two products, the first.
fn choose(
    operation: &Operation,
    products: &[Option<Product>],
    depth: u32,
) -> Option<(Product, Operand, bool)> {
    let Operation::Binary(operator @ (Add | Subtract), left, right) = *operation else { return None };
    let subtracts = operator == Subtract;
    let product = |term: Operand| products[term.register()?.index()].filter(|it| it.depth == depth);
    let second = |it: Product| (Product { is_negated: it.is_negated != subtracts, ..it }, left, false);
    product(left).map(|it| (it, right, subtracts)).or_else(|| product(right).map(second))
}

fn negated(
    value: Operand,
    function: &mut Function,
    output: &mut Vec<Instruction>,
    at: LocationId,
) -> Operand {
    if let Operand::Constant(ty, bits) = value {
        return Operand::Constant(ty, eval::unary(Negate, ty, ty, bits));
    }
    let result = function.add_register(function.operand_type(value));
    output.push(assign(result, Operation::Unary(Negate, value), at));
    Operand::Register(result)
}
