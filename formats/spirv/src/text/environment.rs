//! The names of `--target-env`.

use crate::Version;

/// A client of SPIR-V, which decides a module's version.
///
/// ```
/// use opcodec_spirv::{Version, text::Environment};
///
/// assert_eq!(Environment::named("vulkan1.1").unwrap().version, Version::new(1, 3));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Environment {
    /// Its name in SPIRV-Tools.
    pub name: &'static str,
    /// The latest version that it takes.
    pub version: Version,
}

const fn takes(name: &'static str, minor: u8) -> Environment {
    Environment { name, version: Version::new(1, minor) }
}

impl Environment {
    /// Every environment.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        takes("spv1.0", 0), takes("spv1.1", 1), takes("spv1.2", 2), takes("spv1.3", 3),
        takes("spv1.4", 4), takes("spv1.5", 5), takes("spv1.6", 6),
        takes("vulkan1.0", 0), takes("vulkan1.1", 3), takes("vulkan1.1spv1.4", 4),
        takes("vulkan1.2", 5), takes("vulkan1.3", 6), takes("vulkan1.4", 6),
        takes("opencl1.2", 0), takes("opencl1.2embedded", 0),
        takes("opencl2.0", 0), takes("opencl2.0embedded", 0),
        takes("opencl2.1", 0), takes("opencl2.1embedded", 0),
        takes("opencl2.2", 2), takes("opencl2.2embedded", 2),
        takes("opengl4.0", 0), takes("opengl4.1", 0), takes("opengl4.2", 0),
        takes("opengl4.3", 0), takes("opengl4.5", 0),
    ];

    /// The environment of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|each| each.name == name)
    }
}
