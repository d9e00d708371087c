//! Sizes and times as people write them: "64 MB", "1.5 ms". Printing and parsing are exact inverses.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::{fmt, str::FromStr};

/// Bytes. As in CUDA's own documents, a KB is 1,024 of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size(pub u64);

/// Nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub u64);

impl Size {
    pub const fn megabytes(count: u64) -> Self {
        Self(count << 20)
    }
}

impl Duration {
    pub const fn microseconds(count: u64) -> Self {
        Self(count * 1_000)
    }

    pub const fn milliseconds(count: u64) -> Self {
        Self(count * 1_000_000)
    }
}

struct Scale {
    /// Smallest first: each unit's value and its spellings, of which the first is printed.
    units: &'static [(u64, &'static [&'static str])],
    most: u64,
    example: &'static str,
}

const SIZES: Scale = Scale {
    units: &[
        (1, &["B", "byte", "bytes"]),
        (1 << 10, &["KB", "KiB", "K"]),
        (1 << 20, &["MB", "MiB", "M"]),
        (1 << 30, &["GB", "GiB", "G"]),
        (1 << 40, &["TB", "TiB"]),
    ],
    most: 1 << 40,
    example: "a size such as 64 MB (B, KB, MB or GB)",
};

const TIMES: Scale = Scale {
    units: &[
        (1, &["ns"]),
        (1_000, &["µs", "us", "μs"]),
        (1_000_000, &["ms"]),
        (1_000_000_000, &["s", "sec"]),
    ],
    most: 3_600_000_000_000,
    example: "a time such as 2 ms (ns, us, ms or s)",
};

impl Scale {
    /// In the largest unit that needs at most three decimals.
    fn print(&self, value: u64) -> String {
        let thousandths = u128::from(value) * 1000;
        let fits = |unit: u64| value >= unit && thousandths % u128::from(unit) == 0;
        let (unit, names) = self.units.iter().rfind(|(unit, _)| fits(*unit)).unwrap_or(&self.units[0]);
        let count = thousandths / u128::from(*unit);
        let number = format!("{}.{:03}", count / 1000, count % 1000);
        format!("{} {}", number.trim_end_matches('0').trim_end_matches('.'), names[0])
    }

    /// To about three digits, for where space is short.
    fn print_rounded(&self, value: u64) -> String {
        let (unit, names) = self.units.iter().rfind(|(unit, _)| value >= *unit).unwrap_or(&self.units[0]);
        let count = value as f64 / *unit as f64;
        let steps = if count < 10.0 { 100.0 } else { 10.0 };
        format!("{} {}", (count * steps).round() / steps, names[0])
    }

    fn parse(&self, text: &str) -> Result<u64, String> {
        let text = text.trim();
        let expected = || format!("“{text}” is not {}", self.example);
        let (number, name) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let number: f64 = number.parse().map_err(|_| expected())?;
        let spelled = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()));
        let unit = self.units.iter().find(|(_, names)| spelled(names)).map(|(unit, _)| *unit);
        let value = (number * unit.or((number == 0.0).then_some(1)).ok_or_else(expected)? as f64).round();
        if value > self.most as f64 {
            return Err(format!("“{text}” is more than the limit of {}", self.print(self.most)));
        }
        Ok(value as u64)
    }
}

macro_rules! written_with_units {
    ($quantity:ident, $scale:ident) => {
        impl $quantity {
            pub const MAX: Self = Self($scale.most);

            /// To about three digits, for where space is short.
            pub fn rounded(self) -> String {
                $scale.print_rounded(self.0)
            }
        }

        impl fmt::Display for $quantity {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(&$scale.print(self.0))
            }
        }

        impl FromStr for $quantity {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $scale.parse(text).map(Self)
            }
        }

        impl Serialize for $quantity {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $quantity {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(&$scale).map(Self)
            }
        }
    };
}

written_with_units!(Size, SIZES);
written_with_units!(Duration, TIMES);

impl de::Visitor<'_> for &Scale {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, in quotes", self.example)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<u64, E> {
        self.parse(text).map_err(E::custom)
    }
}
