//! The tests that need nothing but Rust. `conformance` compares with SPIRV-Tools.

mod codec;
mod properties;
mod text;
mod tools;
