//! Causes, gaps, promised order and bounds, in ideal units.

use crate::{analyse, program};
use streamlanes_analysis::{Analysis, Item, Relation, Sentence, Track};
use streamlanes_model::{Engine, EngineKind, UNIT};

fn ideal(device: &str, body: &str) -> Analysis {
    analyse(&program(device, true, body)).0
}

fn told(analysis: &Analysis, story: &[Sentence]) -> String {
    story.iter().map(|sentence| sentence.text(&analysis.trace)).collect::<Vec<_>>().join(" ")
}

fn reasons(analysis: &Analysis, id: u32) -> Vec<&'static str> {
    analysis.chain(Item::Operation(id)).map(|link| link.reason).collect()
}

#[test]
fn an_event_is_followed_to_the_work_that_it_marks() {
    let body =
        "UP(0, s[0]); UP(1, s[1]); cudaEventRecord(e[0], s[1]); cudaStreamWaitEvent(s[2], e[0]); busy(s[2]);";
    let analysis = ideal("h100", body);
    assert_eq!(reasons(&analysis, 4), ["event", "engine busy"]);
    let story = told(&analysis, &analysis.story(Item::Operation(4)));
    assert!(story.contains("It waited 2 units for an event: Record e"), "{story}");
    assert!(story.contains("marks the end of Upload h"), "{story}");
    use Relation::{Follows, Itself, MayOverlap};
    assert_eq!(analysis.relations(1), [MayOverlap, Itself, Follows, Follows, Follows]);
}

#[test]
fn a_late_issue_leads_through_the_host_to_what_blocked_it() {
    let analysis =
        ideal("h100", "UP(0, s[0]); DOWN(3, s[2]); cudaStreamSynchronize(s[0]); usleep(2000); busy(s[1]);");
    assert_eq!(reasons(&analysis, 2), ["host busy", "host blocked", "waits for the GPU"]);
    assert_eq!(analysis.relations(2), [Relation::Precedes, Relation::MayOverlap, Relation::Itself]);

    let compute = Track::Engine(Engine { device: 0, kind: EngineKind::Compute });
    let story = told(&analysis, &analysis.gap_story(analysis.gap_at(compute, UNIT).unwrap()));
    assert!(story.starts_with("For 3 units its next operation, spin"), "{story}");
    assert!(
        story.contains("not issued yet. The host issued it at 3, after spending 2 units in Host work."),
        "{story}"
    );
    assert_eq!(analysis.gap_at(compute, 3 * UNIT + 1000), None);
    assert_eq!(analysis.critical_path().unwrap().between / UNIT, 2);
}

#[test]
fn a_stalled_queue_is_on_the_critical_path_but_not_in_the_bound() {
    let analysis = ideal("c1060", "EACH { UP(i, s[i]); busy(s[i]); DOWN(i, s[i]); }");
    let path = analysis.critical_path().unwrap();
    assert_eq!(path.links.len(), 11);
    assert_eq!(path.engines.iter().map(|(_, time)| time / UNIT).collect::<Vec<_>>(), [8, 4]);
    let bound = analysis.lower_bound().unwrap();
    assert_eq!((bound.time() / UNIT, bound.chain.length / UNIT), (8, 3));
}

#[test]
fn no_gpu_beats_the_lower_bound_and_every_chain_leads_back_in_time() {
    let body = "unsigned x = 7; for (int n = 0; n < 120; n++) { x = x * 1103515245 + 12345; int i = x >> 8 & 3, j = x >> 12 & 3;
        switch ((x >> 16) % 9) { case 0: UP(i, s[i]); break; case 1: DOWN(i, s[i]); break; case 2: cudaEventRecord(e[j], s[i]); break;
        case 3: cudaStreamWaitEvent(s[i], e[j]); break; case 4: if (!j) cudaStreamSynchronize(s[i]); break;
        case 5: if (!j) busy(0); break; default: busy(s[i], 0, 1 + 40 * j); } }";
    for device in ["g80", "c1060", "c2050", "k40m", "h100"] {
        let analysis = ideal(device, body);
        let (start, end) = analysis.trace.busy_span().unwrap();
        let bound = analysis.lower_bound().unwrap();
        assert!((1..end - start).contains(&bound.time()), "{device}: {bound:?}");
        let path = analysis.critical_path().unwrap();
        assert!(path.links.is_sorted_by(|a, b| a.time >= b.time), "{device}");
        assert!(path.between < UNIT, "{device}: {} ns are not explained", path.between);
    }
}
