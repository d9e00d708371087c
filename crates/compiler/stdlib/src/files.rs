//! The program's files, which exist only in memory, and its standard streams.

use std::collections::BTreeMap;

use streamlanes_vm::{Fault, FaultKind};

use crate::call::{Errno, too_long};

/// All files together, with their names.
const DISK_BYTES: usize = 256 << 20;
const MOST_FILES: usize = 1 << 16;
const MOST_OPEN: usize = 1024;
/// What a stream holds back before its file gets it, as in glibc.
const BUFFER_BYTES: usize = 4096;
const MOST_OUTPUT: usize = 32 << 20;

/// The values of `FILE *`: one more than the descriptor.
pub const STDIN: u64 = 1;
pub const STDOUT: u64 = 2;
pub const STDERR: u64 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    /// Reads nothing and forgets what is written.
    Nothing,
    Input,
    Output {
        is_error: bool,
    },
    File(usize),
}

pub struct Stream {
    target: Target,
    readable: bool,
    writable: bool,
    appends: bool,
    pub is_buffered: bool,
    /// The bytes before `position` that the file does not have yet.
    pending: Vec<u8>,
    pub position: usize,
    pub at_end: bool,
    pub failed: bool,
}

impl Stream {
    fn new(target: Target, mode: &[u8]) -> Self {
        let reads = mode.starts_with(b"r");
        let both = mode.contains(&b'+');
        let appends = mode.starts_with(b"a");
        Self {
            target,
            readable: reads || both,
            writable: !reads || both,
            appends,
            is_buffered: true,
            pending: Vec::new(),
            position: 0,
            at_end: false,
            failed: false,
        }
    }
}

pub struct Files {
    input: Vec<u8>,
    pub reads_input: bool,
    contents: Vec<Vec<u8>>,
    paths: BTreeMap<Vec<u8>, usize>,
    disk_used: usize,
    streams: Vec<Option<Stream>>,
    output: Vec<(bool, Vec<u8>)>,
    output_bytes: usize,
}

fn plain(mut path: &[u8]) -> &[u8] {
    while let Some(rest) = path.strip_prefix(b"./") {
        path = rest;
    }
    path
}

impl Files {
    pub fn new(input: &[u8]) -> Self {
        let output = |is_error| Some(Stream::new(Target::Output { is_error }, b"w"));
        Self {
            input: input.to_vec(),
            reads_input: false,
            contents: Vec::new(),
            paths: BTreeMap::new(),
            disk_used: 0,
            streams: vec![Some(Stream::new(Target::Input, b"r")), output(false), output(true)],
            output: Vec::new(),
            output_bytes: 0,
        }
    }

    pub fn take_output(&mut self) -> Vec<(bool, Vec<u8>)> {
        std::mem::take(&mut self.output)
    }

    pub fn add(&mut self, path: &[u8], contents: Vec<u8>) -> usize {
        self.disk_used += path.len() + contents.len();
        self.paths.insert(plain(path).to_vec(), self.contents.len());
        self.contents.push(contents);
        self.contents.len() - 1
    }

    pub fn open(&mut self, path: &[u8], mode: &[u8]) -> Result<u64, Errno> {
        let slot = self.streams.iter().position(Option::is_none).unwrap_or(self.streams.len());
        if slot == MOST_OPEN {
            return Err(Errno::TooManyFiles);
        }
        self.open_as(slot as u64 + 1, path, mode)
    }

    /// `handle` is one that is open, or the first that is not.
    pub fn open_as(&mut self, handle: u64, path: &[u8], mode: &[u8]) -> Result<u64, Errno> {
        let purpose = *mode.first().filter(|letter| b"rwa".contains(letter)).ok_or(Errno::Invalid)?;
        let target = match path {
            b"/dev/null" => Target::Nothing,
            b"/dev/stdin" => Target::Input,
            b"/dev/stdout" | b"/dev/stderr" => Target::Output { is_error: path.ends_with(b"err") },
            _ => Target::File(self.prepare(path, purpose)?),
        };
        let mut stream = Stream::new(target, mode);
        stream.is_buffered = handle > STDERR;
        if stream.appends && !stream.readable {
            stream.position = self.data(target).len();
        }
        self.streams.resize_with(self.streams.len().max(handle as usize), || None);
        self.streams[handle as usize - 1] = Some(stream);
        Ok(handle)
    }

    fn prepare(&mut self, path: &[u8], purpose: u8) -> Result<usize, Errno> {
        match self.paths.get(plain(path)) {
            Some(&file) => {
                if purpose == b'w' {
                    self.disk_used -= std::mem::take(&mut self.contents[file]).len();
                }
                Ok(file)
            }
            None if purpose == b'r' || path.is_empty() => Err(Errno::NoFile),
            None if self.contents.len() >= MOST_FILES || self.disk_used + path.len() > DISK_BYTES => {
                Err(Errno::NoSpace)
            }
            None => Ok(self.add(path, Vec::new())),
        }
    }

    /// A file that has no name.
    pub fn open_temporary(&mut self) -> Result<u64, Errno> {
        const NAME: &[u8] = b"\0";
        let handle = self.open(NAME, b"w+")?;
        self.remove(NAME).map(|()| handle)
    }

    pub fn close(&mut self, handle: u64) -> Result<(), Fault> {
        self.settled(handle)?;
        self.streams[handle as usize - 1] = None;
        Ok(())
    }

    /// Gives the file what its stream has held back. The null handle stands for all streams.
    pub fn flush(&mut self, handle: u64) -> Result<(), Fault> {
        if handle == 0 {
            let open =
                (1..).zip(&self.streams).filter_map(|(handle, stream)| stream.as_ref().map(|_| handle));
            return Vec::from_iter(open).into_iter().try_for_each(|handle| self.flush(handle));
        }
        let stream = self.stream(handle)?;
        let pending = std::mem::take(&mut stream.pending);
        let appends = stream.appends;
        let position = stream.position;
        if let (Target::File(file), false) = (stream.target, pending.is_empty()) {
            let start = if appends { self.contents[file].len() } else { position - pending.len() };
            let stored = self.store(file, start, &pending);
            let stream = self.stream(handle)?;
            stream.failed |= stored.is_err();
            stream.position = stored.unwrap_or(start);
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &[u8]) -> Result<(), Errno> {
        let file = self.paths.remove(plain(path)).ok_or(Errno::NoFile)?;
        if !self.streams.iter().flatten().any(|stream| stream.target == Target::File(file)) {
            self.disk_used -= std::mem::take(&mut self.contents[file]).len();
        }
        Ok(())
    }

    pub fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), Errno> {
        if self.disk_used + to.len() > DISK_BYTES {
            return Err(Errno::NoSpace);
        }
        let file = self.paths.remove(plain(from)).ok_or(Errno::NoFile)?;
        self.disk_used += to.len();
        self.paths.insert(plain(to).to_vec(), file);
        Ok(())
    }

    pub fn stream(&mut self, handle: u64) -> Result<&mut Stream, Fault> {
        let slot = usize::try_from(handle.wrapping_sub(1)).ok().and_then(|slot| self.streams.get_mut(slot));
        slot.and_then(Option::as_mut).ok_or_else(|| {
            let problem = if handle == 0 {
                "is null, as fopen gives for a missing file"
            } else {
                "is not an open file"
            };
            Fault::fatal(FaultKind::BadCall, format!("the FILE pointer {problem}"))
        })
    }

    /// The stream, with nothing held back.
    pub fn settled(&mut self, handle: u64) -> Result<&mut Stream, Fault> {
        if !self.stream(handle)?.pending.is_empty() {
            self.flush(handle)?;
        }
        self.stream(handle)
    }

    fn data(&self, target: Target) -> &[u8] {
        match target {
            Target::File(file) => &self.contents[file],
            Target::Input => &self.input,
            Target::Nothing | Target::Output { .. } => &[],
        }
    }

    /// What is left to read.
    pub fn unread(&mut self, handle: u64) -> Result<&[u8], Fault> {
        let stream = self.settled(handle)?;
        stream.failed |= !stream.readable;
        let target = if stream.readable { stream.target } else { Target::Nothing };
        let position = stream.position;
        self.reads_input |= target == Target::Input;
        Ok(self.data(target).get(position..).unwrap_or_default())
    }

    /// Reads up to `most` bytes, stopping after a `last` one.
    pub fn read(&mut self, handle: u64, most: u64, last: Option<u8>) -> Result<Vec<u8>, Fault> {
        let unread = self.unread(handle)?;
        let ahead = &unread[..most.min(unread.len() as u64) as usize];
        let stop = last.and_then(|last| memchr::memchr(last, ahead));
        let data = ahead[..stop.map_or(ahead.len(), |stop| stop + 1)].to_vec();
        let stream = self.stream(handle)?;
        stream.position += data.len();
        stream.at_end |= stream.readable && stop.is_none() && (data.len() as u64) < most;
        Ok(data)
    }

    pub fn write(&mut self, handle: u64, data: &[u8]) -> Result<Result<(), Errno>, Fault> {
        let disk_has_space = self.disk_used + BUFFER_BYTES <= DISK_BYTES;
        let stream = self.stream(handle)?;
        let fits = disk_has_space && stream.pending.len() + data.len() < BUFFER_BYTES;
        if fits && stream.is_buffered && stream.writable && matches!(stream.target, Target::File(_)) {
            stream.pending.extend_from_slice(data);
            stream.position += data.len();
            return Ok(Ok(()));
        }
        let &mut Stream { target, writable, appends, position, .. } = self.settled(handle)?;
        let position = if appends { self.data(target).len() } else { position };
        let written = match target {
            _ if !writable => Err(Errno::BadFile),
            Target::Nothing | Target::Input => Ok(0),
            Target::Output { is_error } => self.print(is_error, data).map(|()| Ok(0))?,
            Target::File(file) => self.store(file, position, data),
        };
        let stream = self.stream(handle)?;
        stream.failed |= written.is_err();
        Ok(written.map(|end| stream.position = end))
    }

    fn print(&mut self, is_error: bool, data: &[u8]) -> Result<(), Fault> {
        self.output_bytes += data.len();
        if self.output_bytes > MOST_OUTPUT {
            return Err(too_long("the program's output", MOST_OUTPUT as u64));
        }
        match self.output.last_mut() {
            Some((last_is_error, text)) if *last_is_error == is_error => text.extend_from_slice(data),
            _ if data.is_empty() => {}
            _ => self.output.push((is_error, data.to_vec())),
        }
        Ok(())
    }

    /// Gives the position after the data.
    fn store(&mut self, file: usize, position: usize, data: &[u8]) -> Result<usize, Errno> {
        let contents = &mut self.contents[file];
        let end = position + data.len();
        let growth = end.saturating_sub(contents.len());
        if self.disk_used + growth > DISK_BYTES {
            return Err(Errno::NoSpace);
        }
        self.disk_used += growth;
        contents.resize(contents.len() + growth, 0);
        contents[position..end].copy_from_slice(data);
        Ok(end)
    }

    /// `origin` is `SEEK_SET`, `SEEK_CUR` or `SEEK_END`.
    pub fn seek(&mut self, handle: u64, offset: i64, origin: i32) -> Result<Result<(), Errno>, Fault> {
        let &mut Stream { target, position, .. } = self.settled(handle)?;
        let start = match origin {
            _ if matches!(target, Target::Output { .. }) => return Ok(Err(Errno::NoSeek)),
            0 => 0,
            1 => position,
            2 => self.data(target).len(),
            _ => return Ok(Err(Errno::Invalid)),
        };
        let position =
            usize::try_from(offset.saturating_add(start as i64)).ok().filter(|&to| to <= DISK_BYTES);
        let stream = self.stream(handle)?;
        Ok(position
            .ok_or(Errno::Invalid)
            .map(|position| (stream.position, stream.at_end) = (position, false)))
    }
}
