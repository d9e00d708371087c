//! What bounds the selected kernel: a sentence, the lines that lose most, and its roofline.

use crate::state::State;
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_model::{KernelAccount, LineLoss, Roofline};
use streamlanes_present::kernel::{self, roofline};

/// The plot's left, top, width and height in the picture.
const PLOT: [f64; 4] = [36.0, 18.0, 250.0, 100.0];

pub fn section(state: State, account: &KernelAccount) -> AnyView {
    let losses = account.losses.iter().map(|loss| line(state, loss));
    let limits = account.limits.iter().map(|&(limit, share)| {
        let percent = format!("{:.0}%", 100.0 * share);
        let width = percent.clone();
        view! { <li><span>{kernel::limit(limit)}</span><span class="share"><i style:width=width></i></span><span>{percent}</span></li> }
    });
    view! {
        <section class="bound" aria-label="What bounds it">
            <h4>"What bounds it"</h4>
            <p>{kernel::bound(account)}</p>
            {losses.collect_view()}
            <ul class="limits" aria-label="The part of its time that each limit would take alone">{limits.collect_view()}</ul>
            <p><span class="hint">"Occupancy "</span>{kernel::occupancy(&account.occupancy)}"."</p>
            {chart(&account.roofline)}
        </section>
    }
    .into_any()
}

fn line(state: State, loss: &LineLoss) -> AnyView {
    let place = loss.place.clone();
    let link =
        button("link", format!("Line {}", place.line), move || state.reveal.set(Some((place.clone(), 1))));
    view! { <p class="loss">{link}" "{kernel::loss(loss)}</p> }.into_any()
}

fn chart(roofline: &Roofline) -> AnyView {
    let chart = roofline::chart(roofline);
    let [left, top, width, height] = PLOT;
    let at = |[x, y]: [f64; 2]| [left + x * width, top + (1.0 - y) * height];
    let text = |[x, y]: [f64; 2], anchor: &'static str, words: String| {
        view! { <text x=x y=y text-anchor=anchor>{words}</text> }.into_any()
    };
    let [start, ridge, end] = chart.roof.map(at);
    let [x, y] = at(chart.kernel);
    let bottom = top + height;
    let [across, up] = chart.marks;
    let [across_title, up_title] = chart.titles;
    let [slope, flat] = chart.roofs;
    let grid = (across.iter().map(|mark| format!("M{:.1} {top}v{height}", at([mark.0, 0.0])[0])))
        .chain(up.iter().map(|mark| format!("M{left} {:.1}h{width}", at([0.0, mark.0])[1])));
    let grid: String = grid.collect();
    let mut labels = vec![
        text([left + width, bottom + 27.0], "end", across_title),
        text([0.0, top - 7.0], "start", up_title),
        text([ridge[0] - 16.0, ridge[1] + 2.0], "end", slope),
        text([end[0] - 2.0, end[1] - 5.0], "end", flat),
    ];
    labels.extend(across.into_iter().map(|(x, mark)| text([at([x, 0.0])[0], bottom + 13.0], "middle", mark)));
    labels.extend(up.into_iter().map(|(y, mark)| text([left - 5.0, at([0.0, y])[1] + 3.5], "end", mark)));
    let roof = [start, ridge, end].map(|[x, y]| format!("{x:.1},{y:.1}")).join(" ");
    view! {
        <figure class="roofline">
            <svg viewBox="0 0 300 150" role="img" aria-label="Roofline">
                <path class="grid" d=grid />
                <polyline points=roof />
                {labels}
                <circle cx=x cy=y r="4.5" />
            </svg>
            <figcaption class="hint">{roofline::sentence(roofline)}"."</figcaption>
        </figure>
    }
    .into_any()
}
