//! SPIR-V against real modules, the Khronos grammar and SPIRV-Tools.

mod assembling;
mod disassembling;
mod grammar;
mod listing;
mod literals;
mod modules;
mod oracle;
mod samples;
mod stripping;
mod verifying;
