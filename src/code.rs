//! The Code pane: the builder's generated program, or the user's own files.

pub mod editor;
mod field;
pub mod problems;
mod tabs;

pub use field::field;

use crate::signals::SetIfNew;
use crate::{
    debugger::{self, Debugger},
    runner::Runner,
    state::{Highlight, State, use_state},
    storage::files,
    views::{self, Views},
    widgets::button,
};
use editor::Editor;
use leptos::{html, prelude::*, task::spawn_local};
use streamlanes_model::{SourceFile, SourceLocation};
use streamlanes_scenario::{Content, Document};

/// The file in the editor.
#[derive(Clone, Copy)]
struct OpenFile {
    state: State,
    /// The one last chosen, which may be gone.
    chosen: RwSignal<String>,
    name: Memo<String>,
    notation: crate::notation::Notation,
    debugger: Debugger,
}

impl OpenFile {
    fn new(state: State) -> Self {
        let chosen = state.per_document(String::new());
        let name = Memo::new(move |_| {
            let job = state.job.get();
            let chosen = chosen.get();
            let file = job.files.iter().find(|file| file.name == chosen).or(job.files.first());
            file.map(|file| file.name.clone()).unwrap_or_default()
        });
        Self { state, chosen, name, notation: expect_context(), debugger: expect_context() }
    }

    fn text(self) -> String {
        let job = self.state.job.get();
        let name = self.name.get();
        job.files.iter().find(|file| file.name == name).map(|file| file.text.clone()).unwrap_or_default()
    }

    /// Generated code opens just above the builder's first step, past the kernels and the set-up.
    fn top_line(self) -> u32 {
        let first_step =
            self.state.generated.get().and_then(|code| code.lines.iter().position(Option::is_some));
        first_step.map_or(1, |index| index.saturating_sub(1) as u32)
    }

    fn lines_among(self, places: &[SourceLocation]) -> Vec<u32> {
        let name = self.name.get();
        places.iter().filter(|place| place.file == name).map(|place| place.line).collect()
    }

    /// Acts on what the user did in the editor.
    fn handle(self, what: &str, text: String, line: u32) {
        let state = self.state;
        let name = self.name.get_untracked();
        let highlight = match line {
            0 => Highlight::None,
            line => Highlight::Lines(vec![SourceLocation { file: name.clone(), line }]),
        };
        match what {
            "hover" => state.hover.set_if_new(highlight),
            "select" => state.selection.set(highlight),
            "breakpoints" => self.debugger.set_breakpoints(&name, &text),
            "change" | "replace" if self.notation.take_from_editor(&text) => {}
            "change" => state.edit_merging(&name, |document| {
                if let Some(file) = file_mut(document, &name) {
                    file.text = text;
                }
            }),
            "replace" => {
                state.edit_anew(|document| _ = file_mut(document, &name).map(|file| file.text = text))
            }
            _ if state.locked.get_untracked() => state.say("This challenge is solved in the builder."),
            "type-in-generated" if self.notation.take_over_generated(&text) => {}
            "paste-over-generated" => {
                let file = SourceFile { name: "main.cu".into(), text };
                let settings = state.document.read_untracked().settings.clone();
                state.replace(files::program("Pasted program".into(), vec![file], &settings));
                state.say("Running the pasted program. Undo brings the scenario back.");
            }
            _ => state.say("The builder writes this code. To change it by hand, choose “Edit as a program”."),
        }
    }
}

fn file_mut<'a>(document: &'a mut Document, name: &str) -> Option<&'a mut SourceFile> {
    let Content::Program(files) = &mut document.content else { return None };
    files.iter_mut().find(|file| file.name == name)
}

/// The first line that differs, in each file of `after` that is new or changed.
fn changed_files(before: &Document, after: &Document) -> Vec<SourceLocation> {
    let (Content::Program(old), Content::Program(new)) = (&before.content, &after.content) else {
        return Vec::new();
    };
    let place = |file: &SourceFile| {
        let old_text = old.iter().find(|it| it.name == file.name).map_or("", |it| &it.text);
        let equal = file.text.lines().zip(old_text.lines()).take_while(|(new, old)| new == old).count();
        SourceLocation { file: file.name.clone(), line: equal as u32 + 1 }
    };
    new.iter().filter(|file| !old.contains(file)).map(place).collect()
}

#[component]
pub fn Code() -> impl IntoView {
    let state = use_state();
    let file = OpenFile::new(state);
    let generated = Memo::new(move |_| state.generated.read().is_some());
    let host = NodeRef::<html::Div>::new();
    let editor = RwSignal::new_local(None::<Editor>);
    let opening = expect_context::<Runner>().opening;
    let is_in_sight = expect_context::<crate::shell::Panes>().code;
    // The editor is fetched only once it is wanted.
    let ready = Memo::new(move |was_ready: Option<&bool>| {
        was_ready == Some(&true) || host.read().is_some() && !opening.get() && is_in_sight.get()
    });
    Effect::new(move || {
        let Some(host) = ready.get().then(|| host.get_untracked()).flatten() else { return };
        spawn_local(async move {
            if let Some(module) = editor::load(state).await {
                editor
                    .set(Some(module.editor(&host, move |what, text, line| file.handle(&what, text, line))));
            }
        });
    });
    keep_up_to_date(editor, file, generated);

    let take_over = move || {
        let job = state.job.get_untracked();
        state.convert(|document| {
            document.content = Content::Program(job.files.clone());
            document.settings = job.settings.clone();
        });
        state.say("The code is yours to edit. Undo brings the scenario back.");
    };
    let tools = move || match generated.get() {
        true if state.locked.get() => {
            view! { <span class="hint code-hint">"This is what runs."</span> }.into_any()
        }
        true => view! {
            <span class="hint code-hint">"This is what runs. Paste a program here to run that instead."</span>
            {button("quiet", "Edit as a program", take_over)}
        }
        .into_any(),
        false => tabs::tabs(file),
    };
    view! {
        <section class="pane code" aria-label="Code">
            <header class="pane-header"><h2>"Code"</h2>{tools}{debugger::start_button()}</header>
            {debugger::controls()}
            <div class="editor" node_ref=host />
            {debugger::variables()}
            {crate::presentation::listing(file.name)}
            {problems::problems(state)}
        </section>
    }
    .into_any()
}

fn keep_up_to_date(editor: RwSignal<Option<Editor>, LocalStorage>, file: OpenFile, generated: Memo<bool>) {
    let state = file.state;
    let at_playhead = views::host_lines(state);
    let host_lines = Memo::new(move |_| match file.debugger.stop() {
        Some(stop) => stop.lines.iter().take(1).cloned().collect(),
        None => at_playhead.get(),
    });
    // Each of the others calls this first, because effects run in no fixed order.
    let current = move || {
        let editor = editor.get()?;
        let key = format!("{} {}", state.opened.get(), file.name.get());
        editor.show(&key, &untrack(|| file.text()), generated.get(), untrack(|| file.top_line()));
        Some(editor)
    };
    Effect::new(move |_| {
        state.job.track();
        let lines = |places: Memo<Vec<SourceLocation>>| file.lines_among(&places.read());
        current()?.light(lines(state.hovered_lines), lines(state.selected_lines), lines(host_lines));
        Some(())
    });
    debugger::keep_marks_up_to_date(file.name, current);
    // The code follows the playhead only beside the other views that do, so that reading is not disturbed.
    let follows = expect_context::<Views>().open;
    Effect::new(move |_| {
        let line = *file.lines_among(&host_lines.read()).first().filter(|_| follows.get())?;
        untrack(current)?.reveal(line, 0);
        Some(())
    });
    Effect::new(move |_| {
        let name = file.name.get();
        let diagnostics = state.diagnostics.get();
        let here: Vec<_> = diagnostics.iter().filter(|it| it.file == name && it.line > 0).collect();
        current()?.underline(&serde_json::to_string(&here).ok()?);
        Some(())
    });
    Effect::new(move |_| {
        let (place, column) = state.reveal.get()?;
        file.chosen.set(place.file);
        untrack(current)?.reveal(place.line, column);
        Some(())
    });
    // Undo happens in sight. Within the open file, the editor sees to that.
    Effect::watch(
        move || state.undone.get(),
        move |before, _, _| {
            let open = file.name.get_untracked();
            let changes =
                before.iter().flat_map(|before| changed_files(before, &state.document.read_untracked()));
            let changes: Vec<_> = changes.collect();
            if let Some(first) = changes.first().filter(|_| changes.iter().all(|place| place.file != open)) {
                state.reveal.set(Some((first.clone(), 0)));
            }
        },
        false,
    );
    // A selection made elsewhere scrolls its line into view, in the open file if it has one there.
    Effect::new(move |_| {
        let lines = state.selected_lines.get();
        let name = file.name.get_untracked();
        let place = lines.iter().find(|place| place.file == name).or(lines.first())?;
        state.reveal.set(Some((place.clone(), 0)));
        Some(())
    });
}
