//! Changes to a whole module.
