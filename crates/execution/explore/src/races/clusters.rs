//! Gathers the races that one wait would mend.

use super::detector::{Access, Detector, RaceGroup};
use super::report::locations;
use streamlanes_model::{Agent, SourceLocation, Trace};
use streamlanes_runtime::Run;

pub struct Cluster<'a> {
    /// The one whose access the wait has to come before is first.
    pub races: Vec<&'a RaceGroup>,
    /// `None` between host threads.
    pub wait: Option<Wait>,
}

/// It waits for the operation of one access, and comes before the other.
#[derive(Clone, Copy)]
pub struct Wait {
    pub after: Access,
    pub before: Access,
}

pub fn clusters<'a>(detector: &'a Detector, run: &Run, trace: &Trace) -> Vec<Cluster<'a>> {
    let mut clusters: Vec<Cluster> = Vec::new();
    let mut known: Vec<Vec<SourceLocation>> = Vec::new();
    for race in detector.races.iter().filter(|race| !race.is_deliberate) {
        let places: Vec<_> = race.accesses.iter().flat_map(|access| locations(access, run, trace)).collect();
        let places = SourceLocation::distinct(&places);
        if known.iter().any(|known| known.len() == places.len() && known.iter().all(|it| places.contains(it)))
        {
            continue;
        }
        known.push(places);
        let own = Wait::of(race);
        let shared =
            |(index, cluster): (usize, &Cluster)| Some((index, cluster.wait?.joined(own?, detector)?));
        match clusters.iter().enumerate().find_map(shared) {
            Some((index, wait)) => {
                let cluster = &mut clusters[index];
                let is_earlier = cluster.wait.replace(wait).is_some_and(|old| old.before != wait.before);
                cluster.races.insert(if is_earlier { 0 } else { cluster.races.len() }, race);
            }
            None => clusters.push(Cluster { races: vec![race], wait: own }),
        }
    }
    clusters
}

impl Wait {
    /// Only work that has been issued can be waited for.
    fn of(race: &RaceGroup) -> Option<Self> {
        let [first, second] = race.accesses;
        match (first.agent, second.agent) {
            (Agent::Operation(a), Agent::Operation(b)) if b < a => {
                Some(Self { after: second, before: first })
            }
            (Agent::Operation(_), _) => Some(Self { after: first, before: second }),
            (_, Agent::Operation(_)) => Some(Self { after: second, before: first }),
            _ => None,
        }
    }

    /// One wait that does the work of both.
    fn joined(self, other: Self, detector: &Detector) -> Option<Self> {
        let precedes = |a: Access, b: Access| {
            a.agent == b.agent && a.agent.operation().is_some() || detector.is_ordered(&a, &b)
        };
        let in_order = |a, b| if precedes(a, b) { Some([a, b]) } else { precedes(b, a).then_some([b, a]) };
        let [_, after] = in_order(self.after, other.after)?;
        let [before, _] = in_order(self.before, other.before)?;
        let is_issued = match (after.agent, before.agent) {
            (Agent::Operation(awaited), Agent::Operation(waiter)) => awaited < waiter,
            _ => !detector.is_ordered(&before, &after),
        };
        is_issued.then_some(Self { after, before })
    }
}
