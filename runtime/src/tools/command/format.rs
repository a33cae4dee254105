//! What the command needs from a kind of file.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;
use std::prelude::rust_2024::*;

use anyhow::{Result, bail};
use clap::ArgMatches;

use super::assembly::Products;
use super::{Content, Input, Stats, Visit};
use crate::schema::Schema;
use crate::tools::graph::Graph;
use crate::tools::reference::Reference;

/// A kind of file that a [`Tool`](super::Tool) works on: a container around instructions.
///
/// An error of any method is printed after the file's name, and makes the exit status 1.
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait FileFormat: Sync {
    /// The name on the command line, in lower case.
    fn name(&self) -> &'static str;

    /// The name in messages.
    fn title(&self) -> &'static str {
        self.name()
    }

    /// The extensions that its files usually have, without the dot. In a folder, such a file is read
    /// whatever it starts with.
    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a file is in this format, by its first bytes: 4 KiB of them, if it has so many.
    fn has_magic(&self, start: &[u8]) -> bool;

    /// The bytes that the methods below get for a file. A format that can also be stored as text, such
    /// as hex digits, converts that here.
    fn binary<'f>(&self, file: &'f [u8]) -> Result<Cow<'f, [u8]>> {
        Ok(file.into())
    }

    /// What a file is, such as `an archive`, if its first bytes are those of a container that
    /// [`each_member`](Self::each_member) opens.
    fn container(&self, start: &[u8]) -> Option<&'static str> {
        None
    }

    /// Shows `visit` each member of a file, until that fails. The methods below then get each
    /// member's bytes. A file that is no container is its own only member, and has no names.
    ///
    /// ```
    /// use opcodec::command::{Content, Input, Visit, anyhow::Result};
    ///
    /// /// A `PACK` holds files of 16 bytes each.
    /// fn each_member(input: &Input<'_>, visit: &mut Visit<'_>) -> Result<()> {
    ///     let Some(pack) = input.bytes.strip_prefix(b"PACK") else {
    ///         return visit(&[], Content::Code(input.bytes));
    ///     };
    ///     let mut files = pack.chunks(16).enumerate();
    ///     files.try_for_each(|(index, file)| visit(&[index.to_string()], Content::Code(file)))
    /// }
    /// ```
    fn each_member(&self, input: &Input<'_>, visit: &mut Visit<'_>) -> Result<()> {
        visit(&[], Content::Code(input.bytes))
    }

    /// How to pick one member, for the error of `convert` on a container that has several.
    fn member_advice(&self) -> Option<&'static str> {
        None
    }

    /// Adds this format's own flags to `dis`, `asm` or `convert`, whichever `subcommand` is.
    ///
    /// Giving one for a file of another format is an error.
    fn add_flags(&self, subcommand: clap::Command) -> clap::Command {
        subcommand
    }

    /// Decodes everything, and says how much that was: `12 instructions`.
    fn check(&self, bytes: &[u8], strict: bool) -> Result<String>;

    /// What `check --deep` adds, once [`check`](Self::check) has passed. To report several things,
    /// return [`Problems`](crate::verify::Problems).
    fn verify(&self, bytes: &[u8]) -> Result<()> {
        bail!("{} has no verifier", self.title())
    }

    /// The control-flow graph of each function whose name is `wanted`.
    fn graphs(&self, bytes: &[u8], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Graph>> {
        bail!("{} has no control flow to draw", self.title())
    }

    /// The sets that `schema` describes. The operand types and nested sets in them come by themselves.
    fn sets(&self) -> Vec<&'static Schema> {
        Vec::new()
    }

    /// What `schema` prints. One from [`Reference::of`] gives its lock file samples.
    fn reference(&self) -> Reference {
        Reference::new(&self.sets())
    }

    /// Counts the instructions.
    fn stats(&self, bytes: &[u8]) -> Result<Stats>;

    /// Writes the listing, up to the first error. Control characters are escaped on their way to a
    /// terminal.
    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()>;

    /// Whether [`list`](Self::list) writes ANSI colours. A terminal then gets those codes unescaped, so
    /// `list` must escape any that the file itself holds.
    fn lists_in_color(&self) -> bool {
        false
    }

    /// Whether `text` looks like a listing of this format.
    fn is_listing(&self, text: &[u8]) -> bool {
        false
    }

    /// The file that a listing describes.
    fn assemble(&self, text: &[u8], flags: &ArgMatches) -> Result<Vec<u8>> {
        bail!("{} has no assembler", self.title())
    }

    /// All that `asm` makes of the `text` in `path`.
    #[doc(hidden)]
    fn __products(&self, path: &Path, text: &[u8], flags: &ArgMatches) -> Result<Products> {
        Ok(Products { bytes: self.assemble(text, flags)?, ..Products::default() })
    }

    /// The file that `asm` writes without `-o`. With none, `-o` is required.
    fn default_output(&self) -> Option<&'static str> {
        None
    }

    /// Decodes to typed instructions, and encodes them again.
    fn convert(&self, bytes: &[u8], flags: &ArgMatches) -> Result<Vec<u8>>;
}

/// How `dis` was asked to list a file.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ListOptions<'a> {
    /// Whether each instruction shows its position.
    pub offsets: bool,
    /// Whether the text goes to a terminal.
    pub to_terminal: bool,
    /// All flags, those of [`FileFormat::add_flags`] among them.
    pub flags: &'a ArgMatches,
}
