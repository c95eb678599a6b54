//! A local server that speaks Discord's protocol.
