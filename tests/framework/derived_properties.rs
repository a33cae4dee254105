//! What holds for any instruction, on a set with most kinds of operand and in several formats.

use fastrand::Rng;
use opcodec::{
    BigEndian, Bits, Bytes, Decoder, Encoder, Fixed, Instruction, LengthAndOpcode, List, Operand,
    Owned, Reader, SignedVbr, Sleb, Str, Tagged, Vbr, Words16, Words32,
};

#[derive(Debug, Clone, PartialEq, Operand)]
#[op(tag = Fixed<3>)]
enum Mode {
    Plain,
    Scaled(#[op(with = Fixed<6>)] i8),
    #[op(unknown)]
    Other(u8),
}

#[derive(Debug, Clone, PartialEq, Operand)]
#[op(mask = Fixed<4>)]
struct Flags(bool, Option<Mode>, #[op(unknown)] u8);

fn mode(rng: &mut Rng) -> Mode {
    match rng.u8(..3) {
        0 => Mode::Plain,
        1 => Mode::Scaled(rng.i8(-36..36)),
        _ => Mode::Other(rng.u8(1..9)),
    }
}

fn number(rng: &mut Rng) -> i64 {
    rng.i64(..) >> rng.u32(..64)
}

macro_rules! for_formats {
    ($($name:ident: $format:ty,)*) => {$(
        mod $name {
            use super::*;

            #[derive(Debug, Clone, PartialEq, Instruction)]
            #[op(format = $format)]
            enum Op<'a> {
                Numbers(i16, #[op(with = Sleb)] i64, #[op(with = SignedVbr<5>)] i64),
                Get(#[op(fold = 0..3, escape, with = Vbr<3>)] u8),
                Modes(#[op(count = Fixed<2>)] List<'a, Mode>, Flags),
                Text(Str<'a>, bool, #[op(when = _1, count = u8)] Option<&'a [u8]>),
            }

            /// Some of these cannot be encoded.
            fn random<'a>(rng: &mut Rng, modes: &'a [Mode]) -> Op<'a> {
                let text = &b"operands\0"[..rng.usize(..10)];
                match rng.u8(..4) {
                    0 => Op::Numbers(rng.i16(..), number(rng), number(rng)),
                    1 => Op::Get(number(rng) as u8),
                    2 => Op::Modes(
                        List::new(&modes[..rng.usize(..5)]),
                        Flags(rng.bool(), rng.bool().then(|| mode(rng)), rng.u8(..5) * 4),
                    ),
                    _ => Op::Text(Str::new(text), rng.bool(), rng.bool().then_some(text)),
                }
            }

            #[test]
            fn what_is_accepted_comes_back_and_what_is_refused_leaves_no_trace() {
                let (rng, mut refused) = (&mut Rng::with_seed(2), 0);
                for _ in 0..200 {
                    let modes = [(); 4].map(|()| mode(rng));
                    let (mut encoder, mut accepted) = (Encoder::default(), Vec::new());
                    for op in (0..8).map(|_| random(rng, &modes)) {
                        let (before, size) = (encoder.buffer().clone(), op.encoded_size(&()));
                        assert_eq!(Owned::new(&op).get(), op);
                        if encoder.push(&op).is_err() {
                            assert_eq!(encoder.buffer().as_bytes(), before.as_bytes());
                            assert!(size.is_err());
                            refused += 1;
                            continue;
                        }
                        // In a bit stream, the padding before text depends on where it starts.
                        if before.position() % 8 == 0 || !matches!(op, Op::Text(..)) {
                            assert_eq!(size, Ok(encoder.buffer().position() - before.position()));
                        }
                        accepted.push(op);
                    }
                    let mut whole = encoder.buffer().reader();
                    let decoded: Result<Vec<Op>, _> = Decoder::new(whole, ()).collect();
                    assert_eq!(decoded.unwrap(), accepted);

                    let cut = whole.split(rng.u64(..=whole.remaining())).unwrap();
                    let front: Vec<Op> = Decoder::new(cut, ()).map_while(Result::ok).collect();
                    assert!(accepted.starts_with(&front));
                }
                assert!((100..800).contains(&refused), "{refused} of 1600 were refused");
            }

            #[test]
            fn the_ready_made_property_test_passes() {
                assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
            }

            #[test]
            fn damaged_input_is_an_error_or_a_value_that_round_trips() {
                let (rng, mut survivors) = (&mut Rng::with_seed(3), 0);
                for _ in 0..5000 {
                    let modes = [(); 4].map(|()| mode(rng));
                    let mut bytes = Op::encode_all([random(rng, &modes)]).unwrap_or(vec![0; 24]);
                    for _ in 0..1 << rng.u8(..6) {
                        let index = rng.usize(..bytes.len());
                        bytes[index] ^= 1 << rng.u8(..8);
                    }
                    for op in Decoder::<Op>::new(Reader::new(&bytes), ()).flatten() {
                        assert_eq!(Op::decode(&Op::encode_all([&op]).unwrap()).unwrap(), op);
                        survivors += 1;
                    }
                }
                assert!(survivors > 100, "only {survivors} were decoded");
            }
        }
    )*};
}

for_formats! {
    bits: Tagged<Bits, Fixed<3>>,
    bytes: Bytes,
    big_words: Words16<BigEndian>,
    with_lengths: LengthAndOpcode<Words32, 16>,
}
