//! The built-in headers, and the C library functions behind them.
//!
//! The C++ library and most small C functions are ordinary code in `include/`. What is written in
//! Rust is what needs state outside the program's memory, or would be slow to interpret. Nothing
//! here reaches the real machine: files, the environment and the output are all plain data.

mod calendar;
mod call;
mod environment;
mod files;
mod headers;
mod heap;
mod numbers;
mod printf;
mod random;
mod scanf;
mod stdio;
mod strings;

use streamlanes_vm::{Fault, Memory};

use call::{Call, Function};
pub use headers::{header, header_names, unsupported_header};
pub use printf::format;

/// The state of one program's C library.
pub struct CLibrary {
    environment: environment::Environment,
    files: files::Files,
    heap: heap::Heap,
    random: random::Generators,
    /// Where `errno` lives, once it has been used.
    errno: Option<u64>,
    /// Strings that the library owns and has shown to the program.
    lent_strings: rustc_hash::FxHashMap<Vec<u8>, u64>,
}

/// A C function that [`CLibrary::call`] can carry out.
#[derive(Clone, Copy, Debug)]
pub struct Native(&'static Function);

impl Native {
    /// Whether it may write to standard output or standard error.
    pub fn prints(self) -> bool {
        ["vprintf", "fprintf", "vfprintf", "fputc", "fputs", "puts", "fwrite", "perror"].contains(&self.0.0)
    }

    /// Whether it only gives the next random number.
    pub fn is_generator(self) -> bool {
        random::Generator::named(self.0.0).is_some()
    }

    /// Whether an estimate may leave out calls in a loop, because only values depend on them.
    pub fn is_skippable(self) -> bool {
        let readers = ["strlen", "strnlen", "strcmp", "strncmp", "memcmp", "__errno_location"];
        readers.contains(&self.0.0) || random::FUNCTIONS.iter().any(|function| function.0 == self.0.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Returned {
    /// A 32-bit result is in the low half, and a floating-point one is given as its bits.
    pub value: u64,
    /// About how long glibc takes.
    pub nanoseconds: u64,
    /// The first fault that a real machine would not have noticed, such as a small overrun.
    pub silent_fault: Option<Fault>,
}

/// The function that a header declares under this name.
pub fn resolve(name: &str) -> Option<Native> {
    let tables = [
        calendar::FUNCTIONS,
        environment::FUNCTIONS,
        heap::FUNCTIONS,
        numbers::FUNCTIONS,
        random::FUNCTIONS,
        stdio::FUNCTIONS,
        strings::FUNCTIONS,
    ];
    tables.into_iter().flatten().find(|function| function.0 == name).map(Native)
}

impl CLibrary {
    /// `environment` holds `NAME=VALUE` settings.
    pub fn new(environment: &[String], input: &str) -> Self {
        Self {
            environment: environment::Environment::new(environment),
            files: files::Files::new(input.as_bytes()),
            heap: heap::Heap::default(),
            random: random::Generators::new(),
            errno: None,
            lent_strings: Default::default(),
        }
    }

    pub fn getenv(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.environment.get(name.as_bytes())?).ok()
    }

    /// Where `errno` lives, once it has been used.
    pub fn errno(&self) -> Option<u64> {
        self.errno
    }

    pub fn reads_input(&self) -> bool {
        self.files.reads_input
    }

    /// Gives the program a file that it can open.
    pub fn add_file(&mut self, path: &str, contents: &[u8]) {
        self.files.add(path.as_bytes(), contents.to_vec());
    }

    /// What was printed since the last call, in order. `true` marks standard error.
    pub fn take_output(&mut self) -> Vec<(bool, Vec<u8>)> {
        self.files.take_output()
    }

    /// Gives a generator's next values, and the nanoseconds that each takes.
    pub fn draw(&mut self, generator: Native, values: &mut [u64]) -> u64 {
        if let Some(generator) = random::Generator::named(generator.0.0) {
            values.fill_with(|| self.random.draw(generator));
        }
        generator.0.1
    }

    /// Takes back a generator's latest values.
    pub fn put_back(&mut self, generator: Native, count: usize) {
        if let Some(generator) = random::Generator::named(generator.0.0) {
            (0..count).for_each(|_| self.random.put_back(generator));
        }
    }

    /// An `Err` is a fault that stops the program.
    #[inline]
    pub fn call(
        &mut self,
        native: Native,
        arguments: &[u64],
        memory: &mut Memory,
    ) -> Result<Returned, Fault> {
        let &(name, nanoseconds, run) = native.0;
        let mut call = Call::new(self, arguments, memory);
        let name_function = |fault: Fault| {
            let name = name.trim_start_matches("__sl_host_");
            Fault { message: format!("{}, in a call to {name}", fault.message), ..fault }
        };
        let value = run(&mut call).map_err(name_function)?;
        let nanoseconds = nanoseconds + call.nanoseconds_in_memory();
        Ok(Returned { value, nanoseconds, silent_fault: call.silent_fault.map(name_function) })
    }
}
