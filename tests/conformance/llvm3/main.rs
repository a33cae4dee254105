//! Files for LLVM 3.0, judged by LLVM 14, by running them, and by what 3.0 itself has.

mod corpus_files;
mod intrinsics;
mod kit;
mod programs;
mod refusals;
mod release;
mod snippets;
