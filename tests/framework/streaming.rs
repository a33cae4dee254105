//! Decoding from `Read` and encoding to `Write`.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, Read};

use opcodec::{
    Bits, Bytes, Codec, Encoder, Error, Fixed, Instruction, LengthAndOpcode, List, Operand,
    ReadDecoder, Reader, Tagged, Uleb, Words16, Writer,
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

thread_local!(static DECODED: Cell<usize> = const { Cell::new(0) });

/// LEB128 that counts its calls.
struct Counting;

impl Codec<'_, u32, Bytes> for Counting {
    fn decode(reader: &mut Reader<Bytes>, cx: &()) -> Result<u32, Error> {
        DECODED.set(DECODED.get() + 1);
        Uleb::decode(reader, cx)
    }

    fn encode(value: &u32, writer: &mut Writer<Bytes>, cx: &()) -> Result<(), Error> {
        Uleb::encode(value, writer, cx)
    }
}

#[derive(Debug, Clone, PartialEq, Operand)]
#[op(stream = Bytes)]
struct Row(String, #[op(count = u32, with = Counting)] Vec<u32>);

#[derive(Debug, Clone, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Long<'a> {
    View(#[op(count = u32, with = Counting)] List<'a, u32>),
    Rows(Row, #[op(count = u16)] Vec<Row>, &'a str),
}

/// Gives `size` bytes a read, would block before each, and must not be read past its end.
struct Trickle<'a> {
    rest: &'a [u8],
    size: usize,
    is_ready: bool,
}

impl Read for Trickle<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        assert!(!self.rest.is_empty(), "a whole instruction was held back");
        self.is_ready = !self.is_ready;
        if !self.is_ready {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let size = self.size.min(room.len());
        self.rest.read(&mut room[..size])
    }
}

#[test]
fn a_long_instruction_takes_linear_work_however_it_is_cut() {
    let numbers = vec![u32::MAX; 3000];
    let row = |length: usize| Row("é".repeat(length), numbers[..length].to_vec());
    let rows = vec![row(0), row(500), row(2), row(497), row(1)];
    for op in [Long::View(List::new(&numbers)), Long::Rows(row(2000), rows, &"x".repeat(900))] {
        let code = Long::encode_all([&op, &op]).unwrap();
        for size in [1, 7, 256] {
            let source = Trickle { rest: &code, size, is_ready: false };
            let mut decoder = ReadDecoder::<Long, _>::new(source, ());
            DECODED.set(0);
            let mut found = 0;
            while found < 2 {
                match decoder.read() {
                    Ok(read) => found += usize::from(read.as_ref() == Some(&op)),
                    Err(error) => assert_eq!(error.kind(), io::ErrorKind::WouldBlock),
                }
            }
            // Each number is probed, decoded and compared, and each attempt can stop in one.
            assert!(
                DECODED.get() <= 8 * numbers.len() + 4 * code.len() / size,
                "{}",
                DECODED.get()
            );
        }
    }
}

#[test]
fn an_expression_sees_a_whole_vector_though_it_came_in_pieces() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    struct Pairs {
        #[op(count = u8)]
        keys: Vec<u16>,
        #[op(len = keys.len())]
        values: Vec<String>,
    }

    let pairs = Pairs { keys: vec![1, 2, 3], values: ["a", "bc", ""].map(Into::into).into() };
    let code = Pairs::encode_all([&pairs]).unwrap();
    let pipe = Pipe(code.iter().map(|&byte| Ok(vec![byte])).collect());
    assert_eq!(ReadDecoder::<Pairs, _>::new(pipe, ()).read().unwrap(), Some(pairs));
}
