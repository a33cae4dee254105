//! Patterns that crash or mislead MLIR as they run. Here each gives the right answer or an error.

use opcodec_pdl::bytecode::{Kind, Version};
use opcodec_pdl::generate::{Step, Var, compile};
use opcodec_pdl::{Error, Ir, Limits, OpTraits};

use crate::kit::*;

const ALL_OPERANDS: Step = Step::GetOperands { group: None, single: false };
const NO_SUCH_OPERANDS: Step = Step::GetOperands { group: Some(9), single: false };

const USED_ROOT: &str = r#"
    %x = "t.source"() : () -> i32
    %y = "t.root"(%x) : (i32) -> i32
    "t.sink"(%y) : (i32) -> ()"#;

/// The rewrite must fail, and leave these ops.
#[track_caller]
fn refused(payload: &str, complaint: &str, left: &[&str], body: impl FnOnce(&mut Body, Var)) {
    let mut ir = Ir::parse(payload).unwrap();
    ir.declare(
        "t.untypable",
        OpTraits::default().infer_types(|_, _| Err(Error::new("no type fits"))),
    );
    fails(run(&rewriting(body).unwrap(), &mut ir, Limits::default()), complaint);
    assert_eq!(names(&ir), left);
}

#[track_caller]
fn refused_untouched(complaint: &str, body: impl FnOnce(&mut Body, Var)) {
    refused(USED_ROOT, complaint, &["t.source", "t.root", "t.sink"], body);
}

#[test]
fn a_loop_over_values_or_types() {
    let payload = r#"%x = "t.source"() : () -> i32  "t.root"(%x, %x, %x) : (i32, i32, i32) -> ()"#;
    for (kind, range, count) in [
        (Kind::Value, ALL_OPERANDS, 3),
        (Kind::Type, ALL_OPERANDS, 3),
        (Kind::Value, NO_SUCH_OPERANDS, 0),
    ] {
        let program = matching(kind, |matcher, root, end| {
            let mut range = matcher.define(range, &[root]);
            if kind == Kind::Type {
                range = matcher.define(Step::GetValueType, &[range]);
            }
            let element = for_each(matcher, range, end);
            record_and_continue(matcher, element);
        });
        assert_eq!(match_counts(&program.unwrap(), payload), Ok(vec![0, count]));
    }
}

#[test]
fn finalize_inside_a_loop_leaves_no_trace_for_the_next_op() {
    let program = matching(Kind::Operation, |matcher, root, end| {
        let result = matcher.define(Step::GetResult(0), &[root]);
        let users = matcher.define(Step::GetUsers, &[result]);
        let (user, again, stop) = (for_each(matcher, users, end), matcher.block(), matcher.block());
        matcher.require(Step::CheckOperationName("t.wanted"), &[user], again);
        record(matcher, &[user], stop);
        for (block, step) in [(again, Step::Continue), (stop, Step::Finalize)] {
            matcher.enter(block);
            matcher.add(step, &[]);
        }
    });
    let payload = r#"
        %a = "t.root"() : () -> i32
        %b = "t.root"() : () -> i32
        "t.wanted"(%a, %b) : (i32, i32) -> ()
        "t.other"(%a) : (i32) -> ()"#;
    assert_eq!(match_counts(&program.unwrap(), payload), Ok(vec![1, 1, 0, 0]));
}

/// Whether `test` holds for what `inputs` takes from the root.
fn holds(test: Step<'static>, inputs: impl FnOnce(&mut Body, Var) -> Vec<Var>) -> bool {
    let program = matching(Kind::Operation, |matcher, root, end| {
        let inputs = inputs(matcher, root);
        matcher.require(test, &inputs, end);
        record(matcher, &[root], end);
    });
    match_counts(&program.unwrap(), r#""t.root"() : () -> ()"#).unwrap() == [1]
}

fn chain(function: &mut Body, start: Var, steps: impl IntoIterator<Item = Step<'static>>) -> Var {
    steps.into_iter().fold(start, |var, step| function.define(step, &[var]))
}

#[test]
fn a_test_of_null_fails() {
    let one = |steps: [Step<'static>; 2]| {
        move |matcher: &mut Body, root| vec![chain(matcher, root, steps)]
    };
    let null_op = || one([Step::GetOperand(0), Step::GetDefiningOp]);
    assert!(!holds(Step::CheckOperationName("t.root"), null_op()));
    assert!(!holds(Step::CheckOperandCount { count: 0, at_least: true }, null_op()));
    assert!(!holds(Step::IsNotNull, one([Step::GetAttribute("absent"), Step::GetAttributeType])));
    assert!(!holds(Step::CheckTypes(vec![]), one([NO_SUCH_OPERANDS, Step::GetValueType])));
    assert!(holds(Step::CheckTypes(vec![]), one([ALL_OPERANDS, Step::GetValueType])));
}

#[test]
fn a_null_range_equals_only_another() {
    let two = |steps: [Step<'static>; 2]| {
        move |matcher: &mut Body, root| steps.map(|step| matcher.define(step, &[root])).to_vec()
    };
    assert!(!holds(Step::AreEqual, two([NO_SUCH_OPERANDS, ALL_OPERANDS])));
    assert!(holds(Step::AreEqual, two([NO_SUCH_OPERANDS, NO_SUCH_OPERANDS])));
}

#[test]
fn a_null_operand_or_type_for_a_new_op() {
    for (complaint, steps) in [
        ("CreateOperation: an operand is null", vec![Step::GetOperand(5)]),
        ("CreateOperation: an operand is null", vec![NO_SUCH_OPERANDS]),
        ("CreateOperation: a result type is null", vec![Step::GetOperand(5), Step::GetValueType]),
    ] {
        refused_untouched(complaint, |rewriter, root| {
            let null = chain(rewriter, root, steps);
            rewriter.add(Step::create("t.new", &[]), &[null]);
        });
    }
}

#[test]
fn erasing_an_op_that_has_uses() {
    refused_untouched(
        "EraseOp: the op cannot be erased, since its result 0 is still used",
        |rewriter, root| {
            rewriter.add(Step::Erase, &[root]);
        },
    );
}

#[test]
fn replacing_with_too_few_or_too_many_values() {
    for count in [0, 2] {
        refused_untouched(
            &format!("ReplaceOp: the op needs 1 replacement, and is given {count}"),
            |rewriter, root| {
                let operand = rewriter.define(Step::GetOperand(0), &[root]);
                rewriter.add(Step::Replace, &[root, operand, operand][..=count]);
            },
        );
    }
}

#[test]
fn replacing_an_op_with_its_own_result() {
    refused_untouched(
        "result 0 is replaced with a value that is erased with the op",
        |rewriter, root| {
            let result = rewriter.define(Step::GetResult(0), &[root]);
            rewriter.add(Step::Replace, &[root, result]);
        },
    );
}

#[test]
fn erasing_or_replacing_an_op_twice() {
    for (again, count) in [(Step::Erase, 1), (Step::Replace, 2)] {
        refused(
            USED_ROOT,
            "the op has been erased already",
            &["t.source", "t.sink"],
            |rewriter, root| {
                let inputs = [root, rewriter.define(Step::GetOperand(0), &[root])];
                rewriter.add(Step::Replace, &inputs);
                rewriter.add(again, &inputs[..count]);
            },
        );
    }
}

#[test]
fn using_a_value_of_an_erased_op() {
    refused(
        r#""t.root"() : () -> i1"#,
        "it uses a value that has been erased",
        &[],
        |rewriter, root| {
            let result = rewriter.define(Step::GetResult(0), &[root]);
            rewriter.add(Step::Erase, &[root]);
            rewriter.add(Step::create("t.new", &[]), &[result]);
        },
    );
}

#[test]
fn erasing_an_op_whose_inside_is_used_outside() {
    let payload = r#"%x = "t.root"() ({ %y = "t.inner"(%x) : (i1) -> i1 }) : () -> i1"#;
    let matcher = matcher(|matcher, root, end| {
        let inner = chain(
            matcher,
            root,
            [Step::GetResult(0), Step::GetUsers, Step::Extract(0), Step::GetResult(0)],
        );
        record(matcher, &[root, inner], end);
    });
    let rewriter = rewriter([Kind::Operation, Kind::Value], |rewriter, [root, inner]| {
        rewriter.add(Step::create("t.new", &[]), &[inner]);
        rewriter.add(Step::Erase, &[root]);
    });
    let (program, mut ir) =
        (compile(&matcher, &[rewriter], Version::Llvm22).unwrap(), Ir::parse(payload).unwrap());
    fails(run(&program, &mut ir, Limits::default()), "a value inside it is used outside");
}

#[test]
fn type_inference_that_fails() {
    for (name, complaint) in
        [("t.untypable", "no type fits"), ("t.new", "no type inference is declared for \"t.new\"")]
    {
        refused_untouched(complaint, |rewriter, root| {
            let new =
                rewriter.define(Step::CreateOperation { name, keys: vec![], infer: true }, &[]);
            let result = rewriter.define(Step::GetResult(0), &[new]);
            rewriter.add(Step::Replace, &[root, result]);
        });
    }
}

#[test]
fn earlier_rewrites_remain_and_the_error_quotes_its_op() {
    let payload =
        "%x = \"t.root\"() : () -> i32\n\"t.sink\"(%x) : (i32) -> ()\n\"t.root\"() : () -> ()";
    let (program, mut ir) = (
        rewriting(|rewriter, root| _ = rewriter.add(Step::Erase, &[root])),
        Ir::parse(payload).unwrap(),
    );
    let error = run(&program.unwrap(), &mut ir, Limits::default()).unwrap_err().quoting(payload);
    assert_eq!(names(&ir), ["t.root", "t.sink"]);
    assert_eq!(
        error.to_string(),
        "line 1, column 1: rewriter \"rewriter\": at word 0 (byte 0x0): EraseOp: the op cannot be erased, \
         since its result 0 is still used\n 1 | %x = \"t.root\"() : () -> i32\n   | ^"
    );
}

#[test]
fn a_rewrite_that_creates_what_it_matches() {
    refused(
        r#""t.root"() : () -> ()"#,
        "within the limit of 100020 rewrites",
        &["t.root"],
        |rewriter, root| {
            rewriter.add(Step::create("t.root", &[]), &[]);
            rewriter.add(Step::Erase, &[root]);
        },
    );
}

#[test]
fn a_rewrite_that_doubles_its_op_each_time() {
    let payload = r#"%x = "t.source"() : () -> i32  "t.root"(%x) : (i32) -> ()"#;
    refused(payload, "new ops, operands and results", &["t.source", "t.root"], |rewriter, root| {
        let operands = rewriter.define(ALL_OPERANDS, &[root]);
        rewriter.add(Step::create("t.root", &[]), &[operands, operands]);
        rewriter.add(Step::Erase, &[root]);
    });
}

#[test]
fn a_range_that_doubles_with_each_instruction() {
    refused_untouched("limit of 2^24 loop iterations and elements of ranges", |rewriter, root| {
        let operands = rewriter.define(ALL_OPERANDS, &[root]);
        (0..64).fold(operands, |half, _| {
            rewriter.define(Step::CreateRange(Kind::ValueRange), &[half, half])
        });
    });
}
