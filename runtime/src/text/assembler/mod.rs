//! The assembler. It reads a whole text as the schema directs, and then lays it out.

mod conditions;
mod data;
mod directives;
mod effects;
mod entries;
mod file;
mod holes;
mod labels;
mod layout;
mod macros;
mod options;
mod output;
mod placing;
mod rehearsal;
mod repeats;
mod scopes;
mod source;
mod statements;
mod symbols;
mod texts;
mod values;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::PathBuf;

pub(super) use self::effects::Effect;
pub use self::options::Assembler;
pub(super) use self::placing::checked_address;
pub(super) use self::rehearsal::Rehearsal;
pub(super) use self::scopes::Program;
pub(super) use self::values::{Node, Term, Unary, wrapped};
use super::{Diagnostics, Dialect};
use crate::schema::{Coding, Schema, Tag, Variant, reachable};
use crate::set::{File, InstructionSet, StreamOfSet};
use crate::stream::Geometry;

/// What [`assemble`], [`assemble_file`] or an [`Assembler`], which has an example, made of a text.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assembled {
    /// The code or the file. A bit stream's last byte is padded with zeros.
    pub bytes: Vec<u8>,
    /// The address of the first of them.
    pub origin: u64,
    /// The address of each label outside braces that is not local, in units of its code's stream.
    pub labels: BTreeMap<String, u64>,
    /// The value of each constant.
    pub constants: BTreeMap<String, i128>,
    /// The files that the text includes.
    pub files: Vec<PathBuf>,
    /// Each line of the text after its address and its units, if the assembler was asked for that.
    pub annotated: String,
    /// By the name of a file's body: where each instruction ends, and its offset in the text.
    lines: BTreeMap<&'static str, Vec<(u64, usize)>>,
}

/// Whether the bytes of each instruction depend on its operands alone, and not on its place.
pub(super) fn is_rigid<I: InstructionSet>() -> bool {
    size_of::<I::Start>() == 0
        && !StreamOfSet::<I>::PACKED
        && !I::SET.open_ended
        && !reachable(I::SET).into_iter().any(may_read_position)
}

/// Alignment does, and a user's codec can.
fn may_read_position(schema: &Schema) -> bool {
    let in_variant = |variant: &Variant| {
        let mut stored = variant.fields.iter().map(|field| field.storage);
        variant.align > 1
            || stored.any(|it| it.alignment.is_some() || matches!(it.coding, Coding::Custom(_)))
    };
    matches!(schema.tag, Tag::Codec(Coding::Custom(_))) || schema.variants.iter().any(in_variant)
}

impl Assembled {
    fn empty() -> Self {
        let (bytes, origin, labels, constants, files, annotated, lines) = Default::default();
        Self { bytes, origin, labels, constants, files, annotated, lines }
    }

    /// A line `name = 0x1f` for each label and constant, from the lowest value up. Another text can
    /// include it.
    pub fn symbols(&self) -> String {
        let labels = self.labels.iter().map(|(name, &address)| (address.into(), name));
        let mut all: Vec<_> =
            labels.chain(self.constants.iter().map(|(name, &value)| (value, name))).collect();
        all.sort_unstable();
        let line = |(value, name): (i128, _)| {
            format!("{name} = {}{:#x}\n", if value < 0 { "-" } else { "" }, value.unsigned_abs())
        };
        all.into_iter().map(line).collect()
    }

    /// The byte of the text at which the line starts that gave the unit at `position` of `body`,
    /// which is a field of the file itself. [`assemble_file`] has an example.
    pub fn text_offset(&self, body: &str, position: u64) -> Option<usize> {
        let lines = self.lines.get(body)?;
        Some(lines.get(lines.partition_point(|&(end, _)| end <= position))?.1)
    }
}

/// [`Instruction::assemble`](crate::Instruction::assemble), with a [`Dialect`] and a context of
/// yours. Each pass starts in the context that `context` gives.
///
/// ```
/// use opcodec::{Bytes, Instruction, Version};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, context = Version)]
/// enum Op { #[op(versions = 2..)] Yield, Halt }
///
/// let assembled = opcodec::text::assemble::<Op>(b"Halt\nmain: Halt", || Version(1), &mut ())?;
/// assert_eq!((assembled.bytes, assembled.labels["main"]), (vec![0, 0], 1));
/// # Ok::<(), opcodec::text::Diagnostics>(())
/// ```
///
/// # Errors
///
/// The mistakes in the text. Those that only encoding finds come once there are no others.
pub fn assemble<I: InstructionSet>(
    text: &[u8],
    context: impl Fn() -> I::Start,
    dialect: &mut impl Dialect,
) -> Result<Assembled, Diagnostics> {
    Assembler::new().assemble::<I>(text, context, dialect)
}

/// [`File::assemble`], with a [`Dialect`] of yours.
///
/// ```
/// use opcodec::text::{Listing, assemble_file};
/// use opcodec::{Body, Bytes, Instruction, Operand, Table};
///
/// #[derive(Operand)]
/// struct Text(u8);
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Halt, Print(Text) }
///
/// #[derive(Operand)]
/// #[op(magic = b"HI")]
/// struct Script<'a> {
///     #[op(name = "text", count = u8)]
///     texts: Table<Text, &'a str>,
///     main: Body<'a, Op>,
/// }
///
/// let assembled = assemble_file::<Script>(b"main: Print \"hi\"\n Halt", &mut ())?;
/// assert_eq!(assembled.bytes, b"HI\x01hi\0\x01\0\0");
/// assert_eq!(assembled.text_offset("main", 2), Some(18));
///
/// let mut text = String::new();
/// Listing::new().write_file::<Script>(&assembled.bytes, &mut (), &mut text)?;
/// assert_eq!(text, ".text \"hi\"\n\nmain:\n    Print \"hi\"\n    Halt\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As [`assemble`].
pub fn assemble_file<F: File>(
    text: &[u8],
    dialect: &mut impl Dialect,
) -> Result<Assembled, Diagnostics> {
    Assembler::new().assemble_file::<F>(text, dialect)
}
