//! Runs the long loop of a lone thread on the scalar interpreter, which is many times quicker for it.
//!
//! That interpreter counts only instructions. So bursts on it alternate with short stretches on the
//! many-lane one, and each burst is charged at the pace of the stretch before it.

use super::Run;
use super::mask::{WARP, Warp};
use super::moves::{decode, encode};
use super::shared::SharedLayout;
use crate::code::{Code, Exit, FRACTION, Kind, Loop, Op, ZERO};
use crate::estimate::LoopRunner;
use crate::memory::{LOCAL_WINDOW, offset_of, window_base, window_of};
use crate::scalar::{self, Bus, Pause, QuickCode, Window};
use crate::{AccessKind, Fault, Memory, Watch};

/// In instructions.
const SHORTEST_STRETCH: u64 = 1000;
const LONGEST_BURST: u64 = 2_000_000;

impl Run<'_> {
    /// The one running lane stands at the head of a loop. It may be left anywhere in or after it.
    pub(super) fn run_alone(&mut self) -> Result<(), Fault> {
        let code = self.code;
        let around = code
            .loops
            .iter()
            .filter(|it| it.segments.contains(&self.at) && *it.segments.end() < self.next_ready);
        let Some((running, quick)) = around.filter_map(|it| Some((it, quick_code(code, it)?))).next() else {
            return Ok(());
        };
        // An estimate gains more by skipping trips, and for that it must see each of them.
        if self.budget.estimate && running.counted.is_some() {
            return Ok(());
        }
        if let Some((tally, disturbances)) =
            self.block.pace.take().filter(|pace| pace.1 == self.block.disturbances)
        {
            let measured = self.block.meter.counts.issue - tally.0.counts.issue;
            if measured < SHORTEST_STRETCH * u64::from(FRACTION) {
                self.block.pace = Some((tally, disturbances));
                return Ok(());
            }
            let mut window = std::mem::take(&mut self.kernel.window);
            window.resize(size_of::<Window>() / 8, 0);
            let ticks =
                self.burst(running, quick, window.first_chunk_mut().expect("it has just that size"))?;
            self.kernel.window = window;
            self.extrapolate(&tally, ticks, measured);
            self.burn(ticks / u64::from(FRACTION) * 5 + code.first_temporary as u64 * 4);
        }
        self.block.pace = Some((self.tally(), self.block.disturbances));
        Ok(())
    }

    /// Gives the cost of the instructions that it ran.
    fn burst(&mut self, running: &Loop, quick: &QuickCode, window: &mut Window) -> Result<u64, Fault> {
        let (code, lane) = (self.code, self.mask.first_lane());
        (0..code.first_temporary).for_each(|register| window[register] = self.lane(register, lane));
        let allowed = (LONGEST_BURST * u64::from(FRACTION)) as i64;
        let (mut next, mut left) = (quick.starts[self.at], allowed);
        let mut watch = self.kernel.solo_watch.take().unwrap_or_default();
        watch.shared_base = self.memory.watch.as_ref().and_then(|outer| outer.shared_base);
        loop {
            let mut bus = LaneBus {
                local_bytes: self.local_bytes(),
                local: &mut self.block.local,
                shared: &mut self.block.shared,
                layout: self.shared_layout,
                memory: self.memory,
                device: self.kernel.launch.device,
                warps: self.geometry.warps,
                lane,
            };
            let pause =
                scalar::run((code, quick), window, (&mut bus, Some(&mut *watch)), &mut next, &mut left);
            let (at, place) = (quick.origins[next].0 as usize, quick.origins[next].1 as usize);
            let segment = &code.segments[at];
            self.at = at;
            match (pause, segment.ops.get(place)) {
                _ if !running.segments.contains(&at) => break,
                (Pause::Repeat, _) if left < 0 => break,
                (Pause::Repeat, _) => {
                    segment.heads.into_iter().for_each(|it| window[code.loops[it].counter] = u32::MAX.into())
                }
                (Pause::General, Some(op)) => {
                    self.location = op.location;
                    let result = self.operate_alone(op, op.inputs().map(|input| window[input]), lane)?;
                    window[op.result] = if op.result == ZERO { 0 } else { result };
                    next += 1;
                }
                (Pause::General, None) => {
                    left -= i64::from(segment.cost.issue);
                    self.at = segment.exit.target(window[segment.exit.selector()]).unwrap_or(at);
                    next = quick.starts[self.at];
                    if left < 0 {
                        break;
                    }
                }
            }
        }
        watch.take().iter().flatten().for_each(|touch| self.pass_on(touch));
        self.kernel.solo_watch = Some(watch);
        self.skip_thread_checks();
        for op in code.segments[running.segments.clone()].iter().flat_map(|segment| &segment.ops) {
            self.block.individual |= matches!(op.kind, Kind::Store(_) | Kind::Index(_));
            if op.result < code.first_temporary {
                self.set(op.result, window[op.result]);
            }
        }
        Ok((allowed - left) as u64)
    }

    fn operate_alone(&mut self, op: &Op, inputs @ [a, b, c]: [u64; 3], lane: usize) -> Result<u64, Fault> {
        let all_ones = if self.registers.is_wide(op.result) { u64::MAX } else { u32::MAX.into() };
        if let Kind::Load(addressing) | Kind::Store(addressing) = op.kind {
            let (address, kind) = (addressing.address(a, b), AccessKind::of(op)[0]);
            self.watch_range(address, addressing.size.into(), kind);
            self.reach(address, addressing.size.into(), kind.writes());
        }
        match op.kind {
            Kind::Pure(pure) => match pure.evaluate(inputs) {
                Some(value) => Ok(value),
                None => self.report_division_by_zero(lane).map(|()| all_ones),
            },
            Kind::Index(index) => Ok(self.index(index).at(self.geometry.index(lane))),
            Kind::Global(id) => Ok(self.executable.global_address(id, self.kernel.launch.device)),
            Kind::Load(addressing) => self.load_lane(lane, addressing.address(a, b), addressing.size),
            Kind::Store(addressing) => {
                self.store_lane(lane, addressing.address(a, b), addressing.size, c).map(|()| 0)
            }
            _ => unreachable!("`quick_code` admits no other operations"),
        }
    }
}

/// The loop's code for the scalar interpreter, if it only computes, loads and stores.
fn quick_code<'a>(code: &Code, running: &'a Loop) -> Option<&'a QuickCode> {
    let plain = |op: &Op| {
        matches!(op.kind, Kind::Pure(_) | Kind::Index(_) | Kind::Global(_) | Kind::Load(_) | Kind::Store(_))
            && !op.is_ordered()
    };
    let prepare = || {
        let mut segments = code.segments[running.segments.clone()].iter();
        let suits = segments.all(|it| it.ops.iter().all(plain) && Exit::target(&it.exit, 0).is_some());
        (suits && code.wide.len() <= usize::from(u16::MAX))
            .then(|| QuickCode::new(code, running.segments.clone(), &[]))
    };
    running.quick.get_or_init(prepare).as_ref()
}

/// Memory as one lane sees it.
struct LaneBus<'a> {
    memory: &'a mut Memory,
    device: u32,
    layout: &'a SharedLayout,
    shared: &'a mut [u8],
    local: &'a mut [Warp<u32>],
    local_bytes: u64,
    warps: usize,
    lane: usize,
}

impl LaneBus<'_> {
    /// The row of a whole word of local memory.
    fn local_row<const SIZE: usize>(&self, address: u64) -> Option<usize> {
        let offset = offset_of(address);
        let whole = SIZE == 4 && offset.is_multiple_of(4) && offset + 4 <= self.local_bytes;
        (window_of(address) == LOCAL_WINDOW && whole)
            .then(|| offset as usize / 4 * self.warps + self.lane / WARP)
    }

    fn shared_offset<const SIZE: usize>(&self, address: u64) -> Option<usize> {
        let (variable, offset) = (self.layout.find(window_of(address))?, offset_of(address));
        let size = variable.size.unwrap_or(self.shared.len() as u64 - variable.start);
        (offset.is_multiple_of(SIZE as u64) && offset + SIZE as u64 <= size)
            .then_some((variable.start + offset) as usize)
    }
}

impl Bus for LaneBus<'_> {
    fn watched_address(&self, watch: &Watch, address: u64) -> Option<u64> {
        match self.shared_offset::<1>(address) {
            Some(offset) => watch.shared_base.map(|base| base + offset as u64),
            None => (window_of(address) != LOCAL_WINDOW).then_some(address),
        }
    }

    fn page(&mut self, address: u64, write: bool) -> Option<(u64, *const [u8])> {
        let window = window_of(address);
        if let Some(variable) = self.layout.find(window) {
            let end = variable.size.map_or(self.shared.len(), |size| (variable.start + size) as usize);
            return Some((window_base(window), &raw mut self.shared[variable.start as usize..end]));
        }
        self.memory.open_to_device(window, self.device, write)?;
        Some(self.memory.page_unchecked(address, write))
    }

    #[inline(always)]
    fn load<const SIZE: usize>(&self, address: u64) -> Option<u64> {
        let window = window_of(address);
        let global = self.memory.open_to_device(window, self.device, false);
        let element = global.and_then(|_| self.memory.reader(window).element(offset_of(address)));
        let element = element.or_else(|| self.shared[self.shared_offset::<SIZE>(address)?..].first_chunk());
        element
            .map(decode::<u64, SIZE>)
            .or_else(|| Some(self.local[self.local_row::<SIZE>(address)?][self.lane % WARP].into()))
    }

    #[inline(always)]
    fn store<const SIZE: usize>(&mut self, address: u64, value: u64) -> Option<()> {
        let window = window_of(address);
        if self.memory.open_to_device(window, self.device, true).is_some()
            && let Some(element) = self.memory.writer(window).element::<SIZE>(offset_of(address))
        {
            *element = encode(value);
        } else if let Some(offset) = self.shared_offset::<SIZE>(address) {
            *self.shared[offset..].first_chunk_mut::<SIZE>()? = encode(value);
        } else {
            self.local[self.local_row::<SIZE>(address)?][self.lane % WARP] = value as u32;
        }
        Some(())
    }
}
