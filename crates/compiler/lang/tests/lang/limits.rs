//! Input that could exhaust the stack or the time.

use crate::outcome;

#[test]
fn deep_or_endless_input_meets_a_stated_limit() {
    let nest = |open: &str, middle: &str, close: &str| {
        format!("{}{middle}{}", open.repeat(5000), close.repeat(5000))
    };
    let in_main = |text: String| {
        format!("int f(int); template <class> struct A {{}}; int main(int n, char **) {{ {text}; }}")
    };
    let programs = [
        in_main(nest("(", "n", ")")),
        in_main(nest("f(", "n", ")")),
        in_main(nest("{", "", "}")),
        in_main(nest("!", "n", "")),
        in_main(nest("n + n + n + ", "n", "")),
        in_main(nest("if (n) ; else ", "", "")),
        in_main(nest("[] {", "", ";}")),
        in_main(nest("A<", "int", ">") + " a"),
        in_main(format!("int {}", nest("*", "p", ""))),
        nest("namespace n {", "", "}"),
        nest("struct {", "", "} s;"),
        "template <int N> struct R { enum { v = R<N + 1>::v }; }; int main() { return R<0>::v; }".into(),
        "template <int N> void f() { f<N + 1>(); } int main() { f<0>(); }".into(),
        "template <class T> void f(T t) { f(&t); } int main() { f(0); }".into(),
        "constexpr int f(int n) { return f(n + 1); } int a[f(0)]; int main() {}".into(),
    ];
    for program in programs {
        let outcome = outcome(&program);
        assert!(outcome.contains("Limit"), "{:.90} gave {outcome:.300}", program);
    }
}

#[test]
fn a_type_whose_name_doubles_at_each_level_is_named_in_part() {
    let levels: String =
        (0..80).map(|level| format!("using T{} = Pair<T{level}, T{level}>;", level + 1)).collect();
    let program = format!("template <class, class> struct Pair {{}}; using T0 = int; {levels} T80 x = 1.5;");
    assert!(outcome(&program).contains("Pair<Pair<"));
}
