//! Writes random C++ whose behaviour is defined: arithmetic that could overflow is unsigned,
//! divisors and indices are forced into range, and only whole statements have side effects.

const INTEGERS: [&str; 10] =
    ["int", "int", "unsigned", "unsigned", "long", "unsigned long", "short", "unsigned char", "char", "bool"];
const FUNCTIONS: usize = 3;

const PREAMBLE: &str = r#"#include <stdio.h>
#include <string.h>
#define BOTH __host__ __device__
struct Pair { short low; float weight; long wide; };
struct Record {
    char tag; Pair pair; int items[4]; unsigned few : 3; int more : 11;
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
BOTH Pair shifted(Pair pair, int by) { pair.low = (short)(pair.low ^ by); pair.weight += 0.5f; return pair; }
BOTH unsigned digest(const Record &r) {
    unsigned sum = r.tag + r.pair.low * 3u + r.few * 5u + r.more * 7u + r.pair.wide + whole(r.pair.weight);
    for (int item : r.items) sum = sum * 31 + item;
    return sum;
}
"#;

/// Defines `unsigned compute(unsigned input)` for both sides.
pub fn generate(seed: u64) -> String {
    let mut writer = Writer { state: seed, function: 0, counters: Vec::new(), names_used: 0 };
    let functions: String = (0..FUNCTIONS).map(|_| writer.function()).collect();
    format!(
        "{PREAMBLE}{functions}BOTH unsigned compute(unsigned input) {{
    Record record = {{}};
    unsigned result = f{}(input, record);
    return result ^ digest(record);\n}}\n",
        FUNCTIONS - 1
    )
}

struct Writer {
    state: u64,
    function: usize,
    /// Of the loops around the current statement.
    counters: Vec<String>,
    names_used: usize,
}

impl Writer {
    /// SplitMix64, so that a seed means the same program for ever.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names_used += 1;
        format!("{prefix}{}", self.names_used)
    }

    fn function(&mut self) -> String {
        let variables: String = (0..5)
            .map(|index| format!("{} v{index} = input * {}u;\n", self.pick(&INTEGERS), self.below(99_999)))
            .collect();
        let body = self.block(3);
        self.function += 1;
        format!(
            "BOTH unsigned f{}(unsigned input, Record &outer) {{\n{variables}\
            unsigned hash = 1; int cells[4] = {{1, (int)input}}; float real = input; Overlay overlay = {{input}};
            Record record = {{'a', {{1, 2, 3}}, {{4, 5}}, 6, -7}}; Pair pair = record.pair; int *cursor = cells;\n{body}\
            return hash + v0 + v1 + v2 + v3 + v4 + cells[1] + whole(real) + overlay.halves[1] + pair.low + record.more;\n}}\n",
            self.function - 1
        )
    }

    fn place(&mut self) -> String {
        let record = self.pick(&["record", "record", "outer"]);
        match self.below(16) {
            0 => format!("cells[{}]", self.index()),
            1 => format!(
                "{record}.{}",
                self.pick(&["tag", "pair.low", "pair.wide", "few", "more", "items[2]"])
            ),
            2 => format!("{record}[{}]", self.index()),
            3 => self.pick(&["pair.low", "pair.wide", "(*cursor)"]).into(),
            4 => self
                .pick(&["overlay.whole", "overlay.halves[1]", "overlay.bytes[0]", "overlay.bytes[5]"])
                .into(),
            _ => format!("v{}", self.below(5)),
        }
    }

    fn index(&mut self) -> String {
        match self.counters.last().cloned() {
            Some(counter) if self.below(2) == 0 => format!("({counter} + {}) & 3", self.below(3)),
            _ if self.below(3) == 0 => format!("(v{} & 1) + {}", self.below(5), self.below(3)),
            _ => self.below(4).to_string(),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.below(6) {
                0 => {
                    self.pick(&["0", "1", "2", "-1", "255", "1000", "0x80000000", "3u", "-5L", "'z'"]).into()
                }
                1 => self.counters.last().cloned().unwrap_or("input".into()),
                _ => self.place(),
            };
        }
        let [a, b] = [depth - 1, self.below(depth as usize) as u32].map(|depth| self.value(depth));
        let unsigned = self.pick(&["unsigned", "unsigned long"]);
        match self.below(12) {
            0 | 1 => format!("(({unsigned}){a} {} (unsigned){b})", self.pick(&["+", "-", "*"])),
            2 => format!("({a} {} {b})", self.pick(&["&", "|", "^"])),
            3 | 4 => format!("({a} {} {b})", self.pick(&["<", "<=", "==", "!=", ">", ">=", "&&", "||"])),
            5 => format!("({a} {} {})", self.pick(&["/", "%"]), self.divisor(&b)),
            6 => format!("((({unsigned}){a} << ({b} & 15)) ^ ({a} >> {}))", self.below(32)),
            7 => format!("({} ? {a} : {b})", self.value(depth - 1)),
            8 => format!("({}){a}", self.pick(&INTEGERS)),
            9 => format!("({} {a})", self.pick(&["!", "~", "-(unsigned)", "+"])),
            10 => format!("smaller<{}>(+{a}, +{b})", self.pick(&INTEGERS)),
            _ => format!("whole(real * 0.25{} + {a} / 3.0f)", self.pick(&["", "f"])),
        }
    }

    fn divisor(&mut self, value: &str) -> String {
        if self.below(2) == 0 {
            format!("(({value} & 63) + 1)")
        } else {
            self.pick(&["2", "7", "16", "16u", "-3"]).into()
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.below(3) + 1 + depth as usize).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (place, value) = (self.place(), self.value(2));
        match self.below(if depth == 0 { 10 } else { 18 }) {
            0..=2 => format!("{place} {} {value};", self.pick(&["=", "=", "^=", "|=", "&="])),
            3 => format!("{place} {} (unsigned long){value};", self.pick(&["+=", "-=", "*="])),
            4 => format!("hash = hash * 31 + {value};"),
            5 => format!("real = real / 2 + (short){value};"),
            6 => format!(
                "{} = shifted({}, {value});",
                self.pick(&["pair", "record.pair"]),
                self.pick(&["pair", "outer.pair"])
            ),
            7 => self
                .pick(&[
                    "exchange(pair, record.pair);",
                    "exchange(cells[0], *cursor);",
                    "record = outer;",
                    "hash += digest(record);",
                    "cursor = hash & 1 ? &cells[3] : &record.items[1];",
                    "memcpy(&overlay.bytes[1], &hash, 4);",
                    "memset(cells, 3, 6);",
                ])
                .into(),
            8 if self.function > 0 && self.counters.len() < 2 => {
                format!(
                    "hash ^= f{}({value}, {});",
                    self.below(self.function),
                    self.pick(&["record", "outer"])
                )
            }
            8 | 9 if !self.counters.is_empty() => {
                format!("if ({value}) {};", self.pick(&["break", "continue"]))
            }
            8 | 9 => format!("if ({value} == 1) return hash;"),
            _ => self.compound(&value, depth - 1),
        }
    }

    fn compound(&mut self, value: &str, depth: u32) -> String {
        match self.below(9) {
            0 => format!("if ({value}) {{\n{}}}", self.block(depth)),
            1 => format!(
                "if ({value} && {}) {{\n{}}} else {{\n{}}}",
                self.value(1),
                self.block(depth),
                self.block(depth)
            ),
            2 => {
                let [first, second, third] = [0; 3].map(|_| self.statement(depth));
                format!(
                    "switch ({value} & 3) {{\ncase 0: {first}\ncase 2: {second} break;\ndefault: {third}\n}}"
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
        match self.below(4) {
            0 => format!("for (int {counter} = 0; {counter} < {}; {counter}++) {{\n{body}}}", self.below(5)),
            1 => format!("for (long {counter} = {value} & 7; {counter} > 0; {counter} -= 2) {{\n{body}}}"),
            2 => format!("{{ unsigned {counter} = {value} & 3; while ({counter}--) {{\n{body}}} }}"),
            _ => format!("{{ int {counter} = 0; do {{\n{body}}} while (++{counter} < 3 && {value}); }}"),
        }
    }
}
