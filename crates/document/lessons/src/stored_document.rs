//! A [`Document`] as a field: the JSON of its file, read back with all the checks that a file gets.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;
use streamlanes_scenario::{Document, file};

pub fn serialize<S: Serializer>(document: &Document, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::from_str::<Value>(&file::write(document)).map_err(ser::Error::custom)?.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>, T: From<Document>>(deserializer: D) -> Result<T, D::Error> {
    file::read(&Value::deserialize(deserializer)?.to_string()).map(T::from).map_err(de::Error::custom)
}
