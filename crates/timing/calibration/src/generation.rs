//! What follows from a compute capability, by the tables of the CUDA C++ Programming Guide.

use streamlanes_model::Profile;

/// From this compute capability on: the built-in GPU that is most alike, an SM's cores, blocks and KiB of shared
/// memory, the kernels that run at once, and how many times slower double precision is.
type Generation = ((u32, u32), &'static str, [u32; 5]);

const GENERATIONS: [Generation; 21] = [
    ((0, 0), "g80", [8, 8, 16, 1, 8]),
    ((1, 2), "gtx285", [8, 8, 16, 1, 8]),
    ((2, 0), "gtx480", [32, 8, 48, 16, 8]),
    ((2, 1), "gtx480", [48, 8, 48, 16, 12]),
    ((3, 0), "gtx480", [192, 16, 48, 16, 24]),
    ((3, 5), "k40m", [192, 16, 48, 32, 3]),
    ((3, 7), "k40m", [192, 16, 112, 32, 3]),
    ((5, 0), "k40m", [128, 32, 64, 32, 32]),
    ((5, 2), "k40m", [128, 32, 96, 32, 32]),
    ((6, 0), "t4", [64, 32, 64, 128, 2]),
    ((6, 1), "t4", [128, 32, 96, 32, 32]),
    ((7, 0), "t4", [64, 32, 96, 128, 2]),
    ((7, 2), "t4", [64, 32, 96, 16, 32]),
    ((7, 5), "t4", [64, 16, 64, 128, 32]),
    ((8, 0), "a100", [64, 32, 164, 128, 2]),
    ((8, 6), "rtx3060", [128, 16, 100, 128, 64]),
    ((8, 7), "rtx3060", [128, 16, 164, 128, 64]),
    ((8, 9), "rtx4090", [128, 24, 100, 128, 64]),
    ((9, 0), "h100", [128, 32, 228, 128, 2]),
    ((10, 3), "h100", [128, 32, 228, 128, 64]),
    ((12, 0), "rtx5090", [128, 24, 100, 128, 64]),
];

/// The figures to start from: the GPU's own if it is built in. It keeps the name of the one that they are from.
pub fn closest(name: &str, compute_capability: (u32, u32)) -> Profile {
    let is_same = |it: &Profile| it.name == name && it.compute_capability == compute_capability;
    Profile::all().into_iter().find(is_same).unwrap_or_else(|| {
        let index = GENERATIONS.partition_point(|(first, ..)| *first <= compute_capability) - 1;
        let (_, like, [cores_per_sm, blocks_per_sm, shared_kib, resident_kernels, double_slowdown]) =
            GENERATIONS[index];
        let like = Profile::built_in(like).expect("a test reads a GPU of every generation");
        Profile {
            compute_capability,
            cores_per_sm,
            blocks_per_sm,
            shared_per_sm: shared_kib * 1024,
            resident_kernels,
            double_slowdown,
            registers_per_sm: if compute_capability >= (3, 0) { 64 * 1024 } else { like.registers_per_sm },
            delayed_signal: like.delayed_signal && compute_capability < (3, 0),
            ..like
        }
    })
}
