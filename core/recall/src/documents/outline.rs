//! The headings and paragraphs of Markdown. Plain text is paragraphs alone.

use super::window::tokens;

/// A longer line is no title, whatever marks it.
const MAX_TITLE_TOKENS: usize = 40;

pub(super) enum Block<'a> {
    Heading {
        level: usize,
        title: &'a str,
    },
    /// With the blank lines in it, if it is fenced code.
    Paragraph(&'a str),
}

pub(super) fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let (mut start, mut end) = (0, 0);
    // The line that ends the code or the front matter that is being read.
    let mut fence: Option<&str> = None;
    for line in text.split_inclusive('\n') {
        let (at, bare) = (end, line.trim());
        end += line.len();
        if let Some(marks) = fence {
            fence = fence.filter(|_| !(bare.starts_with(marks) && bare.bytes().all(|it| marks.as_bytes()[0] == it)));
        } else if let Some(marks) = opening_fence(bare).or((at == 0 && bare == "---").then_some(bare)) {
            fence = Some(marks);
        } else if let Some(heading) = underlined(&text[start..at], bare) {
            blocks.push(heading);
            start = end;
        } else if let heading = marked(line)
            && (heading.is_some() || bare.is_empty())
        {
            blocks.extend(paragraph(&text[start..at]).into_iter().chain(heading));
            start = end;
        }
    }
    blocks.extend(paragraph(&text[start..]));
    blocks
}

fn paragraph(lines: &str) -> Option<Block<'_>> {
    Some(lines.trim_end()).filter(|lines| !lines.is_empty()).map(Block::Paragraph)
}

fn opening_fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !rest.contains(mark)).then_some(marks)
}

fn marked(line: &str) -> Option<Block<'_>> {
    let line = Some(line.trim()).filter(|_| !line.starts_with("    ") && !line.starts_with('\t'))?;
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    // Closing marks follow a space, unlike the one in C#.
    let title = Some(rest.trim_end_matches('#')).filter(|title| title.ends_with(' ')).unwrap_or(rest);
    heading(level, title).filter(|_| (1..=6).contains(&level) && rest.starts_with([' ', '\t']))
}

fn underlined<'a>(above: &'a str, line: &str) -> Option<Block<'a>> {
    let level = 1 + ['=', '-'].iter().position(|&mark| line.len() >= 3 && line.chars().all(|it| it == mark))?;
    heading(level, Some(above.trim()).filter(|above| !above.contains('\n'))?)
}

fn heading(level: usize, title: &str) -> Option<Block<'_>> {
    let title = title.trim();
    (!title.is_empty() && tokens(title) <= MAX_TITLE_TOKENS).then_some(Block::Heading { level, title })
}
