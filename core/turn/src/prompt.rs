//! From the gathered material to what the persona plugin is given.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use greenroom_domain::{
    HistoryRow, HistoryText, Person,
    ports::{Line, Portrayal, Prompt, Role, Scene},
};

use crate::{Brief, Material};

const LONGEST_QUOTE: usize = 600;

pub struct Draft {
    pub scene: Arc<Scene>,
    pub prompt: Prompt,
    /// How many lines at the end, from the trigger on, must survive trimming.
    essential: usize,
    /// How many of those have an author.
    essential_speakers: usize,
}

impl Draft {
    /// As `essential`, for a prompt to which plugins may have added lines of their own after the trigger.
    pub fn essential_in(&self, shaped: &Prompt) -> usize {
        let from_the_end = shaped.lines.iter().rev().enumerate().filter(|(_, line)| line.author.is_some());
        let trigger = from_the_end.take(self.essential_speakers).last();
        trigger.map_or(0, |(after, _)| after + 1).max(self.essential)
    }
}

pub fn draft(brief: &Brief, material: Material, portrayal: Portrayal) -> Draft {
    let Material { system, earlier, trigger, quoted, answers, files, notes, .. } = material;
    let is_obvious = |quoted: &&HistoryRow| earlier.last().is_some_and(|previous| previous.id == quoted.id);
    let quoted = quoted.as_ref().filter(|quoted| !is_obvious(quoted));
    let rows: Vec<&HistoryRow> = earlier.iter().chain([&trigger]).chain(&answers).chain(quoted).collect();
    let scene = scene(brief, &rows, trigger.author.person.clone(), portrayal);

    let mut lines = to_lines(brief, &earlier);
    let note = |text: &HistoryText| Line { role: Role::User, speaker: None, author: None, text: text.as_str().into() };
    lines.extend(notes.iter().map(note));
    let before_trigger = lines.len();
    let mut asked = line(brief, &trigger);
    if let Some(quoted) = quoted {
        let text: String = quoted.text.as_str().chars().take(LONGEST_QUOTE).collect();
        asked.text = format!("(replying to {}: \"{text}\") {}", name(brief, &quoted.author.person), asked.text);
    }
    files.iter().for_each(|file| asked.text.extend(["\n\n", file.as_str()]));
    lines.push(asked);
    lines.extend(to_lines(brief, &answers));
    let essential_speakers = lines[before_trigger..].iter().filter(|line| line.author.is_some()).count();
    Draft {
        scene: Arc::new(scene),
        essential: lines.len() - before_trigger,
        essential_speakers,
        prompt: Prompt { system, lines },
    }
}

/// The chunks of one answer become one line.
fn to_lines(brief: &Brief, rows: &[HistoryRow]) -> Vec<Line> {
    let messages = rows.chunk_by(|a, b| a.answer.is_some() && a.answer == b.answer);
    let whole = |chunks: &[HistoryRow]| {
        let text = chunks.iter().map(|chunk| chunk.text.as_str()).collect::<Vec<_>>().join("\n");
        chunks.first().map(|first| Line { text, ..line(brief, first) })
    };
    messages.filter_map(whole).collect()
}

fn line(brief: &Brief, row: &HistoryRow) -> Line {
    let text = row.text.as_str().into();
    if row.answer.as_ref().is_some_and(|answer| answer.bot == brief.bot.spec.key) {
        return Line { role: Role::Assistant, speaker: None, author: None, text };
    }
    Line { role: Role::User, speaker: Some(name(brief, &row.author.person)), author: Some(row.author.id()), text }
}

/// A fleet bot goes by its name in the file, whatever its account is called.
fn name(brief: &Brief, person: &Person) -> String {
    let bot = brief.others.iter().chain([&brief.bot]).find(|bot| bot.user == Some(person.id));
    bot.map_or(&person.name, |bot| &bot.spec.name).clone()
}

fn scene(brief: &Brief, rows: &[&HistoryRow], speaker: Person, portrayal: Portrayal) -> Scene {
    let mentioned = rows.iter().flat_map(|row| &row.mentions);
    let authors = rows.iter().map(|row| &row.author.person);
    let people: BTreeMap<_, _> = mentioned.chain(authors).map(|person| (person.id, person)).collect();
    let labelled: BTreeSet<u64> = rows.iter().flat_map(|row| role_and_channel_ids(row.text.as_str())).collect();
    let place = brief.turn.setting();
    Scene {
        bot: brief.bot.clone(),
        others: brief.others.clone(),
        speaker,
        people: people.into_values().cloned().collect(),
        labels: labelled.into_iter().filter_map(|id| Some((id, brief.link.label(place.server?, id)?))).collect(),
        place,
        channel_name: brief.fleet.channel_at(&place).map(|channel| channel.name.clone()),
        portrayal,
    }
}

fn role_and_channel_ids(text: &str) -> impl Iterator<Item = u64> {
    text.split('<').skip(1).filter_map(|tag| {
        let (id, _) = tag.strip_prefix("@&").or_else(|| tag.strip_prefix('#'))?.split_once('>')?;
        id.parse().ok()
    })
}
