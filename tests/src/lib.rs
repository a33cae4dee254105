//! What tests and benchmarks share: the corpus, sample sets, and the real tools that judge us.

mod archive;
pub mod corpus;
#[cfg(doctest)]
mod manual;
pub mod mos6502;
pub mod riscv;
pub mod sample_set;
pub mod tools;

pub use archive::archive;
