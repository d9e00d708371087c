//! A kernel's name and parameters, which is all that a launch needs to know. The compiler judges the rest.

use streamlanes_preprocessor::outline::{self, ParameterDeclaration, SourceToken};

/// Why the builder cannot launch some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureError {
    #[error("The code needs a kernel: __global__ void name(…) {{ … }}")]
    NoKernel,
    #[error("The builder cannot launch a template. Call it from a plain kernel.")]
    Template,
    #[error("The builder can pass only pointers and numbers to a kernel.")]
    UnsupportedParameter,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// As written, such as `const float *`.
    pub type_name: String,
    pub name: String,
}

impl Parameter {
    /// The type that it points to, if it is a pointer.
    pub fn element(&self) -> Option<&str> {
        self.type_name.strip_suffix('*').map(|element| element.trim().trim_start_matches("const "))
    }

    pub fn is_floating(&self) -> bool {
        self.type_name.ends_with("float") || self.type_name.ends_with("double")
    }

    fn new(ParameterDeclaration { type_tokens, name }: ParameterDeclaration) -> Result<Self, SignatureError> {
        let is_plain = |token: &SourceToken| token.is_identifier() || token.is("*") || token.is("::");
        if type_tokens.is_empty() || !type_tokens.iter().all(is_plain) {
            return Err(SignatureError::UnsupportedParameter);
        }
        let words: Vec<&str> = type_tokens.iter().map(|token| token.text.as_str()).collect();
        let type_name = words.join(" ").replace(" :: ", "::");
        Ok(Self { type_name, name: name.unwrap_or_else(|| "unnamed".into()) })
    }
}

impl Signature {
    /// Of the last `__global__` function in the text.
    pub fn parse(source: &str) -> Result<Self, SignatureError> {
        let kernel = outline::last_kernel(source).ok_or(SignatureError::NoKernel)?;
        if kernel.is_template {
            return Err(SignatureError::Template);
        }
        let parameters = kernel.parameters.into_iter().map(Parameter::new).collect::<Result<_, _>>()?;
        Ok(Self { name: kernel.name, parameters })
    }
}
