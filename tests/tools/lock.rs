//! What the lock file lets pass, and its account of what it does not.

use std::process::Command;
use std::{env, fs};

use opcodec::reference::{LockError, Reference};
use opcodec::{
    BigEndian, Bytes, FromEnd, Instruction, LengthAndOpcode, List, Operand, Rel, Uleb, Version,
    Words32,
};
use opcodec_tests::sample_set::reference;

use crate::reference::Program;

macro_rules! set {
    ($(#[$($key:tt)*])* { $($variants:tt)* } $($operands:item)*) => {{
        $(#[derive(Operand)] $operands)*
        #[derive(Instruction)]
        #[op(no_builder, no_handler, $($($key)*)*)]
        enum Op { $($variants)* }
        Reference::of::<Op>()
    }};
}

macro_rules! bytes {
    ($($all:tt)*) => { set!(#[format = Bytes] $($all)*) };
}

/// What is said of the change from `old` to `new`.
fn account(old: &Reference, new: Reference) -> String {
    new.update_lock(&old.lock()).map_or_else(|error| error.to_string(), |_| String::new())
}

#[test]
fn numbers() {
    let old = bytes!({ A, B, C });
    assert_eq!(account(&old, bytes!({ A, B, C, D })), "");
    assert_eq!(account(&old, bytes!({ #[op(code = 2)] C, #[op(code = 0)] A, B })), "");
    assert_eq!(account(&old, bytes!({ A, #[op(alias = "B")] Better, C })), "");
    assert_eq!(account(&old, bytes!({ A, B, #[op(code = 9, alias = 2)] C })), "");
    assert_eq!(
        account(&old, bytes!({ A, X, B, C })),
        "Op: the new `X` takes number 1 from `B`; give it a free one\n\
         Op: `B` was number 1, and is now number 2; all up to `C` have moved with it"
    );
    assert_eq!(account(&old, bytes!({ A, B })), "Op: `C` (number 2) is gone");
    assert_eq!(
        account(&old, bytes!({ A, B, X })),
        "Op: number 2 was `C`, and is used again for `X`; if only the name is new, add `alias = \"C\"`"
    );
    assert_eq!(account(&old, bytes!({ A, C, B })).lines().count(), 2);
    assert_eq!(
        account(&old, set!(#[format = Bytes, context = Version] { A, B, #[op(versions = ..3)] C })),
        "Op: `C` was number 2, and is now number 2 in versions 0..=2"
    );
}

#[test]
fn an_accepted_removal_retires_its_number_for_good() {
    let Err(LockError::Broken { accepted, .. }) =
        bytes!({ A }).update_lock(&bytes!({ A, B }).lock())
    else {
        panic!("a removal passed");
    };
    assert!(accepted.contains("  A = 0\n    > 00 = A\n  B was 1\n"));
    let later = bytes!({ A, #[op(code = 2)] C }).update_lock(&accepted).unwrap();
    assert_eq!(
        bytes!({ A, X, C }).update_lock(&later).unwrap_err().to_string(),
        "Op: number 1 was retired with `B`, and is used again for `X`"
    );
}

#[test]
fn operands() {
    let old = bytes!({ A { x: u8, y: u8 } });
    let said = |new| account(&old, new).replace("Op: `A`: ", "");
    assert_eq!(said(bytes!({ A { x: u8, z: u8 } })), "");
    assert_eq!(said(bytes!({ A(Reg, u8) } struct Reg(u8);)), "");
    assert_eq!(said(bytes!({ A { x: u8, y: u16 } })), "operand `y` was u8, and is now u16");
    assert_eq!(
        said(bytes!({ A { x: Reg, y: u8 } } struct Reg(i8);)),
        "operand `x` was u8, and is now i8"
    );
    assert_eq!(said(bytes!({ A { y: u8, x: u8 } })), "the order was x, y, and is now y, x");
    assert_eq!(said(bytes!({ A { y: u8 } })), "operand `x` is gone");
    assert_eq!(
        said(bytes!({ A { x: u8, n: u8, y: u8 } })),
        "operand `n` is new, and stored code lacks it"
    );
    assert_eq!(
        said(bytes!({
            #[op(pad = 2)]
            A { x: u8, y: u8 }
        })),
        "\"padded with 2 units\" is new"
    );
    assert!(
        said(set!(#[format = Bytes<BigEndian>] { A { x: u8, y: u8 } }))
            .contains("now \"big-endian")
    );
}

#[test]
fn codings() {
    let old = bytes!({
        A(
            #[op(with = Uleb)]
            u32,
        )
    });
    assert_eq!(
        account(
            &old,
            bytes!({
                A(
                    #[op(with = opcodec::Vbr<8>)]
                    u64,
                )
            })
        ),
        ""
    );
    assert!(
        account(
            &old,
            bytes!({
                A(
                    #[op(with = Uleb)]
                    u16,
                )
            })
        )
        .ends_with("now u16 as ULEB128")
    );
    assert!(account(&old, bytes!({ A(u32) })).ends_with("was u32 as ULEB128, and is now u32"));
    let moved = account(&bytes!({ A(Rel<i8>) }), bytes!({ A(Rel<i8, FromEnd>) }));
    assert!(moved.ends_with("is now i8, from the instruction's end"));
    let old = bytes!({
        A(
            #[op(fold = 0..2)]
            u8,
        )
    });
    assert_eq!(
        account(
            &old,
            bytes!({
                A(
                    #[op(fold = 0..4)]
                    u8,
                )
            })
        ),
        ""
    );
    assert!(
        account(
            &old,
            bytes!({
                A(
                    #[op(fold = 1..3)]
                    u8,
                )
            })
        )
        .ends_with("counting from 1")
    );
    let old = bytes!({ A(#[op(count = u8)] Vec<u8>) });
    assert!(
        account(&old, bytes!({ A(#[op(count = u16)] Vec<u8>) })).ends_with("a count in 16 bits")
    );
}

#[test]
fn an_instruction_with_a_length_can_grow_at_its_end() {
    type Framed = LengthAndOpcode<Words32, 16>;
    let old = set!(#[format = Framed] { A { x: u32 }, #[op(unknown)] Other(u16, Vec<u32>) });
    let new = set!(#[format = Framed] {
        A { x: u32, y: Option<u32>, z: Vec<u32> }, B, #[op(unknown)] Rest(u16, Vec<u32>)
    });
    assert_eq!(account(&old, new), "");
    assert_eq!(
        account(
            &old,
            set!(
                #[format = Framed]
                {
                    A { x: u32 }
                }
            )
        ),
        "Op: `Other` (the catch-all) is gone"
    );

    #[derive(Instruction)]
    #[op(format = Framed)]
    enum Borrowed<'a> {
        A { x: List<'a, u32> },
    }
    assert_eq!(
        account(&set!(#[format = Framed] { A { x: Vec<u32> } }), Reference::of::<Borrowed>()),
        ""
    );
}

#[test]
fn operand_types_are_followed_whatever_their_names() {
    let old =
        bytes!({ A(Mode, Flags) } enum Mode { X, Y } #[op(mask = u8)] struct Flags { a: bool });
    let new = bytes!({ A(Way, Bits) } enum Way { X, Y, Z } #[op(mask = u8)] struct Bits { a: bool, b: bool });
    assert_eq!(account(&old, new), "");
    let new = bytes!({ A(Way, Bits) } enum Way { X } #[op(mask = u8)] struct Bits { #[op(bit = 2)] a: bool });
    assert_eq!(
        account(&old, new),
        "Way: `Y` (number 1) is gone\nBits: `a` was bit 0, and is now bit 2"
    );
}

#[test]
fn bit_patterns() {
    let old = bytes!({
        #[op(bits = "x:2 y:2 00 01 x!=0")]
        A { x: u8, y: u8 }
    });
    let same = bytes!({
        #[op(bits = "0000 0010")] First,
        #[op(bits = ["z[1] z[0] y:2 0001 z!=0", "y:4 0011, z:8"])] A { z: u16, y: u8 },
        #[op(bits = "00 n:2 0001", rank = 1)] Reserved { n: u8 },
    });
    assert_eq!(account(&old, same), "");
    assert_eq!(
        account(
            &old,
            bytes!({
                #[op(bits = "x:2 y:2 0001")]
                A { y: u8, x: u8 }
            })
        ),
        ""
    );
    assert_eq!(
        account(
            &old,
            bytes!({
                #[op(bits = "y:2 x:2 0001")]
                A { x: u8, y: u8 }
            })
        ),
        "Op: `A` was pattern `x:2 y:2 00 01 x!=0`, and is now pattern `y:2 x:2 0001`"
    );
    let stolen = bytes!({
        #[op(bits = "x:2 y:2 0001 x!=0")] A { x: u8, y: u8 },
        #[op(bits = "1111 0001", rank = 1)] B,
    });
    assert!(
        account(&old, stolen)
            .starts_with("Op: the new `B` takes pattern `x:2 y:2 00 01 x!=0` from `A`")
    );
    let narrower = bytes!({
        #[op(bits = "x:2 y:2 0001 x!=0 y!=0")]
        A { x: u8, y: u8 }
    });
    assert_ne!(account(&old, narrower), "");
}

#[test]
fn a_file_as_editors_save_it_opens() {
    let lock = reference().lock();
    let saved =
        format!("\u{feff}{}", lock.trim_end().replace("\n  ", "\n\t").replace('\n', " \r\n\r\n"));
    assert_eq!(reference().update_lock(&saved).unwrap(), lock);
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    let (set, lock) = (bytes!({ A(u8) }), bytes!({ A(u8) }).lock());
    let said = |from, to| set.update_lock(&lock.replace(from, to)).unwrap_err().to_string();
    assert_eq!(
        said("lock 2", "lock 3"),
        "line 2: this version of the lock file needs a newer opcodec"
    );
    assert_eq!(said("opcodec lock 2", ""), "line 4: a lock file starts with `opcodec lock 2`");
    assert_eq!(said("A = 0", "A = x"), "line 5: this is no type, variant or operand");
    assert_eq!(said("  A =", "<<<<<<< HEAD\n  A ="), "line 5: a merge has left a conflict here");
    assert_eq!(said(": u8", ": @Reg"), "line 6: the file does not describe this operand's type");
    assert_eq!(said("\nend\n", ""), "line 7: the file stops here, without `end`");
    let looped = lock.replace("0: u8", "0: @Loop").replace("\nend", "\ngroup Loop\n0: @Loop\nend");
    assert!(set.update_lock(&looped).unwrap_err().to_string().ends_with("was Loop, and is now u8"));
}

#[test]
fn whatever_a_damaged_file_gives_is_a_lock_that_agrees() {
    damage_the_lock_of(&reference());
    damage_the_lock_of(&Reference::of_file::<Program>().released(1));
}

fn damage_the_lock_of(reference: &Reference) {
    let mut random = fastrand::Rng::with_seed(8);
    let (lock, mut opened): (Vec<_>, _) = (reference.lock().chars().collect(), 0);
    for _ in 0..300 {
        let mut text = lock.clone();
        let [at, from] = [(); 2].map(|()| random.usize(..text.len() - 8));
        text.splice(
            at..at + random.usize(..4),
            lock[from..from + random.usize(..8)].iter().copied(),
        );
        match reference.update_lock(&String::from_iter(text)) {
            Ok(accepted) | Err(LockError::Broken { accepted, .. }) => {
                assert_eq!(reference.update_lock(&accepted), Ok(accepted));
                opened += 1;
            }
            Err(_) => {}
        }
    }
    assert!((20..280).contains(&opened));
}

/// The environment is the process's, so this test runs itself again to be a user's test.
#[test]
fn the_assertion_makes_checks_and_accepts_the_file() {
    let set = bytes!({ A, B });
    if let Some(path) = env::var_os("LOCK_UNDER_TEST") {
        let set = if env::var_os("RELEASES_2").is_some() { set.released(2) } else { set };
        return set.assert_locked(path);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("op.lock");
    let run = |variables: &[(&str, &str)]| {
        let mut test = Command::new(env::current_exe().unwrap());
        test.arg("the_assertion_makes").env("LOCK_UNDER_TEST", &path);
        let output =
            test.env_remove("CI").env_remove("OPCODEC_LOCK").envs(variables.iter().copied());
        let output = output.output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    let stored = || fs::read_to_string(&path).unwrap();

    assert!(run(&[("CI", "true")]).1.contains("there is no lock file") && !path.exists());
    assert!(run(&[]).0 && stored() == set.lock());
    fs::write(&path, bytes!({ A }).lock()).unwrap();
    assert!(run(&[("CI", "true")]).0 && !stored().contains("B = 1"));
    assert!(run(&[]).0 && stored() == set.lock());

    let larger = bytes!({ A, B, C }).lock();
    fs::write(&path, &larger).unwrap();
    let (passed, said) = run(&[]);
    assert!(!passed && said.contains("`C` (number 2) is gone") && stored() == larger);
    assert!(run(&[("OPCODEC_LOCK", "accept")]).0 && stored().contains("C was 2"));

    fs::write(&path, set.clone().released(1).lock()).unwrap();
    assert!(run(&[("CI", "true"), ("RELEASES_2", "")]).1.contains("holds no version after 1"));
    assert!(run(&[("RELEASES_2", "")]).0 && stored().contains("released 2"));
    assert!(run(&[("CI", "true"), ("RELEASES_2", "")]).0);
}
