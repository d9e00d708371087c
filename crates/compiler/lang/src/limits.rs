//! What keeps a compilation from exhausting the stack, the memory or the user's patience.

use std::sync::OnceLock;

use crate::common::*;

/// Enough stack for the deepest nesting that the compiler accepts.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 128 << 20 } else { 16 << 20 };

/// Levels of expressions, statements, declarations and instantiations, all counted together.
const MAX_DEPTH: u32 = 1000;
/// Levels of any recursion. A chain of operators is read in a loop, but its tree is as deep as it is long.
const MAX_FRAMES: u32 = 10_000;
/// Stops whatever grows exponentially. A step takes some tens of nanoseconds.
const MAX_STEPS: u64 = 150_000_000;
/// What entering one of those levels costs.
const STEPS_PER_LEVEL: u64 = 64;

/// The stack is first looked at this many frames down, and then every so many frames.
const FIRST_LOOK: u32 = 160;
const LOOK_EVERY: u32 = 24;
/// A level of the parser takes about as much stack as this many levels of a walk over the tree.
const FRAMES_PER_LEVEL: u32 = 4;

static STACK_PROBE: OnceLock<fn() -> bool> = OnceLock::new();

/// WebAssembly keeps its calls on a second stack, which is the browser's, small, and out of sight.
/// `has_space` says whether about 64 KiB of that are left.
pub fn set_stack_probe(has_space: fn() -> bool) {
    STACK_PROBE.get_or_init(|| has_space);
}

#[derive(Clone, Default)]
pub struct Budget {
    depth: u32,
    steps: u64,
    frames: u32,
    /// The stack is known to have room for this many frames past [`FIRST_LOOK`].
    safe_frames: u32,
    stack_start: usize,
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl Compiler {
    /// Runs one level of what the user wrote nested.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enter_level()?;
        let result = work(self);
        self.budget.depth -= 1;
        self.ascend(FRAMES_PER_LEVEL);
        result
    }

    fn enter_level(&mut self) -> Result<()> {
        if self.budget.depth >= MAX_DEPTH {
            return Err(self.halt(format!("code or templates are nested more than {MAX_DEPTH} levels deep")));
        }
        self.descend(FRAMES_PER_LEVEL, STEPS_PER_LEVEL, self.at)?;
        self.budget.depth += 1;
        Ok(())
    }

    /// Runs one level of any other recursion, which may go as deep as the stack allows.
    pub fn deeper<T>(&mut self, at: Pos, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend(FRAMES_PER_LEVEL, 1, at)?;
        let result = work(self);
        self.ascend(FRAMES_PER_LEVEL);
        result
    }

    /// If this succeeds, [`Self::ascend`] must follow.
    pub fn descend(&mut self, frames: u32, steps: u64, at: Pos) -> Result<()> {
        self.spend(steps, at)?;
        if self.budget.frames == 0 {
            self.budget.stack_start = stack_position();
        } else if self.budget.frames >= FIRST_LOOK + self.budget.safe_frames {
            self.look_at_stack(at)?;
        }
        self.budget.frames += frames;
        Ok(())
    }

    pub fn ascend(&mut self, frames: u32) {
        let budget = &mut self.budget;
        budget.frames -= frames;
        // The next way down may have larger frames than the one that was measured.
        budget.safe_frames =
            budget.safe_frames.min((budget.frames + 2 * LOOK_EVERY).saturating_sub(FIRST_LOOK));
    }

    #[cold]
    fn look_at_stack(&mut self, at: Pos) -> Result<()> {
        if self.budget.frames >= MAX_FRAMES {
            let message = format!("operators are chained or nested more than {MAX_FRAMES} levels deep");
            return Err(self.halt_with(Error::limit(at, message)));
        }
        let (place, help) = if STACK_PROBE.get().is_some_and(|has_space| !has_space()) {
            ("a browser", Some("the command line takes more levels".into()))
        } else if self.budget.stack_start.abs_diff(stack_position()) > STACK_BYTES / 8 * 7 {
            ("the compiler's stack", None)
        } else {
            self.budget.safe_frames = self.budget.frames + LOOK_EVERY - FIRST_LOOK;
            return Ok(());
        };
        let mut error =
            Error::limit(at, format!("code or templates are nested more deeply than {place} allows"));
        error.0.help = help;
        Err(self.halt_with(error))
    }

    /// Counts work, and fails if the compilation has ended.
    pub fn spend(&mut self, steps: u64, at: Pos) -> Result<()> {
        self.budget.steps += steps;
        if self.halted || self.budget.steps > MAX_STEPS { Err(self.out_of_steps(at)) } else { Ok(()) }
    }

    #[cold]
    fn out_of_steps(&mut self, at: Pos) -> Error {
        let millions = MAX_STEPS / 1_000_000;
        self.halt_with(Error::limit(
            at,
            format!("the program takes more than {millions} million steps to compile"),
        ))
    }

    /// Ends the compilation at a limit, even during a substitution that would drop an error.
    pub fn halt(&mut self, message: String) -> Error {
        self.halt_with(Error::limit(self.at, message))
    }

    fn halt_with(&mut self, error: Error) -> Error {
        self.report(error);
        self.halted = true;
        Error::already_reported()
    }
}
