//! Which operands of a node refer to other metadata.

use opcodec::Instruction;
use opcodec::schema::Encoding;
use opcodec_bitcode::Dialect;
use opcodec_bitcode::records::{Bounds, MetadataRecord};

/// A bit for each of these positions.
const fn at(positions: &[u32]) -> u32 {
    match positions {
        [] => 0,
        [first, rest @ ..] => 1 << *first | at(rest),
    }
}

/// A bit for each operand that is a link, or `None` if the record is no node.
#[inline]
pub(super) fn links(record: &MetadataRecord<'_>) -> Option<u32> {
    use MetadataRecord as R;
    macro_rules! at {
        ($($position:literal)*) => { const { at(&[$($position),*]) } };
    }
    let when = |holds: bool, links: u32| if holds { links } else { 0 };
    Some(match record {
        R::Node { .. } | R::DistinctNode { .. } => u32::MAX,
        R::GenericNode { .. } => u32::MAX << 3,
        R::Expression { .. } | R::AssignId { .. } => 0,
        R::Location { .. } => at!(3 4),
        R::Subrange { bounds: Bounds::Numbers { .. }, .. } => 0,
        R::Subrange { bounds: Bounds::Counted { .. }, .. } => at!(1),
        R::Subrange { .. } | R::GenericSubrange { .. } => at!(1 2 3 4),
        R::Enumerator { .. } => at!(2),
        R::BasicType { header, .. } | R::FixedPointType { header, .. } => {
            at!(2) | when(header.size_is_metadata, at!(3))
        }
        R::File { .. } => at!(1 2 4 5),
        R::DerivedType { header, .. } => {
            at!(2 3 5 6 11 13) | when(header.size_is_metadata, at!(7 9))
        }
        R::CompositeType { header, .. } => {
            at!(2 3 5 6 11 13 14 15 16 17 18 19 20 21 23 25)
                | when(header.size_is_metadata, at!(7 9))
        }
        R::SubroutineType { .. } => at!(2),
        R::CompileUnit { .. } => at!(2 3 5 7 9 10 11 12 13 15 20 21),
        R::Subprogram { header, function, .. } => {
            let has_owner = header.has_unit || function.is_some();
            let rest = if has_owner { at!(0 1 2 3 5 6 7) } else { at!(0 1 2) };
            at!(1 2 3 4 6)
                | if header.has_subprogram_flags {
                    at!(8) | rest << 12
                } else {
                    at!(10) | rest << 15
                }
        }
        R::LexicalBlock { .. }
        | R::LexicalBlockFile { .. }
        | R::TemplateTypeParameter { .. }
        | R::GlobalVariableExpression { .. } => at!(1 2),
        R::Namespace { file, .. } => at!(1 2) | when(file.is_some(), at!(3)),
        R::TemplateValueParameter { is_default: Some(_), .. } => at!(2 3 5),
        R::TemplateValueParameter { .. } => at!(2 3 4),
        R::GlobalVariable { .. } => at!(1 2 3 4 6 9 10 12),
        R::LocalVariable { header, tag, .. } => {
            at!(1 2 3 5) << u32::from(tag.is_some()) | when(header.has_alignment, at!(9))
        }
        R::ObjCProperty { .. } => at!(1 2 4 5 7),
        R::ImportedEntity { .. } => at!(2 3 5 6 7),
        R::Module { file, .. } => at!(1 2 3 4 5) | when(file.is_some(), at!(6)),
        R::Macro { .. } | R::MacroFile { .. } => at!(3 4),
        R::Label { .. } => at!(1 2 3),
        R::StringType { header, location_expression: Some(_), .. } => {
            at!(2 3 4 5) | when(header.size_is_metadata, at!(6))
        }
        R::StringType { header, .. } => at!(2 3 4) | when(header.size_is_metadata, at!(5)),
        R::CommonBlock { .. } => at!(1 2 3 4),
        R::SubrangeType { header, .. } => {
            at!(1 2 4 8 9 10 11 12) | when(header.size_is_metadata, at!(5))
        }
        _ => return None,
    })
}

/// The name of the record that has this code today.
#[cold]
pub(super) fn name(code: u8) -> &'static str {
    let is_current = |it: &Encoding| {
        it.codes.contains(&code.into()) && it.versions.contains(&(Dialect::V5 as u32))
    };
    let mut variants = MetadataRecord::SCHEMA.variants.iter();
    variants
        .find(|variant| variant.encodings.iter().any(is_current))
        .map_or("a node", |variant| variant.name)
}
