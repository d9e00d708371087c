//! The bytes of one allocation, held only where they were written.

use std::cell::Cell;
use std::rc::Rc;

use super::{Reader, Writer};
use crate::{Fault, FaultKind};

pub(crate) const PAGE: u64 = 1 << 14;

/// What a 4 GiB WebAssembly heap can spare. It holds natively too, so that runs agree.
const MOST_HELD: u64 = 3 << 30;

/// Bytes that are new to the process are slow: the system has to find and clear them.
pub(super) const CLAIMED_PER_FUEL: usize = 2;
pub(super) const COMPARED_PER_FUEL: usize = 8;

/// Copies and fills share a page until one of its holders writes to it.
pub(crate) type Page = Rc<[u8]>;

pub(super) enum Contents {
    /// At most one page, and empty until written.
    Small(Box<[u8]>),
    Paged(Box<Paged>),
}

pub(crate) struct Paged {
    /// Grows only as far as the last page that was ever set.
    pages: Vec<Option<Page>>,
    /// Stands in for every page that is not set.
    background: Page,
}

/// Accounts for the real memory behind all allocations.
pub(super) struct Store {
    /// Snapshots share it, as one may be the last to hold a page.
    held: Rc<Cell<u64>>,
    /// What claiming and comparing bytes has taken since it was last asked for.
    pub fuel: Cell<u64>,
    /// For each byte value, the one page that is full of it.
    uniform: Vec<Option<Page>>,
}

/// As `==`, whose `memcmp` goes byte by byte in WebAssembly.
pub(super) fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let differences = |(a, b): (&[u8], &[u8])| a.iter().zip(b).fold(0, |all, (a, b)| all | a ^ b);
    a.len() == b.len() && a.chunks(1024).zip(b.chunks(1024)).all(|pair| differences(pair) == 0)
}

impl Store {
    pub(super) fn new() -> Self {
        Self { held: Rc::default(), fuel: Cell::new(0), uniform: vec![None; 256] }
    }

    pub(super) fn held(&self) -> u64 {
        self.held.get()
    }

    pub(super) fn counter(&self) -> Rc<Cell<u64>> {
        self.held.clone()
    }

    pub(super) fn uniform(&mut self, byte: u8) -> Page {
        self.uniform[usize::from(byte)].get_or_insert_with(|| vec![byte; PAGE as usize].into()).clone()
    }

    pub(super) fn charge(&self, fuel: usize) {
        self.fuel.update(|sum| sum + fuel as u64);
    }

    pub(super) fn claim(&mut self, bytes: usize) -> Result<(), Fault> {
        let held = self.held() + bytes as u64;
        if held > MOST_HELD {
            let message = format!("the program has written more than the limit of {} GiB", MOST_HELD >> 30);
            return Err(Fault::fatal(FaultKind::MemoryLimit, message));
        }
        self.held.set(held);
        self.charge(bytes / CLAIMED_PER_FUEL);
        Ok(())
    }

    fn release(&mut self, page: Option<Page>) {
        if let Some(page) = page.filter(|page| Rc::strong_count(page) == 1) {
            self.held.set(self.held() - page.len() as u64);
        }
    }
}

impl Contents {
    pub(super) fn new(bytes: u64, store: &mut Store) -> Self {
        if bytes <= PAGE {
            Self::Small(Box::default())
        } else {
            Self::Paged(Box::new(Paged { pages: Vec::new(), background: store.uniform(0) }))
        }
    }

    /// The contents of an allocation of `size` bytes.
    #[inline(always)]
    pub(super) fn reader(&self, size: u64) -> Reader<'_> {
        static ZEROS: [u8; PAGE as usize] = [0; PAGE as usize];
        match self {
            Self::Small(bytes) if bytes.is_empty() => Reader::Flat(&ZEROS[..size.min(PAGE) as usize]),
            Self::Small(bytes) => Reader::Flat(bytes),
            Self::Paged(paged) => Reader::Paged(paged, size),
        }
    }

    #[inline(always)]
    pub(super) fn writer(&mut self) -> Writer<'_> {
        match self {
            Self::Small(bytes) => Writer::Flat(bytes),
            Self::Paged(paged) => Writer::Paged(paged),
        }
    }

    /// The bytes from `offset`, which must be below `size`, to the end of its page, which is then held.
    pub(super) fn chunk_mut(
        &mut self,
        offset: u64,
        size: u64,
        store: &mut Store,
    ) -> Result<&mut [u8], Fault> {
        if self.writer().chunk(offset).is_empty() {
            let length = PAGE.min(size - offset / PAGE * PAGE) as usize;
            store.claim(length)?;
            match self {
                Self::Small(bytes) => *bytes = vec![0; length].into(),
                Self::Paged(paged) => {
                    let index = (offset / PAGE) as usize;
                    let copy = Rc::from(&paged.page(index)[..length]);
                    paged.set_page(index, &copy, store);
                }
            }
        }
        Ok(self.writer().into_chunk(offset))
    }

    pub(super) fn paged(&self) -> Option<&Paged> {
        match self {
            Self::Small(_) => None,
            Self::Paged(paged) => Some(paged),
        }
    }

    pub(super) fn paged_mut(&mut self) -> Option<&mut Paged> {
        match self {
            Self::Small(_) => None,
            Self::Paged(paged) => Some(paged),
        }
    }

    pub(super) fn discard(&mut self, store: &mut Store) {
        match std::mem::replace(self, Self::Small(Box::default())) {
            Self::Small(bytes) => store.held.set(store.held() - bytes.len() as u64),
            Self::Paged(paged) => paged.pages.into_iter().for_each(|page| store.release(page)),
        }
    }
}

impl Paged {
    #[inline(always)]
    pub(crate) fn page(&self, index: usize) -> &Page {
        match self.pages.get(index) {
            Some(Some(page)) => page,
            _ => &self.background,
        }
    }

    /// The page at an offset, if it has been set and is not shared.
    #[inline(always)]
    pub(super) fn owned_page(&mut self, offset: u64) -> Option<&mut [u8]> {
        Rc::get_mut(self.pages.get_mut(usize::try_from(offset / PAGE).ok()?)?.as_mut()?)
    }

    /// The page that fills the whole allocation, if nothing else was ever set.
    pub(super) fn only_page(&self) -> Option<&Page> {
        self.pages.is_empty().then_some(&self.background)
    }

    /// The offset after the last page that was ever set.
    pub(super) fn reach(&self) -> u64 {
        self.pages.len() as u64 * PAGE
    }

    pub(super) fn set_page(&mut self, index: usize, page: &Page, store: &mut Store) {
        if Rc::ptr_eq(self.page(index), page) {
            return;
        }
        if index >= self.pages.len() {
            self.pages.resize(index + 1, None);
        }
        store.release(self.pages[index].replace(page.clone()));
    }

    pub(super) fn set_all(&mut self, page: Page, store: &mut Store) {
        self.pages.drain(..).for_each(|page| store.release(page));
        self.background = page;
    }
}
