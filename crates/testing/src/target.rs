//! The kinds of input that come from outside, with real samples of each, and what must hold for any.

use std::path::Path;
use streamlanes_engine::{Check, Effort};
use streamlanes_lessons::{self as lessons, Answer, Course, Lesson, Work, link::Link};
use streamlanes_model::{Level, Settings, SourceFile};
use streamlanes_present::export::View;
use streamlanes_scenario::{Content, Document, Scenario, examples, file, link};

/// Enough for a small program to end, and little enough for many to be tried.
const FUEL: u64 = 2_000_000;
const PROGRAM_FOLDERS: [&str; 4] = [
    "tests/programs",
    "tests/findings",
    "tests/conformance/language",
    "crates/compiler/lang/tests/lang/programs",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Source,
    Link,
    File,
    Capture,
}

impl Target {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Source, Self::Link, Self::File, Self::Capture]
            .into_iter()
            .find(|it| format!("{it:?}").to_lowercase() == name)
    }

    /// Panics if these bytes make Streamlanes break a promise.
    pub fn check(self, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes).into_owned();
        match self {
            Self::Source => run(&program(text)),
            Self::Capture => crate::capture::check(bytes),
            Self::File => file::read(&text).iter().for_each(open),
            // No change to a link's own characters gets past its checksum, so its contents are changed too.
            Self::Link => match text.find('{').map(|start| text.split_at(start)) {
                Some((prefix, json)) => follow(&format!("{prefix}{}", link::pack(json))),
                None => follow(&text),
            },
        }
    }

    pub fn samples(self) -> Vec<String> {
        let course = Course::built_in().expect("the course");
        let lessons: Vec<Lesson> = course.chapters.into_iter().flat_map(|chapter| chapter.lessons).collect();
        let mut documents: Vec<Document> = examples().into_iter().map(|example| example.document).collect();
        let mut custom = documents[0].clone();
        custom.settings.custom = custom.settings.profile().map(Box::new);
        documents.push(custom);
        documents.extend(lessons.iter().map(|lesson| lesson.document.clone()));
        match self {
            Self::Source => {
                let files = documents.iter().flat_map(|document| document.job().files);
                files.map(|file| file.text).chain(test_programs()).collect()
            }
            Self::Capture => crate::capture::SAMPLES.map(String::from).into(),
            Self::File => documents.iter().map(file::write).collect(),
            Self::Link => {
                let work = Work::Document(documents[0].clone().into());
                let answer = lessons::link::to_answer(&Answer::new("Ada", &lessons[0], work));
                let links = documents.iter().take(12).map(link::encode).chain([answer]);
                let links = links.chain(lessons.iter().map(lessons::link::to_lesson));
                links.flat_map(|whole| [unpacked(&whole), whole]).collect()
            }
        }
    }
}

fn test_programs() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let entries = PROGRAM_FOLDERS.iter().flat_map(|folder| root.join(folder).read_dir().expect(folder));
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "cu" || ending == "cpp"));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).expect("a test program")).collect()
}

/// A link with its JSON in the place of its data.
fn unpacked(whole: &str) -> String {
    let (prefix, packed) = whole.split_at(whole.find('v').unwrap_or(0));
    format!("{prefix}{}", link::unpack(packed).expect("a link that was just made"))
}

fn program(text: String) -> Document {
    let content = Content::Program(vec![SourceFile { name: "main.cu".into(), text }]);
    Document { title: String::new(), settings: Settings::default(), content }
}

fn follow(text: &str) {
    for entry in lessons::class_list(text, &Lesson::about(program(String::new()))) {
        assert!((1..=text.split(['\n', '\r']).count()).contains(&entry.line));
    }
    match lessons::link::decode(text) {
        Some(Ok(Link::Lesson(lesson))) => {
            let html = lessons::markdown_to_html(&lesson.text);
            assert!(["<script", "<img", "href=\"javascript"].iter().all(|tag| !html.contains(tag)), "{html}");
            assert_eq!(lesson.requirements().is_empty(), lesson.goal().is_none());
            lesson.question().map(|question| question.form(lesson.time_unit()));
            open(&lesson.document);
        }
        Some(Ok(Link::Answer(Answer { work: Work::Document(document), .. }))) => open(&document),
        Some(_) => {}
        None => link::decode(text).iter().for_each(open),
    }
}

/// Whatever opens can be saved, shown and run.
fn open(document: &Document) {
    let saved = file::write(document);
    assert!(file::read(&saved).is_ok(), "{:?}\n{saved}", file::read(&saved));
    if let Some(table) = document.textbook() {
        return assert_eq!(table.schedule().outcomes.len(), table.tasks.len());
    }
    if let Some(scenario) = document.scenario() {
        for (step, group) in scenario.rows() {
            assert!(!scenario.label(step).is_empty());
            scenario.detail(step, group, document.settings.ideal_units);
        }
    }
    run(document);
}

/// A program is refused with a reason, or else gives a trace that can be explained and exported.
fn run(document: &Document) {
    let job = document.job();
    let mut search = match Check::new(&job, Effort::Automatic) {
        Ok(search) => search,
        Err(refusal) => return assert!(refusal.iter().any(|it| it.level == Level::Error), "{refusal:?}"),
    };
    if !search.step(FUEL) {
        search.stop("its fuel ran out");
    }
    let report = search.finish();
    let trace = report.trace();
    if let Ok(rebuilt) = Scenario::from_trace(trace) {
        assert_eq!(rebuilt.scenario.check(), Ok(()));
    }
    let view = View { title: document.title.clone(), ..View::default() };
    let svg = streamlanes_present::export::svg(trace, &view);
    assert!(
        roxmltree::Document::parse(&svg).is_ok_and(|it| !it.descendants().any(|it| it.has_tag_name("b")))
    );
    serde_json::from_str::<serde_json::Value>(&streamlanes_present::export::trace_json(trace, &view, ""))
        .expect("JSON");
    let text = streamlanes_present::export::text(trace, &view, 80);
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    assert!(report.entries().iter().all(|entry| !entry.statement.message.is_empty()));
}
