//! One instruction or operand from its text.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::assembler::Program;
use super::expression::Follow;
use super::forms::Choices;
use super::nesting::Effort;
use super::{Cursor, Dialect, Mistake, Names};
use crate::error::Error;
use crate::operand::Label;
use crate::reflect::{Draft, Reborrow, Value};
use crate::schema::Field;

/// Reads what a [`Printer`](super::Printer) writes, one value at a time. It needs no context.
///
/// ```
/// use opcodec::text::{Cursor, Parser};
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Debug, PartialEq, Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> { Nop, Print { times: u8, text: &'a str } }
///
/// let (mut parser, mut cursor) = (Parser::new(), Cursor::new(br#"Print times: 2, "hi" @4"#));
/// let op = parser.parse::<Op>(&mut cursor, &mut ());
/// assert_eq!(op, Ok(Op::Print { times: 2, text: "hi" }));
/// assert!(cursor.eat("@"));
/// ```
pub struct Parser {
    pub(super) version: u32,
    pub(super) names: Names,
    pub(super) draft: Draft,
    /// Where the last value is in its text, and each operand of an instruction in it.
    pub(super) span: Range<usize>,
    pub(super) operands: Vec<(&'static Field, Range<usize>)>,
    /// What the assembler has gathered.
    pub(super) program: Box<Program>,
    /// The label that the next target stands for, though the text leaves it out.
    pub(super) here: Option<Label>,
    /// How many bodies and recursive values the next value lies inside, and how many entries of tables.
    pub(super) depth: u8,
    pub(super) entry_depth: u8,
    pub(super) effort: Effort,
    pub(super) choices: Choices,
}

impl Parser {
    /// A parser for the latest version of a set.
    pub fn new() -> Self {
        let (names, draft, span, operands, program, here, depth, entry_depth, effort, choices) =
            Default::default();
        Self {
            version: u32::MAX,
            names,
            draft,
            span,
            operands,
            program,
            here,
            depth,
            entry_depth,
            effort,
            choices,
        }
    }

    /// Chooses among variants that have one name in different versions.
    pub fn set_version(&mut self, version: u32) {
        self.version = version;
    }

    /// The value at the cursor, which is left after its last token. Its lists and strings live here.
    ///
    /// # Errors
    ///
    /// The first mistake.
    pub fn parse<T: Value + Reborrow>(
        &mut self,
        cursor: &mut Cursor<'_>,
        dialect: &mut impl Dialect,
    ) -> Result<T::At<'_>, Mistake> {
        self.read(T::KIND, Follow::OPERAND, cursor, dialect)?;
        self.draft.finish::<T>().map_err(|error| self.locate(error))
    }

    /// Places an error from encoding the last value at the operand that it is about.
    pub fn locate(&self, error: Error) -> Mistake {
        let is_at_fault = |field| error.operand().is_some_and(|other| core::ptr::eq(field, other));
        let operand = self.operands.iter().find(|(field, _)| is_at_fault(*field));
        let span = operand.map_or(&self.span, |(_, span)| span);
        Mistake::new(span.clone(), error.without_position())
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("version", &self.version).finish_non_exhaustive()
    }
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}
