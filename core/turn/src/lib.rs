//! One turn, from a trigger to a reply.
