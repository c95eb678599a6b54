//! Whether a transcript is something that a person meant to say.

use std::time::Duration;

use super::words::{share_found, words};

const NOISES: [&str; 19] = [
    "um", "umm", "uh", "uhh", "er", "erm", "ah", "oh", "eh", "hm", "hmm", "mm", "mmm", "mhm", "mmhmm", "huh", "ha",
    "haha", "heh",
];
/// Said over a bot, these mean "go on". Said in a silence, they are answers.
const BACKCHANNELS: [&str; 15] =
    ["yes", "yeah", "yep", "ok", "okay", "right", "sure", "i", "see", "got", "it", "cool", "nice", "wow", "true"];
/// Whisper writes these for silence, and people say them too.
const PHANTOMS: [&str; 7] = ["you", "thank you", "thanks", "thank you very much", "bye", "the end", "so"];
/// Whisper learned these from the ends of videos.
const CREDITS: [&str; 7] = [
    "thanks for watching",
    "thank you for watching",
    "please subscribe",
    "subtitles by",
    "amara org",
    "продолжение следует",
    "ご視聴ありがとうございました",
];
const HUSHES: [&str; 9] =
    ["stop", "stop it", "stop talking", "wait", "hold on", "be quiet", "shut up", "enough", "thats enough"];
const HUSH_PADDING: [&str; 7] = ["wait", "no", "ok", "okay", "hey", "please", "stop"];
const FAINT: f32 = 0.01;
const BRIEF: Duration = Duration::from_millis(200);

pub struct Evidence<'a> {
    pub text: &'a str,
    pub no_speech: Option<f32>,
    pub voiced: Duration,
    pub loudness: f32,
    /// What a bot was saying meanwhile, if one was.
    pub spoken_over: Option<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Judgement {
    Speech,
    /// It asks for silence and nothing else.
    Hush,
    /// With what it was.
    Filler(&'static str),
}

pub fn judge(evidence: &Evidence) -> Judgement {
    let said = words(&without_sound_effects(evidence.text));
    let (whole, no_speech) = (said.join(" "), evidence.no_speech.unwrap_or(0.0));
    let is_weak = evidence.voiced < BRIEF || evidence.loudness < FAINT || no_speech > 0.5;
    let is_noise = |word: &String| NOISES.contains(&word.as_str());
    let is_backchannel = |word: &String| is_noise(word) || BACKCHANNELS.contains(&word.as_str());
    match evidence.spoken_over {
        _ if said.iter().all(is_noise) => Judgement::Filler("no words"),
        _ if (is_weak && PHANTOMS.contains(&whole.as_str())) || no_speech > 0.8 || is_credit(&said, &whole) => {
            Judgement::Filler("what Whisper writes for silence")
        }
        _ if is_hush(&said) => Judgement::Hush,
        Some(_) if said.len() <= 3 && said.iter().all(is_backchannel) => Judgement::Filler("a sign of listening"),
        Some(bot) if is_echo(&said, &words(bot)) => Judgement::Filler("a bot's own speech, through a microphone"),
        _ => Judgement::Speech,
    }
}

/// As in "[BLANK_AUDIO]", "(coughs)" and "*music*".
fn without_sound_effects(text: &str) -> String {
    let mut is_inside = false;
    let is_kept = |c: &char| {
        is_inside = match c {
            '[' | '(' => true,
            ']' | ')' => false,
            '*' | '♪' => !is_inside,
            _ => is_inside,
        };
        !is_inside
    };
    text.chars().filter(is_kept).collect()
}

fn is_credit(said: &[String], whole: &str) -> bool {
    said.len() <= 8 && CREDITS.iter().any(|credit| whole.starts_with(credit))
}

fn is_hush(said: &[String]) -> bool {
    let is_padding = |word: &String| HUSH_PADDING.contains(&word.as_str());
    let cores = (0..said.len().min(4)).flat_map(|from| (from + 1..=said.len().min(from + 2)).map(move |to| (from, to)));
    cores.into_iter().any(|(from, to)| {
        HUSHES.contains(&said[from..to].join(" ").as_str()) && said[..from].iter().chain(&said[to..]).all(is_padding)
    })
}

/// By pairs of words, since a question about the answer has the answer's words too.
fn is_echo(said: &[String], bot: &[String]) -> bool {
    let pairs = |words: &[String]| words.windows(2).map(|pair| pair.join(" ")).collect::<Vec<_>>();
    said.len() >= 4 && share_found(&pairs(said), &pairs(bot)) >= 0.7
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOT: Option<&str> = Some("The train leaves at nine from the north station.");

    fn clear<'a>(text: &'a str, spoken_over: Option<&'a str>) -> Evidence<'a> {
        Evidence { text, no_speech: Some(0.1), voiced: Duration::from_millis(400), loudness: 0.1, spoken_over }
    }

    #[track_caller]
    fn check(texts: &[&str], spoken_over: Option<&str>, holds: fn(Judgement) -> bool) {
        texts.iter().for_each(|text| assert!(holds(judge(&clear(text, spoken_over))), "{text}"));
    }

    fn is_filler(judgement: Judgement) -> bool {
        matches!(judgement, Judgement::Filler(_))
    }

    #[test]
    fn filler_and_phantoms_are_dropped() {
        check(&["", " ... ", "Um, uh.", "Mm-hmm.", "[BLANK_AUDIO]", "(door closes)", "♪ la la ♪"], None, is_filler);
        check(&["Thanks for watching!", "Subtitles by the Amara.org community"], None, is_filler);
    }

    #[test]
    fn thank_you_counts_only_if_it_was_really_said() {
        check(&["Thank you.", "Bye!"], None, |judgement| judgement == Judgement::Speech);
        assert!(is_filler(judge(&Evidence { loudness: 0.002, ..clear("Thank you.", None) })));
        assert!(is_filler(judge(&Evidence { no_speech: Some(0.7), ..clear("you", None) })));
    }

    #[test]
    fn yes_is_an_answer_in_a_silence_and_no_interruption_over_a_bot() {
        check(&["Yes.", "Okay", "(laughs) Ada, go on"], None, |judgement| judgement == Judgement::Speech);
        check(&["Yes.", "Oh, I see.", "leaves at nine from the north"], BOT, is_filler);
        check(&["No!", "Which north station is the train at?"], BOT, |judgement| judgement == Judgement::Speech);
    }

    #[test]
    fn a_hush_is_the_whole_utterance() {
        check(&["Wait, stop.", "Okay, that's enough!", "stop stop stop", "Hold on, please"], BOT, |it| {
            it == Judgement::Hush
        });
        check(&["Where does the bus stop?", "Don't stop", "Wait for me"], BOT, |it| it == Judgement::Speech);
    }
}
