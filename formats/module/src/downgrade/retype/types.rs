//! The type that the release has for each type.

use foldhash::{HashMap, HashSet};

use crate::downgrade::{MAX_INTEGER_BITS, layout};
use crate::error::{Error, Result, refusal};
use crate::release::{Feature, Release};
use crate::walk::Walk;
use crate::{FloatKind, Module, Type, TypeId, Types};

/// With typed pointers an opaque one becomes `i8*`. In 3.0 a vector of pointers becomes one of integers.
pub(super) struct TypeMap {
    /// The types as they were. The module's own keep their ids, but named structs are redefined.
    pub(super) old: Types,
    pub(super) new: Vec<TypeId>,
    non_integral: HashSet<u32>,
    /// For each type, one in it that the release lacks.
    faults: Vec<Option<TypeId>>,
    /// For each struct that got padding, where its fields are now.
    positions: HashMap<TypeId, Vec<u32>>,
}

impl TypeMap {
    pub(super) fn new(module: &mut Module, release: Release) -> Self {
        let (old, padding) = (module.types.clone(), layout::padding(module, release));
        module.types.has_typed_pointers |= release.lacks(Feature::OpaquePointers);
        let mut new: Vec<_> = old.iter().map(|(id, _)| id).collect();
        let (mut positions, mut walk) = (HashMap::default(), Walk::default());
        // A named struct keeps its id, so nothing waits for it and no cycle is left.
        let parts = |index| {
            old[TypeId::at(index)].parts().filter(|&it| !old[it].has_identity()).map(TypeId::index)
        };
        (0..new.len()).for_each(|index| walk.start(index));
        while let Some(index) = walk.next(parts) {
            let id = TypeId::at(index);
            let mut ty = old[id].map(|part| new[part.index()]);
            match &mut ty {
                Type::Pointer { pointee, .. } if module.types.has_typed_pointers => {
                    *pointee = pointee.or(Some(TypeId::I8))
                }
                Type::Vector { element, .. }
                    if release.lacks(Feature::PointerVectors)
                        && module.types.address_space(*element).is_some() =>
                {
                    *element = module.pointer_sized(*element);
                }
                Type::Struct { fields, .. } => {
                    if let Some(gaps) = padding.get(&id) {
                        positions.insert(id, pad(&mut module.types, fields, gaps));
                    }
                }
                _ => {}
            }
            match ty.has_identity() {
                true => module.types.redefine(id, ty),
                false => new[index] = module.types.add(ty),
            }
        }
        let non_integral = layout::non_integral_spaces(module);
        Self {
            faults: faults(module, release, &old, &non_integral),
            old,
            new,
            non_integral,
            positions,
        }
    }

    #[inline]
    pub(super) fn get(&self, ty: TypeId) -> Result<TypeId> {
        let Some(fault) = self.faults[ty.index()] else { return Ok(self.new[ty.index()]) };
        Err(self.refusal(fault))
    }

    #[cold]
    fn refusal(&self, fault: TypeId) -> Error {
        let shown = self.old.display(fault);
        match self.old[fault] {
            Type::Pointer { address_space, .. } if self.non_integral.contains(&address_space) => {
                refusal!("has no non-integral pointers, such as {shown}")
            }
            Type::Pointer { .. } => {
                refusal!("has one size for all pointers, and {shown} has another")
            }
            _ => refusal!("has no type {shown}"),
        }
    }

    /// Where a member of the old type `ty` is now.
    pub(super) fn position(&self, ty: TypeId, index: u32) -> u32 {
        let moved = self.positions.get(&ty).and_then(|all| all.get(index as usize));
        moved.copied().unwrap_or(index)
    }

    pub(super) fn has_padding(&self) -> bool {
        !self.positions.is_empty()
    }
}

/// Adds arrays of bytes, and gives the new position of each field.
fn pad(types: &mut Types, fields: &mut Box<[TypeId]>, gaps: &[u64]) -> Vec<u32> {
    let (mut padded, mut positions) = (Vec::new(), Vec::new());
    for (index, &gap) in gaps.iter().enumerate() {
        padded.extend((gap > 0).then(|| types.array(gap, TypeId::I8)));
        positions.push(padded.len() as u32);
        padded.extend(fields.get(index));
    }
    *fields = padded.into();
    positions
}

fn faults(
    module: &Module,
    release: Release,
    types: &Types,
    non_integral: &HashSet<u32>,
) -> Vec<Option<TypeId>> {
    let is_lacking = |ty: &Type| match *ty {
        Type::Token => release.lacks(Feature::Funclets),
        Type::X86Amx => release.lacks(Feature::X86Amx),
        Type::Target { .. } => release.lacks(Feature::TargetTypes),
        Type::Vector { scalable: true, .. } => release.lacks(Feature::ScalableVectors),
        Type::Float(FloatKind::Half) => release.lacks(Feature::Half),
        Type::Float(FloatKind::BFloat) => release.lacks(Feature::BFloat),
        Type::Integer(width) => width > MAX_INTEGER_BITS && release.lacks(Feature::WidestIntegers),
        Type::Pointer { address_space: space @ 1.., .. }
            if release.lacks(Feature::AddressSpaces) =>
        {
            module.pointer_bits(space) != module.pointer_bits(0) || non_integral.contains(&space)
        }
        _ => false,
    };
    let mut users = vec![Vec::new(); types.iter().len()];
    types.iter().for_each(|(id, ty)| ty.parts().for_each(|part| users[part.index()].push(id)));
    let mut found: Vec<_> =
        types.iter().filter(|(_, ty)| is_lacking(ty)).map(|(id, _)| (id, id)).collect();
    let mut faults = vec![None; users.len()];
    while let Some((ty, fault)) = found.pop() {
        faults[ty.index()].get_or_insert(fault);
        found.extend(users[ty.index()].drain(..).map(|user| (user, fault)));
    }
    faults
}
