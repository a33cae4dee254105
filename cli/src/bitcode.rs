//! The subcommands on LLVM bitcode, and on other bitstreams.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use clap::{ArgMatches, Command};
use opcodec::command::{FileFormat, ListOptions, Stats, counted, files};
use opcodec::graph::Graph;
use opcodec::schema::Schema;
use opcodec_bitcode::bitstream::{Cursor, Entry, Totals};
use opcodec_bitcode::records::Record;
use opcodec_bitcode::{BlockKind, Reader, Writer, text};
use opcodec_module::ErrorKind;
use serde_json::json;

use crate::module;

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

    fn add_flags(&self, subcommand: Command) -> Command {
        if subcommand.get_name() == "convert" { module::add_flags(subcommand) } else { subcommand }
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
        let (mut reader, mut totals) = (Reader::new(bytes)?, Totals::default());
        let mut counts = BTreeMap::new();
        while let Some(item) = reader.next()? {
            let (Entry::Record(raw), Some(record)) = (&item.entry, &item.record) else { continue };
            let Some(block) = item.context.block().filter(|it| *it != BlockKind::BlockInfo) else {
                continue;
            };
            totals.add(raw);
            let name = record.variant().filter(|it| !it.unknown).map(|it| it.name);
            counts.entry((block, raw.code(), name.is_some())).or_insert((name, 0)).1 += 1;
        }
        for ((block, code, _), (name, count)) in counts {
            let name = match (block, name) {
                (BlockKind::Other(id), _) => format!("{id}.{code}"),
                (_, Some(name)) => format!("{}.{name}", block.name()),
                (_, None) => {
                    stats.unknown += count;
                    format!("{}.{code}", block.name())
                }
            };
            *stats.by_name.entry(name).or_default() += count;
        }
        stats.extra.extend([
            ("records".to_owned(), json!(totals.records)),
            ("operands".to_owned(), json!(totals.operands)),
            ("checksum".to_owned(), json!(format!("{:016x}", totals.checksum))),
        ]);
        Ok(stats)
    }

    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()> {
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
        if let Some(release) = flags.get_one::<String>("to") {
            return module::convert(bytes, release, flags);
        }
        let mut reader = Reader::new(bytes)?;
        let mut writer = Writer::editing(&reader);
        while reader.with_next(|item| writer.copy(item))?.transpose()?.is_some() {}
        Ok(writer.finish()?)
    }
}
