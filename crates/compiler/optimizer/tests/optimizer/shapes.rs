//! What real source text comes to, since speed depends on it as much as meaning does.

use streamlanes_ir::*;
use streamlanes_lang::{Options, STACK_BYTES, Sources, compile};

struct OneFile(String);

impl Sources for OneFile {
    fn user_file(&self, name: &str) -> Option<String> {
        (name == "main.cu").then(|| self.0.clone())
    }

    fn built_in(&self, name: &str) -> Option<&'static str> {
        streamlanes_stdlib::header(name)
    }

    fn unsupported(&self, _: &str) -> Option<&'static str> {
        None
    }

    fn user_file_names(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The optimized program, which keeps the function `f` by printing its address.
fn optimized(text: &str) -> Program {
    optimized_program(format!("{text}\nint main() {{ printf(\"%p\", (void *)f); }}"))
}

fn optimized_program(text: String) -> Program {
    let sources = OneFile(text);
    let compiler = std::thread::Builder::new().stack_size(STACK_BYTES);
    let compiling = compiler.spawn(move || compile(&["main.cu".into()], &sources, &Options::default()));
    let compilation = compiling.unwrap().join().unwrap();
    let mut program = compilation.program.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics));
    streamlanes_optimizer::optimize(&mut program);
    assert_eq!(verify(&program), Ok(()));
    program
}

fn f(program: &Program) -> &Function {
    program.functions.iter().find(|function| function.name == "f").unwrap()
}

fn shape(text: &str) -> String {
    f(&optimized(text)).to_string()
}

#[test]
fn containers_and_lambdas_leave_a_plain_loop() {
    let text = "#include <vector>\n#include <algorithm>
        int f(const std::vector<int> &v, int cap) {
            int sum = 0;
            std::for_each(v.begin(), v.end(), [&](int x) { sum += std::min(x, cap); });
            return sum;
        }";
    expect_test::expect![[r#"
        host f(r0: i64, r1: i32) -> i32
        b0:
          r2: i64 = load i64 [r0]
          r3: i64 = load i64 [r0+8]
          r4: i64 = multiply r3, 4L
          r5: i64 = add r2, r4
          r6: i32 = 0
          jump b1
        b1:
          r7: i32 = notequal r2, r5
          branch r7, b2, b3
        b2:
          r8: i32 = load i32 [r2]
          r9: i32 = less r1, r8
          r10: i32 = r9 ? r1 : r8
          r6: i32 = add r6, r10
          r2: i64 = add r2, 4L
          jump b1
        b3:
          return r6
    "#]]
    .assert_eq(&shape(text));
}

#[test]
fn conditions_become_branches_and_neighbours_share_an_address() {
    let text = "__global__ void f(float *out, const float *in, int n) {
            int i = threadIdx.x;
            if (i > 0 && i < n) out[i] = in[i - 1] + in[i + 1];
        }";
    expect_test::expect![[r#"
        kernel f(r0: i64, r1: i64, r2: i32)
        b0:
          r3: i32 = index.threadx()
          r4: i32 = less 0, r3
          branch r4, b1, b3
        b1:
          r5: i32 = less r3, r2
          branch r5, b2, b3
        b2:
          r6: i64 = convertsigned r3
          r7: i64 = multiply r6, 4L
          r8: i64 = add r1, r7
          r9: f32 = load f32 [r8-4]
          r10: f32 = load f32 [r8+4]
          r11: f32 = add r9, r10
          r12: i64 = add r0, r7
          store f32 [r12], r11
          jump b3
        b3:
          return
    "#]]
    .assert_eq(&shape(text));
}

#[test]
fn a_counter_stays_a_counter() {
    let text = "void f(int *p, int n) { int i = 0; while (i < n) p[i++] = n * 3; }";
    expect_test::expect![[r#"
        host f(r0: i64, r1: i32)
        b0:
          r2: i32 = 0
          r3: i32 = multiply r1, 3
          jump b1
        b1:
          r4: i32 = less r2, r1
          branch r4, b2, b3
        b2:
          r5: i64 = convertsigned r2
          r6: i64 = multiply r5, 4L
          r7: i64 = add r0, r6
          store i32 [r7], r3
          r2: i32 = add r2, 1
          jump b1
        b3:
          return
    "#]]
    .assert_eq(&shape(text));
}

#[test]
fn structs_and_small_arrays_live_in_registers() {
    let text = "__global__ void f(float4 *p, int n) {
            float sums[4] = {};
            for (int i = 0; i < n; i++) { float4 v = p[i]; for (int k = 0; k < 4; k++) sums[k] += v.x * k; }
            *p = make_float4(sums[0], sums[1], sums[2], sums[3]);
        }";
    assert!(!shape(text).contains("slot"), "{}", shape(text));
}

#[test]
fn unused_work_goes_with_its_loops() {
    let text = "__global__ void f(float *p, int n) {
            double sum = 0;
            for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) if (p[j] > 0) sum += tan(0.1 * j);
        }";
    assert_eq!(shape(text), "kernel f(r0: i64, r1: i32)\nb0:\n  return\n");
}

#[test]
fn waiting_and_endless_loops_stay() {
    for body in [
        "for (;;) {}",
        "for (unsigned i = 9; i >= 0; i--) {}",
        "int polls = 0; while (!*p) polls++;",
        "for (int i = 0; i < 999; i++) { int seen = *(volatile int *)p; }",
        "for (volatile int i = 0; i < 999; i++) {}",
        "long long start = clock64(); while (clock64() - start < 999) {}",
    ] {
        let program = optimized(&format!("__global__ void f(int *p) {{ {body} }}"));
        let goes_back = |(index, block): (usize, &Block)| {
            block.terminator.successors().iter().any(|next| next.index() <= index)
        };
        assert!(f(&program).blocks.iter().enumerate().any(goes_back), "{body}");
    }
}

#[test]
fn inlined_code_remembers_its_callers() {
    let program = optimized(
        "__device__ void inner(int *p) { *p = 1; }
        __device__ void outer(int *p) { inner(p); }
        __global__ void f(int *p) { outer(p); }",
    );
    let store = f(&program).blocks[0].instructions[0].location;
    let calls = std::iter::successors(Some(store), |id| program.locations[id.index()].inlined_at);
    assert_eq!(calls.map(|id| program.locations[id.index()].line).collect::<Vec<_>>(), [1, 2, 3]);
    assert!(program.functions.iter().all(|function| function.name != "inner"));
}

#[test]
fn variables_that_feed_each_other_need_no_moves() {
    let text = "int f(int x, int y, int n) { for (int i = 0; i < n; i++) { int next = x * x - y; y = x * y + 1; x = next + 3; } return x; }";
    let program = optimized(text);
    let mut in_loop = f(&program).blocks[1..].iter().flat_map(|block| &block.instructions);
    assert!(
        in_loop.all(|instruction| !matches!(instruction.operation, Operation::Move(_))),
        "{}",
        f(&program)
    );
}

#[test]
fn main_inlines_a_plain_helper_only_in_its_loops() {
    let is_called = |main: &str| {
        let helper = "int scale; int f(int n) { return (n * scale + 7) / 3 % scale; }";
        let program = optimized_program(format!("{helper} int main(int n, char **) {{ {main} }}"));
        program.functions.iter().any(|function| function.name == "f")
    };
    assert!(is_called("return f(n);"));
    assert!(!is_called("while (n > 9) n = f(n); return n;"));
}
