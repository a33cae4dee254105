//! The driver's limits, native functions, and what a host can declare.

use opcodec_pdl::bytecode::Kind;
use opcodec_pdl::generate::Step;
use opcodec_pdl::{Entity, Error, Executor, Host, Ir, Limits, Natives, OpTraits, Program};

use crate::kit::*;

const ROOT: &str = r#""t.root"() : () -> ()"#;

#[test]
fn a_match_that_changes_nothing_never_converges() {
    let outcome =
        run(&rewriting(|_, _| ()).unwrap(), &mut Ir::parse(ROOT).unwrap(), Limits::default())
            .unwrap();
    assert_eq!((outcome.converged, outcome.rounds, outcome.rewrites), (false, 10, 10));
}

#[test]
fn the_limit_on_rewrites_is_exact() {
    let program = rewriting(|rewriter, root| _ = rewriter.add(Step::Erase, &[root])).unwrap();
    let with = |most| {
        let (mut ir, mut limits) = (Ir::parse(&ROOT.repeat(3)).unwrap(), Limits::default());
        limits.rewrites = Some(most);
        (run(&program, &mut ir, limits).is_ok(), ir.walk().len())
    };
    assert_eq!([with(0), with(2), with(3)], [(false, 3), (false, 1), (true, 0)]);
}

#[test]
fn a_range_of_operands_shows_what_has_replaced_them() {
    let program = rewriting(|rewriter, root| {
        let operands = rewriter.define(Step::GetOperands { group: None, single: false }, &[root]);
        let copy = rewriter.define(Step::GetDefiningOp, &[operands]);
        let original = rewriter.define(Step::GetOperand(0), &[copy]);
        rewriter.add(Step::Replace, &[copy, original]);
        rewriter.add(Step::create("t.new", &[]), &[operands]);
        rewriter.add(Step::Erase, &[root]);
    });
    let payload = r#"%x = "t.source"() : () -> i1  %y = "t.copy"(%x) : (i1) -> i1  "t.root"(%y) : (i1) -> ()"#;
    let mut ir = Ir::parse(payload).unwrap();
    assert!(run(&program.unwrap(), &mut ir, Limits::default()).unwrap().converged);
    assert!(
        ir.to_string()
            .contains("  %0 = \"t.source\"() : () -> i1\n  \"t.new\"(%0) : (i1) -> ()\n})"),
        "{ir}"
    );
}

#[test]
fn segments_in_a_plain_attribute_count_only_on_a_declared_op_and_must_fit() {
    let program = matching(Kind::ValueRange, |matcher, root, end| {
        let group = matcher.define(Step::GetOperands { group: Some(1), single: false }, &[root]);
        record(matcher, &[group], end);
    });
    let program = program.unwrap();
    let length = |sizes: &str, is_declared: bool| {
        let text = format!(
            r#"%x = "t.root"(%x, %x, %x) {{operandSegmentSizes = array<i32: {sizes}>}} : (i1, i1, i1) -> i1"#
        );
        let mut ir = Ir::parse(&text).unwrap();
        if is_declared {
            ir.declare("t.root", OpTraits::default().operand_segments());
        }
        let (root, mut executor) =
            (ir.walk()[0], Executor::new(&program, &mut ir, Natives::default()).unwrap());
        executor.matches(&mut ir, root).unwrap()[0].args.values(0).ok().map(<[_]>::len)
    };
    assert_eq!([length("2, 1", true), length("2, 1", false)], [Some(1), Some(2)]);
    assert_eq!([length("3", true), length("2, 2", true), length("-1, 4", true)], [None; 3]);
}

fn with_constraint(
    give: impl Fn(&mut Ir) -> Result<Option<Entity<'static, Ir>>, Error>,
) -> Result<usize, Error> {
    let program = matching(Kind::Type, |matcher, root, end| {
        let call =
            Step::ApplyConstraint { name: "native", negated: false, results: vec![Kind::Type] };
        let results = matcher.require(call, &[root], end);
        record(matcher, &results, end);
    })?;
    let natives = Natives::default().constraint("native", |ir, _, results| {
        give(ir)?.into_iter().for_each(|entity| results.push(entity));
        Ok(true)
    });
    let mut ir = Ir::parse(ROOT)?;
    let root = ir.walk()[0];
    Ok(Executor::new(&program, &mut ir, natives)?.matches(&mut ir, root)?.len())
}

#[test]
fn the_results_of_a_native_are_checked() {
    assert_eq!(with_constraint(|ir| Ok(Some(Entity::Type(ir.parse_type("i1")?)))), Ok(1));
    fails(
        with_constraint(|ir| Ok(Some(Entity::Op(ir.walk()[0])))),
        "\"native\": its result 0 is no !pdl.type",
    );
    fails(with_constraint(|_| Ok(None)), "\"native\": it gives 0 of the 1 results");
    fails(with_constraint(|_| Err(Error::new("my own"))), "ApplyConstraint: \"native\": my own");
}

#[test]
fn an_error_in_the_matcher_has_its_address_in_the_program() {
    let program = matching(Kind::Operation, |matcher, root, end| {
        // The second of these is left out when the matcher runs.
        (0..2).for_each(|_| _ = matcher.define(Step::GetOperand(0), &[root]));
        let call = Step::ApplyConstraint { name: "no", negated: false, results: vec![] };
        matcher.branch(call, &[], &[end, end]);
    });
    let (program, mut ir) = (program.unwrap(), Ir::parse(r#""t.root"() : () -> ()"#).unwrap());
    let natives = Natives::default().constraint("no", |_, _, _| Err(Error::new("never")));
    let (root, mut executor) = (ir.walk()[0], Executor::new(&program, &mut ir, natives).unwrap());
    fails(executor.matches(&mut ir, root), "matcher: at word 13 (byte 0x1a): ApplyConstraint: ");
}

#[test]
fn a_native_that_is_given_the_wrong_kind_says_so() {
    let program = rewriting(|rewriter, root| {
        rewriter.add(Step::ApplyRewrite { name: "rewriter", results: vec![] }, &[root, root]);
    });
    fails(
        run(&program.unwrap(), &mut Ir::parse(ROOT).unwrap(), Limits::default()),
        "it needs a value as argument 1",
    );
}

#[test]
fn an_op_that_does_not_match_takes_no_allocation() {
    let near_misses = r#"
        %x = "toy.input"() : () -> i32
        %y = "toy.neg"(%x) : (i32) -> i64
        %z = "toy.neg"(%y) : (i64) -> i32
        "t.root"(%x, %y, %z) : (i32, i64, i32) -> ()"#;
    let loops = matching(Kind::Operation, |matcher, root, end| {
        let operands = matcher.define(Step::GetOperands { group: None, single: false }, &[root]);
        matcher.add(Step::GetValueType, &[operands]);
        let users = matcher.define(Step::GetUsers, &[operands]);
        let (user, again) = (for_each(matcher, users, end), matcher.block());
        let call = Step::ApplyConstraint {
            name: "single_entity_constraint",
            negated: false,
            results: vec![],
        };
        matcher.require(call, &[user], again);
        record(matcher, &[user], again);
        matcher.enter(again);
        matcher.add(Step::Continue, &[]);
    });
    for program in [Program::compile(DOUBLE_NEGATION).unwrap(), loops.unwrap()] {
        let mut ir = Ir::parse(near_misses).unwrap();
        let (ops, mut executor) =
            (ir.walk(), Executor::new(&program, &mut ir, Natives::for_tests()).unwrap());
        let match_all =
            || assert!(ops.iter().all(|&op| executor.matches(&mut ir, op).unwrap().is_empty()));
        assert_eq!(allocation_counter::measure(match_all).count_total, 0);
    }
}

#[test]
fn an_op_is_visited_between_the_first_and_the_second_op_that_it_holds() {
    let program = rewriting(|rewriter, root| {
        rewriter.add(Step::ApplyRewrite { name: "note", results: vec![] }, &[root]);
    });
    let (program, mut visited) = (program.unwrap(), Vec::new());
    let payload = r#""t.root"() ({ "t.root"() : () -> ()  "t.root"() : () -> () }) : () -> ()"#;
    let mut ir = Ir::parse(payload).unwrap();
    let [outer, first, second] = ir.walk()[..] else { unreachable!() };
    let natives =
        Natives::default().rewrite("note", |_, args, _| args.op(0).map(|op| visited.push(op)));
    let outcome = Executor::new(&program, &mut ir, natives)
        .unwrap()
        .rewrite_greedily(&mut ir, Limits::default());
    assert!(!outcome.unwrap().converged);
    assert_eq!(visited[..3], [second, outer, first]);
}
