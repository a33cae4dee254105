//! What tests and benchmarks share: the corpus, and the real tools that judge us.

pub mod corpus;
#[cfg(doctest)]
mod manual;
pub mod riscv;
pub mod tools;
