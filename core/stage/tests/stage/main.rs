//! The stage as its clients meet it: raw WebSockets, plain HTTP, and discord.py.
#![cfg(test)]

mod audiences;
mod avatars;
mod buttons;
mod commands;
mod delivery;
mod discord_py;
mod faults;
mod handle;
mod lists;
mod posting;
mod refusals;
mod sessions;
mod support;
mod voice_calls;
mod voice_protocol;
mod voice_states;
mod voice_support;
mod world;
