//! Writes random C++ whose behaviour is defined: arithmetic that could overflow is unsigned,
//! divisors and indices are forced into range, and only whole statements have side effects.

use crate::dice::Dice;

const INTEGERS: &[&str] = &[
    "int",
    "int",
    "int",
    "unsigned",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "short",
    "unsigned short",
    "char",
    "signed char",
    "unsigned char",
    "bool",
];
const CONSTANTS: &[&str] = &[
    "0",
    "1",
    "2",
    "-1",
    "255",
    "1000",
    "0x7fffffff",
    "0x80000000",
    "3u",
    "-5L",
    "'z'",
    "0xffffffffffffffff",
    "(-2147483647 - 1)",
    "0x100000000",
];
const FUNCTIONS: usize = 3;

const PREAMBLE: &str = r#"#include <math.h>
#include <stdio.h>
#include <string.h>
#define BOTH __host__ __device__
struct Pair { short low; float weight; long wide; };
struct Record {
    char tag; Pair pair; int items[4]; unsigned few : 3; int more : 11; bool flag : 1; long vast : 40;
    BOTH int &operator[](unsigned at) { return items[at % 4]; }
};
union Overlay { unsigned long whole; unsigned halves[2]; unsigned char bytes[8]; };
struct Guard {
    unsigned &hash; unsigned salt;
    BOTH ~Guard() { hash = hash * 33 + salt; }
};
template <class T> BOTH const T &smaller(const T &a, const T &b) { return b < a ? b : a; }
template <class T> BOTH void exchange(T &a, T &b) { T kept = a; a = b; b = kept; }
template <class F> BOTH void twice(F action) { action(0); action(1); }
BOTH long whole(double x) { return x > -1e9 && x < 1e9 ? (long)x : 7; }
BOTH unsigned halved(unsigned x, int depth) { return depth > 0 && x ? halved(x / 2, depth - 1) * 3 + x : 1; }
BOTH unsigned doubled(unsigned x, int by) { return x * 2 + by; }
const int WEIGHT = 3;
BOTH Pair shifted(Pair pair, int by) { pair.low = (short)(pair.low ^ by); pair.weight += 0.5f; return pair; }
BOTH unsigned digest(const Record &r) {
    unsigned sum = r.tag + r.pair.low * 3u + r.few * 5u + r.more * 7u + (unsigned)r.pair.wide + whole(r.pair.weight);
    sum += r.flag + (unsigned)(r.vast >> 9);
    for (int item : r.items) sum = sum * 31 + item;
    return sum;
}
"#;

/// Half of the threads keep their record in global memory, and half in their own.
const DRIVER: &str = r#"
const int INPUTS = 96;
#ifdef __CUDACC__
__global__ void kernel(unsigned *results, Record *records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Record own = {};
    results[i] = blockIdx.x ? compute(i, records[i]) : compute(i, own);
}
#endif
int main() {
    unsigned expected[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
        Record record = {};
        printf("%u\n", expected[i] = compute(i, record));
    }
#ifdef __CUDACC__
    unsigned *results;
    Record *records;
    cudaMallocManaged(&results, sizeof expected);
    cudaMalloc(&records, INPUTS * sizeof(Record));
    cudaMemset(records, 0, INPUTS * sizeof(Record));
    kernel<<<2, INPUTS / 2>>>(results, records);
    if (cudaDeviceSynchronize() != cudaSuccess) return 3;
    return memcmp(results, expected, sizeof expected) ? 4 : 0;
#endif
}
"#;

/// A whole program. It prints what the host computes, and its status is 0 if the GPU computes the same.
pub fn generate(seed: u64) -> String {
    let mut writer = Writer { dice: Dice(seed), function: 0, counters: Vec::new(), names_used: 0 };
    let functions: String = (0..FUNCTIONS).map(|_| writer.function()).collect();
    format!(
        "{PREAMBLE}{functions}BOTH unsigned compute(unsigned input, Record &record) {{
    unsigned result = f{}(input, record);
    return result ^ digest(record);\n}}\n{DRIVER}",
        FUNCTIONS - 1
    )
}

struct Writer {
    dice: Dice,
    function: usize,
    /// Of the loops around the current statement.
    counters: Vec<String>,
    names_used: usize,
}

impl Writer {
    fn name(&mut self, prefix: &str) -> String {
        self.names_used += 1;
        format!("{prefix}{}", self.names_used)
    }

    fn function(&mut self) -> String {
        let variables: String = (0..5)
            .map(|index| {
                format!("{} v{index} = input * {}u;\n", self.dice.pick(INTEGERS), self.dice.below(99_999))
            })
            .collect();
        let body = self.block(3);
        self.function += 1;
        format!(
            "BOTH unsigned f{}(unsigned input, Record &outer) {{\n{variables}\
            unsigned hash = 1; int cells[4] = {{1, (int)input}}; float real = input; Overlay overlay = {{input}};
            Record record = {{'a', {{1, 2, 3}}, {{4, 5}}, 6, -7}}; Pair pair = record.pair; int *cursor = cells;
            double exact = input / 7.0; short grid[2][4] = {{{{1}}, {{2, 3}}}}; unsigned (*action)(unsigned, int) = halved;\n{body}\
            return 0ul + hash + v0 + v1 + v2 + v3 + v4 + cells[1] + whole(real) + whole(exact * 64) + overlay.halves[1] + pair.low + grid[1][2] + digest(record);\n}}\n",
            self.function - 1
        )
    }

    fn place(&mut self) -> String {
        let record = self.dice.pick(&["record", "record", "outer"]);
        match self.dice.below(16) {
            0 => format!("cells[{}]", self.index()),
            1 => format!(
                "{record}.{}",
                self.dice.pick(&["tag", "pair.low", "pair.wide", "few", "more", "flag", "vast", "items[2]"])
            ),
            2 => format!("{record}[{}]", self.index()),
            3 => self.dice.pick(&["pair.low", "pair.wide", "(*cursor)"]).into(),
            4 => self
                .dice
                .pick(&["overlay.whole", "overlay.halves[1]", "overlay.bytes[0]", "overlay.bytes[5]"])
                .into(),
            5 => format!("grid[{}][{}]", self.dice.pick(&["0", "1", "input & 1"]), self.index()),
            6 => format!("(*(&{record}.items[3] - ({})))", self.index()),
            _ => format!("v{}", self.dice.below(5)),
        }
    }

    fn index(&mut self) -> String {
        match self.counters.last().cloned() {
            Some(counter) if self.dice.below(2) == 0 => format!("({counter} + {}) & 3", self.dice.below(3)),
            _ if self.dice.below(3) == 0 => format!("(v{} & 1) + {}", self.dice.below(5), self.dice.below(3)),
            _ => self.dice.below(4).to_string(),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.dice.below(6) {
                0 => self.dice.pick(CONSTANTS).into(),
                1 => self.counters.last().cloned().unwrap_or("input".into()),
                _ => self.place(),
            };
        }
        let [a, b] = [depth - 1, self.dice.below(depth as usize) as u32].map(|depth| self.value(depth));
        let unsigned = self.dice.pick(&["unsigned", "unsigned long"]);
        match self.dice.below(18) {
            0 | 1 => format!("(({unsigned}){a} {} (unsigned){b})", self.dice.pick(&["+", "-", "*"])),
            2 => format!("({a} {} {b})", self.dice.pick(&["&", "|", "^"])),
            3 | 4 => format!("({a} {} {b})", self.dice.pick(&["<", "<=", "==", "!=", ">", ">=", "&&", "||"])),
            5 => format!("({a} {} {})", self.dice.pick(&["/", "%"]), self.divisor(&b)),
            6 => format!("((({unsigned}){a} << ({b} & 15)) ^ ({a} >> {}))", self.dice.below(32)),
            7 => format!("({} ? {a} : {b})", self.value(depth - 1)),
            8 => format!("({}){a}", self.dice.pick(INTEGERS)),
            9 => format!("({} {a})", self.dice.pick(&["!", "~", "-(unsigned)", "+"])),
            10 => format!("smaller<{}>(+{a}, +{b})", self.dice.pick(INTEGERS)),
            11 => format!("((short){a} {} (signed char){b})", self.dice.pick(&["+", "-", "*"])),
            12 => format!("((long)(int){a} {} (int){b} + WEIGHT)", self.dice.pick(&["+", "-", "*"])),
            13 => format!("((long){a} >> ({b} & 63))"),
            14 => format!("{}({a}, {b} & 3)", self.dice.pick(&["action", "halved"])),
            15 => format!("({} {} {b})", self.real(&a), self.dice.pick(&["<", "<=", "==", "!=", ">="])),
            16 => format!("whole({} {} {})", self.real(&a), self.dice.pick(&["+", "-", "/"]), self.real(&b)),
            _ => format!("whole(real * 0.25{} + {a} / 3.0f)", self.dice.pick(&["", "f"])),
        }
    }

    /// No product is inexact, since a GPU may fuse one with a sum.
    fn real(&mut self, value: &str) -> String {
        let ty = self.dice.pick(&["float", "double"]);
        match self.dice.below(6) {
            0 => format!("({ty})exact"),
            1 => format!("sqrt(fabs(({ty}){value}))"),
            2 => format!("{}(({ty}){value} / 3)", self.dice.pick(&["floor", "ceil", "trunc", "round", "-"])),
            3 => format!("{}(({ty}){value}, ({ty})real)", self.dice.pick(&["fmin", "fmax"])),
            _ => format!("({ty}){value}"),
        }
    }

    fn divisor(&mut self, value: &str) -> String {
        if self.dice.below(2) == 0 {
            format!("(({value} & 63) + 1)")
        } else {
            self.dice.pick(&["2", "7", "16", "16u", "-3"]).into()
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.dice.below(3) + 1 + depth as usize).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let place = self.place();
        let value = self.value(2);
        match self.dice.below(if depth == 0 { 10 } else { 18 }) {
            0..=2 => format!("{place} {} {value};", self.dice.pick(&["=", "=", "^=", "|=", "&="])),
            3 => match self.dice.below(5) {
                0 => format!("{place} {} {};", self.dice.pick(&["/=", "%="]), self.divisor(&value)),
                1 => format!("{place} >>= {value} & 7;"),
                2 => {
                    let small = self.dice.pick(&["record.few", "outer.tag", "pair.low", "overlay.bytes[5]"]);
                    format!("hash += {small}{};", self.dice.pick(&["++", "--"]))
                }
                _ => format!("{place} {} (unsigned long long){value};", self.dice.pick(&["+=", "-=", "*="])),
            },
            4 => format!("hash = hash * 31 + (unsigned){value};"),
            5 if self.dice.below(2) == 0 => format!("exact = exact / 3 + {};", self.real(&value)),
            5 => format!("real = real / 2 + (short){value};"),
            6 => format!(
                "{} = shifted({}, {value});",
                self.dice.pick(&["pair", "record.pair"]),
                self.dice.pick(&["pair", "outer.pair"])
            ),
            7 => self
                .dice
                .pick(&[
                    "exchange(pair, record.pair);",
                    "exchange(cells[0], *cursor);",
                    "record = outer;",
                    "hash += digest(record);",
                    "cursor = hash & 1 ? &cells[3] : &record.items[1];",
                    "memcpy(&overlay.bytes[1], &hash, 4);",
                    "memset(cells, 3, 6);",
                    "action = hash & 2 ? halved : doubled;",
                ])
                .into(),
            8 if self.function > 0 && self.counters.len() < 2 => {
                format!(
                    "hash ^= f{}({value}, {});",
                    self.dice.below(self.function),
                    self.dice.pick(&["record", "outer"])
                )
            }
            8 | 9 if !self.counters.is_empty() => {
                format!("if ({value}) {};", self.dice.pick(&["break", "continue"]))
            }
            8 | 9 => format!("if ({value} == 1) return hash;"),
            _ => self.compound(&value, depth - 1),
        }
    }

    fn compound(&mut self, value: &str, depth: u32) -> String {
        match self.dice.below(9) {
            0 => format!("if ({value}) {{\n{}}}", self.block(depth)),
            1 => format!(
                "if ({value} && {}) {{\n{}}} else {{\n{}}}",
                self.value(1),
                self.block(depth),
                self.block(depth)
            ),
            2 => {
                let [first, second, third] = [0; 3].map(|_| self.statement(depth));
                let (mask, case) = self.dice.pick(&[(3, 2), (7, 1), (0xff00ff, 255)]);
                format!(
                    "switch ({value} & {mask}) {{\ncase 0: {first}\ncase {case}: {second} break;\ndefault: {third}\n}}"
                )
            }
            3 => format!("{{ Guard guard = {{hash, (unsigned){value}}};\n{}}}", self.block(depth)),
            4 => {
                let outer = std::mem::take(&mut self.counters);
                let body = self.block(0);
                self.counters = outer;
                format!("twice([&](int turn) -> unsigned {{\n{body}return hash += turn; }});")
            }
            5 => {
                let label = self.name("skip");
                format!("if ({value}) goto {label};\n{{\n{}}}\n{label}:;", self.block(depth))
            }
            _ => self.repetition(value, depth),
        }
    }

    fn repetition(&mut self, value: &str, depth: u32) -> String {
        let counter = self.name("i");
        self.counters.push(counter.clone());
        let body = self.block(depth);
        self.counters.pop();
        match self.dice.below(4) {
            0 => format!(
                "for (int {counter} = 0; {counter} < {}; {counter}++) {{\n{body}}}",
                self.dice.below(5)
            ),
            1 => format!("for (long {counter} = {value} & 7; {counter} > 0; {counter} -= 2) {{\n{body}}}"),
            2 => format!("{{ unsigned {counter} = {value} & 3; while ({counter}--) {{\n{body}}} }}"),
            _ => format!("{{ int {counter} = 0; do {{\n{body}}} while (++{counter} < 3 && {value}); }}"),
        }
    }
}
