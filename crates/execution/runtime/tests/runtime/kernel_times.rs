//! The times of kernels that compute against an H100's, and the reasons that are given for them.
//!
//! With `--include-ignored --nocapture` the tests print the figures of docs/accuracy.md.

use crate::harness::{as_recorded, fixtures, on, run, run_main};
use crate::recordings::figure;
use streamlanes_model::{KernelAccount, Limit, OperationKind, Resource, Waste};

/// The figures that are off by more than a factor of two, each with the most that its factor may be.
const FAR_OFF: [(&str, f64); 7] = [
    ("held_out/finance_and_codes.cu: sieve", 2.3),
    ("held_out/graphs_and_tables.cu: edit distances", 2.7),
    ("held_out/physics.cu: Coulomb potential", 3.0),
    ("mechanisms/instructions.cu: float (__syncthreads(), x + y), one warp", 3.1),
    ("mechanisms/memory.cu: float atomics in order on 1024", 2.6),
    ("practice/idioms.cu: a loop kept rolled", 6.3),
    ("practice/idioms.cu: striking out multiples", 2.3),
];

/// Simulated over recorded, for each steady figure of the programs whose paths start with `prefix`, by its name.
fn ratios(prefix: &str) -> Vec<(String, f64)> {
    let (folder, start) = prefix.split_once('/').unwrap();
    let entries = fixtures().join("conformance").join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        path.file_name()
            .unwrap()
            .to_str()
            .is_some_and(|name| name.starts_with(start) && name.ends_with(".cu"))
    });
    paths.sort();
    let mut ratios = Vec::new();
    for path in paths {
        let simulated = run(&std::fs::read_to_string(&path).unwrap(), as_recorded()).stdout();
        let recorded = std::fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(simulated.lines().count(), recorded.lines().count(), "{simulated}");
        for (got, expected) in simulated.lines().zip(recorded.lines()).filter(|it| it.1.starts_with('~')) {
            let (label, got) = figure(got).unwrap();
            let (same_label, expected) = figure(expected).unwrap();
            assert_eq!(label, same_label);
            println!("{label}: {got} for {expected}");
            let label = label.trim_start_matches(['~', ' ']);
            ratios
                .push((format!("{folder}/{}: {label}", path.file_name().unwrap().display()), got / expected));
        }
    }
    ratios
}

/// Asserts the most that the median error may be and the least part within 25%, and that only the known are far off.
fn assert_accuracy(prefixes: &[&str], most_median: f64, least_close: f64) {
    let ratios: Vec<_> = prefixes.iter().flat_map(|prefix| ratios(prefix)).collect();
    let mut errors: Vec<_> = ratios.iter().map(|(_, ratio)| (ratio - 1.0).abs()).collect();
    errors.sort_by(f64::total_cmp);
    let median = errors[errors.len() / 2];
    let close = errors.partition_point(|&error| error <= 0.25) as f64 / errors.len() as f64;
    let factors = ratios.iter().map(|(name, ratio)| (name.as_str(), ratio.max(ratio.recip())));
    let far: Vec<_> = factors.filter(|&(_, factor)| factor > 2.0).collect();
    println!(
        "{prefixes:?}: {} figures, median error {median:.3}, {close:.3} close, far: {far:#?}",
        errors.len()
    );
    assert!(median <= most_median && close >= least_close);

    let is_measured = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let known: Vec<_> = FAR_OFF.into_iter().filter(|(name, _)| is_measured(name)).collect();
    let is_known =
        |&(name, factor): &(&str, f64)| known.iter().any(|&(its, most)| its == name && factor <= most);
    assert!(far.len() == known.len() && far.iter().all(is_known), "{far:#?}");
}

#[test]
fn the_quicker_recordings_of_kernels_hold() {
    assert_accuracy(&["kernels/reductions", "mechanisms/loops"], 0.10, 0.85);
}

#[test]
fn kernels_with_constants_local_arrays_and_recursion_hold() {
    assert_accuracy(&["practice/idioms"], 0.15, 0.85);
}

#[test]
#[ignore = "slow, and the model was fitted to these"]
fn all_the_classic_kernels_hold() {
    assert_accuracy(&["kernels/"], 0.06, 1.0);
}

#[test]
fn kernels_that_nothing_was_fitted_to_hold() {
    assert_accuracy(&["held_out/"], 0.09, 0.86);
}

#[test]
#[ignore = "slow, and the model was fitted to these"]
fn the_kernels_that_the_rules_came_from_hold() {
    assert_accuracy(&["mechanisms/", "practice/"], 0.08, 0.93);
}

/// Of the first kernel. Its body is on line 3, and has `i`, `in` and `out`.
fn launch(body: &str, configuration: &str) -> Option<KernelAccount> {
    let kernel = format!(
        "__global__ void kernel(const float *in, float *out) {{ int i = blockIdx.x * blockDim.x + threadIdx.x;\n{body} }}"
    );
    let main = format!(
        "kernel<<<{configuration}>>>((float *)on_device(64 * MB), (float *)on_device(64 * MB)); cudaDeviceSynchronize();"
    );
    let trace = run_main(&kernel, &main, on("h100"));
    trace.operations.iter().find_map(|operation| match &operation.kind {
        OperationKind::Kernel { account, .. } => account.as_deref().cloned(),
        _ => None,
    })
}

fn account(body: &str, configuration: &str) -> KernelAccount {
    launch(body, configuration).unwrap()
}

#[test]
fn the_line_that_loses_most_is_named_with_its_waste() {
    let scattered = account("out[i % 512 * 512 + i / 512] = in[i];", "1024, 256");
    let loss = &scattered.losses[0];
    assert_eq!(loss.waste, Waste::Uncoalesced { writes: true, sectors: 32.0, needed: 4.0 });
    assert_eq!(loss.place.line, 3);
    assert!(loss.share > 0.5, "{loss:?}");

    let column = "__shared__ float tile[32 * 32]; for (int k = 0; k < 4; k++) tile[threadIdx.x + 256 * k] = k; __syncthreads();
        float sum = 0; for (int k = 0; k < 16; k++) sum += tile[i % 32 * 32 + 2 * k % 31 * 5 % 32]; out[i] = sum;";
    assert!(matches!(account(column, "528, 256").losses[0].waste, Waste::BankConflicts { passes: 32.0, .. }));
    assert_eq!(account("atomicAdd(out, in[i]);", "64, 256").losses[0].waste, Waste::Contention);
    assert_eq!(account("out[i] = in[i];", "1024, 256").losses, []);
}

#[test]
fn each_kind_of_kernel_is_bound_by_its_own_limit() {
    for (body, configuration, limit) in [
        ("((float4 *)out)[i] = ((float4 *)in)[i];", "8192, 256", Limit::Memory),
        ("out[i] = 1;", "20000, 32", Limit::BlockStarts),
        ("atomicAdd(out, 1.0f);", "64, 256", Limit::Atomics),
        (
            "float x = i; for (int k = 0; k < 2000; k++) x = x * x + 1; out[i] = x;",
            "1, 32",
            Limit::ArithmeticLatency,
        ),
        (
            "double x = i; for (int k = 0; k < 100; k++) x = x * x + 1; out[i] = x;",
            "1056, 256",
            Limit::DoublePrecision,
        ),
        ("for (int k = i; k < 100000; k += blockDim.x) out[k] = in[k];", "1, 256", Limit::MemoryLatency),
    ] {
        assert_eq!(account(body, configuration).limits[0].0, limit, "{body}");
    }
    assert_eq!(launch("long long t = clock64(); while (clock64() - t < 9999) {}", "1, 32"), None);
}

#[test]
fn many_live_values_lower_the_occupancy_but_never_fail_a_launch() {
    let body = "float v[7][7] = {}; for (int k = 0; k < in[i] + 2; k++) for (int a = 0; a < 7; a++)
        for (int b = 0; b < 7; b++) v[a][b] += in[k + a] * in[i + b];
        for (int a = 0; a < 7; a++) for (int b = 0; b < 7; b++) out[i + 256 * (7 * a + b)] = v[a][b];";
    let occupancy = account(body, "1056, 256").occupancy;
    assert_eq!(occupancy.limit, Some(Resource::Registers));
    assert!((56..=96).contains(&occupancy.registers) && occupancy.warps <= 32, "{occupancy:?}");
    assert_eq!(account(body, "1, 1024").occupancy.warps, 32);
    assert_eq!(account("out[i] = in[i];", "1056, 256").occupancy.warps, 64);
}

#[test]
fn arithmetic_on_16_bit_numbers_costs_no_more_than_on_floats() {
    let time = |ty: &str| {
        let program = format!(
            "#include <cuda_fp16.h>
            __global__ void kernel({ty} *data) {{
                {ty} x = data[threadIdx.x], y = data[0];
                for (int k = 0; k < 1000; k++) x = x * y + y;
                data[threadIdx.x] = x;
            }}
            int main() {{ {ty} *data; cudaMalloc(&data, 4096); kernel<<<1, 1024>>>(data); cudaDeviceSynchronize(); }}"
        );
        run(&program, on("h100")).operations.last().unwrap().alone
    };
    assert!(time("__half") <= time("float") * 3 / 2, "{} {}", time("__half"), time("float"));
}
