//! Files that a derive describes.

use std::format;
use std::io::Write;
use std::marker::PhantomData;
use std::path::Path;
use std::prelude::rust_2024::*;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, ArgMatches, Command, value_parser};

use super::assembly::{Products, listing_style, products, with_common_flags};
use super::{FileFormat, ListOptions, Stats, Tool, counted};
use crate::reflect::spelling::conventions_of;
use crate::reflect::{Draft, census, record_changed};
use crate::schema::{Field, Kind, Link, Schema, variant_at};
use crate::text::Cursor;
use crate::tools::graph::Graph;
use crate::tools::reference::Reference;
use crate::{File, Reader};

const TO_VERSION: &str = "to-version";

/// The [`FileFormat`] of the derived file `F`. [`File::main`] runs it by itself.
///
/// If the file has a version, `convert` takes `--to-version`.
///
/// ```
/// use opcodec::command::{FileFormat, WholeFile};
/// use opcodec::{Body, Bytes, Instruction, Operand};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Halt, Push(u8) }
///
/// #[derive(Operand)]
/// #[op(magic = b"VM")]
/// struct Program<'a> { code: Body<'a, Op> }
///
/// assert_eq!(WholeFile::<Program>::new("vm").check(b"VM\x01\x07\x00", false)?, "2 instructions");
/// # Ok::<(), opcodec::command::anyhow::Error>(())
/// ```
pub struct WholeFile<F> {
    name: &'static str,
    file: PhantomData<fn() -> F>,
}

impl<F: File> WholeFile<F> {
    /// `name` is the command's, and the format's.
    pub fn new(name: &'static str) -> Self {
        Self { name, file: PhantomData }
    }

    /// Does what the process's arguments say. A [`Tool`] can have subcommands of yours too.
    pub fn main(self) -> ExitCode {
        let about = format!("Checks, lists, assembles and draws {} files", self.name);
        Tool(&[&self]).run(Command::new(self.name).about(about), |_| Ok(()))
    }

    fn schema() -> Option<&'static Schema> {
        if let Kind::Derived(schema) = F::KIND { Some(schema) } else { None }
    }

    fn fields() -> impl Iterator<Item = &'static Field> {
        Self::schema().into_iter().flat_map(|schema| variant_at(schema, 0).fields)
    }
}

fn is_version(field: &Field) -> bool {
    matches!(field.link, Some(Link::FileVersion { .. }))
}

impl<F: File> FileFormat for WholeFile<F> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn has_magic(&self, start: &[u8]) -> bool {
        start.starts_with(F::MAGIC)
    }

    fn add_flags(&self, subcommand: Command) -> Command {
        let version =
            Arg::new(TO_VERSION).long(TO_VERSION).value_name("N").value_parser(value_parser!(u32));
        if subcommand.get_name() == "convert" && Self::fields().any(is_version) {
            return subcommand.arg(version.help("Write this version of the file"));
        }
        with_common_flags(subcommand, conventions_of(F::KIND))
    }

    fn check(&self, bytes: &[u8], strict: bool) -> Result<String> {
        let reader = if strict { Reader::new(bytes).strict() } else { Reader::new(bytes) };
        let mut count = 0;
        census::of_bodies(&F::from_reader(reader)?, &mut |_, _| count += 1)?;
        Ok(counted(count, "instruction"))
    }

    fn verify(&self, bytes: &[u8]) -> Result<()> {
        Ok(F::from_bytes(bytes)?.verify()?)
    }

    fn graphs(&self, bytes: &[u8], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Graph>> {
        let mut graphs = Graph::of_file(&F::from_bytes(bytes)?)?;
        graphs.retain(|graph| {
            wanted(&graph.name) || graph.name.split('@').next().is_some_and(wanted)
        });
        Ok(graphs)
    }

    fn sets(&self) -> Vec<&'static Schema> {
        Vec::from_iter(Self::schema())
    }

    fn reference(&self) -> Reference {
        Reference::of_file::<F>()
    }

    fn stats(&self, bytes: &[u8]) -> Result<Stats> {
        let mut stats = Stats::new(self.name);
        census::of_bodies(&F::from_bytes(bytes)?, &mut |variant, is_unknown| {
            stats.see(variant, is_unknown)
        })?;
        Ok(stats)
    }

    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()> {
        let mut text = String::new();
        let listed = listing_style(options).write_file::<F>(bytes, &mut (), &mut text);
        out.write_all(text.as_bytes())?;
        Ok(listed?)
    }

    fn is_listing(&self, text: &[u8]) -> bool {
        let word = Cursor::new(text).word();
        Self::fields().any(|field| word.strip_prefix(b".").unwrap_or(word) == field.name.as_bytes())
    }

    fn assemble(&self, text: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        Ok(F::assemble(text)?)
    }

    fn __products(&self, path: &Path, text: &[u8], flags: &ArgMatches) -> Result<Products> {
        products(path, flags, |assembler| Ok(assembler.assemble_file::<F>(text, &mut ())?))
    }

    fn convert(&self, bytes: &[u8], flags: &ArgMatches) -> Result<Vec<u8>> {
        let file = F::from_bytes(bytes)?;
        census::of_bodies(&file, &mut |_, _| {})?;
        let Ok(Some(&version)) = flags.try_get_one::<u32>(TO_VERSION) else {
            return Ok(file.to_bytes()?);
        };
        let mut draft = Draft::new();
        record_changed(&file, &mut draft, |slot, old| {
            if is_version(slot.field) { version.into() } else { old }
        })?;
        Ok(draft.finish_with(F::__rebuild_file)?.to_bytes()?)
    }
}
