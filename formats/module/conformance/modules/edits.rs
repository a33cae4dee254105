//! Stripping and extracting, beside `opt -strip-debug` and `llvm-extract`.
