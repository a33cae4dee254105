//! LLVM reads a renumbered listing as it read the original, and edited programs run.

use std::path::Path;
use std::process::Command;

use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_module::{Module, Target};
use opcodec_tests::{corpus, tools};

use crate::compiled::{self, llvm_dis};
use crate::edited_files::save;

/// Puts something unused at the front of each table, and a fence at the front of each function.
fn with_all_moved(listing: &str) -> String {
    let (mut text, mut is_due) = (String::new(), false);
    let has_old_nodes = listing.contains(" = OldNode")
        || listing.contains(" = OldLocalNode")
        || listing.contains("block OldTypes");
    for line in listing.lines() {
        let words = Vec::from_iter(line.split_whitespace().take(3));
        // Only a node can stand among the records that the metadata index counts.
        let is_node =
            matches!(words[..], [id, "=", name] if id.starts_with('!') && !name.starts_with('"'));
        if is_node && std::mem::take(&mut is_due) {
            text.push_str(if has_old_nodes { "OldNode []\n" } else { "Node []\n" });
        }
        text.push_str(&match words[..] {
            ["Count", _, count] => {
                let count = count.parse::<u32>().unwrap() + 1;
                format!("Count count: {count}\nt999999 = Integer width: 77")
            }
            ["block", "Constants", _] => format!("{line}\nSetType ty: t999999\nUndef"),
            ["block", "AttributeLists", _] => format!("{line}\nMasks []"),
            ["Triple", ..] => format!("{line}\nSectionName \"unused\"\nGcName \"unused\""),
            ["block", "BundleTags", _] => format!("{line}\nTag \"unused\""),
            ["bb0:"] => format!("{line}\nFence ordering: SeqCst, scope: 1"),
            _ => line.to_owned(),
        });
        is_due |= line.starts_with("  block Metadata ");
        text.push('\n');
    }
    text
}

fn code_of(path: &Path) -> Vec<String> {
    let is_kept = |line: &&str| {
        let is_header = line.starts_with(['^', ';']) || line.starts_with("source_filename");
        !line.is_empty() && !is_header && line.trim() != "fence seq_cst"
    };
    llvm_dis(path).lines().filter(is_kept).map(str::to_owned).collect()
}

#[test]
fn every_reference_follows_its_line() {
    let accepted =
        corpus::bitcode_files().into_iter().filter(|(_, row)| row["llvm_dis_22"] == "yes");
    let (mut count, mut complaints) = (0, String::new());
    for path in accepted.map(|(path, _)| path).chain(compiled::MODULES.iter().cloned()) {
        let listing = with_all_moved(&disassemble(&corpus::read(&path)).unwrap());
        let complaint = match assemble(listing.as_bytes()) {
            Ok(file) => {
                let (before, after) = (code_of(&path), code_of(&save("moved.bc", &file)));
                let difference = before.iter().zip(&after).find(|(before, after)| before != after);
                (before != after).then(|| format!("{difference:?}"))
            }
            Err(mistakes) => Some(mistakes.to_string()),
        };
        complaints.extend(complaint.map(|it| format!("{}: {it:.600}\n", path.display())));
        count += 1;
    }
    assert!(complaints.is_empty(), "{complaints}");
    assert_eq!(count, 252 + compiled::MODULES.len());
}

/// LLVM 22 reads these only after they are converted. 2.7's metadata cannot be renumbered.
#[test]
fn references_follow_their_lines_in_old_dialects() {
    let converted = |file: &[u8]| {
        let written = Module::read(file).unwrap().write(Target::Llvm22).unwrap();
        code_of(&save("converted.bc", &written.bytes))
    };
    let mut count = 0;
    for (path, row) in corpus::bitcode_files() {
        if !["2.7", "2.x", "2.9"].contains(&&*row["format"]) {
            continue;
        }
        let file = corpus::read(&path);
        let listing = disassemble(&file).unwrap();
        let edited = match &*row["format"] {
            "2.7" => listing.replacen("\n}", "\nSectionName \"unused\"\n}", 1),
            _ => with_all_moved(&listing),
        };
        let edited = assemble(edited.as_bytes()).unwrap_or_else(|it| panic!("{path:?}: {it}"));
        assert!(edited != file && converted(&edited) == converted(&file), "{path:?}");
        count += 1;
    }
    assert_eq!(count, 77);
}

/// The exit code of the program that `link` makes of an edited file.
fn run_edited(file: &Path, link: &str, edit: impl Fn(&str) -> String) -> Option<i32> {
    let listing = edit(&disassemble(&corpus::read(file)).unwrap());
    let name = format!("edited-{}", file.file_stem().unwrap().display());
    let edited = save(&format!("{name}.bc"), &assemble(listing.as_bytes()).unwrap());
    Command::new(compiled::run(link, &edited, &name)).status().unwrap().code()
}

#[test]
fn attachments_and_block_addresses_stay_with_their_code() {
    let file = compiled::run("llvm-as-22", &compiled::source("ranges.ll"), "ranges.bc");
    let edit = |listing: &str| {
        let lines = listing.split_inclusive('\n').filter(|line| !line.contains(" Fence "));
        let listing = String::from_iter(lines).replace("  bb1:", "Unreachable\nbb1:");
        listing.replace("DeclareBlocks count: 3", "DeclareBlocks count: 4")
    };
    assert_eq!(run_edited(&file, "clang-22 -O2", edit), Some(13));
}

#[test]
fn a_module_for_thin_lto_links_after_its_callee_is_changed() {
    let source = b"int low(void) { return 3; } int high(void) { return 8; } \
        int main(void) { return low(); }";
    let file = compiled::run("clang-22 -c -flto=thin", &save("callee.c", source), "callee.bc");
    let edit = |listing: &str| listing.replace("callee: %0", "callee: %1");
    assert_eq!(run_edited(&file, "clang-22 -flto=thin -fuse-ld=lld", edit), Some(8));
}

#[test]
fn a_combined_index_keeps_its_summary() {
    let index = compiled::ALL.iter().find(|path| path.ends_with("c-thin.index")).unwrap();
    let listing = disassemble(&corpus::read(index)).unwrap().replace("c-thin.bc", "moved.bc");
    let moved = save("moved.index", &assemble(listing.as_bytes()).unwrap());
    let text = tools::text(Command::new("llvm-dis-22").arg(moved).args(["-o", "-"]));
    assert!(text.contains("moved.bc") && text.contains("summaries: (function"), "{text}");
}
