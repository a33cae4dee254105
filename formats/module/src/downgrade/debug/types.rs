//! The nodes that describe types.

use opcodec_bitcode::records::{
    Bounds, Enumerator, Link, MetadataRecord as R, Nullable, Quantity, TypeHeader, Versioned,
};

use super::{Fitting, link_to};
use crate::TypeId;
use crate::constants::sign_extended;

const MEMBER: u32 = 0x0d;
const STRUCTURE: u32 = 0x13;
const TYPEDEF: u32 = 0x16;
const UNION: u32 = 0x17;
const CONST: u32 = 0x26;
const UNSPECIFIED: u32 = 0x3b;

/// DWARF's tags that came later, each with its release and the nearest older tag: `variant_part`, `set_type`,
/// `immutable_type`, `namelist`, `variable`, `template_alias`, `LLVM_ptrauth_type` and `variant`.
/// LLVM 7 has the first, but loses its discriminator as it reads, and then crashes.
const NEWER_TAGS: [(u8, u32, u32); 8] = [
    (8, 0x33, UNION),
    (13, 0x20, TYPEDEF),
    (14, 0x4b, CONST),
    (14, 0x2b, STRUCTURE),
    (18, 0x34, MEMBER),
    (19, 0x43, TYPEDEF),
    (19, 0x4300, TYPEDEF),
    (21, 0x19, STRUCTURE),
];

/// The count of an array whose length is not known.
const UNKNOWN: i64 = -1;

impl Fitting<'_> {
    /// Puts a node that says less in the place of one that the release lacks.
    pub(super) fn substitute_type(&mut self, record: &mut R<'_>) {
        let unspecified = |distinct, name| R::BasicType {
            header: TypeHeader { distinct, size_is_metadata: false },
            tag: UNSPECIFIED,
            name,
            size: Quantity::Number(0),
            alignment: 0,
            encoding: 0,
            flags: None,
            extra_inhabitants: None,
            data_size: None,
        };
        let release = self.release;
        *record = match *record {
            R::StringType { header, name, .. } if !release.reaches(12) => {
                unspecified(header.distinct, name)
            }
            R::SubrangeType { header, name, .. } | R::FixedPointType { header, name, .. }
                if !release.reaches(21) =>
            {
                unspecified(header.distinct, name)
            }
            R::GenericSubrange { distinct, .. } if !release.reaches(12) => R::Subrange {
                header: Versioned { distinct, version: 0 },
                bounds: Bounds::Numbers { count: UNKNOWN, lower: 0 },
            },
            _ => return,
        };
        self.lost += 1;
    }

    pub(super) fn fit_type(&mut self, record: &mut R<'_>) {
        match record {
            R::BasicType { header, size, flags, extra_inhabitants, data_size, .. } => {
                self.quantities(&mut header.size_is_metadata, [size]);
                self.cut(8, flags, 0);
                self.cut(20, extra_inhabitants, 0);
                self.cut(22, data_size, 0);
            }
            R::DerivedType {
                header,
                tag,
                size,
                offset,
                flags,
                extra_data,
                annotations,
                ptr_auth,
                ..
            } => {
                self.quantities(&mut header.size_is_metadata, [size, offset]);
                if self.fit_tag(tag) && *tag == TYPEDEF {
                    *extra_data = Nullable::Null;
                }
                self.flags(flags);
                self.cut_links([(14, annotations)]);
                self.cut(19, ptr_auth, 0);
            }
            R::CompositeType {
                header,
                tag,
                size,
                offset,
                flags,
                discriminator,
                data_location,
                associated,
                allocated,
                rank,
                annotations,
                extra_inhabitants,
                specification,
                enum_kind,
                bit_stride,
                ..
            } => {
                self.quantities(&mut header.size_is_metadata, [size, offset]);
                self.fit_tag(tag);
                self.flags(flags);
                self.cut_links([
                    (8, discriminator),
                    (11, data_location),
                    (12, associated),
                    (12, allocated),
                    (12, rank),
                ]);
                self.cut_links([(14, annotations), (20, specification), (21, bit_stride)]);
                self.cut(20, extra_inhabitants, 0);
                self.cut(21, enum_kind, u32::MAX);
            }
            R::StringType { header, location_expression, size, .. } => {
                self.quantities(&mut header.size_is_metadata, [size]);
                self.cut_links([(14, location_expression)]);
            }
            R::Subrange { header, bounds } => self.fit_bounds(&mut header.version, bounds),
            R::Enumerator { header, enumerator } => {
                if let Enumerator::AnyWidth { width, name, words } = *enumerator
                    && !self.release.reaches(11)
                {
                    let low = words.get(0).unwrap_or(0);
                    let value = if header.unsigned {
                        low
                    } else {
                        sign_extended(low as u64, width.clamp(1, 64))
                    };
                    self.lost += usize::from(
                        words.iter().skip(1).any(|word| word != value >> 63 && word != 0),
                    );
                    (header.any_width, *enumerator) = (false, Enumerator::Narrow { value, name });
                }
                self.replace(7, &mut header.unsigned, true, false);
            }
            R::TemplateTypeParameter { is_default, .. }
            | R::TemplateValueParameter { is_default, .. } => {
                self.cut(11, is_default, false);
            }
            _ => {}
        }
    }

    /// Tells whether the tag has changed.
    fn fit_tag(&mut self, tag: &mut u32) -> bool {
        let own = *tag;
        NEWER_TAGS.iter().for_each(|&(since, newer, older)| self.replace(since, tag, newer, older));
        *tag != own
    }

    /// Up to 20, a size or offset is a number in the record.
    fn quantities<const N: usize>(&mut self, are_metadata: &mut bool, all: [&mut Quantity; N]) {
        if self.release.reaches(21) {
            return;
        }
        *are_metadata = false;
        for quantity in all {
            if let Quantity::Metadata(link) = *quantity {
                *quantity = Quantity::Number(self.number_or(link, 0) as u64);
            }
        }
    }

    /// The constant that `link` leads to. Anything else is lost.
    fn number_or(&mut self, link: Link, otherwise: i64) -> i64 {
        let number = self.integer(link);
        self.lost += usize::from(number.is_none() && link != Nullable::Null);
        number.unwrap_or(otherwise)
    }

    fn count_node(&mut self, count: i64) -> Link {
        let count = self.module.integer(TypeId::I64, count);
        link_to(self.module.metadata.value(count))
    }

    fn fit_bounds(&mut self, version: &mut u8, bounds: &mut Bounds) {
        if let Bounds::Nodes { count: count @ Nullable::Null, upper: Nullable::Null, .. } = bounds
            && !self.release.reaches(19)
        {
            *count = self.count_node(UNKNOWN);
        }
        if let Bounds::Nodes { mut count, lower, upper, stride } = *bounds
            && !self.release.reaches(11)
        {
            let stated = self
                .integer(upper)
                .zip(self.integer(lower))
                .map(|(upper, lower)| upper.wrapping_sub(lower).wrapping_add(1));
            let is_expression = super::id_of(count)
                .and_then(|id| self.module.metadata.node(id))
                .is_some_and(|it| it.code == crate::metadata::EXPRESSION);
            if count == Nullable::Null || is_expression {
                self.lost += usize::from(stated.is_none());
                count = self.count_node(stated.unwrap_or(UNKNOWN));
            }
            self.lost += usize::from(stride != Nullable::Null);
            (*version, *bounds) = (1, Bounds::Counted { count, lower: self.number_or(lower, 0) });
        }
        if let Bounds::Counted { count, lower } = *bounds
            && !self.release.reaches(7)
        {
            (*version, *bounds) =
                (0, Bounds::Numbers { count: self.number_or(count, UNKNOWN), lower });
        }
    }
}
