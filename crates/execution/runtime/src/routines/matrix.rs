//! Matrices in the program's memory, and the kinds of number that they hold.

use super::tolerated;
use crate::copy::{Area, Extent};
use half::{bf16, f16};
use std::ops::{Add, Mul, Range};
use streamlanes_vm::{Fault, Memory};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Single,
    Double,
    Half,
    Bfloat,
}

impl Element {
    /// From a `cudaDataType`.
    pub fn from_number(number: u64) -> Option<Self> {
        Some(match number {
            0 => Self::Single,
            1 => Self::Double,
            2 => Self::Half,
            14 => Self::Bfloat,
            _ => return None,
        })
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::Double => 8,
            Self::Single => 4,
            Self::Half | Self::Bfloat => 2,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> f64 {
        match (self, bytes) {
            (Self::Half, &[a, b]) => f16::from_le_bytes([a, b]).to_f64(),
            (Self::Bfloat, &[a, b]) => bf16::from_le_bytes([a, b]).to_f64(),
            (_, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]).into(),
            _ => f64::from_le_bytes(bytes.try_into().unwrap_or_default()),
        }
    }

    fn encode(self, value: f64, bytes: &mut Vec<u8>) {
        match self {
            Self::Single => bytes.extend((value as f32).to_le_bytes()),
            Self::Double => bytes.extend(value.to_le_bytes()),
            Self::Half => bytes.extend(f16::from_f32(value as f32).to_le_bytes()),
            Self::Bfloat => bytes.extend(bf16::from_f32(value as f32).to_le_bytes()),
        }
    }
}

/// What sums are kept in.
pub(super) trait Real:
    Copy + Default + PartialEq + Add<Output = Self> + Mul<Output = Self> + Into<f64>
{
    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}

/// Steps count elements, and may be negative.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub address: u64,
    pub element: Element,
    pub row_step: i64,
    pub column_step: i64,
    pub batch_step: i64,
}

impl Matrix {
    /// From a `__sl_matrix`.
    pub fn from_words(words: &[u64]) -> Option<Self> {
        let &[address, element, row_step, column_step, batch_step] = words else { return None };
        let [row_step, column_step, batch_step] = [row_step, column_step, batch_step].map(|step| step as i64);
        Some(Self { address, element: Element::from_number(element)?, row_step, column_step, batch_step })
    }

    pub fn moved(self, steps: i64) -> Self {
        let bytes = steps.wrapping_mul(self.element.bytes() as i64);
        Self { address: self.address.wrapping_add_signed(bytes), ..self }
    }

    fn address_of(&self, row: u64, column: u64) -> u64 {
        let steps = (row as i64)
            .wrapping_mul(self.row_step)
            .wrapping_add((column as i64).wrapping_mul(self.column_step));
        self.moved(steps).address
    }

    fn transposed(self) -> Self {
        Self { row_step: self.column_step, column_step: self.row_step, ..self }
    }

    /// The bytes of its elements, as the lines of a copy.
    pub fn area(self, rows: u64, columns: u64) -> (Area, Extent) {
        if self.row_step != 1 && self.column_step == 1 {
            return self.transposed().area(columns, rows);
        }
        let lowest = |step: i64, count: u64| if step < 0 { count - 1 } else { 0 };
        let address = self.address_of(lowest(self.row_step, rows), lowest(self.column_step, columns));
        let size = self.element.bytes();
        let pitches = [self.row_step, self.column_step].map(|step| step.unsigned_abs().saturating_mul(size));
        match self.row_step {
            1 => (Area { address, pitches: [pitches[1], 0] }, Extent([rows * size, columns, 1])),
            _ => (Area { address, pitches }, Extent([size, rows, columns])),
        }
    }

    /// Some of its elements, column by column.
    pub fn load<T: Real>(
        &self,
        memory: &Memory,
        rows: &Range<u64>,
        columns: &Range<u64>,
    ) -> Result<Vec<T>, Fault> {
        let height = (rows.end - rows.start) as usize;
        let width = (columns.end - columns.start) as usize;
        if self.row_step != 1 && self.column_step == 1 {
            let across: Vec<T> = self.transposed().load(memory, columns, rows)?;
            return Ok((0..width)
                .flat_map(|column| across[column..].iter().step_by(width).copied())
                .collect());
        }
        let size = self.element.bytes() as usize;
        let mut bytes = vec![0; height * size];
        let mut values = Vec::with_capacity(height * width);
        for column in columns.clone() {
            for (row, piece) in rows.clone().zip(bytes.chunks_mut(self.piece_bytes(height))) {
                tolerated(memory.read(self.address_of(row, column), piece))?;
            }
            values.extend(bytes.chunks_exact(size).map(|bytes| T::nearest(self.element.decode(bytes))));
        }
        Ok(values)
    }

    /// The reverse of [`Self::load`].
    pub fn store<T: Real>(
        &self,
        memory: &mut Memory,
        rows: &Range<u64>,
        first_column: u64,
        values: &[T],
    ) -> Result<(), Fault> {
        let height = (rows.end - rows.start) as usize;
        let mut bytes = Vec::new();
        for (column, values) in (first_column..).zip(values.chunks(height)) {
            bytes.clear();
            values.iter().for_each(|&value| self.element.encode(value.into(), &mut bytes));
            for (row, piece) in rows.clone().zip(bytes.chunks(self.piece_bytes(height))) {
                tolerated(memory.write(self.address_of(row, column), piece))?;
            }
        }
        Ok(())
    }

    /// How much of a column lies together.
    fn piece_bytes(&self, height: usize) -> usize {
        self.element.bytes() as usize * if self.row_step == 1 { height } else { 1 }
    }
}
