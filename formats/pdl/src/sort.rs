//! The types of PDL.

use std::fmt;

use crate::bytecode::Kind;

/// The type of a PDL value. It extends [`Kind`] with ranges of ops, which the bytecode cannot
/// encode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Attribute,
    Operation,
    Type,
    Value,
    OperationRange,
    TypeRange,
    ValueRange,
}

impl Sort {
    /// In the order of [`Sort::store_class`].
    pub(crate) const RANGES: [Self; 3] = [Self::OperationRange, Self::TypeRange, Self::ValueRange];
    const SINGLES: [Self; 4] = [Self::Operation, Self::Type, Self::Value, Self::Attribute];

    pub(crate) fn named(text: &str) -> Option<Self> {
        Self::SINGLES.into_iter().chain(Self::RANGES).find(|sort| sort.name() == text)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Attribute => "!pdl.attribute",
            Self::Operation => "!pdl.operation",
            Self::Type => "!pdl.type",
            Self::Value => "!pdl.value",
            Self::OperationRange => "!pdl.range<operation>",
            Self::TypeRange => "!pdl.range<type>",
            Self::ValueRange => "!pdl.range<value>",
        }
    }

    pub(crate) fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::Attribute => Kind::Attribute,
            Self::Operation => Kind::Operation,
            Self::Type => Kind::Type,
            Self::Value => Kind::Value,
            Self::OperationRange => return None,
            Self::TypeRange => Kind::TypeRange,
            Self::ValueRange => Kind::ValueRange,
        })
    }

    /// Which of the three arrays of stores a range is kept in.
    pub(crate) fn store_class(self) -> Option<usize> {
        Self::RANGES.iter().position(|&range| range == self)
    }

    /// The sort of a range's elements. Any other sort is returned unchanged.
    pub(crate) fn element(self) -> Self {
        self.store_class().map_or(self, |class| Self::SINGLES[class])
    }

    pub(crate) fn range(self) -> Option<Self> {
        Self::RANGES.into_iter().find(|range| range.element() == self)
    }
}

impl From<Kind> for Sort {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Attribute => Self::Attribute,
            Kind::Operation => Self::Operation,
            Kind::Type => Self::Type,
            Kind::Value => Self::Value,
            Kind::TypeRange => Self::TypeRange,
            Kind::ValueRange => Self::ValueRange,
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `(!pdl.value, !pdl.type)`, for a message. A long list is cut short.
pub(crate) fn listed(sorts: &[Sort]) -> String {
    let names: Vec<_> = sorts.iter().take(16).map(|sort| sort.name()).collect();
    format!("({}{})", names.join(", "), if names.len() < sorts.len() { ", ..." } else { "" })
}
