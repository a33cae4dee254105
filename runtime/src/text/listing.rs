//! The disassembler.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::fmt::Write;

use super::long_branches::labels_keep_layout;
use super::{Dialect, Printer};
use crate::error::Error;
use crate::operand::{AnyTarget, Place};
use crate::reflect::{Draft, OperandVisitor, Slot, Value};
use crate::set::{Decoder, Format, Instruction, InstructionSet, StreamOf};
use crate::stream::{Buffer, Geometry, Reader, Stream};

const INDENT: &str = "    ";
const COMMENT_COLUMN: usize = 40;

/// How code is listed. With any options, assembling the listing gives the same units.
///
/// An instruction that would be encoded in another way, such as a LEB128 number with spare bytes, is
/// listed as `.units`.
///
/// ```
/// use opcodec::text::Listing;
/// use opcodec::{Bytes, Instruction, Uleb};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Push(#[op(with = Uleb)] u32);
///
/// let text = Listing::new().offsets(true).units(true).label(0, "main").list::<Push>(&[0, 3, 0, 0x83, 0])?;
/// assert_eq!(text, "main:
///     Push 3                              ; 0x0000: 00 03
///     .units 0x00, 0x83, 0x00             ; 0x0002: Push 3
/// ");
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Listing {
    offsets: bool,
    units: bool,
    printer: Printer,
    labels: Labels,
}

pub(super) type Labels = BTreeMap<u64, Vec<String>>;

impl Listing {
    /// The plainest listing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a comment gives each instruction's position, in units of the stream.
    #[must_use]
    pub fn offsets(self, offsets: bool) -> Self {
        Self { offsets, ..self }
    }

    /// Whether a comment gives each instruction's units.
    #[must_use]
    pub fn units(self, units: bool) -> Self {
        Self { units, ..self }
    }

    /// Whether operands have their names before them.
    #[must_use]
    pub fn field_names(self, field_names: bool) -> Self {
        Self { printer: Printer { field_names }, ..self }
    }

    /// Gives the instruction at `position` a label, as for an entry point. The name is made of
    /// letters, digits, `_`, `.` and `$`, and does not start with a digit.
    #[must_use]
    pub fn label(mut self, position: u64, name: impl Into<String>) -> Self {
        self.labels.entry(position).or_default().push(name.into());
        self
    }

    /// The listing of `bytes`, from the default context. For a stream of bits, use
    /// [`write`](Self::write) with a reader that ends where the instructions do.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn list<I: InstructionSet<Start: Default>>(&self, bytes: &[u8]) -> Result<String, Error> {
        const { assert!(!<I::Frame as Format>::Stream::PACKED, "use `write` for a stream of bits") };
        let mut text = String::new();
        self.write::<I>(Reader::new(bytes), Default::default, &mut (), &mut text)?;
        Ok(text)
    }

    /// Appends the listing of `code` to `text`. Each pass starts in the context that `context` gives.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode. Those before it are listed.
    pub fn write<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
        text: &mut String,
    ) -> Result<(), Error> {
        let labels = self.all_labels(Decoder::<I::Op<'_>>::new(code, context()));
        let none = Labels::new();
        let targets =
            if labels_keep_layout::<I>(code, &context, &labels) { &labels } else { &none };
        self.write_lines::<I>(code, &context, [&labels, targets], dialect, text)
    }

    /// `labels` stand before instructions, and `targets` in branches.
    pub(super) fn write_lines<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: &impl Fn() -> I::Start,
        [labels, targets]: [&Labels; 2],
        dialect: &mut impl Dialect,
        text: &mut String,
    ) -> Result<(), Error> {
        // The code and the context that an assembler would have after the lines so far.
        let (mut assembled, mut assembler_context) = (Buffer::new(), context());
        assembled.append_zeros(code.position())?;
        let (mut decoder, mut rest) = (Decoder::<I::Op<'_>>::new(code, context()), code);
        let mut draft = Draft::new();
        loop {
            let start = decoder.position();
            for name in labels.get(&start).into_iter().flatten() {
                let _ = writeln!(text, "{name}:");
            }
            let Some(op) = decoder.next().transpose()? else { return Ok(()) };
            // Text has only the parts of a value, and not, say, the padding after a string.
            draft.recorder.bytes.clear();
            draft.recorder.record(&op);
            let op = draft.finish_with(I::__rebuild_op)?;
            let units = rest.split(decoder.position() - start)?;
            let at = Place::new(start, decoder.position());
            let print = |text: &mut String| self.print(&op, at, targets, dialect, text);
            let is_canonical = encodes_as(&op, &assembler_context, units, &mut assembled)?;
            op.update(&mut assembler_context);
            self.line(units, is_canonical, print, text);
        }
    }

    pub(crate) fn print(
        &self,
        op: &impl Value,
        at: Place,
        labels: &Labels,
        dialect: &mut impl Dialect,
        text: &mut String,
    ) {
        self.printer.print(op, &mut WithLabels { dialect, labels, at }, text);
    }

    /// The given labels, and one for each other instruction that a branch lands on.
    pub(crate) fn all_labels<'a, I: Instruction<'a>>(&self, mut decoder: Decoder<'a, I>) -> Labels {
        let mut targets = Targets { at: Place::new(0, 0), found: BTreeSet::new() };
        let mut starts = alloc::vec![decoder.position()];
        while let Some(Ok(op)) = decoder.next() {
            targets.at = Place::new(starts.last().copied().unwrap_or(0), decoder.position());
            let Ok(()) = op.visit(&mut targets);
            starts.push(decoder.position());
        }
        let given: BTreeSet<_> = self.labels.values().flatten().collect();
        let names =
            (0u64..).map(|number| format!("L{number}")).filter(|name| !given.contains(name));
        let unnamed = targets.found.into_iter().filter(|found| !self.labels.contains_key(found));
        let mut labels = self.labels.clone();
        labels.retain(|position, _| starts.binary_search(position).is_ok());
        let landings = unnamed.filter(|position| starts.binary_search(position).is_ok());
        labels.extend(landings.zip(names.map(|name| alloc::vec![name])));
        labels
    }

    fn line<S: Stream>(
        &self,
        units: Reader<'_, S>,
        is_canonical: bool,
        mut print: impl FnMut(&mut String),
        text: &mut String,
    ) {
        let start = text.len();
        text.push_str(INDENT);
        if is_canonical {
            print(text);
        } else {
            write_units(units, [".units 0x", ", 0x"], text);
        }
        let says_more = self.units || !is_canonical;
        if self.offsets || says_more {
            let width = text.get(start..).map_or(0, |line| line.chars().count());
            let _ = write!(text, "{:1$};", "", COMMENT_COLUMN.saturating_sub(width).max(1));
        }
        if self.offsets {
            let _ = write!(text, " {:#06x}{}", units.position(), if says_more { ":" } else { "" });
        }
        if !is_canonical {
            text.push(' ');
            print(text);
        } else if self.units {
            write_units(units, [" ", if S::PACKED { "" } else { " " }], text);
        }
        text.push('\n');
    }
}

fn write_units<S: Stream>(units: Reader<'_, S>, [first, between]: [&str; 2], text: &mut String) {
    let digits = S::UNIT_BITS.div_ceil(4) as usize;
    for (index, unit) in units.units().enumerate() {
        let _ = write!(text, "{}{unit:0digits$x}", if index == 0 { first } else { between });
    }
}

/// Whether `op` encodes as `units` when it follows the code in `before`. Appends `units` either way.
fn encodes_as<'a, I: Instruction<'a>>(
    op: &I,
    context: &I::Context,
    units: Reader<'_, StreamOf<'a, I>>,
    before: &mut Buffer<StreamOf<'a, I>>,
) -> Result<bool, Error> {
    let same = before.append(|writer| {
        op.encode_to(writer, context)?;
        // What did not fit cannot be read back. The buffer grows then, and this runs again.
        let written = writer.read_back(units.position());
        let differs = written.is_some_and(|written| !written.units().eq(units.units()));
        if differs { Err(Error::invalid("")) } else { Ok(()) }
    });
    if same.is_err() {
        before.append_units(units)?;
    }
    Ok(same.is_ok())
}

struct Targets {
    at: Place,
    found: BTreeSet<u64>,
}

impl OperandVisitor for Targets {
    type Error = Infallible;

    fn target(&mut self, target: AnyTarget) -> Result<(), Infallible> {
        self.found.extend(target.resolve(self.at));
        Ok(())
    }
}

struct WithLabels<'l, D> {
    dialect: &'l mut D,
    labels: &'l Labels,
    at: Place,
}

impl<D: Dialect> Dialect for WithLabels<'_, D> {
    #[inline]
    fn print(&mut self, slot: Slot, number: i128, text: &mut String) -> bool {
        self.dialect.print(slot, number, text)
    }

    fn print_target(&mut self, target: AnyTarget, text: &mut String) -> bool {
        let name = target.resolve(self.at).and_then(|position| self.labels.get(&position)?.first());
        name.inspect(|name| text.push_str(name)).is_some()
    }
}
