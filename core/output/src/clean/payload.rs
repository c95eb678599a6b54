//! Finds the end of a tool call's arguments, which are JSON or close to it.

#[derive(Clone, Copy, Default)]
pub struct Payload {
    depth: usize,
    in_string: bool,
    escaping: bool,
}

impl Payload {
    pub fn in_string(self) -> bool {
        self.in_string
    }

    /// The state after `c`, or nothing if `c` closed the outermost bracket.
    pub fn after(mut self, c: char) -> Option<Self> {
        match c {
            _ if self.escaping => self.escaping = false,
            '\\' if self.in_string => self.escaping = true,
            '"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            '{' | '[' | '(' => self.depth += 1,
            '}' | ']' | ')' if self.depth <= 1 => return None,
            '}' | ']' | ')' => self.depth -= 1,
            _ => {}
        }
        Some(self)
    }
}
