//! `alignstack` on a parameter, which clang gives to each struct of floats for AArch64.
//!
//! Mostly it states what the calling convention does anyway, so a release without it does the same.

use super::{AARCH64, is_for};
use crate::error::Result;
use crate::release::{Feature, Release};
use crate::{Attribute, AttributeKind, AttributesId, Module, Op, Rewrite, Slot, TypeId, Types};

/// Removes each one that changes nothing.
pub(super) fn lower(module: &mut Module, release: Release) -> Result {
    let is_aapcs = is_for(module, AARCH64) && !module.is_darwin();
    if !is_aapcs || release.has(Feature::ParameterStackAlignment) {
        return Ok(());
    }
    for id in module.globals_where(|_, global| global.function().is_some()) {
        let passed: Vec<_> = module.types[module[id].value_type].parts().skip(1).collect();
        module[id].attributes = without_defaults(module, module[id].attributes, &passed);
    }
    module.rewrite(|code, id| {
        if let (Op::Call(mut call), [_, arguments @ ..]) =
            (code.body[id].op, code.body.operands(id))
        {
            let passed: Vec<_> = arguments.iter().map(|&it| code.type_of(it)).collect();
            call.attributes = without_defaults(code.module, call.attributes, &passed);
            code.body[id].op = Op::Call(call);
        }
        Ok(Rewrite::Keep)
    })
}

fn without_defaults(
    module: &mut Module,
    list: Option<AttributesId>,
    passed: &[TypeId],
) -> Option<AttributesId> {
    let is_default = |slot: Slot, attribute: &Attribute| {
        let ty = passed.get((slot.0 as usize).wrapping_sub(1));
        let default = ty.and_then(|&ty| slot_alignment(&module.types, ty));
        matches!(*attribute, Attribute::Integer(AttributeKind::StackAlignment, bytes) if Some(bytes) == default)
    };
    if !module.attributes.iter(list).any(|(slot, attribute)| is_default(slot, attribute)) {
        return list;
    }
    let mut attributes = module.attributes.to_vec(list);
    attributes.retain(|(slot, attribute)| !is_default(*slot, attribute));
    module.attributes.add(attributes)
}

/// In bytes, for an array of floats or vectors that is passed on the stack.
fn slot_alignment(types: &Types, array: TypeId) -> Option<u64> {
    let element = types[array].members().next()?;
    let lanes = types.lanes(element).map_or(1, |(length, _)| length);
    let bits = u64::from(lanes) * u64::from(types.scalar_bits(element)?);
    Some(if bits >= 128 { 16 } else { 8 })
}
