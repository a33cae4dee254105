//! The code and tables of a program. Their derives give the layout of its file.

use opcodec::{Codec, Operand, Reader, Stream, Writer};

use crate::bytecode::Version;

/// All that a [`Program`](crate::Program) consists of, unverified.
///
/// ```
/// use opcodec::Instruction;
/// use opcodec_pdl::{Memory, Parts, Program, bytecode::Op};
///
/// let memory = Memory { values: 1, ..Memory::default() };
/// let matcher = Op::encode_all(&[Op::Finalize])?;
/// let program = Program::new(Parts { memory, matcher, ..Parts::default() })?;
/// assert_eq!(program.matcher().count(), 1);
/// assert!(Program::new(Parts { memory, ..Parts::default() }).is_err());
/// # Ok::<(), opcodec_pdl::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Operand)]
pub struct Parts {
    /// Whose numbering and layouts the code has.
    pub version: Version,
    /// The memory that the code needs.
    pub memory: Memory,
    /// The constants. The first has the memory index `memory.values`.
    #[op(count = u32)]
    pub constants: Vec<Constant>,
    /// The patterns that `RecordMatch` refers to.
    #[op(count = u32)]
    pub patterns: Vec<Pattern>,
    /// The names of native constraints.
    #[op(count = u32, with = Text)]
    pub constraints: Vec<String>,
    /// The names of native rewrites.
    #[op(count = u32, with = Text)]
    pub rewrites: Vec<String>,
    /// The matcher's fields, each with its low byte first.
    #[op(count = u32)]
    pub matcher: Vec<u8>,
    /// The fields of all rewriters, end to end.
    #[op(count = u32)]
    pub rewriters: Vec<u8>,
}

/// The sizes of a program's memory. See [`Parts`] for an example.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Operand)]
pub struct Memory {
    /// Slots, each for one entity.
    pub values: u16,
    /// Stores for ranges of ops.
    pub op_ranges: u16,
    /// Stores for ranges of types.
    pub type_ranges: u16,
    /// Stores for ranges of values.
    pub value_ranges: u16,
    /// How deep loops nest.
    pub loop_levels: u16,
}

impl Memory {
    /// The numbers of stores, by class.
    pub(crate) fn stores(&self) -> [usize; 3] {
        [self.op_ranges, self.type_ranges, self.value_ranges].map(usize::from)
    }
}

/// An entry of the constant table, as MLIR text.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Operand)]
pub enum Constant {
    /// An attribute, such as `7 : i32`.
    #[op(text = "attr {0}")]
    Attribute(#[op(with = Text)] String),
    /// A type, such as `i32`.
    #[op(text = "type {0}")]
    Type(#[op(with = Text)] String),
    /// The name of an op, without quotes.
    #[op(text = "op {0}")]
    OperationName(#[op(with = Text)] String),
}

/// What one `RecordMatch` stands for.
#[derive(Debug, Clone, PartialEq, Eq, Operand)]
pub struct Pattern {
    /// Of several matches, the one with the highest benefit is applied. It is at most 32,767.
    pub benefit: u16,
    /// Where its rewriter starts, in fields.
    pub rewriter_address: u32,
    /// The name of its rewriter.
    #[op(with = Text)]
    pub rewriter: String,
    /// The name of the root op that the pattern expects. It is informative only: the matcher runs
    /// on every op.
    #[op(with = Flagged, whole)]
    pub root: Option<String>,
    /// The names of the ops that the pattern declares it may create.
    #[op(count = u32, with = Text)]
    pub generated_ops: Vec<String>,
}

#[derive(Operand)]
struct CountedText<'a>(#[op(count = u32)] &'a str);

/// UTF-8 after its length in bytes.
struct Text;

impl<S: Stream, C> Codec<'_, String, S, C> for Text {
    fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<String, opcodec::Error> {
        CountedText::decode(reader, &()).map(|text| text.0.to_owned())
    }

    fn encode(text: &String, writer: &mut Writer<'_, S>, _: &C) -> Result<(), opcodec::Error> {
        CountedText(text).encode(writer, &())
    }
}

/// A flag, and then a [`Text`] if it is set.
struct Flagged;

impl<S: Stream, C> Codec<'_, Option<String>, S, C> for Flagged {
    fn decode(reader: &mut Reader<'_, S>, cx: &C) -> Result<Option<String>, opcodec::Error> {
        bool::decode(reader, cx)?.then(|| Text::decode(reader, cx)).transpose()
    }

    fn encode(
        text: &Option<String>,
        writer: &mut Writer<'_, S>,
        cx: &C,
    ) -> Result<(), opcodec::Error> {
        text.is_some().encode(writer, cx)?;
        text.iter().try_for_each(|text| Text::encode(text, writer, cx))
    }
}
