//! Inlines, promotes locals to registers and removes unused code in the IR.
