//! A reply as it grows. Each segment goes through cleanup, the persona plugins, review and the host guard.

use std::sync::Arc;

use greenroom_domain::{
    Outcome, RawOutput, Reason, TextReply,
    ports::{Scene, Shaper},
    spec::ModelSettings,
};
use greenroom_output::{Aside, Cleaner, Ending, Release};

use crate::{Reviewer, Work};

/// No silence token is longer.
const LONGEST_SILENCE: usize = 64;

pub struct Reply<'a> {
    work: Work<'a>,
    scene: Arc<Scene>,
    cleaner: Cleaner,
    shaper: Box<dyn Shaper>,
    reviewers: Vec<Box<dyn Reviewer + 'a>>,
    shaped: String,
    /// A plugin has dropped the rest.
    ended: bool,
}

impl<'a> Reply<'a> {
    pub fn new(work: Work<'a>, scene: Arc<Scene>, settings: &ModelSettings) -> Self {
        let brief = work.brief;
        let cleaner = Cleaner::new(settings.starts_in_reasoning).masking(brief.redactor.clone());
        let shaper = brief.persona.begin_reply(brief.call.clone(), scene.clone());
        Self { work, scene, cleaner, shaper, reviewers: reviewers(work), shaped: String::new(), ended: false }
    }

    pub fn is_ended(&self) -> bool {
        self.ended
    }

    pub fn asides(&mut self) -> Vec<Aside> {
        self.cleaner.take_asides()
    }

    pub fn bytes(&self) -> usize {
        self.shaped.len()
    }

    pub fn precedes_calls(&mut self) {
        self.reviewers.iter_mut().for_each(|reviewer| reviewer.precedes_calls());
    }

    /// Returns the new draft, if there is one.
    pub async fn push(&mut self, output: &RawOutput) -> Result<Option<TextReply>, Outcome> {
        let releases = self.cleaner.push(output);
        if releases.is_empty() {
            return Ok(None);
        }
        for release in releases {
            self.take(release, false).await?;
        }
        Ok(Some(self.guarded().unwrap_or_default()))
    }

    pub async fn finish(mut self) -> Result<TextReply, Outcome> {
        let mut finish = std::mem::replace(&mut self.cleaner, Cleaner::new(false)).finish();
        let empty = || {
            Outcome::failed(
                Reason::EmptyReply,
                "its reply was empty or held nothing to post; a model that reasons may need more `max_tokens`",
            )
        };
        match finish.ending {
            _ if self.ended => {}
            Ending::ChoseSilence => return Err(Outcome::Silent(Reason::ModelSilent)),
            Ending::Empty => return Err(empty()),
            Ending::Reply => {
                let last = finish.releases.pop_if(|release| matches!(release, Release::Segment(_)));
                for release in finish.releases {
                    self.take(release, false).await?;
                }
                self.take(last.unwrap_or(Release::Segment(String::new())), true).await?;
            }
        }
        let text = self.guarded().ok_or(Outcome::Silent(Reason::ModelSilent))?;
        if text.as_str().is_empty() { Err(empty()) } else { Ok(text) }
    }

    async fn take(&mut self, release: Release, last: bool) -> Result<(), Outcome> {
        match release {
            _ if self.ended => {}
            Release::Restart => {
                self.shaper = self.work.brief.persona.begin_reply(self.work.brief.call.clone(), self.scene.clone());
                self.reviewers = reviewers(self.work);
                self.shaped.clear();
            }
            Release::Segment(text) => {
                let shaped = self.shaper.shape(text, last).await;
                let shaped = shaped.map_err(|failure| Outcome::failed(Reason::PluginFailed, failure))?;
                let review =
                    |text: String, reviewer: &mut Box<dyn Reviewer + 'a>| reviewer.review(&text, last || shaped.end);
                self.shaped.push_str(&self.reviewers.iter_mut().fold(shaped.text, review));
                self.ended = shaped.end;
            }
        }
        Ok(())
    }

    /// Absent if shaping has laid bare a silence token, as in "Ada: NO_REPLY".
    fn guarded(&self) -> Option<TextReply> {
        let is_silence = self.shaped.len() <= LONGEST_SILENCE && {
            let mut cleaner = Cleaner::new(false);
            cleaner.push(&RawOutput::new(&*self.shaped));
            cleaner.finish().ending == Ending::ChoseSilence
        };
        (!is_silence).then(|| self.work.brief.redactor.reply(&self.shaped))
    }
}

fn reviewers<'a>(work: Work<'a>) -> Vec<Box<dyn Reviewer + 'a>> {
    let features = || work.brief.features.iter();
    let mut deeds = work.observer.deeds();
    deeds.extend(features().flat_map(|feature| feature.deeds(work.brief)));
    features().filter_map(|feature| feature.reviewer(work, &deeds)).collect()
}
