//! A program as text: its tables as directives, then its code with labels and constants by value.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use foldhash::HashSet;
use opcodec::text::{Dialect, Listing, Printer};
use opcodec::{Reader, Slot, Value};

use super::{Constant, Parts, Program};
use crate::bytecode::Op;

pub(super) const LISTING_VERSION: i128 = 1;
/// The label that ends the matcher.
pub(super) const REWRITERS: &str = "rewriters";

impl Program {
    /// The program as text, which [`assemble`](Self::assemble) turns back into the same program.
    ///
    /// ```
    /// use opcodec::text::Listing;
    /// use opcodec_pdl::Program;
    ///
    /// # let patterns = include_str!("../../tests/data/double_negation.mlir");
    /// let program = Program::compile(patterns)?;
    /// let listing = program.listing(&Listing::new().offsets(true));
    /// assert!(listing.contains(r#"CheckOperationName m0, op "toy.neg", L"#));
    /// assert_eq!(Program::assemble(listing.as_bytes())?.parts(), program.parts());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn listing(&self, style: &Listing) -> String {
        let (mut spelling, mut text) = (Spelling::new(&self.parts), String::new());
        spelling.tables(&mut text);
        let labelled = self.with_rewriter_labels(style.clone());
        let Parts { matcher, rewriters, .. } = &self.parts;
        for (name, style, code) in [("matcher", style, matcher), (REWRITERS, &labelled, rewriters)]
        {
            text.extend(["\n", name, ":\n"]);
            // The verifier has decoded all of the code.
            let _ =
                style.write::<Op>(Reader::new(code), || self.layout(), &mut spelling, &mut text);
        }
        text
    }

    pub(super) fn with_rewriter_labels(&self, style: Listing) -> Listing {
        let starts = Spelling::new(&self.parts).starts.into_iter();
        starts.fold(style, |style, (at, name)| style.label(at.into(), name))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.listing(&Listing::new()))
    }
}

/// Prints a table index as its entry. A duplicate entry is printed by index, since its value would
/// assemble to the first copy.
pub(super) struct Spelling<'p> {
    parts: &'p Parts,
    constants: Vec<Option<&'p Constant>>,
    constraints: Vec<Option<&'p String>>,
    rewrites: Vec<Option<&'p String>>,
    /// The label of each rewriter that a pattern has, by its address.
    starts: BTreeMap<u32, String>,
}

impl<'p> Spelling<'p> {
    pub(super) fn new(parts: &'p Parts) -> Self {
        let starts: BTreeSet<_> = parts.patterns.iter().map(|it| it.rewriter_address).collect();
        Self {
            parts,
            constants: without_repeats(&parts.constants),
            constraints: without_repeats(&parts.constraints),
            rewrites: without_repeats(&parts.rewrites),
            starts: starts.into_iter().zip((0..).map(|number| format!("R{number}"))).collect(),
        }
    }

    fn tables(&mut self, text: &mut String) {
        let Parts { version, memory, constants, patterns, constraints, rewrites, .. } = self.parts;
        let _ = write!(text, ".pdl {LISTING_VERSION}\n.llvm {}\n.memory ", *version as u32);
        self.fields(memory, text);
        for (index, constant) in (usize::from(memory.values)..).zip(constants) {
            text.push_str("\n.constant ");
            print_constant(constant, text);
            let _ = write!(text, " ; m{index}");
        }
        for (directive, names) in [("\n.constraint ", constraints), ("\n.rewrite ", rewrites)] {
            for name in names {
                text.push_str(directive);
                print(name, text);
            }
        }
        for (index, pattern) in patterns.iter().enumerate() {
            text.push_str("\n.pattern ");
            self.fields(pattern, text);
            let _ = write!(text, " ; {index}");
        }
        text.push('\n');
    }

    fn fields(&mut self, value: &impl Value, text: &mut String) {
        Printer::default().field_names(true).print(value, self, text);
    }

    fn spell(&self, slot: Slot, index: usize, text: &mut String) -> Option<()> {
        match slot.type_name() {
            Some("Mem") => {
                let index = index.checked_sub(self.parts.memory.values.into())?;
                print_constant((*self.constants.get(index)?)?, text);
            }
            Some("ConstraintId") => print((*self.constraints.get(index)?)?, text),
            Some("RewriteId") => print((*self.rewrites.get(index)?)?, text),
            _ if is_rewriter_address(slot) => text.push_str(self.starts.get(&(index as u32))?),
            _ => return None,
        }
        Some(())
    }
}

impl Dialect for Spelling<'_> {
    fn print(&mut self, slot: Slot, number: i128, text: &mut String) -> bool {
        usize::try_from(number).is_ok_and(|index| self.spell(slot, index, text).is_some())
    }
}

pub(super) fn is_rewriter_address(slot: Slot) -> bool {
    slot.field.name == "rewriter_address"
}

fn without_repeats<T: Eq + std::hash::Hash>(table: &[T]) -> Vec<Option<&T>> {
    let mut seen = HashSet::default();
    table.iter().map(|entry| seen.insert(entry).then_some(entry)).collect()
}

fn print(value: &impl Value, text: &mut String) {
    Printer::default().print(value, &mut (), text);
}

/// Prints a simple string, such as a key, as `"key"` instead of `attr "\"key\""`.
fn print_constant(constant: &Constant, text: &mut String) {
    let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    let inside =
        |string: &str| Some(string.strip_prefix('"')?.strip_suffix('"')?.bytes().all(is_plain));
    match constant {
        Constant::Attribute(string) if inside(string) == Some(true) => text.push_str(string),
        _ => print(constant, text),
    }
}
