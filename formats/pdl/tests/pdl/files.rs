//! The file of a program, and the verifier that loading runs.

use opcodec_pdl::{Constant, Error, Ir, Limits, Memory, Parts, Pattern, Program};

use crate::kit::*;

const FINALIZE: u16 = 18;

/// Three slots, one store of each kind, the constants m3 and m4, and one pattern.
fn load(matcher: &[u16], rewriters: &[u16]) -> Result<Program, Error> {
    let pattern = Pattern {
        benefit: 1,
        rewriter_address: 0,
        rewriter: "r".into(),
        root: None,
        generated_ops: vec![],
    };
    Program::new(Parts {
        memory: Memory { values: 3, op_ranges: 1, type_ranges: 1, value_ranges: 1, loop_levels: 1 },
        constants: vec![
            Constant::OperationName("t.root".into()),
            Constant::Attribute("[1]".into()),
        ],
        patterns: vec![pattern],
        matcher: bytes(matcher),
        rewriters: bytes(rewriters),
        ..Parts::default()
    })
}

#[test]
fn the_layout_of_a_file() {
    let file = load(&[FINALIZE], &[FINALIZE]).unwrap().to_bytes().unwrap();
    let expected: [&[u8]; 7] = [
        b"\x89PDL\x01\0\x16\0",
        b"\x03\0\x01\0\x01\0\x01\0\x01\0",
        b"\x02\0\0\0\x02\x06\0\0\0t.root\0\x03\0\0\0[1]",
        b"\x01\0\0\0\x01\0\0\0\0\0\x01\0\0\0r\0\0\0\0\0",
        b"\0\0\0\0\0\0\0\0",
        b"\x02\0\0\0\x12\0",
        b"\x02\0\0\0\x12\0",
    ];
    assert_eq!(file, expected.concat());
    fails(
        Program::from_bytes(&[&file[..], &[0]].concat()),
        "at byte 0x51: the file goes on after its end",
    );
    fails(
        Program::from_bytes(b"\x89PDL\x02\0"),
        "at byte 0x4: in pdl: the file has version 2, and the newest that is known is 1",
    );
    fails(
        Program::from_bytes(b"\x89PDL\x01\0\x12\0"),
        "at byte 0x6: in llvm: it requires `release == 15 || release == 22`",
    );
    fails(
        Program::from_bytes(&file[..0x36]),
        "at byte 0x33: in pattern[0].rewriter: the input ends too early",
    );
    fails(Program::from_bytes(b"PDL"), "at byte 0x0: this is no Pdl file: its magic is wrong");
    assert!((0..file.len()).all(|length| Program::from_bytes(&file[..length]).is_err()));
}

#[test]
fn the_verifier_refuses_a_wrong_matcher() {
    let matchers: [(&[u16], &str); 15] = [
        (&[47], "matcher: at word 0 (byte 0x0): unknown opcode 47"),
        (&[23, 0, 1], "control runs past its end"),
        (&[4, 0, 0], "Branch: it jumps back to word 0"),
        (&[4, 4, 0, 23, 0, 1, FINALIZE], "a jump goes to word 4, where no instruction starts"),
        (&[23, 1, 2, FINALIZE], "m1 does not hold an entity of one kind on every path"),
        (
            &[38, 0, 6, 0, 9, 0, 23, 0, 1, 36, 2, 1, FINALIZE],
            "at word 9 (byte 0x12): GetValueType: m1 does not hold",
        ),
        (&[36, 1, 0, FINALIZE], "m0 holds a !pdl.operation, not a !pdl.value"),
        (&[23, 0, 3, FINALIZE], "m3 is written, and is no slot"),
        (&[6, 0, 4, 7, 0, 7, 0, FINALIZE], "m4 is no constant op name"),
        (&[28, 0, 0, 0, 1, 1, FINALIZE], "the memory has no store s1"),
        (&[9, 0], "level 0 is not that of the innermost loop"),
        (&[19, 0, 1, 1, 0, 9, 0, 9, 0, FINALIZE], "s0 does not hold a !pdl.range<operation>"),
        (&[39, 1, 6, 0, 0, 0, FINALIZE], "the table has no pattern 1"),
        (&[0, 0, 0, 0, 0, 9, 0, 9, 0, FINALIZE], "the table has no native function 0"),
        (&[14, 0, FINALIZE], "EraseOp: it cannot stand in the matcher"),
    ];
    for (matcher, complaint) in matchers {
        fails(load(matcher, &[FINALIZE]), complaint);
    }
}

#[test]
fn the_verifier_refuses_a_wrong_rewriter() {
    let record_root = [39, 0, 8, 0, 0, 1, 1, 0, FINALIZE];
    assert!(load(&record_root, &[14, 0, FINALIZE]).is_ok());
    fails(
        load(&record_root, &[14, 1, FINALIZE]),
        "rewriters: at word 0 (byte 0x0): EraseOp: m1 does not hold",
    );
    fails(load(&record_root, &[14, 0]), "the last one does not end with Finalize");
    fails(load(&record_root, &[4, 3, 0, FINALIZE]), "it cannot stand in a rewriter");
    fails(load(&record_root, &[]), "pattern 0: no rewriter starts at word 0");
}

/// The instructions that a rewriter can hold. `m` is any memory index, and `k` any kind.
const SHAPES: [&str; 15] = [
    "11 m 3 0 0 0",
    "11 m 3 1 k m 0 1 k m",
    "12 m 0 2 k m k m",
    "13 m 0 2 k m k m",
    "14 m",
    "16 m m 0 m",
    "17 m m 0 m",
    "22 m k m",
    "23 m m",
    "28 m 0 m 0 m",
    "29 m m",
    "34 m 0 m 0 m",
    "36 m m",
    "37 m 0 m",
    "40 m 1 k m",
];

fn random_instruction(rng: &mut fastrand::Rng) -> Vec<u16> {
    let fields = SHAPES[rng.usize(..SHAPES.len())].split(' ').map(|field| match field {
        "m" => rng.u16(..3),
        "k" => rng.u16(2..6),
        number => number.parse().unwrap(),
    });
    fields.collect()
}

const PAYLOAD: &str = r#"
    %x = "toy.input"() : () -> i32
    %y = "toy.neg"(%x) : (i32) -> i32
    %z = "toy.neg"(%y) : (i32) -> i32
    %w = "t.root"(%z, %x) : (i32, i32) -> i32
    "toy.output"(%w) : (i32) -> ()"#;

/// Whether it was a program. Its listing must assemble to it, and [`run`] checks that no use dangles.
fn survives(program: Result<Program, Error>) -> bool {
    let mut limits = Limits::default();
    limits.rewrites = Some(50);
    let Ok(program) = program else { return false };
    let assembled = Program::assemble(program.to_string().as_bytes());
    assert_eq!(assembled.unwrap().parts(), program.parts());
    let _ = run(&program, &mut Ir::parse(PAYLOAD).unwrap(), limits);
    true
}

#[test]
fn a_damaged_file_is_refused_or_runs_safely() {
    let (file, mut rng) = (
        Program::compile(DOUBLE_NEGATION).unwrap().to_bytes().unwrap(),
        fastrand::Rng::with_seed(1),
    );
    let damaged = |_: &u32| {
        let mut file = file.clone();
        let at = rng.usize(..file.len());
        file[at] = if rng.bool() { rng.u8(..48) } else { file[at] ^ 1 << rng.u32(..8) };
        survives(Program::from_bytes(&file))
    };
    assert!((50..625).contains(&(0..1000).filter(damaged).count()));
}

#[test]
fn a_random_rewriter_is_refused_or_runs_safely() {
    let mut rng = fastrand::Rng::with_seed(2);
    let record_root = [39, 0, 8, 0, 0, 1, 1, 0, FINALIZE];
    let mut longest = 0;
    for _ in 0..20 {
        let mut code = Vec::new();
        for _ in 0..100 {
            let more = random_instruction(&mut rng);
            if survives(load(&record_root, &[&code[..], &more, &[FINALIZE]].concat())) {
                code.extend(more);
            }
        }
        longest = code.len().max(longest);
    }
    assert!(longest > 30, "{longest}");
}
