//! How the time to lay out branches grows with their number.

use opcodec::{Bytes, Instruction, Label, Rel};
use opcodec_benches::take_turns;

const BRANCHES: usize = 10_000;

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = ["1:8, _0:8", "2:8, _0:32"])]
    Jump(Rel<i32>),
    #[op(bits = "3:8", pad = _0)]
    Skip(u8),
}

/// `target` gives the index of the label that a jump goes to. Each label follows its own jump.
fn lay_out(count: usize, gap: u8, mut target: impl FnMut(usize) -> usize) -> usize {
    let mut code = Op::builder();
    let labels: Vec<Label> = (0..=count).map(|_| code.new_label()).collect();
    for index in 0..count {
        code.jump(labels[target(index).min(count)]).bind_label(labels[index]).skip(gap);
    }
    code.skip(2).bind_label(labels[count]);
    code.finish().expect("it fits").len()
}

pub(crate) fn race() {
    let random = |count| {
        let mut random = fastrand::Rng::with_seed(1);
        lay_out(count, 4, |index| (index + random.usize(..50)).saturating_sub(25));
    };
    // Each jump outgrows its short form only once the next has.
    let chain = |count| assert_eq!(lay_out(count, 121, |index| index + 1), 128 * count + 4);
    take_turns(
        "relaxing, random",
        &[("opcodec", &|| random(BRANCHES)), ("ten times the branches", &|| random(10 * BRANCHES))],
    );
    take_turns(
        "relaxing, one chain",
        &[("opcodec", &|| chain(BRANCHES)), ("ten times the branches", &|| chain(10 * BRANCHES))],
    );
}
