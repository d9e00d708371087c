//! A whole linked program: its functions, variables and source locations.

use crate::{CallSite, Function, Native, Type};
use std::collections::HashMap;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// Indexes [`Program::functions`].
    FunctionId,
    /// Indexes [`Program::globals`].
    GlobalId,
    /// Indexes [`Program::externs`].
    ExternId,
    /// Indexes [`Program::locations`].
    LocationId,
    /// Indexes [`Function::blocks`].
    BlockId,
    /// Indexes [`Function::registers`].
    Register,
    /// Indexes [`Function::slots`].
    SlotId,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Functions that the program uses but does not define; the runtime supplies them by name.
    pub externs: Vec<Extern>,
    /// `int (int argc, char **argv)`: runs static constructors and `main`, then calls `exit`.
    pub entry: FunctionId,
    pub files: Vec<File>,
    pub locations: Vec<Location>,
    /// By location, with no `inlined_at`.
    pub call_sites: HashMap<Location, CallSite>,
    /// Likewise: the places inside functions that a GPU has an instruction for.
    pub natives: HashMap<Location, Native>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    /// One of our own headers. Users are shown the nearest caller outside of these.
    pub built_in: bool,
}

/// A place in the source. Code from a macro has the place where the macro was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// Indexes [`Program::files`].
    pub file: u32,
    /// Counts from 1, as does `column`.
    pub line: u32,
    pub column: u32,
    /// The call that this code was inlined into, so that call stacks survive optimization.
    pub inlined_at: Option<LocationId>,
}

/// A bodiless `extern "C"` function. All its parameters are scalars. A variadic one takes one more
/// `I64`: the address of its extra arguments, promoted and widened to 8 bytes each.
#[derive(Clone, Debug)]
pub struct Extern {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    /// Where it was first used.
    pub location: LocationId,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub storage: Storage,
    pub size: u64,
    pub align: u32,
    /// The first bytes of the initial value; the rest are zero.
    pub bytes: Vec<u8>,
    /// Addresses written over `bytes` at load time.
    pub relocations: Vec<Relocation>,
    pub location: LocationId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Host,
    /// Host memory with one copy for each host thread.
    ThreadLocal,
    /// String literals, virtual tables and constants: never written, readable on both sides.
    ReadOnly,
    /// `__device__`, with one copy on each GPU.
    Device,
    /// `__constant__`, with one copy on each GPU.
    Constant,
    /// `__managed__`.
    Managed,
    /// `__shared__`, with one copy for each block.
    Shared,
    /// `extern __shared__`: all such variables name the memory that the launch asked for.
    DynamicShared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub target: Symbol,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    /// The front end wraps an extern or intrinsic in a function when its address is taken.
    Function(FunctionId),
}
