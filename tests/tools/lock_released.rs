//! A lock that is told which versions are released.

use opcodec::reference::{LockError, Reference};
use opcodec::{Body, Bytes, Instruction, LengthAndOpcode, Operand, Version};

use crate::lock_files::{account, fails, passes};

macro_rules! set {
    ({ $($variants:tt)* } $($operands:item)*) => {{
        $(#[derive(Operand)] $operands)*
        #[derive(Instruction)]
        #[op(format = Bytes, context = Version, no_builder, no_handler)]
        enum Op { $($variants)* }
        Reference::of::<Op>()
    }};
}

fn first() -> Reference {
    set!({ Halt, Push(u8, u8, u8), Load { slot: u8, spare: u8 }, Trap })
}

/// Version 2 moves every number, adds a type and two fields, and drops a field and a variant.
macro_rules! second {
    ($ty:ty, $default:literal) => {
        set!({
            #[op(versions = 2..)] Yield(Mode),
            Halt,
            Push(u8, #[op(versions = 2.., default = $default)] $ty, u8, u8),
            Load { slot: u8, #[op(versions = ..2)] spare: u8, #[op(versions = 2..)] wide: bool },
            #[op(versions = ..2)] Trap,
        } enum Mode { Now, After($ty) })
    };
}

#[test]
fn the_next_version_changes_freely_and_leaves_the_file_as_it_is() {
    let lock = first().released(1).lock();
    assert!(lock.contains("opcodec lock 2\nreleased 1\n"));
    for next in [second!(u8, 1), second!(u16, 2)] {
        assert_eq!(next.released(1).update_lock(&lock).as_ref(), Ok(&lock));
    }
    passes(&second!(u8, 1).released(1), &second!(u16, 2).released(1));
    passes(&second!(u8, 1).released(1), &first().released(1));
    assert_ne!(account(&first(), &second!(u8, 1)), "");
}

#[test]
fn a_version_is_held_from_its_release_on() {
    let lock = second!(u8, 1).released(1).lock();
    let lock = second!(u16, 2).released(2).update_lock(&lock).unwrap();
    assert_eq!(second!(u16, 2).released(2).update_lock(&lock).as_ref(), Ok(&lock));
    let said = |new: Reference| new.update_lock(&lock).unwrap_err().to_string();
    assert!(said(second!(u8, 2).released(2)).contains("Mode: `After`: operand `0` was u16"));
    assert!(said(second!(u16, 3).released(2)).ends_with("is now u16, in versions 2.., else 3"));
    assert!(said(first().released(2)).contains("`Halt` was number"));
    assert_eq!(said(second!(u16, 2).released(1)), "version 2 was released, and is not any more");
    assert!(!second!(u16, 2).update_lock(&lock).unwrap().contains("released"));
}

#[test]
fn a_released_version_cannot_change() {
    let old = set!({ A(u8), B }).released(2);
    let said = |new: Reference| account(&old, &new.released(2));
    assert_eq!(said(set!({ A(u16), B })), "Op: `A`: operand `0` was u8, and is now u16");
    assert!(said(set!({ #[op(versions = 2..)] X, A(u8), B })).contains("the new `X` takes"));
    assert!(said(set!({ A(u8), #[op(versions = ..2)] B })).contains("`B` was number 1"));
    assert!(said(set!({ A(#[op(versions = 1..)] u8), B })).contains("now u8, in versions 1.."));
    assert_eq!(
        said(set!({ A(u8, #[op(versions = 2..)] u8), B })),
        "Op: `A`: operand `1` is new in a released version; keep it to `versions = 3..`"
    );
    assert_eq!(
        said(set!({ A(u8), B, C })),
        "Op: `C` is new in a released version; keep it to `versions = 3..`"
    );
    fails(
        &set!({ A, #[op(versions = 2..)] B }).released(2),
        &set!({ A, B }).released(2),
        "`B` is new",
    );
    assert_eq!(said(set!({ A(Reg), #[op(alias = "B")] Better } struct Reg(u8);)), "");
}

#[test]
fn a_released_catch_all_leaves_room_for_more() {
    macro_rules! framed {
        ($($variants:tt)*) => {{
            #[derive(Instruction)]
            #[op(format = LengthAndOpcode<Bytes, 4>, context = Version)]
            enum Op { $($variants)* #[op(unknown)] Other(u8, Vec<u8>) }
            Reference::of::<Op>().released(1)
        }};
    }
    passes(&framed!(A,), &framed!(A, B(u8),));
}

#[test]
fn an_expression_is_held_in_released_versions_alone() {
    macro_rules! wide_from {
        ($version:literal) => {{
            const WIDE: u32 = $version;
            set!({ A(u8, #[op(when = cx.0 >= WIDE)] Option<u8>) }).released(3)
        }};
    }
    passes(&wide_from!(4), &wide_from!(9));
    fails(&wide_from!(4), &wide_from!(3), "in `version-3`");
    fails(&wide_from!(2), &wide_from!(1), "in `version-1`");
}

#[test]
fn sweeps_outlive_a_release() {
    let old = set!({ A(u8, #[op(len = _0 % 3)] Vec<u8>) }).released(1);
    let new = set!({ A(u8, #[op(len = _0 % 3)] Vec<u8>, #[op(versions = 2.., default = 5)] u8) });
    assert!(old.lock().contains("??"));
    passes(&old, &new.clone().released(1));
    passes(&old, &new.released(2));
}

#[test]
fn a_lock_of_all_versions_can_be_told_later() {
    passes(&first(), &second!(u8, 1).released(1));
    passes(&second!(u8, 1), &second!(u16, 1).released(1));
    fails(&first(), &set!({ Halt }).released(1), "is gone");
    macro_rules! of_length {
        ($length:literal) => {{
            const N: u8 = $length;
            set!({ A(#[op(len = N)] Vec<u8>) })
        }};
    }
    fails(&of_length!(1), &of_length!(2).released(1), "and now fails");
}

#[test]
fn a_later_version_can_use_a_retired_number() {
    let Err(LockError::Broken { accepted, .. }) =
        set!({ A }).released(1).update_lock(&set!({ A, B }).released(1).lock())
    else {
        panic!("a removal passed");
    };
    let reusing = set!({ A, #[op(versions = 2..)] X }).released(2);
    let lock = reusing.update_lock(&accepted).unwrap();
    assert!(lock.contains("B was 1 in versions 0..=1\n"), "{lock}");
    assert_eq!(reusing.update_lock(&lock), Ok(lock));
}

#[test]
fn a_file_and_its_bodies() {
    macro_rules! file {
        ($last:literal, { $($fields:tt)* } { $($variants:tt)* }) => {{
            #[derive(Instruction)]
            #[op(format = Bytes, context = Version, no_builder, no_handler)]
            enum Op { $($variants)* Halt }
            #[derive(Operand)]
            #[op(context = Version)]
            struct Function<'a> { $($fields)* #[op(size = u8)] code: Body<'a, Op, Version> }
            #[derive(Operand)]
            #[op(magic = b"F")]
            struct Whole<'a> {
                #[op(file_version = 1..=$last)]
                version: u8,
                #[op(count = u8, each = *cx)]
                functions: Vec<Function<'a>>,
            }
            Reference::of_file::<Whole>()
        }};
    }
    let first = file!(1, {} {});
    let second =
        file!(2, { #[op(versions = 2.., default = 7)] name: u8, } { #[op(versions = 2..)] Yield, });
    let other = file!(2, { #[op(versions = 2..)] name: u16, } { #[op(versions = 2..)] Wait(u8), });
    let released = |file: &Reference, last| file.clone().released(last);
    assert_eq!(released(&second, 1).update_lock(&first.lock()), Ok(first.lock()));
    passes(&released(&second, 1), &released(&other, 1));
    passes(&released(&second, 1), &released(&other, 2));
    passes(&first, &second);
    fails(&released(&second, 2), &released(&other, 2), "Function: operand `name` was u8");
    fails(&second, &other, "Op: number 0 in versions 2.. was `Yield`");

    let longer = file!(1, {} { #[op(code = 1)] Nop, #[op(code = 0)] });
    passes(&first, &longer);
    fails(&released(&first, 1), &released(&longer, 1), "`Nop` is new in a released version");
    passes(&released(&first, 0), &released(&file!(1, { name: u8, } { Nop, }), 0));
}
