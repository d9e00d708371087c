//! A file that cannot be opened gets the cause.

use crate::{Kineto, read, recorded};
use flate2::{Compression, write::GzEncoder};
use std::io::Write;
use streamlanes_import::Error;

fn refusal(bytes: impl AsRef<[u8]>) -> Error {
    read(bytes.as_ref()).err().expect("a refusal")
}

#[test]
fn a_file_that_is_cut_off_anywhere_says_so() {
    let mut trace = Kineto::default();
    trace.kernel("work", 0, 7, (10, 100));
    let text = trace.text();
    let packed = recorded("graph_replay.json.gz");
    for end in 1..text.len() {
        assert_eq!(refusal(&text[..end]), Error::CutOff(end as u64));
    }
    for end in [5, 100, packed.len() / 2, packed.len() - 3] {
        assert_eq!(refusal(&packed[..end]), Error::CutOff(end as u64));
    }
}

#[test]
fn foreign_files_are_named() {
    assert_eq!(refusal(" \n"), Error::Empty);
    assert_eq!(refusal("name,age\nAda,36\n"), Error::Foreign);
    assert_eq!(refusal(b"\x89PNG\r\n"), Error::Foreign);
    assert_eq!(refusal(r#"{"nodes": [1, 2]}"#), Error::ForeignJson);
    assert_eq!(refusal("[[1, 2]]"), Error::ForeignJson);
    assert_eq!(refusal(r#"{"traceEvents": []}"#), Error::NoGpuWork);
    assert!(refusal("NVIDIA Tegra Profiler Report 1.").to_string().contains("nsys export --type sqlite"));
}

#[test]
fn damage_is_given_its_place() {
    let message = |text: &str| refusal(text).to_string();
    assert_eq!(message(r#"{"traceEvents": [{"ph" 1}]}"#), "it is not valid JSON at byte 23: expected `:`");
    let timeless = r#"{"traceEvents": [{"ph": "X", "cat": "kernel", "ts": 1, "dur": -5}]}"#;
    assert_eq!(message(timeless), r#"the event at byte 17 has no valid "ts" and "dur""#);
    assert_eq!(message("Start (ns),Duration (ns),Strm,Name\n1,soon,7,k\n"), "line 2 has no valid Duration");
    let mut packed = recorded("graph_replay.json.gz");
    let sum = packed.len() - 6;
    packed[sum] ^= 1;
    assert!(matches!(refusal(packed), Error::DamagedGzip(_)));
}

#[test]
fn a_gzip_bomb_is_refused_long_before_its_end() {
    let member = |bytes: &[u8]| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        packer.write_all(bytes).unwrap();
        packer.finish().unwrap()
    };
    let bomb = [member(br#"{"traceEvents": ["#), member(&[b' '; 1 << 20]).repeat(10_000)].concat();
    let mut unread = bomb.as_slice();
    let outcome = streamlanes_import::read(&mut unread, &mut streamlanes_import::NativeSqlite::default());
    assert_eq!(outcome.err(), Some(Error::GzipBomb));
    assert!(bomb.len() - unread.len() < 100_000);
}
