//! The subcommands on LLVM bitcode, and on other bitstreams.

use std::io::Write;

use anyhow::Result;
use clap::{ArgMatches, Command};
use opcodec::command::{FileFormat, Input, ListOptions, Stats, Visit, counted, files};
use opcodec::graph::Graph;
use opcodec::schema::Schema;
use opcodec_bitcode::bitstream::Cursor;
use opcodec_bitcode::container::Kind;
use opcodec_bitcode::records::Record;
use opcodec_bitcode::{Reader, Writer, text};
use opcodec_module::ErrorKind;

use crate::{histogram, members, module};

pub(crate) struct Bitcode;

impl FileFormat for Bitcode {
    fn name(&self) -> &'static str {
        "bitcode"
    }

    fn title(&self) -> &'static str {
        "LLVM bitcode"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["bc"]
    }

    fn has_magic(&self, start: &[u8]) -> bool {
        Cursor::is_bitstream(start)
    }

    fn container(&self, start: &[u8]) -> Option<&'static str> {
        Kind::of(start).map(Kind::description)
    }

    fn each_member(&self, input: &Input<'_>, visit: &mut Visit<'_>) -> Result<()> {
        members::each(input, visit)
    }

    fn member_advice(&self) -> Option<&'static str> {
        Some(members::ADVICE)
    }

    fn add_flags(&self, subcommand: Command) -> Command {
        match subcommand.get_name() {
            "convert" => module::add_flags(subcommand).arg(members::flag()),
            "dis" => module::ir::add_flags(subcommand).arg(members::flag()),
            _ => subcommand,
        }
    }

    fn check(&self, bytes: &[u8], strict: bool) -> Result<String> {
        let reader = Reader::new(bytes)?;
        let mut reader = if strict { reader.strict() } else { reader };
        let records = counted(reader.check()?, "record");
        Ok(match reader.cursor().stray_bytes() {
            0 => records,
            stray => format!("{records}, and {}", counted(stray as u64, "stray byte")),
        })
    }

    fn verify(&self, bytes: &[u8]) -> Result<()> {
        module::verify(bytes)
    }

    fn graphs(&self, bytes: &[u8], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Graph>> {
        Ok(module::each_module(bytes, |mut module| Ok(module.graphs(wanted)?))?.concat())
    }

    fn sets(&self) -> Vec<&'static Schema> {
        Record::SCHEMAS.to_vec()
    }

    fn stats(&self, bytes: &[u8]) -> Result<Stats> {
        let mut stats = Stats::new(self.name());
        histogram::count(bytes, &mut stats).map(|()| stats)
    }

    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()> {
        if module::ir::is_wanted(options.flags) {
            return module::ir::list(bytes, options.flags, out);
        }
        let mut listing = text::Listing::new(bytes)?.offsets(options.offsets);
        while let Some(part) = listing.next_part()? {
            out.write_all(part.as_bytes())?;
        }
        Ok(())
    }

    fn is_listing(&self, text: &[u8]) -> bool {
        text::is_listing(text)
    }

    fn assemble(&self, text: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        let patched = text::assemble_with_notes(text)?;
        // Only a module that is known to be wrong is refused, and not one with unknown records.
        if patched.is_edited
            && let Err(error) = module::verify(&patched.bytes)
            && error.downcast_ref().map(opcodec_module::Error::kind) == Some(ErrorKind::Invalid)
        {
            return Err(error.context("the edited module is not valid"));
        }
        for note in patched.notes {
            files::report(&format!("note: {note}"));
        }
        Ok(patched.bytes)
    }

    fn convert(&self, bytes: &[u8], flags: &ArgMatches) -> Result<Vec<u8>> {
        if let Some(file) = module::convert(bytes, flags)? {
            return Ok(file);
        }
        let mut reader = Reader::new(bytes)?;
        let mut writer = Writer::editing(&reader);
        while reader.with_next(|item| writer.copy(item))?.transpose()?.is_some() {}
        Ok(writer.finish()?)
    }
}
