//! The derives and the runtime as a user meets them, with the exact bytes that each feature gives.

#[macro_use]
mod expect;

mod alignment;
mod allocations;
mod assembler;
mod assembly;
mod caching;
mod catch_all;
mod context;
mod derived_properties;
mod files;
mod generics;
mod hard_cases;
mod hard_operands;
pub mod hygiene;
mod interpreter;
mod labels;
mod large_set;
mod loops;
mod named_constants;
mod numbering;
mod operands;
mod pattern_parts;
mod patterns;
mod reflection;
mod relaxation;
mod reported_faults;
mod schema;
mod skipping;
mod stream_properties;
mod streaming;
mod text;
mod views;
