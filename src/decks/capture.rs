//! What is on screen as a slide, and a slide as what is on screen.

use crate::{
    compare::Comparison,
    lessons::Lessons,
    notation::Notation,
    runner::{Runner, Status},
    shell::Panes,
    stage::Position,
    state::Highlight,
    timeline::{Mode, Viewer},
    views::Views,
};
use leptos::prelude::*;
use streamlanes_decks::{Lanes, Pane, Run, Selection, Shows, Slide, Stretch};
use streamlanes_lessons::Lesson;
use streamlanes_model::SourceLocation;
use streamlanes_present::timeline::Window;

#[derive(Clone, Copy)]
pub struct Screen {
    pub viewer: Viewer,
    panes: Panes,
    views: Views,
    comparison: Comparison,
    lessons: Lessons,
    notation: Notation,
    /// A slide's zoom and selection, which have to wait for its run.
    awaited: RwSignal<Option<(Option<Stretch>, Option<Selection>)>>,
}

/// `None` for a window that lies wholly before the run.
pub fn stretch_of(window: Window) -> Option<Stretch> {
    Some(Stretch { from: window.from as u64, to: window.to as u64 }).filter(|it| it.to > it.from)
}

impl Screen {
    pub fn start() -> Self {
        let viewer = expect_context::<Viewer>();
        let runner = expect_context::<Runner>();
        let screen = Self {
            viewer,
            panes: expect_context(),
            views: expect_context(),
            comparison: expect_context(),
            lessons: expect_context(),
            notation: expect_context(),
            awaited: viewer.state.per_document(None),
        };
        Effect::new(move || {
            if screen.awaited.read().is_some() && runner.status.get() == Status::Finished {
                // By then the timeline has fitted the new run, or the status has turned out to be the last one's.
                request_animation_frame(move || {
                    if runner.status.get_untracked() == Status::Finished {
                        screen.zoom_and_select();
                    }
                });
            }
        });
        screen
    }

    pub fn capture(self) -> Slide {
        untrack(|| {
            let document = self.viewer.state.document.get();
            let shows = match self.lessons.open_lesson().filter(|lesson| lesson.document == *document) {
                Some(lesson) => Shows::Lesson(Box::new((*lesson).clone())),
                None => Shows::Run(Box::new(self.run())),
            };
            Slide { title: document.title.clone(), caption: String::new(), shows }
        })
    }

    fn run(self) -> Run {
        let viewer = self.viewer;
        let state = self.viewer.state;
        let panes = self.panes;
        let shown = [
            (Pane::Builder, panes.builder.get() && state.document.read().scenario().is_some()),
            (Pane::Notation, panes.shows_notation()),
            (Pane::Code, panes.shows_code()),
            (Pane::Stage, self.views.shows_stage()),
            (Pane::Timeline, panes.timeline.get()),
            (Pane::Details, panes.side.get()),
        ];
        let selection = match state.selection.get() {
            Highlight::Operation(id) => Some(Selection::Operation(id)),
            Highlight::HostSpan(index) => Some(Selection::HostSpan(index)),
            Highlight::Lines(lines) => {
                Some(Selection::Lines(lines.into_iter().map(|it| (it.file, it.line)).collect()))
            }
            _ => None,
        };
        let is_paused = state.playhead.read().is_some() && !viewer.playing.get();
        Run {
            document: (*state.document.get()).clone(),
            compare: self.comparison.stored(),
            panes: shown.into_iter().filter_map(|(pane, is_shown)| is_shown.then_some(pane)).collect(),
            lanes: match viewer.mode.get() {
                Mode::Engines => Lanes::Engines,
                Mode::Streams => Lanes::Streams,
                Mode::Table => Lanes::Table,
            },
            zoom: stretch_of(viewer.window.get()).filter(|_| !viewer.fitted.get()),
            selection,
            step: viewer.stepper.current.get().or_else(|| is_paused.then(|| viewer.stepper.latest())?),
            hidden: viewer.stepper.position() == Position::Before,
            notation: self.notation.written().filter(|_| panes.shows_notation()),
            notes: Vec::new(),
        }
    }

    /// Arranges the page for a slide whose document has just been opened.
    pub fn restore(self, slide: &Slide) {
        // Without its id, a lesson does not lead on to the course's next one.
        let lesson = if let Shows::Lesson(it) = &slide.shows {
            Some(Lesson { id: String::new(), ..(**it).clone() })
        } else {
            None
        };
        self.lessons.show(lesson);
        self.viewer.mode.set(Mode::Engines);
        self.panes.notation.set(false);
        if let Some(run) = slide.run() {
            self.restore_view(run);
        }
        self.cue(slide);
    }

    /// Goes to the step at which a slide opens. That differs between a lecture and a student's own pace.
    pub fn cue(self, slide: &Slide) {
        let presenting = self.viewer.state.presenting.get_untracked();
        let position = match &slide.shows {
            Shows::Run(run) if let Some(step) = run.step => Position::Step(step),
            Shows::Run(run) if run.hidden && presenting => Position::Before,
            Shows::Run(run) if run.hidden => Position::Step(0),
            Shows::Lesson(lesson) if presenting || lesson.question().is_some() => Position::Before,
            _ => Position::After,
        };
        self.viewer.stepper.open_at(position);
    }

    pub fn arrange_panes(self, run: &Run) {
        let panes = self.panes;
        let shows = |pane| run.panes.contains(&pane);
        panes.builder.set(shows(Pane::Builder) || shows(Pane::Stage));
        panes.code.set(shows(Pane::Code) || shows(Pane::Notation));
        panes.notation.set(shows(Pane::Notation));
        panes.side.set(shows(Pane::Details));
        panes.timeline.set(shows(Pane::Timeline));
    }

    fn restore_view(self, run: &Run) {
        self.arrange_panes(run);
        self.views.show_stage(run.panes.contains(&Pane::Stage));
        self.viewer.mode.set(match run.lanes {
            Lanes::Engines => Mode::Engines,
            Lanes::Streams => Mode::Streams,
            Lanes::Table => Mode::Table,
        });
        run.compare.iter().for_each(|rival| self.comparison.restore(rival));
        run.notation.iter().for_each(|text| self.notation.recall(text));
        self.awaited.set(Some((run.zoom, run.selection.clone())));
    }

    fn zoom_and_select(self) {
        let Some((zoom, selection)) = self.awaited.get_untracked() else { return };
        self.awaited.set(None);
        let viewer = self.viewer;
        let state = self.viewer.state;
        let Some(trace) = state.trace.get_untracked() else { return };
        // A link can hold any number.
        match selection {
            Some(Selection::Operation(id)) if (id as usize) < trace.operations.len() => {
                state.selection.set(Highlight::Operation(id))
            }
            Some(Selection::HostSpan(index)) if (index as usize) < trace.host.len() => {
                state.selection.set(Highlight::HostSpan(index))
            }
            Some(Selection::Lines(lines)) => {
                state.selection.set(Highlight::Lines(
                    lines.into_iter().map(|(file, line)| SourceLocation { file, line }).collect(),
                ));
            }
            _ => {}
        }
        zoom.iter().for_each(|zoom| viewer.move_to(Window::new(zoom.from, zoom.to)));
    }

    pub fn reset_panes(self) {
        self.panes.reset();
    }
}
