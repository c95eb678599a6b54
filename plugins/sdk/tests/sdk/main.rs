//! The SDK as a plugin's author meets it.

#![cfg(test)]

mod clock;
mod portrayal;
mod replies;
mod routing;
mod settings;
