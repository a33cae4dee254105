//! A machine's instruction set, from bit patterns: lists a file of raw RV64IMAC code.
//!
//! The instructions are in `isa.rs`.
//!
//! ```text
//! cargo run --release --example riscv -- FILE
//! cargo run --release --example riscv -- --help
//! ```

mod listing;

use std::io::{self, Write};
use std::process::ExitCode;

use opcodec::command::RawCode;
use opcodec_examples::riscv::isa::Op;

fn main() -> ExitCode {
    let path = match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, path] if !["--help", "-h", "help", "schema"].iter().any(|it| path == it) => {
            path.clone()
        }
        // `jalr` can be a return or a call, so nothing tells where the code may end.
        _ => return RawCode::<Op>::new("riscv").verifier(|it| it.open_end(true)).main(),
    };
    let mut text = String::new();
    let listed = std::fs::read(&path).and_then(|code| Ok(listing::list(&code, &mut text)?));
    match io::stdout().write_all(text.as_bytes()).and(listed) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: {}: {error}", path.display());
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
        let mut text = String::new();
        super::listing::list(&code, &mut text).unwrap();
        assert_eq!(text, "amoadd.d.aq a0, a1, (a2)\nc.addi a3, -1\nbne a3, zero, -6\nc.jr ra\n");
    }

    #[test]
    fn errors_name_the_place_and_the_cause() {
        let decoding = |code: &[u8]| super::listing::list(code, &mut String::new()).unwrap_err();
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
