//! Which bytes nothing has written yet, how they came where they are, and who uses them.
//!
//! Accesses arrive in stretches, with no order among them but that of each place's first. A read counts
//! only if its bytes were unwritten in any order, so some uses are missed and none is invented.

use rangemap::{RangeMap, RangeSet};
use std::collections::BTreeMap;
use std::ops::Range;
use streamlanes_model::StackId;
use streamlanes_vm::{
    AccessKind, Executable, LoadUse, MASK_BYTES, Site, Span, Touch, window_base, window_of,
};

/// Past this many separate ranges, in all or in its buffer, a write with gaps counts as filling them.
const MOST_RANGES: usize = 40_000;
const MOST_IN_BUFFER: usize = 2_000;
/// A C function may well read a struct's padding, which is shorter than this.
const LONGEST_PADDING: u64 = 16;
/// A longer way is told by its start.
const MOST_COPIES: usize = 4;

#[derive(Default)]
pub(super) struct Uninitialized {
    /// The values index `routes`.
    bytes: RangeMap<u64, usize>,
    routes: Vec<Route>,
}

/// How unwritten bytes came to be where they are.
#[derive(Clone, PartialEq)]
pub(super) struct Route {
    /// The start of the allocation that they came from, and the call that made it.
    pub origin: u64,
    pub allocation: Place,
    pub copies: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Call(StackId),
    Code(Site),
}

pub(super) struct Use {
    pub site: Site,
    /// The unwritten range that it reads from.
    pub addresses: Range<u64>,
    pub route: Route,
}

/// A copy that the program's own code has made in one go, as by `memcpy`.
struct Transfer<'a> {
    to: u64,
    from: Range<u64>,
    write: &'a Touch,
}

impl Uninitialized {
    pub fn allocate(&mut self, addresses: Range<u64>, allocation: Place) {
        if addresses.is_empty() {
            return;
        }
        if self.bytes.is_empty() {
            self.routes.clear();
        }
        self.routes.push(Route { origin: addresses.start, allocation, copies: Vec::new() });
        self.bytes.insert(addresses, self.routes.len() - 1);
    }

    pub fn initialize(&mut self, addresses: Range<u64>) {
        if self.meets(&addresses) {
            self.bytes.remove(addresses);
        }
    }

    fn meets(&self, addresses: &Range<u64>) -> bool {
        !addresses.is_empty() && self.bytes.overlaps(addresses)
    }

    /// The target becomes as written or unwritten as the source.
    pub fn copy(&mut self, to: u64, from: Range<u64>, place: Place) {
        let moved = |address: u64| to.saturating_add(address.clamp(from.start, from.end) - from.start);
        let carried: Vec<_> = match self.bytes.len() < MOST_RANGES && !from.is_empty() {
            true => self
                .bytes
                .overlapping(&from)
                .take(2 * MOST_IN_BUFFER)
                .map(|(range, &route)| (moved(range.start)..moved(range.end), route))
                .collect(),
            false => Vec::new(),
        };
        self.initialize(to..moved(from.end));
        for (addresses, route) in carried.into_iter().filter(|(addresses, _)| !addresses.is_empty()) {
            let route = self.extended(route, place);
            self.bytes.insert(addresses, route);
        }
    }

    fn extended(&mut self, index: usize, copy: Place) -> usize {
        let mut route = self.routes[index].clone();
        if route.copies.len() >= MOST_COPIES || route.copies.contains(&copy) {
            return index;
        }
        route.copies.push(copy);
        if self.routes.last() != Some(&route) {
            self.routes.push(route);
        }
        self.routes.len() - 1
    }

    /// Takes in one stretch of a thread's or a kernel's accesses.
    pub fn follow(&mut self, touches: &[Touch], executable: &Executable) -> Vec<Use> {
        let reads =
            touches.iter().filter(|touch| !matches!(touch.kind, AccessKind::Write | AccessKind::Signal));
        let doubtful =
            reads.filter(|touch| touch.spans.iter().any(|span| self.meets(&(span.start..span.end))));
        let doubtful: Vec<_> =
            doubtful.map(|touch| (touch, executable.load_use(touch.site.location()))).collect();

        let mut uses = Vec::new();
        for &(read, _) in doubtful.iter().filter(|(_, load_use)| *load_use == LoadUse::Used) {
            uses.extend(self.use_in(read.site, read.first.as_slice(), 1));
        }
        let writes = || touches.iter().filter(|touch| touch.kind.writes());
        // An update reads before it writes, so it gives no value to what it reads.
        let (updates, plain): (Vec<_>, Vec<_>) = writes().partition(|touch| match touch.kind {
            AccessKind::Write => executable.is_update(touch.site.location()),
            kind => matches!(kind, AccessKind::Add | AccessKind::Update),
        });
        self.write_all(&plain);

        let mut copies = Vec::new();
        let mut shuffles = Vec::new();
        for (read, load_use) in doubtful {
            let target = match load_use {
                LoadUse::CopiedAt(location) => writes().find(|write| write.site.location() == location),
                LoadUse::PassedToLibrary => writes().find(|write| write.site == read.site),
                LoadUse::Used | LoadUse::Unused => None,
            };
            match (load_use, target) {
                (_, Some(write)) if is_overwritten(write, writes()) => {}
                (_, Some(write)) => match as_copy(read, write) {
                    Some(copy) => copies.push(copy),
                    None => shuffles.extend(self.as_shuffle(read, write).map(|shuffle| (write, shuffle))),
                },
                (LoadUse::Used, _) => uses.extend(self.use_in(read.site, &read.spans, 1)),
                (LoadUse::PassedToLibrary, _) => {
                    uses.extend(self.use_in(read.site, &read.spans, LONGEST_PADDING))
                }
                _ => {}
            }
        }
        self.write_all(&updates);
        for (write, (to, route)) in shuffles {
            let route = self.extended(route, Place::Code(write.site));
            let vacancies = MOST_IN_BUFFER.min(MOST_RANGES.saturating_sub(self.bytes.len()));
            to.into_iter().take(vacancies).for_each(|run| self.bytes.insert(run, route));
        }
        for Transfer { to, from, write } in copies {
            self.copy(to, from, Place::Code(write.site));
            // Places are listed in the order of their first accesses.
            let later = touches.iter().skip_while(|touch| !std::ptr::eq(*touch, write));
            for read in later.filter(|touch| touch.kind == AccessKind::Read) {
                if executable.load_use(read.site.location()) == LoadUse::Used {
                    uses.extend(self.use_in(read.site, &read.spans, 1));
                }
            }
        }
        uses
    }

    /// Places that write the fields of one array fill each other's gaps, so their bytes are joined first.
    fn write_all(&mut self, touches: &[&Touch]) {
        let mut with_gaps = BTreeMap::new();
        for span in touches.iter().flat_map(|touch| &touch.spans) {
            if span.mask.is_none() {
                self.initialize(span.start..span.end);
            } else if self.meets(&(span.start..span.end)) {
                let joined = with_gaps.entry(span.start / MASK_BYTES);
                joined.and_modify(|joined| *joined = span.union(joined)).or_insert_with(|| span.clone());
            }
        }
        let with_gaps = Vec::from_iter(with_gaps.into_values());
        for spans in with_gaps.chunk_by(|a, b| window_of(a.start) == window_of(b.start)) {
            let window = window_of(spans[0].start);
            let in_buffer = self.bytes.overlapping(window_base(window)..window_base(window + 1)).count();
            let most = MOST_RANGES.min(self.bytes.len() + MOST_IN_BUFFER.saturating_sub(in_buffer));
            for span in spans {
                match self.bytes.len() < most {
                    true => span.runs().into_iter().for_each(|run| self.initialize(run)),
                    false => self.initialize(span.start..span.end),
                }
            }
        }
    }

    /// The first unwritten range of which the spans hold `least` bytes, or all that one of them has.
    fn use_in(&self, site: Site, spans: &[Span], least: u64) -> Option<Use> {
        let runs = spans.iter().filter(|span| self.meets(&(span.start..span.end))).flat_map(Span::runs);
        runs.filter(|run| !run.is_empty()).find_map(|run| {
            let is_enough = |range: &Range<u64>| {
                range.end.min(run.end) - range.start.max(run.start) >= least.min(run.end - run.start)
            };
            let (addresses, &route) = self.bytes.overlapping(&run).find(|(range, _)| is_enough(range))?;
            Some(Use { site, addresses: addresses.clone(), route: self.routes[route].clone() })
        })
    }

    /// A loop may copy in any order, which matters unless all of its source is unwritten. If so, gives the
    /// bytes that it has written, and the route.
    fn as_shuffle(&self, read: &Touch, write: &Touch) -> Option<(RangeSet<u64>, usize)> {
        let route = *self.bytes.get(&read.spans.first()?.start)?;
        if runs(read).any(|run| self.bytes.gaps(&run).next().is_some()) {
            return None;
        }
        let [from, to] = [read, write].map(|touch| RangeSet::from_iter(runs(touch)));
        let bytes = |set: &RangeSet<u64>| set.iter().map(|run| run.end - run.start).sum::<u64>();
        (bytes(&from) == bytes(&to)).then_some((to, route))
    }
}

fn runs(touch: &Touch) -> impl Iterator<Item = Range<u64>> {
    touch.spans.iter().flat_map(Span::runs).filter(|run| !run.is_empty())
}

fn is_overwritten<'a>(write: &Touch, writes: impl Iterator<Item = &'a Touch>) -> bool {
    let start = write.spans.iter().map(|span| span.start).min().unwrap_or(0);
    let own = Span::new(start, write.spans.iter().map(|span| span.end - start).max().unwrap_or(0));
    let mut others = writes.filter(|other| !std::ptr::eq(*other, write)).flat_map(|other| &other.spans);
    others.any(|span| span.intersection(&own).is_some())
}

/// The two as a copy, if it is sure which byte of the one ends up with which of the other.
fn as_copy<'a>(read: &Touch, write: &'a Touch) -> Option<Transfer<'a>> {
    let ([from], [to]) = (&read.spans[..], &write.spans[..]) else { return None };
    let is_whole = from.mask.is_none() && to.mask.is_none() && from.end - from.start == to.end - to.start;
    let is_single = read.first.as_ref() == Some(from) && read.site == write.site;
    (is_whole && is_single).then_some(Transfer { to: to.start, from: from.start..from.end, write })
}
