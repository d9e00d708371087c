//! The code of a stage: a loop over a strip's lanes, a few vectors at a time.

mod arithmetic;

use rustc_hash::FxHashMap;
use streamlanes_ir::{BinaryOp, Type};
use wasm_encoder::InstructionSink;
use wasm_encoder::ValType::{I32, V128};

use super::assembler::{Local, POINTER, STATE, Shorthand, at};
use super::passes::SegmentCode;
use super::plan::{Access, Condition, Id, Node, Route};
use super::scalars::bits_type;
use super::state::{LANE_MASKS, RUNNING};
use crate::code::Register;
use crate::device::WARP;

/// The lanes of a vector of 32-bit values.
const QUAD: usize = 4;
pub(super) fn splat(code: &mut InstructionSink, ty: Type) {
    match ty {
        Type::I32 => code.i32x4_splat(),
        Type::I64 => code.i64x2_splat(),
        Type::F32 => code.f32x4_splat(),
        Type::F64 => code.f64x2_splat(),
    };
}

pub(super) fn extract(code: &mut InstructionSink, ty: Type, lane: u8) {
    match ty {
        Type::I32 => code.i32x4_extract_lane(lane),
        Type::I64 => code.i64x2_extract_lane(lane),
        Type::F32 => code.f32x4_extract_lane(lane),
        Type::F64 => code.f64x2_extract_lane(lane),
    };
}

/// Puts on the stack a vector in whose running lanes all bits are set. `first` is its first lane in the mask.
pub(super) fn lane_mask(code: &mut InstructionSink, mask: Local, first: usize, size: usize) {
    let patterns = (1 << (16 / size)) - 1;
    code.local_get(STATE)
        .local_get(mask)
        .i32_const(first as i32 - 4)
        .i32_rotr()
        .i32_const(patterns << 4)
        .i32_and();
    code.pointer_from_i32().pointer_add().v128_load(at(LANE_MASKS[size / 8]));
}

/// The vectors that hold a value for the lanes of one trip.
type Vectors = Vec<Local>;

/// Where the lanes of a value lie in real memory.
#[derive(Clone, Copy)]
struct Place {
    address: Local,
    offset: usize,
    /// The bytes from one lane to the next, and those of each.
    step: usize,
    size: usize,
}

struct Stage<'s, 'a, 'f> {
    segment: &'s mut SegmentCode<'a, 'f>,
    /// The lanes of one trip, and the place in the strip of the first, unless one trip does all.
    lanes: usize,
    first: Option<Local>,
    /// As in [`super::passes::Strip`], for this trip.
    mask: Local,
    places: [Local; 2],
    numbers: FxHashMap<Id, Vectors>,
    /// Comparisons give all bits or none, and become 1 or 0 only where that is needed.
    truths: FxHashMap<Id, Vectors>,
    quotients: FxHashMap<(Id, Id, bool), Vectors>,
}

impl SegmentCode<'_, '_> {
    /// `conditions` come with the local that collects the warp's lanes in which they hold.
    pub fn write_stage(&mut self, ids: &[Id], commits: &[(Register, Id)], conditions: &[(Condition, Local)]) {
        let plan = self.plan;
        if ids.is_empty() && commits.is_empty() && conditions.is_empty() {
            return;
        }
        // More vectors at once keep the processor busy, until they no longer fit in its registers.
        let words: u32 = ids.iter().map(|&id| plan.values[id].ty.size() / 4).sum();
        let inputs = ids
            .iter()
            .flat_map(|&id| &plan.values[id].inputs)
            .filter(|&&id| plan.shape(id).stride().is_none());
        let is_wide = ids.iter().chain(inputs).any(|&id| plan.values[id].ty.size() == 8);
        let quads = match (words, is_wide) {
            (0..3, false) => 8,
            (0..3, true) | (3..100, false) => 4,
            (3..400, _) => 2,
            _ => 1,
        };
        let strip = self.strip();
        let width = self.function.layout.strip;
        let lanes = width.min(QUAD * quads);
        let assembler = &mut self.function.assembler;
        let scope = assembler.scope();
        let mut mask = strip.mask;
        let mut places = strip.places;
        let mut trips = None;
        if lanes < width || strip.length.is_some() {
            assembler.code().i32_const(0);
            let first = assembler.keep(I32);
            let repeat = assembler.repeat();
            let mut code = assembler.code();
            if strip.length.is_some() {
                code.local_get(STATE).local_get(strip.lane).local_get(first).i32_add();
                code.i32_const(WARP.ilog2() as i32).i32_shr_u().i32_const(4).i32_mul();
                code.pointer_from_i32().pointer_add().i32_load(at(RUNNING));
            } else {
                code.local_get(strip.mask);
            }
            code.local_get(first).i32_shr_u().i32_const((u32::MAX >> (WARP - lanes)) as i32).i32_and();
            mask = assembler.keep(I32);
            assembler.code().local_get(mask);
            assembler.when();
            places = [0, 1].map(|wide| {
                assembler.code().local_get(strip.places[wide]).advance(first, 4 << wide);
                assembler.keep(POINTER)
            });
            trips = Some((first, repeat));
        }
        let (numbers, truths, quotients) = Default::default();
        let first = trips.map(|(first, _)| first);
        Stage { segment: self, lanes, first, mask, places, numbers, truths, quotients }
            .write(ids, commits, conditions);
        let assembler = &mut self.function.assembler;
        if let Some((first, repeat)) = trips {
            assembler.end();
            let mut code = assembler.code();
            code.increase(first, lanes).local_get(first);
            match strip.length {
                Some(length) => code.local_get(length).i32_ne(),
                None => code.i32_const(width as i32).i32_ne(),
            };
            assembler.jump_if(repeat);
            assembler.end();
        }
        assembler.release(scope);
    }
}

impl Stage<'_, '_, '_> {
    fn code(&mut self) -> InstructionSink<'_> {
        self.segment.code()
    }

    fn size(&self, id: Id) -> usize {
        self.segment.plan.values[id].ty.size() as usize
    }

    /// Makes the vectors of a value of this size. `write` puts each on the stack.
    fn each(&mut self, size: usize, mut write: impl FnMut(&mut InstructionSink, usize)) -> Vectors {
        let assembler = &mut self.segment.function.assembler;
        let vector = |index| {
            write(&mut assembler.code(), index);
            assembler.keep(V128)
        };
        (0..self.lanes * size / 16).map(vector).collect()
    }

    fn write(&mut self, ids: &[Id], commits: &[(Register, Id)], conditions: &[(Condition, Local)]) {
        for &id in ids {
            let value = &self.segment.plan.values[id];
            let vectors = match value.node {
                Node::Pure(pure, ..) => self.compute(id, pure, &value.inputs),
                Node::Access(access) if access.writes() => {
                    let place = self.span(id, &access);
                    let stored = self.numbers(value.inputs[2]);
                    self.store_running(place, &stored);
                    None
                }
                Node::Access(access) => {
                    let place = self.span(id, &access);
                    Some(self.load(place))
                }
                _ => Some(self.numbers(value.inputs[0])),
            };
            self.numbers.extend(vectors.map(|vectors| (id, vectors)));
            if let Some(row) = self.segment.row(id) {
                let vectors = self.numbers(id);
                self.store(self.in_row(row, self.size(id)), &vectors);
            }
        }
        for &(condition, lanes) in conditions {
            let truths = self.truths(condition.id());
            let lane = self.segment.strip().lane;
            let first = self.first;
            self.push_bits(&truths);
            let mut code = self.code();
            [Some(lane), first].into_iter().flatten().for_each(|by| _ = code.local_get(by).i32_shl());
            code.local_get(lanes).i32_or().local_set(lanes);
        }
        let commits: Vec<_> =
            commits.iter().map(|&(register, id)| (register, id, self.numbers(id))).collect();
        for (register, id, vectors) in commits {
            let function = &*self.segment.function;
            let place = self.in_row(function.layout.rows[register].expect("it varies"), self.size(id));
            match function.divergence.protects(function.target.code, self.segment.segment, register) {
                true => self.store_running(place, &vectors),
                false => self.store(place, &vectors),
            }
        }
    }

    fn in_row(&self, row: usize, size: usize) -> Place {
        Place { address: self.places[size / 8], offset: row, step: size, size }
    }

    fn span(&mut self, id: Id, access: &Access) -> Place {
        let (Route::Span(step), Some((mut address, _))) = (access.route, self.segment.spans[id]) else {
            unreachable!("spans are located first");
        };
        if let Some(first) = self.first {
            self.code().local_get(address).advance(first, step);
            address = self.segment.function.assembler.keep(POINTER);
        }
        Place { address, offset: 0, step, size: access.addressing.size.into() }
    }

    fn load(&mut self, Place { address, offset, step, size }: Place) -> Vectors {
        let held = size.max(4);
        let lanes = 16 / held;
        self.each(held, |code, index| {
            let element = |lane: usize| at(offset + (index * lanes + lane) * step);
            match (step == size, size) {
                (true, 1) => {
                    _ = code
                        .local_get(address)
                        .v128_load32_zero(element(0))
                        .i16x8_extend_low_i8x16_u()
                        .i32x4_extend_low_i16x8_u()
                }
                (true, 2) => _ = code.local_get(address).v128_load16x4_u(element(0)),
                (true, _) => _ = code.local_get(address).v128_load(element(0)),
                (false, _) => {
                    (0..lanes).for_each(|_| _ = code.local_get(address));
                    code.v128_const(0);
                    for lane in 0..lanes {
                        let slot = (lane * held / size) as u8;
                        match size {
                            1 => code.v128_load8_lane(element(lane), slot),
                            2 => code.v128_load16_lane(element(lane), slot),
                            4 => code.v128_load32_lane(element(lane), slot),
                            _ => code.v128_load64_lane(element(lane), slot),
                        };
                    }
                }
            }
        })
    }

    fn store(&mut self, Place { address, offset, step, size }: Place, vectors: &[Local]) {
        let held = size.max(4);
        let mut code = self.code();
        let lanes = 16 / held;
        for (index, &vector) in vectors.iter().enumerate() {
            let element = |lane: usize| at(offset + (index * lanes + lane) * step);
            if step == held && size == held {
                code.local_get(address).local_get(vector).v128_store(element(0));
                continue;
            }
            for lane in 0..lanes {
                let slot = (lane * held / size) as u8;
                code.local_get(address).local_get(vector);
                match size {
                    1 => code.v128_store8_lane(element(lane), slot),
                    2 => code.v128_store16_lane(element(lane), slot),
                    4 => code.v128_store32_lane(element(lane), slot),
                    _ => code.v128_store64_lane(element(lane), slot),
                };
            }
        }
    }

    /// Leaves the elements of the other lanes as they are.
    fn store_running(&mut self, place: Place, vectors: &[Local]) {
        let mask = self.mask;
        let full = (u32::MAX >> (32 - self.lanes)) as i32;
        let held = place.size.max(4);
        self.code().local_get(mask).i32_const(full).i32_eq();
        self.segment.function.assembler.when();
        self.store(place, vectors);
        self.segment.function.assembler.otherwise();
        let scope = self.segment.function.assembler.scope();
        let old = self.load(place);
        let blended = self.each(held, |code, index| {
            lane_mask(code.local_get(vectors[index]).local_get(old[index]), mask, index * 16 / held, held);
            code.v128_bitselect();
        });
        self.store(place, &blended);
        self.segment.function.assembler.release(scope);
        self.segment.function.assembler.end();
    }

    fn numbers(&mut self, id: Id) -> Vectors {
        if let Some(vectors) = self.numbers.get(&id) {
            return vectors.clone();
        }
        let vectors = match (self.truths.get(&id).cloned(), self.segment.plan.shape(id).stride()) {
            (Some(truths), _) => self.each(4, |code, index| _ = code.local_get(truths[index]).i32x4_neg()),
            (None, Some(stride)) => self.spread(id, stride),
            (None, None) => self.load(self.in_row(self.segment.row(id).expect("it was kept"), self.size(id))),
        };
        self.numbers.insert(id, vectors.clone());
        vectors
    }

    fn spread(&mut self, id: Id, stride: i64) -> Vectors {
        let size = self.size(id);
        let ty = if stride == 0 { self.segment.plan.values[id].ty } else { bits_type(size == 8) };
        self.segment.get(id, ty);
        if let Some(first) = self.first.filter(|_| stride != 0) {
            self.code().local_get(first).i32_const(stride as i32).i32_mul();
            if size == 8 {
                self.code().i64_extend_i32_s();
            }
            self.segment.apply(BinaryOp::Add, ty);
        }
        splat(&mut self.code(), ty);
        let base = self.segment.function.assembler.keep(V128);
        if stride == 0 {
            return vec![base; self.lanes * size / 16];
        }
        self.each(size, |code, index| {
            let word = |word: usize| {
                ((((index * 16 + word * 4) / size) as i64 * stride) >> (word * 4 % size * 8)) as u32
            };
            code.local_get(base).words(std::array::from_fn(word));
            if size == 8 {
                code.i64x2_add()
            } else {
                code.i32x4_add()
            };
        })
    }

    fn truths(&mut self, id: Id) -> Vectors {
        if let Some(truths) = self.truths.get(&id) {
            return truths.clone();
        }
        let numbers = self.numbers(id);
        self.each(4, |code, index| _ = code.local_get(numbers[index]).v128_const(0).i32x4_ne())
    }

    /// Puts on the stack a bit for each lane of this trip.
    fn push_bits(&mut self, truths: &[Local]) {
        let mut code = self.code();
        code.i32_const(0);
        for (index, &truth) in truths.iter().enumerate() {
            code.local_get(truth).i32x4_bitmask().i32_const((QUAD * index) as i32).i32_shl().i32_or();
        }
    }
}
