//! The addressing modes. `z:` and `a:` are marks: a listing has them only where an assembler would
//! choose the other size.

use opcodec::{Abs, Operand};

/// The byte itself.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "#{0}")]
pub struct Immediate(#[op(hex, signless)] pub u8);

/// A byte of the first page.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?z:}{0}")]
pub struct ZeroPage(#[op(address, hex)] pub Abs<u8>);

/// The same, X bytes further round that page.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?z:}{0},x")]
pub struct ZeroPageX(#[op(address, hex)] pub Abs<u8>);

/// The same with Y.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?z:}{0},y")]
pub struct ZeroPageY(#[op(address, hex)] pub Abs<u8>);

/// Any byte.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?a:}{0}")]
pub struct Absolute(#[op(address, hex)] pub Abs<u16>);

/// The same, X bytes further.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?a:}{0},x")]
pub struct AbsoluteX(#[op(address, hex)] pub Abs<u16>);

/// The same with Y.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?a:}{0},y")]
pub struct AbsoluteY(#[op(address, hex)] pub Abs<u16>);

/// The byte that a pointer names, which is X bytes further round the first page.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "({0},x)")]
pub struct IndirectX(#[op(address, hex)] pub Abs<u8>);

/// The byte Y bytes after the one that a pointer in the first page names.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "({0}),y")]
pub struct IndirectY(#[op(address, hex)] pub Abs<u8>);

/// Code to go to.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "{?a:}{0}")]
pub struct Entry(#[op(hex)] pub Abs<u16>);

/// A pointer to code to go to.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(text = "({0})")]
pub struct Indirect(#[op(address, hex)] pub Abs<u16>);
