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
fn each_kind_of_attribute_has_one_text_that_reads_back() {
    let mut ir = Ir::parse("").unwrap();
    for (spelling, text) in [
        ("0x3FFF8000000000000000000000000000 : f128", "1.500000e+00 : f128"),
        ("0x3FFF8000000000000001 : f80", "0x3FFF8000000000000001 : f80"),
        ("1.01 : f8E4M3FN", "1.000000e+00 : f8E4M3FN"),
        ("100.0 : f4E2M1FN", "6.000000e+00 : f4E2M1FN"),
        ("0x3FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF : i130", "-1 : i130"),
        (
            "dense<\"0x0000803F00000040\"> : tensor<1xcomplex<f32>>",
            "dense<(1.000000e+00,2.000000e+00)> : tensor<1xcomplex<f32>>",
        ),
        ("sparse<[[0], [1]], [5, 5]> : tensor<2xi8>", "sparse<[[0], [1]], 5> : tensor<2xi8>"),
        ("strided<[1], offset: 0>", "strided<[1]>"),
        ("memref<4xf32, affine_map<(i) -> (i)>, 0>", "memref<4xf32>"),
        ("affine_map<(i) -> (1 + i - (i floordiv 4) * 4)>", "affine_map<(d0) -> (d0 mod 4 + 1)>"),
        ("affine_map<(i, j, k) -> (i + (k + j))>", "affine_map<(d0, d1, d2) -> (d0 + (d1 + d2))>"),
        ("affine_set<(i) : (i <= 5)>", "affine_set<(d0) : (-d0 + 5 >= 0)>"),
        ("loc(fused[\"a\", unknown, \"a\"])", "loc(\"a\")"),
        ("distinct[0x1]<unit>", "distinct[1]<>"),
        ("#t<a<1>> : none", "#t.a<1>"),
    ] {
        let attribute = ir.parse_attribute(spelling).unwrap();
        assert_eq!(ir.attribute_text(attribute), text);
        assert_eq!(ir.parse_attribute(text).unwrap(), attribute);
    }
}

#[test]
fn what_mlir_refuses_is_refused() {
    let mut ir = Ir::parse("").unwrap();
    for (spelling, complaint) in [
        ("dense<1> : tensor<2xcomplex<i32>>", "expected pairs"),
        ("sparse<[[0, 0]], 0101> : vector<1x2xf16>", "0101 needs a `.` to be a float"),
        ("sparse<[[2]], 1> : tensor<2xi8>", "lies outside the type"),
        ("vector<0xf32>", "must be positive"),
        ("memref<4xf32, strided<[1, 1]>>", "another rank"),
        ("affine_map<(i, j) -> (i * j)>", "not affine"),
        ("[distinct[0]<1>, distinct[0]<2>]", "holds another attribute"),
    ] {
        fails(ir.parse_attribute(spelling), complaint);
    }
}

#[test]
fn an_attribute_of_an_unregistered_dialect_has_the_type_none() {
    let mut ir = Ir::parse("").unwrap();
    let attribute = ir.parse_attribute("#t.a").unwrap();
    assert_eq!(ir.attribute_type(attribute), ir.parse_type("none").ok());
}

#[test]
fn values_and_affine_expressions_have_limits() {
    let mut ir = Ir::parse("").unwrap();
    let integer = |digits| format!("0x{} : ui70000", "F".repeat(digits));
    assert!(ir.parse_attribute(&integer(16_384)).is_ok());
    fails(ir.parse_attribute(&integer(16_385)), "more than the limit of 65536 bits");
    let wide = format!("dense<[{}0]> : tensor<100xi16777215>", "0, ".repeat(99));
    fails(ir.parse_attribute(&wide), "expand to more than 64 MiB");

    let map = |result: &str| format!("affine_map<(i)[n] -> ({result})>");
    let sum = |terms: usize| format!("i * 2{}", " + n * 2 + i * 2".repeat(terms / 2));
    assert!(ir.parse_attribute(&map(&format!("({}) floordiv 2", sum(498)))).is_ok());
    fails(ir.parse_attribute(&map(&sum(502))), "deeper than the limit of 500");
    let divisions = format!("({}){}", sum(400), " floordiv -1".repeat(1000));
    fails(ir.parse_attribute(&map(&divisions)), "limit of 2^20 steps");
}

#[test]
fn patterns_cannot_take_along_what_belongs_to_their_file() {
    for constant in ["distinct[0]<>", "dense_resource<weights> : tensor<2xi8>"] {
        let patterns = DOUBLE_NEGATION.replacen(
            "\"pdl_interp.replace\"",
            &format!(
                "%new = \"pdl_interp.create_attribute\"() <{{value = {constant}}}> \
                 : () -> !pdl.attribute \"pdl_interp.replace\""
            ),
            1,
        );
        fails(Program::compile(&patterns), "means something only in its own file");
        let beside =
            format!("\"builtin.module\"() <{{sym_name = \"patterns\"}}> {}", &patterns[19..]);
        let file = Ir::parse(&format!("{beside} \"t.op\"() : () -> ()")).unwrap();
        assert!(file.compile_patterns().unwrap().is_some());
    }
}

#[test]
fn segments_are_read_without_a_declaration() {
    let op = |name: &str, sizes: &str| format!("\"{name}\"(%x, %x) {sizes} : (i1, i1) -> ()\n");
    let parse = |ops: &[String]| Ir::parse(&format!("%x = \"t.x\"() : () -> i1\n{}", ops.concat()));
    let ir = parse(&[
        op("t.grouped", "<{operandSegmentSizes = array<i32: 2, 0>}>"),
        op("t.grouped", "{operandSegmentSizes = array<i32: 0, 2>}"),
        op("memref.alloc", "{operand_segment_sizes = array<i32: 1, 1>}"),
        op("t.plain", "{operandSegmentSizes = array<i32: 1, 1>}"),
    ])
    .unwrap();
    let found: Vec<_> = ir.walk().into_iter().map(|op| ir.operand_segments(op)).collect();
    assert_eq!(found, [None, Some(&[2, 0][..]), Some(&[0, 2]), Some(&[1, 1]), None]);
    for sizes in ["array<i32: 1, 2>", "array<i32: 3, -1>", "\"two\""] {
        fails(
            parse(&[op("t.grouped", &format!("<{{operandSegmentSizes = {sizes}}}>"))]),
            "line 2, column 1: `operandSegmentSizes` must be sizes that cover the 2 operands",
        );
    }
    let ir = Ir::parse("\"t.a\"() <{resultSegmentSizes = array<i32: 0, 1>}> : () -> i1").unwrap();
    assert_eq!(ir.result_segments(ir.walk()[0]), Some(&[0, 1][..]));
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
        ("\"a.b\"()\u{a0}: () -> ()", "line 1, column 8: expected `:`, not the character U+00A0"),
        ("\r\"a.b\"()", "line 2, column 8: expected `:`, but the text ends"),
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
    for open in ["[", "tuple<", "{a = ", "(", "distinct[0]<", "loc(fused<", "tensor<i1, "] {
        fails(Ir::parse(&format!("#a = {}", open.repeat(100_000))), "nesting is deeper");
    }
    for (start, open) in [("dense<", "["), ("loc(", "\"a\"("), ("affine_map<() -> (", "-(")] {
        fails(Ir::parse(&format!("#a = {start}{}", open.repeat(100_000))), "nesting is deeper");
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
