//! NVTX ranges and names.

use super::streams::stream_of;
use crate::call::{Call, ReadValues};
use crate::machine::Machine;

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
        if let Some(range) = open.pop().flatten() {
            machine.driver.end_range(call.thread, range);
        }
        Ok(())
    },
    "nvtxRangeStartA" Plain => |machine, call| {
        call.value = start(machine, call).map_or(0, |range| u64::from(range) + 1);
        Ok(())
    },
    "nvtxRangeEnd" Plain => |machine, call| {
        machine.driver.end_range(call.thread, call.unsigned(0).wrapping_sub(1));
        Ok(())
    },
    "nvtxNameCudaStreamA" Plain => |machine, call| {
        let stream = stream_of(machine, call, call.word(0))?;
        machine.driver.rename_stream(stream, machine.memory.read_text(call.word(1)));
        Ok(())
    },
}

fn start(machine: &mut Machine, call: &Call) -> Option<u32> {
    let depth = machine.cuda.open_ranges.get(&call.key).map_or(0, |open| open.len() as u32);
    machine.driver.start_range(call.thread, machine.memory.read_text(call.word(0)), depth)
}
