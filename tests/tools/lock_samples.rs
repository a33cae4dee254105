//! Changes of meaning that leave the layout's text as it was.

use opcodec::reference::{LockError, Reference};
use opcodec::{
    Bits, Bytes, Codec, Context, Error, Fixed, Instruction, LengthAndOpcode, Operand, Reader, Str,
    Tagged, Version, Writer,
};

/// The reference of the `Op` among some items. The sets get the derive.
macro_rules! set {
    ({ $($others:item)* } $($sets:item)*) => {{
        $($others)*
        $(#[derive(Instruction)] #[op(no_builder, no_handler)] $sets)*
        Reference::of::<Op>()
    }};
}

/// The same items twice, with each value of the constant `N`.
macro_rules! with_constant {
    ($old:expr => $new:expr, { $($others:item)* } $($sets:item)*) => {
        account(
            set!({ const N: u8 = $old; $($others)* } $($sets)*),
            set!({ const N: u8 = $new; $($others)* } $($sets)*),
        )
    };
}

/// What is said of the change. Each of the two agrees with its own lock.
fn account(old: Reference, new: Reference) -> String {
    assert_eq!(old.update_lock(&old.lock()), Ok(old.lock()));
    match new.update_lock(&old.lock()) {
        Ok(_) => String::new(),
        Err(LockError::Broken { changes, accepted, .. }) => {
            assert_eq!(new.update_lock(&accepted), Ok(accepted));
            changes.join("\n")
        }
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_sample_fails(account: String, variant: &str) {
    let start = format!("Op: `{variant}`: `");
    assert!(account.starts_with(&start) && account.contains(", and "), "{account:?}");
}

#[derive(Default)]
struct Lanes(u8);

impl Context for Lanes {}

#[test]
fn a_change_inside_a_codec() {
    let account = with_constant!(1 => 2, {
        struct Biased;
        impl Codec<'_, u8, Bytes> for Biased {
            fn decode(reader: &mut Reader<Bytes>, _: &()) -> Result<u8, Error> {
                Ok((reader.read(8)? as u8).wrapping_sub(N))
            }
            fn encode(value: &u8, writer: &mut Writer<Bytes>, _: &()) -> Result<(), Error> {
                writer.write(value.wrapping_add(N).into(), 8)
            }
        }
    } #[op(format = Bytes)] enum Op { Nop, Get(#[op(with = Biased)] u8) });
    assert_sample_fails(account, "Get");
}

#[test]
fn a_constant_that_moves_by_one() {
    macro_rules! both_ways {
        ($variant:literal, $($items:tt)*) => {
            assert_sample_fails(with_constant!(100 => 101, $($items)*), $variant);
            assert_sample_fails(with_constant!(100 => 99, $($items)*), $variant);
        };
    }
    both_ways!("A", {} #[op(format = Bytes)] enum Op { A(u8, #[op(when = _0 > N)] Option<u8>) });
    let equal = with_constant!(66 => 200, {} #[op(format = Bytes)] enum Op { A(u32, #[op(when = _0 == u32::from(N))] Option<u8>) });
    assert_sample_fails(equal, "A");
    both_ways!("A", {} #[op(format = Bytes)] enum Op { A(#[op(len = N)] Vec<u8>) });
    both_ways!("A", {} #[op(format = Bytes)] enum Op { #[op(pad = N)] A });
    both_ways!("A", {} #[op(format = Bytes)] enum Op { A(#[op(align = 4, origin = N)] u8) });
    both_ways!("A", {
        fn is_wide(kind: u32) -> bool { kind >= u32::from(N) * 1000 }
        #[derive(Operand)] struct Inner(u32, #[op(when = is_wide(_0))] Option<u16>);
    } #[op(format = Bytes)] enum Op { A(Inner) });

    let narrower = with_constant!(100 => 99, {} #[op(format = Bytes)] enum Op { #[op(require = _0 <= N)] A(u8) });
    assert_eq!(
        narrower,
        "Op: `A`: `00 64` was A(100), and now fails: at byte 0x0: A: it requires `_0 <= N`"
    );
    let wider = with_constant!(100 => 101, {} #[op(format = Bytes)] enum Op { #[op(require = _0 <= N)] A(u8) });
    assert_eq!(wider, "");
}

#[test]
fn a_change_in_what_sets_the_context() {
    macro_rules! with_then {
        ($($then:tt)*) => {
            set!({} #[op(format = Bytes, context = Lanes)] enum Op {
                #[op($($then)*)] Set(u8),
                #[op(then = cx.0 = 0)] Reset,
                Vector(#[op(len = cx.0)] Vec<u8>),
            })
        };
    }
    macro_rules! set_to {
        ($cx:ident, $value:ident, $then:expr) => {
            set!({ fn apply($cx: &mut Lanes, $value: u8) { $then } }
                #[op(format = Bytes, context = Lanes)]
                enum Op { #[op(then = apply(cx, _0))] Set(u8), Vector(#[op(len = cx.0)] Vec<u8>) })
        };
    }
    let plain = || set_to!(cx, value, cx.0 = value);
    assert!(plain().lock().contains("; Vector(["), "{}", plain().lock());
    assert_sample_fails(account(plain(), set_to!(cx, value, cx.0 = value / 2)), "Vector");
    assert_sample_fails(account(plain(), set_to!(cx, value, cx.0 += value)), "Vector");
    assert_eq!(account(plain(), set_to!(cx, value, cx.0 = value + cx.0 - cx.0)), "");
    let gone = account(with_then!(then = cx.0 = 2), with_then!());
    assert!(gone.starts_with("Op: `Set`: its `then` is gone"), "{gone}");
    let new = account(with_then!(), with_then!(then = cx.0 = 2));
    assert_eq!(new, "Op: `Set`: its `then` is new");

    let reset = with_constant!(0 => 1, {} #[op(format = Bytes, context = Lanes)] enum Op {
        #[op(then = cx.0 = _0)] Set(u8),
        #[op(then = cx.0 = N)] Reset,
        Vector(#[op(len = cx.0)] Vec<u8>),
    });
    assert_sample_fails(reset, "Vector");
}

#[test]
fn a_change_in_one_old_version() {
    let account = with_constant!(3 => 4, {} #[op(format = Bytes, context = Version)] enum Op {
        A(#[op(when = cx.0 >= N.into())] Option<u8>),
    });
    assert!(account.contains("in `version-3`"), "{account}");
}

#[test]
fn a_context_without_a_default_is_given_by_name() {
    struct Width(u8);
    impl Context for Width {}

    #[derive(Instruction)]
    #[op(format = Bytes, context = Width)]
    struct Op(#[op(len = cx.0)] Vec<u8>);

    assert!(Reference::of::<Op>().lock().contains("# No samples"));
    let two = || Reference::of::<Op>().sampled_in::<Op>("two lanes", || Width(2));
    let three = Reference::of::<Op>().sampled_in::<Op>("two lanes", || Width(3));
    assert_sample_fails(account(two(), three), "Op");
    assert!(account(two(), Reference::of::<Op>()).contains("nothing gives the context"));
}

#[test]
fn ranks() {
    macro_rules! ranked {
        ($wide:literal, $narrow:literal $(, $($more:tt)*)?) => {
            set!({} #[op(format = Bytes)] enum Op {
                #[op(bits = "1 _0:15", rank = $wide)] Wide(u16),
                #[op(bits = "_0:4 0x555:12", rank = $narrow)] Narrow(u8),
                $($($more)*)?
            })
        };
    }
    assert_eq!(account(ranked!(1, 2), ranked!(3, 9)), "");
    let swapped = account(ranked!(1, 2), ranked!(2, 1));
    assert!(swapped.starts_with("Op: `Wide` now outranks `Narrow`"), "{swapped}");
    assert_eq!(
        account(
            ranked!(1, 2),
            ranked!(
                1,
                2,
                #[op(bits = "_0:15 0")]
                Rest(u16)
            )
        ),
        ""
    );

    let old = set!({} #[op(format = Bytes)] enum Op {
        #[op(bits = "1 _0:7")] A(u8), #[op(bits = "0000 _0:4", rank = 1)] B(u16),
    });
    let new = set!({} #[op(format = Bytes)] enum Op {
        #[op(bits = "1 _0:7")] A(u8), #[op(bits = ["0000 _0:4", "0xfe:8, _0:16"], rank = 1)] B(u16),
    });
    assert!(account(old, new).starts_with("Op: `B` now outranks `A`"));
}

#[test]
fn types_and_roles_that_are_stored_alike() {
    macro_rules! with_fields {
        ($($fields:tt)*) => {
            set!({
                #[derive(Operand)] struct Reg(u8);
                #[derive(Operand)] struct Imm(u8);
            } #[op(format = Bytes)] enum Op { Both(Reg, Imm), A($($fields)*) })
        };
    }
    assert_eq!(
        account(with_fields!(Reg, Imm), with_fields!(Imm, Reg)),
        "Op: `A`: operand `0` was Reg, and is now Imm\nOp: `A`: operand `1` was Imm, and is now Reg"
    );
    assert_ne!(account(with_fields!(Reg, u8), with_fields!(u8, Reg)), "");
    assert_eq!(
        account(
            with_fields!(u8, u8),
            with_fields!(
                #[op(def)]
                Reg,
                u8
            )
        ),
        ""
    );
    assert_eq!(
        account(
            with_fields!(
                #[op(def)]
                u8,
                u8
            ),
            with_fields!(
                #[op(use)]
                u8,
                #[op(def)]
                u8
            )
        ),
        "Op: `A`: operand `0` had the role `def`, and now has the role `use`"
    );

    let any = set!({} #[op(format = Bytes)] enum Op<'a> { Name(Str<'a>) });
    let utf8 = set!({} #[op(format = Bytes)] enum Op<'a> { Name(&'a str) });
    assert_sample_fails(account(any.clone(), utf8.clone()), "Name");
    assert_eq!(account(utf8, any), "");
}

#[test]
fn padding_cannot_be_left_out() {
    type Framed = LengthAndOpcode<Bytes, 4>;
    let old = set!({} #[op(format = Framed)] enum Op { A(u8) });
    let new = set!({} #[op(format = Framed)] enum Op { A(u8, #[op(align = 4)] Option<u8>) });
    assert_eq!(account(old, new), "Op: `A`: operand `1` is new, and stored code lacks it");
}

#[test]
fn additions_only_add_lines() {
    type Format = Tagged<Bits, Fixed<3>>;
    let old = set!({ #[derive(Operand)] enum Mode { X(u8), Y } }
        #[op(format = Format)] enum Op { A(Mode, #[op(with = Fixed<5>)] i8) });
    let new = set!({ #[derive(Operand)] enum Mode { X(u8), Y, Z(bool) } }
        #[op(format = Format)] enum Op { A(Mode, #[op(with = Fixed<5>)] i8), B(u8) });
    let updated = new.update_lock(&old.lock()).unwrap();
    let mut lines = updated.lines();
    assert!(old.lock().lines().all(|old| lines.any(|new| new == old)), "{updated}");
    assert!(updated.contains("= A(Z(") && updated.contains("= B("), "{updated}");
}

#[test]
fn variants_of_different_versions_can_share_a_name() {
    let reference = || {
        set!({} #[op(format = Bytes, context = Version)] enum Op {
            #[op(name = "load", versions = ..2)] Old(u8),
            #[op(name = "load", versions = 2..)] New(u16),
        })
    };
    assert_eq!(account(reference(), reference()), "");
}

#[test]
fn one_entry_of_a_table() {
    macro_rules! with_table {
        ($old:expr => $new:expr) => {
            with_constant!($old => $new, {
                fn width(kind: u8) -> Result<u8, Error> {
                    match kind {
                        0x7b => Ok(N % 8),
                        0x70..0x80 => Ok(kind % 5),
                        0x90 if N > 8 => Ok(1),
                        _ => Err(opcodec::ErrorKind::UnexpectedEnd.into()),
                    }
                }
            } #[op(format = Bytes)] enum Op { A(#[op(with = Fixed<8>)] u8, #[op(len = width(_0)?)] Vec<u8>) })
        };
    }
    assert_sample_fails(with_table!(2 => 3), "A");
    assert_eq!(with_table!(2 => 10), "");
    assert_sample_fails(with_table!(10 => 2), "A");
}

#[test]
fn a_context_that_counts() {
    let account = with_constant!(3 => 4, {} #[op(format = Bytes, context = Lanes)] enum Op {
        #[op(then = cx.0 += 1)] Block,
        Break(#[op(when = cx.0 >= N)] Option<u8>),
    });
    assert_sample_fails(account, "Break");
}
