//! A deck as a PDF handout. Each slide's document is run again, in a worker of its own.

use super::{
    encoders::{Encoder, Encoding},
    pictures,
};
use crate::{lessons::markdown_to_html, side_runner::SideRunner};
use futures_channel::oneshot;
use leptos::{prelude::*, task::spawn_local};
use std::sync::Arc;
use streamlanes_decks::{Deck, Lanes, Pane, Rival, Run, Shows, Slide, Stretch};
use streamlanes_lessons::{Form, Lesson};
use streamlanes_model::Trace;
use streamlanes_present::{
    export::{
        self, Picture, View,
        film::Film,
        handout::{self, Sheet},
    },
    stage::Hardware,
    timeline::{Grouping, Window},
};
use streamlanes_scenario::{Content, Document, notation};
use wasm_bindgen::JsCast;
use web_sys::Element;

/// What in a caption starts a line of its own.
const BLOCKS: &str = "h3, p:not(li > p), li, tr, pre";

pub fn save(deck: Arc<Deck>, encoding: Encoding, runner: SideRunner) {
    let is_wanted = encoding.begin();
    spawn_local(async move {
        let mut sheets = Vec::new();
        for slide in &deck.slides {
            sheets.push(sheet(slide, runner).await);
            if !is_wanted() {
                return;
            }
        }
        runner.cancel();
        let pages = handout::pages(&deck.title, &sheets);
        encoding.save(Encoder::Pdf, &deck.title, vec![0.0; pages.len()], move |index| pages[index].clone());
    });
}

async fn sheet(slide: &Slide, runner: SideRunner) -> Sheet {
    let mut sheet = Sheet {
        title: slide.title.clone(),
        paragraphs: paragraphs(&slide.caption).await,
        ..Sheet::default()
    };
    match &slide.shows {
        Shows::Text => {}
        // A lesson is printed as a question, so without its run.
        Shows::Lesson(lesson) => {
            sheet.paragraphs.extend(task(lesson).await);
            sheet.code = source(&lesson.document);
        }
        Shows::Run(run) => {
            match picture(run, runner).await {
                Ok(picture) => sheet.picture = Some(picture),
                Err(reason) => sheet.paragraphs.push(format!("This slide has no picture. {reason}")),
            }
            if run.panes.iter().any(|pane| !matches!(pane, Pane::Timeline | Pane::Details)) {
                sheet.code = run.notation.clone().unwrap_or_else(|| source(&run.document));
            }
        }
    }
    sheet
}

async fn task(lesson: &Lesson) -> Vec<String> {
    let (prompt, items) = match lesson.question() {
        Some(question) => match question.form(lesson.time_unit()) {
            Form::Pick { choices: items, .. } | Form::Order { items } => (&question.prompt, items),
            Form::Number { .. } => (&question.prompt, Vec::new()),
        },
        None => (&lesson.text, lesson.requirements()),
    };
    let mut lines = paragraphs(prompt).await;
    lines.extend(('A'..).zip(items).map(|(letter, item)| format!("{letter}. {item}")));
    lines
}

fn source(document: &Document) -> String {
    match &document.content {
        Content::Scenario(scenario) => notation::write(scenario).text,
        Content::Program(files) => files.iter().map(|file| file.text.as_str()).collect::<Vec<_>>().join("\n"),
        Content::Textbook(table) => {
            let tasks = table.tasks.iter();
            tasks
                .map(|it| {
                    format!("{}: burst {}, arrival {}, stream {}\n", it.name, it.burst, it.arrival, it.stream)
                })
                .collect()
        }
    }
}

async fn picture(run: &Run, runner: SideRunner) -> Result<Picture, String> {
    let document = &run.document;
    if let Some(table) = document.textbook() {
        return Ok(pictures::chart("", table));
    }
    let trace = trace_of(document, runner).await?;
    let hardware = Hardware::new(&document.job().settings);
    // Before its first step and after its last the stage is empty, and the timeline says more.
    if run.panes.contains(&Pane::Stage) && run.step.is_some() {
        return Ok(Film::new("", Arc::new(trace), hardware).picture(run.step));
    }
    let window = |stretch: Stretch| Window::new(stretch.from, stretch.to);
    let view = View {
        title: format!("On {}", hardware.name),
        grouping: if run.lanes == Lanes::Streams { Grouping::Streams } else { Grouping::Engines },
        window: run.zoom.map(window),
        notes: run.notes.iter().map(|note| (window(note.over), note.text.clone())).collect(),
    };
    let (title, other) = match &run.compare {
        None => return Ok(export::timeline(&trace, &view)),
        Some(Rival::Before(before)) => ("Before".into(), trace_of(before, runner).await?),
        Some(Rival::Device(id)) => {
            let mut other = document.clone();
            other.settings.device.clone_from(id);
            other.settings.custom = None;
            other.settings.schedule = None;
            (format!("On {}", Hardware::new(&other.settings).name), trace_of(&other, runner).await?)
        }
    };
    if other.ideal_units != trace.ideal_units {
        return Ok(export::timeline(&trace, &view));
    }
    Ok(export::comparison(&trace, &view, &other, &title))
}

async fn trace_of(document: &Document, runner: SideRunner) -> Result<Trace, String> {
    let (sender, receiver) = oneshot::channel();
    runner.run(document.job(), move |outcome| _ = sender.send(outcome));
    receiver.await.unwrap_or_else(|_| Err("Its run was cancelled.".into()))
}

/// Markdown as plain lines.
async fn paragraphs(markdown: &str) -> Vec<String> {
    let html = markdown_to_html(markdown).await.ok().and_then(|html| html.as_string());
    html.and_then(|html| blocks(&html)).unwrap_or_else(|| markdown.lines().map(String::from).collect())
}

fn blocks(html: &str) -> Option<Vec<String>> {
    let holder = document().create_element("div").ok()?;
    holder.set_inner_html(html);
    let found = holder.query_selector_all(BLOCKS).ok()?;
    let mut lines = Vec::new();
    for block in (0..found.length()).filter_map(|index| found.get(index)?.dyn_into::<Element>().ok()) {
        let text = block.text_content().unwrap_or_default();
        match block.local_name().as_str() {
            "pre" => lines.extend(text.lines().map(String::from)),
            "tr" => {
                let cells = std::iter::successors(block.first_element_child(), Element::next_element_sibling);
                lines.push(cells.filter_map(|cell| cell.text_content()).collect::<Vec<_>>().join(" | "));
            }
            "li" => lines.push(format!("• {}", text.trim())),
            _ => lines.push(text),
        }
    }
    Some(lines)
}
