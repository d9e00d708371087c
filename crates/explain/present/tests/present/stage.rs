use crate::runs::{program, run, two_streams, variants_of_examples};
use std::sync::Arc;
use streamlanes_model::*;
use streamlanes_present::{
    drawing::{Palette, Rect},
    export::film::{Film, MOST_STEPS},
    stage::{Hardware, Place, Shot, Stage},
    steps::{Moment, Steps},
};

const SIZES: [(f64, f64); 3] = [(70.0, 33.0), (60.0, 22.0), (34.0, 40.0)];

fn staged(trace: Arc<Trace>, settings: &Settings, size: (f64, f64)) -> (Stage, Arc<Steps>) {
    let steps = Arc::new(Steps::new(&trace));
    (Stage::new(trace, steps.clone(), Hardware::new(settings), size), steps)
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|text| text.children().filter_map(|piece| piece.text()).collect()).collect()
}

fn overlap(a: Rect, b: Rect) -> bool {
    let a = a.inset(0.01, 0.01);
    let b = b.inset(0.01, 0.01);
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

#[test]
fn tokens_leave_their_lines_one_by_one_and_one_gets_stuck() {
    use Place::*;
    let (stage, steps) = staged(Arc::new(two_streams("c1060")), &Settings::default(), SIZES[0]);
    let places = |moment| stage.tokens(Shot::still(moment)).iter().map(|it| it.place).collect::<Vec<_>>();
    assert_eq!(places(Moment::OPENING), [Line; 4]);
    assert_eq!(places(steps.list[0].moment), [Queue, Line, Line, Line]);
    assert_eq!(places(steps.list[3].moment), [Queue; 4]);
    assert_eq!(places(steps.moment_at(UNIT)), [Engine, Queue, Stuck]);
    assert_eq!(places(steps.moment_at(4 * UNIT)), []);

    let (stage, steps) = staged(Arc::new(two_streams("h100")), &Settings::default(), SIZES[0]);
    assert_eq!(stage.tokens(Shot::still(steps.moment_at(UNIT)))[2].place, Engine);
}

#[test]
fn tokens_at_rest_are_on_the_stage_and_never_cover_each_other() {
    for ((document, trace), size) in
        variants_of_examples().iter().flat_map(|run| SIZES.map(|size| (run, size)))
    {
        let (stage, steps) = staged(trace.clone(), &document.settings, size);
        for step in &steps.list {
            let tokens = stage.tokens(Shot::still(step.moment));
            for (index, token) in tokens.iter().enumerate() {
                let rect = token.rect;
                let is_inside =
                    rect.x >= 0.0 && rect.y >= 0.0 && rect.right() <= size.0 && rect.bottom() <= size.1;
                assert!(
                    is_inside && rect.width > 0.0 && rect.height > 0.0,
                    "{} at {size:?}: {token:?}",
                    document.title
                );
                assert!(
                    !tokens[..index].iter().any(|it| overlap(it.rect, rect)),
                    "{} at {size:?}",
                    document.title
                );
            }
        }
    }
}

#[test]
fn tokens_move_without_a_jump_and_retrace_their_way_back() {
    const FRAMES: usize = 60;
    const LONGEST_MOVE: f64 = 4.0;
    let (stage, steps) = staged(Arc::new(two_streams("c1060")), &Settings::default(), SIZES[0]);
    for pair in steps.list.windows(2) {
        let from = pair[0].moment;
        let to = pair[1].moment;
        let mut before = stage.tokens(Shot::still(from));
        for frame in 1..=FRAMES {
            let tokens = stage.tokens(stage.shot(from, to, frame as f64 / FRAMES as f64));
            for token in &tokens {
                let earlier = before.iter().find(|it| it.operation == token.operation).unwrap().rect;
                assert!((earlier.x - token.rect.x).hypot(earlier.y - token.rect.y) < LONGEST_MOVE);
            }
            before = tokens;
        }
        assert_eq!(stage.shot(to, from, 0.25), stage.shot(from, to, 0.75));
    }
}

#[test]
fn the_stage_shows_nothing_of_what_is_still_to_come() {
    let at = |trace: Trace, step: usize| {
        let (stage, steps) = staged(Arc::new(trace), &Settings::default(), SIZES[0]);
        texts(&stage.svg(Shot::still(steps.list[step].moment), 20.0, &Palette::LIGHT, None))
    };
    let last = Steps::new(&two_streams("c1060")).list.len() - 1;
    assert!(at(two_streams("c1060"), last).contains(&"4".into()));
    assert!(!at(two_streams("c1060"), last - 1).contains(&"4".into()));
}

#[test]
fn staging_and_links_between_gpus_appear_only_where_they_are_used() {
    let shown = |body: &str| {
        let text = format!("int main() {{ static int h[64]; int *a, *b; cudaMalloc(&a, 256); {body} }}");
        let settings = Settings { gpus: 2, peer_link: PeerLink::Nvlink, ..Settings::default() };
        let (stage, _) = staged(Arc::new(run(&program(&text, settings.clone()))), &settings, SIZES[0]);
        let texts = texts(&stage.svg(Shot::still(Moment::OPENING), 20.0, &Palette::LIGHT, None));
        ["Staging", "NVLink"].map(|name| texts.contains(&name.into()))
    };
    assert_eq!(shown("cudaMemcpy(a, h, 256, cudaMemcpyHostToDevice);"), [true, false]);
    let peer = "cudaDeviceEnablePeerAccess(1, 0); cudaSetDevice(1); cudaDeviceEnablePeerAccess(0, 0);
        cudaMalloc(&b, 256); cudaMemcpyPeer(b, 1, a, 0, 256);";
    assert_eq!(shown(peer), [false, true]);
}

#[test]
fn a_film_tells_each_step_under_its_sentence_and_keeps_text_as_text() {
    let trace = Arc::new(two_streams("c1060"));
    let film = Film::new("<b> & \u{1}", trace.clone(), Hardware::new(&Settings::default()));
    let frames = film.frames(50.0);
    assert_eq!(texts(&film.svg(frames[0]))[0].trim(), "<b> &");
    let stills: Vec<_> = frames.iter().filter(|frame| frame.milliseconds > 50.0).collect();
    assert_eq!(stills.len(), film.steps().list.len() + 1);
    for (index, &&frame) in stills[1..].iter().enumerate() {
        assert!(
            texts(&film.svg(frame)).concat().starts_with(&film.steps().sentence(&trace, index).to_string())
        );
    }
}

#[test]
fn a_long_run_makes_a_short_film_that_reaches_its_end() {
    let text = "__global__ void k() {} int main() { for (int i = 0; i < 500; i++) k<<<1, 1>>>(); }";
    let film = Film::new("", Arc::new(run(&program(text, Settings::default()))), Hardware::default());
    let frames = film.frames(100.0);
    assert_eq!(frames.iter().filter(|frame| frame.milliseconds > 100.0).count(), MOST_STEPS + 1);
    assert_eq!(frames[frames.len() - 1].step, Some(film.steps().list.len() - 1));
}
