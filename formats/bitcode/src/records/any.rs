//! A record of any block.

use std::fmt;

use opcodec::schema::{Schema, Variant};
#[cfg(feature = "text")]
use opcodec::text;
use opcodec::{Instruction, List, OperandVisitor, Value};

use super::*;
use crate::bitstream::{self, Values, Words};
use crate::error::invalid;
use crate::reader::{BlockRecord, Reading};
use crate::{BlockKind, Context, Error, Item};

/// A record of a block that has no enum, or one with a blob that its enum has no place for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawRecord<'a> {
    pub code: u64,
    pub operands: &'a [u64],
    pub blob: Option<&'a [u8]>,
}

impl fmt::Display for RawRecord<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raw {}, {:?}", self.code, self.operands)?;
        self.blob.map_or(Ok(()), |blob| write!(f, ", {:?}", opcodec::Str::new(blob)))
    }
}

macro_rules! records {
    ($($variant:ident($set:ident) in $blocks:pat,)*) => {
        /// A record of any block. Each block's enum converts into it.
        #[derive(Debug, Clone, Copy, PartialEq)]
        #[non_exhaustive]
        pub enum Record<'a> {
            $($variant($set<'a>),)*
            Raw(RawRecord<'a>),
        }

        $(impl<'a> BlockRecord<'a> for $set<'a> {
            #[inline(always)]
            fn put_in(self, slot: &mut Option<Record<'a>>) {
                *slot = Some($set::Unknown { code: 0, operands: List::default() }.into());
                if let Some(Record::$variant(record)) = slot {
                    *record = self;
                }
            }
        })*

        $(impl<'a> From<$set<'a>> for Record<'a> {
            #[inline]
            fn from(record: $set<'a>) -> Self {
                Self::$variant(record)
            }
        })*

        impl<'a> Record<'a> {
            /// The schema of each block's enum.
            pub const SCHEMAS: &'static [&'static Schema] = &[$($set::SCHEMA),*];

            /// Its entry in the schema of its enum. A raw record has none.
            pub fn variant(&self) -> Option<&'static Variant> {
                match self {
                    $(Self::$variant(record) => Some(record.variant()),)*
                    Self::Raw(_) => None,
                }
            }

            /// Shows its fields to `visitor`. A raw record has none.
            ///
            /// # Errors
            ///
            /// The visitor's first error.
            pub fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
                match self {
                    $(Self::$variant(record) => record.visit(visitor),)*
                    Self::Raw(_) => Ok(()),
                }
            }

            /// Decodes a record of the open block.
            #[inline(always)]
            pub(crate) fn decode(
                raw: bitstream::Record<'a>,
                reading: &'a mut Reading,
            ) -> Result<Option<Item<'a>>, Error> {
                use BlockKind::*;
                match reading.context.block() {
                    $(Some($blocks) => reading.decode::<$set<'_>>(raw),)*
                    _ => Ok(Some(Item::raw(raw, &reading.context))),
                }
            }

            /// Hands the record's operands and then `tail` to `write`, and then updates `cx`.
            #[inline]
            pub(crate) fn encode(
                &self,
                tail: &[u64],
                writer: &mut bitstream::Writer,
                cx: &mut Context,
                write: impl FnOnce(&mut bitstream::Writer, Values<'_>) -> Result<(), Error>,
            ) -> Result<(), Error> {
                use BlockKind::*;
                match (self, cx.block()) {
                    $((Self::$variant(record), Some($blocks)) => {
                        writer.encode_with(record, cx, |writer, cx, values| {
                            with_tail(writer, values, tail, write, |reader| {
                                cx.long_calls = LongCalls::AsValues;
                                let size = $set::peek(reader, cx).and_then(|it| it.encoded_size(cx));
                                cx.long_calls = LongCalls::Refused;
                                size
                            })
                        })
                    })*
                    (&Self::Raw(RawRecord { code, operands, blob }), _) => {
                        write(writer, Values { code, operands, blob }).map(|()| cx.pass_untyped(code))
                    }
                    _ => Err(writer.error(invalid("the record belongs in another block"))),
                }
            }
        }

        #[cfg(feature = "text")]
        impl<'a> Record<'a> {
            /// Appends the text of a typed record, with no names from the string table.
            #[inline(always)]
            pub(crate) fn print(&self, printer: &mut text::CachingPrinter, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant(record) => printer.print(record, out),)*
                    Self::Raw(_) => {}
                }
            }

            /// Reads a typed record of `block`.
            pub(crate) fn parse(
                block: Option<BlockKind>,
                parser: &'a mut text::Parser,
                cursor: &mut text::Cursor<'_>,
                dialect: &mut impl text::Dialect,
            ) -> Result<Self, text::Mistake> {
                use BlockKind::*;
                match block {
                    $(Some($blocks) => parser.parse::<$set<'_>>(cursor, dialect).map(Self::$variant),)*
                    Some(_) => Err(cursor.expected("`raw`, `abbrev`, `block` or `}`")),
                    None => Err(cursor.expected("`block`")),
                }
            }
        }

        impl fmt::Display for Record<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant(record) => record.fmt(f),)*
                    Self::Raw(record) => record.fmt(f),
                }
            }
        }
    };
}

records! {
    BlockInfo(BlockInfoRecord) in BlockInfo,
    Identification(IdentificationRecord) in Identification,
    Module(ModuleRecord) in Module,
    AttributeList(AttributeListRecord) in AttributeLists,
    AttributeGroup(AttributeGroupRecord) in AttributeGroups,
    Type(TypeRecord) in Types | OldTypes,
    TypeName(TypeNameRecord) in TypeNames,
    Constant(ConstantRecord) in Constants,
    Function(FunctionRecord) in Function,
    ValueName(ValueNameRecord) in ValueNames,
    Metadata(MetadataRecord) in Metadata,
    Attachment(AttachmentRecord) in Attachments,
    UseList(UseListRecord) in UseLists,
    ModulePath(ModulePathRecord) in ModulePaths,
    Summary(SummaryRecord) in Summary | FullSummary,
    BundleTag(BundleTagRecord) in BundleTags,
    MetadataKind(MetadataKindRecord) in MetadataKinds,
    StringTable(StringTableRecord) in StringTable,
    SymbolCache(SymbolCacheRecord) in SymbolCache,
    SyncScope(SyncScopeRecord) in SyncScopes,
}

/// Writes `values` with `tail` after their operands. `known_words` decodes a record, and tells how
/// many of its words are not a tail.
#[inline(always)]
fn with_tail(
    writer: &mut bitstream::Writer,
    values: Values<'_>,
    tail: &[u64],
    write: impl FnOnce(&mut bitstream::Writer, Values<'_>) -> Result<(), Error>,
    known_words: impl FnOnce(&opcodec::Reader<'_, Words>) -> Result<u64, opcodec::Error>,
) -> Result<(), Error> {
    if tail.is_empty() {
        return write(writer, values);
    }
    let words = [&[values.code], values.operands, tail].concat();
    let reader = bitstream::reader_of(&words).leaving_tail();
    if values.blob.is_some() || known_words(&reader) != Ok(values.operands.len() as u64 + 1) {
        let cause = invalid("its tail would be read as one of its fields");
        return Err(writer.error(cause).in_record(Some(values.code)));
    }
    write(writer, Values { operands: &words[1..], ..values })
}

impl Record<'_> {
    /// Whether it is raw, or its enum's `Unknown`.
    pub fn is_untyped(&self) -> bool {
        self.variant().is_none_or(|variant| variant.unknown)
    }
}

impl<'a> From<RawRecord<'a>> for Record<'a> {
    fn from(record: RawRecord<'a>) -> Self {
        Self::Raw(record)
    }
}
