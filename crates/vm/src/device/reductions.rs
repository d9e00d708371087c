//! Reductions over lanes, for which the compiler does not find WebAssembly's vector instructions.

#[cfg(not(target_feature = "simd128"))]
pub(super) use portable::*;
#[cfg(target_feature = "simd128")]
pub(super) use vectors::*;

#[cfg(not(target_feature = "simd128"))]
mod portable {
    use crate::device::mask::Warp;
    use crate::device::sweep::passing;

    /// A bit for each lane that holds zero.
    #[inline(always)]
    pub fn zero_lanes(values: &Warp<u32>) -> u32 {
        passing(values, |value| value == 0)
    }

    /// The least and the greatest value.
    #[inline(always)]
    pub fn extent(warps: impl Iterator<Item = Warp<u32>>) -> [u32; 2] {
        warps
            .flatten()
            .fold([u32::MAX, 0], |[least, greatest], value| [least.min(value), greatest.max(value)])
    }
}

#[cfg(target_feature = "simd128")]
mod vectors {
    use std::arch::wasm32::*;

    use crate::device::mask::{WARP, Warp};

    #[inline(always)]
    fn four(values: &Warp<u32>, at: usize) -> v128 {
        bytemuck::cast([values[at], values[at + 1], values[at + 2], values[at + 3]])
    }

    #[inline(always)]
    pub fn zero_lanes(values: &Warp<u32>) -> u32 {
        // Narrowing saturates, so only zero becomes zero.
        let eight = |at: usize| i16x8_narrow_i32x4(four(values, at), four(values, at + 4));
        let sixteen =
            |at: usize| i8x16_bitmask(i8x16_eq(i8x16_narrow_i16x8(eight(at), eight(at + 8)), i8x16_splat(0)));
        u32::from(sixteen(0)) | u32::from(sixteen(16)) << 16
    }

    #[inline(always)]
    pub fn extent(warps: impl Iterator<Item = Warp<u32>>) -> [u32; 2] {
        let (mut least, mut greatest) = (u32x4_splat(u32::MAX), u32x4_splat(0));
        for values in warps {
            for vector in 0..WARP / 4 {
                let values = four(&values, 4 * vector);
                (least, greatest) = (u32x4_min(least, values), u32x4_max(greatest, values));
            }
        }
        let [least, greatest] = [least, greatest].map(bytemuck::cast::<v128, [u32; 4]>);
        [least.into_iter().fold(u32::MAX, u32::min), greatest.into_iter().fold(0, u32::max)]
    }
}
