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
    let races: [(_, &dyn Fn(usize)); 2] = [("random", &random), ("one chain", &chain)];
    for (name, lay_out) in races {
        // Equal work, or the shorter would more often fall in a quiet moment.
        take_turns(
            &format!("relaxing, {name}, against ten programs"),
            &[
                ("opcodec", &|| (0..10).for_each(|_| lay_out(BRANCHES))),
                ("one program with ten times the branches", &|| lay_out(10 * BRANCHES)),
            ],
        );
    }
}
