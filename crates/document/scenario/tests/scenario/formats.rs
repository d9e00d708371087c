use crate::{document, example, random};
use expect_test::expect;
use std::{fs, path::Path};
use streamlanes_model::SourceFile;
use streamlanes_scenario::{
    Content, Document, examples, file,
    link::{self, LinkError},
};

fn program(text: String) -> Document {
    Document {
        content: Content::Program(vec![SourceFile { name: "main.cu".into(), text }]),
        ..example("empty")
    }
}

fn assert_round_trip(document: &Document) {
    assert_eq!(file::read(&file::write(document)).as_ref(), Ok(document));
    assert_eq!(link::decode(&link::encode(document)).as_ref(), Ok(document));
}

#[test]
fn every_document_survives_a_file_and_a_link() {
    examples().iter().for_each(|example| assert_round_trip(&example.document));
    assert_round_trip(&program("int main() { /* ü \"\0\" \r\n */ }".into()));
    random::check(random::scenarios(), |scenario| assert_round_trip(&document(scenario, Default::default())));
}

/// The files in `tests/stored` stand for those that users keep. Add to them; never change one.
#[test]
fn stored_links_and_files_still_open_as_they_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    let read = |name: String| fs::read_to_string(folder.join(name)).unwrap();
    for name in ["v1-scenario", "v1-program", "v1-textbook"] {
        let text = read(format!("{name}.{}", file::EXTENSION));
        let document = file::read(&text).unwrap();
        assert_eq!(link::decode(&read(format!("{name}.link"))).as_ref(), Ok(&document));
        assert_eq!(document.scenario().map_or(Vec::new(), |scenario| scenario.problems()), []);
    }
}

#[test]
fn a_link_cut_anywhere_says_that_it_was_cut() {
    let whole = link::encode(&example("pipeline"));
    for length in 1..whole.len() {
        assert_eq!(link::decode(&whole[..length]), Err(LinkError::CutOff), "{length}");
    }
}

#[test]
fn a_changed_character_never_opens_as_something_else() {
    let original = example("fork-join");
    let whole = link::encode(&original);
    for index in whole.rfind('.').unwrap() + 1..whole.len() {
        let mut changed = whole.clone();
        changed.replace_range(index..=index, if &whole[index..=index] == "A" { "B" } else { "A" });
        let opened = link::decode(&changed);
        assert!(opened == Err(LinkError::Corrupt) || opened.as_ref() == Ok(&original), "{index}: {opened:?}");
    }
}

#[test]
fn links_open_as_mail_and_chat_deliver_them() {
    let document = example("graph");
    let fragment = link::encode(&document);
    let (start, end) = fragment.split_at(40);
    for link in [
        format!("https://example.org/a/#{fragment})."),
        format!("#{start}\r\n{end}"),
        format!("{start}%20{end}"),
    ] {
        assert_eq!(link::decode(&link).as_ref(), Ok(&document), "{link}");
    }
}

#[test]
fn other_links_are_told_apart() {
    assert_eq!(link::decode("#v2.whatever"), Err(LinkError::Newer));
    assert_eq!(link::decode("#v1.12.ÿÿÿÿÿÿÿÿÿÿÿÿ"), Err(LinkError::Corrupt));
    assert_eq!(link::decode("#viewer"), Err(LinkError::NotALink));
    assert_eq!(link::decode(""), Err(LinkError::NotALink));
    assert_eq!(link::decode(&link::encode(&program(" ".repeat(17 << 20)))), Err(LinkError::TooLarge));
}

#[test]
fn a_mistake_in_a_file_gets_its_field_and_line() {
    let good = include_str!("../../examples/pipeline.streamlanes.json");
    let mistakes = [
        ("\"384 MB\"", "\"lots\""),
        ("\"384 MB\"", "384"),
        ("\"pinned\"", "\"locked\""),
        ("\"count\"", "\"cuont\""),
        ("\"count\": 6", "\"count\": 0"),
        ("\"id\": 4", "\"id\": 3"),
        ("[1, 2, 3]", "[1, 7]"),
        ("\"writes\": [{\"buffer\": 2", "\"writes\": [{\"buffer\": 9"),
        ("\"settings\": {}", "\"settings\": {\"gpus\": 9}"),
        ("\"Stream 2\"},", "\"Stream 2\"}"),
        ("  }\n}", ""),
        ("\"streamlanes\": 1", "\"streamlanes\": 2, \"novelty\": true"),
        ("\"streamlanes\": 1,", ""),
        ("\"streamlanes\": 1", "\"streamlanes\": \"1\""),
        ("{", "\n// Week 3\n{"),
        ("  }\n}", "  }\n}}"),
    ];
    let messages = mistakes
        .map(|(right, wrong)| format!("{}\n", file::read(&good.replacen(right, wrong, 1)).unwrap_err()));
    expect![[r#"
        Line 12, scenario.buffers[0].size: “lots” is not a size such as 64 MB (B, KB, MB or GB).
        Line 12, scenario.buffers[0].size: invalid type: integer `384`, expected a size such as 64 MB (B, KB, MB or GB), in quotes.
        Line 12, scenario.buffers[0].memory: unknown variant `locked`, expected one of `pageable`, `pinned`, `mapped`, `managed`, `device`.
        Line 16, scenario.steps[0].do.chunks.cuont: unknown field `cuont`, expected one of `count`, `streams`, `device_buffers`, `order`, `steps`.
        Line 16, scenario.steps[0].do.chunks.count: 0 is not from 1 to 4096.
        Line 19, scenario.steps[0].do.chunks.steps[2].id: the id 3 is used twice.
        Line 16, scenario.steps[0].do.chunks.streams: no stream has the id 7.
        Line 18, scenario.steps[0].do.chunks.steps[1].do: no buffer has the id 9.
        Line 4, settings.gpus: 9 is not from 1 to 8.
        Line 9: expected `,` or `]`.
        Line 23: the file ends too early.
        This file was saved by a newer version of Streamlanes. Update Streamlanes to open it.
        This is not a Streamlanes file: it has no "streamlanes" field with a version number.
        Line 2, streamlanes: invalid type: string "1", expected a whole number that is not negative.
        Line 2: the file must start with `{`; JSON has no comments or other text.
        Line 23: trailing characters.
    "#]].assert_eq(&messages.concat());
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let open = r#"{"id": 1, "do": {"graph": {"launches": 1, "steps": ["#.repeat(5000);
    let text = format!(r#"{{"streamlanes": 1, "scenario": {{"steps": [{open}{}]}}}}"#, "]}}}".repeat(5000));
    assert!(file::read(&text).unwrap_err().to_string().contains("recursion limit"));
}
