//! Why a text makes no profile.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("this is neither what the calibration program prints nor what deviceQuery prints")]
    Foreign,
    #[error("this is the calibration program itself; compile it, run it, and give what it prints")]
    Source,
    #[error("this is from calibration program {0}, which only a newer Streamlanes can read")]
    Version(String),
    #[error("the calibration is cut off; it goes on to a line that says `end`")]
    CutOff,
    #[error("the calibration stopped at {0}")]
    Failed(String),
    #[error("it does not give the GPU's {0}; give all that was printed")]
    Missing(&'static str),
    #[error("line {line}: `{name}` is no figure of a GPU")]
    Unknown { line: usize, name: String },
    #[error("line {line}: the figure for `{name}` cannot be read")]
    Figure { line: usize, name: String },
    #[error("{0}")]
    OutOfRange(streamlanes_model::FigureOutOfRange),
}
