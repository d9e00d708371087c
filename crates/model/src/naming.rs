//! How findings speak of operations, streams and threads.

use crate::{Operation, OperationKind, SourceLocation, Stream, StreamKind, ThreadId};

impl Operation {
    /// For the middle of a sentence: "the kernel scale in s1".
    pub fn describe(&self, stream: &Stream) -> String {
        format!("{} in {}", self.describe_alone(), stream.describe())
    }

    pub(crate) fn describe_alone(&self) -> String {
        match self.kind {
            OperationKind::Kernel { .. } => format!("the kernel {}", self.label),
            OperationKind::HostFunction => format!("the host function {}", self.label),
            OperationKind::Copy { .. } => {
                format!("the copy “{}”", self.label)
            }
            _ => format!("“{}”", self.label),
        }
    }
}

impl OperationKind {
    /// Whether it does something, and does not only order or allocate.
    pub fn is_work(&self) -> bool {
        matches!(self, Self::Copy { .. } | Self::Memset { .. } | Self::Kernel { .. } | Self::HostFunction)
    }
}

impl Stream {
    /// For the middle of a sentence: "stream s1".
    pub fn describe(&self) -> String {
        match self.kind {
            StreamKind::Legacy if self.device == 0 => "the default stream".into(),
            StreamKind::Legacy => format!("the default stream of GPU {}", self.device),
            _ if self.name.to_lowercase().contains("stream ") => self.name.clone(),
            _ => format!("stream `{}`", self.name),
        }
    }
}

impl SourceLocation {
    /// Each of these places once, in their order.
    pub fn distinct<'a>(places: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut distinct = Vec::new();
        for place in places {
            if !distinct.contains(place) {
                distinct.push(place.clone());
            }
        }
        distinct
    }
}

pub fn describe_thread(thread: ThreadId) -> String {
    if thread == 0 { "the host".into() } else { format!("host thread {thread}") }
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
