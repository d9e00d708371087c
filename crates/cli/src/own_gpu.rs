//! `streamlanes calibrate`, and the file that `--device` takes in the place of an id.

use crate::print::{print, printable};
use crate::{Failure, report, sources};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use streamlanes_calibration::{COMMAND, FILE_NAME, program};
use streamlanes_model::Profile;

pub fn calibrate(path: Option<&Path>) -> Result<u8, Failure> {
    match path {
        Some(path) => File::create_new(path)
            .and_then(|mut file| file.write_all(program().as_bytes()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?,
        None => _ = print(&program())?,
    }
    report::note(&format!(
        "with this as {FILE_NAME} on the GPU's machine, run `{COMMAND} > gpu.txt`, and then use --device gpu.txt"
    ));
    Ok(0)
}

#[derive(Clone)]
pub struct DeviceParser;

fn ids() -> impl Iterator<Item = PossibleValue> {
    Profile::all().into_iter().map(|profile| PossibleValue::new(profile.id))
}

impl TypedValueParser for DeviceParser {
    type Value = Profile;

    fn parse_ref(
        &self,
        command: &clap::Command,
        option: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Profile, clap::Error> {
        match PossibleValuesParser::new(ids()).parse_ref(command, option, value) {
            Ok(id) => Ok(Profile::built_in(&id.to_lowercase()).expect("it is one of the ids")),
            Err(error) if !Path::new(value).exists() => Err(error),
            Err(_) => read(&value.to_string_lossy())
                .map_err(|message| clap::Error::raw(ErrorKind::InvalidValue, printable(&message) + "\n")),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(ids()))
    }
}

fn read(path: &str) -> Result<Profile, String> {
    streamlanes_calibration::read(&sources::read(path)?.text).map_err(|error| format!("{path}: {error}"))
}
