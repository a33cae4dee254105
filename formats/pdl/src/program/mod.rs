//! A compiled program: bytecode and its tables.

mod constants;
mod effects;
mod file;
mod graph;
mod listing;
mod parts;
mod plan;
mod verify;

pub(crate) use self::constants::{Constants, NO_COUNTS, Role};
pub use self::parts::{Constant, Memory, Parts, Pattern};
pub(crate) use self::plan::{Guard, Plan, Site};
pub(crate) use self::verify::{MAX_LOOP_DEPTH, Needs};
use crate::bytecode::{Layout, Op, instructions};
use crate::error::Result;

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
