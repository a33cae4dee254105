//! The instruction sets of two examples. The benchmarks, the fuzzer and the bare-metal check use them too.

#![no_std]
#![allow(missing_docs, reason = "an instruction's name and operands say what it does")]

extern crate alloc;

pub mod register_vm {
    pub mod isa;
    pub mod machine;
}

pub mod riscv {
    pub mod isa;
    pub mod operands;
}
