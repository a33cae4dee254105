//! The names of C++ and Rust as their source has them, spelled as llvm-nm does where that is simple.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// A name refers to its own earlier parts, so a short one can stand for any amount of text.
const MOST_GROWTH: usize = 256;
/// How many places are tried as the end of a constructor's name.
const MOST_TRIES: usize = 64;

/// What `cpp_demangle` puts around a name, and what LLVM puts before it.
const SPECIAL_NAMES: [(&str, &str, &str); 4] = [
    ("{vtable(", ")}", "vtable for "),
    ("{vtt(", ")}", "VTT for "),
    ("TLS init function", "", "thread-local initialization routine"),
    ("TLS wrapper function", "", "thread-local wrapper routine"),
];
/// What `cpp_demangle` puts around a number, and what LLVM does.
const NUMBERS: [([&str; 2], [&str; 2]); 6] = [
    (["__vector(", ")"], ["vector[", "]"]),
    (["(unsigned int)", ""], ["", "u"]),
    (["(long)", ""], ["", "l"]),
    (["(unsigned long)", ""], ["", "ul"]),
    (["(long long)", ""], ["", "ll"]),
    (["(unsigned long long)", ""], ["", "ull"]),
];

/// The text of `name`, if it is mangled in a known way.
///
/// Rust's older names follow the rules of C++, and llvm-nm reads them by those.
pub(crate) fn demangle(name: &[u8]) -> Option<String> {
    let name = str::from_utf8(name).ok()?;
    // Darwin puts one more underscore before every name.
    let name = name.strip_prefix('_').filter(|rest| rest.starts_with('_')).unwrap_or(name);
    let (text, suffix) = if name.starts_with("_R") {
        let (name, suffix) = name.split_at(name.find('.').unwrap_or(name.len()));
        let symbol = rustc_demangle::try_demangle(name).ok()?;
        (limited(name, |out| write!(out, "{symbol:#}"))?, suffix.to_owned())
    } else if name.starts_with("_Z") || name.starts_with("__Z") {
        let text = itanium(name)?;
        let (text, clones) = text.split_at(text.find(" [clone ").unwrap_or(text.len()));
        (as_llvm(text), clones.replace(" [clone ", "").replace(']', ""))
    } else {
        return None;
    };
    Some(if suffix.is_empty() { text } else { format!("{text} ({suffix})") })
}

/// `cpp_demangle` gets some parameter lists wrong, and no wrong one is shown.
fn itanium(name: &str) -> Option<String> {
    let print = |name: &str, options: DemangleOptions| {
        let symbol = Symbol::new(name).ok()?;
        limited(name, |out| symbol.structured_demangle(out, &options))
    };
    let (all, name_only) = (DemangleOptions::new(), DemangleOptions::new().no_params());
    let (text, bare) = (print(name, all)?, print(name, name_only.no_return_type())?);
    let has_parameters = text.len() > bare.len();
    let unknown_parameters = || Some(format!("{bare}(?)"));
    if has_parameters && (expands_pack(name) || refers_past_qualifiers(name)) {
        return unknown_parameters();
    }
    // It takes the first parameter of a constructor template for a return type, so it is given one.
    let lacks_return_type =
        |text: &String| text.strip_prefix(&bare).is_some_and(|it| it.starts_with('('));
    if bare.ends_with('>') && lacks_return_type(&text) && !name.ends_with("EEv") {
        let ends = (2..name.len()).filter(|&end| name.as_bytes()[..end].ends_with(b"EE"));
        let with_void = |end| print(&format!("{}v{}", &name[..end], &name[end..]), all);
        // A try that changes nothing has hit a part of the name that is not shown.
        let mut tries = ends.take(MOST_TRIES).filter_map(with_void).filter(|it| *it != text);
        return tries.find(lacks_return_type).or_else(unknown_parameters);
    }
    Some(text)
}

/// `cpp_demangle` expands a pack as one type, so that `T&&...` comes out as `int, long&&`.
fn expands_pack(name: &str) -> bool {
    name.contains('J') && name.contains("Dp")
}

/// `cpp_demangle` numbers a type with an address space and `const` or `volatile` twice, so a later
/// reference such as `S0_` finds another type.
fn refers_past_qualifiers(name: &str) -> bool {
    let after_qualifiers = name.match_indices('U').find_map(|(at, _)| {
        let rest = name[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit());
        let length = name[at + 1..name.len() - rest.len()].parse().ok()?;
        rest.get(length..)?.strip_prefix(['r', 'V', 'K'])
    });
    let is_index = |it: char| it.is_ascii_digit() || it.is_ascii_uppercase();
    let is_reference = |rest: &str| rest.trim_start_matches(is_index).starts_with('_');
    // What comes first is the qualified type itself, whose number is an earlier one.
    let later = after_qualifiers.and_then(|rest| rest.get(1..));
    later.is_some_and(|rest| rest.split('S').skip(1).any(is_reference))
}

fn as_llvm(text: &str) -> String {
    let special = SPECIAL_NAMES.iter().find_map(|(open, close, words)| {
        Some(format!("{words}{}", text.strip_prefix(open)?.strip_suffix(close)?))
    });
    let text = special.as_deref().unwrap_or(text).replace(", >", ">").replace("< <", "<<");
    // One pass leaves every other space of `> > >`.
    let text = text.replace("> >", ">>").replace("> >", ">>");
    NUMBERS.iter().fold(text, |text, (old, new)| respell_numbers(&text, *old, *new))
}

fn respell_numbers(text: &str, [open, close]: [&str; 2], [before, after]: [&str; 2]) -> String {
    let mut pieces = text.split(open);
    let mut respelled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == '-');
        let number = &piece[..piece.len() - rest.len()];
        match rest.strip_prefix(close).filter(|_| !number.is_empty()) {
            Some(rest) => respelled.extend([before, number, after, rest]),
            None => respelled.extend([open, piece]),
        }
    }
    respelled
}

/// What `write` makes of `name`, unless that grows past the limit.
fn limited(name: &str, write: impl FnOnce(&mut Limited) -> fmt::Result) -> Option<String> {
    let mut out =
        Limited { text: String::new(), most_bytes: name.len().saturating_mul(MOST_GROWTH) };
    write(&mut out).ok().map(|()| out.text)
}

struct Limited {
    text: String,
    most_bytes: usize,
}

impl Write for Limited {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        self.text.push_str(part);
        if self.text.len() > self.most_bytes { Err(fmt::Error) } else { Ok(()) }
    }
}
