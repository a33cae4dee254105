//! Segments of ops that only the oracle has registered.

use crate::random::judged;

const GROUPS: &str = r#"
module @patterns {
  pdl.pattern : benefit(1) {
    %first = operands
    %second = operands
    %third = operand
    %fourth = operands
    %op = operation "test.attr_sized_operands"(%first, %second, %third, %fourth
      : !pdl.range<value>, !pdl.range<value>, !pdl.value, !pdl.range<value>)
    rewrite %op {
      %new = operation "t.first"(%first : !pdl.range<value>)
      %next = operation "t.second"(%second : !pdl.range<value>)
      erase %op
    }
  }
}
module @ir {
  %v:4 = "t.source"() : () -> (i32, i32, i32, i32)
  "test.attr_sized_operands"(%v#0, %v#1, %v#2, %v#3) <{operandSegmentSizes = array<i32: 1, 2, 1, 0>}>
    : (i32, i32, i32, i32) -> ()
  "test.attr_sized_operands"(%v#0, %v#1, %v#2) <{operandSegmentSizes = array<i32: 0, 1, 1, 1>}>
    : (i32, i32, i32) -> ()
}"#;

#[test]
fn segments_are_read_from_the_properties_of_an_undeclared_op() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let case = judged(file.path(), GROUPS);
    let (program, mut ir) = (case.ours(), opcodec_pdl::Ir::parse(&case.input).unwrap());
    ir.remove_patterns();
    let mut executor = opcodec_pdl::Executor::new(&program, &mut ir, Default::default()).unwrap();
    assert_eq!(executor.rewrite_greedily(&mut ir, Default::default()).unwrap().rewrites, 2);
    assert_eq!(format!("{ir}\n"), case.expected);
}
