//! The addresses of one access by one warp.

use streamlanes_model::workload::SECTOR_BYTES;

use crate::device::mask::WARP;

pub(super) const LINE_BYTES: u64 = 128;
const BANKS: usize = 32;
const WORD: u64 = 4;
/// The L1 cache looks up a little over three lines in a turn.
const PASSES_PER_LINE: f64 = 0.3;

pub(super) struct Request {
    /// In order, with as many as there are running lanes.
    addresses: [u64; WARP],
    lanes: usize,
    size: u64,
    /// The steps from lane to lane follow no pattern.
    pub is_irregular: bool,
}

/// What a request touches of one line. Sectors and bytes are bits.
pub(super) struct Touch {
    pub line: u64,
    pub sectors: u8,
    pub bytes: u128,
}

impl Request {
    /// There must be at least one address.
    pub fn new(given: impl Iterator<Item = u64>, size: u64) -> Self {
        let mut addresses = [0; WARP];
        let mut lanes = 0;
        for (slot, address) in addresses.iter_mut().zip(given) {
            *slot = address;
            lanes += 1;
        }
        let turns = addresses[..lanes].windows(3).filter(|it| {
            let first = it[1].wrapping_sub(it[0]);
            let second = it[2].wrapping_sub(it[1]);
            first != second && it[2].abs_diff(it[1]) > LINE_BYTES
        });
        let is_irregular = 2 * turns.count() > lanes;
        addresses[..lanes].sort_unstable();
        Self { addresses, lanes, size, is_irregular }
    }

    pub fn addresses(&self) -> &[u64] {
        &self.addresses[..self.lanes]
    }

    pub fn first(&self) -> u64 {
        self.addresses[0]
    }

    pub fn span(&self) -> [u64; 2] {
        [self.first(), self.addresses[self.lanes - 1]]
    }

    pub fn is_aligned(&self, bytes: u64) -> bool {
        self.addresses().iter().all(|address| (address - self.first()).is_multiple_of(bytes))
    }

    pub fn widen(&mut self, bytes: u64) {
        if bytes > self.size {
            self.size = bytes;
            self.addresses.iter_mut().for_each(|address| *address &= !(bytes - 1));
        }
    }

    /// The lanes at each address.
    fn groups(&self) -> impl Iterator<Item = &[u64]> {
        self.addresses().chunk_by(|a, b| a == b)
    }

    pub fn distinct(&self) -> u32 {
        self.groups().count() as u32
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.distinct()) * self.size
    }

    pub fn lines(&self) -> impl Iterator<Item = Touch> {
        self.addresses().chunk_by(|a, b| a / LINE_BYTES == b / LINE_BYTES).map(|group| {
            let mut touch = Touch { line: group[0] / LINE_BYTES, sectors: 0, bytes: 0 };
            for offset in group.iter().map(|address| address % LINE_BYTES) {
                touch.sectors |= 1 << (offset / SECTOR_BYTES);
                touch.bytes |= ((1 << self.size) - 1) << offset;
            }
            touch
        })
    }

    /// The most that any bank is asked for, counting each word as `weight` does from its lanes.
    fn busiest_bank(&self, weight: impl Fn(usize) -> usize) -> f64 {
        let mut banks = [0; BANKS];
        let words = self.size.div_ceil(WORD) as usize;
        for group in self.addresses().chunk_by(|a, b| a / WORD == b / WORD) {
            let first = (group[0] / WORD) as usize % BANKS;
            (first..first + words).for_each(|bank| banks[bank % BANKS] += weight(group.len()));
        }
        banks.into_iter().max().unwrap_or(0) as f64
    }

    /// Even lanes that share an address get no more than two words each in a turn.
    pub fn fewest_passes(&self) -> f64 {
        self.bytes().div_ceil(LINE_BYTES).max(self.size / (2 * WORD)).max(1) as f64
    }

    pub fn bank_passes(&self) -> f64 {
        self.busiest_bank(|_| 1).max(self.fewest_passes())
    }

    /// The L1 cache has the banks of shared memory.
    pub fn cache_passes(&self) -> f64 {
        let lines = self.addresses().chunk_by(|a, b| a / LINE_BYTES == b / LINE_BYTES).count();
        self.bank_passes().max(lines as f64 * PASSES_PER_LINE)
    }

    /// The constant cache gives one address at a time, and less than a word a cycle.
    pub fn constant_passes(&self) -> f64 {
        const PASSES_PER_WORD: f64 = 1.3;
        const PASSES_PER_FURTHER_ADDRESS: f64 = 2.0;
        self.size.div_ceil(WORD) as f64 * PASSES_PER_WORD
            + f64::from(self.distinct() - 1) * PASSES_PER_FURTHER_ADDRESS
    }

    /// In shared memory. Lanes that only count are served together, and floats are added in a loop that
    /// each lane repeats until it is its turn.
    pub fn atomic_passes(&self, is_float: bool, counts: bool) -> f64 {
        const PASSES_PER_RETRY: f64 = 10.0;
        let retries = self.groups().map(<[u64]>::len).max().unwrap_or(1) as f64 - 1.0;
        match (is_float, counts) {
            (true, _) => 3.0 * self.bank_passes() + PASSES_PER_RETRY * retries,
            (_, true) => self.bank_passes(),
            _ => self.busiest_bank(|lanes| lanes),
        }
    }
}
