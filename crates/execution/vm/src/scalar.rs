//! The inner loop of the scalar interpreter, which runs host threads.

mod bus;
mod opcode;
mod quick;

use streamlanes_ir::{BinaryOp, ExternId, Math, Type, UnaryOp, eval};

pub(crate) use bus::Bus;
pub(crate) use quick::QuickCode;

use crate::Watch;
use crate::code::Addressing;
use opcode::{Opcode, with_quick_operations};
use quick::Quick;

/// A call's registers. There are as many as a `u16` can name, so that no index needs a check.
pub(crate) type Window = [u64; 1 << 16];

#[derive(PartialEq, Eq)]
pub(crate) enum Pause {
    /// The operation needs the general interpreter.
    General,
    /// A loop is about to repeat, and its countdown or the ticks have run out.
    Repeat,
    /// The interpreter has come to a loop that is compiled, or compiled code has left it.
    Handover,
}

/// Runs from `at`, which is left at the next operation, and takes the ticks used from `ticks_left`.
#[inline(always)]
pub(crate) fn run(
    code: &QuickCode,
    registers: &mut Window,
    (bus, watch): (&mut Bus, Option<&mut Watch>),
    at: &mut usize,
    ticks_left: &mut i64,
) -> Pause {
    let Some(watch) = watch else { return interpret(code, registers, bus, |_, _, _| {}, at, ticks_left) };
    let note = |at: usize, address, bytes| {
        let (location, kind) = code.accesses[at];
        watch.note(location, kind, address, bytes);
    };
    interpret(code, registers, bus, note, at, ticks_left)
}

/// `note` is told the operation, the address and the size of each access.
#[inline(never)]
fn interpret(
    code: &QuickCode,
    registers: &mut Window,
    bus: &mut Bus,
    mut note: impl FnMut(usize, u64, u64),
    at: &mut usize,
    ticks_left: &mut i64,
) -> Pause {
    let ops = code.ops.as_slice();
    let mut next = *at;
    let mut ticks = *ticks_left;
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
                    None => break Pause::General,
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
                        if pauses || code.entrances[next - usize::from(op.flag)].get() {
                            if op.flag {
                                // Back to the test at the loop's head, which this has only copied.
                                next -= 1;
                                ticks += i64::from(ops[next].c);
                            }
                            break if pauses { Pause::Repeat } else { Pause::Handover };
                        }
                    }
                    continue;
                }
            }};
        }
        macro_rules! load {
            ($size:literal) => {{
                let address = address(op, registers);
                register!(result) = or_general!(bus.memory.load::<$size>(address));
                note(next, address, $size)
            }};
        }
        macro_rules! store {
            ($size:literal) => {{
                let address = address(op, registers);
                or_general!(bus.memory.store::<$size>(address, register!(result)));
                note(next, address, $size)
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
                        let (value, taken) = bus.draw(ExternId(op.d));
                        register!(result) = if op.flag { value } else { value & 0xffff_ffff };
                        ticks -= i64::from(op.c) + taken as i64;
                    }
                    Opcode::General => break Pause::General,
                }
            };
        }
        with_quick_operations!(dispatch);
        next += 1;
    };
    *at = next;
    *ticks_left = ticks;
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
