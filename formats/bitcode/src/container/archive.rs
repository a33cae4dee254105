//! Files that hold whole files: archives, and Apple's universal files.

use std::borrow::Cow;
use std::path::Path;

use object::FileKind;
use object::macho::{FatArch32, FatArch64};
use object::read::archive::{ArchiveFile, ArchiveMember};
use object::read::macho::{FatArch, MachOFatFile};

use super::{Content, Error, Kind, Parts, ensure_disjoint, unreadable};

/// Members can share a long name, so only this bounds the text that they make.
const MOST_NAME_BYTES: usize = 4096;

pub(super) fn members(file: &[u8]) -> Result<Parts<'_>, Error> {
    let (archive, mut parts) = (ArchiveFile::parse(file).map_err(unreadable)?, Parts::new());
    for member in archive.members() {
        match member.map_err(unreadable).and_then(|member| part(&member, file)) {
            Ok((name, content)) => parts.push((Some(name), content)),
            Err(cause) => {
                let count = parts.len();
                let message =
                    format!("the members after the first {count} cannot be found: {cause}");
                parts.push((None, Content::Damaged(Error(message))));
                return Ok(parts);
            }
        }
    }
    if !matches!(parts.last(), Some((_, Content::Damaged(_)))) && lacks_members(&archive, file) {
        let message =
            format!("at byte {:#x}: the archive ends before all that its index lists", file.len());
        parts.push((None, Content::Damaged(Error(message))));
    }
    Ok(parts)
}

fn part<'a>(member: &ArchiveMember<'a>, file: &'a [u8]) -> Result<(String, Content<'a>), Error> {
    let name = member.name();
    if name.len() > MOST_NAME_BYTES {
        return Err(Error(format!("a name is over the limit of {MOST_NAME_BYTES} bytes")));
    }
    let content = match member.data(file) {
        _ if member.is_thin() => Content::Thin(name),
        Ok(bytes) => content(name, bytes),
        Err(_) => {
            let (start, size) = member.file_range();
            let message =
                format!("at byte {start:#x}: the archive ends inside this member of {size} bytes");
            Content::Damaged(Error(message))
        }
    };
    Ok((String::from_utf8_lossy(name).into_owned(), content))
}

/// A member that is named as bitcode and has no magic is damaged, rather than of another format.
pub(super) fn content<'a>(name: &[u8], bytes: &'a [u8]) -> Content<'a> {
    let is_bitcode = name.ends_with(b".bc") && Kind::of(bytes).is_none();
    if is_bitcode { Content::Bitcode(bytes) } else { Content::File(bytes) }
}

/// Only the index shows that an archive is cut between two members.
fn lacks_members(archive: &ArchiveFile<'_>, file: &[u8]) -> bool {
    let symbols = archive.symbols().ok().flatten().into_iter().flatten();
    symbols.map_while(Result::ok).any(|symbol| symbol.offset().0 >= file.len() as u64)
}

#[cfg(unix)]
pub(super) fn path(bytes: &[u8]) -> Cow<'_, Path> {
    Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)).into()
}

#[cfg(not(unix))]
pub(super) fn path(bytes: &[u8]) -> Cow<'_, Path> {
    Cow::Owned(String::from_utf8_lossy(bytes).into_owned().into())
}

pub(super) fn architectures(file: &[u8]) -> Result<Parts<'_>, Error> {
    match FileKind::parse(file).map_err(unreadable)? {
        FileKind::MachOFat64 => slices::<FatArch64>(file),
        _ => slices::<FatArch32>(file),
    }
}

fn slices<Arch: FatArch>(file: &[u8]) -> Result<Parts<'_>, Error> {
    let arches = MachOFatFile::<Arch>::parse(file).map_err(unreadable)?.arches();
    ensure_disjoint(arches.iter().flat_map(|arch| arch.data(file)).map(<[u8]>::len), file)?;
    let part = |arch: &Arch| {
        let content =
            arch.data(file).map_err(unreadable).map_or_else(Content::Damaged, Content::File);
        (Some(architecture(arch.cputype().0, arch.cpusubtype().0)), content)
    };
    Ok(arches.iter().map(part).collect())
}

/// The name that `lipo` has for a processor.
fn architecture(cpu: u32, subtype: u32) -> String {
    // The high byte of a subtype holds capabilities.
    let name = match (cpu, subtype & 0x00ff_ffff) {
        (7, _) => "i386",
        (0x0100_0007, 8) => "x86_64h",
        (0x0100_0007, _) => "x86_64",
        (12, 6) => "armv6",
        (12, 9) => "armv7",
        (12, 11) => "armv7s",
        (12, 12) => "armv7k",
        (0x0100_000c, 2) => "arm64e",
        (0x0100_000c, _) => "arm64",
        (0x0200_000c, _) => "arm64_32",
        (18, _) => "ppc",
        (0x0100_0012, _) => "ppc64",
        (_, subtype) => return format!("cpu{cpu}.{subtype}"),
    };
    name.to_owned()
}
