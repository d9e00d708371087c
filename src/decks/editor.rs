//! The form for one slide: its words, its notes, and what it shows.

use super::{Decks, capture::stretch_of};
use crate::widgets::{button, icon_button, icons};
use leptos::prelude::*;
use streamlanes_decks::{Note, Slide, Stretch};
use streamlanes_model::UNIT;

/// The last slide that was deleted, and where it was.
pub type Deleted = RwSignal<Option<(usize, Slide)>>;

pub fn editor(decks: Decks, index: usize, deleted: Deleted) -> AnyView {
    let slide = Memo::new(move |_| decks.deck.read().slides.get(index).cloned().unwrap_or_default());
    let change = move |change: &dyn Fn(&mut Slide)| {
        decks.change(|deck| _ = deck.slides.get_mut(index).map(change), Some)
    };
    let retake = move || {
        let mut taken = decks.screen.capture();
        if let Some((run, old)) = taken.run_mut().zip(slide.read_untracked().run()) {
            run.notes.clone_from(&old.notes);
            run.document.title.clone_from(&old.document.title);
        }
        change(&|slide| slide.shows = taken.shows.clone());
        decks.go_to(index);
    };
    let delete = move || {
        deleted.set(Some((index, slide.get_untracked())));
        let moved = |other| (other != index).then(|| other - usize::from(other > index));
        decks.change(|deck| _ = deck.slides.remove(index), moved);
    };
    let set_title = move |event| {
        let title = event_target_value(&event);
        change(&|slide| slide.title.clone_from(&title));
    };
    let set_caption = move |event| {
        let caption = event_target_value(&event);
        change(&|slide| slide.caption.clone_from(&caption));
    };
    let has_run = Memo::new(move |_| slide.read().run().is_some());
    let is_hidden = move || slide.read().run().is_some_and(|run| run.hidden);
    let toggle_hidden = move |_| {
        change(&|slide| {
            if let Some(run) = slide.run_mut() {
                run.hidden = !run.hidden;
                run.step = None;
            }
        });
    };
    view! {
        <section class="slide-form" aria-label=format!("Slide {}", index + 1)>
            <label class="field"><span>"Heading"</span><input maxlength="100" prop:value=move || slide.read().title.clone() on:input=set_title /></label>
            <label class="field"><span>"Caption, in Markdown"</span><textarea rows="3" prop:value=move || slide.read().caption.clone() on:input=set_caption /></label>
            <label class="check" hidden=move || !has_run.get()>
                <input type="checkbox" prop:checked=is_hidden on:change=toggle_hidden />
                "Start with the run hidden, and step through it"
            </label>
            {move || has_run.get().then(|| notes(decks, index, slide))}
            <div class="buttons">
                {move || has_run.get().then(|| button("link", "Replace by what is on screen", retake))}
                {button("link danger", "Delete the slide", delete)}
            </div>
        </section>
    }
    .into_any()
}

fn notes(decks: Decks, index: usize, slide: Memo<Slide>) -> AnyView {
    let viewer = decks.screen.viewer;
    let change = move |change: &dyn Fn(&mut Vec<Note>)| {
        decks.change(
            |deck| _ = deck.slides.get_mut(index).and_then(Slide::run_mut).map(|run| change(&mut run.notes)),
            Some,
        );
    };
    let marked = move || {
        viewer.state.selection.track();
        let of_bar = || viewer.selected_bar().map(|bar| Stretch { from: bar.start, to: bar.end });
        let over = viewer.range.get().and_then(stretch_of).or_else(of_bar).filter(|it| it.to > it.from)?;
        let whole = |time: u64| (time + UNIT / 2) / UNIT * UNIT;
        let rounded = Stretch { from: whole(over.from), to: whole(over.to) };
        let is_ideal = viewer.state.document.read().settings.ideal_units;
        Some(if is_ideal && rounded.to > rounded.from { rounded } else { over })
    };
    let text = RwSignal::new(String::new());
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        if let Some(over) = untrack(marked).filter(|_| !text.read_untracked().trim().is_empty()) {
            change(&|notes| notes.push(Note { text: text.get_untracked().trim().into(), over }));
            text.set(String::new());
            viewer.range.set(None);
        }
    };
    let line = move |(place, note): (usize, Note)| {
        view! { <li>{note.text}{icon_button(icons::CLOSE, "Delete this note", move || change(&|notes| _ = notes.remove(place)))}</li> }
    };
    let lines =
        move || slide.read().run().map(|run| run.notes.iter().cloned().enumerate().map(line).collect_view());
    view! {
        <form class="note-form" on:submit=add>
            <label class="field"><span>"Note on the timeline"</span><input maxlength="40" placeholder="fill" bind:value=text /></label>
            <button disabled=move || marked().is_none() || text.read().trim().is_empty()>"Add note"</button>
        </form>
        <p class="hint" hidden=move || marked().is_some()>"For a note, select a bar, or drag across an empty part of the timeline."</p>
        <ul class="note-list">{lines}</ul>
    }
    .into_any()
}
