//! The builder reads a kernel's head as the compiler would.

use streamlanes_scenario::{Signature, SignatureError};

/// "name(type:name, …)".
fn head(source: &str) -> String {
    let Signature { name, parameters } = Signature::parse(source).unwrap();
    let parameters: Vec<_> = parameters.iter().map(|it| format!("{}:{}", it.type_name, it.name)).collect();
    format!("{name}({})", parameters.join(", "))
}

#[test]
fn parameters_have_the_types_that_a_caller_passes() {
    assert_eq!(head("__global__ void k(void) {}"), "k()");
    assert_eq!(
        head(
            "__global__ void k(const float *__restrict__ const in, int out[], std::size_t n = max(1, 2)) {}"
        ),
        "k(const float *:in, int *:out, std::size_t:n)"
    );
    assert_eq!(
        head("__global__ void k(unsigned int, const size_t, std::size_t) {}"),
        "k(unsigned int:unnamed, const size_t:unnamed, std::size_t:unnamed)"
    );
}

#[test]
fn only_code_declares_a_kernel() {
    for rest in [
        "// __global__ void other() {}",
        "// A comment that goes on \\\n__global__ void other() {}",
        "const char *text = R\"(\n__global__ void other() {})\";",
        "#define KERNEL __global__ void other()",
    ] {
        assert_eq!(
            head(&format!("int n = 1'000; __global__ void k(int a) {{}}\n{rest}")),
            "k(int:a)",
            "{rest}"
        );
    }
    assert_eq!(head("__global__ void __launch_bounds__(min(256, N)) k(int a) {}"), "k(int:a)");
}

#[test]
fn what_cannot_be_launched_is_refused_with_its_reason() {
    for (source, error) in [
        ("void f() {}", SignatureError::NoKernel),
        ("__global__ void k(float *a", SignatureError::NoKernel),
        ("template <int N> __global__ void k() {}", SignatureError::Template),
        ("__global__ void k(Vector<int> v) {}", SignatureError::UnsupportedParameter),
        ("__global__ void k(int &n) {}", SignatureError::UnsupportedParameter),
    ] {
        assert_eq!(Signature::parse(source), Err(error), "{source}");
    }
}
