//! The calls of Thrust, CUB, cuBLAS and cuRAND: the names under which their work is shown, and their routines.

use super::Cuda;
use super::streams::stream_of;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::machine::Machine;
use crate::recorder::Recorder;
use crate::repeats::{Key, key_of};
use crate::routines::{Product, Routine, Sorting, Task};
use std::rc::Rc;
use streamlanes_model::Library;
use streamlanes_model::workload::Dependence;
use streamlanes_vm::Executable;

entries! {
    "__sl_enter_library" Plain => enter,
    "__sl_leave_library" Plain => leave,
    "__sl_launch_product" Stream(Launch) => |machine, call| {
        // Which numbers a GPU's tensor cores take decides the count of instructions.
        machine.driver.depends_on(Dependence::Gpu);
        let words = machine.memory.read_words(call.word(0))?;
        launch(machine, call, Task::Product(Product::from_words(words).ok_or(Error::InvalidValue)?), key_of(words))
    },
    "__sl_launch_sorting" Stream(Launch) => |machine, call| {
        let words = machine.memory.read_words(call.word(0))?;
        launch(machine, call, Task::Sorting(Sorting::from_words(words).ok_or(Error::InvalidValue)?), key_of(words))
    },
}

/// The outermost library call that a thread is in.
pub(super) struct LibraryCall {
    name: Rc<str>,
    library: Library,
    /// What it allocates is the user's, as a vector's elements are, and no scratch memory.
    is_container: bool,
    depth: u32,
    range: Option<u32>,
}

impl Cuda {
    fn library_call(&self, call: &Call) -> Option<&LibraryCall> {
        self.library_calls.get(&call.key)
    }

    pub(super) fn library_call_name(&self, call: &Call) -> Option<Rc<str>> {
        self.library_call(call).map(|open| open.name.clone())
    }

    /// What to call the memory that a library allocates.
    pub(super) fn library_buffer_name(&mut self, call: &Call, executable: &Executable) -> Option<String> {
        let open = self.library_call(call)?;
        if !open.is_container {
            return Some(format!("{} scratch", open.name));
        }
        Some(crate::names::object_name(executable.program(), &call.frames).unwrap_or_else(|| "vector".into()))
    }

    /// Remembers that the call's place in the user's code is a call of a library.
    pub fn note_library(&mut self, call: &Call, recorder: &mut Recorder) {
        if let Some(library) = self.library_call(call).map(|open| open.library) {
            recorder.library_calls.insert(call.stack, library);
        }
    }
}

fn enter(machine: &mut Machine, call: &mut Call) -> Outcome {
    if let Some(open) = machine.cuda.library_calls.get_mut(&call.key) {
        open.depth += 1;
        return Ok(());
    }
    // The values of `__sl_library`.
    let (library, is_container) = match call.int(0) {
        0 => (Library::Thrust, false),
        1 => (Library::Thrust, true),
        2 => (Library::Cub, false),
        3 => (Library::Cublas, false),
        _ => (Library::Curand, false),
    };
    let name = machine.memory.read_text(call.word(1));
    let depth = machine.cuda.open_ranges.get(&call.key).map_or(0, |open| open.len() as u32);
    let range = machine.driver.start_range(call.thread, name.clone(), depth);
    let open = LibraryCall { name: name.into(), library, is_container, depth: 1, range };
    machine.cuda.library_calls.insert(call.key, open);
    Ok(())
}

fn leave(machine: &mut Machine, call: &mut Call) -> Outcome {
    let Some(open) = machine.cuda.library_calls.get_mut(&call.key) else { return Ok(()) };
    open.depth -= 1;
    if open.depth == 0
        && let Some(range) = machine.cuda.library_calls.remove(&call.key).and_then(|open| open.range)
    {
        machine.driver.end_range(call.thread, range);
    }
    Ok(())
}

fn launch(machine: &mut Machine, call: &mut Call, task: Task, key: Key) -> Outcome {
    let stream = stream_of(machine, call, call.word(1))?;
    require(machine.driver.stream(stream).device == call.device, Error::InvalidResourceHandle)?;
    let label = machine.cuda.library_call_name(call).ok_or(Error::InvalidValue)?;
    let routine =
        Routine { task, key, label, length: machine.host.take_stated_length(call, &machine.driver) };
    machine.submit(call, stream, Command::Routine(Rc::new(routine)))?;
    machine.cuda.update_managed_access(&machine.gpu, &mut machine.memory, &machine.driver);
    Ok(())
}
