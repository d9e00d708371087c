//! The C++ code that generated code calls for exceptions, run-time types and `new`.

use crate::Sources;
use crate::common::*;

const LIBRARY_PRELUDE: &str = "library_prelude.h";
const SUPPORT: &str = "language_support.h";

/// Sources whose prelude ends with the support header.
pub struct WithSupport<'a> {
    pub sources: &'a dyn Sources,
    pub has_device_runtime: bool,
}

impl Sources for WithSupport<'_> {
    fn user_file(&self, name: &str) -> Option<String> {
        self.sources.user_file(name)
    }

    fn built_in(&self, name: &str) -> Option<&'static str> {
        match name {
            "prelude.h" => Some("#include <library_prelude.h>\n#include <language_support.h>\n"),
            LIBRARY_PRELUDE => self.sources.built_in("prelude.h"),
            SUPPORT => Some(include_str!("language_support.h")),
            _ => self.sources.built_in(name),
        }
    }

    fn unsupported(&self, header: &str) -> Option<&'static str> {
        self.sources.unsupported(header)
    }

    fn user_file_names(&self) -> Vec<String> {
        self.sources.user_file_names()
    }

    fn supplement(&self, name: &str) -> Option<&'static str> {
        match name {
            "__global__" | "__device__" if self.has_device_runtime => Some("runtime/device_side.h"),
            "std" => Some("utility"),
            "__sl_errno" => Some("bits/math_errors.h"),
            "asm" | "__asm" | "__asm__" => Some("ptx.h"),
            _ => crate::unsupported::is_rare_runtime_name(name).then_some("runtime/rare.h"),
        }
    }
}

impl Compiler {
    /// Calls a function of the built-in headers.
    pub fn call_support(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        self.call_support_at(name, arguments, self.at.saturating_sub(1))
    }

    pub fn call_support_at(&mut self, name: &str, arguments: Vec<Expr>, at: Pos) -> Result<Expr> {
        let name = self.intern(name);
        let candidates = self.lookup_in(self.global, name);
        if candidates.is_empty() {
            return Err(self.unknown_name(at, name, None));
        }
        self.call_overloads(&Overloads { qualified: true, ..Overloads::new(name, at, candidates) }, arguments)
    }

    pub fn std_namespace(&self) -> Option<ScopeId> {
        let is_std = |scope: &ScopeId| self.scope_name(*scope) == "std";
        self[self.global].namespaces.iter().copied().find(is_std)
    }

    pub fn std_entity(&mut self, name: &str) -> Option<Entity> {
        let name = self.intern(name);
        self.lookup_in(self.std_namespace()?, name).pop()
    }

    /// `std::name<arguments>`, if its header is included.
    pub fn std_instance(&mut self, name: &str, arguments: &[Argument]) -> Option<Type> {
        let Entity::Template(template) = self.std_entity(name)? else { return None };
        self.template_type(template, arguments, self.at).ok()
    }
}
