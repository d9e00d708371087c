//! Stepping the host.

use super::goal::{Goal, Others};
use super::lines::{at_breakpoints, frames, on_stack};
use super::playback::{Kind, Playback};
use super::text::Describer;
use super::{Debugger, Outcome};
use streamlanes_debugging::{Moment, Motion, Move, Shortfall, Stop};
use streamlanes_ir::Side;
use streamlanes_vm::ThreadView;

impl Debugger {
    pub(super) async fn step_host(&mut self, wanted: &Move) -> Outcome<Option<Stop>> {
        let programs = &self.playbacks.programs;
        let breakpoints =
            at_breakpoints(&programs.ordinary.program, &programs.info, Side::Host, &wanted.breakpoints);
        let from = if wanted.motion == Motion::Start { 0 } else { wanted.from };
        let mut playback = self.host_at(from.max(1)).await?;
        let Some(pacing) = playback.pacing.as_ref().filter(|pacing| pacing.pause.is_some()) else {
            return Ok(None);
        };
        let no_breakpoint = (!wanted.breakpoints.is_empty()).then_some(Shortfall::NoBreakpoint);
        let (step, shortfall) = match wanted.motion {
            Motion::Back => (pacing.pause.as_ref().map_or(1, |pause| pause.previous), None),
            Motion::Rewind => {
                let latest = breakpoints.iter().map(|&line| pacing.last_run(&playback.machine, line)).max();
                latest.filter(|&step| step > 0).map_or((1, no_breakpoint), |step| (step, None))
            }
            Motion::Start if breakpoints.is_empty() => (1, no_breakpoint),
            Motion::ToWrite(_) => (from, None),
            motion => {
                let goal = Goal { first: from + 1, breakpoints, others: others(&playback, motion) };
                let (step, has_arrived) = self.play_to_goal(&mut playback, goal).await;
                match motion {
                    _ if has_arrived => (step, None),
                    Motion::Start => (1, no_breakpoint),
                    _ => (step, Some(Shortfall::LastLine)),
                }
            }
        };
        self.at_step = Some(playback);
        let playback = self.host_at(step.max(1)).await?;
        let stop = self.describe_pause(&playback, shortfall);
        self.at_step = Some(playback);
        Ok(stop)
    }

    async fn host_at(&mut self, step: u64) -> Outcome<Playback> {
        let moment = Moment::HostStep(step);
        let mut playback = match self.at_step.take().filter(|playback| playback.leads_to(moment)) {
            Some(playback) => playback,
            None => self.playbacks.start(Kind::Stepped)?,
        };
        playback.aim_at(moment);
        self.allowance.play(&mut playback, |playback| playback.has_reached(moment)).await;
        Ok(playback)
    }

    /// Gives the last step reached, and whether that is the goal.
    async fn play_to_goal(&self, playback: &mut Playback, goal: Goal) -> (u64, bool) {
        let Some(pacing) = &mut playback.pacing else { return (0, false) };
        pacing.aim(&mut playback.machine, goal);
        let has_paused = |playback: &mut Playback| playback.paused_thread().is_some();
        self.allowance.play(playback, has_paused).await;
        (playback.pacing.as_ref().map_or(0, |pacing| pacing.count(&playback.machine)), has_paused(playback))
    }

    fn describe_pause(&self, playback: &Playback, shortfall: Option<Shortfall>) -> Option<Stop> {
        let machine = &playback.machine;
        let pacing = playback.pacing.as_ref()?;
        let pause = pacing.pause.as_ref()?;
        let catalogue = playback.catalogue.borrow();
        let describer = Describer { info: &playback.info, catalogue: &catalogue, memory: playback };
        let mut variables = describer.variables(pause.line, &pause.values);
        for variable in &mut variables {
            variable.target = variable.target.and_then(|range| self.playbacks.in_trace(Kind::Stepped, range));
        }
        Some(Stop {
            step: pause.step,
            time: machine.now(),
            agent: playback.paused_thread()?.agent(),
            function: playback.info.lines[pause.line].function.clone(),
            lines: playback.source_lines(&playback.stack()),
            variables,
            accesses: Vec::new(),
            shortfall,
            differs: pacing.differs(machine),
        })
    }
}

/// The lines at which a motion forwards from the present pause ends.
fn others(playback: &Playback, motion: Motion) -> Others {
    let Some(pause) = playback.pacing.as_ref().and_then(|pacing| pacing.pause.as_ref()) else {
        return Others::All;
    };
    let program = playback.program();
    let stack = playback.stack();
    let thread = pause.thread;
    let depth = frames(program, &stack).count();
    match motion {
        Motion::Into => {
            Others::Within { thread, depth: usize::MAX, lines: (0..playback.info.lines.len()).collect() }
        }
        Motion::Over => Others::Within { thread, depth, lines: on_stack(program, &playback.info, &stack) },
        Motion::Out => {
            Others::Within { thread, depth: depth - 1, lines: on_stack(program, &playback.info, &stack) }
        }
        _ => Others::None,
    }
}
