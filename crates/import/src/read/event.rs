//! One event of a Chrome trace. Writers disagree on the types of its fields, so any type is accepted.

use crate::rows::{Moment, interval};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;
use std::hash::BuildHasher;

#[derive(Default)]
pub struct Event<'a> {
    pub phase: Field<'a>,
    pub category: Field<'a>,
    pub name: Field<'a>,
    pub process: Field<'a>,
    pub thread: Field<'a>,
    pub start: Field<'a>,
    pub length: Field<'a>,
    pub arguments: Field<'a>,
}

#[derive(Default)]
pub enum Field<'a> {
    #[default]
    Absent,
    Whole(i64),
    Real(f64),
    Text(Cow<'a, str>),
    List(Vec<i64>),
    /// Only the members named in [`ARGUMENTS`].
    Object(Vec<(Cow<'a, str>, Field<'a>)>),
}

const ARGUMENTS: [&str; 20] = [
    "correlation",
    "device",
    "inDevice",
    "stream",
    "bytes",
    "grid",
    "block",
    "registers per thread",
    "shared memory",
    "priority",
    "wait_on_stream",
    "wait_on_cuda_event_record_corr_id",
    "issued_us",
    "what",
    "direction",
    "pageable",
    "id",
    "after",
    "stream_id",
    "stream_kind",
];

impl Event<'_> {
    pub fn argument(&self, name: &str) -> &Field<'_> {
        let Field::Object(members) = &self.arguments else { return &Field::Absent };
        members.iter().find(|(key, _)| key == name).map_or(&Field::Absent, |(_, value)| value)
    }

    pub fn interval(&self) -> Option<(Moment, Moment)> {
        interval(self.start.nanoseconds()?, self.length.nanoseconds()?)
    }
}

impl Field<'_> {
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn whole(&self) -> Option<i64> {
        match self {
            Self::Whole(value) => Some(*value),
            Self::Real(value) => Some(*value as i64),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// A number that stands for it, be it a number or a name.
    pub fn key(&self) -> i64 {
        self.whole().unwrap_or_else(|| rustc_hash::FxBuildHasher.hash_one(self.text()) as i64)
    }

    pub fn list(&self) -> &[i64] {
        if let Self::List(values) = self { values } else { &[] }
    }

    pub fn sides(&self) -> [i64; 3] {
        std::array::from_fn(|axis| self.list().get(axis).copied().unwrap_or(1))
    }

    /// From microseconds. Those since 1970 times 1000 are too large for a double.
    fn nanoseconds(&self) -> Option<Moment> {
        let value = match self {
            Self::Whole(value) => return value.checked_mul(1000),
            Self::Real(value) => *value,
            _ => self.text().parse().ok().filter(|value: &f64| value.is_finite())?,
        };
        (value as i64).checked_mul(1000)?.checked_add((value.fract() * 1000.0).round() as i64)
    }
}

impl<'de> Deserialize<'de> for Event<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EventVisitor)
    }
}

struct EventVisitor;

impl<'de> Visitor<'de> for EventVisitor {
    type Value = Event<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an event")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut event = Event::default();
        while let Some(key) = map.next_key::<Field>()? {
            let field = match key.text() {
                "ph" => &mut event.phase,
                "cat" => &mut event.category,
                "name" => &mut event.name,
                "pid" => &mut event.process,
                "tid" => &mut event.thread,
                "ts" => &mut event.start,
                "dur" => &mut event.length,
                "args" => &mut event.arguments,
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            *field = map.next_value()?;
        }
        Ok(event)
    }
}

impl<'de> Deserialize<'de> for Field<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FieldVisitor)
    }
}

struct FieldVisitor;

impl<'de> Visitor<'de> for FieldVisitor {
    type Value = Field<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Field::Absent)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Field::Whole(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Field::Whole(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Field::Whole(value as i64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Field::Real(value))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Field::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Field::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut values = Vec::new();
        while let Some(item) = items.next_element::<Field>()? {
            values.extend(item.whole());
        }
        Ok(Field::List(values))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(key) = map.next_key()? {
            match key {
                Field::Text(key) if ARGUMENTS.contains(&&*key) => members.push((key, map.next_value()?)),
                _ => {
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(Field::Object(members))
    }
}
