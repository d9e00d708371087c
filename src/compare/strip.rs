//! The other run, drawn under the timeline's lanes on their time axis and with their playhead.

use super::{Comparison, Rival};
use crate::widgets::{icon_button, icons};
use leptos::prelude::*;
use streamlanes_analysis::Split;
use streamlanes_model::{Ending, Trace};
use streamlanes_present::timeline::{Clock, Grouping, Item, Lane, LaneKind, Window, gpu_lanes, hues, words};

/// Bars narrower than one part in this many of the window are thinned out.
const RESOLUTION: f64 = 300.0;
const MOST_ROWS: usize = 16;

/// `window` is what the lanes above show; `plot` is the left edge and width of their bars, in pixels.
pub fn strip(window: Signal<Window>, grouping: Signal<Grouping>, plot: Signal<(f64, f64)>) -> AnyView {
    let comparison = expect_context::<Comparison>();
    let state = comparison.state;
    let lanes = move || {
        let (other, shift) = comparison.beside(&*state.trace.get()?)?;
        let mut lanes = gpu_lanes(&other, grouping.get(), &[]);
        lanes.retain(|lane| matches!(lane.kind, LaneKind::Engine(_) | LaneKind::Stream(_)));
        let titles = lanes.iter().map(|lane| view! { <span>{lane.title.clone()}</span> }).collect_view();
        let bars = move || {
            let Window { from, to } = window.get();
            lanes
                .iter()
                .map(|lane| bars(&other, lane, Window { from: from - shift, to: to - shift }))
                .collect_view()
        };
        let future = move || {
            let part = (state.playhead.get()? as f64 - window.get().from) / window.get().length();
            Some(view! { <i class="future" style:left=format!("{}%", part.clamp(0.0, 1.0) * 100.0) /> })
        };
        Some(view! {
            <div class="other-lanes" tabindex="0" role="group" aria-label="Lanes of the other run" style:grid-template-columns=move || format!("{}px {}px", plot.get().0, plot.get().1)>
                <div class="titles">{titles}</div>
                <div class="plot">{bars}{future}</div>
            </div>
        })
    };
    let shown = move |rival: Rival| {
        let title = rival.title();
        view! {
            <section class="comparison" aria-label="Comparison">
                <header>
                    <h3>{title}</h3>
                    <span role="status">{move || verdict(comparison)}</span>
                    {icon_button(icons::CLOSE, "Stop comparing", move || comparison.end())}
                </header>
                {move || causes(comparison).map(|text| view! { <p class="causes">{text}</p> })}
                {lanes}
            </section>
        }
    };
    (move || comparison.rival.get().filter(|_| !state.concealed.get()).map(shown)).into_any()
}

fn verdict(comparison: Comparison) -> String {
    let (own, other) = match (comparison.state.trace.get(), comparison.run.get()) {
        (_, Some(Err(reason))) => return reason,
        (Some(own), Some(Ok(other))) => (own, other),
        _ => return "Running…".into(),
    };
    if own.ideal_units != other.ideal_units {
        return "One run is in ideal units and the other is not, so they cannot share an axis.".into();
    }
    if own.unknown.total || other.unknown.total {
        return "The time of one run depends on values that were not computed.".into();
    }
    let [ours, theirs] = [&own, &other].map(|trace| trace.total());
    let length =
        format!("{}{}.", if other.estimated { "About " } else { "" }, Clock::new(&other).length(theirs));
    let times = |ratio: f64| words::decimal(ratio, 2);
    let remark = match theirs as f64 / ours as f64 {
        _ if other.ending != Ending::Exited(0) => words::ending(&other.ending).unwrap_or_default(),
        _ if own.ending != Ending::Exited(0) || ours == 0 || theirs == 0 => String::new(),
        ratio @ 1.005.. => format!("The run above is {}× as fast.", times(ratio)),
        ratio @ ..0.995 => format!("The run above takes {}× as long.", times(ratio.recip())),
        _ => "The run above takes as long.".into(),
    };
    format!("{length} {remark}")
}

/// From the run without the change to the run with it.
fn causes(comparison: Comparison) -> Option<String> {
    let own = comparison.state.trace.get()?;
    let (other, _) = comparison.beside(&own)?;
    let split = match comparison.rival.get()? {
        Rival::Changed(_) => Split::new(&own, &other),
        _ => Split::new(&other, &own),
    };
    Some(split?.words(Clock::new(&own)))
}

fn bars(trace: &Trace, lane: &Lane, window: Window) -> AnyView {
    let hues = hues(trace);
    let rows = &lane.rows[..lane.rows.len().min(MOST_ROWS)];
    let percent = |time: u64| ((time as f64 - window.from) / window.length()).clamp(0.0, 1.0) * 100.0;
    let height = 100.0 / rows.len() as f64;
    let bars = rows.iter().enumerate().flat_map(|(row, bars)| {
        bars.visible(window, window.length() / RESOLUTION).map(move |bar| (row, bar))
    });
    let bars = bars.filter_map(|(row, bar)| {
        let Item::Operation(id) = bar.item else { return None };
        let operation = &trace.operations[id as usize];
        let left = percent(bar.start);
        let right = percent(bar.end);
        let style = format!("left: {left}%; width: {}%; top: {}%; height: {height}%", right - left, row as f64 * height);
        let tip = format!("{}, {}", operation.label, Clock::new(trace).length(bar.end - bar.start));
        let label = (rows.len() == 1 && right - left > 3.0).then(|| operation.label.clone());
        Some(view! { <span class=format!("hue-{}", hues[operation.stream as usize]) prop:style=style title=tip>{label}</span> })
    });
    view! { <div>{bars.collect_view()}</div> }.into_any()
}
