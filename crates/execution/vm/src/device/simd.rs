//! Loops over lanes for which the compiler does not find WebAssembly's vector instructions.

#[cfg(not(target_feature = "simd128"))]
pub(super) use portable::*;
#[cfg(target_feature = "simd128")]
pub(super) use vectors::*;

/// Turns indices into offsets.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    /// Flips the sign bit of signed indices, which orders them as unsigned ones.
    pub bias: u32,
    /// The index of lanes that are not running.
    pub filler: u32,
    pub scale: u32,
    pub origin: u32,
}

#[cfg(not(target_feature = "simd128"))]
mod portable {
    use super::Scaling;
    use crate::device::mask::{Mask, WARP, Warp};
    use crate::device::pools::{Lane, each};
    use crate::device::registers::{Source, blend_warp};
    use crate::device::sweep::passing;

    /// A bit for each lane that holds zero.
    #[inline(always)]
    pub fn zero_lanes(values: &Warp<u32>) -> u32 {
        passing(values, |value| value == 0)
    }

    /// Sets the running warps' offsets, and gives the least and the greatest index, with the bias.
    #[inline(always)]
    pub fn scale_indices(
        (pool, source): (&[Warp<u32>], Source),
        mask: &Mask,
        by: Scaling,
        offsets: &mut [Warp<u32>],
    ) -> [u32; 2] {
        let (mut least, mut greatest) = (u32::MAX, 0);
        for warp in mask.warps() {
            let mut indices = [by.filler; WARP];
            blend_warp(&mut indices, &pool[source.at(warp)], mask.in_warp(warp));
            offsets[warp] = each(&indices, |index| index.wrapping_mul(by.scale).wrapping_add(by.origin));
            least = indices.iter().fold(least, |least, index| least.min(index ^ by.bias));
            greatest = indices.iter().fold(greatest, |greatest, index| greatest.max(index ^ by.bias));
        }
        [least, greatest]
    }

    /// Whether a warp's offsets follow one another.
    #[inline(always)]
    pub fn follow_on(offsets: &Warp<u32>, size: u32) -> bool {
        (0..WARP).all(|lane| offsets[lane].wrapping_sub(offsets[0]) == lane as u32 * size)
    }

    /// Both have the same length, which is a constant multiple of 16 bytes.
    #[inline(always)]
    pub fn copy(to: &mut [u8], from: &[u8]) {
        to.copy_from_slice(from);
    }

    #[inline(always)]
    pub fn fill<L: Lane, const LANES: usize>(to: &mut [L; LANES], value: L) {
        *to = [value; LANES];
    }
}

#[cfg(target_feature = "simd128")]
mod vectors {
    use std::arch::wasm32::*;

    use super::Scaling;
    use crate::device::mask::{LANE_BITS, Mask, WARP, Warp};
    use crate::device::pools::Lane;
    use crate::device::registers::Source;

    #[inline(always)]
    fn load<T: bytemuck::Pod>(values: &[T], vector: usize) -> v128 {
        let bytes = &bytemuck::cast_slice::<T, u8>(values)[16 * vector..][..16];
        // SAFETY: as in `store`.
        unsafe { v128_load(bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn store<T: bytemuck::Pod>(values: &mut [T], vector: usize, value: v128) {
        let bytes = &mut bytemuck::cast_slice_mut::<T, u8>(values)[16 * vector..][..16];
        // SAFETY: there is room for a vector, and it needs no alignment.
        unsafe { v128_store(bytes.as_mut_ptr().cast(), value) }
    }

    #[inline(always)]
    pub fn zero_lanes(values: &Warp<u32>) -> u32 {
        // Narrowing saturates, so only zero becomes zero.
        let eight = |at: usize| i16x8_narrow_i32x4(load(values, at), load(values, at + 1));
        let sixteen =
            |at: usize| i8x16_bitmask(i8x16_eq(i8x16_narrow_i16x8(eight(at), eight(at + 2)), i8x16_splat(0)));
        u32::from(sixteen(0)) | u32::from(sixteen(4)) << 16
    }

    #[inline(always)]
    pub fn scale_indices(
        (pool, source): (&[Warp<u32>], Source),
        mask: &Mask,
        by: Scaling,
        offsets: &mut [Warp<u32>],
    ) -> [u32; 2] {
        let [bias, filler, scale, origin] =
            [by.bias, by.filler, by.scale, by.origin].map(|it| u32x4_splat(it));
        let (mut least, mut greatest) = (u32x4_splat(u32::MAX), u32x4_splat(0));
        for warp in mask.warps() {
            let (indices, offsets, lanes) = (&pool[source.at(warp)], &mut offsets[warp], mask.in_warp(warp));
            let mut take = |vector: usize, indices: v128| {
                store(offsets, vector, u32x4_add(u32x4_mul(indices, scale), origin));
                let ordered = v128_xor(indices, bias);
                (least, greatest) = (u32x4_min(least, ordered), u32x4_max(greatest, ordered));
            };
            if lanes == u32::MAX {
                (0..WARP / 4).for_each(|vector| take(vector, load(indices, vector)));
                continue;
            }
            for vector in 0..WARP / 4 {
                let idle = u32x4_eq(v128_and(u32x4_splat(lanes), load(&LANE_BITS, vector)), u32x4_splat(0));
                take(vector, v128_bitselect(filler, load(indices, vector), idle));
            }
        }
        let [least, greatest] = [least, greatest].map(bytemuck::cast::<v128, [u32; 4]>);
        [least.into_iter().fold(u32::MAX, u32::min), greatest.into_iter().fold(0, u32::max)]
    }

    #[inline(always)]
    pub fn follow_on(offsets: &Warp<u32>, size: u32) -> bool {
        let misfits = |vector: usize| {
            let steps = u32x4_add(u32x4(0, size, 2 * size, 3 * size), u32x4_splat(4 * vector as u32 * size));
            v128_xor(u32x4_sub(load(offsets, vector), u32x4_splat(offsets[0])), steps)
        };
        offsets[WARP - 1].wrapping_sub(offsets[0]) == (WARP as u32 - 1) * size
            && !v128_any_true((0..WARP / 4).map(misfits).fold(u32x4_splat(0), |all, more| v128_or(all, more)))
    }

    #[inline(always)]
    pub fn copy(to: &mut [u8], from: &[u8]) {
        (0..to.len() / 16).for_each(|vector| store(to, vector, load(from, vector)));
    }

    #[inline(always)]
    pub fn fill<L: Lane, const LANES: usize>(to: &mut [L; LANES], value: L) {
        let values =
            if size_of::<L>() == 4 { u32x4_splat(value.into() as u32) } else { u64x2_splat(value.into()) };
        (0..size_of_val(to) / 16).for_each(|vector| store(to, vector, values));
    }
}
