//! User objects: data of the program that graphs keep alive. A destructor runs as a host function.

use super::handles::Handles;
use super::streams::host_function_command;
use crate::call::{Call, Error, Outcome, require};
use crate::commands::{Command, Place};
use crate::machine::Machine;
use std::collections::BTreeMap;
use streamlanes_model::{Dependency, OperationId, Promise, Stream, StreamId, StreamKind};

/// `cudaUserObjectNoDestructorSync`, which has to be given, and `cudaGraphUserObjectMove`.
const NO_DESTRUCTOR_SYNC: u32 = 1;
const MOVE: u32 = 1;

entries! {
    "cudaUserObjectCreate" Setup(1_000) => |machine, call| {
        let references = count(call, 3)?;
        machine.cuda.check_flags(call.unsigned(4) == NO_DESTRUCTOR_SYNC)?;
        let destructor = host_function_command(call.word(2), call.word(1), None, &machine.executable)?;
        let handle = machine.cuda.user_objects.objects.add(UserObject { destructor, references, after: Vec::new() });
        machine.write_word(call.word(0), handle)
    },
    "cudaUserObjectRetain" Setup(500) => |machine, call| machine.cuda.user_objects.retain(call.word(0), count(call, 1)?),
    "cudaUserObjectRelease" Setup(500) => |machine, call| {
        let object = call.word(0);
        let count = count(call, 1)?;
        release_object(machine, call, object, count, None)
    },
    "cudaGraphRetainUserObject" Setup(500) => |machine, call| {
        let graph = call.word(0);
        let object = call.word(1);
        let count = count(call, 2)?;
        machine.cuda.graphs.graph(graph)?;
        machine.cuda.check_flags(call.unsigned(3) <= MOVE)?;
        machine.cuda.user_objects.retain(object, if call.unsigned(3) == MOVE { 0 } else { count })?;
        *machine.cuda.user_objects.owned.entry((graph, object)).or_default() += count;
        Ok(())
    },
    "cudaGraphReleaseUserObject" Setup(500) => |machine, call| {
        let graph = call.word(0);
        let object = call.word(1);
        let count = count(call, 2)?;
        let owned = machine.cuda.user_objects.owned.get_mut(&(graph, object)).ok_or(Error::InvalidValue)?;
        *owned = owned.checked_sub(count).ok_or(Error::InvalidValue)?;
        release_object(machine, call, object, count, None)
    },
}

pub(super) struct UserObjects {
    objects: Handles<UserObject>,
    /// How many references each graph or executable has to each object.
    owned: BTreeMap<(u64, u64), u64>,
    /// The stream of the destructors.
    stream: Option<StreamId>,
}

struct UserObject {
    destructor: Command,
    references: u64,
    /// The last launches of executables that held it.
    after: Vec<Dependency>,
}

fn count(call: &Call, index: usize) -> Outcome<u64> {
    require(call.int(index) > 0, Error::InvalidValue).map(|()| call.unsigned(index).into())
}

impl Default for UserObjects {
    fn default() -> Self {
        Self { objects: Handles::new(7), owned: BTreeMap::new(), stream: None }
    }
}

impl UserObjects {
    fn retain(&mut self, object: u64, count: u64) -> Outcome {
        self.objects.get(object).map(|object| object.references += count).map_err(|_| Error::InvalidValue)
    }

    fn owned_by(&self, owner: u64) -> Vec<(u64, u64)> {
        self.owned
            .range((owner, 0)..=(owner, u64::MAX))
            .map(|(&(_, object), &count)| (object, count))
            .collect()
    }

    /// A clone, a parent or an executable gets the references of a graph.
    pub fn share(&mut self, graph: u64, with: u64) {
        for (object, count) in self.owned_by(graph) {
            if self.retain(object, count).is_ok() {
                *self.owned.entry((with, object)).or_default() += count;
            }
        }
    }
}

/// A graph or an executable has been destroyed.
pub(super) fn release_objects(
    machine: &mut Machine,
    call: &mut Call,
    owner: u64,
    last_launch: Option<OperationId>,
) {
    for (object, count) in machine.cuda.user_objects.owned_by(owner) {
        machine.cuda.user_objects.owned.remove(&(owner, object));
        release_object(machine, call, object, count, last_launch).ok();
    }
}

fn release_object(
    machine: &mut Machine,
    call: &mut Call,
    handle: u64,
    count: u64,
    last_launch: Option<OperationId>,
) -> Outcome {
    let UserObjects { objects, stream, .. } = &mut machine.cuda.user_objects;
    let object = objects.get(handle).map_err(|_| Error::InvalidValue)?;
    object.references = object.references.checked_sub(count).ok_or(Error::InvalidValue)?;
    object.after.extend(last_launch.map(|on| Dependency { on, reason: Promise::Graph }));
    if object.references == 0 {
        let UserObject { destructor, after, .. } = objects.remove(handle)?;
        let description =
            Stream { name: "User objects".into(), device: call.device, kind: StreamKind::Graph, priority: 0 };
        let stream = *stream.get_or_insert_with(|| machine.driver.create_stream(description));
        machine.enqueue(call, Place { after, ..Place::end_of(stream) }, &destructor);
    }
    Ok(())
}
