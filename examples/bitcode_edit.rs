//! Gives a bitcode file of any age another triple, and renames one of its symbols.
//!
//! `cargo run --example bitcode_edit -- examples/data/tally.bc out.bc x86_64-linux-musl tally count`

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use opcodec_bitcode::records::{ModuleRecord, Record, ValueNameRecord};
use opcodec_bitcode::{BlockKind, Reader, Writer};

fn edit(file: &[u8], triple: &str, old: &str, new: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut reader = Reader::new(file)?;
    let mut writer = Writer::editing(&reader);
    let (mut strings, mut is_renamed) = (reader.string_table()?, false);
    while let Some(item) = reader.next()? {
        let ends_table =
            item.context.block() == Some(BlockKind::StringTable) && item.record.is_some();
        match item.record {
            Some(Record::Module(mut record)) => {
                if let ModuleRecord::Triple { text } = &mut record {
                    *text = triple.into();
                }
                // From LLVM 5 on, a global points to its name in the string table.
                if let Some(name) =
                    record.name_mut().filter(|it| it.get(strings) == Some(old.as_bytes()))
                {
                    (*name, is_renamed) = (writer.add_string(strings, new.as_bytes())?, true);
                }
                writer.replace(&item, record)?;
            }
            // Before that, the module's symbol table has the names.
            Some(Record::ValueName(mut record)) if item.context.function().is_none() => {
                if let ValueNameRecord::Value { name, .. } | ValueNameRecord::Function { name, .. } =
                    &mut record
                    && *name == old
                {
                    (*name, is_renamed) = (new.into(), true);
                }
                writer.replace(&item, record)?;
            }
            _ => writer.copy(&item)?,
        }
        if ends_table {
            strings = reader.string_table()?;
        }
    }
    if !is_renamed {
        return Err(format!("there is no symbol {old:?}").into());
    }
    // This patches the lengths, the offsets, the metadata index and the hash.
    Ok(writer.finish()?)
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [input, output, triple, old, new] = &arguments[..] else {
        eprintln!("usage: bitcode_edit IN.bc OUT.bc TRIPLE OLD_NAME NEW_NAME");
        return ExitCode::from(2);
    };
    let run =
        || Ok::<_, Box<dyn Error>>(fs::write(output, edit(&fs::read(input)?, triple, old, new)?)?);
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

#[test]
fn the_triple_and_the_name_change() {
    let edited = edit(include_bytes!("data/tally.bc"), "wasm32", "tally", "count").unwrap();
    let mut reader = Reader::new(&edited).unwrap();
    let (strings, mut found) = (reader.string_table().unwrap(), Vec::new());
    while let Some(item) = reader.next().unwrap() {
        match item.record {
            Some(Record::Module(ModuleRecord::Triple { text })) => found.push(text.to_vec()),
            Some(Record::Module(record)) => {
                found.extend(record.name().map(|it| it.get(strings).unwrap().to_vec()))
            }
            _ => {}
        }
    }
    assert_eq!(found.join(&b' '), b"wasm32 quorum margin count");
    assert!(edit(&edited, "wasm32", "tally", "count").is_err());
}
