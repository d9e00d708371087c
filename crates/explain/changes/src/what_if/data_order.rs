//! Where a workload says what its commands touch, those that share memory stay in their order after a change.

use std::collections::VecDeque;
use streamlanes_model::workload::{CommandId, Workload};
use streamlanes_model::{BufferRange, Dependency, Promise, StreamId};

/// Of each buffer's uses, so that the time stays in proportion to the commands.
const REMEMBERED: usize = 128;

struct Use {
    id: CommandId,
    stream: StreamId,
    range: BufferRange,
    writes: bool,
}

pub fn keep(workload: &mut Workload) {
    let mut uses: Vec<VecDeque<Use>> = workload.buffers.iter().map(|_| VecDeque::new()).collect();
    for (id, command) in (0..).zip(&mut workload.commands) {
        let reads = command.reads.iter().map(|&range| (range, false));
        let mut awaited_streams = vec![command.stream];
        let mut conflicts = Vec::new();
        for (range, writes) in reads.chain(command.writes.iter().map(|&range| (range, true))) {
            let earlier = &mut uses[range.buffer as usize];
            let conflicting =
                earlier.iter().filter(|other| (writes || other.writes) && overlap(range, other.range));
            conflicts.extend(conflicting.map(|other| (other.id, other.stream)));
            earlier.truncate(REMEMBERED);
            earlier.push_front(Use { id, stream: command.stream, range, writes });
        }
        // The last of each stream stands for the others.
        conflicts.sort_unstable();
        for (on, stream) in conflicts.into_iter().rev() {
            if !awaited_streams.contains(&stream) {
                awaited_streams.push(stream);
                command.after.push(Dependency { on, reason: Promise::Event });
            }
        }
    }
}

fn overlap(a: BufferRange, b: BufferRange) -> bool {
    a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes
}
