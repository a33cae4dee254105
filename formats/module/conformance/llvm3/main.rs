//! Files for LLVM 3.0, judged by LLVM 3.8 and 14, by running them, and by what 3.0 itself has.

mod arguments;
mod behaviour;
mod corpus_files;
mod intrinsics;
mod kept;
mod kernels;
mod kit;
mod later_corpus;
mod processors;
mod programs;
mod refusals;
mod release;
mod snippets;
