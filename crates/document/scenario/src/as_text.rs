//! For `#[serde(with)]`: a [`Document`] as the text of its file, which any format can carry.

use crate::{Document, file};
use serde::{Deserialize, Deserializer, Serializer, de};

pub fn serialize<S: Serializer>(document: &Document, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&file::write(document))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Document, D::Error> {
    file::read(&String::deserialize(deserializer)?).map_err(de::Error::custom)
}
