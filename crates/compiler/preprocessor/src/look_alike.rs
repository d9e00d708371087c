//! Characters that slides, PDFs and word processors put in the place of plain ones.

/// The kinds of reinterpretation. Each is noted once for each file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LookAlike {
    Space,
    Quote,
    Dash,
    Decrement,
    Symbol,
    Ligature,
    Fence,
}

impl LookAlike {
    pub fn note(self) -> &'static str {
        match self {
            Self::Space => "a non-breaking or invisible space was read as a plain one",
            Self::Fence => "a line that opens or closes a Markdown code block was skipped",
            Self::Quote => "curly quotes were read as straight ones",
            Self::Dash => "a dash was read as `-`",
            Self::Decrement => "a dash was read as `--`",
            Self::Symbol => "a typographic symbol was read as the operator it resembles",
            Self::Ligature => "a ligature or invisible character in a name was read as plain letters",
        }
    }
}

pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

pub(crate) fn is_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// The straight quote that `c` is or stands for.
pub(crate) fn quote(c: char) -> Option<char> {
    match c {
        '"' | '“' | '”' | '„' | '‟' | '″' | '＂' => Some('"'),
        '\'' | '‘' | '’' | '‚' | '‛' | '′' | '＇' => Some('\''),
        _ => None,
    }
}

/// The ASCII character that `c` stands for, or else `c`.
pub(crate) fn plain(c: char) -> char {
    match c {
        '×' | '∗' | '⋅' => '*',
        '÷' | '∕' => '/',
        'ˆ' => '^',
        '∼' | '˜' => '~',
        '\u{37e}' => ';',
        // The full-width forms of East Asian keyboards.
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        _ if is_dash(c) => '-',
        _ => c,
    }
}

/// The punctuator of several characters that `c` stands for.
pub(crate) fn punctuator(c: char) -> Option<&'static str> {
    Some(match c {
        '«' | '≪' => "<<",
        '»' | '≫' => ">>",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '→' => "->",
        '…' => "...",
        _ => return None,
    })
}

/// The letters that `c` stands for within a name.
pub(crate) fn letters(c: char) -> Option<&'static str> {
    Some(match c {
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        'ﬃ' => "ffi",
        'ﬄ' => "ffl",
        '\u{ad}' => "",
        _ => return None,
    })
}
