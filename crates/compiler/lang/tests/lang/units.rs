//! Programs of several files.

use crate::outcome_of;

const SHARED: &str = r#"
    #include <iostream>
    #include <stdexcept>
    struct Counter { int next(); virtual int kind(); static int total; };
    inline int tick() { static int ticks; return ++ticks; }
    inline int started = puts("started");
    template <class T> T half(T value);
    __global__ void kernel(int);
    extern int shared[];
    void launch();
"#;

#[test]
fn units_share_what_has_linkage_and_keep_the_rest() {
    let first = r#"
        #include "shared.h"
        extern "C" int from_c(int);
        static int own() { return 1; }
        int main() {
            Counter counter;
            tick();
            try { launch(); } catch (const std::exception &error) { std::cout << error.what() << "\n"; }
            kernel<<<1, 1>>>(own());
            cudaDeviceSynchronize();
            std::cout << counter.next() << counter.kind() << tick() << half(8) << shared[1] << from_c(1) << "\n";
        }"#;
    let second = r#"
        #include "shared.h"
        static int own() { return 2; }
        int shared[] = {5, 6}, Counter::total = 6;
        int Counter::next() { return ++total; }
        int Counter::kind() { return 9; }
        template <class T> T half(T value) { return value / 2; }
        template int half(int);
        __global__ void kernel(int n) { printf("kernel %d\n", n); }
        void launch() { tick(); kernel<<<1, 1>>>(own()); throw std::runtime_error("thrown"); }"#;
    let files = [
        ("a.cu", first),
        ("b.cu", second),
        ("c.c", "int from_c(int new) { return new + 1; }"),
        ("shared.h", SHARED),
    ];
    assert_eq!(outcome_of(&files), "started\nthrown\nkernel 2\nkernel 1\n793462\n");
}

#[test]
fn a_function_defined_in_two_units_is_refused() {
    let outcome = outcome_of(&[("a.cu", "int main() {}"), ("b.cu", "\nint main() {}")]);
    assert_eq!(outcome, "2:5 General: `main` is defined twice (the first is on line 1 of a.cu)\n");
}

/// Programs that are compiled on one thread share its parsed prelude.
#[test]
fn a_program_leaves_nothing_in_the_prelude_for_the_next() {
    use streamlanes_model::{Job, Settings, SourceFile};
    use streamlanes_runtime::{Effort, Run};

    let run = |text: &str| {
        let files = vec![SourceFile { name: "main.cu".into(), text: text.into() }];
        let job = Job { files, settings: Settings::default(), labels: None };
        Run::new(&job, Effort::Full).map(|run| run.finish().stdout()).ok()
    };
    let work = move || {
        let adds = "namespace std { int seven = 7; } int abs(int) { return 3; }";
        let prints = r#"int main() { printf("%d", abs(-5)); }"#;
        assert_eq!(run(&format!("{adds} {prints}")).as_deref(), Some("3"));
        assert_eq!(run(prints).as_deref(), Some("5"));
        assert_eq!(run("int main() { return std::seven; }"), None);
    };
    std::thread::Builder::new()
        .stack_size(streamlanes_lang::STACK_BYTES)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}
