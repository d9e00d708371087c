//! Dragging, by pointer events so that mouse, touch and pen are alike.
//!
//! The place of a drop depends only on the pointer and the stored scenario, never on the preview
//! that the board shows, so that the board cannot flicker between two arrangements.

use super::{card::symbol, editor::Editor, press::Press};
use leptos::prelude::*;
use streamlanes_scenario::{Lane, Scenario, Spot, StepId, Template};

/// The board scrolls while a drag is within this many pixels of its edge.
const SCROLL_MARGIN: f64 = 24.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    Palette(Template),
    Card(StepId),
    /// The dot on a card, from which a wait is drawn.
    Dot(StepId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Place { spot: Spot, column: usize },
    Card(StepId),
    Bin,
}

#[derive(Clone, PartialEq)]
pub struct Drag {
    pub grip: Grip,
    /// The steps that move, or the one that the preview has added.
    pub steps: Vec<StepId>,
    pub target: Option<Target>,
    /// Why a drop on the target would do nothing.
    refusal: Option<String>,
    origin: (f64, f64),
    origin_column: usize,
    /// How many rows of the moving steps lie above the one that is held.
    rows_above: usize,
}

impl Drag {
    /// Whether the board shows the preview. Drawing a wait or removing leaves the cards where they are.
    pub fn rearranges(&self) -> bool {
        matches!(self.target, Some(Target::Place { .. }))
    }

    /// Does what a drop would, and returns the steps to select.
    fn apply(&self, scenario: &mut Scenario, target: Target) -> Result<Vec<StepId>, String> {
        match (self.grip, target) {
            (Grip::Palette(template), Target::Place { spot, column }) => {
                let column = scenario.lanes().get(column).copied().unwrap_or(Lane::Host);
                return Ok(vec![scenario.add(template, spot, column)]);
            }
            (Grip::Card(held), Target::Place { spot, column }) => {
                let lanes = scenario.lanes();
                let step = scenario.step(held).ok_or("That step is gone.")?;
                let own = lanes.iter().position(|lane| *lane == scenario.column_of(held)).unwrap_or(0);
                // A group's bar spans every column, so only the pointer's travel says where it goes.
                let from = if step.is_group() { self.origin_column } else { own };
                let stays = step.lane == Lane::Chunk
                    && lanes.get(column).is_some_and(|l| scenario.lane_at(*l, spot) == Lane::Chunk);
                scenario.move_steps(
                    &self.steps,
                    spot,
                    if stays { 0 } else { column as isize - from as isize },
                );
            }
            (Grip::Dot(from), Target::Card(to)) => return Ok(vec![scenario.connect(from, to)?]),
            _ => scenario.remove_steps(&self.steps),
        }
        Ok(self.steps.clone())
    }
}

pub fn cancel(editor: Editor) {
    if editor.press.read_untracked().is_some() {
        editor.press.set(None);
    }
    if editor.drag.read_untracked().is_some() {
        editor.drag.set(None);
        editor.state.preview.set(None);
    }
}

pub fn travel(editor: Editor, press: Press, at: (f64, f64)) {
    editor.pointer.set(at);
    if editor.drag.read_untracked().is_none() {
        editor.hover(None);
        editor.drag.set(Some(begin(editor, press)));
        keep_scrolling(editor);
    }
    aim(editor);
}

fn begin(editor: Editor, press: Press) -> Drag {
    let mut steps = Vec::new();
    let mut rows_above = 0;
    if let Grip::Card(held) = press.grip {
        let scenario = editor.scenario.get_untracked();
        let selected = editor.selected.get_untracked();
        steps = scenario.outermost(&if selected.contains(&held) { selected } else { vec![held] });
        let above = steps.iter().take_while(|id| **id != held).filter_map(|id| scenario.step(*id));
        rows_above = above.map(|step| if step.is_group() { step.children().len() + 2 } else { 1 }).sum();
    }
    let origin_column = cell_at(editor, press.at).map_or(0, |(_, column)| column);
    Drag { grip: press.grip, steps, target: None, refusal: None, origin: press.at, origin_column, rows_above }
}

fn contains(element: &web_sys::Element, (x, y): (f64, f64)) -> bool {
    let area = element.get_bounding_client_rect();
    (area.left()..area.right()).contains(&x) && (area.top()..area.bottom()).contains(&y)
}

/// The nearest row and column, if the point is on the board.
fn cell_at(editor: Editor, at: (f64, f64)) -> Option<(usize, usize)> {
    editor.scroller.get_untracked().filter(|scroller| contains(scroller, at))?;
    let sheet = editor.sheet.get_untracked()?.get_bounding_client_rect();
    let columns = editor.layout.read_untracked().columns.len();
    let column = ((at.0 - sheet.left()) / sheet.width() * columns as f64) as usize;
    Some((((at.1 - sheet.top()) / super::board::row_height(editor)) as usize, column.min(columns - 1)))
}

fn target_at(editor: Editor, drag: &Drag, at: (f64, f64)) -> Option<Target> {
    let cell = cell_at(editor, at);
    let moving: &[StepId] = match drag.grip {
        Grip::Dot(from) => {
            let step = *editor.layout.read_untracked().rows.get(cell?.0)?;
            return step.filter(|step| *step != from).map(Target::Card);
        }
        Grip::Card(_) if editor.palette.get_untracked().is_some_and(|bin| contains(&bin, at)) => {
            return Some(Target::Bin);
        }
        Grip::Card(_) => &drag.steps,
        Grip::Palette(_) if let Some((spot, lane)) = editor.timeline.place_at(at) => {
            let column = editor.scenario.read_untracked().lanes().iter().position(|it| *it == lane)?;
            return Some(Target::Place { spot, column });
        }
        Grip::Palette(_) => &[],
    };
    let (row, column) = cell?;
    let spots = editor.scenario.read_untracked().spots(moving);
    Some(Target::Place { spot: *spots.get(row.saturating_sub(drag.rows_above)).or(spots.last())?, column })
}

/// Previews a drop at the pointer, if that has come to a new target.
fn aim(editor: Editor) {
    let Some(mut drag) = editor.drag.get_untracked() else { return };
    let target = target_at(editor, &drag, editor.pointer.get_untracked());
    if target == drag.target {
        return;
    }
    let mut scenario = (*editor.scenario.get_untracked()).clone();
    let outcome = target.map(|target| drag.apply(&mut scenario, target));
    drag.target = target;
    drag.refusal = outcome.clone().and_then(Result::err);
    let steps = outcome.and_then(Result::ok).filter(|_| scenario.check().is_ok());
    editor.runner.hurry(|| editor.state.preview.set(steps.is_some().then_some(scenario)));
    if let Grip::Palette(_) = drag.grip {
        drag.steps = steps.unwrap_or_default();
    }
    editor.drag.set(Some(drag));
}

fn keep_scrolling(editor: Editor) {
    request_animation_frame(move || {
        let is_dragging = editor.drag.try_with_untracked(Option::is_some).unwrap_or(false);
        let Some(scroller) = editor.scroller.try_get_untracked().flatten().filter(|_| is_dragging) else {
            return;
        };
        let at = editor.pointer.get_untracked();
        let area = scroller.get_bounding_client_rect();
        let pull = |at: f64, low: f64, high: f64| {
            (at - at.clamp(low + SCROLL_MARGIN, (high - SCROLL_MARGIN).max(low + SCROLL_MARGIN))) / 3.0
        };
        let across = pull(at.0, area.left(), area.right());
        let down = pull(at.1, area.top() + SCROLL_MARGIN, area.bottom());
        if contains(&scroller, at) && (across, down) != (0.0, 0.0) {
            scroller.scroll_by_with_x_and_y(across, down);
            aim(editor);
        }
        keep_scrolling(editor);
    });
}

pub fn release(editor: Editor) {
    let drag = editor.drag.get_untracked();
    cancel(editor);
    let Some(drag) = drag else { return };
    match (drag.grip, drag.target) {
        (_, None) => {}
        (_, Some(Target::Bin)) => {
            editor.select(drag.steps);
            editor.remove();
        }
        (Grip::Card(_), Some(target)) => editor.change("Moved", |scenario, _| drag.apply(scenario, target)),
        (_, Some(target)) => editor.change("Added", |scenario, _| drag.apply(scenario, target)),
    }
}

/// What follows the pointer: the item being added, or the line of a wait being drawn.
pub fn ghost(editor: Editor) -> AnyView {
    let at_pointer = move || {
        let (x, y) = editor.pointer.get();
        format!("left:{x}px;top:{y}px")
    };
    let content = move || {
        let Drag { grip, target, refusal, origin: (left, top), steps, .. } = editor.drag.get()?;
        let layout = editor.layout.read_untracked();
        let label = |step| layout.cards.get(&step).map(|card| card.label.clone()).unwrap_or_default();
        let (template, text) = match (grip, target) {
            (Grip::Palette(template), _) => (template, template.label().into()),
            // The card itself follows the pointer.
            (Grip::Card(_), Some(Target::Place { .. })) => return None,
            (Grip::Card(step), _) if steps.len() == 1 => (layout.cards.get(&step)?.template, label(step)),
            (Grip::Card(step), _) => (layout.cards.get(&step)?.template, editor.describe(&steps)),
            (Grip::Dot(from), Some(Target::Card(to))) => {
                (Template::Wait, format!("{} waits for {}", label(to), label(from)))
            }
            (Grip::Dot(_), _) => (Template::Wait, "Drop on the step that must wait".into()),
        };
        let band = move || {
            let (x, y) = editor.pointer.get();
            format!(
                "left:{left}px;top:{top}px;width:{}px;rotate:{}rad",
                (x - left).hypot(y - top),
                (y - top).atan2(x - left)
            )
        };
        Some(view! {
            <div class="builder-band" hidden=!matches!(grip, Grip::Dot(_)) prop:style=band />
            <div class="builder-ghost popover" class:refused=refusal.is_some() prop:style=at_pointer>
                {symbol(template)}
                {refusal.clone().unwrap_or(text)}
            </div>
        })
    };
    content.into_any()
}
