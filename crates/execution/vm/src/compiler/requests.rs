//! The code that asks the server for something.

use super::assembler::{SERVER, STATE, Shorthand, at};
use super::passes::{SegmentCode, Strip};
use super::plan::{Id, Value};
use super::scalars::reinterpret;
use super::server::{Request, Site};
use super::state::{FAILED, OPERANDS};
use crate::code::Op;
use streamlanes_ir::Type;

impl SegmentCode<'_, '_> {
    /// Has the server work out one number.
    pub fn evaluate(&mut self, value: &Value, op: Op) {
        let site = self.add_site(Site::new(op));
        self.begin_request(Request::Evaluate, site);
        value.inputs.iter().for_each(|&input| self.get(input, Type::I64));
        (value.inputs.len()..3).for_each(|_| self.push_lanes());
        self.end_request();
        reinterpret(&mut self.code(), Type::I64, value.ty);
    }

    pub fn interpret(&mut self, id: Id, op: Op) {
        let mut site = Site::new(op);
        let fuel = self.function.fuel;
        for (index, &input) in self.plan.values[id].inputs.iter().enumerate() {
            site.rows[index] = self.row(input);
            if site.rows[index].is_none() {
                self.code().local_get(STATE);
                self.get(input, Type::I64);
                self.code().i64_store(at(OPERANDS + 8 * index));
            }
        }
        site.result = self.rows[id];
        let site = self.add_site(site);
        self.code().local_get(fuel);
        self.begin_request(Request::Interpret, site);
        self.code().i64_const(0).i64_const(0).i64_const(0);
        self.end_request();
        self.code().i64_sub().local_set(fuel);
    }

    pub fn add_site(&mut self, site: Site) -> usize {
        self.function.sites.push(site);
        self.function.sites.len() - 1
    }

    /// Three numbers of 64 bits must follow, and then [`Self::end_request`].
    pub fn begin_request(&mut self, request: Request, site: usize) {
        self.code().local_get(SERVER).i32_const(request.encode(site));
    }

    /// Leaves the answer on the stack.
    pub fn end_request(&mut self) {
        self.code().call_server().local_get(STATE).i32_load(at(FAILED));
        self.function.assembler.jump_rarely(self.function.exit);
    }

    /// The strip's first lane and its mask as one number. Outside a strip it is 0.
    pub fn push_lanes(&mut self) {
        let Some(Strip { lane, mask, .. }) = self.strip else {
            self.code().i64_const(0);
            return;
        };
        let mut code = self.code();
        code.local_get(lane)
            .i64_extend_i32_u()
            .i64_const(32)
            .i64_shl()
            .local_get(mask)
            .i64_extend_i32_u()
            .i64_or();
    }
}
