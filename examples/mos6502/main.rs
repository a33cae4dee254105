//! A processor from its data sheet: an assembler, a disassembler and an emulator for the MOS 6502.
//!
//! The opcodes are in `isa.rs`, the addressing modes in `modes.rs` and the rest of ca65's language in
//! `syntax.rs`. `cpu.rs` and `handlers.rs` say what instructions do. Nothing here parses, prints or decodes.
//!
//! ```text
//! cargo run --example mos6502 -- asm examples/mos6502/programs/sort.s -o sort.bin
//! cargo run --example mos6502 -- dis sort.bin --base 0x8000 --follow
//! cl65 -t sim6502 examples/mos6502/programs/primes.c -o primes
//! cargo run --release --example mos6502 -- run primes
//! ```

mod simulator;

use std::path::PathBuf;
use std::process::ExitCode;

use opcodec::command::clap::{Command, arg, value_parser};
use opcodec::command::{RawCode, Tool, files};
use opcodec_examples::mos6502::isa::Op;

fn main() -> ExitCode {
    let run = Command::new("run").about("Run what `cl65 -t sim6502` builds, as sim65 does").args([
        arg!(<FILE>).value_parser(value_parser!(PathBuf)),
        arg!([ARGUMENT] ... "What the program gets in argv"),
        arg!(--cycles "Tell the cycles that it took"),
        arg!(--"max-cycles" <COUNT> "Fail after this many cycles").value_parser(value_parser!(u64)),
    ]);
    let mut status = None;
    let command = Command::new("mos6502").subcommand(run);
    let outcome = Tool(&[&RawCode::<Op>::new("mos6502")]).run(command, |all| {
        let (_, own) = all.subcommand().expect("one is required");
        let path = own.get_one::<PathBuf>("FILE").expect("it is required");
        let given = own.get_many::<String>("ARGUMENT").into_iter().flatten().cloned();
        let arguments = Vec::from_iter([path.display().to_string()].into_iter().chain(given));
        let limit = own.get_one("max-cycles").copied();
        let (code, cycles) =
            files::with_bytes(path, |file| simulator::run(file, &arguments, limit))?;
        if own.get_flag("cycles") {
            files::report(&format!("{cycles} cycles"));
        }
        status = Some(code);
        Ok(())
    });
    status.map_or(outcome, ExitCode::from)
}

#[cfg(test)]
mod tests {
    use opcodec::Instruction;
    use opcodec::reference::Reference;
    use opcodec::text::Listing;

    use super::Op;

    #[test]
    fn the_operand_chooses_the_mode() {
        let text = "LDA #1\nlda 4\nlda $400,X\nlda (4),y\nlda (1+1)*2,y\nasl\nasl a\njmp ($400)";
        let code = [0xa9, 1, 0xa5, 4, 0xbd, 0, 4, 0xb1, 4, 0xb9, 4, 0, 0x0a, 0x0a, 0x6c, 0, 4];
        assert_eq!(Op::assemble(text).unwrap(), code);
    }

    #[test]
    fn a_mode_that_an_instruction_lacks_is_no_expression() {
        let message = |text| Op::assemble(text).unwrap_err().to_string();
        assert!(message("lda ($400),y").contains("does not fit"), "{}", message("lda ($400),y"));
        assert!(message("lda (4)").contains("the forms are `lda #"), "{}", message("lda (4)"));
        assert!(message("jsr (4)").contains("brackets around an operand are an addressing mode"));
    }

    #[test]
    fn a_size_that_the_assembler_would_not_choose_has_its_mark() {
        let code = [0xad, 0x80, 0, 0xa5, 5, 0x02];
        let text = Listing::new().base(0).list::<Op>(&code).unwrap();
        let lines: Vec<_> =
            text.lines().map(|line| line.split(';').next().unwrap().trim()).collect();
        assert_eq!(lines, [".org $0000", "lda a:$0080", "lda z:L0", "L0:", ".byte $02"]);
        assert_eq!(Op::assemble(text).unwrap(), code);
    }

    #[test]
    fn the_lock_tells_the_modes_of_a_mnemonic_apart() {
        let reference = Reference::of::<Op>();
        let lock = reference.lock();
        assert!(lock.contains("LdaZeroPageX") && reference.update_lock(&lock).unwrap() == lock);
    }

    #[test]
    fn it_has_the_properties_of_any_set() {
        assert_eq!(Op::SCHEMA.variants.len(), 151);
        assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
    }
}
