//! The wrapper that Android's RenderScript reads.

use opcodec_bitcode::bitstream::Wrapper;

use super::verdicts::Verdicts;
use crate::Module;
use crate::error::{Result, unsupported};

/// Older devices read only the format of 2.7.
const FIRST_API: u32 = 14;
const TRIPLES: [&str; 2] = ["armv7-none-linux-gnueabi", "aarch64-none-linux-gnueabi"];
/// Where the header's tagged fields start.
const FIXED_BYTES: usize = 28;
const COMPILER_TAG: u16 = 0x4001;
const OPTIMIZATION_TAG: u16 = 0x4002;

pub(super) fn check(module: &Module, api: u32, verdicts: &mut Verdicts<'_>) -> Result {
    if api < FIRST_API {
        return Err(unsupported!(
            "Android reads LLVM 3.0 from API {FIRST_API} on, and not in API {api}"
        ));
    }
    let ([narrow, wide], triple) = (TRIPLES, &module.triple);
    if *triple != narrow && *triple != wide {
        return verdicts.record(Err(unsupported!(
            "Android takes only the triples {narrow} and {wide}, and this module has \"{triple}\""
        )));
    }
    Ok(())
}

/// Keeps the compiler's version and the level of optimization from the module's own wrapper. Where
/// it has none, they are what a device assumes then: it finds an old `root` kernel only at version 0.
pub(crate) fn wrapper(module: &Module, api: u32) -> Wrapper {
    let header = module.wrapper.as_ref().map_or(&[][..], Wrapper::header);
    let compiler = field(header, COMPILER_TAG).unwrap_or(0);
    let optimization = field(header, OPTIMIZATION_TAG).unwrap_or(3);
    Wrapper::android(api, compiler, optimization)
}

/// A field is a tag, a length in bytes, and a value that is padded to whole words.
fn field(header: &[u8], wanted: u16) -> Option<u32> {
    let mut rest = header.get(FIXED_BYTES..)?;
    loop {
        let (tag, after_tag) = rest.split_first_chunk()?;
        let (length, value) = after_tag.split_first_chunk()?;
        let length = usize::from(u16::from_le_bytes(*length));
        if u16::from_le_bytes(*tag) == wanted && length == 4 {
            return value.first_chunk().copied().map(u32::from_le_bytes);
        }
        rest = value.get(length.next_multiple_of(4)..)?;
    }
}
