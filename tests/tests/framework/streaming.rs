//! Decoding from `Read` and encoding to `Write`.

use std::collections::VecDeque;
use std::io::{self, Read};

use opcodec::{
    Bits, Bytes, Encoder, Error, Fixed, Instruction, LengthAndOpcode, List, ReadDecoder, Tagged,
    Words16,
};

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Nop,
    Load(#[op(align = 4)] u32),
    Data(#[op(count = u32)] &'a [u8]),
}

/// A source that cannot seek, and gives these results in turn.
struct Pipe(VecDeque<io::Result<Vec<u8>>>);

impl Read for Pipe {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.pop_front().unwrap_or(Ok(Vec::new()))?;
        room[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

#[test]
fn any_size_of_chunk_gives_the_same_instructions() {
    let ops = [Op::Load(7), Op::Nop, Op::Data(b"hello"), Op::Load(8)].repeat(5);
    let code = Op::encode_all(&ops).unwrap();
    for size in 1..20 {
        let pipe = || Pipe(code.chunks(size).map(|chunk| Ok(chunk.to_vec())).collect());
        let mut decoder = ReadDecoder::<Op, _>::new(pipe(), ());
        ops.iter().for_each(|op| assert_eq!(decoder.read().unwrap(), Some(*op)));
        assert_eq!(decoder.read().unwrap(), None);
        assert_eq!(decoder.position(), code.len() as u64);

        let (mut encoder, mut copy) = (Encoder::default(), Vec::new());
        let copied = ReadDecoder::<Op, _>::new(pipe(), ()).try_each(|op| {
            encoder.push(op)?;
            encoder.write_to(&mut copy)
        });
        assert!(copied.is_ok() && copy == code);
    }
}

#[test]
fn input_that_is_not_yet_complete_can_be_tried_again() {
    let (blocked, interrupted) = (io::ErrorKind::WouldBlock, io::ErrorKind::Interrupted);
    let turns = [
        Ok(vec![0, 1, 0]),
        Err(blocked.into()),
        Ok(vec![]),
        Err(interrupted.into()),
        Ok(vec![0, 9, 0, 0, 0, 77]),
    ];
    let mut decoder = ReadDecoder::<Op, _>::new(Pipe(turns.into()), ());
    assert_eq!(decoder.read().unwrap(), Some(Op::Nop));
    assert_eq!(decoder.read().unwrap_err().kind(), blocked);
    assert_eq!(decoder.read().unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    assert_eq!(decoder.read().unwrap(), Some(Op::Load(9)));
    let wrong = decoder.read().unwrap_err();
    assert_eq!(wrong.kind(), io::ErrorKind::InvalidData);
    assert_eq!(wrong.to_string(), "at byte 0x8: unknown opcode 77 (0x4d)");
    assert_eq!(wrong.downcast::<Error>().unwrap().position(), Some(8));
}

#[test]
fn an_end_inside_a_stated_length_is_wrong_and_not_incomplete() {
    #[derive(Debug, Instruction)]
    #[op(format = LengthAndOpcode<Words16, 8>)]
    struct Framed<'a>(#[op(count = u16)] List<'a, u16>);

    assert!(Framed::decode(&[0, 3, 1, 0]).unwrap_err().is_incomplete());
    assert!(!Framed::decode(&[0, 2, 1, 0]).unwrap_err().is_incomplete());
    assert!(!Framed::decode(&[0, 1]).unwrap_err().is_incomplete());
}

#[test]
fn an_instruction_past_the_limit_is_refused() {
    let data = |length: u32| {
        io::Cursor::new([&[2], &length.to_le_bytes()[..]].concat()).chain(io::repeat(0))
    };
    let mut longest = ReadDecoder::<Op, _>::new(data((64 << 20) - 5), ());
    assert!(matches!(longest.read(), Ok(Some(Op::Data(_)))));
    let error = ReadDecoder::<Op, _>::new(data((64 << 20) - 4), ()).read().unwrap_err();
    assert!(error.to_string().contains("longer than the limit of 64 MiB"), "{error}");
}

#[test]
fn a_bit_stream_keeps_its_last_bits_until_the_end() {
    #[derive(Clone, Instruction)]
    #[op(format = Tagged<Bits, Fixed<1>>)]
    struct Put(#[op(with = Fixed<4>)] u8);

    let (mut encoder, mut output) = (Encoder::default(), Vec::new());
    for value in 0..15 {
        encoder.push(&Put(value)).unwrap();
        encoder.write_to(&mut output).unwrap();
    }
    output.extend(encoder.into_bytes());
    assert_eq!(output, Put::encode_all((0..15).map(Put)).unwrap());
}
