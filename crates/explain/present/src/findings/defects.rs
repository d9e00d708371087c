//! Races within a kernel and uses of unwritten memory, in words.

use streamlanes_model::{
    Allocation, KernelRace, Names, ThreadAccess, ThreadAction, UninitializedRead, capitalized,
};

const WARP: u32 = 32;

pub(super) fn kernel_race(race: &KernelRace, names: &Names) -> String {
    let [first, second] = &race.accesses;
    let in_one_block = first.block == second.block;
    let describe = |access: &ThreadAccess| {
        let block = if in_one_block { String::new() } else { format!(" of block {}", access.block) };
        let line = access.location.as_ref().map_or(String::new(), |at| format!(" (line {})", at.line));
        let verb = match access.action {
            ThreadAction::Read => "reads",
            ThreadAction::Write => "writes",
            ThreadAction::Atomic => "atomically changes",
        };
        format!("thread {}{block}{line} {verb}", access.thread)
    };
    let is_update = first.location == second.location;
    let missing = match (in_one_block, first.thread / WARP == second.thread / WARP) {
        _ if race.relies_on_lockstep => {
            "That works only while the warp keeps in step, which no GPU has promised since Volta, and `volatile` does \
             not make it so. Put __syncwarp() between the reads and the writes, or use a shuffle."
        }
        (true, _) if is_update => {
            "Nothing orders them. Use an atomic, give each thread its own element, or put \
                                   __syncthreads() between the reads and the writes."
        }
        (true, true) => {
            "The threads of a warp need not run in step: put __syncthreads() or __syncwarp() between the two."
        }
        (true, false) => "Put __syncthreads() between the two.",
        (false, _) => {
            "Blocks run in any order, and __syncthreads() does not reach across them. Use an atomic, write to \
                       another buffer, or split the kernel in two."
        }
    };
    let block = if in_one_block { format!("block {} of ", first.block) } else { String::new() };
    format!(
        "In {block}{}, {} byte {} of {}, and {} it. {missing}",
        names.operation(race.kernel).in_full,
        describe(first),
        race.offset,
        names.allocation(&race.allocation),
        describe(second)
    )
}

pub(super) fn uninitialized_read(read: &UninitializedRead, names: &Names) -> String {
    let reader = read.reader.map_or("The host".into(), |id| capitalized(&names.operation(id).in_full));
    let range = match read.allocation {
        Allocation::Stack => format!("{} bytes", read.bytes),
        _ => super::byte_range(read.offset, read.bytes),
    };
    let way = match &read.origin {
        None => "which nothing has written".into(),
        Some(origin) => {
            let lines: Vec<_> = read.copies.iter().map(|at| format!("line {}", at.line)).collect();
            let lines =
                if lines.is_empty() { String::new() } else { format!(" at {}", lines.join(" and then ")) };
            format!(
                "which were copied{lines} from a part of {} that nothing had written",
                names.allocation(origin)
            )
        }
    };
    format!(
        "{reader} uses a value from {range} of {}, {way}. Here that is zero; on a real machine it is whatever was there before.",
        names.allocation(&read.allocation)
    )
}
