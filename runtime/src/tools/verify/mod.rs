//! Checking that code is fit to run. It needs the feature `verify`.

mod problems;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

pub use problems::{Problem, Problems};

use crate::operand::Place;
use crate::set::{Decoder, Instruction, StreamOf};
use crate::tools::flow::{Branch, Branches, Destination, for_each_placed};

type Rule<'r, I> = Box<dyn FnMut(&I, Place) -> Result<(), String> + 'r>;

/// Checks that every instruction decodes, that every branch lands on one, and that the last is a
/// terminator, if the set has any.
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

    /// Adds a rule of yours. It sees each instruction in order, and says what is wrong with it.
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
        let (mut problems, mut branches) = (Problems::default(), Branches::new(I::SCHEMA));
        let problem = |position, message: &str| Problem::new::<StreamOf<'a, I>>(position, message);
        let open_end = self.open_end || !I::SCHEMA.variants.iter().any(|each| each.terminator);
        let end = self.code.position();
        let mut code = Extent { starts: Vec::new(), end, is_whole: true, open_end };
        let mut last = None;
        let decoded = for_each_placed(self.code, |op, at| {
            for message in self.rules.iter_mut().filter_map(|rule| rule(op, at).err()) {
                problems.add(problem(at.start(), &message).in_instruction(op.variant()));
            }
            branches.add(op, at);
            code.starts.push(at.start());
            (code.end, last) = (at.end(), Some((at.start(), op.variant())));
        });
        code.is_whole = decoded.map_err(|error| problems.add(error)).is_ok();

        for branch in &branches.all {
            if let Some(fault) = code.fault_of(branch, branches.landing(branch)) {
                let problem = problem(branch.from, &fault).in_instruction(branch.variant);
                problems.add(problem.in_operand(branch.field));
            }
        }
        for (entry, fault) in self.entries.iter().filter_map(|&at| Some((at, code.fault_at(at)?))) {
            problems.add(problem(entry, &format!("the entry point is {fault}")));
        }
        match last {
            _ if open_end || !code.is_whole => {}
            Some((_, variant)) if variant.terminator => {}
            Some((start, variant)) => problems.add(
                problem(start, "control runs off the end of the code").in_instruction(variant),
            ),
            None => problems.add(problem(end, "the code has no instruction")),
        }
        problems.into_result()
    }
}

impl<'a, I: Instruction<'a>> fmt::Debug for Verifier<'a, '_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier").field("code", &self.code).finish_non_exhaustive()
    }
}

/// The instructions that decoded.
struct Extent {
    starts: Vec<u64>,
    end: u64,
    is_whole: bool,
    open_end: bool,
}

impl Extent {
    fn fault_of(&self, branch: &Branch, landing: Option<u64>) -> Option<String> {
        match (landing, branch.to) {
            (Some(at), _) => Some(format!("the target {at:#x} is {}", self.fault_at(at)?)),
            (None, Destination::Position(_)) => Some("the target is outside the code".into()),
            (None, Destination::Label((name, number))) => {
                self.is_whole.then(|| format!("no instruction defines {name} {number}"))
            }
        }
    }

    /// Why control cannot go to `position`.
    fn fault_at(&self, position: u64) -> Option<String> {
        if position >= self.end {
            let may_be_right = !self.is_whole || self.open_end && position == self.end;
            return (!may_be_right).then(|| "past the last instruction".into());
        }
        let before = self.starts.get(..self.starts.binary_search(&position).err()?)?;
        Some(match before.last() {
            Some(&start) => format!("inside the instruction at {start:#x}"),
            None => "before the first instruction".into(),
        })
    }
}
