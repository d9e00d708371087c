//! Names as users write them, and the names by which units are linked.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::common::*;

/// Nested template arguments can double a name's length at each level.
const MAX_NAME_BYTES: usize = 4000;
/// Types and scopes within one another; an alias can add to them without limit.
const MAX_NAME_DEPTH: u32 = 64;

#[derive(Clone, Copy)]
struct Printer<'a> {
    compiler: &'a Compiler,
    /// Local and unnamed classes get names that tell them apart.
    for_linking: bool,
    depth: u32,
}

impl Compiler {
    fn printer(&self, for_linking: bool) -> Printer<'_> {
        Printer { compiler: self, for_linking, depth: 0 }
    }

    pub fn type_name(&self, ty: Type) -> String {
        self.printer(false).ty(ty, String::new())
    }

    pub fn type_link_name(&self, ty: Type) -> String {
        self.printer(true).ty(ty, String::new())
    }

    pub fn scope_name(&self, scope: ScopeId) -> String {
        self.printer(false).scope(scope)
    }

    /// As in `fold<64, float>`.
    pub fn function_name(&self, function: FunctionId) -> String {
        self.printer(false).function(function)
    }

    /// As in `fold<64, float>(const float *, int)`.
    pub fn function_with_parameters(&self, function: FunctionId) -> String {
        self.function_name(function) + &self.printer(false).parameters(&self[function].signature)
    }

    pub fn variable_name(&self, variable: VariableId) -> String {
        self.printer(false).member(self[variable].home, self.text(self[variable].name))
    }

    pub fn function_link_name(&self, id: FunctionId) -> String {
        let function = &self[id];
        let printer = self.printer(true);
        let is_private = function.attributes.is_static && self.is_namespace(function.home);
        let unit = self.unit_mark(is_private, function.at, function.unit);
        if function.is_extern_c && !self.tokens[function.at].built_in {
            return unit + self.text(function.name);
        }
        // Templates that differ only in their constraints can have instances that look alike.
        let template = function
            .instance_of
            .as_ref()
            .and_then(|(template, _)| self.function_of(&Entity::Template(*template)));
        let pattern =
            template.map(|pattern| printer.parameters(&self[pattern].signature)).unwrap_or_default();
        let origin =
            if self.tokens[function.at].built_in { self.place_mark(function.at) } else { String::new() };
        format!("{unit}{}{}{pattern}{origin}", printer.function(id), printer.parameters(&function.signature))
    }

    pub fn variable_link_name(&self, id: VariableId) -> String {
        let variable = &self[id];
        let printer = self.printer(true);
        let attributes = variable.attributes;
        let is_const = variable.ty.is_const() && !attributes.is_extern && !attributes.is_inline;
        let is_private = (attributes.is_static || is_const) && self.is_namespace(variable.home);
        let mut name = self.unit_mark(is_private, variable.at, variable.unit);
        name += &printer.member(variable.home, self.text(variable.name));
        name +=
            &variable.instance_of.as_ref().map(|arguments| printer.arguments(arguments)).unwrap_or_default();
        if self.is_local(variable.home) || self.tokens[variable.at].built_in {
            name += &self.place_mark(variable.at);
        }
        name
    }

    fn unit_mark(&self, is_private: bool, at: Pos, unit: Unit) -> String {
        if is_private && !self.tokens[at].built_in { format!("{}:", unit.file) } else { String::new() }
    }

    /// Tells places apart in a way that is the same in every unit.
    fn place_mark(&self, at: Pos) -> String {
        let span = self.tokens[at].span;
        // All the tokens of a macro's body have one span.
        let is_alike =
            |other: &&crate::tokens::Token| (other.span.file, other.span.line) == (span.file, span.line);
        let ordinal = self.tokens[..at].iter().rev().take_while(is_alike).count();
        format!("@{}:{}:{ordinal}", span.file, span.line)
    }

    /// What `typeid(T).name()` gives: g++'s spelling for the simple types.
    pub fn mangled_name(&self, ty: Type) -> String {
        match (ty.fundamental_names(), self.pointee(ty)) {
            (Some((_, mangled)), _) => mangled.to_owned(),
            (_, Some(pointee)) => {
                format!("P{}{}", if pointee.is_const() { "K" } else { "" }, self.mangled_name(pointee))
            }
            _ => {
                let name = self.type_name(ty);
                let counted = |part: &str| format!("{}{part}", part.len());
                match name.strip_prefix("std::") {
                    Some(rest) => format!("St{}", counted(rest)),
                    None if name.contains("::") => {
                        format!("N{}E", name.split("::").map(counted).collect::<String>())
                    }
                    None => counted(&name),
                }
            }
        }
    }
}

impl Printer<'_> {
    /// What stands for a part of a name that is too long to write.
    fn left_out(self, part: impl Hash) -> String {
        if self.for_linking { format!("#{}", FxBuildHasher.hash_one(part)) } else { "...".to_owned() }
    }

    /// `inner` is the part of the declarator that lies nearer to the name.
    fn ty(self, ty: Type, inner: String) -> String {
        let compiler = self.compiler;
        let qualifiers = ["", "const ", "volatile ", "const volatile "][ty.qualifiers() as usize];
        let indirect = |target: Type, sign: &str| {
            let text = format!("{sign}{qualifiers}{inner}").trim_end().to_owned();
            let needs_brackets = compiler.is_function(target) || compiler.element(target).is_some();
            self.ty(target, if needs_brackets { format!("({text})") } else { text })
        };
        let name = match compiler.shape(ty) {
            Shape::Pointer(target) => return indirect(target, "*"),
            Shape::Reference(target) => return indirect(target, "&"),
            Shape::RvalueReference(target) => return indirect(target, "&&"),
            Shape::MemberPointer { class, member } => {
                return indirect(member, &(self.ty(class, String::new()) + "::*"));
            }
            Shape::Array(element, Length::Known(count)) => {
                return self.ty(element, format!("{inner}[{count}]"));
            }
            Shape::Array(element, _) => return self.ty(element, format!("{inner}[]")),
            Shape::Function(signature) => {
                return self.ty(signature.result, inner + &self.parameters(&signature));
            }
            Shape::Expansion(pattern) => return self.ty(pattern, inner) + "...",
            Shape::Class(class) => self.scope(compiler[class].scope),
            Shape::Enum(id) => self.scope(compiler[id].scope),
            Shape::Deduced(template) => compiler.text(compiler[template].name).to_owned(),
            Shape::Parameter(0) => "T".to_owned(),
            Shape::Parameter(index) => format!("T{}", index + 1),
            Shape::Specialization(head, arguments) => self.argument(&head) + &self.arguments(&arguments),
            _ => ty.fundamental_names().map_or("", |names| names.0).to_owned(),
        };
        let gap = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{name}{gap}{inner}")
    }

    fn parameters(self, signature: &Signature) -> String {
        let types = signature.parameters.iter().map(|&parameter| self.ty(parameter, String::new()));
        let list: Vec<String> = types.chain(signature.variadic.then(|| "...".to_owned())).collect();
        let qualifiers = ["", " const", " volatile", " const volatile"][signature.qualifiers as usize];
        let reference = signature.needs_rvalue.map_or("", |rvalue| if rvalue { " &&" } else { " &" });
        format!("({}){qualifiers}{reference}", list.join(", "))
    }

    fn arguments(self, arguments: &[Argument]) -> String {
        format!("<{}>", self.argument_list(arguments))
    }

    fn argument_list(self, arguments: &[Argument]) -> String {
        let mut list = String::new();
        for argument in arguments {
            if list.len() > MAX_NAME_BYTES {
                // The list stays long, so that those around it leave out their later arguments too.
                return format!("{list}, {}", self.left_out(arguments));
            }
            let text = self.argument(argument);
            list += if list.is_empty() || text.is_empty() { "" } else { ", " };
            list += &text;
        }
        list
    }

    fn argument(self, argument: &Argument) -> String {
        let compiler = self.compiler;
        match *argument {
            Argument::Type(ty) => self.ty(ty, String::new()),
            Argument::Value(Type::BOOL, value) => (value != 0).to_string(),
            Argument::Value(_, value) => value.to_string(),
            Argument::Function(_, function) if self.for_linking => compiler.function_link_name(function),
            Argument::Function(_, function) => self.function(function),
            Argument::Variable(_, variable) => compiler.variable_name(variable),
            Argument::Template(template) => {
                self.member(compiler[template].home, compiler.text(compiler[template].name))
            }
            Argument::Pack(ref elements) => self.argument_list(elements),
        }
    }

    fn member(self, scope: ScopeId, name: &str) -> String {
        let outer = self.scope(scope);
        if outer.is_empty() { name.to_owned() } else { format!("{outer}::{name}") }
    }

    fn scope(mut self, scope: ScopeId) -> String {
        let is_named =
            |&scope: &ScopeId| !matches!(self.compiler[scope].kind, ScopeKind::Block | ScopeKind::Template);
        let scope = self.compiler.scope_chain(scope).find(is_named).unwrap_or(scope);
        self.depth += 1;
        if self.depth > MAX_NAME_DEPTH {
            return self.left_out(scope);
        }
        let compiler = self.compiler;
        let Some(parent) = compiler[scope].parent else { return String::new() };
        match compiler[scope].kind {
            ScopeKind::Namespace(Some(name)) => self.member(parent, compiler.text(name)),
            ScopeKind::Namespace(None) if self.for_linking => {
                let is_global = |scope: &&Scope| scope.parent.is_none();
                let pass = compiler.scopes.iter().take(scope.0 as usize).filter(is_global).count() - 1;
                self.member(parent, &compiler.unit_files[pass].to_string())
            }
            ScopeKind::Function(function) if self.for_linking => compiler.function_link_name(function),
            ScopeKind::Enum(id) => self.member(parent, compiler.text(compiler[id].name)),
            ScopeKind::Class(id) => {
                let class = &compiler[id];
                let own = if class.closure.is_some() { "(lambda)" } else { compiler.text(class.name) };
                let mut name = self.member(parent, own);
                name += &class
                    .instance_of
                    .as_ref()
                    .map(|(_, arguments)| self.arguments(arguments))
                    .unwrap_or_default();
                if self.for_linking && (class.name == compiler.special.none || compiler.is_local(parent)) {
                    name += &compiler.place_mark(class.at);
                }
                name
            }
            _ => self.scope(parent),
        }
    }

    fn function(self, id: FunctionId) -> String {
        let compiler = self.compiler;
        let function = &self.compiler[id];
        let class = function.class.map_or("", |class| compiler.text(compiler[class].name));
        let name = match function.name {
            name if name == compiler.special.constructor => class.to_owned(),
            name if name == compiler.special.destructor => format!("~{class}"),
            name if name == compiler.special.conversion => {
                format!("operator {}", self.ty(function.signature.result, String::new()))
            }
            name => compiler.text(name).to_owned(),
        };
        let arguments = function.instance_of.as_ref().map(|(_, arguments)| self.arguments(arguments));
        self.member(function.home, &name) + &arguments.unwrap_or_default()
    }
}
