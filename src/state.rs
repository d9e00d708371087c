//! What the panes share: the document, its run, and what the user is pointing at.

use crate::capture::Replay;
use crate::signals::SetIfNew;
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_analysis::{Assessment, Gap};
use streamlanes_model::{Diagnostic, Job, OperationId, SourceLocation, Time, Trace};
use streamlanes_scenario::{Content, Document, Generated, Scenario};

const UNDO_STEPS: usize = 200;
/// Like edits that follow each other within this time, as in typing, are undone together.
const MERGE_MILLISECONDS: f64 = 1000.0;

/// Something hovered or selected. Each pane names it in its own terms and reads the others'.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Highlight {
    #[default]
    None,
    /// From the builder or the code: everything that these lines issued.
    Lines(Vec<SourceLocation>),
    Operation(OperationId),
    /// Indexes [`Trace::host`].
    HostSpan(u32),
    Gap(Gap),
}

/// Tells apart the pieces of work that one run of Undo passes through. Each has a draft of its own.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct WorkId(u32);

type Versions = Vec<(Arc<Document>, WorkId)>;

#[derive(Default)]
struct History {
    undo: Versions,
    redo: Versions,
    /// The key and time of the last edit, if another may merge with it.
    merging: Option<(String, f64)>,
    work: WorkId,
    newest_work: WorkId,
}

#[derive(Clone, Copy)]
pub struct State {
    /// Changed only through [`Self::edit`] and its kin.
    pub document: ReadSignal<Arc<Document>>,
    set_document: WriteSignal<Arc<Document>>,
    history: RwSignal<History>,
    /// The document as it was before the last Undo or Redo, so that panes can show what that changed.
    pub undone: RwSignal<Option<Arc<Document>>>,
    /// Counts the documents opened or converted, so that panes can start afresh on each.
    pub opened: RwSignal<u32>,
    /// See [`Self::on_open`].
    resets: StoredValue<Vec<Callback<()>>>,
    /// While dragging: the scenario as a drop would leave it. It runs in place of the document's.
    pub preview: RwSignal<Option<Scenario>>,
    /// The code of the preview or the scenario, with its line map. `None` for a program.
    pub generated: Memo<Option<Arc<Generated>>>,
    /// While this is set, it is shown in the place of the document's run.
    pub capture: RwSignal<Option<Arc<Replay>>>,
    pub is_capture: Memo<bool>,
    /// What is running, or has run.
    pub job: Memo<Arc<Job>>,
    /// The newest trace. While a run is under way it may be partial, or the previous job's.
    pub trace: RwSignal<Option<Arc<Trace>>>,
    /// The generated code that the trace came from.
    pub traced_code: StoredValue<Option<Arc<Generated>>>,
    /// Of the trace, and set together with it.
    pub assessment: RwSignal<Arc<Assessment>>,
    pub diagnostics: RwSignal<Vec<Diagnostic>>,
    /// `None` when the whole run is shown.
    pub playhead: RwSignal<Option<Time>>,
    pub hover: RwSignal<Highlight>,
    pub selection: RwSignal<Highlight>,
    /// The hover as source lines, whichever pane it came from. Innermost call first.
    pub hovered_lines: Memo<Vec<SourceLocation>>,
    pub selected_lines: Memo<Vec<SourceLocation>>,
    pub presenting: RwSignal<bool>,
    /// The run's results are hidden, so that they can be predicted first.
    pub concealed: RwSignal<bool>,
    /// A challenge is open, so the GPU, the settings, sizes and lengths stay, and no repairs are offered.
    pub locked: RwSignal<bool>,
    pub notice: RwSignal<Option<Notice>>,
    /// Set to bring a line into view in the code pane, with the cursor at this column if not 0.
    pub reveal: RwSignal<Option<(SourceLocation, u32)>>,
}

/// A message under the top bar.
#[derive(Clone, PartialEq)]
pub enum Notice {
    /// Goes away by itself.
    Passing(String),
    /// Stays until dismissed.
    Error(String),
}

pub fn use_state() -> State {
    expect_context()
}

impl State {
    pub fn new(document: Document) -> Self {
        let (document, set_document) = signal(Arc::new(document));
        let preview = RwSignal::new(None::<Scenario>);
        let shown = Memo::new(move |_| match preview.get() {
            Some(scenario) => {
                Arc::new(Document { content: Content::Scenario(scenario), ..(*document.get()).clone() })
            }
            None => document.get(),
        });
        let capture = RwSignal::new(None);
        let is_capture = Memo::new(move |_| capture.read().is_some());
        let generated =
            Memo::new(move |_| shown.get().generate().filter(|_| !is_capture.get()).map(Arc::new));
        let trace = RwSignal::new(None);
        let hover = RwSignal::default();
        let selection = RwSignal::default();
        Self {
            document,
            set_document,
            history: RwSignal::default(),
            undone: RwSignal::default(),
            opened: RwSignal::new(0),
            resets: StoredValue::default(),
            preview,
            generated,
            capture,
            is_capture,
            job: Memo::new(move |_| {
                let shown = shown.get();
                Arc::new(generated.get().map_or_else(|| shown.job(), |code| code.job(&shown.settings)))
            }),
            trace,
            traced_code: StoredValue::default(),
            assessment: RwSignal::default(),
            diagnostics: RwSignal::default(),
            playhead: RwSignal::default(),
            hover,
            selection,
            hovered_lines: lines_of(hover, trace),
            selected_lines: lines_of(selection, trace),
            presenting: RwSignal::new(false),
            concealed: RwSignal::new(false),
            locked: RwSignal::new(false),
            notice: RwSignal::default(),
            reveal: RwSignal::default(),
        }
    }

    /// Changes the document as one step of undo, and ends any preview.
    pub fn edit(self, change: impl FnOnce(&mut Document)) {
        self.apply(None, change);
    }

    /// As [`Self::edit`], but edits with one `key` in quick succession are one step.
    pub fn edit_merging(self, key: &str, change: impl FnOnce(&mut Document)) {
        self.apply(Some(key), change);
    }

    /// An edit that leaves nothing of the work before it, which therefore keeps its draft.
    pub fn edit_anew(self, change: impl FnOnce(&mut Document)) {
        self.edit(change);
        self.history.update(|history| {
            history.newest_work.0 += 1;
            history.work = history.newest_work;
        });
    }

    pub fn work(self) -> WorkId {
        self.history.read_untracked().work
    }

    /// Starts on another document, with nothing to undo.
    pub fn open(self, document: Document) {
        self.replace(document);
        self.history.set(History::default());
    }

    /// Starts on another document, from which Undo leads back.
    pub fn replace(self, document: Document) {
        self.convert(|current| *current = document);
        self.resets.update_value(|resets| resets.retain(|reset| reset.try_run(()).is_some()));
    }

    /// Calls `reset` whenever another document is opened, for as long as the calling pane exists.
    /// It runs at once and not as an effect, so that whoever opens a document can then arrange its view.
    pub fn on_open(self, reset: impl Fn() + Send + Sync + 'static) {
        let reset = Callback::new(move |()| reset());
        self.resets.update_value(|resets| resets.push(reset));
    }

    /// A part of the view that belongs to one document: opening another gives it its `initial` value again.
    pub fn per_document<T: Clone + PartialEq + Send + Sync + 'static>(self, initial: T) -> RwSignal<T> {
        let signal = RwSignal::new(initial.clone());
        self.on_open(move || {
            signal.set_if_new(initial.clone());
        });
        signal
    }

    /// An edit that gives the same work another form, as when a scenario becomes a program.
    pub fn convert(self, change: impl FnOnce(&mut Document)) {
        self.edit_anew(change);
        self.hover.set(Highlight::None);
        self.selection.set(Highlight::None);
        self.opened.update(|count| *count += 1);
    }

    pub fn can_undo(self) -> bool {
        !self.history.read().undo.is_empty()
    }

    pub fn can_redo(self) -> bool {
        !self.history.read().redo.is_empty()
    }

    pub fn undo(self) {
        self.travel(|history| (&mut history.undo, &mut history.redo));
    }

    pub fn redo(self) {
        self.travel(|history| (&mut history.redo, &mut history.undo));
    }

    pub fn say(self, text: impl Into<String>) {
        self.notice.set(Some(Notice::Passing(text.into())));
    }

    pub fn complain(self, text: impl Into<String>) {
        self.notice.set(Some(Notice::Error(text.into())));
    }

    fn apply(self, key: Option<&str>, change: impl FnOnce(&mut Document)) {
        let before = self.document.get_untracked();
        let mut after = (*before).clone();
        change(&mut after);
        // A schedule names the operations of one program.
        if after.content != before.content && after.settings.schedule == before.settings.schedule {
            after.settings.schedule = None;
        }
        if self.preview.read_untracked().is_some() {
            self.preview.set(None);
        }
        if after == *before {
            return;
        }
        let now = js_sys::Date::now();
        self.history.update(|history| {
            let merges = history
                .merging
                .as_ref()
                .is_some_and(|(last, at)| Some(last.as_str()) == key && now - at < MERGE_MILLISECONDS);
            if !merges {
                history.undo.push((before, history.work));
            }
            if history.undo.len() > UNDO_STEPS {
                history.undo.remove(0);
            }
            history.redo.clear();
            history.merging = key.map(|key| (key.to_owned(), now));
        });
        self.set_document.set(Arc::new(after));
    }

    fn travel(self, stacks: fn(&mut History) -> (&mut Versions, &mut Versions)) {
        let left = self.document.get_untracked();
        let document = {
            let mut history = self.history.write();
            history.merging = None;
            let left_work = history.work;
            let (from, to) = stacks(&mut history);
            let Some((document, work)) = from.pop() else { return };
            to.push((left.clone(), left_work));
            history.work = work;
            document
        };
        self.preview.set(None);
        self.set_document.set(document);
        self.undone.set(Some(left));
    }
}

fn lines_of(
    highlight: RwSignal<Highlight>,
    trace: RwSignal<Option<Arc<Trace>>>,
) -> Memo<Vec<SourceLocation>> {
    let lines = move || {
        let stack = match highlight.get() {
            Highlight::None | Highlight::Gap(_) => return None,
            Highlight::Lines(lines) => return Some(lines),
            Highlight::Operation(id) => trace.get()?.operations.get(id as usize)?.stack,
            Highlight::HostSpan(index) => trace.get()?.host.get(index as usize)?.stack,
        };
        trace.get()?.stacks.get(stack as usize).cloned()
    };
    Memo::new(move |_| lines().unwrap_or_default())
}
