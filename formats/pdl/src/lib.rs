//! MLIR's PDL bytecode: a generator, an executor for any IR, and a greedy rewrite driver.
//!
//! A [`Program`] is compiled from `pdl_interp`, or [built in Rust](generate). An [`Executor`] runs it
//! on a [`Host`]: your own IR, or [`Ir`], which reads and prints MLIR's generic syntax.
//!
//! ```
//! use opcodec_pdl::{Executor, Ir, Limits, Natives, Program};
//!
//! # let patterns = include_str!("../tests/data/double_negation.mlir");
//! let program = Program::compile(patterns)?; // neg(neg(x)) becomes x
//! let program = Program::from_bytes(&program.to_bytes()?)?;
//! let mut ir = Ir::parse(r#"
//!     %x = "toy.input"() : () -> i32
//!     %y = "toy.neg"(%x) : (i32) -> i32
//!     %z = "toy.neg"(%y) : (i32) -> i32
//!     "toy.output"(%z) : (i32) -> ()"#)?;
//!
//! let mut executor = Executor::new(&program, &mut ir, Natives::default())?;
//! let outcome = executor.rewrite_greedily(&mut ir, Limits::default())?;
//! assert!(outcome.converged && outcome.rewrites == 1);
//! assert!(ir.to_string().contains(r#""toy.output"(%0)"#));
//! # Ok::<(), opcodec_pdl::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod bytecode;
mod error;
mod execute;
pub mod generate;
mod host;
mod ir;
mod program;
mod report;
mod sort;
mod syntax;
mod test_natives;

pub use error::Error;
pub use execute::{Entities, Entity, Executor, Found, Limits, Natives, Outcome, Rewriter};
pub use host::{Host, NewOp};
pub use ir::{Ir, OpTraits, Operation, Value};
pub use program::{Constant, Memory, Parts, Pattern, Program};
pub use syntax::{Attribute, Name, Type};
