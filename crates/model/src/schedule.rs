//! One of the orders that CUDA allows, written down so that it can be played again.

use crate::ThreadId;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A run with a schedule does one thing at a time, and the schedule says which, not the hardware.
/// Once its choices are used up, host threads go first and then operations in issue order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    pub granularity: Granularity,
    /// Whether allocations, memsets and the like order streams, as older CUDA guides say.
    pub implicit_sync: bool,
    /// Who takes each turn. One who cannot, because the program has been edited, is passed over.
    pub choices: Vec<Actor>,
    /// After the choices, this one goes only when nothing else can.
    pub held: Option<Actor>,
}

/// The part of a kernel that runs without interruption, unless it waits for memory to change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Granularity {
    #[default]
    Operation,
    Block,
    /// A warp, from one print or barrier to the next.
    Warp,
}

/// Whoever can take a turn, named in a way that does not depend on the order of the turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Actor {
    Thread(ThreadId),
    /// `number` counts the operations that the thread has issued.
    Operation {
        thread: ThreadId,
        number: u32,
        part: Option<KernelPart>,
    },
    /// From this turn on, nothing starts on a GPU while a kernel is running there.
    NoOverlap,
}

/// A block, or one warp of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KernelPart {
    pub block: u32,
    pub warp: Option<u32>,
}

impl fmt::Display for Granularity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Operation => "operation",
            Self::Block => "block",
            Self::Warp => "warp",
        })
    }
}

/// Short, for links: the thread, the operation, the block and the warp, as far as it has them.
impl From<Actor> for String {
    fn from(actor: Actor) -> Self {
        let numbers = match actor {
            Actor::NoOverlap => return "!".into(),
            Actor::Thread(thread) => [Some(thread), None, None, None],
            Actor::Operation { thread, number, part } => {
                [Some(thread), Some(number), part.map(|part| part.block), part.and_then(|part| part.warp)]
            }
        };
        numbers.iter().flatten().map(u32::to_string).collect::<Vec<_>>().join(".")
    }
}

impl TryFrom<String> for Actor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let numbers: Result<Vec<u32>, _> = text.split('.').map(str::parse).collect();
        match numbers.as_deref() {
            _ if text == "!" => Ok(Self::NoOverlap),
            Ok(&[thread]) => Ok(Self::Thread(thread)),
            Ok(&[thread, number, ref part @ ..]) if part.len() <= 2 => {
                let part = part.first().map(|&block| KernelPart { block, warp: part.get(1).copied() });
                Ok(Self::Operation { thread, number, part })
            }
            _ => Err(format!("`{text}` is not a turn of a schedule")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actors_survive_being_written_down() {
        for text in ["!", "3", "0.12", "1.2.3", "1.2.3.4"] {
            assert_eq!(String::from(Actor::try_from(text.to_string()).unwrap()), text);
        }
        for text in ["", "a", "1.", "1.2.3.4.5", "-1"] {
            assert!(Actor::try_from(text.to_string()).is_err(), "{text}");
        }
    }
}
