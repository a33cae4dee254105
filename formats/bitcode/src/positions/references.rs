//! The positions that a record refers to.

use std::convert::Infallible;

use opcodec::schema::Schema;
use opcodec::{OperandVisitor, Scalar};

use super::{Counter, Space};
use crate::records::{
    AttachmentRecord, FunctionRecord, MetadataRecord, ModuleRecord, Nullable, Record, TypeId,
    ValueNameRecord,
};
use crate::{Context, TypeShape};

impl Space {
    /// What an operand of a node before 3.6 counts, by its type. One of type `void` is null.
    pub(crate) fn in_old_node(ty: TypeId, cx: &Context) -> Option<Self> {
        match cx.types().shape(ty) {
            TypeShape::Void => None,
            TypeShape::Metadata => Some(Self::Metadata),
            _ => Some(Self::Value),
        }
    }
}

/// Shows `take` each reference of a record, and tells whether it has a tail, which may hold more.
///
/// A summary has none here, as it is dropped when the code that it describes changes.
pub(crate) fn references(
    record: &Record<'_>,
    cx: &Context,
    counter: &Counter,
    mut take: impl FnMut(Space, u32),
) -> bool {
    use MetadataRecord::{OldLocalNode, OldNode};
    match record {
        Record::Summary(_) | Record::ValueName(ValueNameRecord::Guid { .. }) => false,
        Record::Metadata(OldNode { operands } | OldLocalNode { operands }) => {
            for operand in operands {
                take(Space::Type, operand.ty.0);
                if let Some(space) = Space::in_old_node(operand.ty, cx) {
                    take(space, operand.value.0);
                }
            }
            false
        }
        _ => {
            numbers_mut(&mut { *record }, counter, |space, number| take(space, *number));
            let mut ids = Ids { take, space: None, has_tail: false };
            let Ok(()) = record.visit(&mut ids);
            ids.has_tail
        }
    }
}

/// Finds the references that have an id's type.
struct Ids<F> {
    take: F,
    /// The space of the id that has just been entered.
    space: Option<Space>,
    has_tail: bool,
}

impl<F: FnMut(Space, u32)> OperandVisitor for Ids<F> {
    type Error = Infallible;

    fn enter(&mut self, schema: &'static Schema, _: usize) -> Result<(), Infallible> {
        self.space = Space::of_type(schema.name);
        self.has_tail |= schema.name == "Tail";
        Ok(())
    }

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
        if let (Some(space), Scalar::Unsigned(id)) = (self.space.take(), scalar) {
            (self.take)(space, id as u32);
        }
        Ok(())
    }
}

/// Shows `take` each reference that is a plain number: an instruction, or an entry of a table.
#[inline]
pub(crate) fn numbers_mut(
    record: &mut Record<'_>,
    counter: &Counter,
    mut take: impl FnMut(Space, &mut u32),
) {
    use FunctionRecord as F;
    let mut nullable = |space, number: Option<&mut Nullable<u32>>| {
        if let Some(Nullable::Id(number)) = number {
            take(space, number);
        }
    };
    match record {
        Record::Module(ModuleRecord::Variable { section, comdat, attributes, .. }) => {
            nullable(Space::Section, section.as_mut());
            nullable(Space::Comdat, comdat.as_mut());
            nullable(Space::AttributeList, attributes.as_mut());
        }
        Record::Module(ModuleRecord::Function { attributes, section, gc, comdat, .. }) => {
            nullable(Space::AttributeList, attributes.as_mut());
            nullable(Space::Section, section.as_mut());
            nullable(Space::Collector, gc.as_mut());
            nullable(Space::Comdat, comdat.as_mut());
        }
        Record::Function(
            F::Call { attributes, .. }
            | F::Invoke { attributes, .. }
            | F::CallBranch { attributes, .. },
        ) => nullable(Space::AttributeList, Some(attributes)),
        Record::Function(F::OperandBundle { tag, .. }) => take(Space::BundleTag, tag),
        // A module without a table of scopes has the two fixed ones.
        Record::Function(
            F::Fence { scope, .. }
            | F::AtomicLoad { scope, .. }
            | F::AtomicStore { scope, .. }
            | F::OldAtomicStore { scope, .. }
            | F::AtomicRmw { scope, .. }
            | F::OldAtomicRmw { scope, .. }
            | F::CmpXchg { scope, .. }
            | F::OldCmpXchg { scope, .. },
        ) if scope.0 > 1 || counter.next(Space::SyncScope) > 0 => {
            take(Space::SyncScope, &mut scope.0);
        }
        Record::Attachment(AttachmentRecord::Attach { instruction: Some(number), .. }) => {
            take(Space::Instruction, number);
        }
        _ => {}
    }
}
