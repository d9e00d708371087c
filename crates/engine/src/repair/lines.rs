//! How the lines of an edited program stand to those that it had.

use similar::{ChangeTag, DiffTag, TextDiff};
use streamlanes_changes::{DiffLine, Hunk, LineChange};
use streamlanes_model::{SourceFile, SourceLocation};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT: usize = 1;

/// The two lists have the same files in the same order, here and below.
pub fn hunks(old: &[SourceFile], new: &[SourceFile]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for (old, new) in old.iter().zip(new) {
        let diff = TextDiff::from_lines(&old.text, &new.text);
        for group in diff.grouped_ops(CONTEXT) {
            let lines = group.iter().flat_map(|step| diff.iter_changes(step)).map(|line| DiffLine {
                change: match line.tag() {
                    ChangeTag::Equal => LineChange::Kept,
                    ChangeTag::Delete => LineChange::Removed,
                    ChangeTag::Insert => LineChange::Added,
                },
                text: line.value().trim_end().into(),
            });
            let start =
                SourceLocation { file: old.name.clone(), line: group[0].old_range().start as u32 + 1 };
            hunks.push(Hunk { start, lines: lines.collect() });
        }
    }
    hunks
}

/// The lines that an edited one may have been: none if it is new.
pub fn before_edit(old: &[SourceFile], new: &[SourceFile], place: &SourceLocation) -> Vec<SourceLocation> {
    let Some((old, new)) = old.iter().zip(new).find(|(old, _)| old.name == place.file) else {
        return Vec::new();
    };
    let diff = TextDiff::from_lines(&old.text, &new.text);
    let index = place.line as usize - 1;
    let lines = match diff.ops().iter().map(|step| step.as_tag_tuple()).find(|step| step.2.contains(&index)) {
        Some((DiffTag::Equal, old, new)) => old.start + index - new.start..old.start + index - new.start + 1,
        Some((_, old, _)) => old,
        None => 0..0,
    };
    lines.map(|index| SourceLocation { file: place.file.clone(), line: index as u32 + 1 }).collect()
}
