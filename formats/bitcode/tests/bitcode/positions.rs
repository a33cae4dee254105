//! Checks what a writer must patch, from untyped records and with none of the writer's code.

use opcodec_bitcode::bitstream::{Cursor, Entry};

/// How many of each sort of field were found right, or the first that is wrong.
pub(crate) type Verdict = Result<Counts, String>;

#[derive(Debug, Default, PartialEq, Clone, Copy)]
pub(crate) struct Counts {
    pub(crate) table_offsets: usize,
    pub(crate) function_offsets: usize,
    pub(crate) indexes: usize,
    pub(crate) hashes: usize,
}

#[derive(Default)]
struct Module {
    /// The word that offsets count from, and the byte after the length word.
    origin: u64,
    body: usize,
    version: u64,
    table_offset: Option<u64>,
    globals: u64,
    with_bodies: Vec<u64>,
    bodies: Vec<u64>,
    function_offsets: Vec<(u64, u64)>,
    names: Vec<(u64, u64)>,
    /// The stated hash, and the byte that the hashed part ends at.
    hash: Option<(Vec<u64>, usize)>,
}

fn expect<T: PartialEq + std::fmt::Debug>(
    what: &str,
    stated: T,
    found: T,
) -> Result<usize, String> {
    if stated == found { Ok(1) } else { Err(format!("{what} is {stated:?}, and not {found:?}")) }
}

impl Module {
    fn note(&mut self, code: u64, operands: &[u64], start: u64) {
        let is_global = matches!(code, 7..=9 | 14 | 18);
        let has_name = self.version == 2 && (is_global || code == 12);
        self.names.extend(has_name.then(|| (operands[0], operands[1])));
        let partition = match code {
            7 => 16,
            8 => 19,
            14 => 11,
            18 => 8,
            _ => usize::MAX,
        };
        if let Some(&[offset, size, ..]) = operands.get(partition..) {
            self.names.push((offset, size));
        }
        match code {
            1 => self.version = operands[0],
            8 if operands[if has_name { 4 } else { 2 }] == 0 => self.with_bodies.push(self.globals),
            13 => self.table_offset = Some(operands[0]),
            17 => self.hash = Some((operands.to_vec(), (start / 32 * 4) as usize)),
            _ => {}
        }
        self.globals += u64::from(is_global);
    }

    fn check(&self, stream: &[u8], strings: &[u8], counts: &mut Counts) -> Result<(), String> {
        for &(function, offset) in &self.function_offsets {
            let body = self.with_bodies.binary_search(&function).map(|index| self.bodies[index]);
            counts.function_offsets += expect("a function's offset", Ok(offset), body)?;
        }
        if let Some((stated, end)) = &self.hash {
            let mut sha1 = sha1_smol::Sha1::new();
            for &(offset, size) in &self.names {
                sha1.update(&strings[offset as usize..][..size as usize]);
            }
            sha1.update(&stream[self.body..*end]);
            let stated: String = stated.iter().map(|word| format!("{word:08x}")).collect();
            counts.hashes += expect("the hash", stated, sha1.digest().to_string())?;
        }
        Ok(())
    }
}

pub(crate) fn check(file: &[u8]) -> Verdict {
    let mut cursor = Cursor::new(file).unwrap();
    let (stream, mut counts) = (cursor.stream(), Counts::default());
    let (mut modules, mut open, mut identification) = (Vec::<Module>::new(), Vec::new(), None);
    // The stated distance to the index, then the end of that record and the start of each later one.
    let mut index: Option<(u64, Vec<u64>)> = None;
    while let Some(entry) = cursor.next().unwrap() {
        let bits = entry.bits();
        match (entry, modules.last_mut()) {
            (Entry::Enter(block), module) => {
                let header = bits.end / 32 - 2;
                match (open.len(), block.id, module) {
                    (0, 13, _) => identification = Some(header),
                    (0, 8, _) => {
                        let origin = identification.take().unwrap_or(header) - 1;
                        modules.push(Module {
                            origin,
                            body: bits.end as usize / 8,
                            ..Module::default()
                        });
                    }
                    (1, 12, Some(module)) => module.bodies.push(header - module.origin),
                    (1, 14, Some(module)) if let Some(stated) = module.table_offset => {
                        counts.table_offsets +=
                            expect("VSTOFFSET", stated, header - module.origin)?;
                    }
                    _ => {}
                }
                open.push(bits.end);
            }
            (Entry::End(block), _) => {
                expect(
                    "a block's length",
                    block.stated_words.into(),
                    (bits.end - open.pop().unwrap()) / 32,
                )?;
            }
            (Entry::Record(record), module) => {
                match (record.block_id(), record.code(), record.operands(), module) {
                    (8, code, operands, Some(module)) => module.note(code, operands, bits.start),
                    (14, 3, &[value, offset, ..], Some(module)) => {
                        module.function_offsets.push((value, offset))
                    }
                    (15, 38, &[low, high], _) => index = Some((high << 32 | low, vec![bits.end])),
                    (15, 39, stated, _) => {
                        let (distance, starts) = index.take().ok_or("INDEX has no INDEX_OFFSET")?;
                        expect("INDEX_OFFSET", distance, bits.start - starts[0])?;
                        let found: Vec<_> =
                            starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
                        counts.indexes += expect("INDEX", stated, &found)?;
                    }
                    (15, ..) => index.iter_mut().for_each(|(_, starts)| starts.push(bits.start)),
                    (23, ..) => {
                        let strings = record.blob().unwrap();
                        modules
                            .drain(..)
                            .try_for_each(|it| it.check(stream, strings, &mut counts))?;
                    }
                    _ => {}
                }
            }
            (Entry::Define(_), _) => {}
        }
    }
    modules.iter().try_for_each(|module| module.check(stream, &[], &mut counts))?;
    Ok(counts)
}
