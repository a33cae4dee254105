//! Reading MLIR's generic syntax.

use opcodec_pdl::{Host, Ir, Program};

use crate::kit::*;

#[test]
fn attributes_and_types_are_equal_by_value() {
    let mut ir = Ir::parse("").unwrap();
    let mut same =
        |left, right| ir.parse_attribute(left).unwrap() == ir.parse_attribute(right).unwrap();
    assert!(same("7", "0x7 : i64") && same("255 : i8", "-1 : i8") && same("1 : i1", "true"));
    assert!(same("{b = 1, a}", "{a = unit, b = 1 : i64}") && same("\"\\41\"", "\"A\""));
    assert!(same("0.5 : f32", "0x3F000000 : f32") && same("tensor<2 x ?xf32>", "tensor<2x?xf32>"));
    assert!(same("dense<[3, 3]> : vector<2xi32>", "dense<3> : vector<2xi32>"));
    assert!(!same("7", "7 : i32") && !same("0.0", "-0.0") && !same("[1, 2]", "[2, 1]"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_program_and_ir() {
    let (program, printed) = (
        Program::compile(DOUBLE_NEGATION).unwrap(),
        Ir::parse(DOUBLE_NEGATION).unwrap().to_string(),
    );
    assert_eq!(printed.trim_end(), DOUBLE_NEGATION.trim_end());
    let with_bom = format!("\u{feff}{DOUBLE_NEGATION}");
    for text in [
        with_bom.replace('\n', "\r\n"),
        with_bom.replace("  ", "\t"),
        with_bom.replace('\n', "\n\n // é\n"),
    ] {
        assert_eq!(Program::compile(&text).unwrap().parts(), program.parts());
        assert_eq!(Ir::parse(&text).unwrap().to_string(), printed);
    }
}

#[test]
fn an_error_has_its_line_and_column() {
    for (text, complaint) in [
        ("\n\"a.b\"() : () -> i32 i32", "line 2, column 21: this op is in custom syntax"),
        ("\"a.b\"() {x = 256 : i8} : () -> ()", "line 1, column 14: 256 does not fit in its type"),
        (
            "%x = \"a.b\"() : () -> i1\r\n\"a.c\"(%x) : (i2) -> ()",
            "line 2, column 7: `%x` is used with another type",
        ),
        (
            "%x = \"a.b\"() : () -> i1\n%x = \"a.b\"() : () -> i1",
            "line 2, column 1: `%x` is defined twice",
        ),
        (
            "\"a.b\"() ({ \"a.c\"()[^no] : () -> () }) : () -> ()",
            "line 1, column 20: `^no` is not defined",
        ),
        ("\"é.b\"() ({", "line 1, column 11: expected an op, but the text ends"),
    ] {
        fails(Ir::parse(text), complaint);
    }
}

#[test]
fn nesting_has_a_limit_that_the_stack_can_take() {
    let regions = |depth| "\"a.b\"() ({".repeat(depth) + &"}) : () -> ()".repeat(depth);
    assert_eq!(Ir::parse(&regions(200)).unwrap().to_string().lines().count(), 402);
    fails(Ir::parse(&regions(201)), "nesting is deeper than the limit of 200");
    for open in ["[", "tuple<", "{a = ", "("] {
        fails(Ir::parse(&format!("#a = {}", open.repeat(100_000))), "nesting is deeper");
    }
}

#[test]
fn aliases_cannot_expand_without_bound() {
    let doubling: String =
        (1..64).map(|level| format!("#a{level} = [#a{0}, #a{0}]\n", level - 1)).collect();
    fails(Ir::parse(&format!("#a0 = 1\n{doubling}")), "expand to more than 64 MiB");
}

#[test]
fn damaged_text_is_refused_or_prints_as_it_reads() {
    let (text, mut rng) = (DOUBLE_NEGATION.as_bytes(), fastrand::Rng::with_seed(3));
    let mut compiled = 0;
    for _ in 0..1000 {
        let (mut damaged, at, from) =
            (text.to_vec(), rng.usize(..text.len() - 4), rng.usize(..text.len() - 4));
        damaged.splice(at..at + rng.usize(..3), text[from..from + rng.usize(..3)].iter().copied());
        let damaged = String::from_utf8(damaged).unwrap();
        if let Ok(ir) = Ir::parse(&damaged) {
            assert_eq!(Ir::parse(&ir.to_string()).unwrap().to_string(), ir.to_string());
            compiled += u32::from(Program::compile(&damaged).is_ok());
        }
    }
    assert!((50..900).contains(&compiled), "{compiled}");
}
