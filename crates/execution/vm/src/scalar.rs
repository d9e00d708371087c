//! The inner loop of the scalar interpreter, which runs host threads and lone GPU threads.

mod hot;
mod opcode;
mod quick;

use streamlanes_ir::{BinaryOp, ExternId, Math, Type, UnaryOp, eval};

pub(crate) use quick::QuickCode;

use crate::Watch;
use crate::code::{Addressing, Code};
use crate::generated;
use opcode::{Opcode, with_quick_operations};
use quick::Quick;

/// The quick way to memory. It gives `None` where it is not sure, and the caller then decides.
pub(crate) trait Bus {
    fn load<const SIZE: usize>(&self, address: u64) -> Option<u64>
    where
        Self: Sized;
    fn store<const SIZE: usize>(&mut self, address: u64, value: u64) -> Option<()>
    where
        Self: Sized;

    /// The bytes around an address that lie together and are open to those two, and their first address.
    fn page(&mut self, address: u64, write: bool) -> Option<(u64, *const [u8])>;

    /// The next value of a random number generator, and the ticks that it takes.
    fn draw(&mut self, _generator: ExternId) -> Option<(u64, u64)> {
        None
    }

    /// Where a [`Watch`] is to record an access to this address, if at all.
    fn watched_address(&self, _watch: &Watch, address: u64) -> Option<u64> {
        Some(address)
    }
}

/// A call's registers. There are as many as a `u16` can name, so that no index needs a check.
pub(crate) type Window = [u64; 1 << 16];

pub(crate) enum Pause {
    /// The operation needs the general interpreter.
    General,
    /// A loop is about to repeat, and its countdown or the ticks have run out.
    Repeat,
}

/// Runs from `at`, which is left at the next operation, and takes the ticks used from `ticks_left`.
#[inline(always)]
pub(crate) fn run(
    (code, quick): (&Code, &QuickCode),
    registers: &mut Window,
    (bus, mut watch): (&mut impl Bus, Option<&mut Watch>),
    at: &mut usize,
    ticks_left: &mut i64,
) -> Pause {
    let before = *ticks_left;
    let pause = loop {
        let entrance = *at;
        if is_entrance(quick, entrance) {
            match quick.hot.enter((code, quick), registers, (bus, watch.as_deref_mut()), at, ticks_left) {
                Some(pause) => break pause,
                None if *at != entrance => continue,
                None => {}
            }
        }
        if let Some(pause) = interpret_watched(quick, registers, (bus, watch.as_deref_mut()), at, ticks_left)
        {
            break pause;
        }
    };
    if generated::POSSIBLE && matches!(pause, Pause::Repeat) {
        quick.hot.warm(*at, (before - *ticks_left) as u64);
    }
    pause
}

#[inline(always)]
fn is_entrance(code: &QuickCode, at: usize) -> bool {
    generated::POSSIBLE && code.hot.entrances[at].get()
}

#[inline(always)]
fn interpret_watched(
    code: &QuickCode,
    registers: &mut Window,
    (bus, watch): (&mut impl Bus, Option<&mut Watch>),
    at: &mut usize,
    ticks_left: &mut i64,
) -> Option<Pause> {
    let Some(watch) = watch else { return interpret(code, registers, bus, |_, _, _, _| {}, at, ticks_left) };
    let note = |bus: &_, at: usize, address, bytes| {
        if let Some(address) = Bus::watched_address(bus, watch, address) {
            let (location, kind) = code.accesses[at];
            watch.note(location, kind, address, bytes);
        }
    };
    interpret(code, registers, bus, note, at, ticks_left)
}

/// `note` is told the operation, the address and the size of each access. It stops without a pause at
/// the head of a loop that has a routine.
#[inline(never)]
fn interpret<B: Bus>(
    code: &QuickCode,
    registers: &mut Window,
    bus: &mut B,
    mut note: impl FnMut(&B, usize, u64, u64),
    at: &mut usize,
    ticks_left: &mut i64,
) -> Option<Pause> {
    let ops = code.ops.as_slice();
    let (mut next, mut ticks) = (*at, *ticks_left);
    let pause = loop {
        let op = &ops[next];
        macro_rules! register {
            ($field:ident) => {
                registers[usize::from(op.$field)]
            };
        }
        macro_rules! or_general {
            ($attempt:expr) => {
                match $attempt {
                    Some(value) => value,
                    None => break Some(Pause::General),
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr) => {{
                ticks -= i64::from(op.c);
                if $condition {
                    next = op.d as usize;
                    if op.result != 0 {
                        let counter = register!(result).wrapping_sub(1);
                        register!(result) = counter;
                        let pauses = counter as u32 == 0 || ticks < 0;
                        if pauses || is_entrance(code, next - usize::from(op.flag)) {
                            if op.flag {
                                // Back to the test at the loop's head, which this has only copied.
                                next -= 1;
                                ticks += i64::from(ops[next].c);
                            }
                            break pauses.then_some(Pause::Repeat);
                        }
                    }
                    continue;
                }
            }};
        }
        macro_rules! load {
            ($size:literal) => {{
                let address = address(op, registers);
                register!(result) = or_general!(bus.load::<$size>(address));
                note(bus, next, address, $size)
            }};
        }
        macro_rules! store {
            ($size:literal) => {{
                let address = address(op, registers);
                or_general!(bus.store::<$size>(address, register!(result)));
                note(bus, next, address, $size)
            }};
        }
        macro_rules! dispatch {
            (
                unary { $($unary:ident = ($convert:ident, $from:ident, $to:ident)),* $(,)? }
                binary { $($binary:ident = ($operator:ident, $ty:ident)),* $(,)? }
                jump { $($jump:ident = ($test:ident, $tested:ident)),* $(,)? }
                count { $($count:ident = ($bound:ident, $counted:ident)),* $(,)? }
            ) => {
                match op.opcode {
                    $(Opcode::$unary => {
                        register!(result) = eval::unary(UnaryOp::$convert, Type::$from, Type::$to, register!(a));
                    })*
                    $(Opcode::$binary => {
                        let result = eval::binary(BinaryOp::$operator, Type::$ty, register!(a), register!(b));
                        register!(result) = or_general!(result);
                    })*
                    $(Opcode::$jump => {
                        jump_if!(eval::binary(BinaryOp::$test, Type::$tested, register!(a), register!(b)) == Some(1))
                    })*
                    $(Opcode::$count => {
                        let counter = eval::wrap(Type::$counted, register!(a).wrapping_add(register!(step)));
                        register!(a) = counter;
                        jump_if!(eval::binary(BinaryOp::$bound, Type::$counted, counter, register!(b)) == Some(1))
                    })*
                    Opcode::Jump => jump_if!(true),
                    Opcode::Move => register!(result) = register!(a),
                    Opcode::Select => register!(result) = if register!(a) != 0 { register!(b) } else { register!(c) },
                    Opcode::AbsF32 => register!(result) = eval::math(Math::Abs, Type::F32, [register!(a), 0, 0]),
                    Opcode::AbsF64 => register!(result) = eval::math(Math::Abs, Type::F64, [register!(a), 0, 0]),
                    Opcode::Load1 => load!(1),
                    Opcode::Load2 => load!(2),
                    Opcode::Load4 => load!(4),
                    Opcode::Load8 => load!(8),
                    Opcode::Store1 => store!(1),
                    Opcode::Store2 => store!(2),
                    Opcode::Store4 => store!(4),
                    Opcode::Store8 => store!(8),
                    Opcode::Pure => {
                        let inputs = [register!(a), register!(b), register!(c)];
                        register!(result) = or_general!(code.pures[op.d as usize].evaluate(inputs));
                    }
                    Opcode::Draw => {
                        let (value, taken) = or_general!(bus.draw(ExternId(op.d)));
                        register!(result) = if op.flag { value } else { value & 0xffff_ffff };
                        ticks -= i64::from(op.c) + taken as i64;
                    }
                    Opcode::General => break Some(Pause::General),
                }
            };
        }
        with_quick_operations!(dispatch);
        next += 1;
    };
    (*at, *ticks_left) = (next, ticks);
    pause
}

#[inline(always)]
fn address(op: &Quick, registers: &Window) -> u64 {
    let addressing = Addressing {
        signed: op.flag,
        scale: u32::from(op.c) | u32::from(op.step) << 16,
        offset: op.d as i32 as u64,
        ..Addressing::plain(0)
    };
    addressing.address(registers[usize::from(op.a)], registers[usize::from(op.b)])
}
