//! A machine's instruction set, from bit patterns: an assembler and a disassembler for RV64IMAC.
//!
//! The instructions and their spellings are in `isa.rs`. Given only a file of raw code, it shows each
//! instruction as `llvm-mc -M no-aliases` does.
//!
//! ```text
//! cargo run --release --example riscv -- FILE
//! cargo run --release --example riscv -- dis FILE --base 0x80000000
//! cargo run --release --example riscv -- --help
//! ```

use std::process::ExitCode;

use opcodec::Instruction;
use opcodec::command::{RawCode, files};
use opcodec_examples::riscv::isa::Op;

fn main() -> ExitCode {
    let path = match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, path]
            if !["--help", "-h", "help", "schema", "dis", "asm"].iter().any(|it| path == it) =>
        {
            path.clone()
        }
        // `jalr` can be a return or a call, so nothing tells where the code may end.
        _ => return RawCode::<Op>::new("riscv").verifier(|it| it.open_end(true)).main(),
    };
    let show = |code: &[u8]| {
        files::print(|out| Op::decode_all(code).try_each(|op| Ok(writeln!(out, "{op}")?)))
    };
    match files::with_bytes(path.as_ref(), show) {
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_none_or(|it| it.kind() != std::io::ErrorKind::BrokenPipe) =>
        {
            files::report(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

#[cfg(test)]
mod tests {
    use opcodec::Instruction;
    use opcodec::reference::Reference;
    use opcodec::verify::Verifier;

    use super::Op;

    #[test]
    fn a_loop_assembles_and_lists() {
        let source = "top: amoadd.d.aq a0, a1, (a2)\n c.addi a3, -1\n bne a3, zero, top\n c.jr ra";
        let code = Op::assemble(source).unwrap();
        assert_eq!(code, [0x2f, 0x35, 0xb6, 4, 0xfd, 0x16, 0xe3, 0x9d, 0x06, 0xfe, 0x82, 0x80]);
        let shown: Vec<_> = Op::decode_all(&code).map(|op| op.unwrap().to_string()).collect();
        assert_eq!(
            shown,
            ["amoadd.d.aq a0, a1, (a2)", "c.addi a3, -1", "bne a3, zero, -6", "c.jr ra"]
        );
        let listing = "    .option rvc\nL0:\n    amoadd.d.aq a0, a1, (a2)\n    addi a3, a3, -1\n    {size 4} bnez a3, L0\n    ret\n";
        assert_eq!(Op::disassemble(&code).unwrap(), listing);
    }

    #[test]
    fn a_listing_of_the_first_release_has_the_same_bytes() {
        let listing =
            "L0:\n    addi a0, a0, 1      ; 0x0000\n    beq a0, zero, +8\n    jal zero, L0\n";
        assert_eq!(
            Op::assemble(listing).unwrap(),
            [0x13, 5, 0x15, 0, 0x63, 4, 5, 0, 0x6f, 0xf0, 0x9f, 0xff]
        );
    }

    #[test]
    fn errors_name_the_place_and_the_cause() {
        let decoding = |code: &[u8]| Op::decode_all(code).find_map(Result::err).unwrap();
        assert_eq!(decoding(&[1, 0, 0x13, 0]).to_string(), "at byte 0x2: the input ends too early");
        assert_eq!(
            decoding(&[2, 0x40]).to_string(),
            "at byte 0x0: c.lwsp, operand `rd`: this value is reserved"
        );
        let assembling = |text: &str| Op::assemble(text).unwrap_err().to_string();
        assert!(assembling("c.add a0, zero").contains("it would decode as c.jalr"));
        assert!(assembling("beq a0, a1, 3").contains("it must be a multiple of 2"));
        assert!(assembling("addi a0, a1, 2048").contains("2048 does not fit in 12 signed bits"));
        assert!(assembling("c.and a0, t0").contains("5 is outside the range from 8 to 15"));
        assert!(assembling("nop; nop").contains("expected the end of the line, found `;`"));
    }

    #[test]
    fn a_branch_into_a_long_instruction_is_reported() {
        let verify = |to: i8| {
            let code = Op::assemble(format!("c.j {to:+}\n addi a0, a0, 1\n c.jr ra")).unwrap();
            Verifier::new(Op::decode_all(&code)).run().map_err(|problems| problems.to_string())
        };
        assert_eq!([verify(2), verify(6)], [Ok(()), Ok(())]);
        assert!(
            verify(4).unwrap_err().ends_with("the target 0x4 is inside the instruction at 0x2")
        );
    }

    #[test]
    fn the_reference_and_the_lock_hold_the_patterns() {
        let reference = Reference::of::<Op>();
        assert!(reference.markdown().contains("101 to[11] to[4] to[9:8]"));
        assert!(reference.json().contains("\"pattern\": \"101 to[11] to[4] to[9:8]"));
        let lock = reference.lock();
        assert!(reference.update_lock(&lock).unwrap() == lock);
        let swapped =
            reference.update_lock(&lock.replace("to[11] to[4] to[9:8]", "to[4] to[11] to[9:8]"));
        assert!(
            swapped
                .unwrap_err()
                .to_string()
                .contains("`c.j` was pattern `101 to[4] to[11] to[9:8]")
        );
    }

    #[test]
    fn it_has_the_properties_of_any_set() {
        opcodec::testing::check::<Op>();
    }
}
