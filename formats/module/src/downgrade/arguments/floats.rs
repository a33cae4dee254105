//! The types that carry an `fp128` or a `half` to the place where it is passed today.

use super::Abi;
use crate::downgrade::verdicts::Verdicts;
use crate::downgrade::{X86, is_for, is_from_3_0, is_opencl};
use crate::error::Result;
use crate::release::Feature;
use crate::{Builder, CallKind, CastOpcode, FloatKind, Module, Type, TypeId, Types, Value};

/// What lets `fp128` through unchanged.
const FP128: &str = "fp128";
/// The same for `half`.
const HALF: &str = "half";

pub(super) struct Floats {
    abi: Abi,
    /// For each type, whether it is or holds such a float that must be lowered or refused.
    /// Each is empty where the release passes that float as it is passed today.
    holds_fp128: Vec<bool>,
    holds_half: Vec<bool>,
}

impl Floats {
    pub(super) fn new(module: &Module, abi: Abi, verdicts: &Verdicts<'_>) -> Self {
        let types = &module.types;
        let differs_elsewhere = abi != Abi::SystemV64
            && !types.has_typed_pointers
            && verdicts.lacks(Feature::WideArgumentsOnX86);
        let minds_fp128 = is_for(module, X86)
            && !is_from_3_0(module)
            && (verdicts.lacks(Feature::Fp128InSse) || differs_elsewhere)
            && !verdicts.allows(FP128);
        // OpenCL had `half` before C did, and its code is linked with that of the release itself.
        let spreads_half = match abi {
            Abi::Arm => verdicts.lacks(Feature::HalfArgumentsOnArm),
            _ => is_for(module, X86) && verdicts.lacks(Feature::HalfArgumentsOnX86),
        };
        let minds_half = spreads_half
            && !types.has_typed_pointers
            && !verdicts.lacks(Feature::Half)
            && !verdicts.allows(HALF)
            && !is_opencl(module);
        let mut floats = Self { abi, holds_fp128: Vec::new(), holds_half: Vec::new() };
        if minds_fp128 {
            floats.holds_fp128 = types.holders(|ty| is_fp128(types, types.scalar(ty)));
        }
        if minds_half {
            floats.holds_half = types.holders(|ty| types.float_kind(ty) == Some(FloatKind::Half));
        }
        floats
    }

    pub(super) fn has_changes(&self) -> bool {
        self.holds_fp128.contains(&true) || self.holds_half.contains(&true)
    }

    /// Types that this stage has added hold none.
    pub(super) fn holds_fp128(&self, ty: TypeId) -> bool {
        self.holds_fp128.get(ty.index()) == Some(&true)
    }

    /// The type that takes the place of an argument or a result, if it needs another.
    pub(super) fn carrier(
        &self,
        types: &mut Types,
        ty: TypeId,
        result_of: Option<CallKind>,
        verdicts: &Verdicts<'_>,
    ) -> Result<Option<TypeId>> {
        // No cast can follow these calls in their block.
        let can_cast = !matches!(result_of, Some(CallKind::Invoke | CallKind::MustTail))
            && !types.has_typed_pointers;
        if self.holds_fp128(ty) {
            if can_cast && self.abi == Abi::SystemV64 && is_fp128(types, ty) {
                return Ok(Some(types.vector(2, TypeId::I64)));
            }
            return refuse_fp128(verdicts).map(|()| None);
        }
        if self.holds_half.get(ty.index()) != Some(&true) {
            return Ok(None);
        }
        let lanes = types.float_kind(ty).map(|_| types.lanes(ty).map_or(1, |(length, _)| length));
        match (self.abi, lanes.filter(|_| can_cast)) {
            // A `float` would come back on the x87's stack.
            (Abi::X86_32, _) if result_of.is_some() => {}
            (_, Some(1)) if types.lanes(ty).is_none() => return Ok(Some(TypeId::FLOAT)),
            (Abi::SystemV64, Some(2)) => return Ok(Some(TypeId::FLOAT)),
            (Abi::SystemV64 | Abi::Arm, Some(4)) => return Ok(Some(TypeId::DOUBLE)),
            (Abi::SystemV64 | Abi::Arm, Some(length @ (8 | 16 | 32))) => {
                let lane = types.integer(16);
                return Ok(Some(types.vector(length, lane)));
            }
            _ => {}
        }
        let advice = "convert all the modules that pass it for the same release";
        verdicts
            .needs_flag("way to pass this half as today's code does", HALF, advice)
            .and(Ok(None))
    }
}

fn is_fp128(types: &Types, ty: TypeId) -> bool {
    types[ty] == Type::Float(FloatKind::Fp128)
}

pub(super) fn refuse_fp128(verdicts: &Verdicts<'_>) -> Result {
    let feature = "way to pass this fp128 as today's libraries for x86 take it";
    let newer = if verdicts.lacks(Feature::Fp128InSse) { 14 } else { 21 };
    verdicts.needs_flag(feature, FP128, &format!("use a newer llc, such as that of LLVM {newer}"))
}

/// A value of the type `to` with the bits of `value`. Only a `half` and its `float` differ in size.
pub(super) fn with_low_bits(code: &mut Builder<'_>, mut value: Value, to: TypeId) -> Result<Value> {
    let (narrow, wide) = (code.module.types.integer(16), TypeId::I32);
    let is_half = |ty: TypeId| code.module.types[ty] == Type::Float(FloatKind::Half);
    let steps = match (is_half(code.type_of(value)), is_half(to)) {
        (true, _) => Some((narrow, wide)),
        (_, true) => Some((wide, narrow)),
        _ => None,
    };
    if let Some((own, other)) = steps {
        value = code.cast(CastOpcode::BitCast, value, own)?;
        value = code.resize(value, other, false)?;
    }
    code.cast(CastOpcode::BitCast, value, to)
}
