//! The assembler and the listing on whole programs: matching, the source language and forced forms.

mod expressions;
mod inserted;
mod listing;
mod matching;
mod placement;

use opcodec::text::Diagnostics;
use opcodec::{Abs, Bytes, Instruction, Rel};

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes)]
#[rustfmt::skip]
enum Op {
    #[op(name = "nop")] Nop,
    #[op(name = "push")] Push(u8),
    #[op(name = "push")] PushWide(u16),
    #[op(name = "jump", terminator)] Jump(Abs<u16>),
    #[op(name = "skip")] Skip(Rel<i8>),
    #[op(name = "load")] Load(#[op(address)] Abs<u16>),
    #[op(name = "mix")] Mix(i8, #[op(signless)] i8, #[op(signless)] u8),
}

#[track_caller]
fn code(text: &str) -> Vec<u8> {
    Op::assemble(text).unwrap()
}

fn messages(mistakes: &Diagnostics) -> Vec<String> {
    mistakes.iter().map(|it| format!("{}:{}: {}", it.line, it.column, it.message)).collect()
}

/// Requires one mistake, whose place and message start with `expected`.
#[track_caller]
fn refused(text: &str, expected: &str) {
    let found = messages(&Op::assemble(text).unwrap_err());
    assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{found:#?}");
}
