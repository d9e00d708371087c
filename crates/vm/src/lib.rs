//! Runs host threads and blocks of GPU threads over simulated memory.
