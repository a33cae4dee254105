//! The attributes of functions, calls and variables.

use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use opcodec_bitcode::records::{AttributeKind, Slot};

use crate::{AttributesId, Name, TypeId};

/// One attribute. [`Attributes`] has an example.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attribute {
    /// One with no value, as `nounwind`.
    Flag(AttributeKind),
    /// One with a number, as `align 8`.
    Integer(AttributeKind, u64),
    /// One with a type, as `byval(i32)`.
    Type(AttributeKind, TypeId),
    /// A key, with or without a value, as `"target-cpu"="x86-64"`.
    Text(Name, Option<Name>),
    /// One with ranges of integers, as `range(i32 0, 8)`.
    Ranges {
        /// Which attribute it is.
        kind: AttributeKind,
        /// The bits of each bound.
        width: u32,
        /// Each range's lower and upper bound, in words with the lowest first.
        bounds: Box<[[Box<[i64]>; 2]]>,
    },
}

impl Attribute {
    /// Its kind, unless it is text.
    pub fn kind(&self) -> Option<AttributeKind> {
        match *self {
            Self::Flag(kind) | Self::Integer(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Ranges { kind, .. } => Some(kind),
            Self::Text(..) => None,
        }
    }
}

/// Things that are each stored once, and numbered from 0.
#[derive(Debug, Clone)]
pub(crate) struct Interned<T> {
    pub(crate) all: IndexSet<T, RandomState>,
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Self { all: IndexSet::default() }
    }
}

impl<T: Eq + Hash> Interned<T> {
    pub(crate) fn add(&mut self, thing: T) -> u32 {
        self.all.insert_full(thing).0 as u32
    }
}

/// The attribute lists of a module. Each has those of a function, its result and its parameters.
///
/// ```
/// use opcodec_module::{Attribute, AttributeKind, Module, Slot};
///
/// let mut attributes = Module::new().attributes;
/// let list = attributes.add([(Slot::FUNCTION, Attribute::Flag(AttributeKind::NoUnwind))]);
/// assert!(attributes.find(list, Slot::FUNCTION, AttributeKind::NoUnwind).is_some());
/// assert!(attributes.find(list, Slot(1), AttributeKind::NoUnwind).is_none());
/// ```
#[derive(Debug, Clone, Default)]
pub struct Attributes {
    pub(crate) groups: Interned<(Slot, Box<[Attribute]>)>,
    pub(crate) lists: Interned<Box<[u32]>>,
}

impl Attributes {
    /// The list of these attributes. An empty list is `None`.
    pub fn add(
        &mut self,
        list: impl IntoIterator<Item = (Slot, Attribute)>,
    ) -> Option<AttributesId> {
        let mut list: Vec<_> = list.into_iter().collect();
        list.sort_by_key(|(slot, _)| slot.0.wrapping_add(1));
        let groups = list
            .chunk_by(|left, right| left.0 == right.0)
            .map(|run| self.groups.add((run[0].0, run.iter().map(|(_, it)| it.clone()).collect())));
        let groups = groups.collect();
        self.add_groups(groups)
    }

    pub(crate) fn add_groups(&mut self, groups: Box<[u32]>) -> Option<AttributesId> {
        (!groups.is_empty()).then(|| AttributesId::at(self.lists.add(groups) as usize))
    }

    /// Each attribute of a list, with what it applies to.
    pub fn iter(&self, list: Option<AttributesId>) -> impl Iterator<Item = (Slot, &Attribute)> {
        let groups = list.into_iter().flat_map(|id| &self.lists.all[id.index()]);
        groups.flat_map(|&group| {
            let (slot, attributes) = &self.groups.all[group as usize];
            attributes.iter().map(|attribute| (*slot, attribute))
        })
    }

    /// The attribute of one kind at one slot.
    pub fn find(
        &self,
        list: Option<AttributesId>,
        slot: Slot,
        kind: AttributeKind,
    ) -> Option<&Attribute> {
        self.iter(list).find(|(at, it)| *at == slot && it.kind() == Some(kind)).map(|(_, it)| it)
    }

    pub(crate) fn to_vec(&self, list: Option<AttributesId>) -> Vec<(Slot, Attribute)> {
        self.iter(list).map(|(slot, attribute)| (slot, attribute.clone())).collect()
    }
}
