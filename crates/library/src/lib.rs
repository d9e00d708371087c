//! The built-in headers, and the C library functions behind them.

mod headers;

pub use headers::{header, header_names, unsupported_header};
