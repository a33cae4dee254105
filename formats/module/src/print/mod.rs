//! LLVM's assembly.
