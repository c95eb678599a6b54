//! A list that grows without end, on a bounded number of messages. The first ones keep its start, and the last scrolls.

use greenroom_output::units;

pub const MOST_PAGES: usize = 3;
/// What a message leaves besides its heading and fence.
const ROOM: usize = 1850;
const MOST_ON_A_PAGE: usize = 30;
/// So many at either end may be on show.
const HEAD: usize = (MOST_PAGES - 1) * MOST_ON_A_PAGE;
const MOST_KEPT: usize = HEAD + 3 * MOST_ON_A_PAGE;

pub struct Pages<T> {
    pub items: Vec<T>,
    dropped: usize,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { items: Vec::new(), dropped: 0 }
    }
}

impl<T> Pages<T> {
    /// Where it must drop an item, it prefers one that `is_final`.
    pub fn push(&mut self, item: T, is_final: impl Fn(&T) -> bool) {
        if self.items.len() >= MOST_KEPT {
            let hidden = &self.items[HEAD..MOST_KEPT - MOST_ON_A_PAGE];
            self.items.remove(HEAD + hidden.iter().position(is_final).unwrap_or(0));
            self.dropped += 1;
        }
        self.items.push(item);
    }

    /// Each item must fit on a page.
    pub fn render(&self, render: impl Fn(&T) -> String) -> Vec<String> {
        let blocks: Vec<String> = self.items.iter().map(render).collect();
        let (mut rest, mut pages) = (&blocks[..], Vec::new());
        while !rest.is_empty() && pages.len() + 1 < MOST_PAGES {
            let (page, later) = rest.split_at(fitting(rest.iter()));
            pages.push(page.join("\n"));
            rest = later;
        }
        let (skipped, last) = rest.split_at(rest.len() - fitting(rest.iter().rev()));
        match skipped.len() + self.dropped {
            _ if last.is_empty() => {}
            0 => pages.push(last.join("\n")),
            hidden => pages.push(format!("… {hidden} not shown\n{}", last.join("\n"))),
        }
        pages
    }
}

fn fitting<'a>(blocks: impl Iterator<Item = &'a String>) -> usize {
    let mut used = 0;
    let fits = |block: &&String| {
        used += units(block) + 1;
        used <= ROOM
    };
    blocks.take(MOST_ON_A_PAGE).take_while(fits).count()
}
