//! Turning errors into diagnostics, with a suggestion for a near miss.

use streamlanes_model::{Diagnostic, DiagnosticKind, Level};

use crate::common::*;

const MAX_ERRORS: u32 = 30;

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
            if let Some(what) = self.unsupported_name(unknown) {
                details = *Error::unsupported(details.at, &what).0;
            } else if let Some(name) = self.missing_from_library(unknown) {
                details = *Error::unsupported(details.at, &format!("`{name}`")).0;
                details.help = self.suggestion(unknown);
            } else {
                details.help = self.suggestion(unknown).or(details.help);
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
        let may_lack_header =
            (!unknown.qualified || is_std(unknown.scope)) && self.missing_from_library(unknown).is_none();
        if let Some(header) = header_of(wanted).filter(|_| may_lack_header) {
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
        "thrust" => "thrust/device_vector.h",
        "cub" => "cub/cub.cuh",
        "half" | "half2" | "__half" | "__half2" | "__float2half" | "__half2float" => "cuda_fp16.h",
        "__nv_bfloat16" | "__nv_bfloat162" | "nv_bfloat16" => "cuda_bf16.h",
        _ if name.starts_with("cublas") => "cublas_v2.h",
        _ if name.starts_with("curand") => "curand_kernel.h",
        "vector" | "string" | "chrono" | "mutex" | "unordered_map" => name,
        _ => return None,
    })
}
