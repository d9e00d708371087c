//! A program's own kernels as steps, and the values that they start from.

use super::Rebuilder;
use crate::{Argument, Body, Contents, Kernel, Region, Shape, Signature, Size, Source};
use std::collections::{HashMap, HashSet};
use streamlanes_model::{BufferRange, Direction, Operation, OperationId, OperationKind};

/// What a trace does not say of a program's work.
#[derive(Default)]
pub struct Values {
    pub kernels: HashMap<OperationId, OwnKernel>,
    /// Some of the words that each copy and memset wrote, each with its number.
    pub written: HashMap<OperationId, Vec<(u64, u32)>>,
}

/// One launch of a kernel whose code can stand alone.
pub struct OwnKernel {
    pub source: String,
    pub arguments: Vec<Given>,
    pub dynamic_shared: u32,
}

pub enum Given {
    /// From there to the end of its buffer.
    Pointer(BufferRange),
    Number(f64),
}

impl Rebuilder<'_> {
    /// `None` if the builder cannot launch it.
    pub(super) fn own_kernel(&mut self, operation: &Operation, own: &OwnKernel) -> Option<Kernel> {
        let OperationKind::Kernel { grid, block, shared_bytes, .. } = operation.kind else { return None };
        let parameters = Signature::parse(&own.source).ok()?.parameters;
        let fits = |(parameter, given): (&crate::Parameter, &Given)| match given {
            Given::Pointer(_) => parameter.element().is_some(),
            Given::Number(number) => parameter.element().is_none() && number.is_finite(),
        };
        if parameters.len() != own.arguments.len() || !parameters.iter().zip(&own.arguments).all(fits) {
            return None;
        }
        let argument = |given: &Given| match *given {
            Given::Pointer(range) => Argument::Buffer(self.region(&reached(operation, range))),
            Given::Number(number) => Argument::Number(number),
        };
        let mut arguments: Vec<Argument> = own.arguments.iter().map(argument).collect();

        // A thread for each element follows the size of its buffer, as when the chunks change in number.
        let first = arguments
            .iter()
            .find_map(|it| if let Argument::Buffer(region) = it { Some(*region) } else { None });
        let element = parameters.iter().find_map(|parameter| parameter.element()).and_then(element_bytes);
        let count =
            first.zip(element).map(|(region, bytes): (Region, u64)| self.scenario.bytes_in(&region) / bytes);
        let is_covered = |&count: &u64| {
            grid == [count.div_ceil(block[0].into()) as u32, 1, 1]
                && block[1..] == [1, 1]
                && shared_bytes == 0
        };
        let counted = count.filter(is_covered).and_then(|count| {
            let mut places = (0..arguments.len()).filter(|&it| {
                arguments[it] == Argument::Number(count as f64) && !parameters[it].is_floating()
            });
            places.next().filter(|_| places.next().is_none() && count > u64::from(block[0]))
        });
        counted.iter().for_each(|&place| arguments[place] = Argument::Count);
        let shape = counted
            .map_or(Shape::Grid { grid, block, shared: Size(own.dynamic_shared.into()) }, |_| {
                Shape::PerElement
            });
        Some(Kernel {
            body: Body::Code { source: Source::Own(own.source.clone()), arguments },
            shape,
            cooperative: false,
        })
    }

    /// Fills each host buffer as its first upload suggests, and prints those that receive floats.
    pub(super) fn keep_values(&mut self) {
        let trace = self.trace;
        let takes_floats = |kernel: &Kernel| {
            let parameters = kernel
                .source()
                .and_then(|source| Signature::parse(source.text()).ok())
                .map(|it| it.parameters);
            parameters
                .is_some_and(|all| all.iter().filter_map(|it| it.element()).all(|element| element == "float"))
        };
        let are_floats = self.scenario.all_steps().filter_map(|step| step.kernel()).all(takes_floats);
        let mut seen = HashSet::new();
        for (id, operation) in (0..).zip(&trace.operations) {
            let (range, contents) = match (&operation.kind, operation.reads.first(), operation.writes.first())
            {
                (OperationKind::Copy { direction: Direction::Upload, .. }, Some(from), _) => {
                    (from, self.values.written.get(&id).and_then(|words| contents_like(words, from.offset)))
                }
                (OperationKind::Copy { direction: Direction::Download, .. }, _, Some(to)) => (to, None),
                _ => continue,
            };
            let Some(buffer) = self.buffers.get(&range.buffer).and_then(|&id| self.scenario.buffer_mut(id))
            else {
                continue;
            };
            if seen.insert(range.buffer) {
                buffer.contents = contents.unwrap_or_default();
            }
            buffer.print |= are_floats && operation.writes.contains(range);
        }
    }
}

/// From a pointer to the last byte that the kernel used of its buffer, if it used any after it.
fn reached(operation: &Operation, pointer: BufferRange) -> BufferRange {
    let used = operation.reads.iter().chain(&operation.writes).filter(|it| it.buffer == pointer.buffer);
    let end = used.map(|range| range.offset + range.bytes).filter(|&end| end > pointer.offset).max();
    BufferRange { bytes: end.map_or(pointer.bytes, |end| end - pointer.offset), ..pointer }
}

fn element_bytes(element: &str) -> Option<u64> {
    match element {
        "char" | "unsigned char" => Some(1),
        "float" | "int" | "unsigned" | "unsigned int" => Some(4),
        "double" | "long long" | "unsigned long long" | "size_t" => Some(8),
        _ => None,
    }
}

/// The fill that has these words, which are numbered from this offset on.
fn contents_like(words: &[(u64, u32)], offset: u64) -> Option<Contents> {
    let all_are = |value: &dyn Fn(u64) -> f32| {
        words.iter().all(|&(number, word)| word == value(offset / 4 + number).to_bits())
    };
    if all_are(&|_| 0.0) {
        Some(Contents::Zeros)
    } else if all_are(&|_| 1.0) {
        Some(Contents::Ones)
    } else {
        all_are(&|index| index as f32).then_some(Contents::Counting)
    }
}
