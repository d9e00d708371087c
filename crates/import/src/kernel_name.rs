//! Names short enough for a bar. A demangled kernel's can run to thousands of characters.

const MOST_CHARACTERS: usize = 64;
/// The ends of the names by which PyTorch's general kernels tell what they compute.
const FUNCTOR_MARKS: [&str; 4] = ["Functor", "_kernel_cuda", "_kernel_impl", "Ops"];
/// These only wrap the functor that matters.
const WRAPPERS: [&str; 5] = ["AUnary", "BUnary", "Binary", "gpu", "BinaryOp"];

/// Without the return type, namespaces, template arguments and parameters.
pub fn shorten(name: &str) -> String {
    let plain = name.replace("(anonymous namespace)::", "").replace("<unnamed>::", "");
    let (head, rest) = plain.split_at(plain.find(['<', '(']).unwrap_or(plain.len()));
    let function = head.rsplit([' ', ':']).next().unwrap_or(head);
    let short = match functor(rest) {
        _ if rest.is_empty() || function.is_empty() => plain.clone(),
        Some(functor) => format!("{function}<{functor}>"),
        // CUTLASS calls every kernel `Kernel`, and names it by its template argument.
        None if function.starts_with("Kernel") && rest.starts_with('<') => {
            words(rest).next().unwrap_or(function).to_owned()
        }
        None => function.to_owned(),
    };
    clipped(&short)
}

pub fn clipped(name: &str) -> String {
    match name.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn functor(arguments: &str) -> Option<&str> {
    words(arguments).find_map(|word| {
        // `CUDAFunctorOnSelf_add` has its operation last.
        if let Some(rest) = word.strip_prefix("CUDAFunctor") {
            return rest.rsplit('_').next();
        }
        let stem = FUNCTOR_MARKS.iter().find_map(|mark| Some(word.split_once(mark)?.0))?;
        (!stem.is_empty() && !WRAPPERS.contains(&stem)).then_some(stem)
    })
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn a_short_name_still_tells_kernels_apart() {
        for (name, short) in [
            ("at::cuda::(anonymous namespace)::spin_kernel(long)", "spin_kernel"),
            ("void at::native::map<4, at::native::CUDAFunctorOnSelf_add<float>>(int)", "map<add>"),
            ("void at::native::map<4, AUnaryFunctor<float, detail::MulFunctor<float>>>(int)", "map<Mul>"),
            ("void cutlass::Kernel2<cutlass_80_simt_sgemm>(Params)", "cutlass_80_simt_sgemm"),
            ("volta_sgemm_128x64_nn", "volta_sgemm_128x64_nn"),
            ("(", "("),
        ] {
            assert_eq!(shorten(name), short);
        }
        assert_eq!(shorten(&"é".repeat(500)).chars().count(), 65);
    }
}
