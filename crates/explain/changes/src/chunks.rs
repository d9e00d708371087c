//! Cutting work into chunks, or into a better number of them.

use crate::proposals::{Change, change};
use crate::streams::pin;
use streamlanes_model::Settings;
use streamlanes_scenario::{Action, Chunks, Lane, Order, Scenario, StepId, StreamKind, Template, counted};

/// One for each of upload, kernel and download.
const STREAMS: usize = 3;

pub(crate) fn ideas(scenario: &Scenario, settings: &Settings) -> Vec<Change> {
    let Some(profile) = settings.profile().filter(|it| it.copy_engines > 0) else { return Vec::new() };
    let has_one_queue = profile.hardware_queues == 0 && profile.copy_engines == 1;
    let order = if has_one_queue { Order::BreadthFirst } else { Order::DepthFirst };
    let group = scenario.steps.iter().find_map(|step| Some((step.id, step.chunks()?)));
    let changes = match group {
        Some((id, chunks)) if chunks.streams.len() < STREAMS.min(chunks.count as usize) => {
            vec![change(scenario, |it| spread(it, id, chunks.count, order))]
        }
        // In ideal units a chunk lasts a whole unit however small it is.
        _ if settings.ideal_units => Vec::new(),
        Some((id, chunks)) => {
            let counts = [chunks.count / 4, chunks.count * 2, chunks.count * 4, chunks.count * 8];
            let recount = |count: u32| {
                change(scenario, |it| match chunks.streams.len() < STREAMS {
                    true => spread(it, id, count, order),
                    false => chunks_mut(it, id)
                        .map(|chunks| chunks.count = count)
                        .map(|()| format!("Use {}", counted(count, "chunk"))),
                })
            };
            counts.map(recount).into()
        }
        None => [4, 8, 16].map(|count| change(scenario, |it| split(it, count, order))).into(),
    };
    changes.into_iter().flatten().collect()
}

fn chunks_mut(scenario: &mut Scenario, id: StepId) -> Option<&mut Chunks> {
    match &mut scenario.step_mut(id)?.action {
        Action::Chunks(chunks) => Some(chunks),
        _ => None,
    }
}

fn spread(scenario: &mut Scenario, id: StepId, count: u32, order: Order) -> Option<String> {
    // Breadth first, a stream's second chunk would wait behind all of its first.
    let streams = if order == Order::BreadthFirst { count as usize } else { STREAMS.min(count as usize) };
    let created: Vec<_> = scenario.streams.iter().filter(|it| it.kind.is_created()).map(|it| it.id).collect();
    let first = created.first().copied().unwrap_or_else(|| scenario.add_stream(StreamKind::Blocking));
    let chunks = chunks_mut(scenario, id)?;
    chunks.count = count;
    chunks.order = order;
    chunks.streams = vec![first];
    let steps: Vec<StepId> = chunks.steps.iter().map(|step| step.id).collect();
    scenario.set_chunk_streams(id, streams);
    let verb = if pin(scenario, &steps).is_some() { "Pin, and use" } else { "Use" };
    Some(format!("{verb} {} in {}", counted(count, "chunk"), counted(streams as u32, "stream")))
}

/// Makes a chunk group of the first run of copies and kernels, if they are all of the GPU's work.
fn split(scenario: &mut Scenario, count: u32, order: Order) -> Option<String> {
    let is_work = |action: &Action| matches!(action, Action::Copy { .. } | Action::Kernel(_));
    let first = scenario.steps.iter().position(|step| is_work(&step.action))?;
    let steps = &scenario.steps[first..=scenario.steps.iter().rposition(|step| is_work(&step.action))?];
    let is_plain = |action: &Action| is_work(action) || matches!(action, Action::Synchronize { .. });
    let has_data = steps.iter().filter_map(|step| step.kernel()).all(|kernel| !kernel.regions().is_empty());
    if !steps.iter().all(|step| is_plain(&step.action)) || !has_data || scenario.gpus() > 1 {
        return None;
    }
    let (work, waits): (Vec<_>, Vec<_>) = steps.iter().partition(|step| is_work(&step.action));
    let [work, waits] = [work, waits].map(|steps| steps.iter().map(|step| step.id).collect::<Vec<_>>());
    scenario.remove_steps(&waits);
    let group = scenario.group(&work, Template::Chunks).ok()?;
    chunks_mut(scenario, group)?.steps.iter_mut().for_each(|step| step.lane = Lane::Chunk);
    spread(scenario, group, count, order)
}
