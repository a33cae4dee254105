//! The declarations of six examples. The benchmarks, the fuzzer and the bare-metal check use them too.

#![cfg_attr(not(feature = "files"), no_std)]
#![allow(missing_docs, reason = "an instruction's name and operands say what it does")]

extern crate alloc;

pub mod mos6502 {
    pub mod cpu;
    mod handlers;
    pub mod isa;
    pub mod modes;
    pub mod syntax;
}

pub mod register_vm {
    pub mod isa;
    pub mod machine;
}

pub mod riscv {
    pub mod isa;
    pub mod operands;
    mod pseudo;
    pub mod syntax;
}

#[cfg(feature = "files")]
pub mod script {
    pub mod compiler;
    pub mod file;
    pub mod machine;
    mod tokens;
}

#[cfg(feature = "files")]
pub mod ssa {
    pub mod ir;
}

#[cfg(feature = "files")]
pub mod wasm {
    pub mod counters;
    pub mod isa;
    pub mod module;
    pub mod operands;
}
