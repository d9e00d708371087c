//! Kernel definitions and launches.

use super::{Generator, helpers::Helper, steps::Span, writer::emit};
use crate::{Argument, Body, Duration, Kernel, Shape, Signature, Size, Step};

/// More dynamic shared memory than this must be asked for.
const PLAIN_SHARED_BYTES: u64 = 48 << 10;

/// Steps that agree on this launch the same kernel.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Definition<'a> {
    Timed { name: &'a str, reads: usize, writes: usize },
    Code(&'a str),
}

struct Call {
    kernel: String,
    /// The type and the value of each.
    arguments: Vec<(String, String)>,
    /// How many elements the first buffer has.
    elements: String,
}

impl<'a> Generator<'a> {
    pub(super) fn launch(
        &mut self,
        step: &'a Step,
        kernel: &'a Kernel,
        group: Option<&Step>,
        spans: &[Span],
        stream: &str,
    ) {
        let Call { kernel: name, arguments, elements } = match &kernel.body {
            Body::Timed { time, reads, .. } => self.timed_call(step, *time, reads.len(), group, spans),
            Body::Code { source, arguments } => {
                self.state_units(step);
                self.code_call(step, source.text(), arguments, group, spans)
            }
        };
        let (grid, block, shared) = self.dimensions(kernel.shape, &name, &elements);
        if let Shape::Grid { shared: Size(bytes), .. } = kernel.shape
            && bytes > PLAIN_SHARED_BYTES
        {
            emit!(
                self.work,
                "cudaFuncSetAttribute({name}, cudaFuncAttributeMaxDynamicSharedMemorySize, {shared});"
            );
        }
        if !kernel.cooperative {
            let values: Vec<String> = arguments.into_iter().map(|(_, value)| value).collect();
            return self
                .work
                .call(&format!("{name}<<<{grid}, {block}, {shared}, {stream}>>>({});", values.join(", ")));
        }
        self.work.open("");
        for (index, (type_name, value)) in arguments.iter().enumerate() {
            emit!(
                self.work,
                "{type_name}{}arg{index} = {value};",
                if type_name.ends_with('*') { "" } else { " " }
            );
        }
        let addresses: Vec<String> = (0..arguments.len()).map(|index| format!("&arg{index}")).collect();
        emit!(
            self.work,
            "void *args[] = {{{}}};",
            if addresses.is_empty() { "NULL".into() } else { addresses.join(", ") }
        );
        emit!(
            self.work,
            "CHECK(cudaLaunchCooperativeKernel((void *){name}, {grid}, {block}, args, {shared}, {stream}));"
        );
        self.work.close();
    }

    fn dimensions(&mut self, shape: Shape, kernel: &str, elements: &str) -> (String, String, String) {
        let threads = self.threads;
        let dim3 = |sides: [u32; 3]| match sides {
            [x, 1, 1] => x.to_string(),
            [x, y, 1] => format!("dim3({x}, {y})"),
            [x, y, z] => format!("dim3({x}, {y}, {z})"),
        };
        match shape {
            Shape::Share(percent) => {
                if self.helpers.insert(Helper::Share) {
                    emit!(self.setup, "cudaDeviceGetAttribute(&smCount, cudaDevAttrMultiProcessorCount, 0);");
                    emit!(
                        self.setup,
                        "cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, {kernel}, {threads}, 0);"
                    );
                }
                (format!("blocksFor({percent})"), threads.to_string(), "0".into())
            }
            Shape::PerElement => {
                (format!("({elements} + {}) / {threads}", threads - 1), threads.to_string(), "0".into())
            }
            Shape::Grid { grid, block, shared } => (dim3(grid), dim3(block), self.bytes(shared.0)),
        }
    }

    fn timed_call(
        &mut self,
        step: &'a Step,
        time: Duration,
        reads: usize,
        group: Option<&Step>,
        spans: &[Span],
    ) -> Call {
        if self.helpers.insert(Helper::Spin) {
            emit!(self.setup, "cudaDeviceGetAttribute(&clockKhz, cudaDevAttrClockRate, 0);");
        }
        let milliseconds = time.0 as f64 / 1e6;
        let length = match group.and_then(|group| self.loops.get(&group.id)) {
            _ if self.ideal_units => step.units.unwrap_or(1).to_string(),
            Some(names) => format!("{milliseconds:?} / {}", names.count),
            None => milliseconds.to_string(),
        };
        let mut arguments = vec![("long long".into(), format!("cyclesIn({length})"))];
        for Span { pointer, bytes } in spans {
            arguments.extend([("char *".into(), pointer.clone()), ("size_t".into(), bytes.clone())]);
        }
        let elements =
            spans.first().map(|span| format!("{} / sizeof(float)", span.bytes)).unwrap_or_default();
        Call { kernel: self.define_timed(&step.name, reads, spans.len() - reads), arguments, elements }
    }

    fn define_timed(&mut self, name: &'a str, reads: usize, writes: usize) -> String {
        let definition = Definition::Timed { name, reads, writes };
        if let Some(known) = self.defined.get(&definition) {
            return known.clone();
        }
        let kernel = self.names.suffixed(if name.is_empty() { "timed" } else { name }, "Kernel");
        let mut parameters = String::new();
        let mut body = String::new();
        for (count, stem, qualifier, access) in
            [(reads, "in", "const ", "READS"), (writes, "out", "", "WRITES")]
        {
            for number in 1..=count {
                let pointer = if count == 1 { stem.into() } else { format!("{stem}{number}") };
                parameters += &format!(", {qualifier}char *{pointer}, size_t {pointer}Bytes");
                body += &format!("    {access}({pointer}, {pointer}Bytes);\n");
                self.helpers.insert(Helper::Accesses);
            }
        }
        self.kernels.step = None;
        self.kernels.blank();
        emit!(
            self.kernels,
            "__global__ void {kernel}(long long cycles{parameters}) {{\n{body}    spinFor(cycles);\n}}"
        );
        self.defined.insert(definition, kernel.clone());
        kernel
    }

    fn code_call(
        &mut self,
        step: &Step,
        source: &'a str,
        given: &[Argument],
        group: Option<&Step>,
        spans: &[Span],
    ) -> Call {
        let signature =
            Signature::parse(source).expect("a kernel with no signature is a problem, and is left out");
        let element = signature.parameters.iter().find_map(|parameter| parameter.element()).unwrap_or("char");
        let elements = match spans.first() {
            Some(span) if element == "void" => span.bytes.clone(),
            Some(span) => format!("{} / sizeof({element})", span.bytes),
            None => String::new(),
        };
        let mut pointers = spans.iter().map(|span| span.pointer.as_str());
        let arguments = signature.parameters.iter().zip(given).map(|(parameter, argument)| {
            let type_name = &parameter.type_name;
            let value = match argument {
                Argument::Buffer(_) => match pointers.next().unwrap_or_default() {
                    sum if sum.contains(' ') => format!("({type_name})({sum})"),
                    name => format!("({type_name}){name}"),
                },
                Argument::Count => elements.clone(),
                Argument::Chunk => if group.and_then(Step::chunks).is_some() { "i" } else { "0" }.into(),
                Argument::Number(number) if type_name.ends_with("float") => format!("{number:?}f"),
                Argument::Number(number) if parameter.is_floating() => format!("{number:?}"),
                Argument::Number(number) => number.to_string(),
            };
            (
                if parameter.element().is_some() {
                    type_name
                } else {
                    type_name.trim_start_matches("const ")
                }
                .into(),
                value,
            )
        });
        let arguments = arguments.collect();
        Call { kernel: self.define_code(step, source, &signature.name), arguments, elements }
    }

    fn define_code(&mut self, step: &Step, source: &'a str, name: &str) -> String {
        if let Some(known) = self.defined.get(&Definition::Code(source)) {
            return known.clone();
        }
        self.kernels.blank();
        self.kernels.step = Some(step.id);
        let kernel = if self.names.unique(name) == name {
            self.kernels.lines(source.trim());
            name.into()
        } else {
            let space = self.names.unique("variant");
            emit!(self.kernels, "namespace {space} {{\n{}\n}}", source.trim());
            format!("{space}::{name}")
        };
        self.defined.insert(Definition::Code(source), kernel.clone());
        kernel
    }
}
