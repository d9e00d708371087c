//! Reading columns by name from whichever build of SQLite is at hand.

use crate::{Error, MAX_DATABASE_BYTES};
use std::io::Read;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
}

pub trait Sqlite {
    fn load(&mut self, bytes: Vec<u8>) -> Result<(), Error>;
    /// Calls `each` with every row, until it fails.
    fn query(&mut self, sql: &str, each: &mut dyn FnMut(&[Cell]) -> Result<(), Error>) -> Result<(), Error>;
}

impl Cell {
    pub(crate) fn integer(&self) -> Option<i64> {
        if let Self::Integer(value) = self { Some(*value) } else { None }
    }

    pub(crate) fn or_zero(&self) -> i64 {
        self.integer().unwrap_or(0)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Places in the file's header.
const PAGE_SIZE: usize = 16;
const JOURNAL_MODE: std::ops::Range<usize> = 18..20;
const PAGE_COUNT: usize = 28;
const HEADER_BYTES: usize = 100;

pub struct Database<'a>(&'a mut dyn Sqlite);

impl<'a> Database<'a> {
    pub fn load(head: &[u8], file: impl Read, sqlite: &'a mut dyn Sqlite) -> Result<Self, Error> {
        let header = head.get(..HEADER_BYTES).ok_or(Error::CutOff(head.len() as u64))?;
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let page_size = Some(number(&header[PAGE_SIZE..][..2])).filter(|&size| size > 1).unwrap_or(1 << 16);
        let size = page_size * number(&header[PAGE_COUNT..][..4]);
        if size > MAX_DATABASE_BYTES {
            return Err(Error::TooLarge { most: MAX_DATABASE_BYTES >> 20, unit: "MiB for a database" });
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes)?;
        if bytes.len() < HEADER_BYTES.max(size as usize) {
            return Err(Error::CutOff(bytes.len() as u64));
        }
        // A database in memory can have no write-ahead log.
        bytes[JOURNAL_MODE].fill(1);
        sqlite.load(bytes)?;
        Ok(Self(sqlite))
    }

    /// Empty unless it is a plain table: reading a view or a computed column could take for ever.
    pub fn columns(&mut self, table: &str) -> Result<Vec<String>, Error> {
        let sql = format!(
            "SELECT name FROM pragma_table_info('{table}') WHERE EXISTS \
             (SELECT 1 FROM sqlite_master WHERE name = '{table}' AND type = 'table' AND rootpage > 0)"
        );
        let mut columns = Vec::new();
        self.0.query(&sql, &mut |row| {
            columns.extend(row.first().and_then(Cell::text).map(str::to_owned));
            Ok(())
        })?;
        Ok(columns)
    }

    /// Versions differ, so a table that is absent has no rows, and a column that is absent is null.
    pub fn scan<const N: usize>(
        &mut self,
        table: &str,
        wanted: [&str; N],
        mut each: impl FnMut(&[Cell; N]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let present = self.columns(table)?;
        if present.is_empty() {
            return Ok(());
        }
        let select = |name: &str| {
            if present.iter().any(|it| it == name) { format!("[{name}]") } else { "NULL".into() }
        };
        let sql = format!("SELECT {} FROM {table}", wanted.map(select).join(", "));
        self.0.query(&sql, &mut |row| row.try_into().map_or(Ok(()), &mut each))
    }
}
