//! Vectors whose lanes are not whole bytes, such as `<8 x i1>`. Today their bits lie side by side.
//! Releases up to 6 can give each lane a byte of its own, even in a `bitcast`.

use super::Lowering;
use crate::BinaryOpcode::{LShr, Or, Shl};
use crate::downgrade::layout::is_bit_packed;
use crate::downgrade::{MAX_INTEGER_BITS, lacks};
use crate::error::{Error, Result, refusal};
use crate::release::Feature;
use crate::{Access, Alignment, CastOpcode, Dialect, Op, TypeId, Value};

impl Lowering<'_, '_, '_> {
    #[inline]
    fn spreads_masks(&self) -> bool {
        self.lacks(Feature::PackedMasks) && self.code.module.dialect >= Dialect::V5
    }

    pub(super) fn is_mask(&self, ty: TypeId) -> bool {
        self.spreads_masks() && is_bit_packed(&self.code.module.types, ty)
    }

    pub(super) fn holds_mask(&self, ty: TypeId) -> bool {
        self.spreads_masks() && self.shared.holds_masks.get(ty.index()) == Some(&true)
    }

    /// The integer that has all the bits of a vector, and where the lane at each index starts in it.
    fn packing(&mut self, ty: TypeId) -> Result<(TypeId, impl Fn(u32) -> i64 + use<>)> {
        let length = self.length(ty)?;
        let module = &mut *self.code.module;
        let width = module.types.scalar_bits(ty).unwrap_or(1);
        let bits = width.saturating_mul(length);
        lacks!(bits > MAX_INTEGER_BITS, "type i{bits}")?;
        let is_big_endian = module.layout_parts().any(|part| part == "E");
        let position = move |index| if is_big_endian { length - 1 - index } else { index };
        Ok((module.types.integer(bits), move |index| i64::from(position(index) * width)))
    }

    fn packed(&mut self, vector: Value) -> Result<Value> {
        let ty = self.type_of(vector);
        let (integer, start) = self.packing(ty)?;
        let mut bits = self.integer(integer, 0);
        for index in 0..self.length(ty)? {
            let lane = self.lane(vector, index)?;
            let lane = self.code.resize(lane, integer, false)?;
            let lane = self.binary_with(Shl, lane, start(index))?;
            bits = self.binary(Or, bits, lane)?;
        }
        Ok(bits)
    }

    fn unpacked(&mut self, value: Value, ty: TypeId) -> Result<Value> {
        let (integer, start) = self.packing(ty)?;
        let bits = self.code.cast(CastOpcode::BitCast, value, integer)?;
        let element = self.code.module.types.scalar(ty);
        self.vector_of(ty, |this, index| {
            let lane = this.binary_with(LShr, bits, start(index))?;
            this.code.resize(lane, element, false)
        })
    }

    pub(super) fn cast_mask(&mut self, mut value: Value, to: TypeId) -> Result<Value> {
        if self.is_mask(self.type_of(value)) {
            value = self.packed(value)?;
        }
        if self.is_mask(to) {
            return self.unpacked(value, to);
        }
        self.code.cast(CastOpcode::BitCast, value, to)
    }

    pub(super) fn load_mask(&mut self, ty: TypeId, access: Access, from: Value) -> Result<Value> {
        let (integer, _) = self.packing(ty)?;
        let from = self.code.pointing_to(from, integer)?;
        let bits = self.code.add(Op::Load(integer, aligned(access)), &[from])?;
        self.unpacked(bits, ty)
    }

    pub(super) fn store_mask(&mut self, access: Access, to: Value, vector: Value) -> Result<Value> {
        let bits = self.packed(vector)?;
        let to = self.code.pointing_to(to, self.type_of(bits))?;
        self.code.add(Op::Store(aligned(access)), &[to, bits])
    }
}

/// With no alignment, an access would claim that of the integer.
fn aligned(access: Access) -> Access {
    Access { alignment: Alignment(access.alignment.0.max(1)), ..access }
}

pub(super) fn nested() -> Error {
    refusal!("has no way to move an aggregate with lanes that are not whole bytes")
}
