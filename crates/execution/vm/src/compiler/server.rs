//! What compiled code asks the engine to do.

mod accesses;
mod watching;

use streamlanes_ir::ExternId;

use super::pages::{Pages, View};
use super::state::{DRAW_TICKS, DRAWS_LEFT, FAILED, OPERANDS, RUNNING, STORE_DUE, State};
use crate::code::{Addressing, Kind, Op};
use crate::device::WARP;
use crate::{Fault, Watch};

/// The interpreter that compiled code stands in for.
pub(crate) trait Interpreter {
    /// The size of the allocation in a window, if an access needs no check but that of its bounds.
    fn open_size(&mut self, window: u32, write: bool) -> Option<u64>;
    /// The bytes from the start of a page of such an allocation.
    fn page(&mut self, address: u64, write: bool) -> Option<*const [u8]>;
    /// One lane's access, with every check and record. Gives what was there.
    fn access(&mut self, op: &Op, lane: usize, address: u64, value: u64) -> Result<u64, Fault>;
    /// Says whether there is a watch that records accesses to this address, and readies it for the code's.
    fn begin_watching(&mut self, address: u64) -> bool;
    fn watch(&mut self) -> &mut Watch;
    /// Gives the result, unless that ends the run.
    fn divide_by_zero(&mut self, op: &Op, lane: usize) -> Result<u64, Fault>;

    /// Draws random numbers, and gives the ticks that each takes.
    fn draw(&mut self, _generator: ExternId, _values: &mut [u64]) -> u64 {
        unreachable!("kernels call no externs")
    }

    /// Takes back the latest draws.
    fn put_back(&mut self, _generator: ExternId, _count: usize) {}

    /// A kernel's operation has touched bytes between these. The site keeps `numbers` for the next call.
    fn reach(&mut self, _op: &Op, _start: u64, _bytes: u64, _numbers: &mut [usize; 2]) {}

    /// Carries out a kernel's operation for the running lanes. Gives its fuel, and whether it copied a page.
    fn interpret(&mut self, _op: &Op, _operands: &mut Operands) -> Result<(u64, bool), Fault> {
        unreachable!("the host's interpreter takes over instead")
    }
}

/// The operands and the result of an operation that is left to the interpreter.
pub(crate) struct Operands<'a> {
    state: &'a mut State,
    site: &'a Site,
}

impl Operands<'_> {
    pub fn running(&mut self) -> &[u32] {
        self.state.group(None)
    }

    /// An operand's lanes, or else its one value.
    pub fn get<T: bytemuck::Pod>(&mut self, index: usize) -> Result<&[[T; WARP]], u64> {
        match self.site.rows[index] {
            Some(row) => Ok(self.state.row(row)),
            None => Err(*self.state.at(OPERANDS + 8 * index)),
        }
    }

    pub fn result<T: bytemuck::Pod>(&mut self) -> &mut [[T; WARP]] {
        self.state.row(self.site.result.expect("its result is kept"))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Request {
    /// A pure operation on three numbers. The third operand of a division says whose it is.
    Evaluate,
    Interpret,
    /// Draws ahead from the generator whose number is in the place of the site's.
    Draw,
    /// The real address of a span, given the base, the index and the lanes.
    Locate,
    /// Carries out a store that went to a copy.
    Flush,
    /// An access by lanes, given the base, the strip's first lane and the lanes.
    AccessLanes,
    /// Records a span, given its address, its last lane and the lanes. The last may be in a later strip.
    WatchSpan,
    WatchLanes,
}

impl Request {
    const ALL: [Self; 8] = [
        Self::Evaluate,
        Self::Interpret,
        Self::Draw,
        Self::Locate,
        Self::Flush,
        Self::AccessLanes,
        Self::WatchSpan,
        Self::WatchLanes,
    ];

    pub fn encode(self, site: usize) -> i32 {
        (site * Self::ALL.len() + self as usize) as i32
    }
}

/// A place in the code that makes requests.
pub(super) struct Site {
    op: Op,
    pub addressing: Addressing,
    pub has_wide_index: bool,
    /// Of the base and the index, and the bytes from one lane's element to the next.
    pub strides: [u64; 2],
    pub step: usize,
    /// Where its view, its operands' lanes and its result's lie in the state.
    pub view: Option<usize>,
    pub rows: [Option<usize>; 4],
    pub result: Option<usize>,
    reach_numbers: [usize; 2],
    /// While it has a grant: the offset up to which the watch has been told of its view's range.
    passed_on: Option<u32>,
    /// Stands in for a span that does not lie in one page, or that breaks a rule.
    copy: Vec<u8>,
}

impl Site {
    pub fn new(op: Op) -> Self {
        Self {
            op,
            addressing: Addressing::plain(0),
            has_wide_index: false,
            strides: [0; 2],
            step: 0,
            view: None,
            rows: [None; 4],
            result: None,
            reach_numbers: [0; 2],
            passed_on: None,
            copy: Vec::new(),
        }
    }

    fn writes(&self) -> bool {
        !matches!(self.op.kind, Kind::Load(_))
    }

    /// The address of a lane of a span.
    fn address(&self, [base, index]: [u64; 2], lane: usize) -> u64 {
        let index = index.wrapping_add(self.strides[1] * lane as u64);
        let index = if self.has_wide_index { index } else { u64::from(index as u32) };
        self.addressing.address(base.wrapping_add(self.strides[0] * lane as u64), index)
    }
}

/// Some lanes of a strip.
#[derive(Clone, Copy)]
struct Lanes {
    first: usize,
    mask: u32,
}

/// How the bytes of a site's copy get to memory.
enum Due {
    /// From this place in it, to so many bytes at each of two real addresses.
    Parts(usize, [(usize, usize); 2]),
    /// Lane by lane with every check, given the base and the index.
    Lanes([u64; 2], Lanes),
}

/// Answers the requests of one call of the compiled code.
pub(super) struct Service<'a, I> {
    state: &'a mut State,
    sites: &'a mut [Site],
    pages: &'a mut Pages,
    interpreter: &'a mut I,
    /// A store that went to its site's copy.
    due: Option<(usize, Due)>,
    /// The sites that have a grant.
    granted: Vec<usize>,
    /// The one that was drawn from last, and how many numbers.
    generator: Option<(ExternId, usize)>,
    fault: Option<Fault>,
}

impl<'a, I: Interpreter> Service<'a, I> {
    pub fn new(
        state: &'a mut State,
        sites: &'a mut [Site],
        pages: &'a mut Pages,
        interpreter: &'a mut I,
    ) -> Self {
        Self {
            state,
            sites,
            pages,
            interpreter,
            due: None,
            granted: Vec::new(),
            generator: None,
            fault: None,
        }
    }

    /// Says whether `next_block` has prepared a block to follow the one that has finished.
    #[inline(always)]
    pub fn go_on(&mut self, next_block: impl FnOnce(&mut I, &mut State) -> bool) -> bool {
        (0..self.sites.len()).for_each(|site| self.pass_on_reach(site));
        self.fault.is_none() && next_block(self.interpreter, self.state)
    }

    #[inline]
    pub fn finish(&mut self) -> Result<(), Fault> {
        self.revoke_grants();
        (0..self.sites.len()).for_each(|site| self.pass_on_reach(site));
        if let Some((generator, _)) = self.generator {
            self.interpreter.put_back(generator, std::mem::take(self.state.at::<u32>(DRAWS_LEFT)) as usize);
        }
        match self.fault.take() {
            None => Ok(()),
            Some(fault) => {
                [FAILED, STORE_DUE].into_iter().for_each(|flag| *self.state.at::<u32>(flag) = 0);
                Err(fault)
            }
        }
    }

    #[inline]
    pub fn answer(&mut self, request: u32, arguments @ [a, b, c]: [u64; 3]) -> u64 {
        let site = request as usize / Request::ALL.len();
        let lanes = Lanes { first: b as usize, mask: c as u32 };
        let answer = match Request::ALL[request as usize % Request::ALL.len()] {
            Request::Evaluate => self.evaluate(site, arguments),
            Request::Draw => {
                self.draw(ExternId(site as u32));
                Ok(0)
            }
            Request::Interpret => self.interpret(site),
            Request::Locate => self.locate(site, [a, b], c).map(|real| real as u64),
            Request::Flush => self.flush().map(|()| 0),
            Request::AccessLanes => self.access_lanes(site, a, lanes).map(|()| 0),
            Request::WatchSpan => {
                self.watch_span(site, a, b, lanes.mask);
                Ok(0)
            }
            Request::WatchLanes => {
                self.watch_lanes(site, a as usize, [b as u32, (b >> 32) as u32], lanes.mask);
                Ok(0)
            }
        };
        if std::mem::take(&mut self.pages.has_moved) {
            self.sites
                .iter()
                .filter_map(|site| site.view)
                .for_each(|view| self.state.at::<View>(view).page_bytes_left = 0);
        }
        answer.unwrap_or_else(|fault| {
            (self.fault, *self.state.at::<u32>(FAILED)) = (Some(fault), 1);
            0
        })
    }

    /// With 0, it is the first running lane of the block.
    fn lanes(&mut self, packed: u64) -> Lanes {
        if packed != 0 {
            return Lanes { first: (packed >> 32) as usize, mask: packed as u32 };
        }
        let words: &[u32] = self.state.slice(RUNNING, self.state.layout.warps);
        let first = words.iter().enumerate().find(|(_, lanes)| **lanes != 0);
        Lanes {
            first: first.map_or(0, |(warp, lanes)| warp * WARP + lanes.trailing_zeros() as usize),
            mask: 1,
        }
    }

    #[inline]
    fn evaluate(&mut self, site: usize, arguments: [u64; 3]) -> Result<u64, Fault> {
        let op = self.sites[site].op;
        let Kind::Pure(pure) = op.kind else { unreachable!("only pure operations are evaluated") };
        pure.evaluate(arguments).map(Ok).unwrap_or_else(|| {
            let lanes = self.lanes(arguments[2]);
            self.interpreter.divide_by_zero(&op, lanes.first + lanes.mask.trailing_zeros() as usize)
        })
    }

    fn interpret(&mut self, site: usize) -> Result<u64, Fault> {
        if !matches!(self.sites[site].op.kind, Kind::Pure(_) | Kind::Collective(_)) {
            self.revoke_grants();
        }
        let site = &self.sites[site];
        let (fuel, has_copied) =
            self.interpreter.interpret(&site.op, &mut Operands { state: self.state, site })?;
        if has_copied {
            self.pages.forget_reads();
        }
        Ok(fuel)
    }

    #[inline(always)]
    fn pass_on_reach(&mut self, site: usize) {
        let site = &mut self.sites[site];
        let Some(view) = site.view.map(|view| self.state.at::<View>(view)) else { return };
        if let Some(bytes) = view.greatest.checked_sub(view.least) {
            let start = view.start + u64::from(view.least);
            self.interpreter.reach(
                &site.op,
                start,
                u64::from(bytes) + u64::from(site.addressing.size),
                &mut site.reach_numbers,
            );
            view.least = u32::MAX;
            view.greatest = 0;
        }
    }

    fn draw(&mut self, generator: ExternId) {
        // What a short loop leaves unused has to be put back, so the first draws are few.
        let count = self.generator.map_or(1, |(_, earlier)| 2 * earlier).min(self.state.layout.draws_at_once);
        let place = self.state.layout.draws;
        let values = self.state.slice(place, count);
        let ticks = self.interpreter.draw(generator, values);
        values.reverse();
        (*self.state.at(DRAWS_LEFT), *self.state.at(DRAW_TICKS)) = (count as u32, ticks);
        self.generator = Some((generator, count));
    }

    fn lane_of(&mut self, row: Option<usize>, is_wide: bool, lane: usize) -> u64 {
        match row {
            Some(row) if is_wide => *self.state.at(row + 8 * lane),
            Some(row) => (*self.state.at::<u32>(row + 4 * lane)).into(),
            None => 0,
        }
    }
}
