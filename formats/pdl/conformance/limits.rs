//! The limits that take too long to reach in a debug build.

use opcodec_pdl::bytecode::Version;
use opcodec_pdl::generate::{Function, Step, compile};
use opcodec_pdl::{Error, Ir, Memory, Parts, Program};

#[track_caller]
fn fails<T>(outcome: Result<T, Error>, complaint: &str) {
    let error = outcome.err().expect("it is past the limit").to_string();
    assert!(error.contains(complaint), "{error}");
}

/// A matcher that keeps `live` values beside the root, while `brief` others come and go.
fn crowded(live: u32, brief: u32) -> Result<Program, Error> {
    let (mut matcher, root) = Function::matcher();
    let end = matcher.block();
    let values: Vec<_> =
        (0..live + brief).map(|index| matcher.define(Step::GetOperand(index), &[root])).collect();
    let test = Step::ApplyConstraint { name: "all", negated: false, results: vec![] };
    matcher.branch(test, &values[..live as usize], &[end, end]);
    matcher.enter(end);
    matcher.add(Step::Finalize, &[]);
    compile(&matcher, &[], Version::Llvm22)
}

#[test]
fn the_slots_of_a_matcher() {
    assert_eq!(crowded(4095, 0).unwrap().parts().memory.values, 4096);
    fails(crowded(4096, 0), "the matcher needs more than the limit of 4096 slots");
}

#[test]
fn the_work_of_giving_slots() {
    fails(crowded(4000, 32_000), "too intricate to give it slots in 2^27 steps");
}

#[test]
fn the_work_of_verifying() {
    // Each branch hands on what is known of all slots up to the highest that is written.
    let with = |branches: u16| {
        let mut fields = vec![23, 0, 65_000];
        fields.extend((0..branches).flat_map(|index| [4, 6 + 3 * index, 0]));
        fields.push(18);
        let matcher = fields.into_iter().flat_map(u16::to_le_bytes).collect();
        let memory = Memory { values: 65_001, ..Memory::default() };
        Program::new(Parts { memory, matcher, ..Parts::default() })
    };
    assert_eq!(with(1030).unwrap().matcher().count(), 1032);
    fails(with(1035), "too intricate to verify in 2^28 steps");
}

#[test]
fn the_bytes_of_text() {
    let text = String::from_utf8(vec![0; (2 << 30) + 1]).unwrap();
    fails(Ir::parse(&text), "the text is larger than the limit of 2 GiB");
}
