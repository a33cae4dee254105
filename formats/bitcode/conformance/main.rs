//! Bitcode against the corpus, LLVM 22, and what clang and rustc write.

mod compiled;
mod corpus_files;
mod debug_fields;
mod edited_files;
#[path = "../tests/bitcode/edits.rs"]
mod edits;
mod instruction_fields;
mod long_calls;
#[path = "../tests/bitcode/positions.rs"]
mod positions;
mod renumbered;
mod words;
