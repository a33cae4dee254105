//! Operands that hold more than their field does, and what LLVM's reader takes them for.
//!
//! LLVM converts most operands to `bool` or `unsigned` without a check, and has a default for the
//! unknown values of some enumerations. Other writers rely on that: Zig's stores 2 in `dso_local`.

use opcodec::{Error, ErrorKind, Instruction};

use crate::reader::Strictness;
use crate::records::{ConstantRecord, FunctionRecord, MetadataRecord, ModuleRecord, TypeRecord};
use crate::{BlockKind, Context};

/// How often one record is decoded at most, which keeps the time linear.
const MOST_ATTEMPTS: usize = 64;

const SEQUENTIALLY_CONSISTENT: u64 = 6;

/// The fields that LLVM checks or uses in all their 64 bits.
const NEVER_CUT: [&str; 8] =
    ["alignment", "comdat", "count", "gc", "incoming", "indices", "section", "version"];

/// Puts the narrowed operands in `words`, and tells whether the record decodes only with those.
pub(crate) fn narrow(
    stored: &[u64],
    words: &mut Vec<u64>,
    cx: &Context,
    strictness: Strictness,
) -> bool {
    let Err(mut cause) = try_decode(stored, cx, strictness) else { return false };
    stored.clone_into(words);
    let (count, mut attempts) = (words.len(), 0..MOST_ATTEMPTS);
    loop {
        let (Some(stored), Some(read)) = (offending(cause), llvm_reads(cause, cx, strictness))
        else {
            return false;
        };
        let is_mask = matches!(cause.kind(), ErrorKind::UnknownBits { .. });
        // The error has the operand's value, but not its index. So flip a bit in each operand with
        // that value, and see whether the error's value changes with it.
        let flip = if stored == 1 << 31 { 1 << 30 } else { 1 << 31 };
        let mut is_culprit = |index: &usize| {
            let word = words[*index];
            let is_candidate = if is_mask { word & stored == stored } else { word == stored };
            if !is_candidate || attempts.next().is_none() {
                return false;
            }
            words[*index] = word ^ flip;
            let probed = try_decode(words, cx, strictness).err();
            words[*index] = word;
            probed.is_some_and(|it| {
                offending(it) == Some(stored ^ flip) && field_name(it) == field_name(cause)
            })
        };
        let Some(index) = (1..count).find(&mut is_culprit) else { return false };
        words[index] = if is_mask { words[index] & !stored } else { read };
        match try_decode(words, cx, strictness) {
            Ok(()) => return true,
            Err(next) => cause = next,
        }
    }
}

fn field_name(error: Error) -> &'static str {
    error.operand().map_or("", |field| field.name)
}

/// The value, or the bits of a mask, that an error is about.
fn offending(error: Error) -> Option<u64> {
    match error.kind() {
        ErrorKind::TooWide { value, .. } | ErrorKind::UnknownValue { value, .. } => Some(value),
        ErrorKind::UnknownBits { bits, .. } => Some(bits),
        _ => None,
    }
}

/// What LLVM reads in place of the offending value, unless it refuses that too.
fn llvm_reads(cause: Error, cx: &Context, strictness: Strictness) -> Option<u64> {
    let field = field_name(cause);
    let is_cut = !NEVER_CUT.contains(&field)
        && !matches!(cx.block(), Some(BlockKind::Types | BlockKind::OldTypes));
    match cause.kind() {
        ErrorKind::TooWide { value, bits: 1 } if field == "dso_local" => {
            Some((value as u32 == 1).into())
        }
        ErrorKind::TooWide { bits: 1, .. } => Some(1),
        ErrorKind::TooWide { value, bits: 32 } if is_cut => Some((value as u32).into()),
        ErrorKind::TooWide { value, bits: 8 } if field == "atom_rank" => Some((value as u8).into()),
        _ if strictness != Strictness::AsLlvm => None,
        ErrorKind::UnknownValue { of, value } => match of {
            "Linkage" | "Visibility" | "DllStorage" | "UnnamedAddr" => Some(0),
            "ThreadLocal" | "ComdatKind" => Some(1),
            "Ordering" => Some(SEQUENTIALLY_CONSISTENT),
            "value for the operand" if is_cut && value >> 32 != 0 => Some((value as u32).into()),
            _ => None,
        },
        ErrorKind::UnknownBits {
            of: "Wrap" | "FastMath" | "GepFlags" | "Sanitizers" | "operator flag",
            ..
        } => Some(0),
        _ => None,
    }
}

/// Decodes a record, and leaves the context as it is.
fn try_decode(words: &[u64], cx: &Context, strictness: Strictness) -> Result<(), Error> {
    let reader = strictness.reader(words);
    match cx.block() {
        Some(BlockKind::Module) => ModuleRecord::peek(&reader, cx).map(drop),
        Some(BlockKind::Types | BlockKind::OldTypes) => TypeRecord::peek(&reader, cx).map(drop),
        Some(BlockKind::Constants) => ConstantRecord::peek(&reader, cx).map(drop),
        Some(BlockKind::Function) => FunctionRecord::peek(&reader, cx).map(drop),
        Some(BlockKind::Metadata) => MetadataRecord::peek(&reader, cx).map(drop),
        _ => Err(crate::error::invalid("the records of this block are not narrowed")),
    }
}
