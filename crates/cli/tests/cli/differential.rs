//! Random programs must compute the same on the simulated host, on the simulated GPU with its lanes
//! diverging, and under `g++` where that is installed.

use crate::{Folder, random_program};

const DRIVER: &str = r#"
const int INPUTS = 40;
#ifdef __CUDACC__
__global__ void kernel(unsigned *results) { results[threadIdx.x] = compute(threadIdx.x); }
#endif
int main() {
    unsigned expected[INPUTS];
    for (int i = 0; i < INPUTS; i++) printf("%u\n", expected[i] = compute(i));
#ifdef __CUDACC__
    unsigned *results;
    cudaMallocManaged(&results, sizeof expected);
    kernel<<<1, INPUTS>>>(results);
    if (cudaDeviceSynchronize() != cudaSuccess) return 3;
    return memcmp(results, expected, sizeof expected) ? 4 : 0;
#endif
}
"#;

/// `PROGRAM_SEEDS=100..600` searches further. A program that fails is left on disk.
#[test]
fn random_programs_agree_everywhere() {
    let range = std::env::var("PROGRAM_SEEDS").unwrap_or("0..6".into());
    let (first, end) = range.split_once("..").expect("a range such as 100..600");
    let mut failures = Vec::new();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let folder = Folder::with(&[("a.cu", random_program::generate(seed) + DRIVER)]);
        if let Some(problem) = disagreement(&folder) {
            failures.push(format!("seed {seed}, {}/a.cu: {problem}", folder.0.keep().display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn disagreement(folder: &Folder) -> Option<String> {
    let ours = folder.streamlanes("run a.cu");
    match ours.status {
        0 => {}
        4 => return Some("the device differs from the host".into()),
        status => return Some(format!("status {status}: {}", ours.stderr)),
    }
    let compiled = folder
        .start("g++", "-w -fsigned-char -ffp-contract=off -D__host__= -D__device__= -x c++ a.cu -o native")?;
    assert_eq!(compiled.status, 0, "{}", compiled.stderr);
    let native = folder.start(folder.0.path().join("native").to_str().unwrap(), "").unwrap();
    (native.stdout != ours.stdout).then(|| "the host differs from g++".into())
}
