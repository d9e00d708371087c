//! One call of a C function: its arguments, and its checked view of memory.

use streamlanes_vm::{Access, Accessor, Fault, FaultKind, Memory, Space};

use crate::CLibrary;

pub type Outcome = Result<u64, Fault>;
/// The name, the nanoseconds that a short call takes, and the code.
pub type Function = (&'static str, u64, fn(&mut Call) -> Outcome);

/// -1 as an `int`, which is also `EOF`.
pub const FAILED: u64 = u32::MAX as u64;
/// The most that one function reads into a single string or block.
pub const LONGEST_TEXT: u64 = 256 << 20;
const BYTES_PER_NANOSECOND: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errno {
    NoFile = 2,
    BadFile = 9,
    NoMemory = 12,
    NoDevice = 19,
    Invalid = 22,
    TooManyFiles = 24,
    NoSpace = 28,
    NoSeek = 29,
    Range = 34,
}

pub fn from_int(value: i32) -> u64 {
    u64::from(value as u32)
}

pub fn too_long(what: &str, limit: u64) -> Fault {
    Fault::fatal(FaultKind::MemoryLimit, format!("{what} is over the limit of {} MiB", limit >> 20))
}

pub struct Call<'a> {
    pub library: &'a mut CLibrary,
    pub memory: &'a mut Memory,
    pub silent_fault: Option<Fault>,
    arguments: &'a [u64],
    bytes_touched: u64,
}

impl<'a> Call<'a> {
    pub fn new(library: &'a mut CLibrary, arguments: &'a [u64], memory: &'a mut Memory) -> Self {
        Self { library, memory, silent_fault: None, arguments, bytes_touched: 0 }
    }

    pub fn nanoseconds_in_memory(&self) -> u64 {
        self.bytes_touched / BYTES_PER_NANOSECOND
    }

    /// A program may declare a function itself, with too few parameters; those read as zero.
    pub fn argument(&self, index: usize) -> u64 {
        self.arguments.get(index).copied().unwrap_or(0)
    }

    pub fn int(&self, index: usize) -> i32 {
        self.argument(index) as i32
    }

    /// The string that an argument points to.
    pub fn string(&mut self, index: usize) -> Result<Vec<u8>, Fault> {
        self.string_at(self.argument(index), u64::MAX)
    }

    pub fn string_at(&mut self, address: u64, most: u64) -> Result<Vec<u8>, Fault> {
        self.read_until(address, most, |byte| byte == 0)
    }

    /// Up to `most` bytes, as far as the first one that `stops`, which is left out.
    pub fn read_until(
        &mut self,
        address: u64,
        most: u64,
        stops: impl Fn(u8) -> bool,
    ) -> Result<Vec<u8>, Fault> {
        let mut text = Vec::new();
        while (text.len() as u64) < most {
            let done = text.len() as u64;
            if done >= LONGEST_TEXT {
                return Err(too_long("a string", LONGEST_TEXT));
            }
            // Reading ahead stays inside the allocation, so that only a real overrun is reported.
            let at = address.wrapping_add(done);
            let remaining = self.memory.find(at).map_or(0, |region| region.base + region.bytes - at);
            let bytes = remaining.clamp(1, done.max(64)).min(most - done);
            self.check(at, 1, false)?;
            text.resize((done + bytes) as usize, 0);
            let read = self.memory.read(at, &mut text[done as usize..]);
            self.tolerate(read)?;
            if let Some(end) = text[done as usize..].iter().position(|&byte| stops(byte)) {
                text.truncate(done as usize + end);
                break;
            }
        }
        self.watch(address, most.min(text.len() as u64 + 1), false);
        self.bytes_touched += text.len() as u64;
        Ok(text)
    }

    pub fn read(&mut self, address: u64, bytes: u64) -> Result<Vec<u8>, Fault> {
        self.check(address, bytes, false)?;
        if bytes > LONGEST_TEXT {
            return Err(too_long("a block of data", LONGEST_TEXT));
        }
        let mut data = vec![0; bytes as usize];
        let read = self.memory.read(address, &mut data);
        self.tolerate(read).map(|()| data)
    }

    pub fn read_array<const BYTES: usize>(&mut self, address: u64) -> Result<[u8; BYTES], Fault> {
        self.check(address, BYTES as u64, false)?;
        let mut data = [0; BYTES];
        let read = self.memory.read(address, &mut data);
        self.tolerate(read).map(|()| data)
    }

    pub fn read_word(&mut self, address: u64) -> Outcome {
        self.read_array(address).map(u64::from_le_bytes)
    }

    pub fn write(&mut self, address: u64, data: &[u8]) -> Result<(), Fault> {
        self.check(address, data.len() as u64, true)?;
        let written = self.memory.write(address, data);
        self.tolerate(written)
    }

    pub fn write_string(&mut self, address: u64, mut text: Vec<u8>) -> Result<(), Fault> {
        text.push(0);
        self.write(address, &text)
    }

    pub fn clear(&mut self, address: u64, bytes: u64) -> Result<(), Fault> {
        self.check(address, bytes, true)?;
        let filled = self.memory.fill(address, 0, bytes);
        self.tolerate(filled)
    }

    /// The address of a string that stays valid for the rest of the run.
    pub fn lend_string(&mut self, text: &[u8]) -> Outcome {
        if let Some(&address) = self.library.lent_strings.get(text) {
            return Ok(address);
        }
        let address = self.allocate_own(text.len() as u64 + 1, "a string of the C library")?;
        self.write(address, text)?;
        self.library.lent_strings.insert(text.to_vec(), address);
        Ok(address)
    }

    pub fn errno_address(&mut self) -> Outcome {
        if let Some(address) = self.library.errno {
            return Ok(address);
        }
        let address = self.allocate_own(4, "`errno`")?;
        Ok(*self.library.errno.insert(address))
    }

    /// Sets `errno`, and gives `result`.
    pub fn fail(&mut self, errno: Errno, result: u64) -> Outcome {
        let address = self.errno_address()?;
        self.write(address, &(errno as i32).to_le_bytes()).map(|()| result)
    }

    fn allocate_own(&mut self, bytes: u64, name: &str) -> Outcome {
        let address = self.memory.allocate(bytes, Space::Pageable, name);
        address.ok_or_else(|| Fault::fatal(FaultKind::MemoryLimit, "there is no memory left"))
    }

    fn watch(&mut self, address: u64, bytes: u64, write: bool) {
        self.memory.watch.iter_mut().for_each(|watch| watch.note_in_call(address, bytes, write));
    }

    fn check(&mut self, address: u64, bytes: u64, write: bool) -> Result<(), Fault> {
        if bytes == 0 {
            return Ok(());
        }
        self.watch(address, bytes, write);
        self.bytes_touched = self.bytes_touched.saturating_add(bytes);
        self.tolerate(self.memory.check(Access { by: Accessor::Host, address, bytes, write }))
    }

    /// Goes on after a fault that a real machine would not notice, keeping the first.
    pub fn tolerate(&mut self, verdict: Result<(), Fault>) -> Result<(), Fault> {
        match verdict {
            Err(fault) if !fault.fatal => {
                self.silent_fault.get_or_insert(fault);
                Ok(())
            }
            verdict => verdict,
        }
    }
}
