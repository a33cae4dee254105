//! Matching and rewriting one op.

use std::cmp::Reverse;

use opcodec::{Instruction, Interpreter, Reader, RunError, RunErrorKind};

use super::machine::Machine;
use super::natives::Natives;
use super::sieve::{Sieve, Stretch};
use super::state::{Found, State};
use crate::bytecode::{Mem, Op, Section};
use crate::error::{Error, Result, ensure};
use crate::host::Host;
use crate::program::Program;

/// A [`Program`] that is linked to one host and its native functions.
///
/// ```
/// use opcodec_pdl::{Executor, Host, Ir, Natives, Program};
///
/// # let patterns = include_str!("../../tests/data/double_negation.mlir");
/// let program = Program::compile(patterns)?; // neg(neg(x)) becomes x
/// let mut ir = Ir::parse(r#"
///     %x = "toy.input"() : () -> i32
///     %y = "toy.neg"(%x) : (i32) -> i32
///     %z = "toy.neg"(%y) : (i32) -> i32"#)?;
/// let [input, inner, outer] = ir.walk()[..] else { unreachable!() };
///
/// let mut executor = Executor::new(&program, &mut ir, Natives::default())?;
/// assert!(executor.matches(&mut ir, inner)?.is_empty());
/// assert_eq!(executor.matches(&mut ir, outer)?[0].args.value(0)?, ir.result(input, 0));
/// assert!(executor.rewrite(&mut ir, outer)?);
/// assert_eq!(ir.walk(), [input, inner]);
/// # Ok::<(), opcodec_pdl::Error>(())
/// ```
pub struct Executor<'p, H: Host> {
    matcher: Interpreter<'p, Op<'p>>,
    rewriters: Interpreter<'p, Op<'p>>,
    sieve: Sieve<H>,
    pub(super) state: State<'p, H>,
}

impl<'p, H: Host> Executor<'p, H> {
    /// Looks up the program's names, attributes and types in `host`. Use it with that host only.
    ///
    /// # Errors
    ///
    /// If the program calls a function that is not among the `natives`, or the host refuses a constant.
    pub fn new(program: &'p Program, host: &mut H, natives: Natives<'p, H>) -> Result<Self> {
        let state = State::new(program, host, natives)?;
        let interpreter = |code| Interpreter::new(Reader::new(code), program.layout());
        Ok(Self {
            matcher: interpreter(&program.plan.code),
            rewriters: interpreter(&program.parts().rewriters),
            sieve: Sieve::new(program, &state.linked, host)?,
            state,
        })
    }

    /// The patterns that fit `op`: the highest benefit first, and equal ones in the order of the code.
    ///
    /// # Errors
    ///
    /// If `op` has been erased, a native constraint fails with an error, or the limit on work is passed.
    #[inline]
    pub fn matches(&mut self, host: &mut H, op: H::Op) -> Result<&[Found<H>]> {
        self.find(host, op, true)?;
        let matches = &mut self.state.matches[..self.state.found];
        if matches.len() > 1 {
            matches.sort_by_key(|found| Reverse(found.benefit));
        }
        Ok(matches)
    }

    /// Applies the best match of `op`, and tells whether there was one.
    ///
    /// # Errors
    ///
    /// As [`matches`](Self::matches), or if the rewriter meets a null entity or asks for a change that
    /// [`Rewriter`](crate::Rewriter) refuses. What it did before that remains, and no use is left dangling.
    pub fn rewrite(&mut self, host: &mut H, op: H::Op) -> Result<bool> {
        let is_found = self.find(host, op, false)?;
        if is_found {
            self.apply_best(host, op)?;
        }
        Ok(is_found)
    }

    #[inline(always)]
    pub(super) fn find(&mut self, host: &mut H, op: H::Op, keeps_all: bool) -> Result<bool> {
        ensure!(host.contains(op), "the op to match has been erased");
        (self.state.found, self.state.keeps_all) = (0, keeps_all);
        let Some(stretch) = self.sieve.stretch(host, op) else { return Ok(false) };
        self.run_matcher(host, op, stretch)?;
        Ok(self.state.found > 0)
    }

    #[inline(never)]
    fn run_matcher(&mut self, host: &mut H, op: H::Op, stretch: Stretch) -> Result<()> {
        let state = &mut self.state;
        state.end = stretch.end.into();
        state.loops.clear();
        state.memory.set_op(Mem(0), Some(op));
        let matcher = self.matcher.set_position(stretch.start.into());
        let ran = matcher.run(&mut Machine::<H, false>::new(state, host, op));
        ran.map_err(|error| blame_matcher(state.program, error).at(host.byte_offset(op)))
    }

    pub(super) fn apply_best(&mut self, host: &mut H, op: H::Op) -> Result<()> {
        let state = &mut self.state;
        let Found { pattern, ref args, .. } = state.matches[0];
        let pattern = &state.program.parts().patterns[pattern];
        state.memory.restore(args);
        state.changes.touched.clear();
        let blame =
            |error| Error::new(error).within(format_args!("rewriter {:?}", pattern.rewriter));
        let rewriter = self.rewriters.set_position(pattern.rewriter_address.into());
        let ran = rewriter.run(&mut Machine::<H, true>::new(state, host, op));
        ran.map_err(|error| blame(error).at(host.byte_offset(op)))
    }
}

/// Reports an error at its address in the program's listing. The interpreter knows only the address
/// in the optimized code.
#[cold]
fn blame_matcher(program: &Program, error: RunError<Error>) -> Error {
    let origin = program.plan.origin(error.position());
    match (error.kind(), program.matcher().find(|it| Some(it.0) == origin)) {
        (RunErrorKind::Handler(error), Some((address, op))) => {
            error.clone().in_instruction(Section::Matcher, address, op.variant().name)
        }
        _ => Error::new(error).within("matcher"),
    }
}
