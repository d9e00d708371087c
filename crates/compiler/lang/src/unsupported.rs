//! Telling a real name that cannot be run from one that was never declared.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::common::*;

/// The names in the runtime's headers of CUDA 13 that the prelude lacks. Each is between spaces, without its `cuda`.
const RARE_RUNTIME_NAMES: &str = include_str!("rare_runtime_names.txt");
/// Libraries that are supplied in part.
const LIBRARY_NAMESPACES: &[&str] = &["thrust", "cub", "cuda", "nvtx3"];
/// The same for those in C: how their names begin, and a name that shows their header to be included.
const LIBRARY_PREFIXES: &[(&str, &str)] = &[("cublas", "cublasHandle_t"), ("curand", "curandGenerator_t")];

/// The beginnings of names from parts of CUDA that cannot be run.
const UNSUPPORTED_PREFIXES: &[(&str, &str)] = &[
    ("cufft", "cuFFT"),
    ("cusparse", "cuSPARSE"),
    ("cusolver", "cuSOLVER"),
    ("cudnn", "cuDNN"),
    ("nccl", "NCCL"),
    ("nvcuda", "tensor cores"),
    ("MPI_", "MPI"),
    ("tex1D", "textures"),
    ("tex2D", "textures"),
    ("tex3D", "textures"),
    ("cudaTexture", "textures"),
    ("cudaChannel", "textures"),
    ("cudaResource", "textures"),
    ("cudaArray", "textures"),
    ("cudaMipmapped", "textures"),
    ("cudaBoundaryMode", "surfaces"),
    ("cudaBindTexture", "textures"),
    ("cudaCreateTexture", "textures"),
    ("cudaDestroyTexture", "textures"),
    ("cudaUnbindTexture", "textures"),
    ("cudaCreateChannel", "textures"),
    ("cudaMallocArray", "textures"),
    ("cudaMalloc3DArray", "textures"),
    ("cudaFreeArray", "textures"),
    ("cudaMemcpyToArray", "textures"),
    ("cudaMemcpy2DToArray", "textures"),
    ("texCubemap", "textures"),
    ("surf1D", "surfaces"),
    ("surf2D", "surfaces"),
    ("cudaSurface", "surfaces"),
    ("cudaCreateSurface", "surfaces"),
    ("cudaIpc", "sharing memory and events between processes"),
    ("cudaGraphics", "graphics"),
    ("cudaLaunchAttributeCluster", "clusters of blocks"),
    ("__int128", "128-bit integers"),
    ("__uint128", "128-bit integers"),
    ("_Complex", "C's complex numbers"),
    ("concept", "C++20 concepts"),
    ("requires", "C++20 concepts"),
    ("co_await", "C++20 coroutines"),
];

impl Compiler {
    /// What to call it, if the name is known to be one that cannot be run.
    pub fn unsupported_name(&self, unknown: UnknownName) -> Option<String> {
        let name = self.text(unknown.name);
        let by_name = || is_rare_runtime_name(name).then(|| format!("`{name}`"));
        unsupported_feature(name).map(String::from).or_else(by_name)
    }

    /// The full name, if it was looked for in a library that is supplied only in part.
    pub fn missing_from_library(&self, unknown: UnknownName) -> Option<String> {
        let name = self.text(unknown.name);
        let is_included =
            |marker: &str| self[self.global].names.keys().any(|&name| self.text(name) == marker);
        let lowered = name.to_lowercase();
        if LIBRARY_PREFIXES.iter().any(|(prefix, marker)| lowered.starts_with(prefix) && is_included(marker))
        {
            return Some(name.into());
        }
        let outermost = self.scope_chain(unknown.scope).take_while(|&scope| scope != self.global).last()?;
        let ScopeKind::Namespace(Some(library)) = self[outermost].kind else { return None };
        let is_ours =
            self.bindings(self.global, library).iter().any(|binding| self.tokens[binding.at].built_in);
        (unknown.qualified && is_ours && LIBRARY_NAMESPACES.contains(&self.text(library)))
            .then(|| format!("{}::{name}", self.scope_name(unknown.scope)))
    }
}

/// Such a name is either in `runtime/rare.h` or not supported.
pub fn is_rare_runtime_name(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| RARE_RUNTIME_NAMES.split_whitespace().collect());
    name.strip_prefix("cuda").is_some_and(|rest| NAMES.contains(rest))
}

fn unsupported_feature(name: &str) -> Option<&'static str> {
    let follows = |prefix: &str, is_next: fn(char) -> bool| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(is_next))
    };
    let is_driver = follows("cu", char::is_uppercase)
        || follows("CU", char::is_lowercase)
        || follows("CU_", char::is_uppercase)
        || name == "CUDA_SUCCESS";
    let listed = UNSUPPORTED_PREFIXES.iter().find(|(prefix, _)| name.starts_with(prefix));
    let whole = (name == "texture").then_some("textures").or(is_driver.then_some("the CUDA driver API"));
    listed.map(|entry| entry.1).or(whole)
}
