//! Drops unused values, packs registers so that they stay in the cache, and finds where they are live.

use super::lower::{Draft, FIXED};
use super::{Kind, Loop, Register, Segment, ZERO};

pub(super) fn remove_unused(draft: &mut Draft) {
    let mut reads = vec![0_u32; draft.types.len()];
    for segment in &mut draft.segments {
        segment.visit_registers(|register, written| reads[*register] += u32::from(!written));
    }
    for segment in draft.segments.iter_mut().rev() {
        segment.ops.reverse();
        segment.ops.retain_mut(|op| {
            if reads[op.result] > 0 {
                return true;
            }
            let removable = matches!(op.kind, Kind::Pure(_) | Kind::Index(_) | Kind::Global(_));
            if removable {
                op.arguments.iter().for_each(|&argument| reads[argument] -= 1);
            } else if matches!(op.kind, Kind::Atomic(..)) {
                op.result = ZERO;
            }
            !removable
        });
        segment.ops.reverse();
    }
}

/// Numbers the presets first, then the registers that outlive a segment, then the temporaries,
/// which share registers. Gives the presets' values, each register's width and the first temporary.
pub(super) fn pack(draft: &mut Draft, loops: &mut [Loop]) -> (Vec<u64>, Vec<bool>, Register) {
    let mut lasting = find_lasting(draft);
    for each in loops.iter_mut() {
        each.keep_lasting(&mut lasting);
    }
    let is_wide = |register: Register| draft.types[register].size() == 8;
    let mut numbers = vec![ZERO; draft.types.len()];
    let mut presets = Vec::new();
    let mut wide = Vec::new();
    for preset in [true, false] {
        for register in (0..numbers.len()).filter(|&register| lasting[register]) {
            if preset == (register < FIXED.len() || draft.constants[register].is_some()) {
                numbers[register] = wide.len();
                wide.push(is_wide(register));
                presets.extend(preset.then(|| draft.constants[register].unwrap_or(0)));
            }
        }
    }
    draft.parameters.iter_mut().for_each(|parameter| *parameter = numbers[*parameter]);
    loops.iter_mut().for_each(|each| each.renumber(&numbers));

    let first_temporary = wide.len();
    let mut free = [Vec::new(), Vec::new()];
    let mut mentions = vec![0_u32; numbers.len()];
    for segment in &mut draft.segments {
        segment.visit_registers(|register, _| mentions[*register] += 1);
        segment.visit_registers(|register, _| {
            let old = *register;
            let pool = &mut free[usize::from(is_wide(*register))];
            if !lasting[old] && numbers[old] == ZERO {
                numbers[old] = pool.pop().unwrap_or_else(|| {
                    wide.push(is_wide(old));
                    wide.len() - 1
                });
            }
            *register = numbers[old];
            mentions[old] -= 1;
            if !lasting[old] && mentions[old] == 0 {
                pool.push(std::mem::replace(&mut numbers[old], ZERO));
            }
        });
    }
    (presets, wide, first_temporary)
}

/// For each register, whether some segment reads a value that it did not write itself.
fn find_lasting(draft: &mut Draft) -> Vec<bool> {
    let mut lasting = vec![false; draft.types.len()];
    lasting[..FIXED.len()].fill(true);
    draft.parameters.iter().for_each(|&parameter| lasting[parameter] = true);
    let mut written_in = vec![usize::MAX; lasting.len()];
    for (at, segment) in draft.segments.iter_mut().enumerate() {
        segment.visit_registers(|&mut register, written| {
            if written {
                written_in[register] = at;
            } else if written_in[register] != at {
                lasting[register] = true;
            }
        });
    }
    lasting
}

pub(super) fn find_live(segments: &mut [Segment], registers: usize) {
    let words = registers.div_ceil(64);
    let mut writes = vec![vec![0_u64; words]; segments.len()];
    for (segment, writes) in segments.iter_mut().zip(&mut writes) {
        let mut live = vec![0; words];
        segment.visit_registers(|&mut register, written| {
            let word = register / 64;
            let bit = 1 << (register % 64);
            if written {
                writes[word] |= bit;
            } else {
                live[word] |= bit & !writes[word];
            }
        });
        segment.live = live;
    }
    let successors: Vec<_> = segments.iter().enumerate().map(|(at, it)| it.exit.successors(at)).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for at in (0..segments.len()).rev() {
            for &next in &successors[at] {
                for (word, written) in writes[at].iter().enumerate() {
                    let more = segments[next].live[word] & !written & !segments[at].live[word];
                    segments[at].live[word] |= more;
                    changed |= more != 0;
                }
            }
        }
    }
}
