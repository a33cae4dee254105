//! PDL against MLIR 22: its own results for the corpus, and the oracle for seeded random cases.

mod canonical;
mod cases;
mod compare;
mod limits;
mod random;
mod segments;
mod spellings;
mod syntax;
