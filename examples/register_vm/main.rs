//! A register machine whose programs are text: the assembler and the loop come from the derive.
//!
//! The instructions are in `isa.rs`, and what they do is in `machine.rs`.
//!
//! ```text
//! cargo run --release --example register_vm -- examples/register_vm/programs/sieve.s 1000000
//! ```

use std::error::Error;
use std::process::ExitCode;

use opcodec::Instruction;
use opcodec_examples::register_vm::isa::Op;
use opcodec_examples::register_vm::machine::{Machine, prepare};

fn run(source: &[u8], argument: i64) -> Result<i64, Box<dyn Error>> {
    Ok(prepare(&Op::assemble(source)?)?.run(&mut Machine::new(argument))?)
}

fn main() -> ExitCode {
    let [_, path, argument] = &std::env::args().collect::<Vec<_>>()[..] else {
        eprintln!("usage: register_vm PROGRAM NUMBER");
        return ExitCode::from(2);
    };
    match (|| run(&std::fs::read(path)?, argument.parse()?))() {
        Ok(result) => println!("{result}"),
        Err(error) => {
            eprintln!("error: {path}: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::run;

    #[test]
    fn the_programs_give_known_results() {
        assert_eq!(run(include_bytes!("programs/fibonacci.s"), 20).unwrap(), 6765);
        assert_eq!(run(include_bytes!("programs/sieve.s"), 10_000).unwrap(), 1229);
        assert_eq!(run(include_bytes!("programs/collatz.s"), 1000).unwrap(), 871);
        assert_eq!(run(include_bytes!("programs/queens.s"), 8).unwrap(), 92);
        let entries = |row: i64| {
            (0..9).flat_map(move |column| (0..9).map(move |at| (row * 9 + at) * (at * 9 + column)))
        };
        assert_eq!(
            run(include_bytes!("programs/matrix.s"), 9).unwrap(),
            (0..9).flat_map(entries).sum::<i64>()
        );
        let mut numbers: Vec<i64> =
            (0..100).scan(1, |x, _| Some(*x).inspect(|_| *x = (*x * 75 + 74) & 0xffff)).collect();
        numbers.sort_unstable();
        assert_eq!(run(include_bytes!("programs/sort.s"), 100).unwrap(), numbers[50]);
    }

    #[test]
    fn a_fault_names_its_instruction() {
        let error = run(b"addi r1, r0, -1\nload r2, [r1]", 0).unwrap_err();
        assert_eq!(error.to_string(), "at byte 0x4: load: the address is outside the memory");
    }

    #[test]
    fn any_bytes_list_and_assemble_back() {
        assert_eq!(
            opcodec::testing::check::<opcodec_examples::register_vm::isa::Op>().missed,
            [""; 0]
        );
    }
}
