//! The sections of an object that compilers put bitcode in.

use object::{Object, ObjectSection};
use opcodec::{Bytes, Reader};

use super::{Content, Error, Parts, ensure_disjoint, unreadable};

/// Those of `-fembed-bitcode` and rustc, and of `-ffat-lto-objects`.
const SECTIONS: [&str; 2] = [".llvmbc", ".llvm.lto"];
const MACH_O_SEGMENT: &str = "__LLVM";
const MACH_O_SECTION: &str = "__bitcode";
/// What Apple's linker makes of the bitcode of a program's objects.
const MACH_O_BUNDLE: &str = "__bundle";

/// The magic and the version.
const WASM_HEADER_BYTES: u64 = 8;
const WASM_CUSTOM_SECTION: u64 = 0;

pub(super) fn of_object(file: &[u8]) -> Result<Parts<'_>, Error> {
    let (object, mut found) = (object::File::parse(file).map_err(unreadable)?, Vec::new());
    for section in object.sections() {
        let name = section.name_bytes().map_err(unreadable)?;
        let is_llvm = section.segment_name() == Ok(Some(MACH_O_SEGMENT));
        let wanted = if is_llvm { &[MACH_O_SECTION, MACH_O_BUNDLE] } else { &SECTIONS };
        if let Some(&name) = wanted.iter().find(|wanted| wanted.as_bytes() == name) {
            found.push((name, section.data().map_err(unreadable)?));
        }
    }
    parts(found, file)
}

pub(super) fn of_wasm(file: &[u8]) -> Result<Parts<'_>, Error> {
    let (mut reader, mut found) = (Reader::<Bytes>::new(file), Vec::new());
    let cut = |start: u64| move |_| Error(format!("at byte {start:#x}: it ends too early"));
    reader.skip(WASM_HEADER_BYTES).map_err(cut(0))?;
    while !reader.is_empty() {
        let start = reader.position();
        found.extend(wasm_section(&mut reader).map_err(cut(start))?);
    }
    parts(found, file)
}

/// Reads one section, and gives it if it is for bitcode.
fn wasm_section<'a>(
    reader: &mut Reader<'a, Bytes>,
) -> Result<Option<(&'static str, &'a [u8])>, opcodec::Error> {
    let (id, size) = (reader.read(8)?, reader.read_vbr(8)?);
    let mut section = reader.split(size)?;
    if id != WASM_CUSTOM_SECTION {
        return Ok(None);
    }
    let length = section.read_vbr(8)?;
    let name = section.read_bytes(length)?;
    let content = section.read_bytes(section.remaining())?;
    Ok(SECTIONS.into_iter().find(|wanted| wanted.as_bytes() == name).map(|name| (name, content)))
}

/// The sections that hold more than the zeros of `-fembed-bitcode=marker`, named if there are several.
pub(super) fn parts<'a>(mut found: Vec<(&str, &'a [u8])>, file: &[u8]) -> Result<Parts<'a>, Error> {
    ensure_disjoint(found.iter().map(|(_, bytes)| bytes.len()), file)?;
    found.retain(|(_, bytes)| bytes.iter().any(|&byte| byte != 0));
    let has_several = found.len() > 1;
    let part = |(name, bytes): (&str, _)| {
        let content = match name {
            MACH_O_BUNDLE => Content::Damaged(Error(
                "its bitcode is in a xar bundle, which is not supported".into(),
            )),
            _ => Content::Bitcode(bytes),
        };
        (has_several.then(|| name.to_owned()), content)
    };
    Ok(found.into_iter().map(part).collect())
}
