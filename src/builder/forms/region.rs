//! Fields for the buffers and ranges that a step uses. A region is named by its index in
//! [`streamlanes_scenario::Action::regions`].

use super::{Form, Store, named};
use streamlanes_scenario::{BufferId, MemoryKind, Region, Scenario, Size, Step, StepId};

pub fn buffer_options(scenario: &Scenario) -> Vec<(BufferId, String)> {
    let gpus = scenario.gpus();
    scenario.buffers.iter().map(|buffer| (buffer.id, buffer.label(gpus))).collect()
}

pub fn positive_size(text: &str) -> Result<Size, String> {
    Some(text.parse()?).filter(|size: &Size| size.0 > 0).ok_or_else(|| "A size must be at least 1 B.".into())
}

fn in_region<T>(
    id: StepId,
    index: usize,
    change: impl Fn(&mut Region, T) + Send + Sync + 'static,
) -> impl Store<T> {
    move |scenario: &mut Scenario, value| {
        if let Some(region) =
            scenario.step_mut(id).and_then(|step| step.action.regions_mut().into_iter().nth(index))
        {
            change(region, value);
        }
    }
}

/// The size and the regions of a copy, memset or prefetch.
pub fn transfer(form: &mut Form, scenario: &Scenario, step: &Step, labels: &[&str]) {
    size_fields(form, scenario, step);
    for (index, (region, label)) in step.action.regions().into_iter().zip(labels).enumerate() {
        form.work(|form| fields(form, scenario, step.id, index, region, label));
    }
}

/// How much a copy, memset or prefetch moves, and in which kind of host memory.
pub fn size_fields(form: &mut Form, scenario: &Scenario, step: &Step) {
    let id = step.id;
    let extents = scenario.extents(&step.action);
    let label =
        if scenario.group_of(id).and_then(Step::chunks).is_some() { "Size, all chunks" } else { "Size" };
    let resize = move |scenario: &mut Scenario, size| scenario.resize_step(id, size);
    form.text(label, Size(extents[0].1), positive_size, resize).work().half();
    let mut buffers = extents.iter().filter_map(|(region, _)| scenario.buffer(region.buffer));
    if let Some(buffer) = buffers.find(|buffer| buffer.is_on_host()) {
        let kinds = [
            (MemoryKind::Pinned, "Pinned"),
            (MemoryKind::Pageable, "Pageable"),
            (MemoryKind::Mapped, "Mapped"),
        ];
        let host = buffer.id;
        let store = move |scenario: &mut Scenario, memory| scenario.set_memory(host, memory);
        form.choice("Host memory", buffer.memory, named(kinds), store).half();
    }
}

/// A buffer and the part of it that is used.
pub fn fields(form: &mut Form, scenario: &Scenario, id: StepId, index: usize, region: &Region, label: &str) {
    form.part(index, |form| {
        form.line_break();
        let choose = in_region(id, index, |region, buffer| *region = Region::from(buffer));
        form.choice(label, region.buffer, buffer_options(scenario), choose).half();
        let is_part = region.offset.0 > 0 || region.size.is_some();
        let whole = Size(scenario.bytes_in(region));
        let set_extent = in_region(id, index, move |region, (is_part, uncut): (bool, bool)| {
            (region.offset, region.size) =
                if is_part { (region.offset, Some(whole)) } else { (Size(0), None) };
            region.uncut = uncut;
        });
        let in_chunks = scenario.group_of(id).and_then(Step::chunks).is_some();
        let mut extents = named([((false, false), "All of it"), ((true, false), "A range")]);
        if in_chunks {
            extents = named([
                ((false, false), "All, in chunks"),
                ((true, false), "Range, in chunks"),
                ((false, true), "All, every time"),
                ((true, true), "Range, every time"),
            ]);
        }
        form.choice("Part", (is_part, in_chunks && region.uncut), extents, set_extent).half();
        if is_part {
            form.text(
                "Offset",
                region.offset,
                str::parse,
                in_region(id, index, |region, offset| region.offset = offset),
            )
            .half();
            form.text(
                "Range size",
                whole,
                positive_size,
                in_region(id, index, |region, size| region.size = Some(size)),
            )
            .half();
        }
    });
}
