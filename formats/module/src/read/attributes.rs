//! Attribute masks and groups, and the types that old attributes leave to a pointer.

use foldhash::HashMap;
use opcodec_bitcode::Dialect;
use opcodec_bitcode::records::{self, AttributeListRecord, AttributeMask, Nullable, Range};

use super::{Resolver, pick, unknown_record};
use crate::attributes::mask_flags;
use crate::error::{Result, ensure, invalid};
use crate::{Attribute, AttributeKind, AttributesId, Name, Slot, TypeId};

#[derive(Debug, Default)]
pub(super) struct Tables {
    /// The groups come before the types that they name, so they wait here with the file's ids.
    pub(super) groups: HashMap<u32, (Slot, Vec<Attribute>)>,
    /// Where each group is in the module, once a list has needed it.
    added_groups: HashMap<u32, u32>,
    lists: Vec<Stored>,
}

#[derive(Debug)]
enum Stored {
    Groups(Box<[u32]>),
    Added(Added),
}

/// A list of the module.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Added {
    pub(super) id: Option<AttributesId>,
    pub(super) lacks_types: bool,
}

fn lacks_type(attribute: &Attribute) -> bool {
    use AttributeKind::{ByVal, InAlloca, StructRet};
    matches!(attribute, Attribute::Flag(ByVal | StructRet | InAlloca))
}

pub(super) fn bounds(range: Range<'_>) -> [Box<[i64]>; 2] {
    match range {
        Range::Narrow { lower, upper } => [[lower].into(), [upper].into()],
        Range::Wide { lower, upper, .. } => [lower, upper].map(|words| words.iter().collect()),
    }
}

pub(super) fn stored_attribute(stored: records::Attribute<'_>) -> Attribute {
    use records::Attribute as R;
    match stored {
        R::Flag(kind) | R::WithoutType(kind) => Attribute::Flag(kind),
        R::Integer(kind, value) => Attribute::Integer(kind, value),
        R::Key(key) => Attribute::Text(Name::of(key), None),
        R::KeyValue(key, value) => Attribute::Text(Name::of(key), Some(Name::of(value))),
        R::Type(kind, ty) => Attribute::Type(kind, TypeId::at(ty.0.min(u32::MAX - 1) as usize)),
        R::Range { kind, width, range } => {
            Attribute::Ranges { kind, width, bounds: [bounds(range)].into() }
        }
        R::Ranges { kind, width, ranges, .. } => {
            Attribute::Ranges { kind, width, bounds: ranges.iter().map(bounds).collect() }
        }
    }
}

fn unmask(mut mask: AttributeMask) -> Result<Vec<Attribute>> {
    use AttributeKind::{Alignment, StackAlignment};
    let alignment = mask.alignment;
    ensure!(alignment.count_ones() <= 1, "an alignment of {alignment} is no power of two");
    let flags = mask_flags(&mut mask.flags).filter(|it| *it.0).map(|it| Attribute::Flag(it.1));
    let numbers = [(Alignment, alignment.into()), (StackAlignment, 1 << mask.stack_alignment >> 1)];
    let numbers = numbers.into_iter().filter(|&(_, bytes)| bytes != 0);
    Ok(flags.chain(numbers.map(|(kind, bytes)| Attribute::Integer(kind, bytes))).collect())
}

impl Resolver<'_> {
    pub(super) fn attribute_list(&mut self, record: &AttributeListRecord<'_>) -> Result {
        use AttributeKind::{NoReturn, NoUnwind, ReadNone, ReadOnly};
        let stored = match record {
            AttributeListRecord::Groups { groups } => Stored::Groups(groups.iter().collect()),
            AttributeListRecord::Masks { entries } => {
                let mut list = Vec::new();
                for entry in entries {
                    list.extend(unmask(entry.mask)?.into_iter().map(|it| (entry.slot, it)));
                }
                // Before 2.4, a function shared its slot with its result.
                for (slot, attribute) in &mut list {
                    let is_of_function =
                        matches!(attribute.kind(), Some(NoReturn | NoUnwind | ReadNone | ReadOnly));
                    if *slot == Slot::RETURN
                        && is_of_function
                        && self.module.dialect < Dialect::V3_0
                    {
                        *slot = Slot::FUNCTION;
                    }
                }
                let lacks_types = list.iter().any(|(_, attribute)| lacks_type(attribute));
                Stored::Added(Added { id: self.module.attributes.add(list), lacks_types })
            }
            _ => return Err(unknown_record()),
        };
        self.attributes.lists.push(stored);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn attributes(&mut self, id: Nullable<u32>) -> Result<Added> {
        let Some(id) = id.id() else { return Ok(Added::default()) };
        match pick(&self.attributes.lists, id, "attribute list")? {
            Stored::Added(added) => Ok(*added),
            Stored::Groups(groups) => self.add_list(id, &groups.clone()),
        }
    }

    /// As in LLVM, a group that is not defined is empty: some of Android's files name such groups.
    fn add_list(&mut self, list: u32, stored: &[u32]) -> Result<Added> {
        let (mut groups, mut lacks_types) = (Vec::new(), false);
        for &id in stored {
            if let Some((slot, mut attributes)) = self.attributes.groups.remove(&id) {
                for attribute in &mut attributes {
                    if let Attribute::Type(_, ty) = attribute {
                        *ty = self.ty(records::TypeId(ty.index() as u32))?;
                    }
                }
                let index = self.module.attributes.groups.insert_full((slot, attributes.into())).0;
                self.attributes.added_groups.insert(id, index as u32);
            }
            if let Some(&index) = self.attributes.added_groups.get(&id) {
                let attributes = &self.module.attributes.groups[index as usize].1;
                lacks_types |= attributes.iter().any(lacks_type);
                self.spend(attributes.len())?;
                groups.push(index);
            }
        }
        let added = Added { id: self.module.attributes.add_groups(groups.into()), lacks_types };
        self.attributes.lists[list as usize] = Stored::Added(added);
        Ok(added)
    }

    /// Gives `byval` and its kin the type that their argument points to, after adding each of
    /// `implied` that the list lacks.
    #[cold]
    pub(super) fn with_types(
        &mut self,
        id: Option<AttributesId>,
        arguments: &[TypeId],
        implied: &[(Slot, AttributeKind)],
    ) -> Result<Option<AttributesId>> {
        let mut list = self.module.attributes.to_vec(id);
        let text = |(_, it): &(Slot, Attribute)| match it {
            Attribute::Text(key, value) => key.len() + value.as_ref().map_or(0, |it| it.len()),
            _ => 0,
        };
        self.spend(list.len() * (1 + implied.len()) + list.iter().map(text).sum::<usize>() / 64)?;
        let stated = list.len();
        for &(slot, kind) in implied {
            if self.module.attributes.find(id, slot, kind).is_none() {
                list.push((slot, Attribute::Flag(kind)));
            }
        }
        for (index, (slot, attribute)) in list.iter_mut().enumerate() {
            let Some(kind) = attribute.kind().filter(|_| index >= stated || lacks_type(attribute))
            else {
                continue;
            };
            let argument = arguments.get(slot.0.wrapping_sub(1) as usize);
            let argument = argument.ok_or_else(|| invalid!("{kind:?} is on no parameter"))?;
            *attribute = Attribute::Type(kind, self.pointee(*argument)?);
        }
        Ok(self.module.attributes.add(list))
    }
}
