//! SQLite itself, linked into the program.

use super::{Cell, Sqlite};
use crate::Error;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB};

#[derive(Default)]
pub struct NativeSqlite(Option<Connection>);

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl Sqlite for NativeSqlite {
    fn load(&mut self, bytes: Vec<u8>) -> Result<(), Error> {
        let mut connection = Connection::open_in_memory()?;
        connection.deserialize_read_exact(MAIN_DB, bytes.as_slice(), bytes.len(), true)?;
        self.0 = Some(connection);
        Ok(())
    }

    fn query(&mut self, sql: &str, each: &mut dyn FnMut(&[Cell]) -> Result<(), Error>) -> Result<(), Error> {
        let mut statement = self.0.as_ref().ok_or(Error::Empty)?.prepare(sql)?;
        let columns = statement.column_count();
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let cell = |column| match row.get_ref_unwrap(column) {
                ValueRef::Integer(value) => Cell::Integer(value),
                ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into()),
                _ => Cell::Null,
            };
            each(&(0..columns).map(cell).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
