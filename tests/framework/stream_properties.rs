//! Readers and writers against a model that handles one bit at a time.

use fastrand::Rng;
use opcodec::{
    BigEndian, Bits, Buffer, Bytes, Error, Reader, Stream, Words16, Words32, Words64, Writer,
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Fixed(u64, u32),
    Signed(i64, u32),
    Vbr(u64, u32),
    SignedVbr(i64, u32),
    Sleb(i64),
    Align(u64),
}

impl Step {
    fn random(rng: &mut Rng) -> Self {
        let (bits, chunk) = (rng.u32(1..=64), rng.u32(2..=64));
        let raw = [rng.u64(..), rng.u64(..), u64::MAX, 1 << 63, 0][rng.usize(..5)];
        let (unsigned, signed) = (raw >> (64 - bits), raw.cast_signed() >> (64 - bits));
        match rng.u8(..6) {
            0 => Self::Fixed(unsigned, bits),
            1 => Self::Signed(signed, bits),
            2 => Self::Vbr(unsigned, chunk),
            3 => Self::SignedVbr(signed, chunk),
            4 => Self::Sleb(signed),
            _ => Self::Align(rng.u64(1..40)),
        }
    }

    fn write<S: Stream>(self, writer: &mut Writer<'_, S>) -> Result<(), Error> {
        match self {
            Self::Fixed(value, bits) => writer.write(value, bits)?,
            Self::Signed(value, bits) => writer.write_signed(value, bits)?,
            Self::Vbr(value, chunk) => writer.write_vbr(value, chunk)?,
            Self::SignedVbr(value, chunk) => writer.write_signed_vbr(value, chunk)?,
            Self::Sleb(value) => writer.write_sleb(value)?,
            Self::Align(units) => writer.align(units),
        }
        Ok(())
    }

    /// The same kind of step, with the value that the reader has.
    fn read<S: Stream>(self, reader: &mut Reader<'_, S>) -> Result<Self, Error> {
        Ok(match self {
            Self::Fixed(_, bits) => Self::Fixed(reader.read(bits)?, bits),
            Self::Signed(_, bits) => Self::Signed(reader.read_signed(bits)?, bits),
            Self::Vbr(_, chunk) => Self::Vbr(reader.read_vbr(chunk)?, chunk),
            Self::SignedVbr(_, chunk) => Self::SignedVbr(reader.read_signed_vbr(chunk)?, chunk),
            Self::Sleb(_) => Self::Sleb(reader.read_sleb()?),
            Self::Align(units) => reader.align(units).map(|()| self)?,
        })
    }
}

#[derive(Default)]
struct Model(Vec<bool>);

impl Model {
    fn number<S: Stream>(&mut self, value: i128, bits: u32) {
        let width = bits.next_multiple_of(S::UNIT_BITS);
        for index in 0..width {
            let bit = if S::BIG_ENDIAN { width - 8 - index / 8 * 8 + index % 8 } else { index };
            self.0.push(value >> bit & 1 == 1);
        }
    }

    /// Chunks of `value`, lowest first, until `is_last` accepts what remains.
    fn chunks<S: Stream>(&mut self, mut value: i128, bits: u32, is_last: impl Fn(i128) -> bool) {
        let base = 1 << (bits - 1);
        while !is_last(value) {
            self.number::<S>(base + value.rem_euclid(base), bits);
            value = value.div_euclid(base);
        }
        self.number::<S>(value.rem_euclid(base), bits);
    }

    fn write<S: Stream>(&mut self, step: Step) {
        match step {
            Step::Fixed(value, bits) => self.number::<S>(value.into(), bits),
            Step::Signed(value, bits) => self.number::<S>(value.into(), bits),
            Step::Vbr(value, bits) => {
                self.chunks::<S>(value.into(), bits, |rest| rest < 1 << (bits - 1));
            }
            Step::SignedVbr(value, bits) => {
                let folded = value.unsigned_abs().wrapping_mul(2) + u64::from(value < 0);
                self.write::<S>(Step::Vbr(folded, bits));
            }
            Step::Sleb(value) => {
                self.chunks::<S>(value.into(), 8, |rest| (-64..64).contains(&rest))
            }
            Step::Align(units) => {
                let bits = units as usize * S::UNIT_BITS as usize;
                self.0.resize(self.0.len().next_multiple_of(bits), false);
            }
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let byte =
            |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        self.0.chunks(8).map(byte).collect()
    }
}

fn agrees_with_the_model<S: Stream>(rng: &mut Rng) {
    let steps: Vec<_> = (0..rng.usize(1..12)).map(|_| Step::random(rng)).collect();
    let (mut model, mut buffer) = (Model::default(), Buffer::<S>::new());
    for &step in &steps {
        let spoiled = buffer.append(|writer| step.write(writer).and(writer.write(2, 1)));
        assert!(spoiled.is_err());
        assert_eq!(buffer.as_bytes(), model.bytes(), "{steps:?}");
        buffer.append(|writer| step.write(writer)).unwrap();
        model.write::<S>(step);
    }
    let bytes = model.bytes();
    assert_eq!(buffer.as_bytes(), bytes, "{steps:?}");
    assert_eq!(buffer.position() * u64::from(S::UNIT_BITS), model.0.len() as u64);

    let mut dirty = vec![0xff; bytes.len()];
    let mut writer = Writer::<S>::new(&mut dirty);
    steps.iter().for_each(|step| step.write(&mut writer).unwrap());
    assert_eq!(writer.finish().unwrap(), bytes, "{steps:?}");

    let read = |mut reader: Reader<S>| -> Result<Vec<_>, _> {
        steps.iter().map(|step| step.read(&mut reader)).collect()
    };
    assert_eq!(read(buffer.reader()).unwrap(), steps);
    if !bytes.is_empty() {
        assert!(read(Reader::new(&bytes[..rng.usize(..bytes.len())])).is_err(), "{steps:?}");
    }
}

fn a_patch_changes_only_its_own_bits<S: Stream>(rng: &mut Rng) {
    let (before, after, bits) = (Step::random(rng), Step::random(rng), rng.u32(1..=64));
    let [old, new] = [(); 2].map(|()| rng.u64(..) >> (64 - bits));
    let mut buffer = Buffer::<S>::new();
    let write = |writer: &mut Writer<'_, S>| {
        before.write(writer)?;
        let position = writer.position();
        writer.write(old, bits)?;
        after.write(writer)?;
        writer.patch(position, new, bits)
    };
    buffer.append(write).unwrap();
    let mut model = Model::default();
    [before, Step::Fixed(new, bits), after].into_iter().for_each(|step| model.write::<S>(step));
    assert_eq!(buffer.as_bytes(), model.bytes());
}

fn noise_reads_as_values_that_can_be_written<S: Stream>(rng: &mut Rng) {
    let noise: Vec<_> = (0..rng.usize(..40)).map(|_| rng.u8(..) | rng.u8(..)).collect();
    let mut reader = Reader::<S>::new(&noise);
    while let Ok(step) = Step::random(rng).read(&mut reader) {
        assert!(reader.position() * u64::from(S::UNIT_BITS) <= noise.len() as u64 * 8);
        step.write(&mut Writer::<S>::new(&mut [])).unwrap();
    }
}

macro_rules! for_streams {
    ($($name:ident: $stream:ty,)*) => {$(
        #[test]
        fn $name() {
            let rng = &mut Rng::with_seed(1);
            for _ in 0..300 {
                agrees_with_the_model::<$stream>(rng);
                a_patch_changes_only_its_own_bits::<$stream>(rng);
                noise_reads_as_values_that_can_be_written::<$stream>(rng);
            }
        }
    )*};
}

for_streams! {
    bits: Bits,
    bytes: Bytes,
    big_bytes: Bytes<BigEndian>,
    words16: Words16,
    big_words16: Words16<BigEndian>,
    words32: Words32,
    big_words32: Words32<BigEndian>,
    words64: Words64,
}
