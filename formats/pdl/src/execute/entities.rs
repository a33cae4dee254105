//! The arguments and results of native functions, and the arguments of matches.

use std::ops::Range;

use crate::bytecode::Kind;
use crate::error::{Error, Result};
use crate::host::Host;

/// The initial capacity of each buffer for a range.
pub(super) const ROOM: usize = 8;

/// An entity as it is stored. A range is the number of the place that holds its elements.
pub(super) enum Slot<H: Host> {
    Null,
    Attribute(H::Attribute),
    Op(H::Op),
    Type(H::Type),
    Value(H::Value),
    Ops(u32),
    Types(u32),
    Values(u32),
}

impl<H: Host> Clone for Slot<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: Host> Copy for Slot<H> {}

/// One value of PDL. See [`Natives`](crate::Natives) for an example.
#[non_exhaustive]
pub enum Entity<'a, H: Host> {
    /// A missing entity, such as the third operand of an op that has two.
    Null,
    /// `!pdl.attribute`
    Attribute(H::Attribute),
    /// `!pdl.operation`
    Op(H::Op),
    /// `!pdl.type`
    Type(H::Type),
    /// `!pdl.range<type>`
    Types(&'a [H::Type]),
    /// `!pdl.value`
    Value(H::Value),
    /// `!pdl.range<value>`
    Values(&'a [H::Value]),
}

impl<H: Host> Clone for Entity<'_, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: Host> Copy for Entity<'_, H> {}

impl<H: Host> Entity<'_, H> {
    /// What it is, unless it is null.
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Null => return None,
            Self::Attribute(_) => Kind::Attribute,
            Self::Op(_) => Kind::Operation,
            Self::Type(_) => Kind::Type,
            Self::Types(_) => Kind::TypeRange,
            Self::Value(_) => Kind::Value,
            Self::Values(_) => Kind::ValueRange,
        })
    }
}

/// For a range of operands: their op, and the index of the first one.
pub(super) type Origin<H> = Option<(<H as Host>::Op, usize)>;

/// A list of [`Entity`] that owns its ranges. See [`Natives`](crate::Natives) for an example.
pub struct Entities<H: Host> {
    /// The number of a range is its index in `ranges`.
    pub(super) kept: Vec<Slot<H>>,
    pub(super) ranges: Vec<(Range<usize>, Origin<H>)>,
    types: Vec<H::Type>,
    values: Vec<H::Value>,
}

/// Declares the methods that take an entity of one kind.
macro_rules! getters {
    ($($name:ident: $variant:ident($ty:ty), $what:literal;)*) => {$(
        #[doc = concat!("The entity at `index`, as ", $what, ".")]
        ///
        /// # Errors
        ///
        /// If it is null, of another kind, or not there.
        pub fn $name(&self, index: usize) -> Result<$ty> {
            match self.get(index) {
                Some(Entity::$variant(entity)) => Ok(entity),
                Some(Entity::Null) => Err(Error::new(format_args!("argument {index} is null"))),
                _ => Err(Error::new(format_args!("it needs {} as argument {index}", $what))),
            }
        }
    )*};
}

impl<H: Host> Entities<H> {
    pub(super) fn new() -> Self {
        Self {
            kept: Vec::with_capacity(ROOM),
            ranges: Vec::with_capacity(ROOM),
            types: Vec::with_capacity(ROOM),
            values: Vec::with_capacity(ROOM),
        }
    }

    /// The entity at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Entity<'_, H>> {
        self.kept.get(index).map(|kept| self.entity(kept))
    }

    /// All entities, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity<'_, H>> {
        self.kept.iter().map(|kept| self.entity(kept))
    }

    getters! {
        attribute: Attribute(H::Attribute), "an attribute";
        op: Op(H::Op), "an op";
        ty: Type(H::Type), "a type";
        types: Types(&[H::Type]), "a range of types";
        value: Value(H::Value), "a value";
        values: Values(&[H::Value]), "a range of values";
    }

    /// Appends an entity.
    #[inline]
    pub fn push(&mut self, entity: Entity<'_, H>) {
        self.push_from(entity, None);
    }

    #[inline]
    pub(super) fn push_from(&mut self, entity: Entity<'_, H>, origin: Origin<H>) {
        let mut number = |range| {
            self.ranges.push((range, origin));
            self.ranges.len() as u32 - 1
        };
        self.kept.push(match entity {
            Entity::Null => Slot::Null,
            Entity::Attribute(attribute) => Slot::Attribute(attribute),
            Entity::Op(op) => Slot::Op(op),
            Entity::Type(ty) => Slot::Type(ty),
            Entity::Value(value) => Slot::Value(value),
            Entity::Types(types) => Slot::Types(number(append(&mut self.types, types))),
            Entity::Values(values) => Slot::Values(number(append(&mut self.values, values))),
        });
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.kept.clear();
        self.ranges.clear();
        self.types.clear();
        self.values.clear();
    }

    #[inline]
    pub(super) fn entity(&self, kept: &Slot<H>) -> Entity<'_, H> {
        let range = |number: u32| self.ranges[number as usize].0.clone();
        match *kept {
            Slot::Null | Slot::Ops(_) => Entity::Null,
            Slot::Attribute(attribute) => Entity::Attribute(attribute),
            Slot::Op(op) => Entity::Op(op),
            Slot::Type(ty) => Entity::Type(ty),
            Slot::Value(value) => Entity::Value(value),
            Slot::Types(number) => Entity::Types(&self.types[range(number)]),
            Slot::Values(number) => Entity::Values(&self.values[range(number)]),
        }
    }
}

fn append<T: Copy>(all: &mut Vec<T>, more: &[T]) -> Range<usize> {
    all.extend_from_slice(more);
    all.len() - more.len()..all.len()
}
