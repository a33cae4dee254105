//! Plain, prepared and fused runs, and runs from memory, which must all agree.

use opcodec::{
    Bytes, Emulator, Flow, Hook, Instruction, Interpreter, List, Memory, Place, Prepared, Reader,
    Rel, RunError, RunErrorKind, Uleb, Words16, sequences,
};

#[derive(Debug, Clone, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    #[op(terminator)]
    Stop,
    Mix(#[op(with = Uleb)] u32),
    MixAll(#[op(count = u8)] List<'a, u8>),
    /// Each becomes the other.
    Tick(u8),
    Tock(u8),
    Maybe(Rel<i16>),
    /// It is a terminator in name only.
    #[op(terminator)]
    Perhaps(Rel<i16>),
    Anywhere(u8),
    /// Trades places with the other coroutine.
    Yield,
    Call(u8),
    Fail(u8),
    #[op(unknown)]
    Other(u8),
}

#[derive(Debug, Clone, Default, PartialEq)]
struct Vm {
    hash: u64,
    body: u32,
    waiting: (u32, u64),
    memory: Vec<u8>,
}

type Step = Result<Flow<u64>, u8>;

impl Vm {
    fn note(&mut self, at: Place, number: u32) -> Step {
        let place = at.start() << 40 | at.end() << 32 | u64::from(number);
        self.hash = (self.hash ^ place).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(9);
        Ok(Flow::Continue)
    }

    fn go_to(&mut self, at: Place, (body, position): (u32, u64)) -> Step {
        (self.waiting, self.body) = ((self.body, at.end()), body);
        self.note(at, body).and(Ok(Flow::Enter { body, position }))
    }
}

impl<'a> OpHandler<'a> for Vm {
    type Output = u64;
    type Error = u8;

    fn stop(&mut self, _: Place) -> Step {
        Ok(Flow::Stop(self.hash))
    }

    fn mix(&mut self, at: Place, number: u32) -> Step {
        self.note(at, number)
    }

    fn mix_all(&mut self, at: Place, numbers: List<'a, u8>) -> Step {
        self.note(at, numbers.iter().map(u32::from).sum())
    }

    fn tick(&mut self, at: Place, number: u8) -> Step {
        self.note(at, number.into())?;
        Ok(if number == 255 { at.replace(&Op::Yield) } else { at.replace(&Op::Tock(number)) })
    }

    fn tock(&mut self, at: Place, number: u8) -> Step {
        self.tick(at, number)
            .map(|flow| if number == 255 { flow } else { at.replace(&Op::Tick(number)) })
    }

    fn maybe(&mut self, at: Place, to: Rel<i16>) -> Step {
        self.note(at, 0).map(|flow| if self.hash.is_multiple_of(3) { flow } else { at.jump(to) })
    }

    fn perhaps(&mut self, at: Place, to: Rel<i16>) -> Step {
        self.maybe(at, to)
    }

    fn anywhere(&mut self, at: Place, position: u8) -> Step {
        self.note(at, 1).and(Ok(Flow::Jump(u64::from(position) + self.hash % 2)))
    }

    fn yield_(&mut self, at: Place) -> Step {
        self.go_to(at, self.waiting)
    }

    fn call(&mut self, at: Place, body: u8) -> Step {
        self.go_to(at, (body.into(), 0))
    }

    fn fail(&mut self, at: Place, code: u8) -> Step {
        self.note(at, 2)
            .and_then(|flow| if self.hash.is_multiple_of(16) { Err(code) } else { Ok(flow) })
    }

    fn other(&mut self, at: Place, code: u8) -> Step {
        self.note(at, code.into())
    }
}

impl Memory for Vm {
    const ADDRESS_BITS: u32 = 8;
    type Window = [u8; 4];

    fn fetch(&self, address: u64) -> Option<[u8; 4]> {
        self.memory.get(address as usize..)?.first_chunk().copied()
    }
}

fn body(random: &mut fastrand::Rng) -> Vec<u8> {
    let (mut code, count, is_straight) = (Op::builder(), random.usize(1..150), random.u8(..4) == 0);
    let labels: Vec<_> = (0..=count).map(|_| code.new_label()).collect();
    for &label in &labels[..count] {
        let (to, number) = (labels[random.usize(..=count)], random.u8(..));
        code.bind_label(label);
        match random.u8(..if is_straight { 40 } else { 100 }) {
            0..30 => code.mix(random.u32(..) >> random.u32(..32)),
            30..35 => code.mix_all(&vec![number; random.usize(..20)][..]),
            35..40 => code.other(number | 0x80),
            40..55 => code.tick(number),
            55..75 => code.maybe(to),
            75..82 => code.perhaps(to),
            82..84 => code.anywhere(number),
            84..90 => code.yield_(),
            90..96 => code.call(number / 84),
            96..99 => code.fail(number),
            _ => code.stop(),
        };
    }
    code.bind_label(labels[count]);
    code.finish().unwrap()
}

/// How a run has ended. Which of `Tick` and `Tock` an error names depends on the loop.
fn summary(outcome: Result<Option<u64>, RunError<u8>>) -> Result<Option<u64>, String> {
    outcome.map_err(|error| error.to_string().replace("Tock", "Tick"))
}

#[test]
fn all_loops_end_in_the_same_state_with_the_same_error_and_fuel() {
    let (mut random, mut endings) = (fastrand::Rng::with_seed(15), String::new());
    for _ in 0..600 {
        let code = [(); 3].map(|()| body(&mut random));
        let (bodies, fuel) =
            (code.each_ref().map(|it| Reader::new(it)), Some(random.u64(..2000) >> random.u8(..6)));
        let (mut plain, mut expected) = (Interpreter::<Op>::of_bodies(&bodies, ()), Vm::default());
        let ending = summary(plain.set_fuel(fuel).run(&mut expected).map(Some));
        for mode in 0..5 {
            let (mut prepared, mut vm) =
                (Prepared::<Op, Vm>::of_bodies(bodies, ()).unwrap(), Vm::default());
            let outcome = match (mode, prepared.set_fuel(fuel)) {
                (0, prepared) => prepared.run(&mut vm).map(Some),
                (1, prepared) => prepared.fuse_pairs().run(&mut vm).map(Some),
                (2, prepared) => {
                    let named = sequences![Op; ["Mix", "Mix", "Mix"], ["Mix", "Maybe", "Mix", "Tick"], ["Fail", "Tock"]];
                    prepared.fuse(named).run(&mut vm).map(Some)
                }
                (3, prepared) => prepared.run_hooked(&mut vm, |_, _| Hook::Run),
                (_, prepared) => std::iter::repeat_with(|| prepared.step(&mut vm))
                    .find(|it| *it != Ok(None))
                    .unwrap(),
            };
            assert_eq!((summary(outcome), &vm), (ending.clone(), &expected), "in mode {mode}");
            assert_eq!(
                (prepared.fuel(), prepared.body(), prepared.position()),
                (plain.fuel(), plain.body(), plain.position())
            );
        }
        endings += &format!("{ending:?}");
    }
    for kind in ["Ok(", "fuel", "jumps outside", "off the end", "Fail: ", "replacement"] {
        assert!(endings.contains(kind), "no run has ended with {kind}");
    }
}

#[test]
fn long_runs_need_little_stack() {
    let code = Op::assemble("top:\n.repeat 5000\nMix 1\n.endrepeat\nCall 0").unwrap();
    let run = move || {
        let mut prepared = Prepared::<Op, Vm>::new(Reader::new(&code), ()).unwrap();
        let mut vm = Vm { memory: vec![3; 260], ..Vm::default() };
        let outcomes = [
            prepared.fuse_pairs().set_fuel(Some(100_000)).run(&mut vm),
            Emulator::<Op>::new(0, ()).set_fuel(Some(100_000)).run(&mut vm),
        ];
        outcomes.map(|it| it.unwrap_err().into_kind())
    };
    let thread = std::thread::Builder::new().stack_size(128 * 1024).spawn(run).unwrap();
    assert_eq!(thread.join().unwrap(), [RunErrorKind::OutOfFuel, RunErrorKind::OutOfFuel]);
}

#[test]
fn damaged_code_is_refused_with_its_body_position_and_instruction() {
    let refusal = |second: &[u8]| {
        Prepared::<Op, Vm>::of_bodies([&[0][..], second].map(Reader::new), ())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(&[0, 1, 0x80]),
        "in body 1, at byte 0x1: Mix, operand `0`: the input ends too early"
    );
    assert_eq!(
        refusal(&[0, 5, 1, 0]),
        "in body 1, at byte 0x1: Maybe: its target is no instruction of its body"
    );

    let mut prepared = Prepared::<Op, Vm>::new(Reader::new(&[9, 1]), ()).unwrap();
    let error = prepared.run(&mut Vm::default()).unwrap_err();
    assert_eq!(error.to_string(), "at byte 0x0: Call: it jumps outside the code");
    assert!(prepared.add_body(Reader::new(&[1, 1, 5])).is_err());
    assert_eq!(prepared.add_body(Reader::new(&[0])), Ok(1));
    assert!(prepared.run(&mut Vm::default()).is_ok());
}

#[test]
fn memory_has_its_own_addresses_and_a_hook_can_interrupt() {
    let mut vm = Vm { memory: vec![3; 260], ..Vm::default() };
    vm.memory[0x10] = 0;
    let (mut emulator, mut seen) = (Emulator::<Op>::new(0xfe, ()), Vec::new());
    let outcome = emulator.set_fuel(Some(9)).run_hooked(&mut vm, |vm, next| {
        seen.push(next.position());
        vm.memory[0] = 0x80;
        if next.position() == 1 { Hook::Jump(0x110) } else { Hook::Run }
    });
    assert_eq!(
        (outcome, seen, emulator.fuel()),
        (Ok(Some(vm.hash)), vec![0xfe, 0, 1, 0x10], Some(5))
    );

    vm.memory.truncate(0x20);
    let error = emulator.set_position(0x30).run(&mut vm).unwrap_err();
    assert_eq!(error.to_string(), "at byte 0x30: control runs off the end of the code");
}

#[test]
fn words_and_forms_are_prepared_too() {
    #[derive(Instruction)]
    #[op(format = Words16)]
    enum Count {
        #[op(bits = ["0:4 _0:12", "0x1000:16, _0:16"])]
        Add(u16),
        #[op(bits = ["2:4 _0:12", "0x3000:16, _0:16"], terminator)]
        Again(Rel<i16>),
    }

    impl CountHandler for u32 {
        type Output = u64;
        type Error = ();

        fn add(&mut self, at: Place, amount: u16) -> Result<Flow<u64>, ()> {
            *self += u32::from(amount);
            Ok(if *self > 99_999 { Flow::Stop(at.end()) } else { Flow::Continue })
        }

        fn again(&mut self, at: Place, to: Rel<i16>) -> Result<Flow<u64>, ()> {
            Ok(at.jump(to))
        }
    }

    let code = Count::assemble("Add 2\ntop: Add 5000\n{form 2} Again top").unwrap();
    let (mut prepared, mut sum) = (Prepared::<Count, u32>::new(Reader::new(&code), ()).unwrap(), 0);
    assert_eq!((prepared.fuse_pairs().run(&mut sum), sum), (Ok(3), 100_002));
}

#[test]
fn fuel_ends_a_hook_that_always_jumps() {
    let (code, mut vm) = (Reader::new(&[0]), Vm { memory: vec![0; 4], ..Vm::default() });
    let outcomes = [
        Interpreter::<Op>::new(code, ())
            .set_fuel(Some(5))
            .run_hooked(&mut vm, |_, _| Hook::Jump(0)),
        Prepared::<Op, Vm>::new(code, ())
            .unwrap()
            .set_fuel(Some(5))
            .run_hooked(&mut vm, |_, _| Hook::Jump(0)),
        Emulator::<Op>::new(0, ()).set_fuel(Some(5)).run_hooked(&mut vm, |_, _| Hook::Jump(0)),
    ];
    let expected =
        r#"RunError { kind: OutOfFuel, body: 0, position: 0, instruction: Some("Stop") }"#;
    assert_eq!(outcomes.map(|it| format!("{:?}", it.unwrap_err())), [expected; 3]);
}

#[test]
fn a_short_window_and_a_clock_that_wraps_are_errors() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Z80 {
        #[op(bits = "0xed:8, 0x4d:8")]
        Return,
        #[op(bits = "_0:8", unknown)]
        Other(u8),
    }

    struct Machine<const WINDOW: usize>(u8);

    impl<const WINDOW: usize> Memory for Machine<WINDOW> {
        type Window = [u8; WINDOW];

        fn fetch(&self, _: u64) -> Option<[u8; WINDOW]> {
            [0xed, 0x4d].first_chunk().copied()
        }
    }

    impl<const WINDOW: usize> Z80Handler for Machine<WINDOW> {
        type Output = u8;
        type Error = u8;

        fn return_(&mut self, _: Place) -> Result<Flow<u8>, u8> {
            self.0 = self.0.wrapping_add(10);
            Ok(Flow::Continue)
        }

        fn other(&mut self, _: Place, code: u8) -> Result<Flow<u8>, u8> {
            Ok(Flow::Stop(code))
        }
    }

    let mut emulator = Emulator::<Z80>::new(0, ());
    assert!(
        emulator
            .run(&mut Machine::<1>(0))
            .unwrap_err()
            .to_string()
            .ends_with("the input ends too early")
    );
    let wrapped = emulator.run_for(&mut Machine::<2>(250), 50, |it| it.0.into());
    assert!(wrapped.unwrap_err().to_string().starts_with("at byte 0x2: the clock has gone back"));
}
