//! Patterns that MLIR accepts and then gets wrong, and that are refused here before they run.

use opcodec_pdl::bytecode::{Kind, Version};
use opcodec_pdl::generate::{Function, Match, Step, compile};
use opcodec_pdl::{Executor, Ir, Natives, Program};

use crate::kit::*;

const ROOT: &str = r#""t.root"() : () -> ()"#;

#[test]
fn slots_and_constants_past_16_bits() {
    let numbers: Vec<_> = (0..40_000).map(|number| number.to_string()).collect();
    let with = |count| {
        rewriting(|rewriter, _| {
            numbers[..count]
                .iter()
                .for_each(|number| _ = rewriter.add(Step::CreateAttribute(number), &[]))
        })
    };
    fails(with(40_000), "40001 slots and 40001 constants are more than the 65,536");
    fails(with(32_768), "32769 slots and 32769 constants");
    assert_eq!(match_counts(&with(32_767).unwrap(), ROOT), Ok(vec![1]));
}

#[test]
fn patterns_past_16_bits() {
    let with = |count| {
        matching(Kind::Operation, |matcher, root, end| {
            for _ in 1..count {
                let next = matcher.block();
                record(matcher, &[root], next);
                matcher.enter(next);
            }
            matcher.branch(Step::RecordMatch(Match::new("rewriter", 9)), &[root], &[end]);
        })
    };
    fails(with(65_537), "more patterns than the 65,536");
    let (program, mut ir) = (with(65_536).unwrap(), Ir::parse(ROOT).unwrap());
    let (root, mut executor) =
        (ir.walk()[0], Executor::new(&program, &mut ir, Natives::default()).unwrap());
    let best = &executor.matches(&mut ir, root).unwrap()[0];
    assert_eq!((best.pattern, best.benefit), (65_535, 9));
}

#[test]
fn a_switch_with_66_000_cases() {
    let names: Vec<_> = (0..66_000).map(|number| format!("t.{number}")).collect();
    let with = |cases: Vec<&str>| {
        matching(Kind::Operation, |matcher, root, end| {
            let successors = vec![end; cases.len() + 1];
            matcher.branch(Step::SwitchOperationName(cases), &[root], &successors);
        })
    };
    fails(with(names.iter().map(String::as_str).collect()), "more constants than the 65,536");
    fails(with(vec!["t.same"; 66_000]), "it has a list of 66000, and the limit is 65534");
}

#[test]
fn an_unknown_native() {
    let program = matching(Kind::Operation, |matcher, root, end| {
        matcher.require(
            Step::ApplyConstraint { name: "absent", negated: false, results: vec![] },
            &[root],
            end,
        );
        record(matcher, &[root], end);
    });
    fails(
        match_counts(&program.unwrap(), ROOT),
        "the native constraint \"absent\" is not registered",
    );
    let program = rewriting(|rewriter, _| {
        _ = rewriter.add(Step::ApplyRewrite { name: "absent", results: vec![] }, &[])
    });
    fails(match_counts(&program.unwrap(), ROOT), "the native rewrite \"absent\" is not registered");
}

#[test]
fn a_rewriter_that_does_not_exist() {
    let text = DOUBLE_NEGATION.replace("::@pdl_generated_rewriter", "::@absent");
    fails(Program::compile(&text), "RecordMatch in \"matcher\": there is no rewriter \"absent\"");
}

#[test]
fn arguments_that_do_not_fit_the_rewriter() {
    let wrong_kind = matching(Kind::Value, |matcher, root, end| record(matcher, &[root], end));
    fails(wrong_kind, "it gives (!pdl.operation), and \"rewriter\" takes (!pdl.value)");
    fails(
        matching(Kind::Operation, |matcher, _, end| record(matcher, &[], end)),
        "it gives (), and",
    );
}

#[test]
fn no_matcher_or_no_rewriters() {
    for name in ["matcher", "rewriters"] {
        let text =
            DOUBLE_NEGATION.replace(&format!("sym_name = \"{name}\""), "sym_name = \"other\"");
        fails(Program::compile(&text), &format!("the patterns have no `@{name}`"));
    }
}

#[test]
fn an_op_in_the_wrong_function() {
    let creates = matching(Kind::Operation, |matcher, _, end| {
        let new = matcher.define(Step::create("t.new", &[]), &[]);
        record(matcher, &[new], end);
    });
    fails(creates, "CreateOperation in \"matcher\": it changes the IR");
    let records = rewriting(|rewriter, root| {
        let next = rewriter.block();
        record(rewriter, &[root], next);
        rewriter.enter(next);
    });
    fails(records, "RecordMatch in \"rewriter\": it cannot stand in a rewriter");
    let gets_users = rewriting(|rewriter, root| {
        let result = rewriter.define(Step::GetResult(0), &[root]);
        rewriter.add(Step::GetUsers, &[result]);
    });
    fails(gets_users, "GetUsers in \"rewriter\": it cannot stand in a rewriter");
}

/// Ends the current block with a branch to a new one, and gives that.
fn branch_on(function: &mut Function<'_>) -> opcodec_pdl::generate::Block {
    let next = function.block();
    function.branch(Step::Branch, &[], &[next]);
    function.enter(next);
    next
}

#[test]
fn a_branch_in_a_rewriter_and_a_cycle_in_the_matcher() {
    fails(rewriting(|rewriter, _| _ = branch_on(rewriter)), "a rewriter cannot branch");
    let cycle = matching(Kind::Operation, |matcher, _, _| {
        let top = branch_on(matcher);
        branch_on(matcher);
        matcher.branch(Step::Branch, &[], &[top]);
    });
    fails(cycle, "its branch closes a cycle");
}

#[test]
fn a_value_that_one_path_does_not_define() {
    let program = matching(Kind::Value, |matcher, root, end| {
        let join = matcher.block();
        matcher.require(Step::IsNotNull, &[root], join);
        let value = matcher.define(Step::GetResult(0), &[root]);
        matcher.branch(Step::Branch, &[], &[join]);
        matcher.enter(join);
        record(matcher, &[value], end);
    });
    fails(program, "it uses a value that is not defined on every path here");
}

#[test]
fn loops_nest_64_deep_and_no_deeper() {
    let nested = |depth| {
        matching(Kind::Operation, |matcher, root, mut done| {
            let results = matcher.define(Step::GetResults { group: None, single: false }, &[root]);
            for _ in 0..depth {
                for_each(matcher, results, done);
                let body = branch_on(matcher);
                done = matcher.block();
                matcher.enter(done);
                matcher.add(Step::Continue, &[]);
                matcher.enter(body);
            }
            record(matcher, &[root], done);
        })
    };
    assert_eq!(match_counts(&nested(64).unwrap(), r#""t.root"() : () -> i1"#), Ok(vec![1]));
    fails(
        match_counts(&nested(64).unwrap(), r#""t.root"() : () -> (i1, i1)"#),
        "limit of 1048576 matches",
    );
    fails(nested(65), "loops nest deeper than the limit of 64");
}

#[test]
fn mistakes_with_the_rust_api() {
    let wrong_input = rewriting(|rewriter, root| _ = rewriter.add(Step::GetValueType, &[root]));
    fails(wrong_input, "GetValueType in \"rewriter\": it cannot take (!pdl.operation)");
    let unended =
        matching(Kind::Operation, |matcher, root, _| _ = matcher.add(Step::GetResult(0), &[root]));
    fails(unended, "it is the last of its block, and leads nowhere");
    fails(
        rewriting(|rewriter, _| _ = rewriter.add(Step::CreateType("i32 x"), &[])),
        "expected the end",
    );
    let idle = rewriter([], |_, _| ());
    fails(compile(&idle, &[], Version::Llvm22), "a rewriter was given as the matcher");
}
