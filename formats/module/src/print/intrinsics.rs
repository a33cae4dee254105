//! The intrinsics of LLVM 22. It gives each its own function attributes, whatever the file says.
//!
//! `intrinsics.txt` has a line for each set of attributes, in which a number stands for `memory`.
//! After an empty line come the names: how many bytes each shares with the one before, `*` if it
//! takes suffixes and `:` if not, and the other bytes. `=` and the index of a set apply from there
//! on. The conformance suite makes the file from LLVM's headers.

use std::ops::Range;
use std::sync::LazyLock;

use super::attribute_values::memory;

struct Intrinsic {
    name: Range<usize>,
    takes_suffixes: bool,
    set: usize,
}

struct Table {
    sets: Vec<String>,
    names: Vec<u8>,
    /// Sorted by name.
    intrinsics: Vec<Intrinsic>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (sets, entries) = include_str!("intrinsics.txt").split_once("\n\n").expect("two parts");
    let (mut names, mut intrinsics) = (Vec::new(), Vec::new());
    let (mut previous, mut set) = (0, 0);
    for entry in entries.as_bytes().split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()) {
        let (shared, rest) = leading_number(entry);
        let (own, change) =
            rest.split_at(rest.iter().position(|&it| it == b'=').unwrap_or(rest.len()));
        set = change.get(1..).map_or(set, |digits| leading_number(digits).0);
        let start = names.len();
        names.extend_from_within(previous..previous + shared);
        names.extend_from_slice(&own[1..]);
        intrinsics.push(Intrinsic {
            name: start..names.len(),
            takes_suffixes: own[0] == b'*',
            set,
        });
        previous = start;
    }
    intrinsics.sort_by(|left, right| names[left.name.clone()].cmp(&names[right.name.clone()]));
    Table { sets: sets.lines().map(spelled).collect(), names, intrinsics }
});

fn leading_number(text: &[u8]) -> (usize, &[u8]) {
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    (digits.iter().fold(0, |number, digit| 10 * number + usize::from(digit - b'0')), rest)
}

fn spelled(set: &str) -> String {
    let word = |word: &str| match word.parse() {
        Ok(bits) => format!(" memory({})", memory(bits)),
        Err(_) => format!(" {word}"),
    };
    set.split(' ').map(word).collect()
}

/// The attributes of an intrinsic, each after a space, if LLVM knows it. `name` has no `llvm.`.
pub(super) fn attributes(name: &[u8]) -> Option<&'static str> {
    let Table { sets, names, intrinsics } = &*TABLE;
    let find =
        |name: &[u8]| intrinsics.binary_search_by(|it| names[it.name.clone()].cmp(name)).ok();
    let mut ends = (0..=name.len()).rev().filter(|&end| matches!(name.get(end), None | Some(b'.')));
    let found = &intrinsics[ends.find_map(|end| find(&name[..end]))?];
    let is_it = found.takes_suffixes || found.name.len() == name.len();
    is_it.then(|| sets.get(found.set).map_or("", String::as_str))
}
