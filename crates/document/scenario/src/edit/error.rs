//! Why a change to a scenario is refused.

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("That step is gone.")]
    NoSuchStep,
    #[error("Select the steps to group first.")]
    NothingToGroup,
    #[error("A group cannot hold another group, or the steps of one.")]
    NestedGroup,
    #[error("Only a chunk group can be unrolled.")]
    NotChunks,
    #[error("That would make more than {} steps. Use fewer chunks.", limits::STEPS)]
    TooManySteps,
    #[error("The steps of a graph are moved in the builder.")]
    InGraph,
    #[error("This step has no length.")]
    NoLength,
    #[error("This kernel is real code, and takes as long as that does.")]
    RealKernel,
    #[error("An event is recorded in a stream. Start from a step in a stream.")]
    RecordOnHost,
    #[error("These steps are in one stream, which already keeps them in order.")]
    SameStream,
    #[error("An event cannot cross the edge of a graph. Connect the graph as a whole.")]
    CrossesGraph,
    #[error("That step already waits for this one, through a wait above it.")]
    AlreadyWaits,
    #[error(
        "That would close a cycle: each of the two steps would wait for the other. Remove the other wait first."
    )]
    Cycle,
    #[error("A wait must come after its record. Move the waiting step further down first.")]
    WaitBeforeRecord,
}

/// For the builder, which shows these beside its own messages.
impl From<EditError> for String {
    fn from(error: EditError) -> Self {
        error.to_string()
    }
}
