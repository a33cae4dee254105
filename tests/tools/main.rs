//! The verifier, the graph, the reference, the lock file and a set's own command line.

mod flow;
mod lock;
mod lock_files;
mod lock_patterns;
mod lock_released;
mod lock_samples;
mod reference;
