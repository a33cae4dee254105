//! The derives of opcodec. Depend on that crate, which re-exports them.
//!
//! An item goes through four stages: `parse` reads the attributes, `check` tests the rules that tie
//! them together, `model` settles every default and number, and `expand` writes the code. The first
//! three go on after a mistake, so that one compile shows them all.

#![forbid(unsafe_code)]

mod check;
mod derive;
mod errors;
mod expand;
mod model;
mod parse;
mod skip_others;
#[cfg(test)]
mod snapshots;
mod types;

use crate::derive::derive;
use crate::parse::Derive;

/// Makes an enum an instruction set, or a struct one instruction.
///
/// It implements `Instruction`, `Dispatch`, `Interpret`, `Value`, `Reborrow` and `Display`. Beside a
/// type `Op` it declares `OpCode`, an enum of the opcodes, and three traits with a method for each
/// variant: `OpVisitor`, `OpBuilder` and `OpHandler`.
///
#[doc = include_str!("attributes.md")]
#[proc_macro_derive(Instruction, attributes(op))]
pub fn derive_instruction(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(Derive::Instruction, item.into()).into()
}

/// Makes a type an operand: a newtype, a group of operands, a value enum or a mask.
///
/// It implements `Operand`, `Value` and `Reborrow`, and for a newtype of an integer, `Integer`.
///
#[doc = include_str!("attributes.md")]
#[proc_macro_derive(Operand, attributes(op))]
pub fn derive_operand(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(Derive::Operand, item.into()).into()
}

/// On the `impl` of a visitor: dispatch skips the operands of the instructions that it has no method for.
///
/// They still go to `otherwise`, and their `then` still runs. Only the operands that `then` needs are
/// decoded, so a mistake in the others is not found. It takes effect in a format that states lengths.
#[proc_macro_attribute]
pub fn skip_others(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    skip_others::expand(arguments.into(), item.into()).into()
}
