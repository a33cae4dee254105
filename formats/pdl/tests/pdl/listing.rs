//! The listing of a program, and its assembler.

use opcodec_pdl::{Constant, Ir, Limits, Parts, Program};

use crate::kit::*;

const HEAD: &str = ".pdl 1
.llvm 22
.memory values: 2, op_ranges: 0, type_ranges: 0, value_ranges: 0, loop_levels: 0
";
const PATTERN: &str =
    ".pattern benefit: 3, rewriter_address: R0, rewriter: \"r\", generated_ops: [] ; 0\n";
const CODE: &str = r#"
matcher:
    SwitchOperandCount m0, attr "dense<[0, 2]> : vector<2xi32>", L2, [L0, L2]
L0:
    GetAttribute m1, m0, "mode"
    AreEqual m1, attr "7 : i32", L1, L2
L1:
    RecordMatch 0, L2, [m0], [(Operation, m0)]
L2:
    Finalize

rewriters:
R0:
    ApplyRewrite "creator", [(Operation, m0)], [(Operation, _, m1)]
    EraseOp m0
    Finalize
"#;

fn by_hand() -> String {
    [HEAD, PATTERN, CODE].concat()
}

#[test]
fn constants_and_natives_need_no_directive() {
    let program = Program::assemble(by_hand().as_bytes()).unwrap();
    let tables = r#".constant attr "dense<[0, 2]> : vector<2xi32>" ; m2
.constant "mode" ; m3
.constant attr "7 : i32" ; m4
.rewrite "creator"
"#;
    assert_eq!(program.to_string(), [HEAD, tables, PATTERN, CODE].concat());
    assert_eq!(program.parts().matcher[..18], bytes(&[42, 0, 2, 29, 0, 9, 0, 29, 0]));
    let mut ir = Ir::parse(r#""t.root"() {mode = 7 : i32} : () -> ()"#).unwrap();
    assert!(run(&program, &mut ir, Limits::default()).unwrap().converged);
    assert_eq!(names(&ir), ["test.success"]);
}

#[test]
fn a_listing_as_people_save_it_gives_the_same_program() {
    let clean = Program::assemble(by_hand().as_bytes()).unwrap();
    let saved = by_hand().trim_end().replace('\n', " ; note\r\n\r\n").replace("    ", "\t");
    let saved = Program::assemble(format!("\u{feff}; title\r\n{saved}").as_bytes()).unwrap();
    assert_eq!(saved.parts(), clean.parts());
}

#[test]
fn other_spellings_of_version_1_give_the_same_program() {
    let clean = Program::assemble(by_hand().as_bytes()).unwrap();
    for changes in [
        &[(".llvm 22", ".llvm 0x16"), ("values: 2, op_ranges: 0", "2 0"), ("m1", "m 1")][..],
        &[("address: R0", "address: 0")],
        &[("address: R0", "address: rewriters")],
        &[("matcher:", "")],
        &[("matcher:", ""), ("R0", "matcher")],
        &[("rewriters:\nR0:", "R0:\nrewriters:")],
        &[("rewriters:\nR0:\n", "R0: rewriters:")],
        &[(PATTERN, ""), ("R0:\n", &format!("R0: {PATTERN}"))],
    ] {
        let text = changes.iter().fold(by_hand(), |text, (old, new)| text.replace(old, new));
        assert_eq!(Program::assemble(text.as_bytes()).unwrap().parts(), clean.parts(), "{text}");
    }
}

#[test]
fn odd_texts_and_repeated_entries_survive() {
    let mut parts = Program::assemble(by_hand().as_bytes()).unwrap().parts().clone();
    let odd = "a\"; \\\n\r\u{1b}[2J\u{e9}";
    parts.constants[1] = Constant::Attribute(r#""k\22\0A;""#.into());
    parts.constants[2] = parts.constants[1].clone();
    parts.constants.push(Constant::OperationName(odd.into()));
    (parts.patterns[0].rewriter, parts.patterns[0].root) = (odd.into(), Some(odd.into()));
    let program = Program::new(Parts { rewrites: vec![odd.into(); 2], ..parts }).unwrap();
    let listing = program.to_string();
    assert!(listing.contains("AreEqual m1, m4,") && !listing.contains(['\r', '\x1b']));
    assert_eq!(Program::assemble(listing.as_bytes()).unwrap().parts(), program.parts());
}

#[test]
fn a_mistake_has_its_line() {
    for (right, wrong, line, complaint) in [
        (".pdl 1", ".pdl 2", 1, "version 2, and the newest that is known is 1"),
        (".llvm 22", ".llvm 18", 2, "expected 15 or 22"),
        (".memory", ".memo", 3, "unknown directive `memo`; did you mean `memory`?"),
        (".pattern", ".patern", 4, "unknown directive `patern`; did you mean `pattern`?"),
        (".memory", ".constant op \"a.b\"\n.memory", 3, "expected `.memory` before the first"),
        ("\"creator\"", "\"\\xff\"", 18, "a string is not UTF-8"),
        ("7 : i32", "\\xff", 10, "a string is not UTF-8"),
        ("R0:", "R0", 17, "unknown instruction `R0`"),
        ("EraseOp m0", "EraseOp x0", 19, "expected a slot such as `m0`, or a constant"),
        ("EraseOp m0", ".units 14, 0, 14, 2", 19, "holds a !pdl.attribute, not a !pdl.operation"),
        ("address: R0", "address: L0", 4, "no label `L0` follows `rewriters:`"),
        ("[L0, L2]", "[L0]", 7, "targets"),
        ("GetAttribute", "GetAtribute", 9, "did you mean `GetAttribute`?"),
        ("7 : i32", "7 : i32 x", 10, "expected the end"),
        ("AreEqual m1", "AreEqual m0", 10, "holds a !pdl.attribute, not a !pdl.operation"),
        ("RecordMatch 0", "RecordMatch 1", 12, "the table has no pattern 1"),
        ("EraseOp m0", "EraseOp \"x\"", 19, "holds a !pdl.attribute, not a !pdl.operation"),
        ("values: 2", "values: 65534", 10, "more than the 65,536"),
    ] {
        let mistakes = Program::assemble(by_hand().replace(right, wrong).as_bytes()).unwrap_err();
        let first = mistakes.iter().next().unwrap();
        assert!(first.line == line && first.message.contains(complaint), "{wrong}: {mistakes}");
    }
}

#[test]
fn a_damaged_listing_is_refused_or_lists_as_it_reads() {
    let (text, mut rng) = (by_hand().into_bytes(), fastrand::Rng::with_seed(3));
    let assembles = |_: &u32| {
        let mut text = text.clone();
        let at = rng.usize(..text.len());
        text[at] = if rng.bool() { rng.u8(..) } else { text[rng.usize(..text.len())] };
        let Ok(program) = Program::assemble(&text) else { return false };
        let again = Program::assemble(program.to_string().as_bytes()).unwrap();
        assert_eq!(again.parts(), program.parts());
        true
    };
    assert!((50..500).contains(&(0..1000).filter(assembles).count()));
}
