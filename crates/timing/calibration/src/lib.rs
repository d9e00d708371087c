//! A profile of the user's own GPU, from what the calibration program or NVIDIA's `deviceQuery` printed there.

mod device_query;
mod error;
mod generation;
mod printout;
mod program;
mod report;

pub use error::Error;
pub use program::{COMMAND, FILE_NAME, notebook_cell, program};

use streamlanes_model::Profile;

/// Whether [`read`] is the one to make sense of this text, or to say what it lacks.
pub fn describes_gpu(text: &str) -> bool {
    printout::is_one(text) || device_query::is_one(text)
}

/// Whatever else the terminal showed may stand before and after it.
pub fn read(text: &str) -> Result<Profile, Error> {
    let report = if printout::is_one(text) {
        printout::read(text)?
    } else if device_query::is_one(text) {
        device_query::read(text)?
    } else if program::is_source(text) {
        return Err(Error::Source);
    } else {
        return Err(Error::Foreign);
    };
    report.into_profile()
}

/// Without indentation or a byte-order mark, and numbered from 1.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim))
}
