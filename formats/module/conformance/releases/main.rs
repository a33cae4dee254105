//! Files for older releases, which those verify, optimize and run. LLVM 3.8 and 14 stand in for 3.0.

mod arguments;
mod behaviour;
mod code_generators;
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
