//! Tests against real agents.
