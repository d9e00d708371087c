//! The built-in headers, and the C library functions behind them.
