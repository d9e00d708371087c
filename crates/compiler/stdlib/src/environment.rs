//! Environment variables.

use std::collections::BTreeMap;

use crate::call::{Call, Errno, FAILED, Function, Outcome};

/// The most bytes that a program may set in one run.
const CAPACITY: usize = 8 << 20;

pub struct Environment {
    values: BTreeMap<Vec<u8>, Vec<u8>>,
    bytes_set: usize,
}

impl Environment {
    pub fn new(settings: &[String]) -> Self {
        let pairs = settings.iter().map(|setting| setting.split_once('=').unwrap_or((setting, "")));
        Self { values: pairs.map(|(name, value)| (name.into(), value.into())).collect(), bytes_set: 0 }
    }

    pub fn get(&self, name: &[u8]) -> Option<&[u8]> {
        self.values.get(name).map(Vec::as_slice)
    }
}

pub const FUNCTIONS: &[Function] = &[
    ("getenv", 40, |call| {
        let name = call.string(0)?;
        let value = call.library.environment.get(&name).map(<[u8]>::to_vec);
        value.map_or(Ok(0), |value| call.lend_string(&value))
    }),
    ("setenv", 200, |call| {
        let name = call.string(0)?;
        let value = call.string(1)?;
        let kept = call.int(2) == 0 && call.library.environment.get(&name).is_some();
        if kept { Ok(0) } else { set(call, &name, Some(&value)) }
    }),
    ("unsetenv", 100, |call| {
        let name = call.string(0)?;
        set(call, &name, None)
    }),
    ("putenv", 100, |call| {
        let setting = call.string(0)?;
        let mut parts = setting.splitn(2, |&byte| byte == b'=');
        set(call, parts.next().unwrap_or_default(), parts.next())
    }),
];

fn set(call: &mut Call, name: &[u8], value: Option<&[u8]>) -> Outcome {
    if name.is_empty() || name.contains(&b'=') {
        return call.fail(Errno::Invalid, FAILED);
    }
    let environment = &mut call.library.environment;
    let Some(value) = value else {
        environment.values.remove(name);
        return Ok(0);
    };
    if environment.bytes_set + name.len() + value.len() > CAPACITY {
        return call.fail(Errno::NoMemory, FAILED);
    }
    environment.bytes_set += name.len() + value.len();
    environment.values.insert(name.to_vec(), value.to_vec());
    Ok(0)
}
