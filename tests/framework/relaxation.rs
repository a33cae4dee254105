//! The builder's choice of the shortest branches.

use std::sync::atomic::{AtomicUsize, Ordering};

use opcodec::{Bytes, Context, Instruction, Label, Rel};

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0:8")]
    Nop,
    #[op(bits = ["1:8, _0:8", "2:8, _0:32"])]
    Jump(Rel<i32>),
    #[op(bits = "3:8", pad = _0)]
    Skip(u8),
    #[op(bits = "4:8")]
    Table(#[op(align = 8)] u8),
}

/// A jump to the item of this index, or else an instruction.
#[derive(Clone, Copy)]
enum Item {
    JumpTo(usize),
    Fixed(Op),
}

/// Each item's position, and then the end. Every jump is checked to land on its item.
fn lay_out(items: &[Item]) -> Vec<u64> {
    let mut code = Op::builder();
    let labels: Vec<Label> = (0..=items.len()).map(|_| code.new_label()).collect();
    for (item, label) in items.iter().zip(&labels) {
        match item {
            Item::JumpTo(index) => code.bind_label(*label).jump(labels[*index]),
            Item::Fixed(op) => code.bind_label(*label).emit(op),
        };
    }
    code.bind_label(labels[items.len()]);
    let built = code.finish_in(&()).unwrap();
    let positions: Vec<_> = labels.iter().map(|label| built.position_of(*label).unwrap()).collect();
    for (index, op) in Op::decode_all(&built.into_bytes()).enumerate() {
        if let Item::JumpTo(to) = items[index] {
            assert_eq!(op, Ok(Op::Jump(Rel::new(positions[to] as i32 - positions[index] as i32))));
        }
    }
    positions
}

/// The size from growing one jump at a time.
fn least_size(items: &[Item]) -> u64 {
    let size = |item: &Item| {
        if let Item::Fixed(op) = item { op.encoded_size(&()).unwrap() as i64 } else { 2 }
    };
    let mut sizes: Vec<i64> = items.iter().map(size).collect();
    loop {
        let position = |index: usize| sizes[..index].iter().sum::<i64>();
        let misses = |index: &usize| {
            matches!(items[*index], Item::JumpTo(to) if sizes[*index] == 2
                && i8::try_from(position(to) - position(*index)).is_err())
        };
        match (0..items.len()).find(misses) {
            Some(index) => sizes[index] = 5,
            None => return position(items.len()) as u64,
        }
    }
}

fn random_items(random: &mut fastrand::Rng, other: impl Fn(&mut fastrand::Rng) -> Op) -> Vec<Item> {
    let item = |index: usize| match random.bool() {
        true => Item::JumpTo((index + random.usize(..70)).saturating_sub(35).min(120)),
        false => Item::Fixed(other(random)),
    };
    (0..120).map(item).collect()
}

#[test]
fn random_code_is_as_short_as_it_can_be() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let items = random_items(&mut random, |random| Op::Skip(random.u8(..12)));
        assert_eq!(lay_out(&items).last(), Some(&least_size(&items)));
    }
}

#[test]
fn code_with_padding_that_shrinks_still_settles() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        assert_eq!(lay_out(&random_items(&mut random, |_| Op::Table(0))).len(), 121);
    }
    // Short, the jump is out of reach by one. Long, it takes the padding away and is well within.
    let circle = [
        Item::Fixed(Op::Skip(1)),
        Item::JumpTo(4),
        Item::Fixed(Op::Table(0)),
        Item::Fixed(Op::Skip(120)),
    ];
    assert_eq!(lay_out(&circle)[1], 3);
}

/// A chain in which each jump outgrows its form only once the next has.
#[test]
fn a_long_chain_takes_few_passes_in_either_direction() {
    static PASSES: AtomicUsize = AtomicUsize::new(0);

    struct Counted;

    impl Context for Counted {}

    impl Default for Counted {
        fn default() -> Self {
            PASSES.fetch_add(1, Ordering::Relaxed);
            Self
        }
    }

    #[derive(Instruction)]
    #[op(format = Bytes, context = Counted)]
    enum Link {
        #[op(bits = ["1:8, _0:8", "2:8, _0:32"])]
        Jump(Rel<i32>),
        #[op(bits = "3:8", pad = _0)]
        Skip(u8),
    }

    let links = 2_000;
    let forward = (0..links).map(|n| format!("Jump l{}\nl{n}: Skip 121\n", n + 1));
    let forward = forward.collect::<String>() + &format!("Skip 1\nl{links}:");
    let backward = (0..links).map(|n| format!("Skip 121\nl{}: Jump l{n}\n", n + 1));
    let backward = "l0: Skip 4\n".to_owned() + &backward.collect::<String>();
    for (source, extra) in [(forward, 3), (backward.replace("Skip 121", "Skip 123"), 6 + 2 * links)]
    {
        PASSES.store(0, Ordering::Relaxed);
        assert_eq!(Link::assemble(source).unwrap().len(), links * 128 + extra);
        assert!(PASSES.load(Ordering::Relaxed) <= 10);
    }
}

#[test]
fn a_branch_that_is_long_only_by_its_own_length_is_listed_with_its_size() {
    // It reaches 128 bytes ahead. In the short form that would be 125, which fits.
    let mut code = vec![2, 128, 0, 0, 0];
    code.resize(129, 0);
    let listing = Op::disassemble(&code).unwrap();
    assert!(listing.starts_with("    {size 5} Jump L0\n"), "{listing}");
    assert_eq!(Op::assemble(&listing).unwrap(), code);

    code[1] = 131;
    code.resize(132, 0);
    let listing = Op::disassemble(&code).unwrap();
    assert!(listing.starts_with("    Jump L0\n"), "{listing}");
    assert_eq!(Op::assemble(&listing).unwrap(), code);
}
