//! The tables by which compiled code finds the pages of an allocation.

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::server::{Interpreter, Site};
use super::state::State;
use crate::linking;
use crate::memory::{PAGE, offset_of, window_base, window_of};

/// Offsets have 32 bits, so the rest of a larger allocation is left to the server.
const LARGEST_VIEW: u64 = (1 << 32) - PAGE;
const MOST_TABLES_KEPT: usize = 64;

/// The allocation that one place in the code used last.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct View {
    pub start: u64,
    /// With 0, no address is in it.
    pub size: u64,
    /// The real address of its table.
    pub pages: u64,
    /// The page that it found last: its address, at how many of its elements a span can start, and its
    /// real address.
    pub page_start: u64,
    pub page_bytes_left: u64,
    pub page: u64,
    /// The offsets of the first and the last element that a kernel has touched through it, and that have yet
    /// to be noted.
    pub least: u32,
    pub greatest: u32,
    /// The offsets of a range that the code need not tell a watch of.
    pub watched_from: u32,
    pub watched_to: u32,
}

impl View {
    pub const EMPTY: Self = Self {
        start: 0,
        size: 0,
        pages: 0,
        page_start: 0,
        page_bytes_left: 0,
        page: 0,
        least: u32::MAX,
        greatest: 0,
        watched_from: u32::MAX,
        watched_to: 0,
    };
}

// SAFETY: it has only integers, and no padding.
unsafe impl Zeroable for View {}
unsafe impl Pod for View {}

/// For each page, its real address, or 0 until the code has asked for it.
#[derive(Default)]
struct Table {
    pages: Vec<usize>,
    filled: Vec<usize>,
}

/// A table for reading each allocation, and one for writing it.
#[derive(Default)]
pub(super) struct Pages {
    tables: FxHashMap<(u32, bool), Table>,
    in_use: Vec<(u32, bool)>,
    /// Set when a page that was read may have moved, and views may still have it as their last.
    pub has_moved: bool,
}

impl Pages {
    /// Turns a view to the allocation of an address, if the code may use that without the server.
    pub fn show(&mut self, view: &mut View, address: u64, write: bool, interpreter: &mut dyn Interpreter) {
        let key = (window_of(address), write);
        let Some(size) = interpreter.open_size(key.0, write).map(|size| size.min(LARGEST_VIEW)) else {
            return;
        };
        let table = self.tables.entry(key).or_default();
        if !self.in_use.contains(&key) {
            self.in_use.push(key);
            table.pages.resize(size.div_ceil(PAGE) as usize, 0);
        }
        let pages = linking::real(table.pages.as_mut_ptr()) as u64;
        *view = View { start: window_base(key.0), size, pages, ..View::EMPTY };
    }

    /// The real address of bytes that lie in one page of the view.
    pub fn find(
        &mut self,
        view: &View,
        (address, bytes): (u64, u64),
        write: bool,
        interpreter: &mut dyn Interpreter,
    ) -> Option<usize> {
        let offset = address.wrapping_sub(view.start);
        if offset >= view.size || bytes > (view.size - offset).min(PAGE - offset % PAGE) {
            return None;
        }
        let table = self.tables.get_mut(&(window_of(address), write))?;
        let number = (offset / PAGE) as usize;
        let mut real = table.pages[number];
        if real == 0 {
            let page = interpreter.page(address - offset % PAGE, write)?;
            if (page.len() as u64) < PAGE.min(view.size - offset / PAGE * PAGE) {
                return None;
            }
            real = linking::real(page);
            table.pages[number] = real;
            table.filled.push(number);
            if write {
                self.note_write(address);
            }
        }
        Some(real + (offset % PAGE) as usize)
    }

    /// A page that is written may have become a copy of the one that was read.
    pub fn note_write(&mut self, address: u64) {
        let table = self.tables.get_mut(&(window_of(address), false));
        if let Some(real) = table.and_then(|table| table.pages.get_mut((offset_of(address) / PAGE) as usize))
        {
            self.has_moved |= std::mem::take(real) != 0;
        }
    }

    /// Any page that was read may have become a copy.
    pub fn forget_reads(&mut self) {
        self.has_moved = true;
        for key in self.in_use.iter().filter(|(_, write)| !write) {
            self.tables.get_mut(key).into_iter().for_each(Table::clear);
        }
    }

    pub fn forget(&mut self, state: &mut State, sites: &[Site]) {
        sites.iter().filter_map(|site| site.view).for_each(|view| *state.at(view) = View::EMPTY);
        for key in self.in_use.drain(..) {
            self.tables.get_mut(&key).into_iter().for_each(Table::clear);
        }
        if self.tables.len() > MOST_TABLES_KEPT {
            self.tables.clear();
        }
    }
}

impl Table {
    fn clear(&mut self) {
        self.filled.drain(..).for_each(|number| self.pages[number] = 0);
    }
}
