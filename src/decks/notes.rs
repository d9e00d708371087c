//! A slide's notes, as brackets under the timeline's lanes.

use super::Decks;
use leptos::prelude::*;
use streamlanes_decks::Note;
use streamlanes_present::timeline::Window;

/// `plot` is where the lanes start and how wide they are, in pixels, and `spare` the room left under them.
pub fn notes(window: Signal<Window>, plot: Signal<(f64, f64)>, spare: Signal<f64>) -> AnyView {
    let decks = expect_context::<Decks>();
    let state = decks.documents.state;
    // They mark times of one run, so they go when that is changed.
    let notes = Memo::new(move |_| {
        let deck = decks.deck.get();
        let document = state.document.get();
        let edited = decks.edited.get().filter(|_| decks.is_pane_open.get());
        let runs = [edited, decks.shown.get()].into_iter().filter_map(|index| deck.slides.get(index?)?.run());
        let mut runs = runs.filter(|run| {
            run.document.content == document.content && run.document.settings == document.settings
        });
        runs.next().map(|run| run.notes.clone()).unwrap_or_default()
    });
    let bracket = move |Note { text, over }: Note| {
        let style = move || {
            let window = window.get();
            let [left, right] = [over.from, over.to]
                .map(|time| (100.0 * (time as f64 - window.from) / window.length()).clamp(0.0, 100.0));
            format!("left: {left}%; width: {}%", right - left)
        };
        let is_hidden = move || {
            let is_to_come = state.playhead.get().map_or(state.concealed.get(), |now| now <= over.from);
            is_to_come || window.with(|window| over.to as f64 <= window.from || over.from as f64 >= window.to)
        };
        view! { <li prop:style=style hidden=is_hidden><span>{text}</span></li> }
    };
    let style = move || {
        plot.with(|(left, width)| {
            format!("margin-left: {left}px; width: {width}px; bottom: {}px", spare.get())
        })
    };
    view! {
        <ul class="timeline-notes" aria-label="Notes" hidden=move || notes.read().is_empty() prop:style=style>
            {move || notes.get().into_iter().map(bracket).collect_view()}
        </ul>
    }
    .into_any()
}
