//! Compiled code must do just what the interpreters do: values, faults, counts, ranges and watched bytes.
//!
//! The random kernels race and overrun their buffers on purpose. `VM_CASES=500` searches longer.

use std::collections::BTreeMap;
use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use streamlanes_vm::*;

use crate::machine::Machine;

const SHAPES: [[u32; 3]; 9] =
    [[256, 1, 1], [45, 1, 1], [16, 5, 1], [64, 1, 1], [3, 7, 2], [1, 1, 1], [32, 3, 1], [8, 4, 2], [6, 1, 1]];
/// Some blocks are probed, and so interpreted in any case.
const BLOCKS: u32 = 15;
const WORDS: u64 = 12_000;

struct Generator {
    rng: TestRng,
    on_device: bool,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn pick(&mut self, choices: &'static str) -> &'static str {
        let choices: Vec<_> = choices.split(' ').collect();
        choices[self.below(choices.len())]
    }

    fn element(&mut self) -> String {
        let array =
            self.pick("data data table ((char*)data) ((short*)table) ((long*)data) tile own (data+b%7)");
        let index = match array {
            "tile" => self.pick("t t t*3 (t+1)%300 a&255 y n&63 t/32 t%32"),
            "own" => self.pick("n&3 a&3 x&3 1"),
            _ => self.pick("i i i i+1 i+n*3 2*i+1 5000-i x*33 y n a&4095 w&1023 big big+7 i/32 u-1+1"),
        };
        format!("{array}[{index}]")
    }

    fn real(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self
                .pick("f f d (float)x (double)(a%99) 0.37f 1.5 (float)n (float)(b&7) (double)(w%9)")
                .into();
        }
        let [left, right] = [(); 2].map(|()| self.real(depth - 1));
        match self.below(7) {
            0 => format!("{}({left})", self.pick("fabsf floor sinf rintf truncf")),
            1 => format!("{}({left}, {right})", self.pick("fminf fmax fmaxf")),
            2 => format!("{}({left}, 0.3f, {right})", self.pick("fmaf fma")),
            3 => format!("({left} / (1 + sqrtf(fabsf({right}))))"),
            _ => format!("({left} {} {right})", self.pick("+ - *")),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick("a b w i i t x y n n big u 0 1 3 7 32 -5 2147483647 4294967290u").into();
        }
        let [left, right] = [(); 2].map(|()| {
            let depth = self.below(depth as usize) as u32;
            self.value(depth)
        });
        match self.below(16) {
            0 => format!("({left} {} {})", self.pick("<< >>"), self.pick("1 5 31 (x&7) (n&7)")),
            1 => format!(
                "({left} {} {})",
                self.pick("/ %"),
                self.pick("1 -1 7 32 64u 1000u (x+1) (n+1) (-y-1)")
            ),
            2 | 3 => format!("({left} {} {right})", self.pick("< <= == != > && ||")),
            4 => format!("({}){left}", self.pick("char short unsigned int long size_t")),
            5 => format!("({})fmin(fabs({}), 1e9)", self.pick("int unsigned long"), self.real(1)),
            6 => format!("({} ? {left} : {right})", self.value(1)),
            7 | 8 => self.element(),
            9 => format!("({} < {})", self.real(1), self.real(0)),
            10 if self.on_device => format!("{}({left})", self.pick("__popc __clz __brev")),
            11 if self.on_device => format!("__umulhi({left}, {right})"),
            _ => format!("({left} {} {right})", self.pick("+ + - * & | ^")),
        }
    }

    fn statements(&mut self, depth: u32, is_uniform: bool) -> String {
        (0..1 + self.below(3) as u32 + depth).map(|_| self.statement(depth, is_uniform) + "\n").collect()
    }

    /// Where control `is_uniform`, all threads come by together.
    fn statement(&mut self, depth: u32, is_uniform: bool) -> String {
        let value = self.value(2);
        let meets = self.on_device && is_uniform;
        match self.below(if depth == 0 { 9 } else { 16 }) {
            0 if meets => {
                self.pick("__syncthreads(); a+=__syncthreads_count(b&1); b^=__ballot_sync(~0u,a&2);").into()
            }
            1 if meets => self
                .pick("f+=__shfl_sync(~0u,f,3); w+=__shfl_down_sync(~0u,w,5); a^=__shfl_xor_sync(~0u,a,n);")
                .into(),
            2 if self.on_device => {
                let address = self.pick("data+(a&63) data+i tile+(b&15) data+n data+(b&8191)");
                format!("{}({address}, (int){value});", self.pick("atomicAdd atomicAdd atomicXor atomicMax"))
            }
            3 => format!("{} = fmin(fmax({}, -1e6), 1e6);", self.pick("f d"), self.real(2)),
            4 | 5 => format!("{} {} {value};", self.element(), self.pick("= +=")),
            0..9 => format!("{} {} {value};", self.pick("a b w"), self.pick("= += ^=")),
            9..12 => {
                let test = if self.below(2) == 0 {
                    self.pick("i<700 t<17&&y>0 x==0 u-3<90 i>=n*99 big<600").into()
                } else {
                    value
                };
                format!(
                    "if ({test}) {{ {} }} else {{ {} }}",
                    self.statements(depth - 1, false),
                    self.statements(0, false)
                )
            }
            12 => format!(
                "switch ({value} & 3) {{ case 0: a++; case 1: {} break; default: b = n; }}",
                self.statements(depth - 1, false)
            ),
            13 => format!(
                "for (int k = 0; k < count; k++) {{ n = k; {} }}",
                self.statements(depth - 1, is_uniform)
            ),
            14 => format!("for (int i = t; i < 400; i += 130) {{ {} }}", self.statements(depth - 1, false)),
            _ => {
                let body = self.statements(depth - 1, false);
                let leave = self.pick("break continue");
                let test = self.value(2);
                format!(
                    "for (int k = 0, e = {value} & 3; k < e; k++) {{ b += k; if ({test}) {leave}; {body} }}"
                )
            }
        }
    }

    fn body(&mut self) -> String {
        format!(
            "unsigned u = i, b = y * 8 + x; size_t big = u; int a = x, own[4] = {{n, 1, y, 3}}; long w = x - 20;
            float f = t; double d = n;
            {} data[8000 + i] += a + b * 3 + w + (w >> 32) + own[b & 3] + (int)(f * 64) + (int)(d * 64) + tile[t];",
            self.statements(2, true)
        )
    }

    fn kernel(&mut self) -> String {
        self.on_device = true;
        format!(
            "__global__ void kernel(int *data, int *table, int count) {{
                __shared__ int tile[300];
                int x = threadIdx.x, y = threadIdx.y, n = blockIdx.x, t = (threadIdx.z * blockDim.y + y) * blockDim.x + x;
                int i = n * blockDim.x * blockDim.y * blockDim.z + t;
                {}
            }}",
            self.body()
        )
    }

    fn host_loop(&mut self) -> String {
        self.on_device = false;
        format!(
            "void work(int *data, int *table, int count) {{
                static int tile[1000];
                for (int i = 0; i < 1000; i++) {{ int x = i % 50, y = i / 50 % 3, n = i / 150, t = i % 150; {} }}
            }}",
            self.body()
        )
    }
}

/// All that can be seen of a run.
#[derive(Debug, PartialEq)]
struct Seen {
    memory: Vec<u32>,
    faults: Vec<String>,
    /// The counts and the chain of each block, or the host's time.
    cost: Vec<String>,
    reach: [Vec<Range<u64>>; 2],
    watched: BTreeMap<String, Vec<Range<u64>>>,
}

fn observe(source: &str, shape: Option<[u32; 3]>, watches: bool, (when, slice): (Compile, u64)) -> Seen {
    set_compile(when);
    let mut machine = Machine::new(source);
    machine.slice = slice;
    let [data, table] = [(); 2].map(|()| machine.buffer(WORDS));
    let bytes: Vec<_> = (0..4 * WORDS).map(|it| (it * it / 7) as u8).collect();
    machine.memory.write(table, &bytes).unwrap();
    // The two then share their pages until one is written.
    machine.memory.copy(data, table, 4 * WORDS).unwrap();
    machine.memory.watch = watches.then(Box::default);
    let (faults, cost, reach) = match shape {
        Some(shape) => {
            let grid = machine.grid(BLOCKS, shape, &[data, table, 3]);
            let outcome = machine.finish(grid, 0);
            let each = |it: &Finished| {
                it.blocks
                    .clone()
                    .map(|_| {
                        format!("{:?} {:?}", it.counts.scaled(1, it.blocks.end - it.blocks.start), it.chain)
                    })
                    .collect::<Vec<_>>()
            };
            (outcome.faults, outcome.finished.iter().flat_map(each).collect(), outcome.reach)
        }
        None => {
            let (stop, mut thread) = machine.call(&[data, table, 3]);
            (thread.take_faults(), vec![format!("{stop:?} at {}", thread.now())], Default::default())
        }
    };
    let mut watched = BTreeMap::<_, Vec<_>>::new();
    for touch in
        machine.memory.watch.take().iter_mut().flat_map(|watch| watch.take()).flat_map(|it| it.touches)
    {
        let runs = touch.spans.iter().flat_map(Span::runs);
        watched.entry(format!("{:?} {:?}", touch.kind, touch.site)).or_default().extend(runs);
    }
    for runs in watched.values_mut() {
        *runs = Vec::from_iter(rangemap::RangeSet::from_iter(runs.drain(..)));
    }
    let mut faults: Vec<_> = faults.iter().map(|fault| format!("{fault:?}")).collect();
    faults.sort();
    let memory = [data, table].map(|buffer| machine.words(buffer, WORDS as usize)).concat();
    Seen { memory, faults, cost, reach, watched }
}

fn assert_agree(source: &str, shape: Option<[u32; 3]>, watches: bool, slice: u64) -> Seen {
    let [linked, _] = linked_modules();
    let [expected, found] = [(Compile::Never, 1_000_000), (Compile::AtOnce, slice)]
        .map(|how| observe(source, shape, watches, how));
    let context = format!("{shape:?}, slice {slice}:\n{source}");
    assert!(matches!(linked_modules(), [now, 0] if now > linked), "{context}");
    assert_eq!(found.faults, expected.faults, "{context}");
    let wrong = found.memory.iter().zip(&expected.memory).enumerate().find(|(_, (a, b))| a != b);
    assert_eq!(wrong, None, "{context}");
    assert_eq!(found.cost, expected.cost, "{context}");
    assert_eq!(found.reach, expected.reach, "{context}");
    assert_eq!(found.watched, expected.watched, "{context}");
    found
}

fn cases(usual: usize) -> impl Iterator<Item = (usize, Generator)> {
    let number = |name: &str| std::env::var(name).ok().map(|text| text.parse().expect("a number"));
    (number("VM_FIRST").unwrap_or(0)..number("VM_CASES").unwrap_or(usual)).map(|case: usize| {
        let seed = [(case as u64).to_le_bytes(); 4].concat();
        eprintln!("case {case}");
        (case, Generator { rng: TestRng::from_seed(RngAlgorithm::ChaCha, &seed), on_device: true })
    })
}

#[test]
fn random_kernels() {
    for (case, mut generator) in cases(SHAPES.len()) {
        assert_agree(
            &generator.kernel(),
            Some(SHAPES[case % SHAPES.len()]),
            case % 4 == 1,
            [1_000_000, 300][case % 2],
        );
    }
}

#[test]
fn random_host_loops() {
    for (case, mut generator) in cases(6) {
        assert_agree(&generator.host_loop(), None, case % 4 == 1, [1_000_000, 300][case % 2]);
    }
}

#[test]
fn a_kernel_that_nobody_watches_takes_its_tickets_in_the_same_order() {
    let source = "__global__ void kernel(int *data, int *table) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (table[i] & 1) data[atomicAdd(table + 11000, 1) & 4095] = i;
    }";
    assert_agree(source, Some(SHAPES[0]), false, 1_000_000);
}

/// With `i` as the thread's number.
fn kernel_of(body: &str) -> String {
    format!(
        "__global__ void kernel(int *data, int *table) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {body} }}"
    )
}

#[test]
fn a_loop_that_only_works_with_atomics_or_volatile_memory_is_compiled() {
    for body in [
        "for (; i < 9000; i += 3840) if (table[i] & 1) {
            int place = atomicAdd(table + 11000, 1) & 8191;
            if (place < 5000) data[place] = i;
        }",
        "__shared__ int tile[512];
        volatile int *own = tile + 256 + threadIdx.x;
        *own = table[i];
        for (int step = 1; step < blockDim.x; step *= 2) {
            __syncthreads();
            int sum = *own + own[-step];
            __syncthreads();
            *own = sum;
        }
        data[i] = *own;",
    ] {
        for (shape, watches) in [(SHAPES[0], false), (SHAPES[1], true)] {
            assert_agree(&kernel_of(body), Some(shape), watches, 300);
        }
    }
}

#[test]
fn a_loop_that_could_wait_for_others_is_left_to_the_interpreter() {
    for body in [
        "while (atomicAdd(data, 0) == 12345) {}",
        "for (int k = 0; k < table[1] % 50; k++) if (atomicOr(data, 0) != 12345) break;",
        "for (int left = 90; left > 0; left--) if (atomicOr(data, 0) != 12345) left -= table[left] & 7;",
        "for (int k = 0; k < i; k++) if (*(volatile int *)data == 12345) table[k]++;",
        "do data[i + 1] = atomicOr(data, 0); while (table[i] == 12345);",
    ] {
        let before = linked_modules();
        observe(&kernel_of(body), Some(SHAPES[1]), false, (Compile::AtOnce, 1_000_000));
        assert_eq!(linked_modules(), before, "{body}");
    }
}

#[test]
fn a_fault_in_a_late_block_names_the_same_thread() {
    for (statement, kind) in [
        ("data[i + 10000] = i;", "OutOfBounds"),
        ("data[i] = table[i * 7 % 12100];", "OutOfBounds"),
        ("data[i] = i / (7 - (int)blockIdx.x);", "DivideByZero"),
        ("data[i] = i % (1900 - i);", "DivideByZero"),
        ("data[i] = data[(unsigned)(1999 - i)];", "OutOfBounds"),
    ] {
        let source = kernel_of(statement);
        let [expected, found] = [Compile::Never, Compile::AtOnce]
            .map(|when| observe(&source, Some(SHAPES[0]), false, (when, 1_000_000)));
        assert!(found.faults[0].contains(kind), "{statement}: {:?}", found.faults);
        assert_eq!(found.faults, expected.faults, "{statement}");
    }
}
