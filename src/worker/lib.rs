//! The engine as web/worker.ts drives it: one run at a time, a slice of it for each call.
