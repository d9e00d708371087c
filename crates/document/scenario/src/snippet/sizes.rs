//! Numbers that agree with each other and with those that the snippet states, and buffers that hold them.

use super::{
    api::{self, Role},
    items::{Snippet, function_name},
    names,
    tokens::{Token, Tokens},
    uses::{Access, Length, Usage},
    values::Values,
};

const ELEMENTS: i64 = 1 << 20;
const CHUNKS: i64 = 4;
const THREADS: i64 = 256;
/// Stand-in kernels leave room for each other on any GPU, as slides assume.
const STAND_IN_BLOCKS: i64 = 4;
const MATRIX_SIDE: i64 = 128;
const TILE_SIDE: i64 = 16;
/// For a number of which nothing is known.
const SOME: i64 = 2;
/// For an array of streams or buffers whose subscripts cannot be worked out.
const ARRAY_LENGTH: i64 = 16;
/// A buffer whose use cannot be worked out is this many times as large as the data.
const SPARE: i64 = 16;

/// A value, and how to write it so that changing one guess changes those that follow from it.
#[derive(Clone)]
pub struct Quantity {
    value: i64,
    pub text: String,
}

impl Quantity {
    fn literal(value: i64) -> Self {
        let is_large_power = value > 1 << 12 && value.count_ones() == 1;
        Self {
            value,
            text: if is_large_power { format!("1 << {}", value.ilog2()) } else { value.to_string() },
        }
    }

    fn operand(&self) -> String {
        if self.text.contains(' ') { format!("({})", self.text) } else { self.text.clone() }
    }

    fn divided_by(&self, other: &Self) -> Self {
        let value = self.value / other.value.max(1);
        let has_name = [self, other].iter().any(|it| it.text.contains(char::is_alphabetic));
        if value > 0 && has_name {
            Self { value, text: format!("{} / {}", self.operand(), other.operand()) }
        } else {
            Self::literal(value.max(1))
        }
    }

    fn in_bytes(&self, element: &str) -> Self {
        let value = self.value.saturating_mul(size_of(element));
        Self { value, text: format!("{} * sizeof({element})", self.operand()) }
    }
}

fn size_of(element: &str) -> i64 {
    const LARGEST: i64 = 16;
    api::size_of(element).unwrap_or(LARGEST)
}

/// Whether a count of elements is squared, or spans one side of a grid.
fn is_two_dimensional(tokens: &[Token]) -> bool {
    let is_count = |token: &Token| token.is_name && names::number_role(&token.text) == Some(Role::Elements);
    (0..tokens.len()).any(|at| {
        let is_square =
            is_count(&tokens[at]) && tokens.text(at + 1) == "*" && tokens.text(at + 2) == tokens.text(at);
        let sides = if tokens.text(at) == "(" { tokens.inside(at).parts(",") } else { Vec::new() };
        let is_grid = tokens.text_before(at) == "dim3"
            || names::number_role(tokens.text_before(at)) == Some(Role::Blocks);
        is_square || is_grid && sides.get(1).is_some_and(|side| side.iter().any(is_count))
    })
}

pub struct Sizes<'a> {
    values: Values<'a>,
    /// The type of a buffer's elements, unless a kernel says otherwise.
    pub element: &'a str,
    /// The type in which the snippet counts elements. `min` takes no mixture.
    count_type: &'static str,
    total: Quantity,
    count: Quantity,
    threads: Quantity,
    /// The elements of one chunk, once they have a name or the snippet states them.
    chunk: Option<Quantity>,
    /// The snippet issues work in a loop, so a size that says no more is taken for one round's.
    is_chunked: bool,
    has_kernels: bool,
}

impl<'a> Sizes<'a> {
    pub fn new(snippet: &'a Snippet, uses: &[(&'a str, Usage<'a>)]) -> Self {
        let values = Values::new(snippet.tokens);
        let tokens = &snippet.statements[..];
        let with_role = |role| uses.iter().filter(move |(name, usage)| usage.role(name) == role);
        let constants = snippet.globals().filter(|item| function_name(item).is_none()).flatten();
        let constants: Vec<&str> = constants.filter(|it| it.is_name).map(|it| it.text.as_str()).collect();
        let stated = |role| {
            let by_name = constants.iter().filter(|name| names::number_role(name) == Some(role));
            let mut stated = with_role(role).map(|(name, _)| name).chain(by_name);
            stated.find_map(|name| {
                let value = values.of_name(name).filter(|value| *value > 0)?;
                // The guesses stand below the constants, but above the snippet's variables.
                Some(if constants.contains(name) {
                    Quantity { value, text: (*name).into() }
                } else {
                    Quantity::literal(value)
                })
            })
        };
        let count = stated(Role::Count).unwrap_or(Quantity::literal(CHUNKS));
        let chunk = stated(Role::ChunkElements);
        let usual = if is_two_dimensional(snippet.tokens) { MATRIX_SIDE } else { ELEMENTS };
        let total = chunk.as_ref().map_or(usual, |chunk| chunk.value.saturating_mul(count.value));
        let measured =
            (0..tokens.len()).filter(|at| tokens.text(*at) == "sizeof").map(|at| tokens.inside(at + 1));
        let taken = uses.iter().filter_map(|(_, usage)| usage.element);
        let mut types = measured.map(|it| it.spelled(snippet.text)).chain(taken);
        Self {
            element: types.find(|name| api::size_of(name).is_some()).unwrap_or("float"),
            count_type: if tokens.iter().any(|token| token.text == "size_t") { "size_t" } else { "int" },
            total: stated(Role::Elements).unwrap_or(Quantity::literal(total)),
            threads: stated(Role::Threads).unwrap_or(Quantity::literal(THREADS)),
            count,
            chunk,
            is_chunked: with_role(Role::Count).chain(with_role(Role::ChunkElements)).next().is_some(),
            has_kernels: !snippet.kernels.is_empty(),
            values,
        }
    }

    /// Guesses a number. Asked in the order of [`Role`], each can be written in terms of the earlier ones,
    /// unless it `stands_apart` from them in the program.
    pub fn number(&mut self, name: &'a str, role: Role, stands_apart: bool, usage: &Usage) -> Quantity {
        let chunk = self.chunk.clone().unwrap_or_else(|| self.total.divided_by(&self.count));
        let each = if self.is_chunked { &chunk } else { &self.total };
        let quantity = match role {
            Role::Zero => Quantity::literal(0),
            Role::Count if names::suggests_gpu_count(name) => Quantity::literal(1),
            Role::Count => self.count.clone(),
            Role::Threads => self.threads.clone(),
            Role::Elements => self.total.clone(),
            Role::ChunkElements => chunk,
            Role::Bytes if names::suggests_chunk(name) => chunk.in_bytes(self.element),
            Role::Bytes => self.total.in_bytes(self.element),
            Role::Blocks if self.has_kernels => each.divided_by(&self.threads),
            Role::Blocks => Quantity::literal(STAND_IN_BLOCKS),
            _ if names::suggests_tile(name) => Quantity::literal(TILE_SIDE),
            _ if names::suggests_side(name) => Quantity::literal(MATRIX_SIDE),
            _ => Quantity::literal(SOME),
        };
        self.values.guessed.insert(name, quantity.value);
        if stands_apart {
            return Quantity::literal(quantity.value);
        }
        let named = Quantity { value: quantity.value, text: name.into() };
        match role {
            _ if usage.is_set || !usage.subscripts.is_empty() => {}
            Role::Count if named.value == self.count.value => self.count = named,
            Role::Threads => self.threads = named,
            Role::Elements => self.total = named,
            Role::ChunkElements => self.chunk = Some(named),
            _ => {}
        }
        quantity
    }

    pub fn type_of(&self, role: Role) -> &'static str {
        match role {
            Role::Bytes => "size_t",
            Role::Elements | Role::ChunkElements => self.count_type,
            _ => "int",
        }
    }

    pub fn array_length(&self, usage: &Usage) -> Quantity {
        let lengths = usage
            .subscripts
            .iter()
            .map(|it| self.values.of(it).map_or(ARRAY_LENGTH, |last| last.saturating_add(1)));
        match lengths.max().unwrap_or(1).max(1) {
            length if length == self.count.value => self.count.clone(),
            length => Quantity::literal(length),
        }
    }

    /// Room for the data, and for every use of the buffer.
    pub fn bytes(&self, usage: &Usage, element: &str) -> Quantity {
        let data = self.total.in_bytes(element);
        let unknown = data.value.saturating_mul(SPARE);
        let ends =
            usage.ranges.iter().map(|access| self.end_of(access, usage, size_of(element)).unwrap_or(unknown));
        let indexed = usage.subscripts.iter().filter(|_| !usage.is_array).filter_map(|it| self.values.of(it));
        let indexed = indexed.map(|last| last.saturating_add(1).saturating_mul(size_of(element)));
        match ends.chain(indexed).max() {
            Some(end) if end > data.value => Quantity::literal(end),
            _ => data,
        }
    }

    fn end_of(&self, access: &Access, usage: &Usage, element_size: i64) -> Option<i64> {
        let pointer = access.pointer;
        let rest: &[Token] = &pointer[if usage.is_array { pointer.after(1) } else { 1 }..];
        let offset = match rest.text(0) {
            "[" => self.values.of(rest.inside(0))?,
            "+" => self.values.of(&rest[1..])?,
            _ => 0,
        };
        let bytes = match access.length {
            Length::Bytes(bytes) => self.values.of(bytes)?,
            Length::Threads(blocks, threads) if self.has_kernels => {
                self.values.of(blocks)?.checked_mul(self.values.of(threads)?)?.checked_mul(element_size)?
            }
            Length::Threads(..) => 0,
        };
        offset.checked_mul(element_size)?.checked_add(bytes)
    }
}
