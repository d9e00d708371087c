//! `<stdio.h>`. A variadic function gets its extra arguments as a `va_list`, so each `v` form is
//! the same code as its plain form.

use streamlanes_vm::Fault;

use crate::call::{Call, Errno, FAILED, Function, Outcome, from_int};
use crate::files::{STDERR, STDIN, STDOUT};
use crate::{heap, printf, scanf, strings};

pub const FUNCTIONS: &[Function] = &[
    ("vprintf", 300, |call| print(call, STDOUT, 0)),
    ("fprintf", 300, |call| print(call, call.argument(0), 1)),
    ("vfprintf", 300, |call| print(call, call.argument(0), 1)),
    ("sprintf", 120, |call| print_into(call, u64::MAX, 1)),
    ("vsprintf", 120, |call| print_into(call, u64::MAX, 1)),
    ("snprintf", 120, |call| print_into(call, call.argument(1), 2)),
    ("vsnprintf", 120, |call| print_into(call, call.argument(1), 2)),
    ("asprintf", 160, asprintf),
    ("scanf", 200, |call| scan_file(call, STDIN, 0)),
    ("fscanf", 200, |call| scan_file(call, call.argument(0), 1)),
    ("sscanf", 150, scan_string),
    ("vsscanf", 150, scan_string),
    ("fopen", 5000, |call| open(call, None)),
    ("freopen", 5000, |call| open(call, Some(call.argument(2)))),
    ("tmpfile", 20000, |call| call.library.files.open_temporary().or_else(|errno| call.fail(errno, 0))),
    ("fclose", 2000, |call| call.library.files.close(call.argument(0)).map(|()| 0)),
    ("__sl_fflush", 500, |call| call.library.files.flush(call.argument(0)).map(|()| 0)),
    ("setvbuf", 20, |call| {
        const FULLY_BUFFERED: i32 = 0;
        let is_buffered = call.int(2) == FULLY_BUFFERED;
        call.library.files.settled(call.argument(0))?.is_buffered = is_buffered;
        Ok(0)
    }),
    ("feof", 3, |call| Ok(call.library.files.stream(call.argument(0))?.at_end.into())),
    ("ferror", 3, |call| Ok(call.library.files.stream(call.argument(0))?.failed.into())),
    ("clearerr", 3, |call| {
        let stream = call.library.files.stream(call.argument(0))?;
        stream.at_end = false;
        stream.failed = false;
        Ok(0)
    }),
    ("fgetc", 3, |call| {
        let data = call.library.files.read(call.argument(0), 1, None)?;
        Ok(data.first().map_or(FAILED, |&byte| byte.into()))
    }),
    ("ungetc", 3, ungetc),
    ("fgets", 20, fgets),
    ("getline", 30, getline),
    ("fread", 20, fread),
    ("fputc", 4, |call| {
        let byte = call.argument(0) as u8;
        emit(call, call.argument(1), &[byte], byte.into())
    }),
    ("fputs", 20, |call| {
        let text = call.string(0)?;
        emit(call, call.argument(1), &text, 1)
    }),
    ("puts", 30, |call| {
        let mut text = call.string(0)?;
        text.push(b'\n');
        emit(call, STDOUT, &text, text.len() as u64)
    }),
    ("fwrite", 20, fwrite),
    ("perror", 1000, perror),
    ("fseek", 200, |call| {
        let moved = call.library.files.seek(call.argument(0), call.argument(1) as i64, call.int(2))?;
        status(call, moved)
    }),
    ("ftell", 10, |call| Ok(call.library.files.stream(call.argument(0))?.position as u64)),
    ("remove", 5000, |call| {
        let path = call.string(0)?;
        let removed = call.library.files.remove(&path);
        status(call, removed)
    }),
    ("rename", 5000, |call| {
        let from = call.string(0)?;
        let to = call.string(1)?;
        let renamed = call.library.files.rename(&from, &to);
        status(call, renamed)
    }),
];

/// The 8-byte slots of a `va_list`.
struct List<'a, 'b> {
    call: &'a mut Call<'b>,
    next: u64,
}

impl printf::Arguments for List<'_, '_> {
    fn next(&mut self) -> Outcome {
        let slot = self.next;
        self.next = slot.wrapping_add(8);
        self.call.read_word(slot)
    }

    fn string(&mut self, address: u64, most: u64) -> Result<Vec<u8>, Fault> {
        self.call.string_at(address, most)
    }
}

fn status(call: &mut Call, result: Result<(), Errno>) -> Outcome {
    result.map_or_else(|errno| call.fail(errno, FAILED), |()| Ok(0))
}

/// Writes to a file, and gives `success` or `EOF`.
fn emit(call: &mut Call, handle: u64, data: &[u8], success: u64) -> Outcome {
    let written = call.library.files.write(handle, data)?;
    written.map_or_else(|errno| call.fail(errno, FAILED), |()| Ok(success))
}

/// The text of the format at argument `index`, whose list follows it.
fn formatted(call: &mut Call, index: usize) -> Result<Vec<u8>, Fault> {
    let format = call.string(index)?;
    let next = call.argument(index + 1);
    printf::expand(&format, &mut List { call, next })
}

fn print(call: &mut Call, handle: u64, format_index: usize) -> Outcome {
    let text = formatted(call, format_index)?;
    emit(call, handle, &text, text.len() as u64)
}

fn print_into(call: &mut Call, size: u64, format_index: usize) -> Outcome {
    let mut text = formatted(call, format_index)?;
    let length = text.len() as u64;
    if size > 0 {
        text.truncate(length.min(size - 1) as usize);
        call.write_string(call.argument(0), text)?;
    }
    Ok(length)
}

fn asprintf(call: &mut Call) -> Outcome {
    let text = formatted(call, 1)?;
    let address = heap::duplicate(call, &text)?;
    call.write(call.argument(0), &address.to_le_bytes())?;
    Ok(if address == 0 { FAILED } else { text.len() as u64 })
}

fn store_scanned(call: &mut Call, scanned: &scanf::Scanned, list: u64) -> Outcome {
    for (index, value) in scanned.values.iter().enumerate() {
        let address = call.read_word(list.wrapping_add(8 * index as u64))?;
        call.write(address, value)?;
    }
    Ok(from_int(scanned.result))
}

fn scan_string(call: &mut Call) -> Outcome {
    let scanned = scanf::scan(&call.string(1)?, &call.string(0)?);
    store_scanned(call, &scanned, call.argument(2))
}

fn scan_file(call: &mut Call, handle: u64, format_index: usize) -> Outcome {
    let format = call.string(format_index)?;
    let scanned = scanf::scan(&format, call.library.files.unread(handle)?);
    let stream = call.library.files.stream(handle)?;
    stream.position += scanned.consumed;
    stream.at_end |= scanned.reached_end;
    store_scanned(call, &scanned, call.argument(format_index + 1))
}

fn open(call: &mut Call, replaced: Option<u64>) -> Outcome {
    let path = call.string(0)?;
    let mode = call.string(1)?;
    let files = &mut call.library.files;
    let opened = match replaced {
        Some(handle) => files.settled(handle).map(drop).map(|()| files.open_as(handle, &path, &mode))?,
        None => files.open(&path, &mode),
    };
    opened.or_else(|errno| call.fail(errno, 0))
}

/// Only the byte just read can be put back.
fn ungetc(call: &mut Call) -> Outcome {
    let byte = call.int(0);
    let handle = call.argument(1);
    let files = &mut call.library.files;
    if byte == -1 || files.seek(handle, -1, 1)?.is_err() {
        return Ok(FAILED);
    }
    if files.unread(handle)?.first() == Some(&(byte as u8)) {
        return Ok((byte as u8).into());
    }
    files.stream(handle)?.position += 1;
    Ok(FAILED)
}

fn fgets(call: &mut Call) -> Outcome {
    let Ok(most) = u64::try_from(i64::from(call.int(1)) - 1) else { return Ok(0) };
    let line = call.library.files.read(call.argument(2), most, Some(b'\n'))?;
    if line.is_empty() && most > 0 {
        return Ok(0);
    }
    call.write_string(call.argument(0), line).map(|()| call.argument(0))
}

fn getline(call: &mut Call) -> Outcome {
    let line = call.library.files.read(call.argument(2), u64::MAX, Some(b'\n'))?;
    let length = line.len() as u64;
    if length == 0 {
        return Ok(u64::MAX);
    }
    let buffer = call.read_word(call.argument(0))?;
    if buffer != 0 && call.read_word(call.argument(1))? > length {
        return call.write_string(buffer, line).map(|()| length);
    }
    heap::free(call, buffer)?;
    let buffer = heap::duplicate(call, &line)?;
    call.write(call.argument(0), &buffer.to_le_bytes())?;
    call.write(call.argument(1), &(length + 1).to_le_bytes())?;
    Ok(if buffer == 0 { u64::MAX } else { length })
}

fn fread(call: &mut Call) -> Outcome {
    let size = call.argument(1);
    let data = call.library.files.read(call.argument(3), size.saturating_mul(call.argument(2)), None)?;
    call.write(call.argument(0), &data)?;
    Ok(data.len() as u64 / size.max(1))
}

fn fwrite(call: &mut Call) -> Outcome {
    let count = call.argument(2);
    let data = call.read(call.argument(0), call.argument(1).saturating_mul(count))?;
    let written = call.library.files.write(call.argument(3), &data)?;
    written.map_or_else(|errno| call.fail(errno, 0), |()| Ok(if data.is_empty() { 0 } else { count }))
}

fn perror(call: &mut Call) -> Outcome {
    let mut text = if call.argument(0) == 0 { Vec::new() } else { call.string(0)? };
    if !text.is_empty() {
        text.extend_from_slice(b": ");
    }
    let errno = call.errno_address().and_then(|address| call.read_array(address))?;
    text.extend_from_slice(strings::error_text(i32::from_le_bytes(errno)).as_bytes());
    text.push(b'\n');
    emit(call, STDERR, &text, 0)
}
