//! CUDA C++ text to the typed IR.
