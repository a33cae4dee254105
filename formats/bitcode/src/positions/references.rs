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

/// Whether the ids in a record, and in its tail, follow an edit. A summary's do not, as it is
/// dropped when the code that it describes changes.
pub(crate) fn can_refer(record: &Record<'_>) -> bool {
    !matches!(record, Record::Summary(_) | Record::ValueName(ValueNameRecord::Guid { .. }))
}

/// Shows `take` each reference of a record.
pub(crate) fn references(
    record: &Record<'_>,
    cx: &Context,
    counter: &Counter,
    mut take: impl FnMut(Space, u32),
) {
    use MetadataRecord::{OldLocalNode, OldNode};
    match record {
        _ if !can_refer(record) => {}
        Record::Metadata(OldNode { operands } | OldLocalNode { operands }) => {
            for operand in operands {
                take(Space::Type, operand.ty.0);
                if let Some(space) = Space::in_old_node(operand.ty, cx) {
                    take(space, operand.value.0);
                }
            }
        }
        _ => {
            numbers_mut(&mut { *record }, counter, |space, number| take(space, *number));
            let Ok(()) = record.visit(&mut Ids { take, space: None });
        }
    }
}

/// Finds the references that have an id's type.
struct Ids<F> {
    take: F,
    /// The space of the id that has just been entered.
    space: Option<Space>,
}

impl<F: FnMut(Space, u32)> OperandVisitor for Ids<F> {
    type Error = Infallible;

    fn enter(&mut self, schema: &'static Schema, _: usize) -> Result<(), Infallible> {
        self.space = Space::of_type(schema.name);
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
