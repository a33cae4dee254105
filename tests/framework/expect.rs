//! Assertions that look at both directions at once.

use std::fmt::Debug;

use opcodec::{Encoder, ErrorKind, Instruction, Reader};

/// Each instruction is exactly its bytes, in the default context.
macro_rules! assert_bytes {
    ($($op:expr => $bytes:expr),+ $(,)?) => {
        $($crate::expect::bytes_in(Default::default(), $op, &$bytes);)+
    };
}

#[track_caller]
pub(crate) fn bytes_in<'a, I>(mut cx: I::Context, op: I, bytes: &'a [u8])
where
    I: Instruction<'a> + Debug + PartialEq,
{
    assert_eq!(op.encode_into(&mut [0xaa; 64], &cx), Ok(bytes), "{op:?}");
    let size = op.encoded_size(&cx).unwrap();
    let mut reader = Reader::new(bytes).split(size).unwrap();
    assert_eq!(I::decode_from(&mut reader, &mut cx), Ok(op));
    assert!(reader.is_empty(), "decoding took less than the size");
}

/// The program is exactly these bytes, with the context carried along.
#[track_caller]
pub(crate) fn program<'a, I>(ops: &[I], bytes: &'a [u8])
where
    I: Instruction<'a, Context: Default> + Debug + PartialEq,
{
    assert_eq!(I::encode_all(ops).unwrap(), bytes);
    assert_eq!(I::decode_all(bytes).collect::<Result<Vec<_>, _>>().unwrap(), ops);
}

#[track_caller]
pub(crate) fn refusal<'a, I: Instruction<'a, Context: Default>>(op: I) -> ErrorKind {
    let mut encoder = Encoder::default();
    let error = encoder.push(&op).unwrap_err();
    assert_eq!(encoder.into_bytes(), b"");
    error.kind()
}

#[track_caller]
pub(crate) fn fault<'a, I: Instruction<'a, Context: Default> + Debug>(
    bytes: &'a [u8],
) -> ErrorKind {
    I::decode(bytes).unwrap_err().kind()
}

pub(crate) const fn invalid(reason: &'static str) -> ErrorKind {
    ErrorKind::Invalid { reason }
}
