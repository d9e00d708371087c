//! Decks through files and links.

use streamlanes_decks::{
    Deck, DeckError, Lanes, Note, Pane, Rival, Run, Selection, Shows, Slide, Stretch,
    file::{self, FileError},
    link::{self, Link, LinkError, Source},
};
use streamlanes_lessons::Lesson;
use streamlanes_scenario::{self as scenario, examples};

fn every_kind_of_slide() -> Deck {
    let document = |index: usize| examples().swap_remove(index).document;
    let run = Run {
        compare: Some(Rival::Before(Box::new(document(2)))),
        panes: vec![Pane::Stage, Pane::Timeline],
        lanes: Lanes::Streams,
        zoom: Some(Stretch { from: 5, to: 900 }),
        selection: Some(Selection::Operation(3)),
        step: Some(4),
        notes: vec![Note { text: "fill".into(), over: Stretch { from: 0, to: 20 } }],
        ..Run::of(document(0))
    };
    let slide = |shows| Slide { title: "A “title”".into(), caption: "**Bold** <b>".into(), shows };
    let shows = [Shows::Text, Shows::Run(Box::new(run)), Shows::Lesson(Box::new(Lesson::about(document(3))))];
    Deck { title: "Streams".into(), slides: shows.map(slide).into() }
}

#[test]
fn a_deck_comes_back_whole_from_its_file_and_its_link() {
    let deck = every_kind_of_slide();
    let saved = format!("\u{feff}{}", file::write(&deck).replace('\n', "\r\n"));
    assert!(file::is_deck(&saved));
    assert_eq!(file::read(&saved), Ok(deck.clone()));
    let url = format!("https://example.org/#{}.", link::to_slide(&link::to_deck(&deck), 2));
    assert_eq!(link::decode(&url), Some(Ok(Link { source: Source::Whole(deck), slide: 2 })));
    assert_eq!(
        link::decode("deck%3Aevents"),
        Some(Ok(Link { source: Source::Shipped("events".into()), slide: 0 }))
    );
}

#[test]
fn other_documents_are_no_decks() {
    let mut document = examples().swap_remove(0).document;
    document.title = "\"streamlanes-deck\"".into();
    assert!(!file::is_deck(&scenario::file::write(&document)));
    assert_eq!(link::decode(&scenario::link::encode(&document)), None);
}

#[test]
fn a_damaged_deck_is_refused_with_its_cause() {
    let mut deck = every_kind_of_slide();
    let whole = link::to_deck(&deck);
    let text = file::write(&deck);
    let cut_off = LinkError::Damaged(scenario::link::LinkError::CutOff);
    assert_eq!(link::decode(&whole[..whole.len() - 9]), Some(Err(cut_off)));
    assert_eq!(file::read(&text.replacen(": 1", ": 2", 1)), Err(FileError::Newer));
    let misspelt = file::read(&text.replacen("caption", "captoin", 1)).unwrap_err().to_string();
    assert!(misspelt.contains("captoin") && misspelt.contains("line 7"), "{misspelt}");
    deck.slides[1].run_mut().unwrap().compare = Some(Rival::Device("h9".into()));
    assert_eq!(
        file::read(&file::write(&deck)),
        Err(DeckError::UnknownGpu { slide: 2, id: "h9".into() }.into())
    );
}

#[test]
fn a_long_deck_comes_in_parts_that_hold_every_slide_once() {
    let lectures = streamlanes_decks::lectures::shipped().unwrap();
    let deck =
        Deck { title: "Term".into(), slides: lectures.into_iter().flat_map(|it| it.deck.slides).collect() };
    let mut slides = Vec::new();
    for part in link::to_parts(&deck, 2900).unwrap() {
        assert!(part.fragment.len() <= 2900);
        assert_eq!(*part.slides.start(), slides.len() + 1);
        let Some(Ok(Link { source: Source::Whole(opened), .. })) = link::decode(&part.fragment) else {
            panic!("slides {:?} do not open", part.slides)
        };
        slides.extend(opened.slides);
    }
    assert_eq!(slides, deck.slides);
    assert_eq!(link::to_parts(&deck, 100), None);
}
