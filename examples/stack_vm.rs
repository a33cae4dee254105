//! A stack machine with calls: one enum, a program from the builder, and a handler for each variant.
//!
//! `cargo run --example stack_vm`, and with `-- --help` the set's own command line

use std::error::Error;
use std::process::ExitCode;

use opcodec::command::RawCode;
use opcodec::{Abs, Bytes, Flow, Instruction, Interpret, Interpreter, Place, Reader, Rel, Sleb};

#[derive(Debug, Clone, Copy, Instruction)]
#[op(format = Bytes)]
enum Op {
    /// Pushes a constant.
    Push(#[op(with = Sleb)] i64),
    /// Pushes the value at `depth` below the top again. The first two depths cost no byte.
    Pick {
        #[op(fold = 0..2, escape)]
        depth: u8,
    },
    /// Swaps the top two values.
    Swap,
    /// Replaces the top two values with their sum.
    Add,
    /// Pops two values, and jumps if the lower one is less.
    JumpIfLess(Rel<i8>),
    /// Goes to a function, whose arguments are on the stack.
    Call(Abs<u16>),
    /// Goes back to the caller, or ends the program with the top value.
    #[op(terminator)]
    Return,
}

#[derive(Default)]
struct Machine {
    values: Vec<i64>,
    returns: Vec<u64>,
}

type Fault = &'static str;
type Step = Result<Flow<i64>, Fault>;

const UNDERFLOW: Fault = "the stack has too few values";

impl Machine {
    fn pop(&mut self) -> Result<i64, Fault> {
        self.values.pop().ok_or(UNDERFLOW)
    }
}

impl OpHandler for Machine {
    type Output = i64;
    type Error = Fault;

    fn push(&mut self, _: Place, value: i64) -> Step {
        self.values.push(value);
        Ok(Flow::Continue)
    }

    fn pick(&mut self, at: Place, depth: u8) -> Step {
        let value = *self.values.iter().nth_back(depth.into()).ok_or(UNDERFLOW)?;
        self.push(at, value)
    }

    fn swap(&mut self, _: Place) -> Step {
        self.values.last_chunk_mut::<2>().ok_or(UNDERFLOW)?.reverse();
        Ok(Flow::Continue)
    }

    fn add(&mut self, at: Place) -> Step {
        let sum = self.pop()?.checked_add(self.pop()?).ok_or("the sum overflows")?;
        self.push(at, sum)
    }

    fn jump_if_less(&mut self, at: Place, to: Rel<i8>) -> Step {
        let (top, lower) = (self.pop()?, self.pop()?);
        Ok(if lower < top { at.jump(to) } else { Flow::Continue })
    }

    fn call(&mut self, at: Place, function: Abs<u16>) -> Step {
        self.returns.push(at.end());
        Ok(at.jump(function))
    }

    fn return_(&mut self, _: Place) -> Step {
        match self.returns.pop() {
            Some(position) => Ok(Flow::Jump(position)),
            None => self.pop().map(Flow::Stop),
        }
    }
}

/// `fib(n) = if n < 2 { n } else { fib(n - 1) + fib(n - 2) }`
fn fibonacci(n: i64) -> Result<Vec<u8>, opcodec::Error> {
    let mut code = Op::builder();
    let (fib, done) = (code.new_label(), code.new_label());
    code.push(n).call(fib).return_();
    code.bind_label(fib).pick(0).push(2).jump_if_less(done);
    code.pick(0).push(-1).add().call(fib);
    code.swap().push(-2).add().call(fib);
    code.add().bind_label(done).return_();
    code.finish()
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if std::env::args_os().len() > 1 {
        return Ok(RawCode::<Op>::new("stack_vm").main());
    }
    println!("fib(1), step by step:");
    let code = fibonacci(1)?;
    Interpreter::<Op>::new(Reader::new(&code), ())
        .run_traced(&mut Machine::default(), |position, op| println!("{position:4}  {op}"))?;
    println!("fib(25) = {}", Op::run(&mut Machine::default(), &fibonacci(25)?)?);
    Ok(ExitCode::SUCCESS)
}

#[test]
fn it_computes_fibonacci_numbers() {
    let fib = |n| Op::run(&mut Machine::default(), &fibonacci(n).unwrap()).unwrap();
    assert_eq!([0, 1, 2, 10, 20].map(fib), [0, 1, 1, 55, 6765]);
}

#[test]
fn a_fault_names_its_instruction() {
    let code = Op::encode_all([Op::Push(1), Op::Add]).unwrap();
    let error = Op::run(&mut Machine::default(), &code).unwrap_err();
    assert_eq!(error.to_string(), "at byte 0x2: Add: the stack has too few values");
}

#[test]
fn stored_programs_stay_valid() {
    opcodec::reference::Reference::of::<Op>().assert_locked("data/stack_vm.lock");
}

#[test]
fn any_bytes_list_and_assemble_back() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}
