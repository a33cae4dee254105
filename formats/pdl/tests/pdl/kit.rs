//! Short ways to build and run small programs.

use opcodec_pdl::bytecode::{Kind, Version};
use opcodec_pdl::generate::{Block, Function, Match, Step, Var, compile};
use opcodec_pdl::{Error, Executor, Host, Ir, Limits, Natives, Outcome, Program};

pub(crate) const DOUBLE_NEGATION: &str = include_str!("../data/double_negation.mlir");

pub(crate) type Body = Function<'static>;

pub(crate) fn bytes(fields: &[u16]) -> Vec<u8> {
    fields.iter().flat_map(|field| field.to_le_bytes()).collect()
}

/// A matcher for ops called `t.root`. `body` gets the root and the last block, and must end its own.
pub(crate) fn matcher<'a>(body: impl FnOnce(&mut Function<'a>, Var, Block)) -> Function<'a> {
    let (mut matcher, root) = Function::matcher();
    let end = matcher.block();
    matcher.require(Step::CheckOperationName("t.root"), &[root], end);
    body(&mut matcher, root, end);
    matcher.enter(end);
    matcher.add(Step::Finalize, &[]);
    matcher
}

pub(crate) fn record(matcher: &mut Function<'_>, args: &[Var], next: Block) {
    matcher.branch(Step::RecordMatch(Match::new("rewriter", 1)), args, &[next]);
}

/// The rewriter that [`record`] names.
pub(crate) fn rewriter<'a, const N: usize>(
    kinds: [Kind; N],
    body: impl FnOnce(&mut Function<'a>, [Var; N]),
) -> Function<'a> {
    let (mut rewriter, arguments) = Function::rewriter("rewriter", kinds);
    body(&mut rewriter, arguments);
    rewriter.add(Step::Finalize, &[]);
    rewriter
}

/// A program that matches as `body` says, and whose rewriter takes one entity and does nothing.
pub(crate) fn matching<'a>(
    kind: Kind,
    body: impl FnOnce(&mut Function<'a>, Var, Block),
) -> Result<Program, Error> {
    compile(&matcher(body), &[rewriter([kind], |_, _| ())], Version::Llvm22)
}

/// A program that rewrites each `t.root` as `body` says.
pub(crate) fn rewriting<'a>(body: impl FnOnce(&mut Function<'a>, Var)) -> Result<Program, Error> {
    let matcher = matcher(|matcher, root, end| record(matcher, &[root], end));
    compile(
        &matcher,
        &[rewriter([Kind::Operation], |rewriter, [root]| body(rewriter, root))],
        Version::Llvm22,
    )
}

/// Loops over `range`, and gives the element. The current block is then the body.
pub(crate) fn for_each(matcher: &mut Function<'_>, range: Var, done: Block) -> Var {
    let body = matcher.block();
    let element = matcher.branch(Step::ForEach, &[range], &[done, body])[0];
    matcher.enter(body);
    element
}

/// Records a match and goes on with the loop.
pub(crate) fn record_and_continue(matcher: &mut Function<'_>, arg: Var) {
    let again = matcher.block();
    record(matcher, &[arg], again);
    matcher.enter(again);
    matcher.add(Step::Continue, &[]);
}

/// The number of matches of each op.
pub(crate) fn match_counts(program: &Program, payload: &str) -> Result<Vec<usize>, Error> {
    let mut ir = Ir::parse(payload)?;
    let mut executor = Executor::new(program, &mut ir, Natives::for_tests())?;
    ir.walk().into_iter().map(|op| Ok(executor.matches(&mut ir, op)?.len())).collect()
}

/// Runs the driver. However that ends, no use may dangle.
pub(crate) fn run(program: &Program, ir: &mut Ir, limits: Limits) -> Result<Outcome, Error> {
    let outcome = Executor::new(program, ir, Natives::for_tests())?.rewrite_greedily(ir, limits);
    for op in ir.walk() {
        assert!(
            (0..ir.operand_count(op)).all(|index| ir.contains_value(ir.operand(op, index))),
            "{ir}"
        );
    }
    outcome
}

pub(crate) fn names(ir: &Ir) -> Vec<&str> {
    ir.walk().into_iter().map(|op| ir.name_text(ir.name(op))).collect()
}

#[track_caller]
pub(crate) fn fails<T>(outcome: Result<T, Error>, complaint: &str) {
    let Err(error) = outcome else { panic!("no error, where one should say {complaint:?}") };
    assert!(error.to_string().contains(complaint), "{error}");
}
