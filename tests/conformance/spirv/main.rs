//! SPIR-V against real modules, the Khronos grammar and SPIRV-Tools.

mod grammar;
mod listing;
mod modules;
mod samples;
