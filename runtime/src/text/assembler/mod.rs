//! The assembler. It reads a whole text as the schema directs, and then has builders lay it out.

mod directives;
mod effects;
mod entries;
mod layout;
mod scopes;
mod source;
mod statements;
mod symbols;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;

pub(super) use self::effects::Effect;
use self::layout::Layout;
pub(super) use self::scopes::Program;
use self::symbols::Numbering;
use super::{Cursor, Diagnostics, Dialect, Mistake, Parser};
use crate::builder::bodies::make_file;
use crate::set::{Context, File, InstructionSet};

/// A text is read again while its names, keys and entries still change their numbers, up to this many times.
const MOST_PASSES: usize = 12;

/// What [`assemble`] or [`assemble_file`] made of a text.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assembled {
    /// The code or the file. A bit stream's last byte is padded with zeros.
    pub bytes: Vec<u8>,
    /// The position of each label outside braces, in units of its code's stream.
    pub labels: BTreeMap<String, u64>,
    /// By the name of a file's body: where each instruction ends, and its offset in the text.
    lines: BTreeMap<&'static str, Vec<(u64, usize)>>,
}

impl Assembled {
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
    let version = context().version();
    let (mut parser, source) = read(text, |parser| {
        parser.set_version(version);
        parser.all_code(I::SET, &mut Cursor::new(text), dialect)
    })?;
    let mut layout = Layout::new(&mut parser, text, dialect, Vec::from([("", source)]));
    let built = layout.code::<I>(source, &context);
    layout.finish(built.map(|built| built.bytes).unwrap_or_default())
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
    let (mut parser, file) =
        read(text, |parser| parser.file(F::KIND, &mut Cursor::new(text), dialect))?;
    let mut layout = Layout::new(&mut parser, text, dialect, file.bodies.clone());
    let bytes = make_file::<F>(&file.recording, &mut layout).unwrap_or_else(|error| {
        let start = file.offset_of(error.path());
        layout.blame(file.refused_string::<F>(text).unwrap_or(Mistake::new(start..start, error)));
        Vec::new()
    });
    layout.finish(bytes)
}

/// Has `pass` read the text, and again until each name has its number.
fn read<T>(
    text: &[u8],
    mut pass: impl FnMut(&mut Parser) -> T,
) -> Result<(Parser, T), Diagnostics> {
    let (mut parser, mut numbering) = (Parser::new(), None);
    let mut passes = 0;
    loop {
        passes += 1;
        *parser.program = Program::new(numbering);
        let outcome = pass(&mut parser);
        let program = &mut parser.program;
        let next = program.symbols.is_needed.then(|| Numbering::of(program));
        let mut mistakes = take(&mut program.mistakes);
        if next == program.numbering || passes == MOST_PASSES {
            if next != program.numbering {
                mistakes.push(Mistake::new(
                    0..0,
                    "the names, keys and entries of this text depend on each other",
                ));
            }
            return report(text, mistakes).into_result((parser, outcome));
        }
        numbering = next;
    }
}

fn report(text: &[u8], mistakes: Vec<Mistake>) -> Diagnostics {
    let mut diagnostics = Diagnostics::default();
    mistakes.into_iter().for_each(|mistake| diagnostics.add(text, mistake));
    diagnostics
}
