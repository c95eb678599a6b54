//! Voice calls on songbird, and hearing people in them.
