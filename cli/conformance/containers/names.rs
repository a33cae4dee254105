//! The names of BLOCKINFO, beside llvm-bcanalyzer.

use std::collections::BTreeMap;
use std::process::Command;

use opcodec_bitcode::MAGIC;
use opcodec_bitcode::bitstream::Cursor;
use opcodec_tests::{corpus, tools};

use crate::OPCODEC;

/// The records in the dump of llvm-bcanalyzer, named as `stats` would.
fn dumped_records(dump: &str) -> BTreeMap<String, u64> {
    let (mut counts, mut open) = (BTreeMap::new(), Vec::new());
    let is_operand = |word: &&str| word.contains('=') || word.starts_with("blob");
    for tag in dump.lines().filter_map(|line| line.trim_start().strip_prefix('<')) {
        let words =
            tag.split(['>', '/']).next().unwrap().split(' ').take_while(|it| !is_operand(it));
        let name =
            Vec::from_iter(words).join(" ").replace("UnknownBlock", "").replace("UnknownCode", "");
        if tag.starts_with('/') {
            open.pop();
        } else if tag.contains(" NumWords=") {
            open.push(name);
        } else if let Some(block) = open.last().filter(|_| name != "BLOCKINFO_BLOCK") {
            *counts.entry(format!("{block}.{name}")).or_default() += 1;
        }
    }
    counts
}

#[test]
fn stats_names_the_records_of_other_streams_as_bcanalyzer_does() {
    let mut count = 0;
    for (path, _) in corpus::bitcode_files() {
        if Cursor::new(&corpus::read(&path)).unwrap().magic() == MAGIC {
            continue;
        }
        let dump = tools::text(Command::new("llvm-bcanalyzer-22").arg("-dump").arg(&path));
        let stats = tools::output(Command::new(OPCODEC).args(["stats", "--json"]).arg(&path));
        let stats: serde_json::Value = serde_json::from_slice(&stats).unwrap();
        assert_eq!(stats["by_name"], serde_json::json!(dumped_records(&dump)), "{path:?}");
        count += 1;
    }
    assert_eq!(count, 21);
}
