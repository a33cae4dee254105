//! Which operands of a node refer to other metadata, as the types of its record's fields say.

use std::borrow::Borrow;
use std::convert::Infallible;

use opcodec::schema::{Field, Kind, Schema, Variant};
use opcodec::{OperandVisitor, Value};
use opcodec_bitcode::records::{MetadataId, MetadataRecord};

use super::Sort;

/// A mask of the operands that are links. Its sign stands for all further ones, as in a list.
pub(crate) struct Links {
    pub(crate) all: i64,
    /// Those that are a [`Sort::RequiredLink`].
    pub(crate) required: i64,
    /// The bit of the next operand.
    next: i64,
}

impl Links {
    #[inline(always)]
    pub(crate) fn of(record: &MetadataRecord<'_>) -> Self {
        let mut links = Self { all: 0, required: 0, next: 1 };
        let Ok(()) = record.visit(&mut links);
        links
    }

    pub(super) fn sort(&self, position: usize) -> Sort {
        match [self.all, self.required].map(|mask| mask >> position.min(63) & 1) {
            [0, _] => Sort::Number,
            [_, 0] => Sort::Link,
            _ => Sort::RequiredLink,
        }
    }
}

const fn sort_of(kind: Kind) -> Sort {
    let (Kind::Derived(schema), Kind::Derived(id)) = (kind, MetadataId::KIND) else {
        return Sort::Number;
    };
    match schema.variants {
        _ if schema.name.eq_ignore_ascii_case(id.name) => Sort::RequiredLink,
        [Variant { fields: [], .. }, Variant { fields: [inner], .. }]
            if matches!(sort_of(inner.kind), Sort::RequiredLink) =>
        {
            Sort::Link
        }
        _ => Sort::Number,
    }
}

impl OperandVisitor for Links {
    type Error = Infallible;

    #[inline(always)]
    fn field<T: Value>(&mut self, _: &'static Field, value: &T) -> Result<(), Infallible> {
        self.optional(Some(value))
    }

    /// Only these three kinds can take more or fewer operands than one, ahead of a link.
    #[inline(always)]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Infallible> {
        let Some(value) = value else { return Ok(()) };
        if const {
            matches!(
                T::KIND,
                Kind::Optional(_) | Kind::List(_) | Kind::Derived(Schema { selected: true, .. })
            )
        } {
            return value.visit(self);
        }
        let sort = const { sort_of(T::KIND) };
        self.all |= if sort == Sort::Number { 0 } else { self.next };
        self.required |= if sort == Sort::RequiredLink { self.next } else { 0 };
        self.next <<= 1;
        Ok(())
    }

    #[inline(always)]
    fn list<T: Value>(
        &mut self,
        _: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Infallible> {
        self.all |= if const { sort_of(T::KIND) } == Sort::Link { -self.next } else { 0 };
        Ok(())
    }
}
