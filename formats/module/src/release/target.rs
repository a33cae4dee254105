//! What a module can be written for.

use std::fmt;

use super::Release;

macro_rules! targets {
    ($($name:ident = $number:literal),*) => {
        /// What a module is written for. It shows as the name that `convert --to` takes.
        ///
        /// ```
        /// use opcodec_module::{Module, Target};
        ///
        /// let target = Target::named("llvm-14").unwrap();
        /// assert_eq!((target, target.to_string().as_str()), (Target::Llvm14, "llvm-14"));
        /// assert!(Module::new().write(target)?.bytes.starts_with(b"BC"));
        /// # Ok::<(), opcodec_module::Error>(())
        /// ```
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Target {
            /// LLVM 3.0.
            Llvm3_0,
            $(#[doc = concat!("LLVM ", $number, ".")] $name,)*
            /// LLVM 3.0 in Android's wrapper, for this API level, from 14 up. The triple must be
            /// `armv7-none-linux-gnueabi` or `aarch64-none-linux-gnueabi`.
            Android(u32),
        }

        impl Target {
            /// Each release that can be written, oldest first.
            pub const RELEASES: &[Self] = &[Self::Llvm3_0, $(Self::$name),*];

            pub(crate) fn release(self) -> Release {
                Release(match self {
                    Self::Llvm3_0 | Self::Android(_) => 3,
                    $(Self::$name => $number,)*
                })
            }
        }
    };
}

targets! {
    Llvm5 = 5, Llvm6 = 6, Llvm7 = 7, Llvm8 = 8, Llvm9 = 9, Llvm10 = 10, Llvm11 = 11, Llvm12 = 12,
    Llvm13 = 13, Llvm14 = 14, Llvm15 = 15, Llvm16 = 16, Llvm17 = 17, Llvm18 = 18, Llvm19 = 19,
    Llvm20 = 20, Llvm21 = 21, Llvm22 = 22
}

impl Target {
    /// The release with a name such as `llvm-14` or `llvm-3.0`.
    pub fn named(name: &str) -> Option<Self> {
        Self::RELEASES.iter().copied().find(|target| target.to_string() == name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "llvm-{}", self.release())
    }
}
