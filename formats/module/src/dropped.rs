//! The account of what a conversion leaves out.

use std::collections::BTreeMap;

/// The hints that a written file lacks, each with how often it occurred.
///
/// ```
/// use opcodec_module::{Module, Target};
///
/// let mut module = Module::new();
/// module.source_filename = Some("main.c".into());
/// let dropped = module.write(Target::Llvm3_0)?.dropped;
/// assert_eq!(dropped.iter().collect::<Vec<_>>(), [("source file name", 1)]);
/// # Ok::<(), opcodec_module::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dropped(BTreeMap<String, u64>);

impl Dropped {
    /// Each sort of hint and its count, in the order of the alphabet.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(what, &count)| (what.as_str(), count))
    }

    /// Why a program does the same without this sort of thing, if it is on the list of hints.
    ///
    /// ```
    /// use opcodec_module::Dropped;
    ///
    /// assert_eq!(Dropped::reason("attribute cold"), Some("advice on speed or size"));
    /// assert_eq!(Dropped::reason("attribute \"no-builtins\""), None);
    /// ```
    pub fn reason(what: &str) -> Option<&'static str> {
        crate::downgrade::reason(what)
    }

    pub(crate) fn add(&mut self, what: &str, count: usize) {
        match self.0.get_mut(what) {
            Some(sum) => *sum += count as u64,
            None if count > 0 => drop(self.0.insert(what.to_owned(), count as u64)),
            None => {}
        }
    }

    pub(crate) fn note(&mut self, what: &str) {
        self.add(what, 1);
    }

    pub(crate) fn note_if(&mut self, was_there: bool, what: &str) {
        self.add(what, was_there.into());
    }
}
