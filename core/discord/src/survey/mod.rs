//! What Discord says of a bot over REST alone.
