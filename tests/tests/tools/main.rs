//! The verifier, the graph, the reference, the lock file and a set's own command line.

mod flow;
mod lock;
mod own_command;
mod reference;
mod sample_set;
mod spirv;
