//! For `#[serde(with)]`: a [`Document`], boxed or not, as the text of its file, which any format can carry.

use crate::{Document, file};
use serde::{Deserialize, Deserializer, Serializer, de};

pub fn serialize<S: Serializer>(document: &Document, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&file::write(document))
}

pub fn deserialize<'de, D: Deserializer<'de>, T: From<Document>>(deserializer: D) -> Result<T, D::Error> {
    file::read(&String::deserialize(deserializer)?).map(T::from).map_err(de::Error::custom)
}
