//! The generators of glibc, value for value, since programs print what they compute from them.

use crate::call::{Call, Function, Outcome};

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

/// Of the 48-bit generator.
const MULTIPLIER: u64 = 0x5_deec_e66d;
const INVERSE_MULTIPLIER: u64 = 0xdfe0_5bcb_1365;
const INCREMENT: u64 = 11;
const MODULUS: u64 = 1 << 48;

/// The functions that only give the next number.
#[derive(Clone, Copy)]
pub enum Generator {
    Rand,
    Integer48,
    Fraction48,
}

impl Generator {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "rand" => Some(Self::Rand),
            "lrand48" => Some(Self::Integer48),
            "drand48" => Some(Self::Fraction48),
            _ => None,
        }
    }
}

pub struct Generators {
    /// `rand` adds the values 31 and 3 steps back; `oldest` is where the former is.
    history: [u32; LONG_LAG],
    oldest: usize,
    state48: u64,
}

impl Generators {
    pub fn new() -> Self {
        let mut generators = Self { history: [0; LONG_LAG], oldest: 0, state48: 0 };
        generators.seed(1);
        generators
    }

    fn seed(&mut self, seed: i32) {
        let mut value = if seed == 0 { 1 } else { i64::from(seed) };
        for slot in &mut self.history {
            *slot = value as u32;
            value = (value * 16807).rem_euclid(i64::from(i32::MAX));
        }
        self.oldest = SHORT_LAG;
        for _ in 0..10 * LONG_LAG {
            self.next();
        }
    }

    /// The value three steps back.
    fn recent(&self) -> u32 {
        self.history[self.oldest.checked_sub(SHORT_LAG).unwrap_or(self.oldest + LONG_LAG - SHORT_LAG)]
    }

    fn next(&mut self) -> u32 {
        let value = self.history[self.oldest].wrapping_add(self.recent());
        self.history[self.oldest] = value;
        self.oldest = if self.oldest + 1 == LONG_LAG { 0 } else { self.oldest + 1 };
        value >> 1
    }

    fn next48(&mut self) -> u64 {
        self.state48 = self.state48.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT) % MODULUS;
        self.state48
    }

    #[inline]
    pub fn draw(&mut self, generator: Generator) -> u64 {
        match generator {
            Generator::Rand => self.next().into(),
            Generator::Integer48 => self.next48() >> 17,
            Generator::Fraction48 => (self.next48() as f64 / MODULUS as f64).to_bits(),
        }
    }

    /// Undoes a draw.
    pub fn put_back(&mut self, generator: Generator) {
        if let Generator::Rand = generator {
            self.oldest = (self.oldest + LONG_LAG - 1) % LONG_LAG;
            self.history[self.oldest] = self.history[self.oldest].wrapping_sub(self.recent());
        } else {
            self.state48 = self.state48.wrapping_sub(INCREMENT).wrapping_mul(INVERSE_MULTIPLIER) % MODULUS;
        }
    }
}

pub const FUNCTIONS: &[Function] = &[
    ("rand", 8, |call| Ok(call.library.random.draw(Generator::Rand))),
    ("srand", 700, |call| {
        call.library.random.seed(call.int(0));
        Ok(0)
    }),
    ("rand_r", 4, rand_r),
    ("srand48", 4, |call| {
        call.library.random.state48 = u64::from(call.argument(0) as u32) << 16 | 0x330e;
        Ok(0)
    }),
    ("lrand48", 5, |call| Ok(call.library.random.draw(Generator::Integer48))),
    ("drand48", 5, |call| Ok(call.library.random.draw(Generator::Fraction48))),
];

fn rand_r(call: &mut Call) -> Outcome {
    let mut state = u32::from_le_bytes(call.read_array(call.argument(0))?);
    let mut value = 0;
    for bits in [11, 10, 10] {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        value = value << bits | (state >> 16) & ((1 << bits) - 1);
    }
    call.write(call.argument(0), &state.to_le_bytes())?;
    Ok(value.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_that_are_put_back_come_again() {
        for generator in [Generator::Rand, Generator::Integer48, Generator::Fraction48] {
            let mut generators = Generators::new();
            let first = [(); 100].map(|()| generators.draw(generator));
            (0..70).for_each(|_| generators.put_back(generator));
            assert_eq!([(); 70].map(|()| generators.draw(generator)), first[30..]);
        }
    }
}
