//! What the compiler knows about the program: types, declarations, scopes and function bodies.

pub mod entities;
mod layout;
mod lookup;
mod printing;
pub mod scopes;
pub mod table;
pub mod tree;
pub mod types;
