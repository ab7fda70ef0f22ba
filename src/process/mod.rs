//! Runs other people's commands.
