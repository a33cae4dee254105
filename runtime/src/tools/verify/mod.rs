//! Checking that code is fit to run. It needs the feature `verify`.

mod code;
mod inspection;
mod problems;
mod scope;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use self::inspection::Inspection;
pub use self::problems::{Problem, Problems};
use crate::operand::Place;
use crate::set::{Decoder, File, Instruction};

type Rule<'r, I> = Box<dyn FnMut(&I, Place) -> Result<(), String> + 'r>;

/// Checks that every instruction decodes, that every branch lands on one, and that the last is a
/// terminator, if the set has any. It does the same in each body of an instruction. A number of a type
/// with `defined_once` must have one definition, in the body that uses it or in a scope around that.
///
/// ```
/// use opcodec::verify::Verifier;
/// use opcodec::{Bytes, Instruction, Rel};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { #[op(terminator)] Halt, Divide(u8), JumpIf { to: Rel<i8> } }
///
/// assert!(Verifier::new(Op::decode_all(&[1, 5, 2, 0xfe, 0])).run().is_ok());
///
/// let problems = Verifier::new(Op::decode_all(&[1, 0, 2, 0xff]))
///     .rule(|op, _| if let Op::Divide(0) = op { Err("it divides by zero") } else { Ok(()) })
///     .run();
/// assert_eq!(problems.unwrap_err().to_string(), "\
/// at byte 0x0: Divide: it divides by zero
/// at byte 0x2: JumpIf, operand `to`: the target 0x1 is inside the instruction at 0x0
/// at byte 0x2: JumpIf: control runs off the end of the code");
/// ```
#[must_use = "only `run` checks anything"]
pub struct Verifier<'a, 'r, I: Instruction<'a>> {
    code: Decoder<'a, I>,
    rules: Vec<Rule<'r, I>>,
    entries: Vec<u64>,
    open_end: bool,
}

impl<'a, 'r, I: Instruction<'a>> Verifier<'a, 'r, I> {
    /// A verifier of all that remains of `code`. Make that [strict](Decoder::strict) to refuse what
    /// only a catch-all takes.
    pub fn new(code: Decoder<'a, I>) -> Self {
        Self { code, rules: Vec::new(), entries: Vec::new(), open_end: false }
    }

    /// Adds a rule of yours. It sees each instruction of this code in order, but not those of their
    /// bodies, and says what is wrong with it.
    pub fn rule<E: fmt::Display>(
        mut self,
        mut rule: impl FnMut(&I, Place) -> Result<(), E> + 'r,
    ) -> Self {
        self.rules.push(Box::new(move |op, at| rule(op, at).map_err(|error| error.to_string())));
        self
    }

    /// Requires an instruction at `position`, where control enters from outside.
    pub fn entry(mut self, position: u64) -> Self {
        self.entries.push(position);
        self
    }

    /// Whether control may run, or branch, to the end of the code.
    pub fn open_end(self, open_end: bool) -> Self {
        Self { open_end, ..self }
    }

    /// Reads the code once.
    ///
    /// # Errors
    ///
    /// What is wrong. Nothing is known of the code past an instruction that does not decode.
    pub fn run(mut self) -> Result<(), Problems> {
        let mut inspection = Inspection::new(I::KIND, false);
        let code = inspection.code(self.code, &mut self.rules, self.open_end);
        inspection.whole_code(&code, &self.entries);
        inspection.finish()
    }
}

/// Checks all bodies and indices of a file.
pub(crate) fn file<F: File>(file: &F) -> Result<(), Problems> {
    let mut inspection = Inspection::new(F::KIND, true);
    let Ok(()) = file.visit(&mut inspection);
    inspection.finish()
}

impl<'a, I: Instruction<'a>> fmt::Debug for Verifier<'a, '_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier").field("code", &self.code).finish_non_exhaustive()
    }
}
