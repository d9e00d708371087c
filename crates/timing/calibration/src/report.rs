//! What a text says of a GPU, and the profile that follows from it.

use crate::{Error, generation};
use serde_json::Value;
use streamlanes_model::{Evidence, Profile};

/// As `cudaDeviceProp::name`, less its terminator.
const LONGEST_NAME: usize = 255;

pub struct Report {
    evidence: Evidence,
    pub name: Option<String>,
    pub capability: Option<(u32, u32)>,
    pub figures: Vec<Figure>,
}

pub struct Figure {
    pub line: usize,
    /// A field of [`Profile`].
    pub name: String,
    pub value: f64,
}

/// Reads "8.9".
pub fn capability(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once('.')?;
    major.parse().ok().zip(minor.parse().ok())
}

impl Report {
    pub fn new(evidence: Evidence) -> Self {
        Self { evidence, name: None, capability: None, figures: Vec::new() }
    }

    pub fn require(&self, names: &[&'static str]) -> Result<(), Error> {
        let missing = names.iter().find(|name| self.figures.iter().all(|figure| figure.name != **name));
        missing.map_or(Ok(()), |name| Err(Error::Missing(name)))
    }

    pub fn into_profile(self) -> Result<Profile, Error> {
        let name = self.name.filter(|name| !name.is_empty()).ok_or(Error::Missing("name"))?;
        let like = generation::closest(&name, self.capability.ok_or(Error::Missing("compute capability"))?);
        let mut profile = self.figures.iter().try_fold(like.clone(), with_figure)?;
        let sources = match self.evidence {
            Evidence::Measured => "Measured by the calibration program. What that does not print is as for",
            _ => "Limits and clocks: deviceQuery. Copy speeds and overheads are assumed, as for",
        };
        let is_stated = |field| self.figures.iter().any(|figure| figure.name == field && figure.value > 0.0);
        if is_stated("memory_clock_khz") && is_stated("memory_bus_bits") {
            profile.memory_speed = peak_memory_speed(&profile);
        }
        profile.validate().map_err(Error::OutOfRange)?;
        Ok(Profile {
            id: "custom".into(),
            name: name.chars().filter(|it| !it.is_control()).take(LONGEST_NAME).collect(),
            summary: "Your own GPU".into(),
            evidence: self.evidence,
            sources: format!("{sources} the {}.", like.name),
            ..profile
        })
    }
}

/// Memory moves data on both edges of its clock.
fn peak_memory_speed(profile: &Profile) -> f64 {
    let bytes_per_tick = 2.0 * f64::from(profile.memory_bus_bits) / 8.0;
    (f64::from(profile.memory_clock_khz) * bytes_per_tick / 1e5).round() / 10.0
}

fn with_figure(profile: Profile, figure: &Figure) -> Result<Profile, Error> {
    let Figure { line, ref name, value } = *figure;
    let mut fields = serde_json::to_value(profile).expect("a profile is plain data");
    let field = fields.pointer_mut(&format!("/{}", name.replace('.', "/"))).filter(|it| it.is_number());
    let field = field.ok_or_else(|| Error::Unknown { line, name: name.clone() })?;
    let is_whole = !field.is_f64() && value.is_finite();
    *field = if is_whole { Value::from(value.round() as i64) } else { Value::from(value) };
    // Through text, for which the page has a reader anyway.
    serde_json::from_str(&fields.to_string()).map_err(|_| Error::Figure { line, name: name.clone() })
}
