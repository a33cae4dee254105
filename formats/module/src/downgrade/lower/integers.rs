//! Intrinsics on integers.

use super::Lowering;
use super::intrinsics::Intrinsic;
use crate::BinaryOpcode::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use crate::Predicate::{Ne, Sgt, Slt, Ugt, Ult};
use crate::error::Result;
use crate::release::Feature;
use crate::{BinaryOpcode, Predicate, TypeId, Value};

/// The comparison by which a minimum or maximum takes its first operand.
pub(super) fn picking(name: &str) -> Option<Predicate> {
    let all = [("smax", Sgt), ("smin", Slt), ("umax", Ugt), ("umin", Ult)];
    all.into_iter().find(|it| it.0 == name).map(|it| it.1)
}

impl Lowering<'_, '_, '_> {
    pub(super) fn on_integers(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        match (name, arguments) {
            (_, &[lhs, rhs]) if let Some(predicate) = picking(name) => {
                self.pick(predicate, lhs, rhs)
            }
            ("abs", &[value, _]) => self.absolute(value),
            ("scmp" | "ucmp", &[lhs, rhs]) => {
                let tests = if name == "scmp" { [Sgt, Slt] } else { [Ugt, Ult] };
                let [above, below] = tests.map(|predicate| {
                    let holds = self.code.compare(predicate, lhs, rhs)?;
                    self.resize(holds, ty, false)
                });
                self.binary(Sub, above?, below?)
            }
            ("fshl" | "fshr", &[high, low, amount]) => {
                self.funnel(name == "fshl", high, low, amount)
            }
            // 3.0 has these for single numbers, and with no word on zero.
            ("bswap" | "ctpop" | "ctlz" | "cttz", &[value, ..]) => {
                self.each_lane(ty, &[value], |this, ty, lane| this.call_intrinsic(name, ty, lane))
            }
            ("bitreverse", &[value]) => self.reversed(value),
            (
                "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat",
                &[lhs, rhs],
            ) => self.saturating(&name[..4], lhs, rhs),
            ("smul.with.overflow", &[_, _]) if self.multiplies_in_library(ty) => self
                .each_lane_of_pair(ty, arguments, |this, members, lane| {
                    let pair = this.code.module.types.structure(&members);
                    this.checked_product(pair, lane[0], lane[1])
                }),
            (
                "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow"
                | "usub.with.overflow" | "smul.with.overflow" | "umul.with.overflow",
                &[_, _],
            ) => self.each_lane_of_pair(ty, arguments, |this, [value, flag], lane| {
                let pair = this.code.module.types.structure(&[value, flag]);
                let pair = this.call_intrinsic(name, pair, lane)?;
                Ok([this.code.member(pair, 0)?, this.code.member(pair, 1)?])
            }),
            _ => self.on_floats(intrinsic),
        }
    }

    /// Whether the release would call a library for a signed product with the result `pair`.
    pub(super) fn multiplies_in_library(&self, pair: TypeId) -> bool {
        let module = &self.code.module;
        let product = module.types[pair].members().next();
        let bits = product.and_then(|it| module.types.scalar_bits(it)).unwrap_or(0);
        self.lacks(Feature::InlineWideProducts) && bits > module.pointer_bits(0).max(32)
    }

    /// The signed product and whether it overflows, from the product of the magnitudes.
    fn checked_product(&mut self, pair: TypeId, lhs: Value, rhs: Value) -> Result<[Value; 2]> {
        let (ty, width) = (self.type_of(lhs), self.width(lhs)?);
        let magnitudes = [self.absolute(lhs)?, self.absolute(rhs)?];
        let unsigned = self.call_intrinsic("umul.with.overflow", pair, &magnitudes)?;
        let (magnitude, carries) = (self.code.member(unsigned, 0)?, self.code.member(unsigned, 1)?);

        // A negative product can be larger by one.
        let signs = self.binary(Xor, lhs, rhs)?;
        let is_negative = self.binary_with(LShr, signs, (width - 1).into())?;
        let greatest = self.code.module.bit_range(ty, 0..width - 1);
        let limit = self.binary(Add, greatest, is_negative)?;
        let is_beyond = self.code.compare(Ugt, magnitude, limit)?;
        Ok([self.binary(Mul, lhs, rhs)?, self.binary(Or, carries, is_beyond)?])
    }

    fn absolute(&mut self, value: Value) -> Result<Value> {
        let zero = self.integer(self.type_of(value), 0);
        let negated = self.binary(Sub, zero, value)?;
        self.pick(Sgt, value, negated)
    }

    /// A shift by the whole width is undefined, so the other half is shifted in two steps.
    fn funnel(&mut self, is_left: bool, high: Value, low: Value, amount: Value) -> Result<Value> {
        let (ty, width) = (self.type_of(high), i64::from(self.width(high)?));
        let (kept, toward, other, back) =
            if is_left { (high, Shl, low, LShr) } else { (low, LShr, high, Shl) };
        let known =
            self.code.module.constants.as_integer(amount).map(|it| (it % width as u64) as i64);
        let (kept, other) = match known {
            _ if width == 1 || known == Some(0) => return Ok(kept),
            Some(amount) => (
                self.binary_with(toward, kept, amount)?,
                self.binary_with(back, other, width - amount)?,
            ),
            None => {
                let (amount, last) =
                    (self.binary_with(URem, amount, width)?, self.integer(ty, width - 1));
                let (rest, other) =
                    (self.binary(Sub, last, amount)?, self.binary_with(back, other, 1)?);
                (self.binary(toward, kept, amount)?, self.binary(back, other, rest)?)
            }
        };
        self.binary(Or, kept, other)
    }

    /// Swaps neighbouring bits, then pairs, and so on, in an integer whose width is a power of two.
    fn reversed(&mut self, value: Value) -> Result<Value> {
        let (ty, width) = (self.type_of(value), self.width(value)?);
        let rounded = width.next_power_of_two();
        let wide = self.code.module.types.integer(rounded);
        let wide = self.code.module.types.shaped_like(ty, wide);
        let mut value = self.resize(value, wide, false)?;
        for step in (0..rounded.ilog2()).map(|power| 1u32 << power) {
            let word = |word: u32| {
                (0..64).filter(|bit| (word * 64 + bit) & step == 0).map(|bit| 1u64 << bit).sum()
            };
            let mask = self.code.module.number(wide, (0..rounded.div_ceil(64)).map(word));
            let (low, high) =
                (self.binary(And, value, mask)?, self.binary_with(LShr, value, step.into())?);
            let (raised, lowered) =
                (self.binary_with(Shl, low, step.into())?, self.binary(And, high, mask)?);
            value = self.binary(Or, raised, lowered)?;
        }
        if rounded > width {
            value = self.binary_with(LShr, value, (rounded - width).into())?;
        }
        self.resize(value, ty, false)
    }

    /// `operation` is `sadd`, `uadd`, `ssub`, `usub`, `sshl` or `ushl`.
    pub(super) fn saturating(&mut self, operation: &str, lhs: Value, rhs: Value) -> Result<Value> {
        let (ty, width) = (self.type_of(lhs), self.width(lhs)?);
        let is_signed = operation.starts_with('s');
        let opcode: BinaryOpcode = match &operation[1..] {
            "add" => Add,
            "sub" => Sub,
            _ => Shl,
        };
        let wrapped = self.binary(opcode, lhs, rhs)?;
        let overflows = match (opcode, is_signed) {
            (Shl, _) => {
                let undone = self.binary(if is_signed { AShr } else { LShr }, wrapped, rhs)?;
                self.code.compare(Ne, undone, lhs)?
            }
            (Add, false) => self.code.compare(Ult, wrapped, lhs)?,
            (_, false) => self.code.compare(Ult, lhs, rhs)?,
            (_, true) => {
                let should_fall = if opcode == Add { Slt } else { Sgt };
                let should_fall = self.compare_with(should_fall, rhs, 0)?;
                let fell = self.code.compare(Slt, wrapped, lhs)?;
                self.binary(Xor, should_fall, fell)?
            }
        };
        let bound = if is_signed {
            let sign = self.binary_with(AShr, lhs, (width - 1).into())?;
            let greatest = self.code.module.bit_range(ty, 0..width - 1);
            self.binary(Xor, sign, greatest)?
        } else {
            self.integer(ty, if opcode == Sub { 0 } else { -1 })
        };
        self.code.select(overflows, bound, wrapped)
    }
}
