//! LLVM's assembly, beside `llvm-dis`.
