//! Operations that the executor carries out itself.
//!
//! A header declares one as a bodiless function named `__sl_` and the name given here, overloaded
//! for each type that it serves: `float __sl_sin(float); double __sl_sin(double);`. The types of
//! the arguments say which is meant.

macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$note:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $($(#[$note])* $variant),* }

        impl $kind {
            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Math(Math),
    Bits(Bits),
    Index(Index),
    Atomic(Atomic),
    Collective(Collective),
    Effect(Effect),
}

impl Intrinsic {
    /// The intrinsic that a function of this name stands for.
    pub fn from_function_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("__sl_")?;
        (Math::from_name(name).map(Self::Math))
            .or_else(|| Bits::from_name(name).map(Self::Bits))
            .or_else(|| Index::from_name(name).map(Self::Index))
            .or_else(|| Atomic::from_name(name).map(Self::Atomic))
            .or_else(|| Collective::from_name(name).map(Self::Collective))
            .or_else(|| Effect::from_name(name).map(Self::Effect))
    }

    /// Whether a call may be removed when its result is unused.
    pub fn is_pure(self) -> bool {
        matches!(self, Self::Math(_) | Self::Bits(_) | Self::Index(_))
    }
}

named! {
    /// The C function of the same name. Arguments and result are all `F32` or all `F64`.
    Math {
        Sqrt = "sqrt", Cbrt = "cbrt", Abs = "fabs", Floor = "floor", Ceil = "ceil",
        Trunc = "trunc", Round = "round", Rint = "rint",
        Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
        Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Asinh = "asinh", Acosh = "acosh",
        Atanh = "atanh", Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Expm1 = "expm1",
        Log = "log", Log2 = "log2", Log10 = "log10", Log1p = "log1p",
        Erf = "erf", Erfc = "erfc", Tgamma = "tgamma", Lgamma = "lgamma",
        Pow = "pow", Atan2 = "atan2", Hypot = "hypot", Fmod = "fmod", Remainder = "remainder",
        Min = "fmin", Max = "fmax", CopySign = "copysign", NextAfter = "nextafter", Fma = "fma",
    }
}

named! {
    /// Arguments and result are all `I32` or all `I64`.
    Bits {
        CountOnes = "popcount", LeadingZeros = "clz", TrailingZeros = "ctz", Reverse = "brev",
        MultiplyHigh = "mulhi", MultiplyHighUnsigned = "umulhi",
    }
}

named! {
    /// No arguments; gives an `I32`. The front end turns `threadIdx.x` and its kin into these.
    Index {
        ThreadX = "thread_x", ThreadY = "thread_y", ThreadZ = "thread_z",
        BlockX = "block_x", BlockY = "block_y", BlockZ = "block_z",
        BlockDimX = "block_dim_x", BlockDimY = "block_dim_y", BlockDimZ = "block_dim_z",
        GridDimX = "grid_dim_x", GridDimY = "grid_dim_y", GridDimZ = "grid_dim_z",
    }
}

named! {
    /// `(address, value)`, giving the old value; the type of `value` is the type in memory.
    /// They work on the host too.
    Atomic {
        Add = "atomic_add", Exchange = "atomic_exchange",
        Min = "atomic_min", MinUnsigned = "atomic_umin", Max = "atomic_max", MaxUnsigned = "atomic_umax",
        And = "atomic_and", Or = "atomic_or", Xor = "atomic_xor",
        Increment = "atomic_inc", Decrement = "atomic_dec",
        /// `(address, expected, value)`.
        CompareAndSwap = "atomic_cas",
    }
}

named! {
    /// Operations of several threads. Masks, lanes and predicates are `I32`s.
    Collective {
        SyncThreads = "syncthreads",
        /// `(predicate)`: a barrier that gives the number of threads for which it held.
        SyncThreadsCount = "syncthreads_count",
        /// `(mask)`.
        SyncWarp = "syncwarp",
        SyncGrid = "sync_grid",
        /// `(mask, value, lane)`: the `value`, of any type, in that lane of the warp.
        Shuffle = "shuffle",
        /// `(mask, predicate)`.
        Ballot = "ballot",
        ActiveMask = "activemask",
    }
}

named! {
    Effect {
        /// Gives an `I64`: SM cycles on the device, and nanoseconds on the host.
        Clock = "clock",
        /// `(nanoseconds: I64)`, on the device.
        Sleep = "sleep",
        Fence = "fence",
        /// `(format, arguments)` on the device, laid out as for a variadic extern.
        Printf = "printf",
        /// `(expression, file, line, function)` on the device.
        AssertFailed = "assert_failed",
        Trap = "trap",
        /// `(address, bytes)`: what a fixed-length kernel stands for, without the access itself.
        DeclareRead = "reads",
        DeclareWrite = "writes",
        /// `(bytes: I64)`, from the device heap.
        DeviceMalloc = "device_malloc",
        DeviceFree = "device_free",
        /// `(line: I32)`: one of [`crate::DebugInfo::lines`] is about to run.
        Step = "step",
        /// `(value)`, of any type: a variable or its address, for the `Step` that follows.
        Show = "show",
    }
}

impl Math {
    pub fn arity(self) -> usize {
        use Math::*;
        match self {
            Fma => 3,
            Pow | Atan2 | Hypot | Fmod | Remainder | Min | Max | CopySign | NextAfter => 2,
            _ => 1,
        }
    }
}

impl Bits {
    pub fn arity(self) -> usize {
        if matches!(self, Self::MultiplyHigh | Self::MultiplyHighUnsigned) { 2 } else { 1 }
    }
}
