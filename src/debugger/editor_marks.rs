//! The breakpoints in the editor's gutter, and the values that it shows on hovering.

use super::Debugger;
use crate::code::editor::Editor;
use leptos::prelude::*;
use serde::Serialize;
use streamlanes_model::SourceLocation;

/// As `Hint` in web/debugging.ts.
#[derive(Serialize)]
struct Hint<'a> {
    name: &'a str,
    text: String,
    lines: Option<[u32; 2]>,
}

impl Debugger {
    /// Takes a file's lines as the editor lists them.
    pub fn set_breakpoints(self, file: &str, lines: &str) {
        let lines = lines.split(',').filter_map(|line| line.parse().ok());
        self.breakpoints.update(|breakpoints| {
            breakpoints.retain(|place| place.file != file);
            breakpoints.extend(lines.map(|line| SourceLocation { file: file.into(), line }));
        });
    }
}

/// `editor` gives it once it shows the file.
pub fn keep_marks_up_to_date(file: Memo<String>, editor: impl Fn() -> Option<Editor> + Copy + 'static) {
    let debugger = expect_context::<Debugger>();
    Effect::new(move |_| {
        let file = file.get();
        let breakpoints = debugger.breakpoints.get();
        editor()?.set_breakpoints(
            breakpoints.iter().filter(|place| place.file == file).map(|it| it.line).collect(),
        );
        Some(())
    });
    Effect::new(move |_| {
        let file = file.get();
        let stop = debugger.stop();
        let is_here =
            stop.as_ref().and_then(|stop| stop.lines.first()).is_some_and(|place| place.file == file);
        let variables =
            stop.iter().flat_map(|stop| &stop.variables).filter(|it| is_here || it.scope.is_none());
        let hints = variables.map(|variable| {
            let elements =
                variable.pointed_at.as_ref().map(|elements| format!("\n→ {elements}")).unwrap_or_default();
            let text = format!("{} = {}  ({}){elements}", variable.name, variable.value, variable.type_name);
            Hint { name: &variable.name, text, lines: variable.scope }
        });
        editor()?.set_hints(&serde_json::to_string(&hints.collect::<Vec<_>>()).ok()?);
        Some(())
    });
}
