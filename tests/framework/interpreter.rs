//! The generated loop: how a run goes on, ends and fails.

use opcodec::{
    Abs, Bytes, Context, Flow, Instruction, Interpret, Interpreter, LengthAndOpcode, List, Operand,
    Place, Reader, Rel, RunErrorKind, Words16,
};

#[derive(Debug, Instruction)]
#[op(format = Bytes)]
enum Op {
    Return,
    Set(u32),
    CountDown(Rel<i8>),
    Call(Abs<u8>),
    Fail,
}

#[derive(Default)]
struct Vm {
    counter: u32,
    returns: Vec<u64>,
}

type Step = Result<Flow<u32>, &'static str>;

impl OpHandler for Vm {
    type Output = u32;
    type Error = &'static str;

    fn return_(&mut self, _: Place) -> Step {
        Ok(self.returns.pop().map_or(Flow::Stop(self.counter), Flow::Jump))
    }

    fn set(&mut self, _: Place, value: u32) -> Step {
        self.counter = value;
        Ok(Flow::Continue)
    }

    fn count_down(&mut self, at: Place, to: Rel<i8>) -> Step {
        self.counter = self.counter.saturating_sub(1);
        Ok(if self.counter == 0 { Flow::Continue } else { at.jump(to) })
    }

    fn call(&mut self, at: Place, to: Abs<u8>) -> Step {
        self.returns.push(at.end());
        Ok(at.jump(to))
    }

    fn fail(&mut self, _: Place) -> Step {
        Err("it had to")
    }
}

fn failure(code: &[u8]) -> String {
    Op::run(&mut Vm { counter: 9, ..Vm::default() }, code).unwrap_err().to_string()
}

#[test]
fn a_long_run_needs_no_stack() {
    let mut code = Op::builder();
    let top = code.set(1_000_000).label_here();
    code.count_down(top).set(7).return_();
    let code = code.finish().unwrap();
    let small = std::thread::Builder::new().stack_size(64 * 1024);
    let run = small.spawn(move || Op::run(&mut Vm::default(), &code)).unwrap();
    assert_eq!(run.join().unwrap(), Ok(7));
}

#[test]
fn a_call_returns_to_the_next_instruction() {
    let mut code = Op::builder();
    let function = code.new_label();
    code.call(function).return_().bind_label(function).set(3).return_();
    assert_eq!(Op::run(&mut Vm::default(), &code.finish().unwrap()), Ok(3));
}

#[test]
fn each_failure_names_its_place() {
    assert_eq!(failure(&[2, 2, 4]), "at byte 0x2: Fail: it had to");
    assert_eq!(failure(&[2, 2, 9]), "at byte 0x2: unknown opcode 9 (0x9)");
    assert_eq!(failure(&[2, 2, 1, 0]), "at byte 0x2: Set, operand `0`: the input ends too early");
    assert_eq!(failure(&[2, 2]), "at byte 0x2: control runs off the end of the code");
    assert_eq!(failure(&[]), "at byte 0x0: control runs off the end of the code");
    assert_eq!(failure(&[2, 2, 2, 3]), "at byte 0x2: CountDown: it jumps outside the code");
    assert_eq!(failure(&[2, 2, 2, 0xfd]), "at byte 0x2: CountDown: it jumps outside the code");
}

#[test]
fn a_run_goes_on_when_it_gets_more_fuel() {
    let (code, mut vm) = ([1, 5, 0, 0, 0, 2, 0, 0], Vm::default());
    let mut interpreter = Interpreter::<Op>::new(Reader::new(&code), ());
    let error = interpreter.set_fuel(Some(3)).run(&mut vm).unwrap_err();
    assert_eq!(error.to_string(), "at byte 0x5: CountDown: the fuel has run out");
    assert_eq!((vm.counter, interpreter.fuel()), (3, Some(0)));
    assert_eq!(interpreter.set_fuel(Some(10)).run(&mut vm), Ok(0));
    assert_eq!((interpreter.position(), interpreter.fuel()), (8, Some(6)));
    assert!(interpreter.set_position(9).run(&mut vm).is_err());
}

#[test]
fn a_trace_shows_each_instruction_that_runs() {
    let mut trace = Vec::new();
    let mut interpreter = Interpreter::<Op>::new(Reader::new(&[3, 3, 4, 0]), ());
    let outcome =
        interpreter.run_traced(&mut Vm::default(), |at, op| trace.push(format!("{at} {op}")));
    assert_eq!(outcome.unwrap_err().into_kind(), RunErrorKind::Handler("it had to"));
    assert_eq!(trace, ["0 Call @3", "3 Return", "2 Fail"]);
    assert_eq!(interpreter.fuel(), None);
}

#[test]
fn random_code_ends_without_a_panic() {
    let (mut random, mut stopped) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        let mut byte = || if random.bool() { random.u8(..5) } else { random.u8(..) };
        let code: [u8; 12] = std::array::from_fn(|_| byte());
        let mut interpreter = Interpreter::<Op>::new(Reader::new(&code), ());
        match interpreter.set_fuel(Some(100)).run(&mut Vm::default()) {
            Ok(_) => stopped += 1,
            Err(error) => assert!(error.position() <= 12),
        }
    }
    assert!(stopped > 100);
}

#[derive(Default)]
struct Lanes(u16);

impl Context for Lanes {}

#[derive(Debug, Operand)]
enum Mode {
    Only,
}

#[derive(Instruction)]
#[op(format = LengthAndOpcode<Words16, 8>, context = Lanes)]
enum Framed<'a> {
    #[op(then = cx.0 = _0)]
    Lanes(u16),
    Sum(Mode, #[op(len = cx.0)] List<'a, u16>),
    #[op(unknown, fallback)]
    Other(u8, List<'a, u16>),
}

impl<'a> FramedHandler<'a> for Vec<u8> {
    type Output = u16;
    type Error = ();

    fn lanes(&mut self, _: Place, _: u16) -> Result<Flow<u16>, ()> {
        Ok(Flow::Continue)
    }

    fn sum(&mut self, _: Place, _: Mode, values: List<'a, u16>) -> Result<Flow<u16>, ()> {
        Ok(Flow::Stop(values.iter().sum()))
    }

    fn other(&mut self, _: Place, opcode: u8, _: List<'a, u16>) -> Result<Flow<u16>, ()> {
        self.push(opcode);
        Ok(Flow::Continue)
    }
}

#[test]
fn the_context_and_the_catch_all_work_as_in_decoding() {
    let code = [0, 2, 2, 0, 7, 1, 1, 2, 9, 0, 1, 4, 0, 0, 3, 0, 4, 0];
    let mut unknown = Vec::new();
    assert_eq!(Framed::run(&mut unknown, &code), Ok(7));
    assert_eq!(unknown, [7, 1]);
    let mut strict = Interpreter::<Framed>::new(Reader::new(&code).strict(), Lanes(0));
    assert_eq!(strict.run(&mut unknown).unwrap_err().position(), 2);
}
