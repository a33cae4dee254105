//! Our listings and modules beside those of `spirv-dis` and `spirv-as` with the same flags.

use std::process::Command;

use opcodec_spirv::Module;
use opcodec_spirv::text::{Assembler, Disassembler, Environment};

pub(crate) const PRESERVE: &str = "--preserve-numeric-ids";

/// What the tool writes, or else its complaint.
pub(crate) fn theirs(tool: &str, flags: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output =
        Command::new(tool).args(flags).arg(file.path()).args(["-o", "-"]).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    output.status.success().then_some(output.stdout).ok_or(complaint)
}

pub(crate) fn list(flags: &[&str], bytes: &[u8]) -> Vec<u8> {
    let disassembler = Disassembler::new()
        .raw_ids(flags.contains(&"--raw-id"))
        .header(!flags.contains(&"--no-header"))
        .indent(!flags.contains(&"--no-indent"))
        .nested_indent(flags.contains(&"--nested-indent"))
        .reorder_blocks(flags.contains(&"--reorder-blocks"))
        .color(flags.contains(&"--color"))
        .comments(flags.contains(&"--comment"))
        .offsets(flags.contains(&"--offsets"));
    disassembler.list(&Module::new(bytes).unwrap()).unwrap()
}

pub(crate) fn assemble(flags: &[&str], text: &[u8]) -> Result<Vec<u8>, String> {
    let assembler = Assembler::new().preserve_numeric_ids(flags.contains(&PRESERVE));
    let target = flags.iter().find_map(|flag| Environment::named(flag));
    let assembler = target.map_or(assembler, |target| assembler.version(target.version));
    assembler.assemble(text).map_err(|mistakes| mistakes.to_string())
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|byte| *byte == b'\n')
}

/// Gives our listing.
pub(crate) fn assert_same_listing(name: &str, flags: &[&str], bytes: &[u8]) -> Vec<u8> {
    let (ours, theirs) = (list(flags, bytes), theirs("spirv-dis", flags, bytes).unwrap());
    for (ours, theirs) in lines(&ours).zip(lines(&theirs)).filter(|(ours, theirs)| ours != theirs) {
        let (ours, theirs) = (String::from_utf8_lossy(ours), String::from_utf8_lossy(theirs));
        assert!(mends(&ours, &theirs), "{name} {flags:?}:\nours   {ours}theirs {theirs}");
    }
    assert_eq!(lines(&ours).count(), lines(&theirs).count(), "{name} {flags:?}");
    ours
}

/// Whether our line has an operand that `spirv-dis` is known to lose.
fn mends(ours: &str, theirs: &str) -> bool {
    let float = ours.split_once("FPMaxErrorDecorationINTEL 2.5\n");
    float.is_some_and(|(before, _)| theirs.starts_with(before))
        || (ours.contains("OpCooperativeMatrixReduceNV") && ours.replace("!0", "") == theirs)
}

/// Both must give the same words, other than the generator, or both must refuse. Gives ours.
pub(crate) fn assert_same_module(name: &str, flags: &[&str], text: &[u8]) -> Option<Vec<u8>> {
    match (assemble(flags, text), theirs("spirv-as", flags, text)) {
        (Ok(ours), Ok(mut theirs)) => {
            theirs[8..12].fill(0);
            let pairs = ours.chunks(4).zip(theirs.chunks(4));
            let difference = pairs.enumerate().find(|(_, (ours, theirs))| ours != theirs);
            assert!(ours == theirs, "{name} {flags:?}: {difference:x?}");
            Some(ours)
        }
        (Err(_), Err(_)) => None,
        (ours, theirs) => {
            panic!("{name} {flags:?}: ours {:?}, theirs {:?}", ours.err(), theirs.err())
        }
    }
}

/// `spirv-as` refuses a second flag in this instruction's required mask.
pub(crate) fn defeats_spirv_as(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    text.lines().any(|line| line.contains("TensorNV %") && line.contains('|'))
}

/// Lists a little-endian module both ways, and assembles those listings.
pub(crate) fn assert_same_text(bytes: &[u8]) {
    for (dis, asm) in [(&[][..], &[][..]), (&["--raw-id"], &[PRESERVE])] {
        let text = assert_same_listing("made", dis, bytes);
        let judged: Vec<_> = lines(&text).filter(|line| !defeats_spirv_as(line)).collect();
        assert!(assert_same_module("made", asm, &judged.concat()).is_some());
    }
    let again = assemble(&[PRESERVE], &list(&["--raw-id"], bytes)).unwrap();
    assert!(again[20..] == bytes[20..]);
}
