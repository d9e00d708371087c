//! Joins continued lines, and maps offsets in the joined text back to lines and columns.

/// Source text without its backslash-newlines.
pub(crate) struct Joined {
    pub text: String,
    /// The offsets in `text` at which a line was joined to the next.
    joints: Vec<usize>,
}

impl Joined {
    pub fn new(source: &str) -> Self {
        let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut text = String::with_capacity(source.len());
        let mut joints = Vec::new();
        for line in source.split_inclusive('\n') {
            // Compilers forgive the blanks that editors leave after the backslash.
            match line.trim_end().strip_suffix('\\') {
                Some(start) => {
                    text.push_str(start);
                    joints.push(text.len());
                }
                None => text.push_str(line),
            }
        }
        Self { text, joints }
    }

    /// A stretch as it was before joining, which is what a raw string holds.
    pub fn original(&self, start: usize, end: usize) -> String {
        let first = self.joints.partition_point(|&joint| joint <= start);
        let mut text = String::new();
        let mut from = start;
        for &joint in self.joints[first..].iter().take_while(|&&joint| joint < end) {
            text.push_str(&self.text[from..joint]);
            text.push_str("\\\n");
            from = joint;
        }
        text + &self.text[from..end]
    }
}

/// Follows a reader through a [`Joined`] text; it only moves forward.
pub(crate) struct Position {
    offset: usize,
    joints_passed: usize,
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub const START: Self = Self { offset: 0, joints_passed: 0, line: 1, column: 1 };

    pub fn advance(&mut self, source: &Joined, to: usize) {
        while let Some(&joint) = source.joints.get(self.joints_passed).filter(|&&joint| joint <= to) {
            self.count(source, joint);
            self.joints_passed += 1;
            self.line += 1;
            self.column = 1;
        }
        self.count(source, to);
    }

    fn count(&mut self, source: &Joined, to: usize) {
        let bytes = source.text.as_bytes();
        while self.offset < to {
            match bytes[self.offset] {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                // The later bytes of a UTF-8 character.
                0x80..=0xbf => {}
                _ => self.column += 1,
            }
            self.offset += 1;
        }
    }
}
