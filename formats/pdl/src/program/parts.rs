//! The code and tables of a program.

use opcodec::Operand;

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
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Parts {
    /// Whose numbering and layouts the code has.
    pub version: Version,
    /// The memory that the code needs.
    pub memory: Memory,
    /// The constants. The first has the memory index `memory.values`.
    pub constants: Vec<Constant>,
    /// The patterns that `RecordMatch` refers to.
    pub patterns: Vec<Pattern>,
    /// The names of native constraints.
    pub constraints: Vec<String>,
    /// The names of native rewrites.
    pub rewrites: Vec<String>,
    /// The matcher's fields, each with its low byte first.
    pub matcher: Vec<u8>,
    /// The fields of all rewriters, end to end.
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
    Attribute(#[op(count = u32)] String),
    /// A type, such as `i32`.
    #[op(text = "type {0}")]
    Type(#[op(count = u32)] String),
    /// The name of an op, without quotes.
    #[op(text = "op {0}")]
    OperationName(#[op(count = u32)] String),
}

/// What one `RecordMatch` stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// Of several matches, the one with the highest benefit is applied. It is at most 32,767.
    pub benefit: u16,
    /// Where its rewriter starts, in fields.
    pub rewriter_address: u32,
    /// The name of its rewriter.
    pub rewriter: String,
    /// The name of the root op that the pattern expects. It is informative only: the matcher runs
    /// on every op.
    pub root: Option<String>,
    /// The names of the ops that the pattern declares it may create.
    pub generated_ops: Vec<String>,
}
