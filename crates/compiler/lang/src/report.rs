//! Turning errors into diagnostics, with a suggestion for a near miss.

use streamlanes_model::{Diagnostic, DiagnosticKind, Level};

use crate::common::*;

const MAX_ERRORS: u32 = 30;

/// The beginnings of names from parts of CUDA that cannot be run.
const UNSUPPORTED_PREFIXES: &[(&str, &str)] = &[
    ("thrust", "Thrust"),
    ("cublas", "cuBLAS"),
    ("cufft", "cuFFT"),
    ("curand", "cuRAND"),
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
    ("cudaGraphAddEvent", "event nodes in graphs"),
    ("cudaGraphAddMemAlloc", "allocation nodes added by hand"),
    ("cudaGraphAddMemFree", "allocation nodes added by hand"),
    ("cudaGraphConditional", "conditional nodes in graphs"),
    ("cudaGraphDebug", "writing graphs to files"),
    ("cudaUserObject", "user objects in graphs"),
    ("cudaStreamAttr", "stream attributes"),
    ("cudaStreamSetAttribute", "stream attributes"),
    ("cudaAccessPolicy", "L2 access policies"),
    ("cudaLaunchAttribute", "launch attributes"),
    ("__half", "half precision"),
    ("__float2half", "half precision"),
    ("__nv_bfloat", "half precision"),
    ("__int128", "128-bit integers"),
    ("__uint128", "128-bit integers"),
    ("_Complex", "C's complex numbers"),
    ("concept", "C++20 concepts"),
    ("requires", "C++20 concepts"),
    ("co_await", "C++20 coroutines"),
];

impl Compiler {
    pub fn report(&mut self, error: Error) {
        let mut details = *error.0;
        self.errors += 1;
        if details.message.is_empty() || self.halted {
            return;
        }
        if let Some(unknown) = details.unknown {
            if self.tainted.contains(&unknown.name) {
                return;
            }
            let text = self.text(unknown.name);
            match unsupported_feature(text) {
                Some(what) => details = *Error::unsupported(details.at, what).0,
                None => details.help = self.suggestion(unknown).or(details.help),
            }
        }
        if let (true, Some(origin)) = (self.tokens[details.at].built_in, self.context.origin) {
            // One mistake in an argument can break many lines of a template.
            if !self.blamed.insert(origin) {
                return;
            }
            if details.kind == DiagnosticKind::General {
                let span = self.tokens[details.at].span;
                let header = &self.files[span.file as usize].name;
                details.help = Some(format!("found in <{header}>, line {}, which this code uses", span.line));
            }
            details.at = origin;
        }
        self.add_diagnostic(details);
        let shown = self.diagnostics.iter().filter(|found| found.level == Level::Error).count();
        self.halted |= shown >= MAX_ERRORS as usize;
    }

    fn add_diagnostic(&mut self, details: Details) {
        let span = self.tokens[details.at].span;
        let diagnostic = Diagnostic {
            level: Level::Error,
            message: details.message,
            file: self.files.get(span.file as usize).map(|file| file.name.clone()).unwrap_or_default(),
            line: span.line,
            column: span.column,
            length: span.length.max(1),
            help: details.help,
            kind: details.kind,
        };
        // Templates and the device pass meet the same mistake again.
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn unknown_name(&self, at: Pos, name: Symbol, qualifier: Option<ScopeId>) -> Error {
        let text = self.text(name);
        let mut error = match qualifier.filter(|&scope| scope != self.global) {
            Some(scope) => error!(at, "`{}` has no member named `{text}`", self.scope_name(scope)),
            None => error!(at, "`{text}` is not declared"),
        };
        let scope = qualifier.unwrap_or(self.scope);
        error.0.unknown = Some(UnknownName { name, scope, qualified: qualifier.is_some() });
        error
    }

    fn suggestion(&self, unknown: UnknownName) -> Option<String> {
        let wanted = self.text(unknown.name);
        let is_std = |scope: ScopeId| self.scope_name(scope) == "std";
        if !unknown.qualified
            && self.std_namespace().is_some_and(|std| self[std].names.contains_key(&unknown.name))
        {
            return Some(format!("did you mean `std::{wanted}`?"));
        }
        if let Some(header) = header_of(wanted).filter(|_| !unknown.qualified || is_std(unknown.scope)) {
            return Some(format!("add `#include <{header}>`"));
        }
        let mut scopes = vec![unknown.scope];
        if !unknown.qualified {
            scopes = self.scope_chain(unknown.scope).collect();
        }
        for scope in scopes.clone() {
            scopes.extend(&self[scope].usings);
            if let ScopeKind::Class(class) = self[scope].kind {
                scopes.extend(self.all_bases(class).iter().map(|base| self[base.class].scope));
            }
        }
        let names = scopes.iter().flat_map(|&scope| self[scope].names.keys()).map(|&name| self.text(name));
        let keywords = crate::tokens::words::keywords().filter(|_| !unknown.qualified);
        let lowered = wanted.to_lowercase();
        let distance = |name: &str| strsim::osa_distance(&lowered, &name.to_lowercase());
        let (distance, best) = (names.chain(keywords.map(|word| -> &str { word })))
            .filter(|name| {
                *name != wanted && name.len().abs_diff(wanted.len()) <= 4 && !name.starts_with("__sl_")
            })
            .map(|name| (distance(name), name))
            .min()?;
        (distance <= (wanted.len() / 3).min(4)).then(|| format!("did you mean `{best}`?"))
    }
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

/// The header that declares a name which people often use without it.
fn header_of(name: &str) -> Option<&str> {
    Some(match name {
        "cout" | "cerr" | "cin" | "endl" => "iostream",
        "setw" | "setprecision" | "setfill" => "iomanip",
        "unique_ptr" | "shared_ptr" | "make_unique" | "make_shared" => "memory",
        "stringstream" | "ostringstream" | "istringstream" => "sstream",
        "ifstream" | "ofstream" => "fstream",
        "accumulate" | "iota" => "numeric",
        "runtime_error" | "logic_error" => "stdexcept",
        "sort" => "algorithm",
        "usleep" | "sleep" => "unistd.h",
        "gettimeofday" => "sys/time.h",
        "pthread_t" | "pthread_create" => "pthread.h",
        "omp_get_thread_num" | "omp_set_num_threads" => "omp.h",
        "cooperative_groups" => "cooperative_groups.h",
        "vector" | "string" | "chrono" | "mutex" | "unordered_map" => name,
        _ => return None,
    })
}
