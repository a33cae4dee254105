//! What a verifier found.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::error::Error;
use crate::schema::{Field, Variant};
use crate::stream::Stream;

/// The problems that are kept. The rest are only counted.
const MOST_PROBLEMS: usize = 20;

/// One thing that is wrong with some code. [`Problems`] has an example.
#[derive(Debug, Clone)]
pub struct Problem {
    /// Only its position and instruction mean anything.
    place: Error,
    /// The way to its place in a file, or to the region that it is in.
    path: String,
    operand: Option<&'static Field>,
    message: String,
}

impl Problem {
    /// A problem at `position`, in units of the stream `S`.
    pub fn new<S: Stream>(position: u64, message: impl fmt::Display) -> Self {
        Self::at(Error::invalid("").at::<S>(position), "", message)
    }

    /// A problem where the error `place` is, which `path` leads to.
    pub(super) fn at(place: Error, path: &str, message: impl fmt::Display) -> Self {
        Self { place, path: path.into(), operand: None, message: message.to_string() }
    }

    /// The same, in an instruction that is a `variant`.
    #[must_use]
    pub fn in_instruction(self, variant: &'static Variant) -> Self {
        Self { place: self.place.in_instruction(Some(variant)), ..self }
    }

    /// The same, in this operand. A field of a tuple has no name worth showing.
    #[must_use]
    pub fn in_operand(self, field: &'static Field) -> Self {
        let is_named = !field.name.starts_with(|c: char| c.is_ascii_digit());
        Self { operand: is_named.then_some(field), ..self }
    }

    /// Where it is, in units of the stream.
    pub fn position(&self) -> Option<u64> {
        self.place.position()
    }

    /// The instruction at fault, if one is.
    pub fn instruction(&self) -> Option<&'static Variant> {
        self.place.instruction()
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::at(error, "", error.kind())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = fmt::from_fn(|f| self.place.write_place(&self.path, f)).to_string();
        match self.operand.zip(place.strip_suffix(": ").filter(|_| self.instruction().is_some())) {
            Some((operand, place)) => write!(f, "{place}, operand `{}`: ", operand.name)?,
            None => f.write_str(&place)?,
        }
        f.write_str(&self.message)
    }
}

/// The first 20 problems in some code, and how many there are. It displays one a line.
///
/// ```
/// use opcodec::Bytes;
/// use opcodec::verify::{Problem, Problems};
///
/// let mut problems = Problems::default();
/// problems.add(Problem::new::<Bytes>(16, "this is late"));
/// problems.add(Problem::new::<Bytes>(2, "this is early"));
/// let text = problems.into_result().unwrap_err().to_string();
/// assert_eq!(text, "at byte 0x2: this is early\nat byte 0x10: this is late");
/// ```
#[derive(Clone, Default)]
pub struct Problems {
    first: Vec<Problem>,
    count: usize,
}

impl Problems {
    /// Adds a problem. They can come in any order.
    #[cold]
    pub fn add(&mut self, problem: impl Into<Problem>) {
        let problem = problem.into();
        let index = self.first.partition_point(|each| each.position() <= problem.position());
        self.first.insert(index, problem);
        self.first.truncate(MOST_PROBLEMS);
        self.count += 1;
    }

    /// How many there are, kept or not.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Those that are kept, in the order of the code.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Problem> {
        self.first.iter()
    }

    /// Whether all is well.
    ///
    /// # Errors
    ///
    /// The problems, if there is one.
    pub fn into_result(self) -> Result<(), Self> {
        if self.count == 0 { Ok(()) } else { Err(self) }
    }
}

impl From<Error> for Problems {
    fn from(error: Error) -> Self {
        Self { first: alloc::vec![error.into()], count: 1 }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.first.iter().enumerate() {
            write!(f, "{}{problem}", if index == 0 { "" } else { "\n" })?;
        }
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

/// The same text as `Display`, so that `unwrap` and `main` show it well.
impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Problems {}
