//! One line for each instruction, in the words of `llvm-mc -M no-aliases`.

use std::fmt::Write;

use opcodec::text::{Dialect, Printer};
use opcodec::{AnyTarget, Error, Instruction, Reader};
use opcodec_examples::riscv::isa::Op;

/// Shows a branch as its distance, with no plus sign.
struct Distances;

impl Dialect for Distances {
    fn print_target(&mut self, target: AnyTarget, text: &mut String) -> bool {
        target.number().is_some_and(|distance| write!(text, "{distance}").is_ok())
    }
}

/// Appends a line for each instruction of `code`, up to the first that does not decode.
pub(crate) fn list(code: &[u8], text: &mut String) -> Result<(), Error> {
    let mut reader = Reader::new(code);
    while !reader.is_empty() {
        Printer::default().print(&Op::decode_from(&mut reader, &mut ())?, &mut Distances, text);
        text.push('\n');
    }
    Ok(())
}
