//! Names, which are bytes.

use std::fmt;
use std::ops::Deref;

use opcodec_bitcode::records::Text;

/// A name or other text of a module. It need not be UTF-8, and shows with escapes where it is not.
///
/// ```
/// use opcodec_module::Name;
///
/// assert_eq!(Name::from("größe"), "größe");
/// assert_eq!(Name::from(&b"a\n\xff"[..]).to_string(), r"a\n\xff");
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Box<[u8]>);

impl Name {
    pub(crate) fn of(text: Text<'_>) -> Self {
        Self(text.bytes().collect())
    }

    pub(crate) fn text(&self) -> Text<'_> {
        Text::new(self)
    }

    /// What follows `llvm.`, which marks the names that LLVM gives a meaning.
    pub(crate) fn reserved(&self) -> Option<&str> {
        str::from_utf8(self.strip_prefix(b"llvm.")?).ok()
    }
}

impl Deref for Name {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Name {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        *self.0 == *other.as_bytes()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.utf8_chunks().try_for_each(|chunk| {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())
        })
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}
