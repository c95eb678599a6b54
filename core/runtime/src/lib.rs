//! The fleet's actors, its reconciler and its control surface.
