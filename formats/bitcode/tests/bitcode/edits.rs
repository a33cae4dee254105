//! Edits that move everything after them.

use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{MetadataRecord, ModuleRecord, Record, Text};
use opcodec_bitcode::{BlockKind, Error, Item, Reader, Writer};

pub(crate) const SOURCE_NAME: &str = "a source file whose name is long enough to move every offset";

/// A writer that has every item of `file`, but those that `edit` says it has dealt with.
pub(crate) fn edited<'f>(
    file: &'f [u8],
    mut edit: impl FnMut(&Item<'_>, &mut Writer<'f>) -> Result<bool, Error>,
) -> Result<Writer<'f>, Error> {
    let mut reader = Reader::new(file)?;
    let mut writer = Writer::editing(&reader);
    while let Some(item) = reader.next()? {
        if !edit(&item, &mut writer)? {
            writer.copy(&item)?;
        }
    }
    Ok(writer)
}

/// Drops each module's source name, adds [`SOURCE_NAME`], and changes the size of metadata nodes.
pub(crate) fn shifted(file: &[u8]) -> Result<Writer<'_>, Error> {
    let mut is_due = false;
    edited(file, |item, writer| {
        match (item.entry, item.record) {
            (Entry::Enter(_), _) if item.context.block() == Some(BlockKind::Module) => {
                is_due = true
            }
            (_, Some(Record::Module(ModuleRecord::SourceFilename { .. }))) => return Ok(true),
            (_, Some(Record::Module(_))) if std::mem::take(&mut is_due) => {
                writer.copy(item)?;
                writer.push(ModuleRecord::SourceFilename { text: Text::from(SOURCE_NAME) })?;
                return Ok(true);
            }
            (_, Some(Record::Metadata(mut record))) => {
                if let MetadataRecord::Subprogram { scope_line, .. } = &mut record {
                    *scope_line += 1_000_000;
                }
                writer.replace(item, record)?;
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    })
}
