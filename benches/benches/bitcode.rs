//! Reading, writing and listing bitcode, beside LLVM 22 and the llvm-bitcode crate. The contenders
//! take turns, and each keeps its best time.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use llvm_bitcode::bitcode::{Payload, Signature};
use llvm_bitcode::read::{BlockItem, BlockIter};
use opcodec_benches::{print_ratios, record};
use opcodec_bitcode::bitstream::{Abbrev, Choice, Cursor, Entry, Totals, Writer};
use opcodec_bitcode::text::Listing;
use opcodec_bitcode::{MAGIC, Reader};
use opcodec_tests::{corpus, tools};

const TURNS: usize = 5;
const ROUNDS: usize = 5;

/// A decoded stream, as the baseline keeps one for its writer.
#[derive(Default)]
struct Tape {
    steps: Vec<Step>,
    operands: Vec<u64>,
    blobs: Vec<Vec<u8>>,
}

enum Step {
    Enter { id: u32, width: u32 },
    End,
    Define(Box<Abbrev>),
    Record { abbrev: u32, code: u64, operands: Range<usize>, blob: Option<u32> },
}

impl Tape {
    fn of(file: &[u8]) -> Self {
        let (mut tape, mut cursor) = (Self::default(), Cursor::new(file).unwrap());
        while let Some(entry) = cursor.next().unwrap() {
            tape.steps.push(match entry {
                Entry::Enter(block) => Step::Enter { id: block.id, width: block.abbrev_width },
                Entry::End(_) => Step::End,
                Entry::Define(definition) => Step::Define(definition.abbrev.clone().into()),
                Entry::Record(record) => {
                    let (start, blob) =
                        (tape.operands.len(), record.blob().map(|_| tape.blobs.len() as u32));
                    tape.operands.extend(record.operands());
                    tape.blobs.extend(record.blob().map(<[u8]>::to_vec));
                    let operands = start..tape.operands.len();
                    Step::Record { abbrev: record.abbrev_id(), code: record.code(), operands, blob }
                }
            });
        }
        tape
    }

    #[inline(never)]
    fn write(&self, capacity: usize) -> Vec<u8> {
        let mut writer = Writer::with_capacity(MAGIC, capacity);
        for step in &self.steps {
            match step {
                Step::Enter { id, width } => writer.enter(*id, *width),
                Step::End => writer.end(),
                Step::Define(abbrev) => writer.define(abbrev).map(drop),
                Step::Record { abbrev, code, operands, blob } => {
                    let blob = blob.map(|index| &self.blobs[index as usize][..]);
                    writer
                        .write(
                            *code,
                            &self.operands[operands.clone()],
                            blob,
                            Choice::Exactly(*abbrev),
                        )
                        .map(drop)
                }
            }
            .unwrap();
        }
        writer.finish().unwrap()
    }
}

#[inline(never)]
fn decode_typed(file: &[u8]) {
    let mut reader = Reader::new(file).unwrap();
    while let Some(item) = reader.next().unwrap() {
        black_box(&item.record);
    }
}

#[inline(never)]
fn convert(file: &[u8]) -> Vec<u8> {
    let mut reader = Reader::new(file).unwrap();
    let mut writer = opcodec_bitcode::Writer::editing(&reader);
    while let Some(item) = reader.next().unwrap() {
        writer.copy(&item).unwrap();
    }
    writer.finish().unwrap()
}

/// Reads the file too, as `llvm-bcanalyzer` must.
#[inline(never)]
fn list(path: &Path) {
    let (file, mut null) = (corpus::read(path), std::fs::File::create("/dev/null").unwrap());
    let mut listing = Listing::new(&file).unwrap();
    while let Some(part) = listing.next_part().unwrap() {
        std::io::Write::write_all(&mut null, part.as_bytes()).unwrap();
    }
}

fn walk_with_crate(mut block: BlockIter<'_, '_>, mix: &mut impl FnMut(u64)) {
    while let Some(item) = block.try_next().unwrap() {
        match item {
            BlockItem::Block(inner) => walk_with_crate(inner, mix),
            BlockItem::Record(mut record) => {
                mix(record.id);
                while let Some(operand) = record.try_next().unwrap() {
                    mix(operand);
                }
                match record.payload().unwrap() {
                    Some(Payload::Array(elements)) => elements.into_iter().for_each(&mut *mix),
                    Some(Payload::Char6String(text)) => text.bytes().for_each(|it| mix(it.into())),
                    Some(Payload::Blob(blob)) => mix(blob.len() as u64),
                    None => {}
                }
            }
        }
    }
}

fn checksum_by_crate(file: &[u8]) -> u64 {
    let (mut reader, mut sum) = (llvm_bitcode::BitStreamReader::new(), Totals::default().checksum);
    let stream = reader.iter_bitcode(Signature::parse(file).unwrap().1);
    walk_with_crate(stream, &mut |word| sum = (sum ^ word).wrapping_mul(0x100_0000_01b3));
    sum
}

fn best_of<T>(rounds: usize, mut pass: impl FnMut() -> T) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        black_box(pass());
        start.elapsed().as_secs_f64()
    };
    (0..rounds).map(timed).fold(f64::INFINITY, f64::min)
}

/// The seconds of `BitstreamCursor` and of `BitstreamWriter`.
fn by_llvm(path: &Path, checksum: u64) -> [f64; 2] {
    let mut baseline = Command::new(corpus::path_from_env("OPCODEC_LLVM_WALK"));
    let report = tools::text(baseline.args(["--bench", &ROUNDS.to_string()]).arg(path));
    let words: Vec<_> = report.split_whitespace().rev().collect();
    assert_eq!(words[3], format!("{checksum:016x}"));
    [words[2], words[1]].map(|seconds| seconds.parse().unwrap())
}

fn dump_with_llvm(path: &Path) {
    let mut analyzer = Command::new("llvm-bcanalyzer-22");
    assert!(analyzer.arg("-dump").arg(path).stdout(Stdio::null()).status().unwrap().success());
}

fn main() {
    for path in corpus::large_bitcode() {
        let file = &corpus::read(&path);
        let (tape, checksum) = (Tape::of(file), Totals::of(file).unwrap().checksum);
        assert!(tape.write(0) == *file && convert(file) == *file);
        assert_eq!(checksum_by_crate(file), checksum);
        let mut best = BTreeMap::new();
        for _ in 0..TURNS {
            let [cursor, writer] = by_llvm(&path, checksum);
            let turn = [
                ("untyped walk", "opcodec", best_of(ROUNDS, || Totals::of(file))),
                ("untyped walk", "BitstreamCursor", cursor),
                ("untyped walk", "llvm-bitcode", best_of(ROUNDS, || checksum_by_crate(file))),
                ("typed decode", "opcodec", best_of(ROUNDS, || decode_typed(file))),
                ("typed decode", "BitstreamCursor, untyped", cursor),
                ("writing", "opcodec", best_of(ROUNDS, || tape.write(file.len()))),
                ("writing", "BitstreamWriter", writer),
                ("writing", "opcodec, typed decode and encode", best_of(1, || convert(file))),
                ("to text", "opcodec", best_of(1, || list(&path))),
                ("to text", "llvm-bcanalyzer -dump", best_of(1, || dump_with_llvm(&path))),
            ];
            for (race, contender, seconds) in turn {
                let best = best.entry((race, contender)).or_insert(seconds);
                *best = seconds.min(*best);
            }
        }
        for ((race, contender), seconds) in best {
            record(&format!("{race}: {}", path.file_name().unwrap().display()), contender, seconds);
        }
    }
    print_ratios();
}
