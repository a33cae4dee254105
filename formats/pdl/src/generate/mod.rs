//! The generator: from `pdl_interp`, as text or built in Rust, to a [`Program`].
//!
//! A [`Function`] is blocks of [`Step`]s, one for each op of `pdl_interp`. This matcher finds
//! `x - x`, and its rewriter puts a zero in that place:
//!
//! ```
//! use opcodec_pdl::bytecode::{Kind, Version};
//! use opcodec_pdl::generate::{Function, Match, Step, compile};
//!
//! let (mut matcher, root) = Function::matcher();
//! let end = matcher.block();
//! matcher.require(Step::CheckOperationName("toy.sub"), &[root], end);
//! let operands = [0, 1].map(|index| matcher.define(Step::GetOperand(index), &[root]));
//! matcher.require(Step::AreEqual, &operands, end);
//! matcher.branch(Step::RecordMatch(Match::new("to_zero", 1)), &[root], &[end]);
//! matcher.enter(end);
//! matcher.add(Step::Finalize, &[]);
//!
//! let (mut to_zero, [root]) = Function::rewriter("to_zero", [Kind::Operation]);
//! let ty = to_zero.define(Step::CreateType("i32"), &[]);
//! let zero = to_zero.define(Step::create("toy.zero", &[]), &[ty]);
//! let result = to_zero.define(Step::GetResult(0), &[zero]);
//! to_zero.add(Step::Replace, &[root, result]);
//! to_zero.add(Step::Finalize, &[]);
//!
//! let program = compile(&matcher, &[to_zero], Version::Llvm22)?;
//! assert_eq!(program.parts().patterns[0].rewriter, "to_zero");
//! # Ok::<(), opcodec_pdl::Error>(())
//! ```

mod emit;
mod function;
mod order;
mod slots;
mod step;
mod tables;
mod text;

pub use function::{Block, Function, Var};
pub use step::{Match, Step};

use self::order::Order;
use self::tables::Tables;
use crate::bytecode::Version;
use crate::error::{Result, ensure};
use crate::program::{Constants, Memory, Parts, Program};

/// Generates the bytecode that MLIR would, but with the same slots on every run.
///
/// # Errors
///
/// If a step has the wrong inputs or stands where it may not, a value is used where it is not
/// defined, branches form a cycle, a match does not fit its rewriter, or a limit is passed.
pub fn compile(
    matcher: &Function<'_>,
    rewriters: &[Function<'_>],
    version: Version,
) -> Result<Program> {
    ensure!(matcher.is_matcher, "a rewriter was given as the matcher");
    let mut tables = Tables::new(rewriters)?;
    let mut prepared = Vec::new();
    // Constants are numbered in the order of the code, and the rewriters come first.
    for function in rewriters.iter().chain([matcher]) {
        let order = Order::of(function)?;
        let homes = slots::assign(&order)?;
        let mentions = tables.collect(&order)?;
        prepared.push((order, homes, mentions));
    }
    let most = |size: &dyn Fn(&slots::Homes) -> usize| {
        prepared.iter().map(|it| size(&it.1)).max().unwrap_or(0)
    };
    let values = most(&|homes| homes.slots);
    Constants::check_room(values, tables.constants.len())?;
    // No function has more stores than slots, and the depth of loops is limited.
    let [op_ranges, type_ranges, value_ranges] =
        [0, 1, 2].map(|class| most(&|homes| homes.stores[class]) as u16);
    let loop_levels =
        prepared.iter().map(|(order, ..)| order.loop_levels).max().unwrap_or(0) as u16;
    let memory =
        Memory { values: values as u16, op_ranges, type_ranges, value_ranges, loop_levels };

    let mut parts = Parts { version, memory, ..tables.into_parts() };
    let constants = Constants::new(&parts)?;
    let mut addresses = foldhash::HashMap::default();
    for (order, homes, mentions) in &prepared {
        let code = emit::function(order, homes, mentions, &constants.layout)?;
        if order.function.is_matcher {
            parts.matcher = code;
        } else {
            addresses.insert(
                order.function.name,
                u32::try_from(parts.rewriters.len() / 2).unwrap_or(u32::MAX),
            );
            parts.rewriters.extend(code);
        }
    }
    for pattern in &mut parts.patterns {
        pattern.rewriter_address = addresses[pattern.rewriter.as_str()];
    }
    Program::new(parts)
}
