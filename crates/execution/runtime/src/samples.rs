//! Keeps the first values that operations wrote, so that they can be inspected after the run.

use crate::machine::Machine;
use streamlanes_model::{OperationId, Sample};

const SAMPLE_BYTES: u64 = 32;
const MAX_SAMPLES: usize = 10_000;

impl Machine {
    /// Call it once the operation has had its effect.
    pub fn sample_writes(&mut self, operation: OperationId) {
        let room = MAX_SAMPLES.saturating_sub(self.recorder.samples.len());
        for &range in self.driver.operation(operation).writes.iter().take(room) {
            let address = self.recorder.histories[range.buffer as usize].address + range.offset;
            let mut bytes = vec![0; range.bytes.min(SAMPLE_BYTES) as usize];
            let is_known =
                !self.unknowns.host_is_in_doubt() && !self.memory.has_unknown(address, range.bytes);
            if is_known && self.memory.read(address, &mut bytes).is_ok() {
                self.recorder.samples.push(Sample { operation, range, bytes });
            }
        }
    }
}
