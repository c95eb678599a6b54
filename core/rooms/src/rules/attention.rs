//! Who needs no address in a room just now, and whether people seem to call in vain.

use greenroom_domain::{BotKey, Cue, UnixMs, UserId, spec::Listening};

use super::words::{share_found, words};

const GOODBYES: [&str; 8] =
    ["bye", "goodbye", "good night", "goodnight", "see you", "thats all", "thats it", "never mind"];
const LONGEST_GOODBYE: usize = 6;
const GREETINGS: [&str; 6] = ["hey", "hi", "hello", "ok", "okay", "so"];
/// People pause after a name for long enough to end the utterance, so what follows this soon is for that bot.
const CALL_HOLDS_MS: i64 = 5_000;
/// Someone who says the same again this soon, with no answer, was probably calling a bot.
const REPEAT_WITHIN_MS: i64 = 20_000;
const MISSES_WITHIN_MS: i64 = 10 * 60_000;
const MISSES_WORTH_AN_ALERT: usize = 2;

#[derive(Default)]
pub struct Attention {
    focus: Option<Focus>,
    last_answerer: Option<BotKey>,
    unanswered: Option<(UserId, Vec<String>, UnixMs)>,
    misses: Vec<UnixMs>,
    has_paused: bool,
}

struct Focus {
    person: UserId,
    bots: Vec<BotKey>,
    last_stirred: UnixMs,
    /// They have said a name and nothing else. That holds in any mode, for one utterance.
    is_call: bool,
}

pub struct Moment {
    pub mode: Listening,
    pub focus_for_ms: i64,
    pub now: UnixMs,
}

impl Attention {
    pub fn cue_for_person(&self, person: UserId, present: Vec<BotKey>, moment: &Moment) -> Cue {
        let host = self.last_answerer.as_ref().filter(|bot| present.contains(bot)).or(present.first());
        let is_open = matches!(moment.mode, Listening::OpenMic | Listening::Group);
        let focus = self.focus.iter().filter(|focus| focus.holds(person, moment));
        Cue {
            open_to: host.filter(|_| is_open).cloned().into_iter().collect(),
            focus: focus.flat_map(|focus| focus.bots.clone()).collect(),
            in_group: moment.mode == Listening::Group,
            present,
        }
    }

    /// In a group conversation the word passes round the room, unless a bot names another.
    pub fn cue_for_bot(bot: &BotKey, present: Vec<BotKey>, mode: Listening) -> Cue {
        let after = present.iter().skip_while(|other| *other != bot).chain(&present).find(|other| *other != bot);
        Cue {
            open_to: Vec::new(),
            focus: after.cloned().into_iter().collect(),
            in_group: mode == Listening::Group,
            present,
        }
    }

    /// Whether this person has only called a bot so far, so that their next words replace that call.
    pub fn is_calling(&self, person: UserId, moment: &Moment) -> bool {
        self.focus.as_ref().is_some_and(|focus| focus.is_call && focus.holds(person, moment))
    }

    /// A long question must not run out the focus in which it began.
    pub fn person_began(&mut self, person: UserId, moment: &Moment) {
        if let Some(focus) = self.focus.as_mut().filter(|focus| focus.holds(person, moment)) {
            // Further ahead than any utterance lasts; `person_ended` takes it back.
            focus.last_stirred = moment.now + 10 * 60_000;
        }
    }

    pub fn person_ended(&mut self, person: UserId, now: UnixMs) {
        if let Some(focus) = self.focus.as_mut().filter(|focus| focus.person == person) {
            focus.last_stirred = focus.last_stirred.min(now);
        }
    }

    /// Returns whether it now seems that a name keeps being missed.
    pub fn person_said(
        &mut self,
        person: UserId,
        text: &str,
        answerers: Vec<BotKey>,
        by_name: bool,
        now: UnixMs,
    ) -> bool {
        let said = words(text);
        self.has_paused = false;
        self.focus.take_if(|focus| focus.person != person || is_goodbye(&said));
        let earlier = self.unanswered.take();
        if let Some(answerer) = answerers.first() {
            self.last_answerer = Some(answerer.clone());
            let is_call = by_name && said.iter().filter(|word| !GREETINGS.contains(&word.as_str())).count() == 1;
            self.focus = (!is_goodbye(&said)).then_some(Focus { person, bots: answerers, last_stirred: now, is_call });
            return false;
        }
        let is_repeat = earlier.is_some_and(|(who, before, when)| {
            let alike = share_found(&said, &before).min(share_found(&before, &said));
            who == person && now - when <= REPEAT_WITHIN_MS && said.len() >= 3 && alike >= 0.6
        });
        self.unanswered = Some((person, said, now));
        self.misses.retain(|when| now - when <= MISSES_WITHIN_MS);
        self.misses.extend(is_repeat.then_some(now));
        is_repeat && self.misses.len() >= MISSES_WORTH_AN_ALERT
    }

    /// The focus runs from the end of the answer, however long that took.
    pub fn bot_finished(&mut self, bot: &BotKey, now: UnixMs) {
        if let Some(focus) = self.focus.as_mut().filter(|focus| focus.bots.contains(bot)) {
            focus.last_stirred = focus.last_stirred.max(now);
        }
    }

    /// Returns whether to say so, which is once until a person speaks.
    pub fn cap_reached(&mut self) -> bool {
        !std::mem::replace(&mut self.has_paused, true)
    }

    pub fn close_focus(&mut self) {
        self.focus = None;
    }
}

impl Focus {
    fn holds(&self, person: UserId, moment: &Moment) -> bool {
        let as_call = if self.is_call { CALL_HOLDS_MS } else { i64::MIN };
        let span = if moment.mode == Listening::Focus { moment.focus_for_ms.max(as_call) } else { as_call };
        self.person == person && moment.now - self.last_stirred < span
    }
}

/// It ends on a farewell, but for a name or a "for now".
fn is_goodbye(said: &[String]) -> bool {
    let ends_on_one = |cut: usize| {
        let rest = format!(" {}", said[..said.len().saturating_sub(cut)].join(" "));
        GOODBYES.iter().any(|goodbye| rest.ends_with(&format!(" {goodbye}")))
    };
    let is_for_now = said.ends_with(&["for".into(), "now".into()]);
    said.len() <= LONGEST_GOODBYE && (ends_on_one(0) || ends_on_one(1) || (is_for_now && ends_on_one(2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HANA: UserId = UserId(1);
    const OMAR: UserId = UserId(2);

    fn bots(keys: &[&str]) -> Vec<BotKey> {
        keys.iter().map(|key| (*key).into()).collect()
    }

    fn at(mode: Listening, seconds: i64) -> Moment {
        Moment { mode, focus_for_ms: 30_000, now: seconds * 1000 }
    }

    fn woken() -> Attention {
        let mut attention = Attention::default();
        attention.person_said(HANA, "Bram, a question", bots(&["bram"]), true, 0);
        attention
    }

    fn has_focus(attention: &Attention, person: UserId, seconds: i64) -> bool {
        attention.cue_for_person(person, bots(&["ada", "bram"]), &at(Listening::Focus, seconds)).focus
            == bots(&["bram"])
    }

    #[test]
    fn a_focus_opens_for_one_person_is_refreshed_and_times_out() {
        let mut attention = woken();
        assert_eq!(
            [(HANA, 29), (OMAR, 1), (HANA, 30)].map(|(who, at)| has_focus(&attention, who, at)),
            [true, false, false]
        );
        attention.bot_finished(&"bram".into(), 40_000);
        attention.person_began(HANA, &at(Listening::Focus, 69));
        attention.person_ended(HANA, 110_000);
        assert_eq!([111, 140].map(|at| has_focus(&attention, HANA, at)), [true, false]);
        attention.person_began(HANA, &at(Listening::Focus, 141));
        assert!(!has_focus(&attention, HANA, 142));
    }

    #[test]
    fn a_goodbye_or_another_speaker_closes_it() {
        for (who, text, answerers, stays) in [
            (HANA, "Thanks, that's all for now.", &["bram"][..], false),
            (HANA, "Okay, bye Bram!", &["bram"], false),
            (HANA, "Where does the bus stop?", &["bram"], true),
            (HANA, "How do I say goodbye in French?", &["bram"], true),
            (OMAR, "Lunch, anyone?", &[], false),
        ] {
            let mut attention = woken();
            attention.person_said(who, text, bots(answerers), false, 1000);
            assert_eq!(has_focus(&attention, HANA, 2), stays, "{text}");
        }
    }

    #[test]
    fn a_bare_name_holds_for_one_utterance_in_any_mode() {
        let mut attention = Attention::default();
        attention.person_said(HANA, "Hey Bram,", bots(&["bram"]), true, 0);
        let is_calling =
            |attention: &Attention, who, seconds| attention.is_calling(who, &at(Listening::WakeWord, seconds));
        assert_eq!(
            [(HANA, 4), (OMAR, 4), (HANA, 5)].map(|(who, at)| is_calling(&attention, who, at)),
            [true, false, false]
        );
        assert_eq!(attention.cue_for_person(HANA, bots(&["bram"]), &at(Listening::WakeWord, 4)).focus, bots(&["bram"]));
        attention.person_said(HANA, "Lights.", bots(&["bram"]), false, 4000);
        assert!(!is_calling(&attention, HANA, 4));
    }

    #[test]
    fn an_open_mic_goes_to_one_bot_and_a_wake_word_to_none() {
        let cue = |attention: &Attention, mode| attention.cue_for_person(OMAR, bots(&["ada", "bram"]), &at(mode, 1));
        assert_eq!(cue(&Attention::default(), Listening::OpenMic).open_to, bots(&["ada"]));
        assert_eq!(cue(&woken(), Listening::OpenMic).open_to, bots(&["bram"]));
        assert_eq!(cue(&woken(), Listening::WakeWord), Cue { present: bots(&["ada", "bram"]), ..Cue::default() });
    }

    #[test]
    fn the_word_passes_round_and_the_cap_is_announced_once() {
        let next = |bot: &str, present| Attention::cue_for_bot(&bot.into(), bots(present), Listening::Group).focus;
        assert_eq!(next("bram", &["ada", "bram", "cleo"]), bots(&["cleo"]));
        assert_eq!(next("cleo", &["ada", "bram", "cleo"]), bots(&["ada"]));
        assert_eq!(next("ada", &["ada"]), []);
        let mut attention = woken();
        assert_eq!([attention.cap_reached(), attention.cap_reached()], [true, false]);
        attention.person_said(HANA, "go on", Vec::new(), false, 1);
        assert!(attention.cap_reached());
    }

    #[test]
    fn saying_the_same_again_and_again_unanswered_is_a_likely_miss() {
        let alerts = |texts: [&str; 3]| {
            let mut attention = Attention::default();
            texts.map(|text| attention.person_said(HANA, text, Vec::new(), false, 0))
        };
        assert_eq!(
            alerts(["Eight a, what time is it?", "Hey there, what time is it", "Later what time is it"]),
            [false, false, true]
        );
        assert_eq!(alerts(["I had a long day", "So did you sleep well", "Shall we play now"]), [false; 3]);
    }
}
