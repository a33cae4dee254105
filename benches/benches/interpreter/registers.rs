//! The generated loops beside C with computed goto, on the register machine's programs.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use opcodec::{Instruction, Interpret, Prepared, Reader};
use opcodec_benches::{record, reported};
use opcodec_examples::register_vm::isa::Op;
use opcodec_examples::register_vm::machine::{Machine, prepare};
use opcodec_tests::tools;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const PROGRAMS: [(&str, i64); 6] = [
    ("fibonacci", 26),
    ("sieve", 200_000),
    ("collatz", 10_000),
    ("sort", 2_000),
    ("matrix", 100),
    ("queens", 9),
];
const COMPILERS: [&str; 2] = ["gcc", "clang-22"];
/// The contenders take turns, so that a busy moment falls on all alike.
const TURNS: usize = 10;

type Loop = fn(&mut Machine, &[u8]) -> i64;

const LOOPS: [(&str, Loop); 4] = [
    ("opcodec", |machine, code| prepare(code).expect(RIGHT).run(machine).expect(RIGHT)),
    ("prepared, with pairs alone", |machine, code| {
        prepared(code).fuse_pairs().run(machine).expect(RIGHT)
    }),
    ("prepared, with nothing fused", |machine, code| prepared(code).run(machine).expect(RIGHT)),
    ("plain", |machine, code| Op::run(machine, code).expect(RIGHT)),
];
const RIGHT: &str = "the program is right";

fn prepared(code: &[u8]) -> Prepared<Op, Machine> {
    Prepared::new(Reader::new(code), ()).expect(RIGHT)
}

pub(crate) fn race() {
    let scratch = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    for compiler in COMPILERS {
        let source = format!("{HERE}/benches/interpreter/computed_goto.c");
        tools::output(
            Command::new(compiler).args(["-O2", &source, "-o"]).arg(scratch.join(compiler)),
        );
    }
    for (name, argument) in PROGRAMS.repeat(TURNS) {
        let source = std::fs::read(format!("{HERE}/../examples/register_vm/programs/{name}.s"));
        let code = Op::assemble(source.expect("the program is there")).expect("it assembles");
        let (mut result, file) = (0, scratch.join(name));
        for (contender, run) in LOOPS.repeat(5) {
            // The C program's memory is mapped before its clock starts, too.
            let mut machine = Machine::new(argument);
            run(&mut machine, &Op::assemble(TOUCH_MEMORY).expect("it assembles"));
            let start = Instant::now();
            result = run(&mut machine, black_box(&code));
            record(name, contender, start.elapsed().as_secs_f64());
        }
        std::fs::write(&file, &code).expect("the code can be saved");
        for compiler in COMPILERS {
            let report = tools::text(
                Command::new(scratch.join(compiler)).arg(&file).arg(argument.to_string()),
            );
            assert_eq!(reported(&report, "result"), result as f64);
            record(name, &format!("computed goto, {compiler} -O2"), reported(&report, "seconds"));
        }
    }
}

const TOUCH_MEMORY: &str = "set r200, 0x100000
    next: addi r200, r200, -1
    store [r200], r201
    jnz r200, next
    halt r0";
