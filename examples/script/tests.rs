use opcodec::{File, Hook, Interpreter, Profile};
use opcodec_examples::script::file::{Op, Script};
use opcodec_examples::script::machine::{Machine, prepare};

use super::{compiled, run};

const TOUR: &[u8] = include_bytes!("programs/tour.script");
const PRINTED: &str =
    "3 and 1\n120\ncaught: too large\ncaught: the result is no integer of 64 bits\n3\nab\n7\n";

fn outcome(input: impl AsRef<[u8]>) -> String {
    let mut output = String::new();
    run(input.as_ref(), None, &mut output).map_or_else(|error| error.to_string(), |()| output)
}

#[test]
fn the_tour_runs_from_its_text_its_file_and_its_listing() {
    let file = compiled(TOUR).unwrap();
    assert_eq!([outcome(TOUR), outcome(&file)], [PRINTED; 2]);
    assert_eq!(
        outcome(format!("\u{feff}{}", str::from_utf8(TOUR).unwrap().replace('\n', "\r\n"))),
        PRINTED
    );
    Script::from_bytes(&file).unwrap().verify().unwrap();
    assert_eq!(Script::assemble(Script::disassemble(&file).unwrap()).unwrap(), file);
}

#[test]
fn what_nothing_catches_has_the_lines_of_its_calls() {
    let source = "fn inner(n) {\n  return n(1);\n}\nfn outer() {\n\n  inner(2);\n}\nouter();";
    let trace = "in body 1, at byte 0x4: Call: it is no function\n  in inner, line 2\n  in outer, line 6\n  in script, line 8";
    assert_eq!(outcome(source), trace);
    assert_eq!(outcome("throw 1 + 1;"), "nothing catches \"2\"\n  in script, line 1");
    assert!(
        outcome("fn f() { f(); } f();")
            .starts_with("in body 1, at byte 0x2: Call: the stack is full")
    );
}

#[test]
fn a_mistake_has_its_line() {
    assert_eq!(outcome("\nprint x;"), "line 2: `x` is not defined");
    assert_eq!(outcome(format!("print {}", "(".repeat(999))), "line 1: this lies over 100 deep");
}

#[test]
fn an_addition_specialises_itself() {
    let file =
        compiled(b"fn add(a, b) { return a + b; } add(1, 2); add(1, 2); add(\"a\", 2); add(1, 2);")
            .unwrap();
    let (script, mut seen) = (Script::from_bytes(&file).unwrap(), Vec::new());
    let outcome = prepare(&script).unwrap().run_hooked(&mut Machine::new(&script), |_, next| {
        seen.extend(next.instruction().filter(|op| matches!(op, Op::Add | Op::AddIntegers)));
        Hook::Run
    });
    assert_eq!(
        (outcome, seen),
        (Ok(Some(())), vec![Op::Add, Op::AddIntegers, Op::AddIntegers, Op::Add])
    );
}

#[test]
fn a_profile_finds_the_test_of_a_recursion() {
    let mut profile = Profile::new();
    run(
        b"fn f(n) { if n < 2 { return n; } return f(n - 1) + f(n - 2); } f(9);",
        Some(&mut profile),
        &mut String::new(),
    )
    .unwrap();
    assert_eq!(profile.sequences()[0].0, ["Get", "Integer", "Less", "JumpUnless"]);
}

#[test]
fn a_damaged_file_is_refused_or_runs_as_it_does_unprepared() {
    let (file, mut random, mut runs) = (compiled(TOUR).unwrap(), fastrand::Rng::with_seed(15), 0);
    for _ in 0..400 {
        let mut damaged = file.clone();
        damaged[random.usize(..file.len())] = random.u8(..32);
        let Ok(script) = Script::from_bytes(&damaged) else { continue };
        let Ok(mut prepared) = prepare(&script) else { continue };
        let bodies = Vec::from_iter(script.functions.iter().map(|it| it.code.reader()));
        let mut plain = Interpreter::<Op>::of_bodies(&bodies, ());
        let [mut left, mut right] = [(); 2].map(|()| Machine::new(&script));
        let outcomes = [
            plain.set_fuel(Some(2000)).run(&mut *left),
            prepared.set_fuel(Some(2000)).run(&mut right),
        ];
        let [left_end, right_end] =
            outcomes.map(|it| it.map_err(|it| (it.body(), it.position(), it.into_kind())));
        assert_eq!(
            (left_end, left.output, plain.fuel()),
            (right_end, right.output, prepared.fuel())
        );
        runs += 1;
    }
    assert!(runs > 100);
}

#[test]
fn any_bytes_list_and_assemble_back() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}
