//! Numbers that name a constant. The derive cannot see their values, so constants check them.

#![allow(missing_docs, reason = "none of this is public API")]
#![allow(clippy::indexing_slicing, reason = "all of this runs at compile time")]

use super::Message;

#[diagnostic::on_unimplemented(
    message = "a variant's number is an integer, and this is a `{Self}`",
    label = "convert it, as with `as u8`"
)]
pub trait Primitive {}

macro_rules! primitives {
    ($($ty:ty)*) => { $(#[diagnostic::do_not_recommend] impl Primitive for $ty {})* };
}

primitives!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize);

/// Keeps `as` from making a number of a float, say.
pub const fn integer<T: Primitive>(value: T) -> T {
    value
}

/// A number that is counted from a constant, in a form that a pattern can name.
pub struct Sum<const BASE: i128, const OFFSET: u64>;

impl<const BASE: i128, const OFFSET: u64> Sum<BASE, OFFSET> {
    /// The nearest number to a sum that is out of range, which [`conflict`] reports.
    pub const NUMBER: u64 = match BASE.saturating_add(OFFSET as i128) {
        sum @ 0..=LAST => sum as u64,
        ..0 => 0,
        _ => u64::MAX,
    };
}

const LAST: i128 = u64::MAX as i128;

/// Numbers that a variant takes in some versions, or that are reserved.
pub struct Taken {
    owner: Option<&'static str>,
    first: i128,
    last: i128,
    versions: [u32; 2],
}

impl Taken {
    pub const fn new(
        owner: &'static str,
        base: i128,
        offsets: [u64; 2],
        versions: [u32; 2],
    ) -> Self {
        let first = base.saturating_add(offsets[0] as i128);
        Self { owner: Some(owner), first, last: base.saturating_add(offsets[1] as i128), versions }
    }

    pub const fn reserved(first: u64, last: u64) -> Self {
        Self { owner: None, ..Self::new("", 0, [first, last], [0, u32::MAX]) }
    }

    /// The first version that has both.
    const fn shared_version(&self, other: &Self) -> Option<u32> {
        let ([since, until], [other_since, other_until]) = (self.versions, other.versions);
        let first = if since > other_since { since } else { other_since };
        if first <= until && first <= other_until { Some(first) } else { None }
    }
}

/// The highest number of a variant.
pub const fn highest(mut taken: &[Taken]) -> u64 {
    let mut highest = 0;
    while let [Taken { owner, last, .. }, rest @ ..] = taken {
        if owner.is_some() && *last > highest {
            highest = *last;
        }
        taken = rest;
    }
    highest as u64
}

/// The index of numbers that their variant cannot have, and why. Those reserved come first in `taken`.
pub const fn conflict<const N: usize>(taken: &[Taken; N], noun: &str) -> Option<(usize, Message)> {
    let (order, mut place) = (by_first(taken), 0);
    while place < N {
        let (index, lower) = (order[place], &taken[order[place]]);
        if lower.first < 0 || lower.last > LAST {
            let number = if lower.first < 0 { lower.first } else { lower.last };
            let fix = " is out of range; use a number from 0 to 2^64 - 1";
            return Some((index, Message::new(noun).text(" ").number(number).text(fix)));
        }
        place += 1;
        let mut next = place;
        while next < N && taken[order[next]].first <= lower.last {
            let other = order[next];
            let (earlier, later) = if index < other { (index, other) } else { (other, index) };
            if let Some(message) = collision(&taken[earlier], &taken[later], noun) {
                return Some((later, message));
            }
            next += 1;
        }
    }
    None
}

/// The error for two runs of numbers that overlap, unless they may.
const fn collision(earlier: &Taken, later: &Taken, noun: &str) -> Option<Message> {
    let (Some(_), Some(version)) = (later.owner, earlier.shared_version(later)) else {
        return None;
    };
    let number = if earlier.first > later.first { earlier.first } else { later.first };
    let decimal = Message::new(noun).text(" ").number(number);
    let message = decimal.text(" (0x").digits(number as u128, 16).text(") is ");
    let message = match earlier.owner {
        None => message.text("reserved"),
        Some(owner) => message.text("already used by `").text(owner).text("`"),
    };
    let message = match (earlier.versions, later.versions) {
        ([0, u32::MAX], [0, u32::MAX]) => message,
        _ => message.text(" in version ").number(version as i128),
    };
    Some(message.text("; choose another `code`"))
}

/// The indices in the order of the first numbers. The compiler would not let a large set compare each
/// pair, so this is a Shell sort.
const fn by_first<const N: usize>(taken: &[Taken; N]) -> [usize; N] {
    let (mut order, mut index) = ([0; N], 0);
    while index < N {
        order[index] = index;
        index += 1;
    }
    let mut gap = N;
    while gap > 1 {
        gap = gap / 3 + 1;
        let mut next = gap;
        while next < N {
            let (moved, mut place) = (order[next], next);
            while place >= gap && taken[order[place - gap]].first > taken[moved].first {
                order[place] = order[place - gap];
                place -= gap;
            }
            order[place] = moved;
            next += 1;
        }
    }
    order
}
