//! Attributes that old releases allowed where LLVM now ignores them, or reads them otherwise.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::Allowance;
use crate::error::Result;
use crate::{
    Attribute, AttributeKind, AttributesId, GlobalId, IndexMap, InstructionId, Module, Op, Slot,
    TypeId, Types,
};

fn suits(types: &Types, kind: AttributeKind, ty: TypeId) -> bool {
    use AttributeKind::*;
    match kind {
        SExt | ZExt | AllocAlign => types.holds_integers(ty) && types.lanes(ty).is_none(),
        Alignment => types.address_space(types.scalar(ty)).is_some(),
        NoAlias
        | NoCapture
        | NonNull
        | ReadNone
        | ReadOnly
        | Dereferenceable
        | Nest
        | DereferenceableOrNull
        | SwiftError
        | Preallocated
        | InAlloca
        | ByVal
        | StructRet
        | ByRef
        | ElementType
        | AllocatedPointer => types.address_space(ty).is_some(),
        NoUndef => ty != TypeId::VOID,
        _ => true,
    }
}

/// A list, and the types of the result and the arguments that it is used with.
type Use = (AttributesId, Vec<TypeId>);

fn is_kept(types: &Types, slots: &[TypeId], slot: Slot, kind: Option<AttributeKind>) -> bool {
    kind.zip(slots.get(slot.0 as usize)).is_none_or(|(kind, &ty)| suits(types, kind, ty))
}

/// A function, or a call in it.
type Owner = (GlobalId, Option<InstructionId>);

fn uses(module: &Module, id: GlobalId) -> impl Iterator<Item = (Owner, Use)> {
    let (global, ty) = (&module[id], module[id].value_type);
    let own =
        global.attributes.map(|list| ((id, None), (list, module.types[ty].parts().collect())));
    let calls = global.body().into_iter().flat_map(move |body| {
        body.instructions().filter_map(move |at| {
            let (Op::Call(call), [_, arguments @ ..]) = (body[at].op, body.operands(at)) else {
                return None;
            };
            let types = arguments.iter().flat_map(|&it| module.type_in(it, ty, body));
            Some((
                (id, Some(at)),
                (call.attributes?, [body[at].ty].into_iter().chain(types).collect()),
            ))
        })
    });
    own.into_iter().chain(calls)
}

pub(super) fn drop_unsuitable(
    module: &mut Cow<'_, Module>,
    allowance: &mut Allowance<'_>,
) -> Result {
    let (mut sound, mut faulty) = (HashSet::default(), IndexMap::<Use, Vec<Owner>>::default());
    let functions = module.globals_where(|_, it| it.function().is_some());
    for (owner, used) in functions.into_iter().flat_map(|id| uses(module, id)) {
        allowance.spend(used.1.len())?;
        if let Some(owners) = faulty.get_mut(&used) {
            owners.push(owner);
        } else if !sound.contains(&used) {
            let all = || module.attributes.iter(Some(used.0));
            allowance.spend(all().count())?;
            if all().all(|(slot, it)| is_kept(&module.types, &used.1, slot, it.kind())) {
                sound.insert(used);
            } else {
                allowance.spend(all().map(|(_, it)| text_length(it) / 64).sum())?;
                faulty.insert(used, vec![owner]);
            }
        }
    }
    for ((list, slots), owners) in faulty {
        let module = module.to_mut();
        module.dropped.add("attribute that does not suit its type", owners.len());
        let mut kept = module.attributes.to_vec(Some(list));
        kept.retain(|(slot, it)| is_kept(&module.types, &slots, *slot, it.kind()));
        let list = module.attributes.add(kept);
        owners.into_iter().for_each(|owner| set(module, owner, list));
    }
    Ok(())
}

fn text_length(attribute: &Attribute) -> usize {
    let Attribute::Text(key, value) = attribute else { return 0 };
    key.len() + value.as_ref().map_or(0, |it| it.len())
}

fn set(module: &mut Module, (function, call): Owner, list: Option<AttributesId>) {
    match call.zip(module[function].body_mut()).map(|(id, body)| &mut body[id].op) {
        Some(Op::Call(call)) => call.attributes = list,
        _ => module[function].attributes = list,
    }
}

/// Up to 10, `strictfp` on a call in a function without it meant `nobuiltin`.
pub(super) fn replace_lone_strictfp(
    module: &mut Cow<'_, Module>,
    allowance: &mut Allowance<'_>,
) -> Result {
    const STRICT: Attribute = Attribute::Flag(AttributeKind::StrictFp);
    let all = &module.attributes;
    let groups = Vec::from_iter(all.groups.iter().map(|(_, it)| it.contains(&STRICT)));
    if !groups.contains(&true) {
        return Ok(());
    }
    let lists =
        Vec::from_iter(all.lists.iter().map(|it| it.iter().any(|&group| groups[group as usize])));
    let is_constrained = |callee| {
        module.intrinsic(callee).is_some_and(|it| it.starts_with("experimental.constrained."))
    };
    let functions =
        module.globals_where(|_, it| it.attributes.is_none_or(|list| !lists[list.index()]));
    let lone =
        functions.into_iter().flat_map(|id| uses(module, id)).filter(|((id, call), (list, _))| {
            let callee = call.zip(module[*id].body()).map(|(call, body)| body.operands(call)[0]);
            lists[list.index()] && !callee.is_some_and(is_constrained)
        });
    let mut replaced = HashMap::default();
    for (owner, list) in Vec::from_iter(lone.map(|(owner, (list, _))| (owner, list))) {
        let module = module.to_mut();
        if let Entry::Vacant(entry) = replaced.entry(list) {
            let mut new = module.attributes.to_vec(Some(list));
            allowance.spend(new.iter().map(|(_, it)| 1 + text_length(it) / 64).sum())?;
            for (_, attribute) in new.iter_mut().filter(|(_, it)| *it == STRICT) {
                *attribute = Attribute::Flag(AttributeKind::NoBuiltin);
            }
            entry.insert(module.attributes.add(new));
        }
        set(module, owner, replaced[&list]);
    }
    Ok(())
}
