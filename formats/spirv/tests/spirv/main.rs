//! The tests that need nothing but Rust. `conformance` compares with SPIRV-Tools.

mod codec;
mod text;
mod tools;
