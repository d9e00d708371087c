//! The keywords and punctuators, and their other spellings.

const PUNCTUATORS: &str = "( ) [ ] { } ; , . ... -> .* ->* :: : ? + - * / % ^ & | ~ ! = < > += -= *= /= %= ^= &= |= \
    << >> <<= >>= == != <= >= && || ++ --";

const C_KEYWORDS: &str = "auto break case char const continue default do double else enum extern float for goto if \
    inline int long register return short signed sizeof static struct switch typedef union unsigned void volatile \
    while asm bool true false alignas alignof static_assert thread_local typeof __host__ __device__ __global__ \
    __shared__ __constant__ __managed__ __forceinline__ __noinline__ __restrict__ __launch_bounds__ __maxnreg__ \
    __align__ __attribute__ __declspec __extension__ __null __builtin_va_list __underlying_type";

/// In a `.c` file these are ordinary names.
const CPP_KEYWORDS: &str = "catch char16_t char32_t class const_cast constexpr decltype delete dynamic_cast explicit \
    friend mutable namespace new noexcept nullptr operator private protected public reinterpret_cast static_cast \
    template this throw try typeid typename using virtual wchar_t";

const ALIASES: &[(&str, &str)] = &[
    ("and", "&&"),
    ("or", "||"),
    ("not", "!"),
    ("not_eq", "!="),
    ("xor", "^"),
    ("bitand", "&"),
    ("bitor", "|"),
    ("compl", "~"),
    ("_Bool", "bool"),
    ("_Alignas", "alignas"),
    ("_Alignof", "alignof"),
    ("__alignof__", "alignof"),
    ("__alignof", "alignof"),
    ("_Static_assert", "static_assert"),
    ("_Thread_local", "thread_local"),
    ("__thread", "thread_local"),
    ("__inline", "inline"),
    ("__inline__", "inline"),
    ("__restrict", "__restrict__"),
    ("__volatile__", "volatile"),
    ("__signed__", "signed"),
    ("__asm", "asm"),
    ("__asm__", "asm"),
    ("__typeof", "typeof"),
    ("__typeof__", "typeof"),
    ("__attribute", "__attribute__"),
    ("_Noreturn", "__extension__"),
    ("__grid_constant__", "__extension__"),
];

pub fn keywords() -> impl Iterator<Item = &'static str> {
    C_KEYWORDS.split(' ').chain(CPP_KEYWORDS.split(' '))
}

/// Each spelling with the word that it stands for.
pub fn spellings(is_c: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
    let language = if is_c { "" } else { CPP_KEYWORDS };
    let words = [PUNCTUATORS, C_KEYWORDS, language].into_iter().flat_map(str::split_whitespace);
    let restrict = is_c.then_some(("restrict", "__restrict__"));
    words.map(|word| (word, word)).chain(ALIASES.iter().copied()).chain(restrict)
}
