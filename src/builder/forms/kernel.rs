//! A kernel's fields: what it runs, on which buffers, and in what shape.

use super::{Control, Form, in_action, named, region, whole_number};
use streamlanes_scenario::{
    Action, Argument, Body, Kernel, LibraryKernel, MemoryKind, Scenario, Shape, Signature, Size, Source,
    StepId, limits,
};

const FIRST_GRID: Shape = Shape::Grid { grid: [64, 1, 1], block: [256, 1, 1], shared: Size(0) };
/// Real code on more data than this takes the browser noticeable time.
const QUICK_BYTES: u64 = 16 << 20;

pub fn fields(form: &mut Form, scenario: &Scenario, id: StepId, kernel: &Kernel) {
    shape_fields(form, id, kernel);
    source_fields(form, id, kernel.source());
    match &kernel.body {
        Body::Timed { reads, .. } => access_fields(form, scenario, id, kernel, reads.len()),
        Body::Code { source, arguments } => {
            argument_fields(form, scenario, id, source, arguments);
            if kernel.regions().iter().any(|region| scenario.bytes_in(region) > QUICK_BYTES) {
                form.note("Real code computes every element. Buffers of a few MB keep it quick.");
            }
        }
    }
    let store = in_action!(id, Action::Kernel(kernel), |new| kernel.cooperative = new);
    form.check("Cooperative launch", kernel.cooperative, store);
}

fn source_fields(form: &mut Form, id: StepId, source: Option<&Source>) {
    let mut options = named([(None, "A length of time")]);
    options.extend(named(LibraryKernel::ALL.map(|kernel| (Some(Source::Library(kernel)), kernel.summary()))));
    let own = source.map_or(LibraryKernel::Scale.source(), Source::text);
    options.push((Some(Source::Own(own.into())), "My own code".into()));
    form.choice("Runs", source.cloned(), options, move |scenario: &mut Scenario, source| {
        scenario.set_kernel_source(id, source)
    });
    if let Some(source) = source {
        form.edit("Kernel code", source.text(), Control::Code, move |scenario, text| {
            scenario.set_kernel_source(id, Some(Source::Own(text.into())));
            Ok(())
        });
    }
}

pub fn shape_fields(form: &mut Form, id: StepId, kernel: &Kernel) {
    let shape = kernel.shape;
    let shares = [(100, "Whole GPU"), (50, "Half"), (33, "A third"), (25, "A quarter")];
    let mut options = named(shares.map(|(percent, name)| (Shape::Share(percent), name)));
    let is_other_share =
        matches!(shape, Shape::Share(percent) if shares.iter().all(|(named, _)| *named != percent));
    options.extend(named([
        (if is_other_share { shape } else { Shape::Share(10) }, "Other share"),
        (Shape::PerElement, "Per element"),
        (if matches!(shape, Shape::Grid { .. }) { shape } else { FIRST_GRID }, "Grid, block"),
    ]));
    form.choice("Takes", shape, options, in_action!(id, Action::Kernel(kernel), |new| kernel.shape = new))
        .half();
    match shape {
        Shape::Share(percent) if is_other_share => {
            let store = in_action!(id, Action::Kernel(kernel), |new| kernel.shape = Shape::Share(new));
            form.number("Percent of the GPU", percent, limits::SHARE, store);
        }
        Shape::Grid { grid, block, shared } => {
            let store =
                in_action!(id, Action::Kernel(Kernel { shape: Shape::Grid { grid, .. }, .. }), |new| *grid =
                    new);
            form.text("Blocks", print_sides(grid), parse_sides, store).half();
            let store =
                in_action!(id, Action::Kernel(Kernel { shape: Shape::Grid { block, .. }, .. }), |new| {
                    *block = new
                });
            form.text("Threads in a block", print_sides(block), parse_sides, store).half();
            let store =
                in_action!(id, Action::Kernel(Kernel { shape: Shape::Grid { shared, .. }, .. }), |new| {
                    *shared = new
                });
            form.text("Shared memory for each block", shared, str::parse, store);
        }
        _ => {}
    }
    if kernel.source().is_none() && !matches!(shape, Shape::Share(_)) {
        form.note("The length is each block's. Blocks that do not fit run in later waves.");
    }
}

fn print_sides(sides: [u32; 3]) -> String {
    let count = sides.iter().rposition(|side| *side != 1).unwrap_or(0) + 1;
    sides[..count].iter().map(u32::to_string).collect::<Vec<_>>().join(" × ")
}

fn parse_sides(text: &str) -> Result<[u32; 3], String> {
    let mut sides = [1; 3];
    for (index, part) in text.split(['×', 'x', 'X', '*']).enumerate() {
        *sides.get_mut(index).ok_or("Use at most three sides, as in 16 x 16 x 4.")? =
            whole_number(part, &limits::SIDE)?;
    }
    Ok(sides)
}

fn access_fields(form: &mut Form, scenario: &Scenario, id: StepId, kernel: &Kernel, reads: usize) {
    let regions = kernel.regions();
    for (verb, indices, is_read) in [("Reads", 0..reads, true), ("Writes", reads..regions.len(), false)] {
        for index in indices.clone() {
            region::fields(form, scenario, id, index, regions[index], verb);
        }
        let noun = if is_read { "read" } else { "write" };
        let change = move |scenario: &mut Scenario, buffer: Option<_>| {
            if let Some(Action::Kernel(Kernel { body: Body::Timed { reads, writes, .. }, .. })) =
                scenario.step_mut(id).map(|step| &mut step.action)
            {
                let list = if is_read { reads } else { writes };
                match buffer {
                    Some(buffer) => list.push(buffer),
                    None => _ = list.pop(),
                }
            }
        };
        let add = move |scenario: &mut Scenario| {
            let latest = scenario.buffers.iter().rfind(|buffer| !buffer.is_on_host()).map(|buffer| buffer.id);
            let buffer = latest.unwrap_or_else(|| scenario.new_buffer(MemoryKind::Device, 0));
            change(scenario, Some(buffer.into()));
        };
        form.part(verb, |form| {
            form.line_break();
            form.button(&format!("Add a {noun}"), add).half();
            if !indices.is_empty() {
                form.button(&format!("Drop a {noun}"), move |scenario| change(scenario, None)).half();
            }
        });
    }
}

fn argument_fields(
    form: &mut Form,
    scenario: &Scenario,
    id: StepId,
    source: &Source,
    arguments: &[Argument],
) {
    let parameters =
        Signature::parse(source.text()).map(|signature| signature.parameters).unwrap_or_default();
    let mut regions = 0..;
    for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
        let store =
            in_action!(id, Action::Kernel(Kernel { body: Body::Code { arguments, .. }, .. }), |new| {
                arguments.iter_mut().skip(index).take(1).for_each(|argument| *argument = new);
            });
        if let Argument::Buffer(region) = argument {
            region::fields(form, scenario, id, regions.next().unwrap_or(0), region, &parameter.name);
            continue;
        }
        form.part(format_args!("argument {index}"), |form| {
            let number = if let Argument::Number(number) = argument { Some(*number) } else { None };
            let options = named([
                (Argument::Count, "Element count"),
                (Argument::Chunk, "Chunk number"),
                (Argument::Number(number.unwrap_or(1.0)), "A number"),
            ]);
            form.line_break();
            form.choice(&parameter.name, *argument, options, store).half();
            if let Some(number) = number {
                form.text("Value", number, parse_number, store).half();
            }
        });
    }
}

fn parse_number(text: &str) -> Result<Argument, String> {
    let number = text.parse().ok().filter(|number: &f64| number.abs() < 1e15);
    number.map(Argument::Number).ok_or_else(|| format!("“{text}” is not a number such as 2 or 0.5."))
}
