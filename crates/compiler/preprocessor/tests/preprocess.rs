use expect_test::expect;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use streamlanes_model::{DiagnosticKind, SourceFile};
use streamlanes_preprocessor::*;

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Sources for Files<'_> {
    fn user_file(&self, name: &str) -> Option<String> {
        self.0.iter().find(|file| file.0 == name).map(|file| file.1.into())
    }

    fn built_in(&self, name: &str) -> Option<&'static str> {
        Some(match name {
            "prelude.h" | "omp.h" => "",
            "openmp_runtime.h" => "openmp",
            "stdio.h" => "#ifndef STDIO\n#define STDIO\nstdio\n#endif",
            "vector" => "#ifndef LIMIT\n#define LIMIT 1\n#endif\nsize LIMIT",
            "helper_cuda.h" => "our_helper",
            _ => return None,
        })
    }

    fn unsupported(&self, header: &str) -> Option<&'static str> {
        header.starts_with("thrust/").then_some("Thrust")
    }

    fn user_file_names(&self) -> Vec<String> {
        self.0.iter().map(|file| file.0.into()).collect()
    }
}

/// The tokens of the first file on one line, then a line for each diagnostic.
fn run_files(files: &[(&str, &str)], defines: &[String]) -> String {
    let sources = Files(files);
    let mut preprocessor = Preprocessor::new(&sources, Interner::default());
    let unit = preprocessor.run(files[0].0, defines);
    let spelled = unit.tokens.iter().map(|token| match token.kind {
        TokenKind::PragmaStart => "<pragma>",
        TokenKind::PragmaEnd => "</pragma>",
        _ => preprocessor.interner.text(token.text),
    });
    let mut text = spelled.collect::<Vec<_>>().join(" ").trim_end().to_owned();
    for said in &preprocessor.diagnostics {
        text += &format!("\n{:?} {}:{}: {}", said.level, said.line, said.column, said.message);
        text.extend(said.help.iter().map(|help| format!(" ({help})")));
    }
    text
}

fn run(text: &str) -> String {
    run_files(&[("main.cu", text)], &[])
}

#[test]
fn tokens_are_as_long_as_they_can_be() {
    assert_eq!(run("k<<<1'000,.5e-3f>>>(a+++b)->*c"), "k << < 1'000 , .5e-3f >> > ( a ++ + b ) ->* c");
    assert_eq!(run("a<:0:> and not v<::s>"), "a [ 0 ] && ! v < :: s >");
    assert_eq!(run("in\\\nt /* \n */ L'\\'' // x\\\ny\nu8\"a\\  \nb\""), "int L'\\'' u8\"ab\"");
    assert_eq!(run("R\"x(a)\"\\\n#if)x\" b"), "R\"x(a)\"\\\n#if)x\" b");
}

#[test]
fn a_macro_does_not_expand_within_itself() {
    assert_eq!(run("#define a b a\n#define b a\na b"), "a a b a");
    assert_eq!(run("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9) f"), "2 * 9 * g f");
    assert_eq!(run("#define id(x) x\n#define n id(n+1)\nid(id(n)) id(id)(1)"), "n + 1 id ( 1 )");
}

#[test]
fn arguments_are_stringified_and_pasted_as_written() {
    let macros = "#define N 4\n#define s(x) #x\n#define xs(x) s(x)\n#define cat(a,b,c) a##b##c\n";
    assert_eq!(run(&format!("{macros}s( N  + \"\\n\" ) xs(N+N) s()")), r#""N + \"\\n\"" "4+4" """#);
    assert_eq!(
        run(&format!("{macros}cat(N,,) cat(,,) x cat(,N,1) cat(<,<,=) cat(a b,,c d)")),
        "4 x N1 <<= a bc d"
    );
}

#[test]
fn a_suffix_can_be_pasted_to_a_string() {
    assert_eq!(run("#define unit(x) operator\"\"##x\nunit(ms)"), "operator \"\" ms");
}

#[test]
fn variadic_macros_may_be_given_nothing() {
    let macros =
        "#define a(f,...) p(f, ##__VA_ARGS__)\n#define b(f,r...) p(f __VA_OPT__(,(0),) r)\n#define E\n";
    assert_eq!(run(&format!("{macros}a(1) a(1,2,3)")), "p ( 1 ) p ( 1 , 2 , 3 )");
    assert_eq!(run(&format!("{macros}b(1,E) b(1,(2,3))")), "p ( 1 ) p ( 1 , ( 0 ) , ( 2 , 3 ) )");
}

#[test]
fn conditions_follow_c() {
    for condition in [
        "-1 > 0u && -1 < 0 && -8 >> 1 == -4",
        "0x1'0 == 020 and 'a' == 97 and '\\n' == 0b1010",
        "1 || 1 / 0",
        "(0 ? 1 % 0 : 2 + 3 * 4) == 14",
        "defined __LINE__ && !defined(NO) && !NO && true",
        "__has_include(<stdio.h>) && !__has_include(\"no.h\") && __cplusplus >= 201703L",
    ] {
        assert_eq!(run(&format!("#if {condition}\nyes\n#else\nno\n#endif")), "yes", "{condition}");
    }
    assert_eq!(
        run("#if 0\ndon't @\n#if (\n#else\n#bad\n#endif\n#elif 1\na\n#elif 1/0\n#else\nb\n#endif"),
        "a"
    );
    assert_eq!(run("#define f(x) x\nf(1\n#ifdef f\n+2\n#endif\n)"), "1 + 2");
}

#[test]
fn the_preprocessors_own_macros_know_where_they_are() {
    let text = "#define L __LINE__\nL __FILE__ __COUNTER__ __COUNTER__\n#line 50 \"x.cu\"\nL __FILE__ A B(2)";
    let defines = ["A".into(), "B(x)=x+1".into()];
    assert_eq!(run_files(&[("main.cu", text)], &defines), "2 \"main.cu\" 0 1 50 \"x.cu\" 1 2 + 1");
}

#[test]
fn only_openmp_and_pack_reach_the_parser() {
    assert_eq!(
        run("#define N 2\n#pragma unroll\na\n#pragma omp parallel num_threads(N)\n_Pragma(\"pack(N)\")"),
        "openmp a <pragma> omp parallel num_threads ( 2 ) </pragma> <pragma> pack ( 2 ) </pragma>"
    );
    assert_eq!(
        run("#define N 2\n#pragma push_macro(\"N\")\n#undef N\nN\n#pragma pop_macro(\"N\")\nN"),
        "N 2"
    );
}

#[test]
fn headers_are_found_without_their_folders() {
    let main = "#include \"../common/a.h\"\n#include \"a.h\"\n#include <stdio.h>\n#include <stdio.h>\n\
        #define H <helper_cuda.h>\n#include H\n#include \"sub\\b.h\"";
    let files = [("src/main.cu", main), ("a.h", "#pragma once\na"), ("src/sub/b.h", "b"), ("b.h", "wrong")];
    assert_eq!(run_files(&files, &[]), "a stdio our_helper b");
    assert_eq!(run_files(&[("m.cu", "#include <helper_cuda.h>"), ("inc/helper_cuda.h", "own")], &[]), "own");
    assert_eq!(
        included_names(main),
        ["../common/a.h", "a.h", "stdio.h", "stdio.h", "sub/b.h", "helper_cuda.h"]
    );
}

#[test]
fn a_source_that_is_included_is_not_compiled_again() {
    let files = [("main.cu", "#include \"gpu/kernel.cu\""), ("kernel.cu", ""), ("a.h", ""), ("util.CPP", "")];
    let files = files.map(|(name, text)| SourceFile { name: name.into(), text: text.into() });
    assert_eq!(translation_units(&files), ["main.cu", "util.CPP"]);
}

#[test]
fn a_users_macro_cannot_break_a_built_in_header() {
    assert_eq!(run("#define size 64\n#define LIMIT 9\n#include <vector>\nsize"), "size 9 64");
}

#[test]
fn text_from_slides_gives_the_same_tokens_and_notes() {
    expect![[r#"
        float x = a - 1e-3 ; p ( "hi" , 'c' , "“kept”" ) ; i -- ; -- j ; k << < 1 >> > ( q -> r )
        Note 1:1: a ligature or invisible character in a name was read as plain letters
        Note 1:5: a non-breaking or invisible space was read as a plain one
        Note 1:12: a dash was read as `-`
        Note 2:3: curly quotes were read as straight ones
        Note 2:26: a dash was read as `--`
        Note 3:2: a typographic symbol was read as the operator it resembles"#]]
    .assert_eq(&run(
        "\u{feff}ﬂoat\u{a0}x = a – 1e−3;\r\np(“hi”, ‘c’, \"“kept”\"); i–; —j; // it’s\rk«<1»>(q–>r)",
    ));
}

#[test]
fn the_fences_of_a_markdown_block_are_skipped() {
    assert!(run("```cuda\n#define N 2\nN\n```\n").starts_with("2\nNote 1:1:"));
}

#[test]
fn errors_name_their_cause_and_place() {
    expect![[r#"
        + -
        Error 1:10: cannot find the header `stdoi.h` (did you mean `stdio.h`?)
        Error 2:10: `thrust/sort.h` is for Thrust, which Streamlanes does not support
        Error 3:1: `#inclde` is not a directive (did you mean `#include`?)
        Error 5:1: the macro `f` takes 2 arguments, but is given 1
        Error 5:6: `##` cannot join `+` and `-` into one token
        Error 5:13: stray `@` in the program
        Error 5:15: this string has no closing `"`
        Warning 6:9: `f` is defined again; it was `a##b`
        Error 7:7: expected an integer before the end of this condition
        Error 9:1: #error too old
        Error 7:1: this conditional has no `#endif`"#]]
    .assert_eq(&run("#include <stdoi.h>\n#include <thrust/sort.h>\n#inclde <x>\n#define f(a,b) a##b\n\
        f(1) f(+,-) @ \"open\n#define f 1\n#if 1 +\n#else\n#error too old"));
}

#[test]
fn spans_point_at_the_use_and_at_arguments() {
    let sources = Files(&[("m.cu", "#define F(x) -x\n\té F(\\\n  __CUDA_ARCH__)")]);
    let unit = Preprocessor::new(&sources, Interner::default()).run("m.cu", &[]);
    let places: Vec<_> =
        unit.tokens[..3].iter().map(|t| (t.span.line, t.span.column, t.span.length)).collect();
    assert_eq!(places, [(2, 2, 1), (2, 4, 1), (3, 3, 13)]);
    assert!(unit.used_cuda_arch);
}

#[test]
fn runaway_input_meets_a_limit() {
    let doubling = format!("#define d(x) x x x x\n{}1{}", "d(".repeat(40), ")".repeat(40));
    let growing = format!("#define s(x) #x #x\n#define d(x) s(x)\n{}1{}", "d(".repeat(40), ")".repeat(40));
    let nested = format!("#define d(x) x\n{}1{}", "d(".repeat(500), ")".repeat(500));
    for text in [&doubling, &growing, &nested, "#include \"m.cu\"", &" ".repeat(MAX_FILE_BYTES + 1)] {
        let sources = Files(&[("m.cu", text)]);
        let mut preprocessor = Preprocessor::new(&sources, Interner::default());
        preprocessor.run("m.cu", &[]);
        let kinds: Vec<_> = preprocessor.diagnostics.iter().map(|said| said.kind).collect();
        assert_eq!(kinds, [DiagnosticKind::Limit]);
    }
    assert!(run(&format!("#if {}\n#endif", "(".repeat(5000))).contains("nested past the limit"));
}

const FRAGMENTS: &[&str] = &[
    "\n#define ",
    "\n#define f(a,...) ",
    "\n#if ",
    "\n#else",
    "\n#endif",
    "\n#include ",
    "\n#pragma omp ",
    "\n",
    "f",
    "f(",
    "a",
    "(",
    ")",
    ",",
    "#",
    "##",
    " ",
    "__VA_ARGS__",
    "__VA_OPT__",
    "defined",
    "_Pragma(",
    "\"",
    "'",
    "R\"(",
    "\\",
    "/*",
    "<",
    ">",
    "1e",
    "“",
    "’",
    "–",
    "é",
    "ﬁ",
    "\u{ad}",
    "__has_include(",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_ends_and_diagnostics_lie_within_it(parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..40)) {
        let text = parts.concat();
        let sources = Files(&[("m.cu", &text)]);
        let mut preprocessor = Preprocessor::new(&sources, Interner::default());
        let unit = preprocessor.run("m.cu", &[]);
        prop_assert_eq!(unit.tokens.last().map(|token| token.kind), Some(TokenKind::End));
        for said in &preprocessor.diagnostics {
            let line = text.split('\n').nth(said.line as usize - 1).unwrap_or_default();
            prop_assert!(said.column as usize <= line.chars().count(), "{said:?}");
        }
    }
}

#[test]
fn a_prelude_read_beforehand_gives_every_program_the_same_start() {
    struct WithPrelude<'a>(Files<'a>);
    impl Sources for WithPrelude<'_> {
        fn user_file(&self, name: &str) -> Option<String> {
            self.0.user_file(name)
        }
        fn built_in(&self, name: &str) -> Option<&'static str> {
            let prelude = "#include <stdio.h>\n#define ONE 1\n#ifdef FLAG\nflagged\n#endif\nprelude";
            if name == "prelude.h" { Some(prelude) } else { self.0.built_in(name) }
        }
        fn unsupported(&self, _: &str) -> Option<&'static str> {
            None
        }
        fn user_file_names(&self) -> Vec<String> {
            self.0.user_file_names()
        }
    }
    let prelude = Prelude::read(&WithPrelude(Files(&[])));
    for (text, defines, expected) in [
        ("#undef ONE\n#define TWO 2\nONE TWO", vec![], "stdio prelude ONE 2"),
        ("#include <stdio.h>\nONE TWO", vec![], "stdio prelude 1 TWO"),
        ("ONE", vec!["FLAG".to_owned()], "stdio flagged prelude 1"),
    ] {
        let files = [("main.cu", text)];
        let sources = WithPrelude(Files(&files));
        let mut preprocessor = prelude.preprocessor(&sources);
        let unit = preprocessor.run("main.cu", &defines);
        let tokens = prelude.tokens().iter().filter(|_| unit.follows_prelude).chain(&unit.tokens);
        let spelled: Vec<_> = tokens.map(|token| preprocessor.interner.text(token.text)).collect();
        assert_eq!(spelled.join(" ").trim_end(), expected);
        assert_eq!(preprocessor.files[0].name, "main.cu");
    }
}
