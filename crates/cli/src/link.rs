//! `streamlanes link`.

use crate::arguments::Input;
use crate::print::print;
use crate::{Failure, capture, input, sources};
use streamlanes_scenario::{Content, link};

pub fn link(input: &Input, base_url: &str) -> Result<u8, Failure> {
    let mut document = match capture::open(input)? {
        Some(capture) => capture.document()?,
        None => input::open(input)?.0,
    };
    if let Content::Program(files) = &mut document.content {
        sources::drop_common_folders(files);
    }
    let fragment = link::encode(&document);
    link::decode(&fragment).map_err(|error| format!("the link would not open. {error}"))?;
    print(&format!("{}#{fragment}\n", base_url.split('#').next().unwrap_or_default()))
}
