//! The changes worth simulating for each finding, the most modest first.

use crate::{Proposal, Purpose, chunks, issue_order, streams};
use streamlanes_analysis::{Advice, AdviceKind, Item};
use streamlanes_model::{Hazards, OperationId, Race, Trace};
use streamlanes_scenario::{Action, Document, Generated, Lane, Scenario, Step, StepId, StreamKind};

const MOST_RACES: usize = 8;

/// For a scenario, from the trace, advice and hazards of its own run. No two are alike.
pub fn proposals(document: &Document, trace: &Trace, advice: &[Advice], hazards: &Hazards) -> Vec<Proposal> {
    let all = Subject::new(document, trace).map(|subject| subject.proposals(advice, hazards));
    let mut distinct: Vec<Proposal> = Vec::new();
    for proposal in all.unwrap_or_default() {
        if distinct.iter().all(|it| it.purpose != proposal.purpose || it.document != proposal.document) {
            distinct.push(proposal);
        }
    }
    distinct
}

/// A scenario with its run.
struct Subject<'a> {
    document: &'a Document,
    scenario: &'a Scenario,
    generated: Generated,
    trace: &'a Trace,
}

/// A changed scenario, with the label of its button.
pub(crate) type Change = (String, Scenario);

/// `edit` gives the label, or `None` if it has nothing to do.
pub(crate) fn change(
    scenario: &Scenario,
    edit: impl FnOnce(&mut Scenario) -> Option<String>,
) -> Option<Change> {
    let mut changed = scenario.clone();
    let label = edit(&mut changed)?;
    let is_sound = changed.check().is_ok() && changed.problems().len() <= scenario.problems().len();
    (is_sound && changed != *scenario).then_some((label, changed))
}

/// "a", "a and b", or "5 buffers".
pub(crate) fn listed(names: &[String], plural: &str) -> String {
    match names {
        [only] => only.clone(),
        [first, second] if first != second => format!("{first} and {second}"),
        _ => format!("{} {plural}", names.len()),
    }
}

impl<'a> Subject<'a> {
    fn new(document: &'a Document, trace: &'a Trace) -> Option<Self> {
        Some(Self { document, scenario: document.scenario()?, generated: document.generate()?, trace })
    }

    fn proposals(&self, advice: &[Advice], hazards: &Hazards) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        for (index, hazard) in hazards.hazards.iter().enumerate().take(MOST_RACES) {
            let change = hazard.finding.race().and_then(|race| self.add_wait(race));
            proposals.extend(change.map(|change| self.proposal(Purpose::Hazard(index), change)));
        }
        for advice in advice {
            let purpose = Purpose::Advice(advice.kind);
            let changes = self.changes(advice).into_iter().flatten();
            proposals.extend(changes.map(|change| self.proposal(purpose, change)));
            if advice.kind == AdviceKind::FalseDependency {
                proposals.extend(self.more_queues(purpose));
            }
        }
        if proposals.is_empty() {
            let ideas = chunks::ideas(self.scenario, &self.document.settings);
            proposals.extend(ideas.into_iter().map(|change| self.proposal(Purpose::Speed, change)));
        }
        proposals
    }

    fn proposal(&self, purpose: Purpose, (label, scenario): Change) -> Proposal {
        let content = streamlanes_scenario::Content::Scenario(scenario);
        Proposal { purpose, label, document: Document { content, ..self.document.clone() } }
    }

    fn step_of(&self, item: Item) -> Option<StepId> {
        let stack = match item {
            Item::Operation(id) => self.trace.operations.get(id as usize)?.stack,
            Item::HostSpan(index) => self.trace.host.get(index as usize)?.stack,
            Item::Range(_) => return None,
        };
        self.generated.step_of(self.trace, stack)
    }

    fn changes(&self, advice: &Advice) -> Vec<Option<Change>> {
        let scenario = self.scenario;
        let blamed: Vec<StepId> = advice.culprits.iter().filter_map(|&item| self.step_of(item)).collect();
        let culprits: Vec<&Step> = scenario.all_steps().filter(|step| blamed.contains(&step.id)).collect();
        let ids = |steps: &[&Step]| steps.iter().map(|step| step.id).collect::<Vec<_>>();
        let unstreamed: Vec<&Step> =
            scenario.all_steps().filter(|it| streams::lacks_stream(scenario, it)).collect();
        let give_streams = |steps: &[&Step]| change(scenario, |it| streams::give_streams(it, &ids(steps)));
        match advice.kind {
            AdviceKind::PageableCopy => vec![change(scenario, |it| streams::pin(it, &ids(&culprits)))],
            AdviceKind::DefaultStream => {
                vec![give_streams(&culprits), give_streams(&unstreamed), change(scenario, make_non_blocking)]
            }
            AdviceKind::ImplicitSync => vec![change(scenario, |it| move_out_of_the_way(it, &culprits))],
            AdviceKind::EarlySync if culprits.iter().any(|step| streams::lacks_stream(scenario, step)) => {
                vec![give_streams(&unstreamed)]
            }
            AdviceKind::EarlySync => vec![change(scenario, |it| {
                // The generated program waits for everything before it ends.
                it.remove_steps(&ids(&culprits));
                Some("Wait once, at the end".into())
            })],
            AdviceKind::FalseDependency => issue_order::changes(scenario),
            AdviceKind::WaitBeforeRecord => vec![change(scenario, |it| {
                culprits.iter().try_for_each(|wait| it.connect(wait.awaited()?, wait.id).ok().map(drop))?;
                Some("Move the wait after its record".into())
            })],
            _ => Vec::new(),
        }
    }

    fn more_queues(&self, purpose: Purpose) -> Option<Proposal> {
        self.document.settings.profile().filter(|profile| profile.hardware_queues > 0)?;
        let mut document = self.document.clone();
        document.settings.set_variable("CUDA_DEVICE_MAX_CONNECTIONS", "32");
        Some(Proposal { purpose, label: "Use 32 hardware queues".into(), document })
    }

    fn add_wait(&self, race: &Race) -> Option<Change> {
        let mut operations: [OperationId; 2] =
            [race.accesses[0].agent.operation()?, race.accesses[1].agent.operation()?];
        operations.sort_unstable();
        let [from, to] = operations.map(|id| self.step_of(Item::Operation(id)));
        let name = |id| self.scenario.step(id).map(|step| self.scenario.label(step));
        let label = format!("Make {} wait for {}", name(to?)?, name(from?)?);
        change(self.scenario, |it| it.connect(from?, to?).ok().map(|_| label))
    }
}

fn make_non_blocking(scenario: &mut Scenario) -> Option<String> {
    let blocking = scenario.streams.iter_mut().filter(|stream| stream.kind == StreamKind::Blocking);
    blocking.for_each(|stream| stream.kind = StreamKind::NonBlocking);
    Some("Make the streams non-blocking".into())
}

/// A buffer that no step allocates or frees exists throughout; anything else goes to the top.
fn move_out_of_the_way(scenario: &mut Scenario, culprits: &[&Step]) -> Option<String> {
    let is_lifetime = |step: &Step| matches!(step.action, Action::Allocate { .. } | Action::Free { .. });
    let (lifetimes, others): (Vec<&Step>, Vec<&Step>) = culprits.iter().partition(|step| is_lifetime(step));
    let others: Vec<StepId> = others.iter().map(|step| step.id).collect();
    let top = scenario.spot_before(scenario.steps.first()?.id);
    scenario.move_steps(&others, top, 0);
    let buffers: Vec<_> = lifetimes.iter().flat_map(|step| step.action.buffers()).collect();
    let is_needless = |step: &&Step| {
        is_lifetime(step) && step.lane == Lane::Host && buffers.contains(&step.action.buffers()[0])
    };
    scenario.remove_steps(&scenario.all_steps().filter(is_needless).map(|step| step.id).collect::<Vec<_>>());
    Some(
        if lifetimes.is_empty() {
            "Issue it before the streams' work"
        } else {
            "Allocate first and free last"
        }
        .into(),
    )
}
