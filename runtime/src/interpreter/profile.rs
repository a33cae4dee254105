//! Which sequences of instructions a run spends its steps in.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

use super::{Hook, Next};
use crate::set::Instruction;

const LONGEST: usize = 4;
const MOST_SHOWN: usize = 16;

/// Counts the instructions that run one after another with no jump between. It prints the sequences that
/// would save the most steps, as [`sequences!`](crate::sequences) takes them.
///
/// ```
/// use opcodec::{Bytes, Flow, Instruction, Interpreter, Place, Profile, Reader, Rel};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Down, Loop(Rel<i8>) }
///
/// impl OpHandler for u8 {
///     type Output = ();
///     type Error = ();
///
///     fn down(&mut self, _: Place) -> Result<Flow<()>, ()> {
///         *self -= 1;
///         Ok(Flow::Continue)
///     }
///
///     fn loop_(&mut self, at: Place, to: Rel<i8>) -> Result<Flow<()>, ()> {
///         Ok(if *self > 0 { at.jump(to) } else { Flow::Stop(()) })
///     }
/// }
///
/// let (mut profile, code) = (Profile::new(), Reader::new(&[0, 1, 0xff]));
/// Interpreter::<Op>::new(code, ()).run_hooked(&mut 9, |_, next| profile.count(&next)).unwrap();
/// assert_eq!(profile.to_string(), "[\"Down\", \"Loop\"], // saves 9 of 18 steps\n");
/// ```
#[derive(Debug, Clone, Default)]
pub struct Profile {
    steps: u64,
    /// The last instructions since a jump, and the body and position that would go on from them.
    recent: Vec<&'static str>,
    end: (u32, u64),
    counts: BTreeMap<Vec<&'static str>, u64>,
}

impl Profile {
    /// One that has counted nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts the instruction, and lets it run.
    pub fn count<'a, I: Instruction<'a>>(&mut self, next: &Next<'a, '_, I>) -> Hook {
        let Some((op, end)) = next.with_end() else { return Hook::Run };
        let kept = if self.end == (next.body(), next.position()) { LONGEST - 1 } else { 0 };
        self.recent.drain(..self.recent.len().saturating_sub(kept));
        self.recent.push(op.variant().key);
        (self.steps, self.end) = (self.steps + 1, (next.body(), end));
        for first in 0..self.recent.len() - 1 {
            let sequence = self.recent.get(first..).unwrap_or_default();
            match self.counts.get_mut(sequence) {
                Some(count) => *count += 1,
                None => _ = self.counts.insert(sequence.into(), 1),
            }
        }
        if op.variant().terminator {
            self.recent.clear();
        }
        Hook::Run
    }

    /// Each sequence of two to four instructions, with the steps that fusing it alone would save. The
    /// best are first.
    pub fn sequences(&self) -> Vec<(&[&'static str], u64)> {
        let counts = self.counts.iter();
        let mut all: Vec<_> =
            counts.map(|(names, count)| (&names[..], count * (names.len() as u64 - 1))).collect();
        all.sort_by_key(|&(_, saved)| Reverse(saved));
        all
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut best = self.sequences().into_iter().take(MOST_SHOWN);
        best.try_for_each(|(names, saved)| {
            writeln!(f, "{names:?}, // saves {saved} of {} steps", self.steps)
        })
    }
}
