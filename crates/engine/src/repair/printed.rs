//! Whether two programs print the same values, though they may also print how long they took.

use streamlanes_model::{Job, Time, Trace};

/// What a call costs in [`slowed`]: enough to turn any verdict on speed.
const SLOW_CALL: Time = 500_000_000;

/// The words of each line.
pub struct Printed {
    host: Vec<Vec<String>>,
    /// Sorted, since kernels that come to overlap may print in any order.
    kernels: Vec<Vec<String>>,
    /// An estimate left the rest out.
    is_cut: bool,
}

impl Printed {
    pub fn of(trace: &Trace) -> Self {
        let lines = |is_kernels: bool| -> Vec<Vec<String>> {
            let pieces = trace.output.iter().filter(|piece| piece.kernel.is_some() == is_kernels);
            let text: String = pieces.map(|piece| piece.text.as_str()).collect();
            text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect()
        };
        let mut host = lines(false);
        let mut kernels = lines(true);
        kernels.sort();
        if trace.unknown.first_use.is_some() {
            host.pop();
        }
        Self { host, kernels, is_cut: trace.unknown.first_use.is_some() || trace.unknown.kernel_prints }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_same_but_for_times(other, other)
    }

    /// `slow` is what the other program prints when it is [`slowed`]. The words that differ there tell of time.
    pub fn is_same_but_for_times(&self, other: &Self, slow: &Self) -> bool {
        let is_cut = self.is_cut || other.is_cut;
        let agree = |own: &[Vec<String>], others: &[Vec<String>], slow: &[Vec<String>]| {
            let same_line = |(index, (own, others)): (usize, (&Vec<String>, &Vec<String>))| {
                let slow = slow.get(index).unwrap_or(others);
                match own.len() == others.len() && others.len() == slow.len() {
                    true => own
                        .iter()
                        .zip(others)
                        .zip(slow)
                        .all(|((own, other), slow)| own == other || other != slow),
                    false => own == others || others != slow,
                }
            };
            (is_cut || own.len() == others.len()) && own.iter().zip(others).enumerate().all(same_line)
        };
        agree(&self.host, &other.host, &slow.host)
            && (is_cut || agree(&self.kernels, &other.kernels, &slow.kernels))
    }
}

/// The same job on a machine where everything takes another time, and no two things by the same factor.
pub fn slowed(job: &Job) -> Option<Job> {
    let mut profile = job.settings.profile()?;
    profile.call_cost = SLOW_CALL;
    profile.start_latency += SLOW_CALL / 7;
    profile.upload_speed /= 3.0;
    profile.download_speed /= 5.0;
    let mut job = job.clone();
    job.settings.custom = Some(Box::new(profile));
    job.settings.ideal_units = false;
    Some(job)
}
