//! What the terminal receives. A kernel's prints wait in a buffer until the host synchronizes.

use crate::api::Cuda;
use crate::journal::Entry;
use crate::machine::Machine;
use streamlanes_model::{Ending, Fact, OperationId, Output, Time};

pub const MAX_OUTPUT_BYTES: usize = 32 << 20;
/// What one call of `printf` takes in the device's buffer, at the least.
const RECORD_BYTES: u64 = 256;

#[derive(Default)]
pub(crate) struct Console {
    pieces: Vec<Output>,
    bytes: usize,
    /// The end of a character that is being printed byte by byte has yet to come.
    partial: Vec<u8>,
    /// Device prints that have not been flushed.
    buffered: Vec<(Time, OperationId, Vec<u8>)>,
    buffered_bytes: usize,
}

impl Console {
    pub fn pieces(&self) -> &[Output] {
        &self.pieces
    }
}

impl Machine {
    pub fn collect_output(&mut self) {
        for (stderr, bytes) in self.library.take_output() {
            self.print(&bytes, stderr, None);
        }
    }

    pub fn print(&mut self, bytes: &[u8], stderr: bool, kernel: Option<(OperationId, Time)>) {
        if self.notice_unknown_reads() {
            return;
        }
        if kernel.is_none() && !stderr {
            self.has_printed(bytes, None);
        }
        let mut bytes = [&std::mem::take(&mut self.console.partial), bytes].concat();
        if let Err(error) = std::str::from_utf8(&bytes)
            && error.error_len().is_none()
        {
            self.console.partial = bytes.split_off(error.valid_up_to());
        }
        // Each piece costs memory of its own, however short it is.
        self.console.bytes += bytes.len().max(16);
        if self.console.bytes > MAX_OUTPUT_BYTES {
            return self.end_at_output_limit();
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        self.console.pieces.push(Output { time: self.driver.now(), text, stderr, kernel });
    }

    fn end_at_output_limit(&mut self) {
        let reason =
            format!("the program printed more than {} MB, which is the limit", MAX_OUTPUT_BYTES >> 20);
        self.end(Ending::Stopped { reason });
    }

    /// The buffer is circular: when it overflows, the oldest prints are lost.
    pub fn buffer_print(&mut self, time: Time, kernel: OperationId, text: Vec<u8>) {
        if self.console.buffered_bytes > MAX_OUTPUT_BYTES {
            return self.end_at_output_limit();
        }
        self.has_printed(&text, Some(kernel));
        self.console.buffered_bytes += text.len();
        self.console.buffered.push((time, kernel, text));
        if self.console.buffered.len() >= 2 * self.cuda.print_capacity() {
            self.drop_oldest_prints();
        }
    }

    fn drop_oldest_prints(&mut self) {
        let capacity = self.cuda.print_capacity();
        let buffered = &mut self.console.buffered;
        buffered.sort_by_key(|(time, ..)| *time);
        let lost = buffered.drain(..buffered.len().saturating_sub(capacity)).next();
        self.console.buffered_bytes = buffered.iter().map(|(.., text)| text.len()).sum();
        if let Some((_, kernel, _)) = lost {
            self.note_in_turn(Entry::LostPrints);
            self.recorder.report(Fact::PrintsOverwritten { capacity }, 0, Some(kernel), &self.driver);
        }
    }

    pub fn flush_prints(&mut self) {
        self.note_in_turn(Entry::Flush);
        self.drop_oldest_prints();
        let now = self.now();
        let is_due =
            |(time, kernel, _): &(Time, OperationId, Vec<u8>)| *time <= now || self.driver.has_ended(*kernel);
        let (due, later): (Vec<_>, _) =
            std::mem::take(&mut self.console.buffered).into_iter().partition(is_due);
        self.console.buffered = later;
        for (time, kernel, text) in due {
            self.console.buffered_bytes -= text.len();
            self.print(&text, false, Some((kernel, time.min(now))));
        }
    }

    pub fn report_unflushed_prints(&mut self) {
        if let Some(&(_, kernel, _)) = self.console.buffered.first() {
            self.recorder.report(Fact::PrintsNeverFlushed { kernel }, 0, Some(kernel), &self.driver);
        }
    }
}

impl Cuda {
    fn print_capacity(&self) -> usize {
        (self.printf_buffer_bytes() / RECORD_BYTES).clamp(1, 1 << 20) as usize
    }
}
