//! The ways that users read SPIR-V, for the timed benchmark and for the counted one.

use std::convert::Infallible;
use std::hint::black_box;

use opcodec::schema::Schema;
use opcodec::{List, OperandVisitor, Scalar, Str, Value};
use opcodec_spirv::kinds::{Decoration, ExecutionModel};
use opcodec_spirv::{Id, Module, OpCode, OpVisitor};

/// Reads every operand's value, as the baseline's callback does.
struct Sum(u64);

/// The baseline adds up a string by its words too.
fn sum_of_words(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let last = [0, 1, 2, 3].map(|index| rest.get(index).copied().unwrap_or(0));
    words
        .iter()
        .fold(u32::from_le_bytes(last), |sum, word| sum.wrapping_add(u32::from_le_bytes(*word)))
        .into()
}

impl OperandVisitor for Sum {
    type Error = Infallible;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
        self.0 = self.0.wrapping_add(match scalar {
            Scalar::Unsigned(value) => value,
            Scalar::Signed(value) => value as u64,
            Scalar::F32(value) => value.to_bits().into(),
            Scalar::F64(value) => value.to_bits(),
            Scalar::Text(text) => sum_of_words(text.as_bytes()),
            _ => 0,
        });
        Ok(())
    }

    fn enter(&mut self, _: &'static Schema, index: usize) -> Result<(), Infallible> {
        self.scalar(Scalar::Unsigned(index as u64))
    }

    fn flags(&mut self, _: &'static Schema, bits: u64) -> Result<(), Infallible> {
        self.scalar(Scalar::Unsigned(bits))
    }
}

/// Sums every operand through `try_each`.
pub fn by_try_each(bytes: &[u8]) -> bool {
    let mut sum = Sum(0);
    let outcome = Module::new(bytes).unwrap().instructions().try_each(|op| {
        let Ok(()) = op.visit(&mut sum);
        Ok::<_, opcodec::Error>(())
    });
    black_box(sum.0);
    outcome.is_ok()
}

/// Sums every operand in a `for` loop.
pub fn by_for_loop(bytes: &[u8]) -> bool {
    let mut sum = Sum(0);
    for op in Module::new(bytes).unwrap().instructions() {
        let Ok(op) = &op else { return false };
        let Ok(()) = op.visit(&mut sum);
    }
    black_box(sum.0);
    true
}

/// Sums the ids of decorations and entry points.
struct Interface(u32);

#[opcodec::skip_others]
impl<'a> OpVisitor<'a> for Interface {
    type Output = ();

    fn visit_decorate(&mut self, target: Id, _: Decoration<'a>) {
        self.0 = self.0.wrapping_add(target.0);
    }

    fn visit_member_decorate(&mut self, structure: Id, _: u32, _: Decoration<'a>) {
        self.0 = self.0.wrapping_add(structure.0);
    }

    fn visit_entry_point(&mut self, _: ExecutionModel, function: Id, _: Str<'a>, _: List<'a, Id>) {
        self.0 = self.0.wrapping_add(function.0);
    }

    fn otherwise(&mut self, _: Option<OpCode>) {}
}

/// Reads only the decorations and the entry points.
pub fn by_selective_visitor(bytes: &[u8]) -> bool {
    let (module, mut interface) = (Module::new(bytes).unwrap(), Interface(0));
    let mut decoder = module.instructions();
    while let Some(outcome) = decoder.dispatch(&mut interface) {
        if outcome.is_err() {
            return false;
        }
    }
    black_box(interface.0);
    true
}
