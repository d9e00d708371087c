//! The changes, their names on the command line, and how each is made in real code.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;
use streamlanes_model::workload::Command;

const GREATEST_FACTOR: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Pin,
    NoWaits,
    UploadStream,
    Graph,
    Scale { kernels: Pattern, factor: f64 },
}

/// Picks commands by their full or their short name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    Holding(String),
    Exactly(String),
}

impl Pattern {
    pub const ANY: Self = Self::Holding(String::new());

    pub fn text(&self) -> &str {
        let (Self::Holding(text) | Self::Exactly(text)) = self;
        text
    }

    pub fn matches(&self, command: &Command) -> bool {
        let full_name = command.measured.as_ref().map(|measured| &*measured.name);
        full_name.into_iter().chain([command.label.as_str()]).any(|name| match self {
            Self::Holding(text) => name.contains(text),
            Self::Exactly(text) => name == text,
        })
    }
}

/// What the program is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Cuda,
    PyTorch,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChangeError {
    #[error(
        "`{0}` is not a change; those are pin, no-waits, upload-stream, graph, scale:TEXT=FACTOR and scale-only:NAME=FACTOR"
    )]
    Unknown(String),
    #[error("`{0}` needs a factor from 0 to {GREATEST_FACTOR}, as in scale:gemm=0.5")]
    Factor(String),
}

impl FromStr for Change {
    type Err = ChangeError;

    fn from_str(word: &str) -> Result<Self, ChangeError> {
        let plain = [Self::Pin, Self::NoWaits, Self::UploadStream, Self::Graph];
        if let Some(change) = plain.into_iter().find(|change| change.to_string() == word) {
            return Ok(change);
        }
        let (pattern, scaling): (fn(String) -> Pattern, _) = match word.split_once(':') {
            Some(("scale", scaling)) => (Pattern::Holding, scaling),
            Some(("scale-only", scaling)) => (Pattern::Exactly, scaling),
            _ => return Err(ChangeError::Unknown(word.into())),
        };
        let scale = scaling
            .rsplit_once('=')
            .and_then(|(text, factor)| Self::scale(pattern(text.into()), factor.parse().ok()?));
        scale.ok_or_else(|| ChangeError::Factor(word.into()))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pin => formatter.write_str("pin"),
            Self::NoWaits => formatter.write_str("no-waits"),
            Self::UploadStream => formatter.write_str("upload-stream"),
            Self::Graph => formatter.write_str("graph"),
            Self::Scale { kernels: Pattern::Holding(text), factor } => {
                write!(formatter, "scale:{text}={factor}")
            }
            Self::Scale { kernels: Pattern::Exactly(name), factor } => {
                write!(formatter, "scale-only:{name}={factor}")
            }
        }
    }
}

impl Change {
    /// `None` if the factor is out of range.
    pub fn scale(kernels: Pattern, factor: f64) -> Option<Self> {
        (0.0..=GREATEST_FACTOR).contains(&factor).then_some(Self::Scale { kernels, factor })
    }

    /// Each builds on those before it.
    pub(super) fn turn(&self) -> u8 {
        match self {
            Self::Scale { .. } => 0,
            Self::Pin => 1,
            Self::UploadStream => 2,
            Self::NoWaits => 3,
            Self::Graph => 4,
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Pin => "Pin host memory".into(),
            Self::NoWaits => "Wait only at the end".into(),
            Self::UploadStream => "Upload in a stream of its own".into(),
            Self::Graph => "Launch as one graph".into(),
            Self::Scale { kernels, factor } if *kernels == Pattern::ANY => {
                format!("Make every kernel take {factor}× as long")
            }
            Self::Scale { kernels, factor } => format!("Make {} take {factor}× as long", kernels.text()),
        }
    }

    /// The line that makes it. No one line makes a kernel faster.
    pub fn code(&self, language: Language) -> Option<&'static str> {
        use Language::{Cuda, PyTorch};
        Some(match (self, language) {
            (Self::Pin, PyTorch) => "DataLoader(…, pin_memory=True)",
            (Self::Pin, Cuda) => "cudaMallocHost(&h, bytes);",
            (Self::NoWaits, PyTorch) => "x.to(device, non_blocking=True)  # and no .item() in the loop",
            (Self::NoWaits, Cuda) => "cudaMemcpyAsync(…);  // and synchronize once, after the loop",
            (Self::UploadStream, PyTorch) => {
                "with torch.cuda.stream(side): x = x.to(…)  # then main.wait_stream(side)"
            }
            (Self::UploadStream, Cuda) => {
                "cudaMemcpyAsync(…, side); cudaEventRecord(e, side); cudaStreamWaitEvent(s, e);"
            }
            (Self::Graph, PyTorch) => "with torch.cuda.graph(g): step()  # then g.replay()",
            (Self::Graph, Cuda) => "cudaStreamBeginCapture(s, …); …; cudaGraphLaunch(graph, s);",
            (Self::Scale { .. }, _) => return None,
        })
    }

    /// What must hold for the program to stay right. With `knows_addresses`, work that shares memory is kept in order.
    pub fn assumption(&self, knows_addresses: bool) -> Option<&'static str> {
        Some(match (self, knows_addresses) {
            (Self::Pin, _) => {
                "The memory is pinned beforehand, and the host leaves it alone while it is copied."
            }
            (Self::NoWaits, true) => "The host needs no result before the end.",
            (Self::NoWaits, false) => {
                "The host needs no result before the end, and no stream relies on the host's waits."
            }
            (Self::UploadStream, false) => "No upload overwrites memory that earlier work still uses.",
            (Self::Graph, _) => {
                "The graph is built beforehand, and the host's work between the calls is not needed."
            }
            (Self::UploadStream, true) | (Self::Scale { .. }, _) => return None,
        })
    }

    /// Why it changed nothing.
    pub fn lack(&self) -> String {
        match self {
            Self::Pin => "no copy uses pageable memory".into(),
            Self::NoWaits => "the host is not known to wait before the end".into(),
            Self::UploadStream => "no upload shares a stream with other work".into(),
            Self::Graph => "there is no work to launch".into(),
            Self::Scale { kernels: Pattern::Holding(text), .. } => format!("no kernel's name holds `{text}`"),
            Self::Scale { kernels: Pattern::Exactly(name), .. } => format!("no kernel is called `{name}`"),
        }
    }
}
