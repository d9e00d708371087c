//! Reads a trace: wait causes, the critical path and findings.
