//! Stand-ins for what a snippet uses but never declares, judged by the calls that it appears in.

use crate::{
    Signature,
    signature::{is_identifier, words},
};
use std::collections::HashSet;

/// Enough elements for any array of streams or events on a slide.
const HANDLES: u32 = 16;

#[derive(Default)]
pub struct Guesses {
    pub globals: String,
    /// For the start of `main`.
    pub locals: String,
    /// A launch of the snippet's kernel, if it has no statements of its own.
    pub launch: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Stream,
    Event,
    HostBuffer,
    DeviceBuffer,
    Kernel,
    Check,
    Number,
}

type Words<'a> = [&'a str];

pub fn missing(code: &str, statements: &str) -> Guesses {
    let declared = declared(&words(code));
    let words = words(statements);
    let mut roles: Vec<(Role, &str)> = (0..words.len()).flat_map(|index| roles_at(&words, index)).collect();
    // The most telling use of a name decides.
    roles.sort_by_key(|(role, _)| *role);
    let mut seen = HashSet::new();
    roles.retain(|(_, name)| !declared.contains(name) && seen.insert(*name));
    let mut guesses = Guesses::default();
    for (role, name) in roles {
        let occurs = |before: &Words, after: &Words| {
            let phrase = [before, &[name], after].concat();
            words.windows(phrase.len()).any(|window| window == phrase)
        };
        guesses.declare(role, name, occurs(&[], &["["]), occurs(&["&"], &[]) || occurs(&[], &["="]));
    }
    for text in [&mut guesses.globals, &mut guesses.locals].into_iter().filter(|text| !text.is_empty()) {
        text.insert_str(0, "// Guesses at what the snippet leaves out. Change them to suit it.\n");
    }
    if let Some(signature) = Signature::parse(code).ok().filter(|_| words.is_empty()) {
        guesses.launch(&signature);
    }
    guesses
}

impl Guesses {
    /// `is_set` says that the snippet creates or allocates it itself.
    fn declare(&mut self, role: Role, name: &str, is_indexed: bool, is_set: bool) {
        let handle = |kind: &str| match (is_indexed, is_set) {
            (false, true) => format!("cuda{kind}_t {name};\n"),
            (true, true) => format!("cuda{kind}_t {name}[{HANDLES}];\n"),
            (false, false) => format!("cuda{kind}_t {name};\ncuda{kind}Create(&{name});\n"),
            (true, false) => format!(
                "cuda{kind}_t {name}[{HANDLES}];\nfor (int k = 0; k < {HANDLES}; k++) cuda{kind}Create(&{name}[k]);\n"
            ),
        };
        match role {
            Role::Stream => self.locals += &handle("Stream"),
            Role::Event => self.locals += &handle("Event"),
            Role::HostBuffer | Role::DeviceBuffer => {
                let allocate = if role == Role::HostBuffer { "cudaMallocHost" } else { "cudaMalloc" };
                self.locals += &format!("float *{name};\n");
                if !is_set {
                    self.locals += &format!("{allocate}(&{name}, 256 << 20);\n");
                }
            }
            Role::Number => self.locals += &format!("int {name} = {};\n", likely_value(name)),
            Role::Check => self.globals += &format!("#define {name}(call) (call)\n"),
            Role::Kernel => {
                self.globals += &format!(
                    "template <class... Arguments> __global__ void {name}(Arguments...) {{\n    \
                     long long start = clock64();\n    while (clock64() - start < 200000) {{}}\n}}\n"
                );
            }
        }
    }

    fn launch(&mut self, signature: &Signature) {
        let mut arguments = Vec::new();
        self.launch += "// A guess at how the kernel is launched. Change it to suit.\n";
        for (index, parameter) in signature.parameters.iter().enumerate() {
            arguments.push(match parameter.element() {
                Some(element) => {
                    let name = format!("buffer{}", index + 1);
                    self.launch += &format!("{element} *{name};\ncudaMalloc(&{name}, 1 << 20);\n");
                    name
                }
                None => if parameter.is_floating() { "2" } else { "32" }.into(),
            });
        }
        self.launch += &format!("{}<<<1, 32>>>({});\n", signature.name, arguments.join(", "));
    }
}

fn likely_value(name: &str) -> &'static str {
    let name = name.to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    match () {
        () if has(&["offset", "shared", "smem"]) || name == "i" => "0",
        () if has(&["thread", "block", "grid", "tpb"]) => "256",
        () if has(&["stream", "chunk", "iter"]) && !has(&["size", "bytes"]) => "4",
        () => "1 << 20",
    }
}

/// Names that follow a type, or a comma in a declaration.
fn declared<'a>(words: &Words<'a>) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    let mut in_declaration = Vec::from([false]);
    for (index, &word) in words.iter().enumerate() {
        let mut earlier = words[..index].iter().rev().copied();
        let last = earlier.clone().next().unwrap_or(";");
        let before = earlier.find(|word| !["*", "&"].contains(word)).unwrap_or(";");
        // In `a * b`, only what comes before `a` tells a product from a declaration.
        let starts_clause = earlier.next().is_none_or(|word| [";", "{", "}", "const"].contains(&word));
        let is_type = is_identifier(before) && !["return", "else"].contains(&before);
        let follows_type = is_type && (before == last || starts_clause || is_builtin(before));
        // `vector<float> v` declares a name and `p->x` needs none, but `a > b` uses one.
        let follows_bracket =
            last == ">" && words[..index].iter().rev().take(5).any(|word| ["<", "-"].contains(word));
        match (word, in_declaration.last_mut()) {
            ("(" | "{" | "[", _) => in_declaration.push(false),
            (")" | "}" | "]", _) => in_declaration.truncate(in_declaration.len().max(2) - 1),
            (";" | "<", Some(open)) => *open = false,
            (name, Some(open))
                if is_identifier(name) && (follows_type || follows_bracket || (*open && before == ",")) =>
            {
                *open = true;
                names.insert(name);
            }
            _ => {}
        }
    }
    names
}

fn is_builtin(word: &str) -> bool {
    const WORDS: &str = "auto bool break char const continue delete dim3 do double else false float for if int long \
        new nullptr NULL return short sizeof std stderr stdout true unsigned void while";
    WORDS.split(' ').any(|known| known == word) || word.starts_with("cuda") || word.ends_with("_t")
}

/// The comma-separated parts of `words`, up to an unmatched `)` or a launch's `>>>`.
fn arguments<'w, 'a>(words: &'w Words<'a>) -> Vec<&'w Words<'a>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, &word) in words.iter().enumerate() {
        let has_ended = depth == 0 && (word == ")" || words[index..].starts_with(&[">"; 3]));
        if has_ended || (depth == 0 && word == ",") {
            parts.push(&words[start..index]);
            start = index + 1;
        }
        if has_ended {
            break;
        }
        depth += i32::from(word == "(") - i32::from(word == ")");
    }
    parts
}

/// What the word at `index`, and the call that it may start, say about names.
fn roles_at<'a>(words: &Words<'a>, index: usize) -> Vec<(Role, &'a str)> {
    use Role::*;
    let (word, rest) = (words[index], &words[index + 1..]);
    let is_member = index > 0 && [".", ":"].contains(&words[index - 1]);
    let (list, roles, own): (_, &[Role], _) = if !is_identifier(word) && word != ">" || is_member {
        return Vec::new();
    } else if rest.starts_with(&["<"; 3]) {
        (arguments(&rest[3..]), &[Number, Number, Number, Stream], Some(Kernel))
    } else if rest.first() == Some(&"(") {
        let list = arguments(&rest[1..]);
        let has = |kind: &str| list.iter().any(|argument| argument.contains(&kind));
        let wraps_call = rest.get(1).is_some_and(|first| first.starts_with("cuda")) && !is_builtin(word);
        let roles: &[Role] = match word {
            _ if has("cudaMemcpyHostToDevice") => &[DeviceBuffer, HostBuffer, Number, Number, Stream],
            _ if has("cudaMemcpyDeviceToHost") => &[HostBuffer, DeviceBuffer, Number, Number, Stream],
            "cudaMemcpy" | "cudaMemcpyAsync" => &[DeviceBuffer, DeviceBuffer, Number, Number, Stream],
            "cudaMemset" | "cudaMemsetAsync" => &[DeviceBuffer, Number, Number, Stream],
            "cudaMalloc" | "cudaMallocManaged" | "cudaFree" => &[DeviceBuffer],
            "cudaMallocHost" | "cudaHostAlloc" | "cudaFreeHost" => &[HostBuffer],
            "cudaStreamWaitEvent" => &[Stream, Event],
            "cudaEventRecord" => &[Event, Stream],
            "cudaEventElapsedTime" => &[Number, Event, Event],
            _ if word.starts_with("cudaStream") || word == "cudaLaunchHostFunc" => &[Stream],
            _ if word.starts_with("cudaEvent") => &[Event],
            _ => &[],
        };
        (
            list,
            roles,
            (wraps_call && word != ">" && rest.get(2) == Some(&"(") && word != "printf").then_some(Check),
        )
    } else {
        let is_buffer = word.starts_with("d_") || word.starts_with("dev");
        (
            Vec::new(),
            &[],
            (word != ">" && !is_builtin(word)).then_some(if is_buffer { DeviceBuffer } else { Number }),
        )
    };
    let subject =
        |argument: &Words<'a>| argument.iter().copied().find(|word| is_identifier(word) && !is_builtin(word));
    let of_arguments =
        roles.iter().zip(list).filter_map(|(role, argument)| Some((*role, subject(argument)?)));
    of_arguments.chain(own.map(|role| (role, word))).collect()
}
