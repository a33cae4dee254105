//! A text as the module that `spirv-as` makes of it.

use alloc::vec::Vec;
use core::cell::RefCell;

use opcodec::text::{Diagnostics, Mistake, Names};

use super::ids::Ids;
use super::parser::Parser;
use super::tokens::{Tokens, is_opcode};
use crate::Version;

const LATEST: Version = Version::new(1, 6);

std::thread_local! {
    /// Indexing the grammar takes longer than assembling a small shader.
    static NAMES: RefCell<Names> = RefCell::default();
}

/// Assembles the text of `spirv-as` to the same words, except that the generator is 0.
///
/// ```
/// use opcodec_spirv::text::Assembler;
/// use opcodec_spirv::{Module, Version};
///
/// let assembler = Assembler::new().version(Version::new(1, 3)).preserve_numeric_ids(true);
/// let bytes = assembler.assemble("%7 = OpTypeVoid")?;
/// assert_eq!(Module::new(&bytes)?.header().bound, 8);
///
/// let mistakes = assembler.assemble("OpCapability Shadr").unwrap_err();
/// assert!(mistakes.to_string().contains("unknown Capability `Shadr`; did you mean `Shader`?"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Assembler {
    version: Option<Version>,
    preserves_numeric_ids: bool,
}

impl Assembler {
    /// It numbers ids in order of use, and takes the version from a `; Version: 1.3` comment at the
    /// top. Without one, that is the latest.
    pub const fn new() -> Self {
        Self { version: None, preserves_numeric_ids: false }
    }

    /// The module's version, whatever the text states. An [`Environment`](super::Environment) has one.
    #[must_use]
    pub const fn version(self, version: Version) -> Self {
        Self { version: Some(version), ..self }
    }

    /// Whether an id such as `%12` keeps its number, and names get the gaps.
    #[must_use]
    pub const fn preserve_numeric_ids(self, preserve: bool) -> Self {
        Self { preserves_numeric_ids: preserve, ..self }
    }

    /// Whether `text` starts as SPIR-V's text does.
    pub fn is_listing(text: &[u8]) -> bool {
        let mut tokens = Tokens::new(text);
        if tokens.is_at_result() {
            tokens.take();
            tokens.take();
        }
        let is_header_alone = tokens.current.is_empty() && tokens.stated_version().is_some();
        let first = tokens.take();
        // An archive starts with `!<arch>`, and LLVM's text can with `!0 =`.
        let is_raw_word = matches!(first, [b'!', b'0'..=b'9', ..]) && tokens.current != b"=";
        is_opcode(first) || is_raw_word || is_header_alone
    }

    /// The module's bytes, little-endian.
    ///
    /// # Errors
    ///
    /// The first 20 mistakes.
    pub fn assemble(&self, text: impl AsRef<[u8]>) -> Result<Vec<u8>, Diagnostics> {
        self.assemble_bytes(text.as_ref())
    }

    fn assemble_bytes(&self, text: &[u8]) -> Result<Vec<u8>, Diagnostics> {
        let (tokens, mut diagnostics) = (Tokens::new(text), Diagnostics::default());
        if tokens.current.is_empty() && !text.contains(&b';') {
            diagnostics.add(text, Mistake::new(0..0, "the text is empty"));
        }
        let version = self.version.or_else(|| tokens.stated_version()).unwrap_or(LATEST);
        let bytes = NAMES.with_borrow_mut(|names| {
            let ids = Ids::new(text, self.preserves_numeric_ids);
            Parser::new(tokens, ids, names, version, text.len() / 2).module(text, &mut diagnostics)
        });
        diagnostics.into_result(bytes)
    }
}
