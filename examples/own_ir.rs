//! A small IR of your own: one enum gives its encoder, its listing and an interpreter's dispatch.
//!
//! `cargo run --example own_ir`, and with `-- --help` the set's own command line

use std::error::Error;
use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;

use opcodec::command::RawCode;
use opcodec::{Bytes, Instruction, List, Operand, Sleb};

#[derive(Clone, Copy, Operand)]
#[op(prefix = "%")]
struct Reg(#[op(use)] u8);

#[derive(Operand)]
enum Comparison {
    Less,
    Equal,
}

#[derive(Instruction)]
#[op(format = Bytes, syntax = Assignment)]
enum Op<'a> {
    /// Stops, and hands over a register.
    #[op(terminator)]
    Return(Reg),
    /// The opcode itself holds -1, 0, 1 or 2.
    Const(#[op(def)] Reg, #[op(fold = -1..=2, escape, with = Sleb)] i64),
    Multiply(#[op(def)] Reg, Reg, Reg),
    Sum(#[op(def)] Reg, #[op(count = u8)] List<'a, Reg>),
    /// Stops with a message unless the comparison holds.
    #[op(code = 0x40)]
    Assert(Comparison, Reg, Reg, &'a str),
}

struct Machine([i64; 256]);

impl Machine {
    fn get(&self, Reg(index): Reg) -> i64 {
        self.0[usize::from(index)]
    }

    fn set<B>(&mut self, Reg(index): Reg, value: i64) -> ControlFlow<B> {
        self.0[usize::from(index)] = value;
        Continue(())
    }
}

impl<'a> OpVisitor<'a> for Machine {
    type Output = ControlFlow<Result<i64, String>>;

    fn visit_return(&mut self, value: Reg) -> Self::Output {
        Break(Ok(self.get(value)))
    }

    fn visit_const(&mut self, result: Reg, value: i64) -> Self::Output {
        self.set(result, value)
    }

    fn visit_multiply(&mut self, result: Reg, left: Reg, right: Reg) -> Self::Output {
        self.set(result, self.get(left).wrapping_mul(self.get(right)))
    }

    fn visit_sum(&mut self, result: Reg, terms: List<'a, Reg>) -> Self::Output {
        self.set(result, terms.iter().map(|term| self.get(term)).fold(0, i64::wrapping_add))
    }

    fn visit_assert(&mut self, test: Comparison, left: Reg, right: Reg, why: &str) -> Self::Output {
        let holds = match test {
            Comparison::Less => self.get(left) < self.get(right),
            Comparison::Equal => self.get(left) == self.get(right),
        };
        if holds { Continue(()) } else { Break(Err(why.to_owned())) }
    }

    fn otherwise(&mut self, opcode: OpCode) -> Self::Output {
        Break(Err(format!("this machine has no {opcode}")))
    }
}

/// A program for `x * x + x`.
fn compile(x: i64) -> Result<Vec<u8>, opcodec::Error> {
    Op::encode_all([
        Op::Const(Reg(0), -1),
        Op::Const(Reg(1), x),
        Op::Assert(Comparison::Less, Reg(0), Reg(1), "x < 0"),
        Op::Multiply(Reg(2), Reg(1), Reg(1)),
        Op::Sum(Reg(3), List::new(&[Reg(2), Reg(1)])),
        Op::Return(Reg(3)),
    ])
}

fn run(code: &[u8]) -> Result<i64, Box<dyn Error>> {
    let (mut decoder, mut machine) = (Op::decode_all(code), Machine([0; 256]));
    while let Some(step) = decoder.dispatch(&mut machine) {
        if let Break(outcome) = step? {
            return Ok(outcome?);
        }
    }
    Err("the program ends without a Return".into())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if std::env::args_os().len() > 1 {
        return Ok(RawCode::<Op>::new("own_ir").main());
    }
    let code = compile(6)?;
    for op in Op::decode_all(&code) {
        println!("{}", op?);
    }
    println!("{} bytes, which return {}", code.len(), run(&code)?);
    Ok(ExitCode::SUCCESS)
}

#[test]
fn it_encodes_lists_and_runs() {
    let code = compile(6).unwrap();
    assert_eq!(
        code,
        b"\x01\0\x05\x01\x06\x40\0\0\x01x < 0\0\x06\x02\x01\x01\x07\x03\x02\x02\x01\0\x03"
    );
    assert_eq!(Op::decode_all(&code).nth(4).unwrap().unwrap().to_string(), "%3 = Sum %2 %1");
    assert_eq!(run(&code).unwrap(), 42);
}

#[test]
fn it_says_why_a_program_stops() {
    let failure = |code: &[u8]| run(code).unwrap_err().to_string();
    assert_eq!(failure(&compile(-5).unwrap()), "x < 0");
    assert_eq!(failure(&[1, 0]), "the program ends without a Return");
    assert_eq!(failure(&[1, 0, 0x3f]), "at byte 0x2: unknown opcode 63 (0x3f)");
}
