//! Room on the SMs, and which SM each block goes to.

use streamlanes_model::workload::BlockShape;
use streamlanes_model::{Occupancy, Profile, Resource};

const WARP: u32 = 32;
/// Registers are handed to a warp, and shared memory to a block, in multiples of these.
const REGISTER_GRAIN: u32 = 256;
const SHARED_GRAIN: u32 = 128;
const RESOURCES: [Resource; 4] =
    [Resource::Threads, Resource::Blocks, Resource::SharedMemory, Resource::Registers];

/// An amount of each of [`RESOURCES`], with threads counted in warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Amounts([u32; 4]);

impl Amounts {
    fn of_sm(profile: &Profile) -> Self {
        Self([
            profile.threads_per_sm / WARP,
            profile.blocks_per_sm,
            profile.shared_per_sm,
            profile.registers_per_sm,
        ])
    }

    pub fn of_block(profile: &Profile, shape: BlockShape) -> Self {
        let warps = shape.threads.div_ceil(WARP);
        let shared = shape.shared_bytes.div_ceil(SHARED_GRAIN).saturating_mul(SHARED_GRAIN);
        let registers = (shape.registers.min(1024) * WARP).next_multiple_of(REGISTER_GRAIN);
        Self([warps, 1, shared.saturating_add(profile.shared_reserved), registers.saturating_mul(warps)])
    }

    pub fn warps(self) -> u32 {
        self.0[0]
    }

    fn fits(self, block: Self) -> bool {
        self.0[0] >= block.0[0]
            && self.0[1] >= block.0[1]
            && self.0[2] >= block.0[2]
            && self.0[3] >= block.0[3]
    }

    fn holds(self, block: Self) -> u32 {
        // Mostly the SMs that are asked about are full, and that takes no division to see.
        if !self.fits(block) {
            return 0;
        }
        self.0.iter().zip(block.0).filter_map(|(free, need)| free.checked_div(need)).min().unwrap_or(0)
    }
}

/// How many such blocks an empty SM holds.
pub fn blocks_per_sm(profile: &Profile, shape: BlockShape) -> u32 {
    Amounts::of_sm(profile).holds(Amounts::of_block(profile, shape))
}

/// How full a grid of such blocks makes the empty GPU.
pub fn occupancy(profile: &Profile, shape: BlockShape, blocks: u64) -> Occupancy {
    let whole = Amounts::of_sm(profile);
    let block = Amounts::of_block(profile, shape);
    let capacity = whole.holds(block);
    let wanted = blocks.div_ceil(profile.sms.into());
    let scarcest =
        (0..RESOURCES.len()).find(|&index| whole.0[index].checked_div(block.0[index]) == Some(capacity));
    Occupancy {
        warps: wanted.min(capacity.into()) as u32 * block.warps(),
        most_warps: whole.warps(),
        limit: scarcest.filter(|_| wanted >= capacity.into()).map(|index| RESOURCES[index]),
        registers: shape.registers,
        busy_sms: blocks.min(profile.sms.into()) as u32,
        sms: profile.sms,
    }
}

pub(crate) struct Sms {
    whole: Amounts,
    free: Vec<Amounts>,
}

impl Sms {
    pub fn new(profile: &Profile) -> Self {
        let whole = Amounts::of_sm(profile);
        Self { whole, free: vec![whole; profile.sms as usize] }
    }

    /// How many such blocks the empty GPU holds.
    pub fn capacity(&self, block: Amounts) -> u64 {
        u64::from(self.whole.holds(block)) * self.free.len() as u64
    }

    pub fn can_place(&self, block: Amounts, blocks: u64) -> bool {
        let mut capacity = 0;
        self.free.iter().any(|free| {
            capacity += u64::from(free.holds(block));
            capacity >= blocks
        })
    }

    /// The resource that most SMs lack for one more such block.
    pub fn scarcest(&self, block: Amounts) -> Resource {
        let lacking =
            |index: &usize| self.free.iter().filter(|free| free.0[*index] < block.0[*index]).count();
        RESOURCES[(0..RESOURCES.len()).rev().max_by_key(lacking).unwrap_or(0)]
    }

    pub fn resident_warps(&self, sm: u16) -> u32 {
        self.whole.warps() - self.free[sm as usize].warps()
    }

    /// Places up to `most` blocks and gives the SM of each. A block goes to the SM that could still
    /// hold the most of its kind, and to the lowest of those.
    pub fn place(&mut self, block: Amounts, most: u64) -> Vec<u16> {
        // Neighbours are mostly alike, which spares them the divisions.
        let mut capacity = Vec::with_capacity(self.free.len());
        for alike in self.free.chunk_by(|a, b| a == b) {
            capacity.resize(capacity.len() + alike.len(), alike[0].holds(block));
        }
        let levels = (1..=capacity.iter().copied().max().unwrap_or(0)).rev();
        let wanted = most.min(capacity.iter().sum::<u32>().into()) as usize;
        let mut chosen = Vec::with_capacity(wanted);
        for level in levels {
            let free_sms =
                (0_u16..).zip(&capacity).filter(|(_, capacity)| **capacity >= level).map(|(sm, _)| sm);
            chosen.extend(free_sms.take(wanted - chosen.len()));
        }
        for &sm in &chosen {
            self.free[sm as usize].0.iter_mut().zip(block.0).for_each(|(free, need)| *free -= need);
        }
        chosen
    }

    pub fn release(&mut self, block: Amounts, sms: &[u16]) {
        for &sm in sms {
            self.free[sm as usize].0.iter_mut().zip(block.0).for_each(|(free, need)| *free += need);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The three cases that Gilman et al. measured on five SMs, the first of them empty.
    #[test]
    fn blocks_go_to_the_sm_with_most_room() {
        let profile = Profile { sms: 5, ..Profile::built_in("h100").unwrap() };
        let block = |threads| Amounts::of_block(&profile, BlockShape { threads, ..BlockShape::default() });
        for (resident, arriving, expected) in
            [(256, 160, [0, 0, 1]), (1024, 32, [0, 0, 1]), (1024, 33, [0, 0, 0])]
        {
            let mut sms = Sms::new(&profile);
            sms.place(block(resident), 5);
            sms.release(block(resident), &[0]);
            assert_eq!(sms.place(block(arriving), 3), expected);
        }
    }
}
