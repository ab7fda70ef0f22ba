//! The scoreboard as text.
