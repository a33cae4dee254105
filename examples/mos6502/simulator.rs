//! The files that cc65 builds for its simulator, and the routines that those expect of the host.

use std::io::{self, Read, Write};

use opcodec::command::anyhow::{Context, Result, bail, ensure};
use opcodec::{Emulator, File, Operand};
use opcodec_examples::mos6502::cpu::{Cpu, HOST_ROUTINES};
use opcodec_examples::mos6502::isa::Op;

#[derive(Operand)]
#[op(magic = b"sim65")]
struct Image<'a> {
    #[op(file_version = 2..=2)]
    version: u8,
    processor: u8,
    /// Where the first page has the stack pointer of C.
    stack_pointer: u8,
    load: u16,
    reset: u16,
    #[op(rest)]
    bytes: &'a [u8],
}

const READ: u16 = 0xfff6;
const WRITE: u16 = 0xfff7;
const ARGUMENTS: u16 = 0xfff8;
const EXIT: u16 = 0xfff9;

/// Runs the program in `file` for up to `limit` cycles. Gives its exit status and its cycles.
pub(crate) fn run(file: &[u8], arguments: &[String], limit: Option<u64>) -> Result<(u8, u64)> {
    let Image { processor, stack_pointer, load, reset, bytes, .. } = Image::from_bytes(file)?;
    ensure!(processor == 0, "it is for the 65C02; build it with `-t sim6502`");
    let mut memory = [0xff; 1 << 16];
    let room = memory[..HOST_ROUTINES.start.into()]
        .get_mut(load.into()..)
        .and_then(|it| it.get_mut(..bytes.len()));
    room.context("it does not fit in the memory")?.copy_from_slice(bytes);
    let (mut cpu, mut emulator) =
        (Box::new(Cpu::new(memory)), Emulator::<Op>::new(reset.into(), ()));
    loop {
        let routine = match limit.map(|limit| limit.saturating_sub(cpu.cycles)) {
            None => emulator.run(&mut *cpu)?,
            Some(budget) => emulator
                .run_for(&mut *cpu, budget, |cpu| cpu.cycles)?
                .context("it has used up its cycles")?,
        };
        let mut host = Host { cpu: &mut cpu, stack_pointer: stack_pointer.into() };
        let result = match routine {
            EXIT => return io::stdout().flush().map(|()| (cpu.a, cpu.cycles)).map_err(Into::into),
            READ => host.read(),
            WRITE => host.write(),
            ARGUMENTS => Some(host.pass(arguments)),
            _ => bail!("it opens or closes a file, which only sim65 does"),
        };
        [cpu.a, cpu.x] = result.unwrap_or(u16::MAX).to_le_bytes();
        emulator.set_position(cpu.pull_address().wrapping_add(1).into());
    }
}

/// A routine has its last argument in A and X, and the others on the stack of C.
struct Host<'c> {
    cpu: &'c mut Cpu,
    stack_pointer: u16,
}

impl Host<'_> {
    fn store(&mut self, address: u16, bytes: &[u8]) {
        for (offset, &byte) in bytes.iter().enumerate() {
            self.cpu.memory[usize::from(address.wrapping_add(offset as u16))] = byte;
        }
    }

    fn pop(&mut self) -> u16 {
        let top = self.cpu.word(self.stack_pointer);
        self.store(self.stack_pointer, &top.wrapping_add(2).to_le_bytes());
        self.cpu.word(top)
    }

    fn push(&mut self, bytes: &[u8]) -> u16 {
        let top = self.cpu.word(self.stack_pointer).wrapping_sub(bytes.len() as u16);
        self.store(self.stack_pointer, &top.to_le_bytes());
        self.store(top, bytes);
        top
    }

    fn last_argument(&self) -> u16 {
        u16::from_le_bytes([self.cpu.a, self.cpu.x])
    }

    fn read(&mut self) -> Option<u16> {
        let (mut bytes, buffer, descriptor) =
            (vec![0; self.last_argument().into()], self.pop(), self.pop());
        let count = (descriptor == 0).then(|| io::stdin().read(&mut bytes))?.ok()?;
        self.store(buffer, &bytes[..count]);
        Some(count as u16)
    }

    fn write(&mut self) -> Option<u16> {
        let (count, buffer, descriptor) = (self.last_argument(), self.pop(), self.pop());
        let bytes =
            Vec::from_iter((0..count).map(|offset| self.cpu.byte(buffer.wrapping_add(offset))));
        match descriptor {
            1 => io::stdout().write_all(&bytes).ok().and(Some(count)),
            2 => io::stderr().write_all(&bytes).ok().and(Some(count)),
            _ => None,
        }
    }

    /// Sets `argv`, and gives `argc`.
    fn pass(&mut self, arguments: &[String]) -> u16 {
        let pointers = self.push(&vec![0; 2 * arguments.len() + 2]);
        self.store(self.last_argument(), &pointers.to_le_bytes());
        for (index, argument) in arguments.iter().enumerate() {
            let text = self.push(&[argument.as_bytes(), b"\0"].concat());
            self.store(pointers.wrapping_add(2 * index as u16), &text.to_le_bytes());
        }
        arguments.len() as u16
    }
}
