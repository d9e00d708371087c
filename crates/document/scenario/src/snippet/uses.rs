//! What each name of a snippet stands for, judged by where it appears.

use super::{
    api::{self, Direction, KIND_INDEX, Role},
    declarations,
    items::{Snippet, function_name},
    names,
    shorthand::direction_by_names,
    tokens::{self, Call, Token, Tokens},
    values::Loop,
};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Usage<'a> {
    /// The most telling of its uses.
    told: Option<Role>,
    /// Where it first appears in the text.
    first: usize,
    is_kernel_argument: bool,
    is_function_argument: bool,
    /// The host reads or writes its elements.
    is_indexed: bool,
    /// Each of its elements is a stream, a buffer or the like.
    pub is_array: bool,
    /// The snippet creates, allocates or assigns it.
    pub is_set: bool,
    /// A definition outside `main` needs it.
    pub is_global: bool,
    /// What a kernel takes it to point to.
    pub element: Option<&'a str>,
    /// Every subscript that follows it.
    pub subscripts: Vec<&'a [Token]>,
    /// For a buffer, the pointers that calls are given.
    pub ranges: Vec<Access<'a>>,
}

pub struct Access<'a> {
    /// From the buffer's name on.
    pub pointer: &'a [Token],
    pub length: Length<'a>,
}

pub enum Length<'a> {
    Bytes(&'a [Token]),
    /// A launch's blocks and threads.
    Threads(&'a [Token], &'a [Token]),
}

impl Usage<'_> {
    pub fn role(&self, name: &str) -> Role {
        let by_name = names::number_role(name);
        let is_passed = self.is_kernel_argument || self.is_function_argument;
        let is_data = self.element.is_some() || by_name.is_none() && (is_passed || self.is_indexed);
        match self.told {
            Some(Role::Number) => by_name.unwrap_or(Role::Number),
            Some(role) => role,
            None if !is_data => by_name.unwrap_or(Role::Number),
            None if names::suggests_stream(name) => Role::Stream,
            None if names::suggests_device(name) => Role::DeviceBuffer,
            None if !self.is_kernel_argument => Role::PinnedBuffer,
            None if self.is_indexed || self.is_function_argument => Role::ManagedBuffer,
            None => Role::DeviceBuffer,
        }
    }
}

/// In the order in which they first appear.
pub fn all<'a>(snippet: &'a Snippet) -> Vec<(&'a str, Usage<'a>)> {
    let tokens = &snippet.statements[..];
    let mut uses = Uses { snippet, by_name: HashMap::new(), pointers: HashSet::new() };
    for call in tokens::calls(tokens).filter(|call| is_free_name(tokens, call.at)) {
        uses.call(&call);
    }
    (0..tokens.len()).filter_map(|at| Loop::at(tokens, at)).for_each(|it| uses.loop_header(&it));
    let names = || (0..tokens.len()).filter(|at| is_free_name(tokens, *at));
    names().rev().for_each(|at| uses.alias(tokens, at));
    names().for_each(|at| uses.mention(tokens, at));
    snippet.globals().for_each(|item| uses.definition(item));
    let mut all: Vec<_> = uses.by_name.into_iter().filter(|(name, _)| !is_provided(name)).collect();
    all.sort_by_key(|(_, usage)| usage.first);
    all
}

/// `cudaCheck` and its kin are the snippet's own, for all their prefix.
fn is_provided(name: &str) -> bool {
    let plain = name.to_ascii_lowercase();
    api::is_provided(name) && !["check", "safe", "chk"].iter().any(|part| plain.contains(part))
}

/// A name that is neither a member nor qualified.
fn is_free_name(tokens: &[Token], at: usize) -> bool {
    tokens[at].is_name
        && !tokens[at].in_directive
        && ![".", "->", "::"].contains(&tokens.text_before(at))
        && tokens.text(at + 1) != "::"
}

/// An argument from its first variable on, past any `&` and casts.
fn subject(argument: &[Token]) -> Option<&[Token]> {
    let at =
        (0..argument.len()).find(|at| is_free_name(argument, *at) && !is_provided(argument.text(*at)))?;
    Some(&argument[at..]).filter(|subject| !["(", ".", "->"].contains(&subject.text(1)))
}

fn is_address(argument: &[Token], subject: &[Token]) -> bool {
    argument.text_before(argument.len() - subject.len()) == "&"
}

struct Uses<'a> {
    snippet: &'a Snippet<'a>,
    by_name: HashMap<&'a str, Usage<'a>>,
    /// Where in the text a name starts an argument.
    pointers: HashSet<usize>,
}

impl<'a> Uses<'a> {
    fn of(&mut self, token: &'a Token) -> &mut Usage<'a> {
        let at = token.range.start;
        let usage = self.by_name.entry(&token.text).or_insert(Usage { first: at, ..Usage::default() });
        usage.first = usage.first.min(at);
        usage
    }

    fn tell(&mut self, token: &'a Token, role: Role) {
        let usage = self.of(token);
        usage.told = Some(usage.told.map_or(role, |told| told.min(role)));
    }

    fn numbers(&mut self, expression: &'a [Token], role: Role) {
        let is_one_name = expression.after(1) == expression.len() && ["", "["].contains(&expression.text(1));
        for at in (0..expression.len()).filter(|at| is_free_name(expression, *at)) {
            self.tell(&expression[at], if at == 0 && is_one_name { role } else { Role::Number });
        }
    }

    fn call(&mut self, call: &Call<'a>) {
        let tokens = &self.snippet.statements[..];
        let name = &tokens[call.at];
        if call.launch_at.is_some() {
            self.tell(name, Role::Kernel);
            self.arguments(&call.configuration, &api::LAUNCH, false);
            self.kernel_arguments(call);
        } else if api::is_copy(call.name) {
            let spelled =
                |at: usize| call.arguments.get(at).and_then(|it| subject(it)).map_or("", |it| it.text(0));
            let named = call.arguments.get(KIND_INDEX).and_then(|kind| Direction::named(kind.text(0)));
            let direction = named.or_else(|| direction_by_names(spelled(0), spelled(1)));
            self.arguments(&call.arguments, &direction.unwrap_or(Direction::Upload).parameters(), false);
        } else if is_provided(call.name) {
            self.arguments(&call.arguments, api::parameters(call.name), api::creates(call.name));
        } else if call.arguments.len() == 1 && call.arguments[0].text(0).starts_with("cuda") {
            self.tell(name, Role::Check);
        } else {
            self.tell(name, Role::Function);
            for subject in call.arguments.iter().filter_map(|argument| subject(argument)) {
                self.of(&subject[0]).is_function_argument = true;
            }
        }
    }

    fn arguments(&mut self, arguments: &[&'a [Token]], roles: &[Role], creates: bool) {
        let bytes = roles.iter().position(|role| *role == Role::Bytes).and_then(|at| arguments.get(at));
        for (index, (&argument, &role)) in arguments.iter().zip(roles).enumerate() {
            let Some(subject) = subject(argument) else { continue };
            if role.is_number() {
                self.numbers(if is_address(argument, subject) { subject } else { argument }, role);
                continue;
            }
            let is_created = creates && index == 0;
            self.tell(&subject[0], role);
            self.of(&subject[0]).is_set |= is_created;
            if role.memory().is_some() {
                let takes_element = is_address(argument, subject) && !is_created;
                self.pointer(subject, takes_element, bytes.map(|bytes| Length::Bytes(bytes)));
            }
        }
    }

    /// With `takes_element`, as in `&a[i]`, the last subscript chooses an element and not a buffer.
    fn pointer(&mut self, pointer: &'a [Token], takes_element: bool, length: Option<Length<'a>>) {
        let subscripts = pointer.outermost().skip(1).take_while(|at| pointer.text(*at) == "[").count();
        self.pointers.insert(pointer[0].range.start);
        let usage = self.of(&pointer[0]);
        usage.is_array |= subscripts > usize::from(takes_element);
        usage.ranges.extend(length.map(|length| Access { pointer, length }));
        let offset = pointer.outermost().find(|at| pointer.text(*at) == "+");
        self.numbers(offset.map_or(&[], |plus| &pointer[plus..]), Role::Number);
    }

    fn kernel_arguments(&mut self, call: &Call<'a>) {
        let parameters = self.snippet.kernels.get(call.name);
        for (index, &argument) in call.arguments.iter().enumerate() {
            let Some(subject) = subject(argument) else { continue };
            let element = parameters.and_then(|all| all.get(index)).map(|parameter| parameter.element());
            let is_number = match element {
                Some(element) => element.is_none(),
                None => names::number_role(subject.text(0)).is_some(),
            };
            if is_number {
                self.numbers(argument, Role::Number);
                continue;
            }
            let usage = self.of(&subject[0]);
            usage.is_kernel_argument = true;
            usage.element = usage.element.or(element.flatten());
            let threads = call.configuration.first().zip(call.configuration.get(1));
            let length = threads.map(|(blocks, threads)| Length::Threads(blocks, threads));
            self.pointer(subject, is_address(argument, subject), length);
        }
    }

    fn loop_header(&mut self, it: &Loop<'a>) {
        self.tell(it.variable, Role::Zero);
        let issues_work = it.body.iter().any(|token| token.text == "<<<" || token.text.starts_with("cuda"));
        match it.step.filter(|step| !step.iter().all(|token| token.is_number)) {
            Some(step) => {
                self.numbers(it.bound, Role::Elements);
                if names::number_role(step.text(0)) != Some(Role::Count) {
                    self.numbers(step, Role::ChunkElements);
                }
            }
            None => self.numbers(it.bound, if issues_work { Role::Count } else { Role::Number }),
        }
    }

    /// After `s = streams[i]` or `part = data + offset`, what is known of the one holds for the other.
    fn alias(&mut self, tokens: &'a [Token], at: usize) {
        let is_handle = |role: &Role| matches!(role, Role::Stream | Role::Event) || role.memory().is_some();
        let role = self.by_name.get(tokens.text(at)).and_then(|usage| usage.told).filter(is_handle);
        let Some(role) = role.filter(|_| tokens.text(at + 1) == "=") else { return };
        let value = tokens.expression(at + 2);
        if value.text(0) == "&" || value.first().is_some_and(|it| it.is_name && !is_provided(&it.text)) {
            self.arguments(&[value], &[role], false);
        }
    }

    fn mention(&mut self, tokens: &'a [Token], at: usize) {
        let is_pointer = self.pointers.contains(&tokens[at].range.start);
        let subscript = (tokens.text(at + 1) == "[").then(|| tokens.inside(at + 1));
        let next = if subscript.is_some() { tokens.after(at + 1) } else { at + 1 };
        let is_assigned = ["=", "+=", "-=", "*=", "++", "--"].contains(&tokens.text(next));
        let value = if tokens.text(next) == "=" { tokens.expression(next + 1) } else { &[] };
        let allocates = value.iter().any(|token| ["malloc", "calloc", "new"].contains(&token.text.as_str()));
        let usage = self.of(&tokens[at]);
        usage.subscripts.extend(subscript);
        usage.is_indexed |= subscript.is_some() && !is_pointer;
        usage.is_set |= allocates || subscript.is_none() && is_assigned;
        // A function of the snippet's own may make it.
        usage.is_set |= subscript.is_none() && tokens.text_before(at) == "&";
        self.numbers(subscript.unwrap_or_default(), Role::Number);
        let is_operand = ["*", "/", "%", "<", "<=", "<<"].contains(&tokens.text(at + 1))
            || ["/", "%", "<", "<="].contains(&tokens.text_before(at));
        if allocates {
            self.tell(&tokens[at], Role::PageableBuffer);
        } else if value.text(0).starts_with("cuda") && value.text(1) == "(" {
            self.tell(&tokens[at], Role::Variable("cudaError_t"));
        } else if is_operand {
            self.tell(&tokens[at], Role::Number);
        }
    }

    /// A kernel or a function may use constants that the slide does not show.
    fn definition(&mut self, item: &'a [Token]) {
        if function_name(item).is_none() {
            return;
        }
        let own: HashSet<&str> = declarations::all(item).iter().map(|it| item.text(it.at)).collect();
        for at in (0..item.len()).filter(|at| is_free_name(item, *at) && !own.contains(item.text(*at))) {
            let is_variable = !["(", "<<<", "["].contains(&item.text(at + 1))
                && !item.get(at + 1).is_some_and(|next| next.is_name);
            if is_variable && names::number_role(item.text(at)).is_some() {
                self.tell(&item[at], Role::Number);
                self.of(&item[at]).is_global = true;
            }
        }
    }
}
