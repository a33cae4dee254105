//! Syntax that depends on more than the instruction.

use alloc::string::String;

use super::{Cursor, Mistake};
use crate::operand::{AnyTarget, Label};
use crate::reflect::Slot;
use crate::schema::Field;

/// Spells operands from tables of yours: a constant by its value, say. `()` changes nothing.
///
/// A method that declines must leave the text or the cursor as it was. A text with names for values,
/// or with the keys of a table, is read more than once.
///
/// ```
/// use opcodec::text::{Cursor, Dialect, Listing, Mistake, assemble};
/// use opcodec::{Bytes, Instruction, Operand, Slot};
///
/// #[derive(Operand)]
/// struct Constant(u8);
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Load(u8, Constant);
///
/// struct Pool(Vec<i128>);
///
/// impl Dialect for Pool {
///     fn print(&mut self, slot: Slot, index: i128, text: &mut String) -> bool {
///         let value = self.0.get(index as usize).filter(|_| slot.type_name() == Some("Constant"));
///         value.inspect(|value| text.push_str(&format!("={value}"))).is_some()
///     }
///
///     fn parse(&mut self, slot: Slot, cursor: &mut Cursor) -> Result<Option<i128>, Mistake> {
///         if slot.type_name() != Some("Constant") || !cursor.eat("=") {
///             return Ok(None);
///         }
///         let value = cursor.integer()?;
///         self.0.extend((!self.0.contains(&value)).then_some(value));
///         Ok(self.0.iter().position(|known| *known == value).map(|index| index as i128))
///     }
/// }
///
/// let (mut pool, mut text) = (Pool(vec![5]), String::new());
/// let bytes = assemble::<Load>(b"Load 7, =100000", || (), &mut pool)?.bytes;
/// assert_eq!(bytes, [0, 7, 1]);
/// Listing::new().write::<Load>(opcodec::Reader::new(&bytes), || (), &mut pool, &mut text)?;
/// assert_eq!(text.trim(), "Load 7, =100000");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Dialect {
    /// Writes an operand that is an integer or a newtype of one, and says whether it did.
    #[inline]
    fn print(&mut self, slot: Slot, number: i128, text: &mut String) -> bool {
        false
    }

    /// Reads what [`print`](Self::print) writes. It can be asked twice about the same text.
    ///
    /// # Errors
    ///
    /// If the text is this dialect's, and wrong.
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        Ok(None)
    }

    /// Writes a branch target, and says whether it did. A [`Listing`](super::Listing) does it for you.
    fn print_target(&mut self, target: AnyTarget, text: &mut String) -> bool {
        false
    }

    /// Reads a label. [`assemble`](super::assemble) does it for you.
    ///
    /// # Errors
    ///
    /// If the text is this dialect's, and wrong.
    fn parse_target(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Label>, Mistake> {
        Ok(None)
    }

    /// The number of the first element of a file's `list`, if its type cannot say. A listing then
    /// numbers the lines of that list, even if it is no [`Table`](crate::Table).
    fn first_index(&self, list: &Field) -> Option<u64> {
        None
    }

    /// Can shorten the `text` of an entry of `table`.
    fn print_entry(&mut self, table: &Field, text: &mut String) {}

    /// Reads what [`print_entry`](Self::print_entry) has shortened, and gives the entry's full text.
    ///
    /// # Errors
    ///
    /// If the text is an entry, and wrong.
    fn parse_entry(
        &mut self,
        table: &Field,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<String>, Mistake> {
        Ok(None)
    }

    /// Reads a line that is no instruction, such as a header, and says whether it did.
    ///
    /// # Errors
    ///
    /// If the line is this dialect's, and wrong.
    fn directive(&mut self, cursor: &mut Cursor<'_>) -> Result<bool, Mistake> {
        Ok(false)
    }

    /// Reads a directive of yours, and gives the text that is assembled in its place. That is how it
    /// emits data and defines names.
    ///
    /// ```
    /// use opcodec::text::{Cursor, Dialect, Mistake, assemble};
    /// # #[derive(opcodec::Instruction)]
    /// # #[op(format = opcodec::Bytes)]
    /// # struct Push(u8);
    ///
    /// struct Pascal;
    ///
    /// impl Dialect for Pascal {
    ///     fn expand(&mut self, line: &mut Cursor) -> Result<Option<String>, Mistake> {
    ///         if !line.eat(".pascal") {
    ///             return Ok(None);
    ///         }
    ///         let (name, text) = (line.word().escape_ascii(), line.string()?);
    ///         Ok(Some(format!("{name}: .byte {}, \"{}\"", text.len(), text.escape_ascii())))
    ///     }
    /// }
    ///
    /// let code = assemble::<Push>(b"Push hello\n.pascal hello \"hi\"", || (), &mut Pascal)?.bytes;
    /// assert_eq!(code, b"\0\x02\x02hi");
    /// # Ok::<(), opcodec::text::Diagnostics>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the line is this dialect's, and wrong.
    fn expand(&mut self, line: &mut Cursor<'_>) -> Result<Option<String>, Mistake> {
        Ok(None)
    }
}

impl Dialect for () {}
