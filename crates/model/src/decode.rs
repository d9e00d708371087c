//! Turns a saved file's bytes into text, whatever editor saved it.

/// What Windows-1252 has where Latin-1 has control codes, from 0x80 on.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Gives the text with `\n` line ends and no byte-order mark, and a note if the file was not UTF-8.
pub fn decode(bytes: &[u8]) -> (String, Option<&'static str>) {
    let (text, note) = match utf16_reader(bytes) {
        Some(read) => {
            let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| read([pair[0], pair[1]])).collect();
            (String::from_utf16_lossy(&units), Some("the file was read as UTF-16"))
        }
        None => match std::str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), None),
            Err(_) => (mixed(bytes), Some("the file is not valid UTF-8, so parts were read as Latin-1")),
        },
    };
    (text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"), note)
}

/// Without a byte-order mark, UTF-16 source shows by the zero in every other byte.
fn utf16_reader(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let pairs = || bytes.chunks_exact(2).take(256);
    let mostly_zero =
        |at: usize| pairs().filter(|pair| pair[at] == 0 && pair[1 - at] != 0).count() * 2 > pairs().count();
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ if mostly_zero(1) => Some(u16::from_le_bytes),
        _ if mostly_zero(0) => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Keeps what is valid UTF-8, as files are often pasted together from several sources.
fn mixed(bytes: &[u8]) -> String {
    let legacy = |&byte: &u8| WINDOWS_1252.chars().nth(usize::from(byte & 0x7f)).unwrap_or(byte.into());
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(legacy)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn marks_and_line_ends_need_no_note() {
        assert_eq!(decode(b"\xef\xbb\xbfa\r\nb\rc\n"), ("a\nb\nc\n".into(), None));
        assert_eq!(decode(b""), (String::new(), None));
    }

    #[test]
    fn utf16_is_read_in_either_order_with_or_without_a_mark() {
        for text in ["\u{feff}int é;\r\n", "int é;\r\n"] {
            for write in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<u8> = text.encode_utf16().flat_map(write).collect();
                assert_eq!(decode(&bytes), ("int é;\n".into(), Some("the file was read as UTF-16")));
            }
        }
    }

    #[test]
    fn legacy_bytes_may_sit_beside_utf8() {
        let (text, note) = decode(b"// caf\xe9 \x93x\x94 \xc3\xbc");
        assert_eq!(text, "// café “x” ü");
        assert!(note.is_some_and(|note| note.contains("Latin-1")));
    }
}
