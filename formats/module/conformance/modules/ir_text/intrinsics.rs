//! Makes the printer's table of intrinsics from LLVM's headers.

use std::fs;
use std::path::Path;
use std::process::Command;

use opcodec_tests::tools;

use super::{assembled, assert_same_text, source};

fn header(name: &str) -> String {
    let folder = tools::text(Command::new("llvm-config-22").arg("--includedir"));
    fs::read_to_string(Path::new(folder.trim()).join("llvm/IR").join(name)).unwrap()
}

fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// The name and keyword of each attribute, in the order in which LLVM prints them.
pub(super) fn attribute_keywords() -> Vec<(String, String)> {
    let text = header("Attributes.inc");
    let pairs = text.lines().filter_map(|it| it.strip_prefix("ATTRIBUTE_ENUM(")?.split_once(','));
    pairs.map(|(name, keyword)| (name.into(), keyword.trim_end_matches(')').into())).collect()
}

fn sets(header: &str) -> String {
    let keywords = attribute_keywords();
    let cases =
        between(header, "getIntrinsicFnAttributeSet(LLVMContext", "IntrinsicsToAttributesMap");
    let line = |case: &str| {
        let flags =
            keywords.iter().filter(|(name, _)| case.contains(&format!("Attribute::{name})")));
        let words =
            flags.map(|(_, keyword)| &**keyword).chain(between(case, "createFromIntValue(", ")"));
        Vec::from_iter(words).join(" ") + "\n"
    };
    cases.unwrap().split("  case ").skip(1).map(line).collect()
}

fn names(header: &str) -> String {
    let overloads = Vec::from_iter(between(header, "OTable[] = {", "};").unwrap().split(','));
    let rows = between(header, "IntrinsicsToAttributesMap[] = {", "};").unwrap().lines();
    let rows =
        rows.filter_map(|row| Some((row.trim().split_once(' ')?.0, row.split_once("// llvm.")?.1)));
    let (mut lines, mut previous) = (vec![String::new()], ("", ""));
    for (id, (set, name)) in (1..).zip(rows) {
        let shared = name.bytes().zip(previous.1.bytes()).take_while(|(a, b)| a == b).count();
        let mark = if overloads[id / 8].contains(&format!("(1<<{})", id % 8)) { '*' } else { ':' };
        let change = if set == previous.0 { String::new() } else { format!("={set}") };
        let entry = format!("{shared}{mark}{}{change}", &name[shared..]);
        match lines.last_mut().unwrap() {
            line if line.is_empty() => *line = entry,
            line if line.len() + entry.len() < 100 => *line += &format!(" {entry}"),
            _ => lines.push(entry),
        }
        previous = (set, name);
    }
    lines.join("\n") + "\n"
}

#[test]
fn the_table_of_intrinsics_is_that_of_llvm_22() {
    let header = header("IntrinsicImpl.inc");
    let table = sets(&header) + "\n" + &names(&header);
    if fs::read_to_string(source("src/print/intrinsics.txt")).unwrap() != table {
        let new = Path::new(env!("CARGO_TARGET_TMPDIR")).join("intrinsics.txt");
        fs::write(&new, table).unwrap();
        panic!("src/print/intrinsics.txt should be as {new:?}");
    }
}

/// `opt` infers attributes for them, which `llvm-dis` does not show.
#[test]
fn an_intrinsic_has_its_own_attributes() {
    let text = "declare i32 @llvm.eh.typeid.for.p0(ptr)\ndeclare i8 @llvm.ctpop.i8(i8)\n\
        declare void @llvm.amdgcn.s.barrier()\ndeclare void @llvm.wasm.rethrow()\n";
    let file = crate::fed("opt-22", &["-passes=inferattrs"], &assembled(text));
    assert_same_text(&"inferred", &file);
}
