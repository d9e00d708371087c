//! Source bytes to preprocessed CUDA C++ tokens.
