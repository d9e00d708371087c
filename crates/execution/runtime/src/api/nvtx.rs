//! NVTX ranges and names.

use crate::call::Call;
use crate::machine::{MAX_OPERATIONS, Machine};
use crate::recorder::OPEN;
use streamlanes_model::NamedRange;

entries! {
    "nvtxRangePushA" Plain => |machine, call| {
        let range = start(machine, call);
        let open = machine.cuda.open_ranges.entry(call.key).or_default();
        call.value = open.len() as u64;
        open.push(range);
        Ok(())
    },
    "nvtxRangePop" Plain => |machine, call| {
        let open = machine.cuda.open_ranges.entry(call.key).or_default();
        call.value = u64::from((open.len() as u32).wrapping_sub(1));
        open.pop().into_iter().for_each(|range| end(machine, range));
        Ok(())
    },
    "nvtxRangeStartA" Plain => |machine, call| {
        call.value = start(machine, call) as u64 + 1;
        Ok(())
    },
    "nvtxRangeEnd" Plain => |machine, call| {
        end(machine, call.unsigned(0).wrapping_sub(1) as usize);
        Ok(())
    },
    "nvtxNameCudaStreamA" Plain => |machine, call| {
        let stream = machine.stream(call, call.word(0))?;
        machine.scheduler.rename_stream(stream, machine.read_text(call.word(1)));
        Ok(())
    },
}

fn start(machine: &mut Machine, call: &Call) -> usize {
    let index = machine.recorder.ranges.len();
    let depth = machine.cuda.open_ranges.get(&call.key).map_or(0, |open| open.len() as u32);
    let range = NamedRange {
        thread: call.thread,
        name: machine.read_text(call.word(0)),
        start: machine.now(),
        end: OPEN,
        depth,
    };
    if index < MAX_OPERATIONS {
        machine.recorder.ranges.push(range);
    }
    index
}

fn end(machine: &mut Machine, index: usize) {
    let now = machine.now();
    if let Some(range) = machine.recorder.ranges.get_mut(index) {
        range.end = range.end.min(now);
    }
}
