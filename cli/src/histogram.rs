//! `stats` on a bitstream.

use std::collections::BTreeMap;

use anyhow::Result;
use opcodec::command::Stats;
use opcodec_bitcode::bitstream::{BLOCKINFO, Entry, Names, Totals};
use opcodec_bitcode::{BlockKind, Reader};
use serde_json::json;

/// By block, code and whether it is typed: the name of the variant, and the number of records.
type Counts = BTreeMap<(BlockKind, u64, bool), (Option<&'static str>, u64)>;

pub(crate) fn count(bytes: &[u8], stats: &mut Stats) -> Result<()> {
    let (mut reader, mut totals) = (Reader::new(bytes)?, Totals::default());
    let (mut counts, mut names, mut stream) = (Counts::new(), Names::default(), 0);
    while let Some(item) = reader.next()? {
        match (&item.entry, &item.record, item.context.block()) {
            (Entry::Record(_), _, Some(BlockKind::BlockInfo)) => names.note(&item.entry),
            (Entry::Record(raw), Some(record), Some(block)) => {
                totals.add(raw);
                let name = record.variant().filter(|it| !it.unknown).map(|it| it.name);
                counts.entry((block, raw.code(), name.is_some())).or_insert((name, 0)).1 += 1;
            }
            (Entry::Enter(block), ..) => {
                // The names so far end with their stream, or at the next BLOCKINFO.
                let (id, start) = (block.id, reader.cursor().stream_start());
                if std::mem::replace(&mut stream, start) != start || id == BLOCKINFO {
                    add_rows(std::mem::take(&mut counts), &std::mem::take(&mut names), stats);
                }
            }
            _ => {}
        }
    }
    add_rows(counts, &names, stats);
    stats.extra.extend([
        ("records".to_owned(), json!(totals.records)),
        ("operands".to_owned(), json!(totals.operands)),
        ("checksum".to_owned(), json!(format!("{:016x}", totals.checksum))),
    ]);
    Ok(())
}

fn add_rows(counts: Counts, names: &Names, stats: &mut Stats) {
    let spelled = |name: Option<&[u8]>, number: u64| {
        name.map_or_else(|| number.to_string(), |name| name.escape_ascii().to_string())
    };
    for ((kind, code, _), (variant, count)) in counts {
        let block = match kind {
            BlockKind::Other(id) => spelled(names.block(id), id.into()),
            _ => {
                stats.unknown += if variant.is_none() { count } else { 0 };
                kind.name().to_owned()
            }
        };
        let record =
            variant.map_or_else(|| spelled(names.record(kind.id(), code), code), Into::into);
        *stats.by_name.entry(format!("{block}.{record}")).or_default() += count;
    }
}
