//! Bitstreams, their typed records and listings, and whole modules.

use opcodec_bitcode::bitstream::Totals;
use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_bitcode::{Error, Reader, Writer};
use opcodec_module::{Module, Target};

use crate::{accepted, required};

/// A file is listed exactly if it is read, and comes back bit for bit from the writer and from
/// its listing.
pub fn binary(file: &[u8]) {
    let (walked, listing) = (accepted(Totals::of(file)), accepted(disassemble(file)));
    assert_eq!(listing.is_some(), read(file).is_ok());
    let Some(listing) = listing else { return };
    assert!(walked.is_some());
    assert!(required(copy(file), &listing) == file, "the copy differs:\n{listing}");
    let assembled = required(assemble(listing.as_bytes()), &listing);
    assert!(assembled == file, "the assembled file differs:\n{listing}");
}

/// What assembles is a file that reads, unless the bytes that it puts after a stream start another.
pub fn text(text: &[u8]) {
    if let Some(file) = accepted(assemble(text)) {
        let text = String::from_utf8_lossy(text);
        if !text.contains("trailing") && !text.contains("wrapper") {
            required(read(&file), &text);
        }
        binary(&file);
    }
}

/// What the writer makes of a checked module is one too. The input is a file or a listing,
/// whose mutations more often leave the records in place.
pub fn module(input: &[u8]) {
    let assembled = input.starts_with(b"bitcode").then(|| assemble(input).ok()).flatten();
    let Some(mut module) = accepted(Module::read(assembled.as_deref().unwrap_or(input))) else {
        return;
    };
    if accepted(module.check()).is_none() {
        return;
    }
    for target in [Target::Llvm22, Target::Llvm18, Target::Llvm14, Target::Llvm7, Target::Llvm3_0] {
        let Some(written) = accepted(module.write(target)) else { continue };
        let checked = Module::read(&written.bytes).and_then(|mut again| again.check());
        if let Err(error) = checked {
            panic!("{target:?}: {error}\nin:\n{}", disassemble(&written.bytes).unwrap_or_default());
        }
    }
}

fn read(file: &[u8]) -> Result<(), Error> {
    let mut reader = Reader::new(file)?;
    while reader.next()?.is_some() {}
    Ok(())
}

fn copy(file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut reader = Reader::new(file)?;
    let mut writer = Writer::editing(&reader);
    while let Some(item) = reader.next()? {
        writer.copy(&item)?;
    }
    writer.finish()
}
