//! The many-lane executor must give each thread what the scalar one gives it.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::machine::Machine;

const FUNCTIONS: usize = 3;
const SHAPES: [[u32; 3]; 5] = [[64, 1, 1], [45, 1, 1], [16, 5, 1], [3, 7, 2], [1, 1, 1]];

struct Generator {
    rng: TestRng,
    /// The function being written, which may call those before it.
    function: usize,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn pick(&mut self, choices: &'static str) -> &'static str {
        let choices: Vec<_> = choices.split(' ').collect();
        choices[self.below(choices.len())]
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick("a b c w x x y y n 0 1 3 7 32 -5 2147483647 4294967290u").into();
        }
        let [left, right] = [(); 2].map(|()| {
            let depth = self.below(depth as usize) as u32;
            self.value(depth)
        });
        match self.below(14) {
            0 => format!("({left} {} {})", self.pick("<< >>"), self.pick("1 5 31 (x&7)")),
            1 => format!("({left} {} {})", self.pick("/ %"), self.pick("1 2 7 100 1000u (x+1) (n+1)")),
            2 | 3 => format!("({left} {} {right})", self.pick("< <= == != > && ||")),
            4 => format!("({}){left}", self.pick("char short unsigned int long")),
            5 => format!("(int)(({})({left} & 1023) * 0.37f)", self.pick("float double")),
            6 => format!("({} ? {left} : {right})", self.value(1)),
            7 => format!("own[{left} & 3]"),
            8 => format!(
                "{}[{}]",
                self.pick("table ((char*)table) ((long*)table)"),
                self.pick("x x+y*16 x*3+n 99-x a&63 n")
            ),
            _ => format!("({left} {} {right})", self.pick("+ + - * & | ^")),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..1 + self.below(3) as u32 + depth).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let value = self.value(3);
        let target = self.pick("a b c w own[x&3] own[1] *mine");
        match self.below(if depth == 0 { 5 } else { 11 }) {
            0 if self.function > 0 => {
                format!("b = f{}(x, y, {value} & 15, table, mine);", self.below(self.function))
            }
            1 => format!("if ({value} % 5 == 1) return a + w;"),
            0..5 => format!("{target} {} {value};", self.pick("= = += ^=")),
            5..8 => {
                format!("if ({value}) {{ {} }} else {{ {} }}", self.statements(depth - 1), self.statements(0))
            }
            8 => format!(
                "switch ({value} & 3) {{ case 0: a++; case 1: {} break; default: c = n; }}",
                self.statements(depth - 1)
            ),
            _ => {
                let body = self.statements(depth - 1);
                let leave = self.pick("break continue");
                let test = self.value(2);
                format!(
                    "for (int i = 0, e = {value} & 3; i < e; i++) {{ c += i; if ({test}) {leave}; {body} }}"
                )
            }
        }
    }

    fn program(&mut self) -> String {
        let functions = (0..FUNCTIONS).map(|function| {
            self.function = function;
            format!(
                "__host__ __device__ unsigned f{function}(int x, int y, int n, const int *table, unsigned *mine) {{
                    int a = x, own[4] = {{n, 1, y, 3}}; unsigned b = y * 8 + x; short c = n; long w = x - 20;
                    {} return a + b * 3 + c * 5 + w + (w >> 32) + own[0] + own[1] + own[2] + own[3];
                }}\n",
                self.statements(2)
            )
        });
        functions.collect::<String>()
            + "__host__ __device__ void one(unsigned *out, const int *table, int x, int y, int z, int width, int height) {
                unsigned *mine = out + 2 * ((z * height + y) * width + x);
                mine[1] = f2(x, y + z, width, table, mine);
            }
            __global__ void kernel(unsigned *out, const int *table) {
                one(out, table, threadIdx.x, threadIdx.y, threadIdx.z, blockDim.x, blockDim.y);
            }
            void work(unsigned *out, const int *table, int width, int height, int depth) {
                for (int i = 0; i < width * height * depth; i++)
                    one(out, table, i % width, i / width % height, i / width / height, width, height);
            }"
    }
}

/// `VM_CASES=2000` searches longer.
#[test]
fn lanes_agree_with_host_threads() {
    let cases = std::env::var("VM_CASES").map_or(25, |cases| cases.parse().expect("a number"));
    let mut generator = Generator { rng: TestRng::deterministic_rng(RngAlgorithm::ChaCha), function: 0 };
    for case in 0..cases {
        let source = generator.program();
        for (mut machine, slice) in Machine::both_ways(&source).into_iter().zip([1_000_000, 1]) {
            machine.slice = slice;
            let table = machine.buffer(1024);
            machine
                .memory
                .write(table, &(0..4096_u32).map(|it| (it * it / 7) as u8).collect::<Vec<_>>())
                .unwrap();
            for shape @ [width, height, depth] in SHAPES {
                let expected = machine.buffer(256);
                let found = machine.buffer(256);
                machine.call(&[expected, table, width.into(), height.into(), depth.into()]);
                let grid = machine.grid(1, shape, &[found, table]);
                assert_eq!(machine.finish(grid, 0).faults, [], "case {case}:\n{source}");
                assert!(
                    machine.words(found, 256) == machine.words(expected, 256),
                    "case {case}, {shape:?}:\n{source}"
                );
            }
        }
    }
}
