//! Why an answer fails.

use streamlanes_lessons::{MarkingError, WrongReply};
use streamlanes_scenario::counted;

#[derive(Debug, thiserror::Error)]
pub enum Shortfall {
    #[error(transparent)]
    Unjudged(#[from] MarkingError),
    #[error("This is a program, but the lesson asks a question.")]
    NotAReply,
    #[error("This answers a question, but the lesson is a challenge.")]
    NotADocument,
    #[error("Answered {reply}. {why}")]
    Wrong { reply: String, why: WrongReply },

    #[error("This challenge has to be solved in the builder.")]
    NotAScenario,
    #[error("This challenge has to be solved in its own code.")]
    NotAProgram,
    #[error("It uses more GPUs than the challenge has.")]
    MoreGpus,
    #[error("A step cannot run: {0}")]
    FaultyStep(String),
    #[error("“{0}” is missing, or has been changed.")]
    MissingStep(String),
    #[error("“{0}” is not part of the challenge.")]
    ExtraStep(String),
    #[error("The buffer {0} is missing, or has been changed.")]
    MissingBuffer(String),
    #[error("“{second}” now comes before “{first}”, which changes the result.")]
    Reordered { first: String, second: String },
    #[error("The locked code has been changed.")]
    LockedCode,
    #[error("It drops work. The {what}: {done} in place of {wanted}.")]
    LessWork { what: Amount, done: u128, wanted: u128 },

    #[error("It has a race: {0}")]
    Race(String),
    #[error("It hangs: {0}")]
    Deadlock(String),
    #[error("It has an error ({kind}): {message}")]
    Fault { kind: &'static str, message: String },
    #[error("It hangs.")]
    Hangs,
    #[error("It finishes, and was meant to hang.")]
    Finishes,
    #[error("It is too heavy to be computed in full.")]
    TooHeavy,
    #[error("It exits with status {0}.")]
    Exits(i32),
    #[error("It does not finish: {0}")]
    Unfinished(String),

    #[error("It takes {time} {unit}, and the target is {most}.")]
    TooSlow { time: f64, unit: &'static str, most: f64 },
    #[error("It uses {}, and the limit is {most}.", counted(*waits, "wait"))]
    TooManyWaits { waits: u32, most: u32 },
    #[error("It takes {taken} bytes of device memory at once, and there is room for {allowed}.")]
    TooMuchMemory { taken: i128, allowed: i128 },
    #[error("It prints “{0}”.")]
    Prints(String),
    #[error("This run is right, but CUDA also allows it to hang.")]
    MayHang,
    #[error("This run is right, but CUDA also allows it to print “{0}”.")]
    MayPrint(String),
}

/// What a program's work is measured by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Amount {
    Size(Load),
    Units(Load),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Load {
    Downloads,
    Uploads,
    Kernel(String),
}

impl std::fmt::Display for Amount {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (measure, load) = match self {
            Self::Size(load @ Load::Kernel(_)) => ("threads", load),
            Self::Size(load) => ("bytes", load),
            Self::Units(load) => ("units", load),
        };
        match load {
            Load::Downloads => write!(formatter, "{measure} downloaded"),
            Load::Uploads => write!(formatter, "{measure} uploaded"),
            Load::Kernel(name) => write!(formatter, "{measure} of {name}"),
        }
    }
}
