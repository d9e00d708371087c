//! Places in the compiled program, as places in the user's files.

use streamlanes_ir::{LocationId, Program};
use streamlanes_model::SourceLocation;

/// Deep recursion keeps its innermost frames.
const MAX_FRAMES: usize = 32;

pub(crate) fn source_location(program: &Program, frame: &LocationId) -> SourceLocation {
    let location = program.locations[frame.index()];
    SourceLocation { file: program.files[location.file as usize].name.clone(), line: location.line }
}

/// The frames of a stack that lie in the user's files, with inlined calls restored.
pub(crate) fn user_frames(program: &Program, stack: &[LocationId]) -> Vec<LocationId> {
    let location = |id: &LocationId| program.locations.get(id.index());
    let frames = stack.iter().flat_map(|&id| std::iter::successors(Some(id), |id| location(id)?.inlined_at));
    // The hidden function that calls `main` stands at its name, and is no call of the user's.
    let start = location(&program.functions[program.entry.index()].location);
    let is_users = |id: &LocationId| {
        location(id).filter(|&at| Some(at) != start).is_some_and(|at| {
            at.line > 0 && program.files.get(at.file as usize).is_some_and(|file| !file.built_in)
        })
    };
    frames.filter(is_users).take(MAX_FRAMES).collect()
}

pub(crate) fn user_locations(program: &Program, stack: &[LocationId]) -> Vec<SourceLocation> {
    user_frames(program, stack).iter().map(|frame| source_location(program, frame)).collect()
}
