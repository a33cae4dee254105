//! The 6502 example beside sim65, as whole processes, and beside the `mos6502` crate, in this one.

use std::process::Command;

use mos6502::cpu::CPU;
use mos6502::instruction::Nmos6502;
use mos6502::memory::{Bus, Memory};
use opcodec::{Emulator, Instruction};
use opcodec_benches::take_turns;
use opcodec_examples::mos6502::cpu::Cpu;
use opcodec_examples::mos6502::isa::Op;
use opcodec_tests::mos6502::for_simulator;
use opcodec_tests::tools;

/// Where the program calls its host to print, which ends its work.
const WRITE: u16 = 0xfff7;
const ARGUMENTS: usize = 0xfff8;
const HEADER_BYTES: usize = 12;

pub(crate) fn race() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/mos6502/programs/work.c");
    let (program, ours) =
        (for_simulator(source.as_ref(), &["-O"]), tools::release_example("mos6502"));
    let status =
        |command: &mut Command| command.arg(&program).arg("40").output().expect("it starts");
    assert_eq!(status(Command::new(&ours).arg("run")), status(&mut Command::new("sim65")));
    take_turns(
        "6502, a whole process",
        &[
            ("opcodec", &|| _ = status(Command::new(&ours).arg("run"))),
            ("sim65", &|| _ = status(&mut Command::new("sim65"))),
        ],
    );

    // Both find a routine that gives 0 in place of the host's, so the program has no arguments.
    let file = std::fs::read(&program).expect("it was built");
    let [load, reset] = [8, 10].map(|at| u16::from_le_bytes([file[at], file[at + 1]]));
    let mut image = [0; 1 << 16];
    image[load.into()..][..file.len() - HEADER_BYTES].copy_from_slice(&file[HEADER_BYTES..]);
    image[ARGUMENTS..][..4]
        .copy_from_slice(&Op::assemble("lda #0\ntax\nrts").expect("it assembles"));
    let by_opcodec = || {
        let (mut cpu, mut emulator) =
            (Box::new(Cpu::new(image)), Emulator::<Op>::new(reset.into(), ()));
        while let routine = emulator.run(&mut *cpu).expect("it runs")
            && routine != WRITE
        {
            emulator.set_position(routine.into());
        }
        assert!(cpu.cycles > 1_000_000);
        cpu.memory[0x200..0x8000].to_vec()
    };
    let by_crate = || {
        let mut cpu = Box::new(CPU::new(Memory::new(), Nmos6502));
        cpu.memory.set_bytes(0, &image[..0xffff]);
        cpu.registers.program_counter = reset;
        while cpu.registers.program_counter != WRITE {
            cpu.single_step();
        }
        Vec::from_iter((0x200..0x8000).map(|address| cpu.memory.get_byte(address)))
    };
    assert!(by_opcodec() == by_crate());
    take_turns(
        "6502, in a program",
        &[("opcodec", &|| _ = by_opcodec()), ("the mos6502 crate", &|| _ = by_crate())],
    );
}
