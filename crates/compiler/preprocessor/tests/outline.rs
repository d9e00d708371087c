//! Declarations and their places, read without preprocessing.

use streamlanes_preprocessor::outline::{integer_constants, tokens};

fn constants(text: &str) -> Vec<String> {
    let found = integer_constants(text);
    found
        .into_iter()
        .map(|it| format!("{}: {} = {}{}", it.name, &text[it.place], it.value, it.suffix))
        .collect()
}

#[test]
fn tokens_know_their_bytes_in_a_file_as_editors_save_it() {
    let text = "\u{feff}int é = 1; // ü\r\n/* a\r\n b */ f(\"ß\",\\\r\n x)\r}";
    let places: Vec<&str> = tokens(text).into_iter().map(|token| &text[token.bytes]).collect();
    assert_eq!(places, ["int", "é", "=", "1", ";", "f", "(", "\"ß\"", ",", "x", ")", "}"]);
}

#[test]
fn a_constant_is_arithmetic_with_a_name() {
    let text = "#define A 4\n# define B (12u) // é\nconst int c = 1 << 4 + 1, d{010};\nconstexpr auto e =\n  (A - 1) * B;
        enum { F = 0x10 >> 1, G = 9 - 2 - 1 }; size_t h = (size_t)1'024 / 2;";
    let found = [
        "A: 4 = 4",
        "B: (12u) = 12u",
        "c: 1 << 4 + 1 = 32",
        "d: 010 = 8",
        "e: (A - 1) * B = 36u",
        "F: 0x10 >> 1 = 8",
        "G: 9 - 2 - 1 = 6",
        "h: (size_t)1'024 / 2 = 512UL",
    ];
    assert_eq!(constants(text), found);
    let others =
        "#define A(x) (4)\n#pragma unroll 4\nint b = 8 / n, c = 0, d = 1.5, z = 1 / 0; if (e == 4) { i = 2; }
        for (int j = 1; j < 4; j++) s.k = 3; /* int f = 1; */ puts(\"g = 2;\"); int m = 1 << 99, o = -1;";
    assert_eq!(constants(others), [""; 0]);
}
