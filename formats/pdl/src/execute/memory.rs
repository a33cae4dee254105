//! The slots and the stores of ranges.
//!
//! The verifier has checked that every index is in range, and that every read finds the right kind.
//! So a slot that holds another variant can only be null.

use opcodec::List;

use super::entities::{Entities, Entity, Origin, ROOM, Slot};
use crate::bytecode::{Input, Mem, Store};
use crate::error::{Budget, Result};
use crate::host::Host;
use crate::program::Parts;

pub(super) struct ValueStore<H: Host> {
    pub(super) values: Vec<H::Value>,
    pub(super) origin: Origin<H>,
}

pub(super) struct Memory<H: Host> {
    /// The slots, and then the constants.
    pub(super) slots: Vec<Slot<H>>,
    pub(super) op_stores: Vec<Vec<H::Op>>,
    pub(super) type_stores: Vec<Vec<H::Type>>,
    pub(super) value_stores: Vec<ValueStore<H>>,
}

/// Declares the methods that read and write one entity.
macro_rules! singles {
    ($($get:ident, $set:ident: $variant:ident;)*) => {$(
        #[inline(always)]
        pub(super) fn $get(&self, at: Mem) -> Option<H::$variant> {
            let Slot::$variant(entity) = self.slots[at.index()] else { return None };
            Some(entity)
        }

        #[inline(always)]
        pub(super) fn $set(&mut self, at: Mem, entity: Option<H::$variant>) {
            self.slots[at.index()] = entity.map_or(Slot::Null, Slot::$variant);
        }
    )*};
}

impl<H: Host> Memory<H> {
    pub(super) fn new(parts: &Parts) -> Self {
        let [ops, types, values] = parts.memory.stores();
        let value_store = |_| ValueStore { values: Vec::with_capacity(ROOM), origin: None };
        Self {
            slots: vec![Slot::Null; usize::from(parts.memory.values) + parts.constants.len()],
            op_stores: (0..ops).map(|_| Vec::with_capacity(ROOM)).collect(),
            type_stores: (0..types).map(|_| Vec::with_capacity(ROOM)).collect(),
            value_stores: (0..values).map(value_store).collect(),
        }
    }

    singles! {
        attribute, set_attribute: Attribute;
        op, set_op: Op;
        ty, set_type: Type;
        value, set_value: Value;
    }

    #[inline]
    pub(super) fn ops(&self, at: Mem) -> Option<&[H::Op]> {
        let Slot::Ops(store) = self.slots[at.index()] else { return None };
        Some(&self.op_stores[store as usize])
    }

    /// A range of types, or one type as a range.
    #[inline]
    pub(super) fn types(&self, at: Mem) -> Option<&[H::Type]> {
        match &self.slots[at.index()] {
            Slot::Type(ty) => Some(std::slice::from_ref(ty)),
            Slot::Types(store) => Some(&self.type_stores[*store as usize]),
            _ => None,
        }
    }

    /// A range of values, or one value as a range.
    #[inline]
    pub(super) fn values(&self, at: Mem) -> Option<&[H::Value]> {
        match &self.slots[at.index()] {
            Slot::Value(value) => Some(std::slice::from_ref(value)),
            Slot::Values(store) => Some(&self.value_stores[*store as usize].values),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn are_same(&self, left: Mem, right: Mem) -> bool {
        match (self.slots[left.index()], self.slots[right.index()]) {
            (Slot::Type(left), Slot::Type(right)) => left == right,
            (Slot::Attribute(left), Slot::Attribute(right)) => left == right,
            (Slot::Value(left), Slot::Value(right)) => left == right,
            (Slot::Op(left), Slot::Op(right)) => left == right,
            (Slot::Null, Slot::Null) => true,
            _ => false,
        }
    }

    /// A null range empties its store, so that a loop over it has no iterations.
    #[inline]
    pub(super) fn set_types(&mut self, at: Mem, store: Store, types: Option<&[H::Type]>) {
        let kept = &mut self.type_stores[store.index()];
        kept.clear();
        kept.extend_from_slice(types.unwrap_or_default());
        self.slots[at.index()] = types.map_or(Slot::Null, |_| Slot::Types(store.0.into()));
    }

    #[inline]
    pub(super) fn set_values(
        &mut self,
        at: Mem,
        store: Store,
        values: Option<impl Iterator<Item = H::Value>>,
        origin: Origin<H>,
    ) {
        let kept = &mut self.value_stores[store.index()];
        kept.values.clear();
        kept.origin = origin;
        self.slots[at.index()] = values.map_or(Slot::Null, |values| {
            kept.values.extend(values);
            Slot::Values(store.0.into())
        });
    }

    /// `store` is used only if `entity` is a range.
    #[inline]
    pub(super) fn set(&mut self, at: Mem, store: Store, entity: Entity<'_, H>, origin: Origin<H>) {
        self.slots[at.index()] = match entity {
            Entity::Null => Slot::Null,
            Entity::Attribute(attribute) => Slot::Attribute(attribute),
            Entity::Op(op) => Slot::Op(op),
            Entity::Type(ty) => Slot::Type(ty),
            Entity::Value(value) => Slot::Value(value),
            Entity::Types(types) => return self.set_types(at, store, Some(types)),
            Entity::Values(values) => {
                return self.set_values(at, store, Some(values.iter().copied()), origin);
            }
        };
    }

    /// Makes `saved` a copy of the `inputs`.
    #[inline]
    pub(super) fn save(
        &self,
        inputs: List<'_, Input>,
        saved: &mut Entities<H>,
        work: &mut Budget,
    ) -> Result<()> {
        saved.clear();
        for input in inputs {
            match self.slots[input.at.index()] {
                Slot::Types(store) => {
                    let types = &self.type_stores[store as usize];
                    work.spend(types.len())?;
                    saved.push(Entity::Types(types));
                }
                Slot::Values(store) => {
                    let ValueStore { values, origin } = &self.value_stores[store as usize];
                    work.spend(values.len())?;
                    saved.push_from(Entity::Values(values), *origin);
                }
                single => saved.kept.push(single),
            }
        }
        work.spend(inputs.len())
    }

    /// Puts a rewriter's arguments in the first slots and stores. A null range takes no store,
    /// which shifts the later ones down. That is safe, since no instruction names an argument's
    /// store.
    #[inline]
    pub(super) fn restore(&mut self, args: &Entities<H>) {
        let (mut types, mut values) = (0..u16::MAX, 0..u16::MAX);
        for (index, kept) in args.kept.iter().enumerate() {
            let (store, origin) = match *kept {
                Slot::Types(_) => (types.next(), None),
                Slot::Values(range) => (values.next(), args.ranges[range as usize].1),
                single => {
                    self.slots[index] = single;
                    continue;
                }
            };
            let store = store.map_or(Store::NONE, Store);
            self.set(Mem(index as u16), store, args.entity(kept), origin);
        }
    }

    /// Rereads a range of operands from its op. In MLIR such a range is a view, so it reflects the
    /// replacements that were made after it was loaded.
    pub(super) fn refresh(&mut self, host: &H, at: Mem) {
        let Slot::Values(store) = self.slots[at.index()] else { return };
        let ValueStore { values, origin } = &mut self.value_stores[store as usize];
        if let Some((op, first)) = origin.filter(|&(op, _)| host.contains(op)) {
            let indices = first..host.operand_count(op);
            values.iter_mut().zip(indices).for_each(|(value, at)| *value = host.operand(op, at));
        }
    }
}
