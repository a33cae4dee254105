//! A compiled program: bytecode and its tables.

mod assembler;
mod constants;
pub(crate) mod effects;
mod file;
mod graph;
mod listing;
mod verify;

use opcodec::{Decoder, Operand, Reader};

pub(crate) use self::constants::{Constants, Role};
use self::file::Flagged;
pub(crate) use self::verify::{MAX_LOOP_DEPTH, Needs};
use crate::bytecode::{Layout, Op, Version};
use crate::error::{Error, Result};
use crate::plan::Plan;

/// A verified program: a matcher, its rewriters and their tables. `Display` gives its
/// [listing](Self::listing).
///
/// The [crate's example](crate) compiles one and runs it.
#[derive(Debug, Clone)]
pub struct Program {
    parts: Parts,
    pub(crate) constants: Constants,
    pub(crate) needs: Needs,
    pub(crate) plan: Plan,
}

/// All that a [`Program`] consists of, unverified.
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
    #[op(count = u32, with = file::Text)]
    pub constraints: Vec<String>,
    /// The names of native rewrites.
    #[op(count = u32, with = file::Text)]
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
    Attribute(#[op(with = file::Text)] String),
    /// A type, such as `i32`.
    #[op(text = "type {0}")]
    Type(#[op(with = file::Text)] String),
    /// The name of an op, without quotes.
    #[op(text = "op {0}")]
    OperationName(#[op(with = file::Text)] String),
}

/// What one `RecordMatch` stands for.
#[derive(Debug, Clone, PartialEq, Eq, Operand)]
pub struct Pattern {
    /// Of several matches, the one with the highest benefit is applied. It is at most 32,767.
    pub benefit: u16,
    /// Where its rewriter starts, in fields.
    pub rewriter_address: u32,
    /// The name of its rewriter.
    #[op(with = file::Text)]
    pub rewriter: String,
    /// The name of the op that it is meant for. The matcher runs on every op all the same.
    #[op(with = Flagged, whole)]
    pub root: Option<String>,
    /// The names of the ops that it says it creates.
    #[op(count = u32, with = file::Text)]
    pub generated_ops: Vec<String>,
}

impl Program {
    /// Verifies `parts`: every instruction decodes and stands where it may, every jump goes forward
    /// to an instruction, loops nest, and every read finds an entity of the right kind on all paths.
    ///
    /// # Errors
    ///
    /// If one of these does not hold, or a limit is passed.
    pub fn new(parts: Parts) -> Result<Self> {
        let constants = Constants::new(&parts)?;
        let needs = verify::program(&parts, &constants)?;
        let plan = Plan::new(&parts, &constants)?;
        Ok(Self { parts, constants, needs, plan })
    }

    /// The code and the tables.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The context for decoding and encoding this program's instructions.
    pub fn layout(&self) -> Layout {
        self.constants.layout.clone()
    }

    /// The matcher's instructions, each with its address.
    pub fn matcher(&self) -> impl Iterator<Item = (u32, Op<'_>)> {
        instructions(&self.parts.matcher, self.layout()).flatten()
    }

    /// The instructions of all rewriters, each with its address.
    pub fn rewriters(&self) -> impl Iterator<Item = (u32, Op<'_>)> {
        instructions(&self.parts.rewriters, self.layout()).flatten()
    }
}

pub(crate) fn instructions(
    code: &[u8],
    layout: Layout,
) -> impl Iterator<Item = Result<(u32, Op<'_>), opcodec::Error>> {
    let mut decoder = Decoder::new(Reader::new(code), layout);
    std::iter::from_fn(move || {
        let address = decoder.position() as u32;
        Some(decoder.next()?.map(|op| (address, op)))
    })
}

/// One of the two arrays of code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Matcher,
    Rewriters,
}

impl Section {
    /// Says which instruction an error is about, in the words that opcodec uses.
    pub(crate) fn blame(self, address: u32, name: &str, error: Error) -> Error {
        let section = if self == Self::Matcher { "matcher" } else { "rewriters" };
        let byte = u64::from(address) * 2;
        let error =
            error.within(format_args!("{section}: at word {address} (byte {byte:#x}): {name}"));
        error.at_instruction(self, address)
    }
}
