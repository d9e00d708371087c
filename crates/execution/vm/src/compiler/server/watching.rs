//! Telling the [`Watch`] which bytes compiled code has touched.
//!
//! A site's first access is told at once, since its order among the others matters. The site is then *granted* a
//! range in its view. The code skips what lies in that and lengthens it by itself, until the grant is revoked.

use std::ops::Range;

use super::{Interpreter, Service, Site};
use crate::compiler::pages::View;
use crate::device::{WARP, bits};
use crate::memory::{offset_of, window_of};
use crate::{AccessKind, Watch};

impl<I: Interpreter> Service<'_, I> {
    /// The lanes in `mask` have their elements a step apart from `address` on. So have all from there to `last`.
    pub(super) fn watch_span(&mut self, number: usize, address: u64, last: u64, mask: u32) {
        let Site { op, step, addressing, .. } = self.sites[number];
        let step = step as u64;
        let size = u64::from(addressing.size);
        let first = u64::from(mask.trailing_zeros());
        let count = u64::from(mask.count_ones());
        let start = address.wrapping_add(step * first);
        if step > 0 && u64::from(mask.ilog2()) + 1 - first != count {
            let mut offsets = [0; WARP];
            let window = start - offset_of(start);
            // Windows start at multiples of 2^32.
            for (offset, lane) in offsets.iter_mut().zip(bits(mask)) {
                *offset = (address as u32).wrapping_add(step as u32 * lane as u32);
            }
            return self.record(number, start, |watch, kind| {
                watch.note_list(op.location, kind, window, &offsets[..count as usize], size)
            });
        }
        self.record(number, start, |watch, kind| {
            if step > size {
                watch.bytes_of(op.location, kind, start, size).insert_spaced(
                    start,
                    step,
                    last + 1 - first,
                    size,
                );
                return start..start + size;
            }
            watch.note(op.location, kind, start, step * (last - first) + size);
            start..start + step * (last - first) + size
        });
    }

    /// A strip's offsets in its view are `origin + index * scale`, with the indices at this place in the state.
    pub(super) fn watch_lanes(
        &mut self,
        number: usize,
        indices: usize,
        [origin, scale]: [u32; 2],
        mask: u32,
    ) {
        let Site { op, addressing, view: Some(view), .. } = self.sites[number] else { return };
        let start = self.state.at::<View>(view).start;
        let width = self.state.strip();
        let indices: &[u32] = self.state.slice(indices, width);
        let mut offsets = [0; WARP];
        let count = mask.count_ones() as usize;
        for (offset, index) in offsets.iter_mut().zip(indices) {
            *offset = index.wrapping_mul(scale).wrapping_add(origin);
        }
        if mask.trailing_ones() as usize != count {
            bits(mask).zip(0..count).for_each(|(lane, place)| offsets[place] = offsets[lane]);
        }
        self.record(number, start, |watch, kind| {
            watch.note_list(op.location, kind, start, &offsets[..count], addressing.size.into())
        });
    }

    /// `note` tells the watch of an access in the allocation of `address`, and gives some of its bytes.
    #[inline(always)]
    fn record(&mut self, number: usize, address: u64, note: impl Fn(&mut Watch, AccessKind) -> Range<u64>) {
        if self.sites[number].passed_on.is_some() {
            self.pass_on_watched(number);
        } else if self.interpreter.begin_watching(address) {
            (0..self.granted.len()).for_each(|index| self.pass_on_watched(self.granted[index]));
        } else {
            return;
        }
        let Site { op, .. } = self.sites[number];
        let watch = self.interpreter.watch();
        let kinds = AccessKind::of(&op);
        let order = watch.order();
        let mut bytes = 0..0;
        for &kind in kinds {
            bytes = note(watch, kind);
            bytes = watch.held_around(op.location, kind, bytes);
        }
        if watch.order() != order {
            self.revoke_grants();
        }
        // Each block that reads a flag must be seen to.
        if !kinds.contains(&AccessKind::Observe) {
            self.grant(number, bytes);
        }
    }

    #[inline(always)]
    fn grant(&mut self, number: usize, bytes: Range<u64>) {
        let site = &mut self.sites[number];
        let Some(view) = site.view.map(|view| self.state.at::<View>(view)) else { return };
        if view.size > 0 && window_of(view.start) == window_of(bytes.start) {
            let offset = |address: u64| address.saturating_sub(view.start).min(view.size) as u32;
            view.watched_from = offset(bytes.start);
            view.watched_to = offset(bytes.end);
            if site.passed_on.replace(view.watched_to).is_none() {
                self.granted.push(number);
            }
        }
    }

    #[inline(always)]
    fn pass_on_watched(&mut self, number: usize) {
        let Site { op, view: Some(view), passed_on: Some(told), .. } = &mut self.sites[number] else {
            return;
        };
        let View { start, watched_to, .. } = *self.state.at(*view);
        if watched_to > *told {
            let address = start + u64::from(*told);
            let bytes = u64::from(watched_to - *told);
            self.interpreter.watch().note(op.location, AccessKind::of(op)[0], address, bytes);
            *told = watched_to;
        }
    }

    /// Call it before anything else is told to the watch, or a view turns elsewhere.
    #[inline]
    pub(super) fn revoke_grants(&mut self) {
        while let Some(number) = self.granted.pop() {
            self.pass_on_watched(number);
            let site = &mut self.sites[number];
            site.passed_on = None;
            if let Some(view) = site.view.map(|view| self.state.at::<View>(view)) {
                view.watched_from = View::EMPTY.watched_from;
                view.watched_to = View::EMPTY.watched_to;
            }
        }
    }
}
