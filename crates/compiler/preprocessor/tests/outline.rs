//! Declarations and their places, read without preprocessing.

use streamlanes_preprocessor::outline::{integer_constants, tokens};

fn constants(text: &str) -> Vec<String> {
    let found = integer_constants(text);
    assert!(found.iter().all(|it| text[it.digits.clone()] == it.value.to_string()), "{found:?}");
    found.into_iter().map(|it| format!("{}={}", it.name, it.value)).collect()
}

#[test]
fn tokens_know_their_bytes_in_a_file_as_editors_save_it() {
    let text = "\u{feff}int é = 1; // ü\r\n/* a\r\n b */ f(\"ß\",\\\r\n x)\r}";
    let places: Vec<&str> = tokens(text).into_iter().map(|token| &text[token.bytes]).collect();
    assert_eq!(places, ["int", "é", "=", "1", ";", "f", "(", "\"ß\"", ",", "x", ")", "}"]);
}

#[test]
fn a_constant_is_one_literal_with_a_name() {
    let text = "#define A 4\n# define B (12u) // é\nconst int c = 2, d{3};\nconstexpr auto e =\n  8UL;";
    assert_eq!(constants(text), ["A=4", "B=12", "c=2", "d=3", "e=8"]);
    let others = "#define A 4 * 2\n#pragma unroll 4\nint b = 8 / n, c = 010, d = 1.5; if (e == 4) {}
        /* int f = 1; */ puts(\"g = 2;\");";
    assert_eq!(constants(others), [""; 0]);
}
