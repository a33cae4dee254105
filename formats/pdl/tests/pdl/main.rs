//! The tests that need nothing but Rust. `conformance/` compares with MLIR itself.

mod compile_defects;
mod encoding;
mod files;
mod kit;
mod limits;
mod listing;
mod run_defects;
mod running;
mod stored;
mod text;
