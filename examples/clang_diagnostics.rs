//! Puts records of your own on the bitstream container: reads and writes the diagnostics that
//! `clang --serialize-diagnostics` saves.
//!
//! `cargo run --example clang_diagnostics -- examples/data/tally.dia`

use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use opcodec::{Instruction, List, Operand, Str, Value};
use opcodec_bitcode::bitstream::AbbrevOp::{Blob, Fixed, Vbr};
use opcodec_bitcode::bitstream::{Abbrevs, Cursor, Entry, RecordFormat};

const MAGIC: [u8; 4] = *b"DIAG";
/// A diagnostic's block. Those of its notes are nested in it.
const DIAGNOSTIC_BLOCK: u32 = 9;

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[repr(u8)]
enum Level {
    #[op(name = "ignored")]
    Ignored,
    #[op(name = "note")]
    Note,
    #[op(name = "warning")]
    Warning,
    #[op(name = "error")]
    Error,
    #[op(name = "fatal")]
    Fatal,
    #[op(name = "remark")]
    Remark,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
struct Location {
    file: u32,
    line: u32,
    column: u32,
    offset: u32,
}

/// Each `text` is the record's blob. An abbreviation lists how the other operands are packed.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, data = Abbrevs)]
enum Record<'a> {
    #[op(code = 2)]
    #[op(data = Abbrevs(&[&[Fixed(3), Vbr(6), Vbr(8), Vbr(8), Vbr(8), Vbr(6), Vbr(6), Vbr(8), Blob]]))]
    Message {
        level: Level,
        at: Location,
        category: u32,
        flag: u32,
        length: u32,
        #[op(count = u64)]
        text: Str<'a>,
    },
    Range([Location; 2]),
    #[op(data = Abbrevs(&[&[Vbr(6), Vbr(8), Blob]]))]
    Flag {
        id: u32,
        length: u32,
        #[op(count = u64)]
        text: Str<'a>,
    },
    #[op(data = Abbrevs(&[&[Vbr(6), Vbr(8), Blob]]))]
    Category {
        id: u32,
        length: u32,
        #[op(count = u64)]
        text: Str<'a>,
    },
    #[op(data = Abbrevs(&[&[Vbr(6), Vbr(8), Vbr(8), Vbr(8), Blob]]))]
    File {
        id: u32,
        size: u32,
        modified: u32,
        length: u32,
        #[op(count = u64)]
        text: Str<'a>,
    },
    #[op(data = Abbrevs(&[&[Vbr(6), Vbr(8), Vbr(8), Vbr(8), Vbr(6), Vbr(8), Vbr(8), Vbr(8), Vbr(8), Blob]]))]
    FixIt {
        range: [Location; 2],
        length: u32,
        #[op(count = u64)]
        text: Str<'a>,
    },
    #[op(unknown)]
    Unknown(u64, List<'a, u64>),
}

/// Text that a terminal does not act on.
fn printable(text: Str<'_>) -> String {
    String::from_utf8_lossy(text.as_bytes()).replace(char::is_control, " ")
}

/// The diagnostics, one to a line, as the compiler printed them.
fn report(file: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut cursor = Cursor::new(file)?;
    if cursor.magic() != MAGIC {
        return Err("the file holds no diagnostics".into());
    }
    let (mut files, mut flags, mut lines) = (HashMap::new(), HashMap::new(), String::new());
    while let Some(entry) = cursor.next()? {
        let Entry::Record(record) = entry else { continue };
        if record.block_id() != DIAGNOSTIC_BLOCK {
            continue;
        }
        match record.decode(&mut ())? {
            Record::File { id, text, .. } => drop(files.insert(id, printable(text))),
            Record::Flag { id, text, .. } => {
                drop(flags.insert(id, format!(" [-W{}]", printable(text))))
            }
            Record::Message {
                level, at: Location { file, line, column, .. }, flag, text, ..
            } => {
                let (file, flag) = (
                    files.get(&file).map_or("", String::as_str),
                    flags.get(&flag).map_or("", String::as_str),
                );
                lines += &format!(
                    "{file}:{line}:{column}: {}: {}{flag}\n",
                    level.display(),
                    printable(text)
                );
            }
            _ => {}
        }
    }
    Ok(lines)
}

fn main() -> ExitCode {
    let Some(path) = env::args_os().nth(1) else {
        eprintln!("usage: clang_diagnostics FILE.dia");
        return ExitCode::from(2);
    };
    match fs::read(path).map_err(Into::into).and_then(|file| report(&file)) {
        Ok(lines) => print!("{lines}"),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use opcodec_bitcode::bitstream::{Choice, Writer};

    use super::*;

    const SAVED: &[u8] = include_bytes!("data/tally.dia");

    #[test]
    fn the_report_is_what_clang_printed() {
        let report = report(SAVED).unwrap();
        let lines: Vec<_> = report.lines().collect();
        assert_eq!(lines[0], "tally.c:8:9: warning: unused variable 'unused' [-Wunused-variable]");
        assert_eq!(
            lines[3],
            "tally.c:16:15: note: use '==' to turn this assignment into an equality comparison"
        );
        assert_eq!(lines.len(), 4);
    }

    #[test]
    fn the_declared_abbreviations_write_the_same_records_in_less_room() {
        let (mut cursor, mut writer) = (Cursor::new(SAVED).unwrap(), Writer::new(MAGIC));
        writer.enter(DIAGNOSTIC_BLOCK, 4).unwrap();
        writer.declare::<Record>(&()).unwrap();
        while let Some(entry) = cursor.next().unwrap() {
            if let Entry::Record(record) = entry
                && record.block_id() == DIAGNOSTIC_BLOCK
            {
                let record: Record = record.decode(&mut ()).unwrap();
                writer.encode(&record, &mut (), Choice::Shortest).unwrap();
            }
        }
        writer.end().unwrap();
        let written = writer.finish().unwrap();
        assert_eq!(report(&written).unwrap(), report(SAVED).unwrap());
        assert!(written.len() < SAVED.len());
    }

    #[test]
    fn any_bytes_list_and_assemble_back() {
        assert_eq!(opcodec::testing::check::<Record>().missed, [""; 0]);
    }
}
