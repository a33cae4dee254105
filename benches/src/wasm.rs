//! Our side of the WebAssembly races.

use std::hint::black_box;

use opcodec::{File, KeptWidth};
use opcodec_examples::wasm::isa::{OpCode, OpVisitor};
use opcodec_examples::wasm::module::Module;
use opcodec_examples::wasm::operands::{
    Access, Depth, FunctionIndex, GlobalIndex, LocalIndex, TableIndex, TypeIndex,
};

/// How many operators a visitor has seen, and the sum of their indices, offsets and integer constants.
#[derive(Debug, Default, PartialEq)]
pub struct Totals {
    /// The operators.
    pub count: u64,
    /// It wraps.
    pub sum: u64,
}

impl Totals {
    /// Counts an operator whose operands add up to `operands`.
    #[inline(always)]
    pub fn add(&mut self, operands: u64) {
        self.count += 1;
        self.sum = self.sum.wrapping_add(operands);
    }
}

macro_rules! summing {
    ($($($method:ident)+: |$operand:ident: $ty:ty| $number:expr;)*) => {$($(
        #[inline]
        fn $method(&mut self, $operand: $ty) {
            self.add($number as u64);
        }
    )+)*};
}

impl OpVisitor<'_> for Totals {
    type Output = ();

    summing! {
        visit_br visit_br_if: |depth: Depth| depth.0;
        visit_call: |function: FunctionIndex| function.0.value;
        visit_local_get visit_local_set visit_local_tee: |local: LocalIndex| local.0;
        visit_global_get visit_global_set: |global: GlobalIndex| global.0.value;
        visit_i32_const: |constant: KeptWidth<i32>| constant.value;
        visit_i64_const: |constant: i64| constant;
        visit_i32_load visit_i32_load8_s visit_i32_load8_u visit_i32_load16_s visit_i32_load16_u
        visit_i64_load visit_i64_load8_s visit_i64_load8_u visit_i64_load16_s visit_i64_load16_u
        visit_i64_load32_s visit_i64_load32_u visit_f32_load visit_f64_load
        visit_i32_store visit_i32_store8 visit_i32_store16 visit_f32_store visit_f64_store
        visit_i64_store visit_i64_store8 visit_i64_store16 visit_i64_store32:
            |access: Access| access.offset.value;
    }

    #[inline]
    fn visit_call_indirect(&mut self, ty: TypeIndex, table: TableIndex) {
        self.add(u64::from(ty.0.value) + u64::from(table.0.value));
    }

    #[inline]
    fn otherwise(&mut self, _: OpCode) {
        self.add(0);
    }
}

/// Opens a module, and dispatches each operator.
pub fn by_visitor(file: &[u8]) -> Totals {
    let mut totals = Totals::default();
    for function in Module::from_bytes(file).unwrap().functions() {
        let mut code = function.body.instructions();
        while let Some(outcome) = code.dispatch(&mut totals) {
            outcome.unwrap();
        }
    }
    totals
}

/// Opens a module, and builds each operator as a value.
pub fn by_for_loop(file: &[u8]) {
    for function in Module::from_bytes(file).unwrap().functions() {
        for op in function.body.instructions() {
            black_box(op.as_ref().unwrap());
        }
    }
}
