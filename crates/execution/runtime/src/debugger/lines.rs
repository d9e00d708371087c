//! Which of the lines at which stepping stops are meant by a breakpoint or a call stack.

use rustc_hash::FxHashMap;
use streamlanes_ir::{DebugInfo, Line, Location, LocationId, Program, Side};
use streamlanes_model::SourceLocation;

/// All the calls of a stack, with those that were inlined.
pub(super) fn frames<'a>(
    program: &'a Program,
    stack: &'a [LocationId],
) -> impl Iterator<Item = Location> + 'a {
    let place = |id: LocationId| program.locations[id.index()];
    stack
        .iter()
        .flat_map(move |&id| std::iter::successors(Some(place(id)), move |at| at.inlined_at.map(place)))
}

/// The lines of one side's code that have these breakpoints.
pub(super) fn at_breakpoints(
    program: &Program,
    info: &DebugInfo,
    side: Side,
    places: &[SourceLocation],
) -> Vec<usize> {
    let mut found = Vec::new();
    for place in places {
        let later = info.lines.iter().enumerate().filter_map(|(number, line)| {
            let at = program.locations[line.location.index()];
            let is_later = at.line >= place.line && program.files[at.file as usize].name == place.file;
            is_later.then_some((at.line, number, line.side))
        });
        let nearest = later.clone().map(|(line, ..)| line).min();
        found.extend(later.filter(|it| Some(it.0) == nearest && it.2 == side).map(|(_, number, _)| number));
    }
    found
}

/// The lines of the functions on a stack, and maybe a few more, but for those that only repeat.
pub(super) fn on_stack(program: &Program, info: &DebugInfo, stack: &[LocationId]) -> Vec<usize> {
    let place = |id: LocationId| program.locations[id.index()];
    let mut first_lines = FxHashMap::<[LocationId; 2], u32>::default();
    for line in &info.lines {
        let first = first_lines.entry(line.function_bounds).or_insert(u32::MAX);
        *first = place(line.location).line.min(*first);
    }
    let frames: Vec<_> = frames(program, stack).collect();
    first_lines.retain(|bounds, &mut first| {
        let [declared, end] = bounds.map(place);
        let first = if declared.file == end.file { declared.line.min(first) } else { first };
        frames.iter().any(|frame| frame.file == end.file && (first..=end.line).contains(&frame.line))
    });
    let counts = |line: &Line| !line.is_repeat && first_lines.contains_key(&line.function_bounds);
    (0..info.lines.len()).filter(|&number| counts(&info.lines[number])).collect()
}
