//! In an estimate, the waves of a large launch that is replayed are not placed one by one. One of them stays for as
//! long as the rest took in the launch that it is replayed from.

use super::transcript::Transcript;
use crate::fuel::Fuel;
use crate::gpu_work::GpuWork;
use streamlanes_driver::{Driver, blocks_per_sm};
use streamlanes_model::{OperationId, Time};

/// Fewer are as quickly placed.
const FEWEST_WAVES: u64 = 8;
/// A launch that took this much longer than it would alone was slowed by other work.
const SLOWED: f64 = 1.25;

impl GpuWork {
    /// How long the blocks after those `replayed` take, if they can be taken in one leap now.
    pub(super) fn length_of_leap(
        &self,
        id: OperationId,
        transcript: &Transcript,
        replayed: u64,
        fuel: &Fuel,
        driver: &Driver,
    ) -> Option<Time> {
        let kernel = self.kernels.get(&id).filter(|_| fuel.is_estimating())?;
        let profile = driver.profile();
        let wave = u64::from(blocks_per_sm(profile, self.launch(id)?.shape) * profile.sms);
        let fills_gpu = kernel.placed >= replayed + wave && kernel.blocks - replayed >= FEWEST_WAVES * wave;
        // An urgent kernel would have got in between two waves.
        if !fills_gpu || driver.scheduler().streams().iter().any(|stream| stream.priority != 0) {
            return None;
        }
        let source = driver.operation(transcript.source);
        let took = (source.ended? - source.started?) as f64;
        let alone = source.alone as f64;
        let length = if took > SLOWED * alone { alone } else { took };
        Some((length * (kernel.blocks - replayed) as f64 / kernel.blocks as f64) as Time)
    }
}
