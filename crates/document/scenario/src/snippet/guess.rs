//! Writes stand-ins for what a snippet uses but never makes.

use super::{
    api::{self, Role},
    declarations::{self, Declaration},
    items::{Snippet, function_name},
    sizes::Sizes,
    tokens::Tokens,
    uses::{self, Usage},
};
use crate::Signature;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

const HEADING: &str = "// Guesses at what the snippet leaves out. Change them to suit it.\n";
/// About as long as a copy of the guessed size takes.
const KERNEL_CYCLES: u32 = 100_000;
const HOST_MICROSECONDS: u32 = 50;

#[derive(Default)]
pub struct Guesses {
    pub headers: BTreeSet<&'static str>,
    pub globals: String,
    /// For the start of `main`.
    pub locals: String,
    /// What creates the streams and buffers that the snippet only declares, by its place in the text.
    pub after_declarations: BTreeMap<usize, String>,
    /// A launch of the snippet's kernel, if it has no statements of its own.
    pub launch: String,
}

pub fn missing(snippet: &Snippet) -> Guesses {
    let tokens = &snippet.statements[..];
    let declarations = declarations::all(tokens);
    let declared: HashMap<&str, &Declaration> =
        declarations.iter().rev().map(|it| (tokens.text(it.at), it)).collect();
    let types = declarations.iter().flat_map(|it| &tokens[it.specifiers.clone()]).map(|it| it.text.as_str());
    let known: HashSet<&str> = global_names(snippet).into_iter().chain(types).collect();

    let mut uses = uses::all(snippet);
    let mut sizes = Sizes::new(snippet, &uses);
    uses.retain(|(name, _)| !known.contains(name));
    // Numbers come first, as the others are made of them.
    uses.sort_by_key(|(name, usage)| (!usage.role(name).is_number(), usage.role(name)));

    let mut guesses = Guesses::default();
    guesses.headers.extend(snippet.tokens.iter().filter_map(|token| api::header_of(&token.text)));
    for (name, usage) in &uses {
        match declared.get(name) {
            Some(declaration) => guesses.complete(snippet, name, usage, declaration, &mut sizes),
            None => guesses.declare(name, usage, &mut sizes),
        }
    }
    for text in [&mut guesses.globals, &mut guesses.locals].into_iter().filter(|text| !text.is_empty()) {
        text.insert_str(0, HEADING);
    }
    if let Some(signature) = Signature::parse(snippet.text).ok().filter(|_| tokens.is_empty()) {
        guesses.launch(&signature, &sizes);
    }
    guesses
}

fn global_names<'a>(snippet: &Snippet<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for item in snippet.globals() {
        match function_name(item) {
            Some(at) => names.push(item.text(at)),
            None if item[0].in_directive => names.push(item.text(2)),
            None => {
                let is_parameter_list = |at: &usize| item.text(*at) == "(";
                let head = &item[..item.outermost().find(is_parameter_list).unwrap_or(item.len())];
                let has_members = !["enum", "namespace"].contains(&item.text(0));
                let own: Vec<usize> =
                    if has_members { head.outermost().collect() } else { (0..head.len()).collect() };
                names.extend(own.into_iter().map(|at| head.text(at)));
            }
        }
    }
    names
}

/// The statement that `make` gives for a variable, or a loop of them for an array of this length.
fn for_each(name: &str, length: Option<&str>, make: impl Fn(&str) -> Option<String>) -> Option<String> {
    match length {
        None => make(name),
        Some(length) => {
            Some(format!("for (int at = 0; at < {length}; at++) {}", make(&format!("{name}[at]"))?))
        }
    }
}

/// The statement that makes `target`, for a role that needs making.
fn creation(target: &str, role: Role, element: &str, bytes: &str) -> Option<String> {
    Some(match role {
        Role::Stream => format!("cudaStreamCreate(&{target});"),
        Role::Event => format!("cudaEventCreate(&{target});"),
        Role::DeviceBuffer => format!("cudaMalloc(&{target}, {bytes});"),
        Role::PinnedBuffer => format!("cudaMallocHost(&{target}, {bytes});"),
        Role::ManagedBuffer => format!("cudaMallocManaged(&{target}, {bytes});"),
        Role::PageableBuffer => format!("{target} = ({element} *)malloc({bytes});"),
        _ => return None,
    })
}

fn is_array(usage: &Usage, role: Role) -> bool {
    if role.memory().is_some() { usage.is_array } else { !usage.subscripts.is_empty() }
}

impl Guesses {
    fn declare<'a>(&mut self, name: &'a str, usage: &Usage, sizes: &mut Sizes<'a>) {
        let role = usage.role(name);
        let length = is_array(usage, role).then(|| sizes.array_length(usage).text);
        let declarator = length.as_ref().map_or(name.into(), |length| format!("{name}[{length}]"));
        let element = usage.element.filter(|element| *element != "void").unwrap_or(sizes.element);
        let declaration = match role {
            Role::Check | Role::Kernel | Role::Function | Role::StreamCallback | Role::HostCallback => {
                return self.define(name, role);
            }
            Role::Stream => format!("cudaStream_t {declarator};"),
            Role::Event => format!("cudaEvent_t {declarator};"),
            Role::Variable(type_name) => format!("{type_name} {declarator};"),
            Role::CopyKind => format!("cudaMemcpyKind {name} = cudaMemcpyDefault;"),
            Role::Null => format!("void *{declarator} = {{}};"),
            _ if role.memory().is_some() => format!("{element} *{declarator};"),
            _ => {
                let value = sizes.number(name, role, usage.is_global, usage).text;
                let constant = if usage.is_set { "" } else { "const " };
                let type_name = sizes.type_of(role);
                match for_each(name, length.as_deref(), |target| Some(format!("{target} = {value};"))) {
                    _ if usage.is_global => return self.globals += &format!("const int {name} = {value};\n"),
                    Some(filling) if length.is_some() => format!("{type_name} {declarator};\n{filling}"),
                    _ => format!("{constant}{type_name} {name} = {value};"),
                }
            }
        };
        let bytes = sizes.bytes(usage, element).text;
        let creation = for_each(name, length.as_deref(), |target| creation(target, role, element, &bytes));
        for line in [Some(declaration), creation.filter(|_| !usage.is_set)].into_iter().flatten() {
            self.locals += &(line + "\n");
        }
    }

    /// Slides declare a stream or a pointer, and leave making it to the reader.
    fn complete<'a>(
        &mut self,
        snippet: &Snippet,
        name: &'a str,
        usage: &Usage,
        it: &Declaration,
        sizes: &mut Sizes<'a>,
    ) {
        let tokens = &snippet.statements[..];
        let role = usage.role(name);
        let Some(end) = it.end.filter(|_| !it.has_value && !usage.is_set) else { return };
        let type_name = tokens[it.specifiers.clone()].spelled(snippet.text);
        let length = it.length_at.map(|at| tokens.inside(at).spelled(snippet.text));
        let is_number = role.is_number() && api::size_of(type_name).is_some();
        let statement = if is_number && !it.is_pointer && length.is_none() {
            Some(format!("{name} = {};", sizes.number(name, role, true, usage).text))
        } else if it.is_pointer == role.memory().is_some() {
            let bytes = sizes.bytes(usage, type_name).text;
            for_each(name, length, |target| creation(target, role, type_name, &bytes))
        } else {
            None
        };
        if let Some(statement) = statement {
            *self.after_declarations.entry(tokens[end].range.end).or_default() +=
                &format!("\n{statement} /* A guess. */");
        }
    }

    fn define(&mut self, name: &str, role: Role) {
        let sleep = format!("{{ usleep({HOST_MICROSECONDS}); }}");
        self.globals += &match role {
            Role::Check => format!("#define {name}(call) (call)\n"),
            Role::Kernel => format!(
                "template <class... Arguments> __global__ void {name}(Arguments...) {{\n    \
                 long long start = clock64();\n    while (clock64() - start < {KERNEL_CYCLES}) {{}}\n}}\n"
            ),
            Role::StreamCallback => format!("void {name}(cudaStream_t, cudaError_t, void *) {sleep}\n"),
            Role::HostCallback => format!("void {name}(void *) {sleep}\n"),
            _ => format!(
                "template <class... Arguments> int {name}(Arguments...) {{ return usleep({HOST_MICROSECONDS}); }}\n"
            ),
        };
        if !matches!(role, Role::Check | Role::Kernel) {
            self.headers.extend(api::header_of("usleep"));
        }
    }

    fn launch(&mut self, signature: &Signature, sizes: &Sizes) {
        const THREADS: &str = "32";
        let mut arguments = Vec::new();
        self.launch += "// A guess at how the kernel is launched. Change it to suit.\n";
        for (index, parameter) in signature.parameters.iter().enumerate() {
            arguments.push(match parameter.element() {
                Some(element) => {
                    let name = format!("buffer{}", index + 1);
                    let bytes =
                        sizes.bytes(&Usage::default(), if element == "void" { "char" } else { element }).text;
                    self.launch += &format!("{element} *{name};\ncudaMalloc(&{name}, {bytes});\n");
                    name
                }
                None => if parameter.is_floating() { "2" } else { THREADS }.into(),
            });
        }
        self.launch += &format!("{}<<<1, {THREADS}>>>({});\n", signature.name, arguments.join(", "));
    }
}
