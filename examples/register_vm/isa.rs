//! The instructions of a small register machine.

use opcodec::{Bytes, Instruction, Operand, Rel};

/// One of 256 registers of 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "r")]
pub struct Reg(pub u8);

/// Where a result goes, and what it is made of.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
pub struct Binary {
    #[op(def)]
    pub dst: Reg,
    pub lhs: Reg,
    pub rhs: Reg,
}

/// Arithmetic wraps around. Memory is counted in values, not bytes.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
#[rustfmt::skip]
pub enum Op {
    /// Ends the program with a result.
    #[op(name = "halt", terminator)]
    Halt { result: Reg },
    /// Puts a constant in a register.
    #[op(name = "set")]
    Set { #[op(def)] dst: Reg, value: i32 },
    /// Adds a small constant.
    #[op(name = "addi")]
    AddConstant { #[op(def)] dst: Reg, src: Reg, value: i8 },
    /// Shifts right, keeping the sign.
    #[op(name = "shr")]
    ShiftRight { #[op(def)] dst: Reg, src: Reg, bits: u8 },
    #[op(name = "add")]
    Add(Binary),
    #[op(name = "sub")]
    Subtract(Binary),
    #[op(name = "mul")]
    Multiply(Binary),
    #[op(name = "and")]
    And(Binary),
    #[op(name = "load", text = "{dst}, [{address}]")]
    Load { #[op(def)] dst: Reg, address: Reg },
    #[op(name = "store", text = "[{address}], {src}")]
    Store { address: Reg, src: Reg },
    #[op(name = "jump", terminator)]
    Jump { to: Rel<i16> },
    #[op(name = "jlt")]
    JumpIfLess { lhs: Reg, rhs: Reg, to: Rel<i16> },
    #[op(name = "jnz")]
    JumpIfNotZero { test: Reg, to: Rel<i16> },
    /// Puts the place of the next instruction in `link`, and jumps.
    #[op(name = "call")]
    Call { #[op(def)] link: Reg, to: Rel<i16> },
    /// Goes to the place in `link`.
    #[op(name = "ret", terminator)]
    Return { link: Reg },
}
