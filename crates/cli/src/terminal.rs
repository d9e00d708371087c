//! What the user sees and does during a run: its output, a progress bar, and Ctrl-C.

use crate::input::Origin;
use crate::print::printable;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use streamlanes_model::{Output, Progress};
use streamlanes_present::timeline::{Clock, words};

/// A run that keeps talking, or ends soon, shows no progress.
const QUIET_BEFORE_PROGRESS: Duration = Duration::from_millis(500);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    started: Instant,
    max_seconds: Option<Duration>,
    bar: Option<ProgressBar>,
    last_output: Instant,
    /// The program's last line is unfinished, and a progress bar would draw over it.
    line_is_open: bool,
}

impl Terminal {
    pub fn new(started: Instant, max_seconds: Option<Duration>) -> Self {
        // If this fails, Ctrl-C still ends the process; only the trace so far is lost.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(crate::REFUSED.into());
            }
        })
        .ok();
        Self { started, max_seconds, bar: None, last_output: started, line_is_open: false }
    }

    pub fn reason_to_stop(&self) -> Option<String> {
        if INTERRUPTED.load(Ordering::Relaxed) {
            return Some("it was interrupted".into());
        }
        let most = self.max_seconds.filter(|&most| self.started.elapsed() >= most)?;
        Some(format!("it ran past --max-seconds {}", most.as_secs_f64()))
    }

    /// Waiting for the user does not count towards `--max-seconds`.
    pub fn off_the_clock<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = wait();
        self.started += began.elapsed();
        result
    }

    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    pub fn show(&mut self, output: &[Output], origin: Origin) -> io::Result<()> {
        let Some(last) = output.last() else { return Ok(()) };
        self.clear();
        self.last_output = Instant::now();
        self.line_is_open = !last.text.ends_with('\n');
        for pieces in output.chunk_by(|a, b| a.stderr == b.stderr) {
            let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
            if pieces[0].stderr {
                io::stderr().write_all(origin.fit_for(&io::stderr(), text).as_bytes())?;
            } else {
                io::stdout().write_all(origin.fit_for(&io::stdout(), text).as_bytes())?;
                io::stdout().flush()?;
            }
        }
        Ok(())
    }

    pub fn progress(&mut self, progress: impl FnOnce() -> Progress) {
        if self.wants_bar() {
            let Progress { time, operations, activity, fraction, .. } = progress();
            let time = Clock::default().length(time);
            let operations = words::counted(operations as u64, "operation");
            self.draw(format!("{} ({time} simulated, {operations})", printable(&activity)), fraction);
        }
    }

    pub fn searching(&mut self, runs: u32) {
        if self.wants_bar() {
            self.draw(format!("Trying orders ({})", words::counted(runs.into(), "run")), None);
        }
    }

    fn wants_bar(&self) -> bool {
        !self.line_is_open
            && self.last_output.elapsed() >= QUIET_BEFORE_PROGRESS
            && console::user_attended_stderr()
    }

    fn draw(&mut self, message: String, fraction: Option<f32>) {
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(100));
        let template =
            if fraction.is_some() { "{bar:20} {pos:>3}% {wide_msg}" } else { "{spinner} {wide_msg}" };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.set_position((fraction.unwrap_or(0.0) * 100.0) as u64);
        bar.set_message(message);
        bar.tick();
    }
}
