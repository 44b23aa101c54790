//! A compiler for what teams tell their coding agents.
