//! The file and SQLite, which web/capture.ts provides.

use js_sys::{Array, Uint8Array};
use std::io::{self, Read};
use streamlanes_import::{Cell, Error, Sqlite};
use wasm_bindgen::prelude::*;

/// The file is read, and progress reported, this much at a time.
const CHUNK_BYTES: u32 = 1 << 20;

#[wasm_bindgen]
extern "C" {
    pub type Source;

    #[wasm_bindgen(method, getter)]
    fn size(this: &Source) -> f64;
    #[wasm_bindgen(method, catch)]
    fn slice(this: &Source, from: f64, to: f64) -> Result<Uint8Array, js_sys::Error>;
    #[wasm_bindgen(method, catch)]
    fn load_database(this: &Source, bytes: &[u8]) -> Result<(), js_sys::Error>;
    #[wasm_bindgen(method, catch)]
    fn select(this: &Source, sql: &str) -> Result<(), js_sys::Error>;
    #[wasm_bindgen(method, catch)]
    fn next_row(this: &Source) -> Result<Option<Array>, js_sys::Error>;
}

/// Reads a source from its start, and tells `progress` the part that it has passed.
pub struct File<'a, F> {
    source: &'a Source,
    progress: F,
    offset: f64,
    chunk: io::Cursor<Vec<u8>>,
}

impl<'a, F: FnMut(f32)> File<'a, F> {
    pub fn new(source: &'a Source, progress: F) -> Self {
        Self { source, progress, offset: 0.0, chunk: io::Cursor::default() }
    }
}

impl<F: FnMut(f32)> Read for File<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 && self.offset < self.source.size() {
            (self.progress)((self.offset / self.source.size()) as f32);
            let end = self.offset + f64::from(CHUNK_BYTES);
            let bytes = self.source.slice(self.offset, end);
            self.chunk = io::Cursor::new(
                bytes.map_err(|error| io::Error::other(String::from(error.message())))?.to_vec(),
            );
            self.offset = end;
        }
        self.chunk.read(buffer)
    }
}

pub struct BrowserSqlite<'a>(pub &'a Source);

fn failure(error: js_sys::Error) -> Error {
    Error::Database(error.message().into())
}

fn cell(value: JsValue) -> Cell {
    if let Some(number) = value.as_f64() {
        return Cell::Integer(number as i64);
    }
    match value.as_string() {
        Some(text) => Cell::Text(text),
        None => i64::try_from(value).map_or(Cell::Null, Cell::Integer),
    }
}

impl Sqlite for BrowserSqlite<'_> {
    fn load(&mut self, bytes: Vec<u8>) -> Result<(), Error> {
        self.0.load_database(&bytes).map_err(failure)
    }

    fn query(&mut self, sql: &str, each: &mut dyn FnMut(&[Cell]) -> Result<(), Error>) -> Result<(), Error> {
        self.0.select(sql).map_err(failure)?;
        while let Some(row) = self.0.next_row().map_err(failure)? {
            each(&row.iter().map(cell).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
