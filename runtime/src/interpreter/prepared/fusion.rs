//! Superinstructions: one step for several instructions in a row, made of their own handlers.
//!
//! Each of them keeps its node, so a jump can land on any, and an error names the one that failed.

#![allow(missing_docs, reason = "none of this is public API")]

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::program::{Node, Program};
use super::steps::NodeStep;
use crate::interpreter::Handlers;
use crate::interpreter::thread::{OTHER_CASE, Steps};
use crate::schema::Schema;
use crate::set::InstructionSet;

pub(super) const LONGEST_SEQUENCE: usize = 8;
const MOST_PAIRED_VARIANTS: usize = 32;

/// Instructions that run as one step. [`sequences!`](crate::sequences) makes them.
pub struct Sequence<I: InstructionSet, H: Handlers<I>> {
    length: usize,
    starts: fn(&[u16]) -> bool,
    step: NodeStep<I, H>,
}

/// The [`Sequence`]s of a set for [`Prepared::fuse`](crate::Prepared::fuse), which has an example.
///
/// Each has up to eight instructions, by their names in text. Variants that share a name go by their names in
/// Rust. A [`Profile`](crate::Profile) prints them in this form.
#[macro_export]
macro_rules! sequences {
    ($set:ty; $([$($name:literal),+ $(,)?]),* $(,)?) => {
        [$($crate::Sequence::<$set, _>::__of::<$crate::sequences!(@cases $set; $($name)+)>()),*]
    };
    (@cases $set:ty;) => { $crate::__private::End };
    (@cases $set:ty; $name:literal $($later:literal)*) => {
        $crate::__private::Then<
            { $crate::__private::case_named(<$set as $crate::InstructionSet>::SET, $name) },
            $crate::sequences!(@cases $set; $($later)*),
        >
    };
}

impl<I: InstructionSet, H: Handlers<I>> Sequence<I, H> {
    #[doc(hidden)]
    pub fn __of<C: Cases>() -> Self {
        const {
            assert!(
                C::LENGTH <= LONGEST_SEQUENCE,
                "a sequence has up to eight instructions; split it"
            )
        };
        Self { length: C::LENGTH, starts: C::starts, step: step::<I, H, C> }
    }
}

/// The case of a variant's first form.
#[allow(clippy::panic, reason = "it runs at compile time")]
pub const fn case_named(set: &'static Schema, key: &str) -> u16 {
    let mut variants = set.variants;
    while let [variant, later @ ..] = variants {
        let (mut own, mut wanted) = (variant.key.as_bytes(), key.as_bytes());
        while let ([first, later @ ..], [other, others @ ..]) = (own, wanted)
            && *first == *other
        {
            (own, wanted) = (later, others);
        }
        if own.is_empty() && wanted.is_empty() {
            return (set.variants.len() - variants.len()) as u16;
        }
        variants = later;
    }
    panic!(
        "the set has no such instruction; give its name in text, or in Rust if others share that"
    )
}

/// A list of cases, as a type.
pub trait Cases {
    const LENGTH: usize;

    fn starts(cases: &[u16]) -> bool;

    fn run<I: InstructionSet, H: Handlers<I>>(
        program: &Program<I, H>,
        handlers: &mut H,
        nodes: &[Node<I, H>],
        bias: i64,
    );
}

pub struct End;

pub struct Then<const CASE: u16, Rest>(PhantomData<Rest>);

impl Cases for End {
    const LENGTH: usize = 0;

    fn starts(_: &[u16]) -> bool {
        true
    }

    #[inline(always)]
    fn run<I: InstructionSet, H: Handlers<I>>(
        program: &Program<I, H>,
        handlers: &mut H,
        nodes: &[Node<I, H>],
        bias: i64,
    ) {
        if let [next, ..] = nodes {
            (next.step)(program, handlers, nodes, bias);
        }
    }
}

impl<const CASE: u16, Rest: Cases> Cases for Then<CASE, Rest> {
    const LENGTH: usize = Rest::LENGTH + 1;

    fn starts(cases: &[u16]) -> bool {
        matches!(cases, [first, later @ ..] if *first == CASE && Rest::starts(later))
    }

    #[inline(always)]
    fn run<I: InstructionSet, H: Handlers<I>>(
        program: &Program<I, H>,
        handlers: &mut H,
        nodes: &[Node<I, H>],
        bias: i64,
    ) {
        program.handle::<CASE>(
            handlers,
            nodes,
            bias,
            #[inline(always)]
            |handlers, later| Rest::run(program, handlers, later, bias),
        );
    }
}

fn step<I: InstructionSet, H: Handlers<I>, C: Cases>(
    program: &Program<I, H>,
    handlers: &mut H,
    nodes: &[Node<I, H>],
    bias: i64,
) {
    // It always holds, since a body ends in a node of its own. It spares each instruction its check.
    if nodes.len() > C::LENGTH {
        C::run(program, handlers, nodes, bias);
    }
}

/// Finds the step for some nodes, which starts with the first of them.
type Finder<I, H> = fn(&[Node<I, H>], &<I as InstructionSet>::Start) -> Option<NodeStep<I, H>>;

pub(super) struct Fusions<I: InstructionSet, H: Handlers<I>> {
    /// The longest are first.
    sequences: Vec<Sequence<I, H>>,
    pairs: Option<Finder<I, H>>,
}

impl<I: InstructionSet, H: Handlers<I>> Default for Fusions<I, H> {
    fn default() -> Self {
        Self { sequences: Vec::new(), pairs: None }
    }
}

impl<I: InstructionSet, H: Handlers<I>> Fusions<I, H> {
    pub(super) fn add(&mut self, sequences: impl IntoIterator<Item = Sequence<I, H>>) {
        self.sequences.extend(sequences);
        self.sequences.sort_by_key(|it| core::cmp::Reverse(it.length));
    }

    pub(super) fn add_pairs(&mut self) {
        const {
            let is_small = I::SET.variants.len() <= MOST_PAIRED_VARIANTS;
            assert!(
                is_small,
                "a set of over 32 variants has too many pairs; name its `sequences!`"
            );
        };
        self.pairs = Some(|nodes, cx| {
            let [first, second, ..] = nodes else { return None };
            let find_second = pick::<I, H, FirstOfPair>(first, cx)?;
            find_second(core::slice::from_ref(second), cx)
        });
    }

    /// The step for as many of `nodes` as one can take.
    pub(super) fn step_for(&self, nodes: &[Node<I, H>], cx: &I::Start) -> Option<NodeStep<I, H>> {
        let mut cases = [OTHER_CASE; LONGEST_SEQUENCE];
        for (case, node) in
            cases.iter_mut().zip(nodes).take(self.sequences.first().map_or(0, |it| it.length))
        {
            *case = pick::<I, H, Number>(node, cx).unwrap_or(OTHER_CASE);
        }
        let named = self.sequences.iter().find(|it| (it.starts)(&cases)).map(|it| it.step);
        named
            .or_else(|| self.pairs?(nodes, cx))
            .or_else(|| pick::<I, H, Single>(nodes.first()?, cx))
    }
}

/// A value for each case of a set.
trait ByCase<I, H> {
    type Value;

    fn value<const CASE: u16>() -> Self::Value;
}

/// The value for the case of a node. It goes through the derive's table of steps.
fn pick<I: InstructionSet, H: Handlers<I>, B: ByCase<I, H>>(
    node: &Node<I, H>,
    cx: &I::Start,
) -> Option<B::Value> {
    struct Picking<I, H, B>(PhantomData<(I, H, B)>);

    impl<I, H, B: ByCase<I, H>> Steps for Picking<I, H, B> {
        type State = Option<B::Value>;
        type Handlers = ();
        type Cursor = ();

        fn step<const CASE: u16>(value: &mut Self::State, (): &mut (), (): (), _: u32) {
            if const { CASE != OTHER_CASE } {
                *value = Some(B::value::<CASE>());
            }
        }
    }

    let mut value = None;
    H::__find_step::<Picking<I, H, B>>(&node.reader(), cx)?(&mut value, &mut (), (), 0);
    value
}

struct Number;
struct Single;
struct FirstOfPair;
struct SecondOfPair<const FIRST: u16>;

impl<I, H> ByCase<I, H> for Number {
    type Value = u16;

    fn value<const CASE: u16>() -> u16 {
        CASE
    }
}

impl<I: InstructionSet, H: Handlers<I>> ByCase<I, H> for Single {
    type Value = NodeStep<I, H>;

    fn value<const CASE: u16>() -> Self::Value {
        step::<I, H, Then<CASE, End>>
    }
}

impl<I: InstructionSet, H: Handlers<I>> ByCase<I, H> for FirstOfPair {
    type Value = Finder<I, H>;

    fn value<const CASE: u16>() -> Self::Value {
        |nodes, cx| pick::<I, H, SecondOfPair<CASE>>(nodes.first()?, cx)
    }
}

impl<I: InstructionSet, H: Handlers<I>, const FIRST: u16> ByCase<I, H> for SecondOfPair<FIRST> {
    type Value = NodeStep<I, H>;

    fn value<const CASE: u16>() -> Self::Value {
        step::<I, H, Then<FIRST, Then<CASE, End>>>
    }
}
