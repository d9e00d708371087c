//! The code of an access in which each lane has its own index. One check of the least and the greatest
//! serves a whole strip.

use streamlanes_ir::{Atomic, BinaryOp, Type};
use wasm_encoder::ValType::{I32, I64, V128};

use super::assembler::{Instruction, Label, Local, POINTER, STATE, Shorthand, at};
use super::lanes::lane_mask;
use super::passes::{SegmentCode, Strip};
use super::plan::{Access, Id};
use super::regions::Region;
use super::scalars::{bits_type, load, reinterpret, store};
use super::server::Request;
use super::state::{INDICES, RUNNING};
use crate::code::{Addressing, Kind, ZERO};
use crate::device::WARP;
use crate::memory::PAGE;

/// The lanes in one trip of the loop over a whole strip.
const UNROLLED: usize = 8;

/// A strip's offsets in a region are `origin + index * scale`, in 32 bits.
#[derive(Clone, Copy)]
struct Offsets {
    /// The real address of the indices. Lanes that do not run have that of one that does.
    indices: Local,
    scale: u32,
    origin: Local,
}

/// How an offset becomes a real address.
#[derive(Clone, Copy)]
enum Mapping {
    /// All lie together. Offsets count from the least, which is at this real address.
    Flat(Local),
    Each((Region, Local), Label),
}

impl SegmentCode<'_, '_> {
    pub fn write_by_lanes(&mut self, id: Id, access: &Access) {
        let [base, index] = [0, 1].map(|at| self.plan.values[id].inputs[at]);
        let (region, site) = self.place(id, access);
        let mask = self.strip().mask;
        let size = usize::from(access.addressing.size);
        let assembler = &mut self.function.assembler;
        let scope = assembler.scope();
        // The lanes that have yet to be done.
        assembler.code().local_get(mask);
        let left = assembler.keep(I32);
        let done = assembler.block();
        let slow = assembler.block();

        let mut addressing = access.addressing;
        let indices = if self.plan.values[index].ty.size() == 8 {
            addressing = Addressing { scale: 1, ..Addressing::plain(addressing.size) };
            let indices = self.narrow_addresses(index, region, size, slow);
            self.code().i64_const(0);
            indices
        } else {
            let indices = self.fill_idle_lanes(index);
            self.get(base, Type::I64);
            self.code().i64_const(addressing.offset as i64).i64_add();
            self.push_start(region);
            self.code().i64_sub();
            indices
        };
        let origin = self.function.assembler.keep(I64);
        let [least, greatest] = self.extremes(indices, addressing.signed).map(|index| {
            let mut code = self.code();
            code.local_get(origin).local_get(index);
            if addressing.signed {
                code.i64_extend_i32_s()
            } else {
                code.i64_extend_i32_u()
            };
            code.i64_const(addressing.scale.into()).i64_mul().i64_add();
            let offset = self.function.assembler.keep(I64);
            self.check_bounds(region, offset, [size; 2], slow);
            self.code().local_get(offset).i32_wrap_i64();
            self.function.assembler.keep(I32)
        });
        self.code().local_get(origin).i32_wrap_i64();
        let offsets = Offsets { indices, scale: addressing.scale, origin: self.function.assembler.keep(I32) };
        let root = self.load_root(region);
        if let Region::Viewed(view) = region {
            self.note_reach(view, [least, greatest]);
            if self.function.target.watches {
                self.watch_lanes((view, site), offsets, [least, greatest], size);
            }
            self.code().local_get(least).local_get(greatest).i32_xor().i32_const(PAGE as i32).i32_ge_u();
            self.function.assembler.when();
            self.move_lanes(id, access, offsets, Mapping::Each((region, root), slow), left);
            self.function.assembler.jump(done);
            self.function.assembler.end();
        }
        if let Region::Local = region {
            self.move_lanes(id, access, offsets, Mapping::Each((region, root), slow), left);
        } else {
            self.push_real((region, root), least, slow);
            let real = self.function.assembler.keep(POINTER);
            self.code().local_get(offsets.origin).local_get(least).i32_sub().local_set(offsets.origin);
            self.move_lanes(id, access, offsets, Mapping::Flat(real), left);
        }
        self.function.assembler.jump(done);
        self.function.assembler.end();
        self.ask_for_lanes(site, base, left);
        self.function.assembler.end();
        self.function.assembler.release(scope);
    }

    /// Gives each lane the value of another in its warp, or 0 if that is not running.
    pub fn write_shuffle(&mut self, id: Id) {
        let value = &self.plan.values[id];
        let strip = self.strip();
        let width = self.function.layout.strip;
        let [values, sources, results] =
            [value.inputs[0], value.inputs[1], id].map(|id| self.row(id).expect("it is kept"));
        let size = value.ty.size() as usize;
        let assembler = &mut self.function.assembler;
        let ty = bits_type(size == 8);
        let scope = assembler.scope();
        assembler.code().local_get(strip.lane).i32_const(WARP.ilog2() as i32).i32_shr_u();
        let warp = assembler.keep(I32);
        assembler.code().local_get(STATE).advance(warp, WARP * size);
        let start = assembler.keep(POINTER);
        let source = assembler.local(I32);
        assembler.code().local_get(STATE).advance(warp, 4).i32_load(at(RUNNING));
        let running = assembler.keep(I32);
        assembler.code().local_get(running).i32_const(-1).i32_eq();
        assembler.when();
        for is_full in [true, false] {
            let mut code = assembler.code();
            for lane in 0..width {
                code.local_get(strip.places[0]).i32_load(at(sources + 4 * lane));
                code.i32_const(WARP as i32 - 1).i32_and().local_set(source);
                load(
                    code.local_get(strip.places[size / 8]).local_get(start).advance(source, size),
                    ty,
                    size as u8,
                    values,
                );
                if !is_full {
                    reinterpret(code.i32_const(0), Type::I32, ty);
                    code.local_get(running).local_get(source).i32_shr_u().i32_const(1).i32_and().select();
                }
                store(&mut code, ty, size as u8, results + size * lane);
            }
            if is_full { assembler.otherwise() } else { assembler.end() }
        }
        assembler.release(scope);
    }

    /// A table that is used at random is soon known to the watch in full.
    fn watch_lanes(
        &mut self,
        (view, site): (usize, usize),
        offsets: Offsets,
        [least, greatest]: [Local; 2],
        size: usize,
    ) {
        let mask = self.strip().mask;
        self.code().local_get(greatest).i32_const(size as i32).i32_add();
        let end = self.function.assembler.keep(I32);
        self.push_is_watched(view, [least, end]);
        self.code().i32_eqz();
        self.function.assembler.when();
        self.begin_request(Request::WatchLanes, site);
        let mut code = self.code();
        code.local_get(offsets.indices).pointer_to_i32().local_get(STATE).pointer_to_i32().i32_sub();
        code.i64_extend_i32_u().local_get(offsets.origin).i64_extend_i32_u();
        code.i64_const(i64::from(offsets.scale) << 32).i64_or().local_get(mask).i64_extend_i32_u();
        self.end_request();
        self.code().drop();
        self.function.assembler.end();
    }

    fn ask_for_lanes(&mut self, site: usize, base: Id, lanes: Local) {
        let first = self.strip().lane;
        self.begin_request(Request::AccessLanes, site);
        self.get(base, Type::I64);
        self.code().local_get(first).i64_extend_i32_u().local_get(lanes).i64_extend_i32_u();
        self.end_request();
        self.code().drop();
    }

    /// Gives the real address of the strip's 32-bit indices.
    fn fill_idle_lanes(&mut self, index: Id) -> Local {
        let strip = self.strip();
        let row = self.row(index).expect("it was spread");
        let full = self.full_mask();
        self.code().local_get(strip.places[0]).i32_const(row as i32).pointer_from_i32().pointer_add();
        let indices = self.function.assembler.keep(POINTER);
        self.code().local_get(strip.mask).i32_const(full).i32_ne();
        self.function.assembler.when();
        self.copy_running(indices);
        self.function.assembler.end();
        indices
    }

    /// Copies the indices to the state's own place for them, with the first running lane's in the idle lanes.
    fn copy_running(&mut self, indices: Local) {
        let Strip { mask, ends: [first, _], .. } = self.strip();
        let width = self.function.layout.strip;
        let assembler = &mut self.function.assembler;
        assembler.code().local_get(indices).advance(first, 4).v128_load32_splat(at(0));
        let filler = assembler.keep(V128);
        let mut code = assembler.code();
        for lane in (0..width).step_by(4) {
            code.local_get(STATE).local_get(indices).v128_load(at(4 * lane)).local_get(filler);
            lane_mask(&mut code, mask, lane, 4);
            code.v128_bitselect().v128_store(at(INDICES + 4 * lane));
        }
        code.local_get(STATE).i32_const(INDICES as i32).pointer_from_i32().pointer_add().local_set(indices);
    }

    /// Turns whole addresses into aligned 32-bit offsets in the region, and gives the real address of those.
    fn narrow_addresses(&mut self, address: Id, region: Region, size: usize, slow: Label) -> Local {
        let strip = self.strip();
        let row = self.row(address).expect("it was spread");
        let width = self.function.layout.strip;
        self.push_start(region);
        let assembler = &mut self.function.assembler;
        assembler.code().i64x2_splat();
        let start = assembler.keep(V128);
        let [low, high, offsets] = [(); 3].map(|()| assembler.local(V128));
        let mut code = assembler.code();
        code.v128_const(0);
        for lane in (0..width).step_by(4) {
            for (half, local) in [(0, low), (16, high)] {
                code.local_get(strip.places[1]).v128_load(at(row + 8 * lane + half));
                code.local_get(start).i64x2_sub().local_set(local);
            }
            code.local_get(STATE).local_get(low).local_get(high).shuffle([0, 2, 4, 6]).local_tee(offsets);
            code.v128_store(at(INDICES + 4 * lane));
            code.local_get(offsets).words([size as u32 - 1; 4]).v128_and();
            code.local_get(low).local_get(high).shuffle([1, 3, 5, 7]).v128_or();
            lane_mask(&mut code, strip.mask, lane, 4);
            code.v128_and().v128_or();
        }
        code.v128_any_true();
        assembler.jump_rarely(slow);
        assembler.code().local_get(STATE).i32_const(INDICES as i32).pointer_from_i32().pointer_add();
        let indices = assembler.keep(POINTER);
        let full = self.full_mask();
        self.code().local_get(strip.mask).i32_const(full).i32_ne();
        self.function.assembler.when();
        self.copy_running(indices);
        self.function.assembler.end();
        indices
    }

    /// The least and the greatest index.
    fn extremes(&mut self, indices: Local, signed: bool) -> [Local; 2] {
        let picks: [Instruction; 2] = match signed {
            true => [|code| code.i32x4_min_s(), |code| code.i32x4_max_s()],
            false => [|code| code.i32x4_min_u(), |code| code.i32x4_max_u()],
        };
        let width = self.function.layout.strip;
        let assembler = &mut self.function.assembler;
        let vector = assembler.local(V128);
        picks.map(|pick| {
            let mut code = assembler.code();
            code.local_get(indices).v128_load(at(0));
            (4..width).step_by(4).for_each(|lane| _ = pick(code.local_get(indices).v128_load(at(4 * lane))));
            for words in [[2, 3, 0, 1], [1, 0, 3, 2]] {
                pick(code.local_tee(vector).local_get(vector).local_get(vector).shuffle(words));
            }
            code.i32x4_extract_lane(0);
            assembler.keep(I32)
        })
    }

    /// Does the access of each lane in `left`, in order.
    fn move_lanes(&mut self, id: Id, access: &Access, offsets: Offsets, mapping: Mapping, left: Local) {
        let width = self.function.layout.strip;
        let full = self.full_mask();
        let lane = self.function.assembler.local(I32);
        let done = self.function.assembler.block();
        // A write that may stop halfway must know which lanes are left, and idle lanes may only load.
        if !access.writes() || matches!(mapping, Mapping::Flat(_)) {
            match access.writes() {
                true => self.code().local_get(left).i32_const(full).i32_eq(),
                false => self.code().local_get(left).i32_popcnt().i32_const(width as i32 / 2).i32_ge_u(),
            };
            self.function.assembler.when();
            self.code().i32_const(0).local_set(lane);
            let repeat = self.function.assembler.repeat();
            self.move_some(id, access, (offsets, mapping), lane, UNROLLED.min(width));
            self.code().increase(lane, UNROLLED.min(width)).local_get(lane).i32_const(width as i32).i32_ne();
            self.function.assembler.jump_if(repeat);
            self.function.assembler.end();
            self.function.assembler.jump(done);
            self.function.assembler.end();
        }
        let repeat = self.function.assembler.repeat();
        self.code().local_get(left).i32_ctz().local_set(lane);
        self.move_some(id, access, (offsets, mapping), lane, 1);
        self.code().local_get(left).local_get(left).i32_const(1).i32_sub().i32_and().local_tee(left);
        self.function.assembler.jump_if(repeat);
        self.function.assembler.end();
        self.function.assembler.end();
    }

    /// Does the accesses of so many lanes from the one in `first`.
    fn move_some(
        &mut self,
        id: Id,
        access: &Access,
        (offsets, mapping): (Offsets, Mapping),
        first: Local,
        count: usize,
    ) {
        let size = access.addressing.size;
        let held = usize::from(size.max(4));
        let places = self.strip().places;
        let value = self.plan.values[id].inputs.get(2).and_then(|&value| self.row(value));
        let result = self.row(id);
        let result = result.filter(|_| access.op.result != ZERO);
        let assembler = &mut self.function.assembler;
        let scope = assembler.scope();
        let [indices, place] = [(offsets.indices, 4), (places[held / 8], held)].map(|(start, size)| {
            assembler.code().local_get(start).advance(first, size);
            assembler.keep(POINTER)
        });
        let offset = assembler.local(I32);
        let real = assembler.local(POINTER);
        // The halves of a local variable lie a row apart.
        let is_local = matches!(mapping, Mapping::Each((Region::Local, _), _));
        let piece = if is_local { size.min(4) } else { size };
        let row = 4 * self.function.layout.warps * WARP;
        // Atomics on one element are summed in a register, in the lanes' order.
        let is_summed = matches!(access.op.kind, Kind::Atomic(..))
            && result.is_none()
            && self.plan.is_one_number(self.plan.values[id].inputs[1]);
        let (count, summed) = if is_summed && !is_local { (1, count) } else { (count, 1) };
        for lane in 0..count {
            let mut code = self.code();
            code.local_get(indices).i32_load(at(4 * lane)).i32_const(offsets.scale as i32).i32_mul();
            code.local_get(offsets.origin).i32_add().local_set(offset);
            match mapping {
                Mapping::Flat(start) => _ = self.code().local_get(start).advance(offset, 1),
                Mapping::Each(region, slow) => self.push_real(region, offset, slow),
            }
            if is_local {
                self.code().advance(first, 4);
            }
            self.code().local_set(real);
            for half in 0..usize::from(size / piece) {
                let element = if is_local { 4 * lane + half * row } else { 0 };
                let own = |row: usize| row + held * lane + 4 * half;
                let ty = bits_type(piece == 8);
                let kept = piece.max(4);
                if let Some(result) = result {
                    let mut code = self.code();
                    load(code.local_get(place).local_get(real), ty, piece, element);
                    store(&mut code, ty, kept, own(result));
                }
                let Some(value) = value else { continue };
                self.code().local_get(real);
                if let Kind::Atomic(operation, ty, _) = access.op.kind {
                    load(self.code().local_get(real), ty, piece, element);
                    for further in 0..summed {
                        load(self.code().local_get(place), ty, piece, own(value) + held * further);
                        self.apply(operator_of(operation), ty);
                    }
                    store(&mut self.code(), ty, piece, element);
                } else {
                    load(self.code().local_get(place), ty, kept, own(value));
                    store(&mut self.code(), ty, piece, element);
                }
            }
        }
        self.function.assembler.release(scope);
    }
}

fn operator_of(operation: Atomic) -> BinaryOp {
    match operation {
        Atomic::And => BinaryOp::And,
        Atomic::Or => BinaryOp::Or,
        Atomic::Xor => BinaryOp::Xor,
        _ => BinaryOp::Add,
    }
}
