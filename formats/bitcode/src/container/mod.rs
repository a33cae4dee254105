//! The bitcode in archives, objects and DXIL containers. It needs the feature `container`.
//!
//! ```
//! use opcodec_bitcode::container::Members;
//!
//! let module = opcodec_bitcode::text::assemble(b"bitcode 2 magic \"DEMO\"\nblock 8 width 3 {\n}")?;
//! let header = |name: &str, size: usize| format!("{name:48}{size:<10}`\n").into_bytes();
//! let archive =
//!     [b"!<arch>\n", &header("a.o/", module.len())[..], &module, &header("b.txt/", 2), b"hi"].concat();
//!
//! let members: Vec<_> = Members::new(&archive).collect();
//! assert_eq!(members[0].names, ["a.o"]);
//! assert_eq!(members[0].bitcode, Ok(Some(module.into())));
//! assert_eq!(members[1].bitcode, Ok(None));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod dxil;
mod kind;
mod sections;

use std::borrow::Cow;
use std::path::Path;
use std::{fmt, io};

pub use kind::Kind;

use crate::bitstream::Cursor;

/// How deep containers can nest. A universal file of archives of objects goes three deep.
const MOST_DEPTH: usize = 8;

/// A file inside a container, or a section of an object. The [module](self) has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Its name in each container around it, the outermost first: an architecture, or an archive's
    /// member. A section has one only if its object has several with bitcode.
    pub names: Vec<String>,
    /// Its bitstream, not yet checked, or `None` if it holds none.
    pub bitcode: Result<Option<Cow<'a, [u8]>>, Error>,
}

/// Why a member cannot be read.
///
/// ```
/// let member = opcodec_bitcode::container::Members::new(b"DXBC").next().unwrap();
/// assert!(member.bitcode.unwrap_err().to_string().contains("ends inside its header"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

type Loader<'a> = Box<dyn FnMut(&Path) -> io::Result<Vec<u8>> + 'a>;

/// The members of a file, in order. A damaged one does not end them.
///
/// A file that is no container is its own only member. The [module](self) has an example.
pub struct Members<'a> {
    /// What is still to be opened, the last first.
    pending: Vec<Pending<'a>>,
    /// The members in the file that was loaded last, the last first.
    loaded: Vec<Member<'static>>,
    loader: Option<Loader<'a>>,
}

struct Pending<'a> {
    names: Vec<String>,
    depth: usize,
    content: Content<'a>,
}

/// One level of a container: each thing in it, with its name if it has one.
type Parts<'a> = Vec<(Option<String>, Content<'a>)>;

enum Content<'a> {
    /// Anything, another container too.
    File(&'a [u8]),
    /// Bitcode, as its place says.
    Bitcode(&'a [u8]),
    /// The path of a thin archive's member.
    Thin(&'a [u8]),
    Nothing,
    Damaged(Error),
}

impl<'a> Members<'a> {
    /// The members of `file`. Those of a thin archive are errors, until it has a
    /// [loader](Self::with_loader).
    pub fn new(file: &'a [u8]) -> Self {
        let whole = Pending { names: Vec::new(), depth: 0, content: Content::File(file) };
        Self { pending: vec![whole], loaded: Vec::new(), loader: None }
    }

    /// Reads the members of a thin archive with `loader`, one at a time.
    ///
    /// It gets the path that the archive states, which is absolute or starts at the archive's folder.
    /// An archive can state any path, so the loader decides which it will read.
    ///
    /// ```
    /// use opcodec_bitcode::container::Members;
    ///
    /// let archive = format!("!<thin>\n{:48}{:<10}`\n", "tally.bc/", 0);
    /// let load = |path: &std::path::Path| std::fs::read(std::path::Path::new("../../examples/data").join(path));
    /// let member = Members::new(archive.as_bytes()).with_loader(load).next().unwrap();
    /// assert!(member.bitcode?.unwrap().starts_with(&opcodec_bitcode::MAGIC));
    /// # Ok::<(), opcodec_bitcode::container::Error>(())
    /// ```
    #[must_use]
    pub fn with_loader(self, loader: impl FnMut(&Path) -> io::Result<Vec<u8>> + 'a) -> Self {
        Self { loader: Some(Box::new(loader)), ..self }
    }

    fn open(
        &mut self,
        kind: Kind,
        file: &'a [u8],
        names: &[String],
        depth: usize,
    ) -> Result<(), Error> {
        if depth == MOST_DEPTH {
            return Err(Error(format!("containers nest past the limit of {MOST_DEPTH}")));
        }
        let parts = match kind {
            // Its paths would start at no folder.
            Kind::ThinArchive if depth > 0 => Err(Error("it is in another container".into())),
            Kind::Archive | Kind::ThinArchive => archive::members(file),
            Kind::Universal => archive::architectures(file),
            Kind::Elf | Kind::MachO | Kind::Coff => sections::of_object(file),
            Kind::Wasm => sections::of_wasm(file),
            Kind::Dxil => dxil::programs(file),
        };
        let parts =
            parts.map_err(|cause| Error(format!("this is {kind} that cannot be read: {cause}")))?;
        let nothing = parts.is_empty().then_some((None, Content::Nothing));
        for (name, content) in parts.into_iter().chain(nothing).rev() {
            let names = names.iter().cloned().chain(name).collect();
            self.pending.push(Pending { names, depth: depth + 1, content });
        }
        Ok(())
    }

    fn load(&mut self, path: &[u8], names: &[String], depth: usize) -> Result<(), Error> {
        let no_loader = || Error("it is a thin archive's member, and there is no loader".into());
        let loader = self.loader.as_mut().ok_or_else(no_loader)?;
        let file = loader(&archive::path(path)).map_err(|error| Error(error.to_string()))?;
        let whole =
            Pending { names: names.to_vec(), depth, content: archive::content(path, &file) };
        let members = Members { pending: vec![whole], loaded: Vec::new(), loader: None };
        self.loaded.extend(members.map(|Member { names, bitcode }| Member {
            names,
            bitcode: bitcode.map(|bitcode| bitcode.map(|bytes| bytes.into_owned().into())),
        }));
        self.loaded.reverse();
        Ok(())
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        while self.loaded.is_empty() {
            let Pending { names, depth, content } = self.pending.pop()?;
            let bitcode = match content {
                Content::File(file) if let Some(kind) = Kind::of(file) => {
                    let Err(error) = self.open(kind, file, &names, depth) else { continue };
                    Err(error)
                }
                Content::Thin(path) => {
                    let Err(error) = self.load(path, &names, depth) else { continue };
                    Err(error)
                }
                Content::File(file) => Ok(Cursor::is_bitstream(file).then_some(file.into())),
                Content::Bitcode(bytes) => Ok(Some(bytes.into())),
                Content::Nothing => Ok(None),
                Content::Damaged(error) => Err(error),
            };
            return Some(Member { names, bitcode });
        }
        self.loaded.pop()
    }
}

impl fmt::Debug for Members<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Members").finish_non_exhaustive()
    }
}

fn unreadable(error: object::Error) -> Error {
    Error(error.to_string())
}

/// Parts that overlap would let a small file stand for any amount of work.
fn ensure_disjoint(mut sizes: impl Iterator<Item = usize>, file: &[u8]) -> Result<(), Error> {
    let room = sizes.try_fold(file.len(), usize::checked_sub);
    room.map(drop).ok_or_else(|| Error("its parts overlap".into()))
}
