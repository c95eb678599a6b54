//! Carries one reply, segment by segment, through a persona or speech chain. Each call starts afresh, so this
//! remembers for each what it was given and what it returned.

use std::{mem, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::ports::{PluginFailure, Shaped, Shaper};

use crate::{
    bindings::types,
    fault::Fault,
    plugin::{Answer, Occasion, Plugin, World},
    sandbox::Sandbox,
};

pub(crate) struct Reply<W: ShapesReplies> {
    chain: Arc<[Plugin<W>]>,
    /// One for each plugin.
    records: Vec<Record>,
    occasion: Occasion,
    context: Arc<W::Context>,
    state: State,
}

pub(crate) trait ShapesReplies: World {
    /// What the world passes beside each segment.
    type Context: Send + Sync;

    fn shape(
        &self,
        sandbox: &mut Sandbox,
        call: &types::Call,
        context: &Self::Context,
        segment: &types::Segment,
    ) -> Answer<types::Shaped>;
}

#[derive(Clone, Default)]
struct Record {
    before: String,
    returned: String,
    /// Not yet given to a plugin that needs the whole reply.
    held: String,
    /// It has failed, and is left out of the rest of this reply.
    skipped: bool,
}

enum State {
    Open,
    Ended,
    /// For good: a plugin that missed a segment could misread the rest, say as prose when it is code.
    Failed(PluginFailure),
}

impl<W: ShapesReplies> Reply<W> {
    pub(crate) fn new(chain: Arc<[Plugin<W>]>, occasion: Occasion, context: W::Context) -> Self {
        let records = vec![Record::default(); chain.len()];
        Self { chain, records, occasion, context: Arc::new(context), state: State::Open }
    }

    async fn pass_along(&mut self, mut text: String, last: bool) -> Result<Shaped, PluginFailure> {
        let mut end = false;
        for (plugin, record) in self.chain.iter().zip(&mut self.records).filter(|(_, record)| !record.skipped) {
            let last = last || end;
            record.held += &mem::take(&mut text);
            if !last && (plugin.whole_reply || record.held.is_empty()) {
                break;
            }
            let Record { before, returned, held, skipped } = record;
            let segment =
                types::Segment { before: before.clone(), returned: returned.clone(), text: mem::take(held), last };
            let given_from = before.len();
            *before += &segment.text;

            // This stands if the future is dropped during the call.
            self.state = State::Failed(plugin.failure(&Fault::Cancelled));
            let context = self.context.clone();
            let job = move |world: &W, sandbox: &mut _, call: &_| world.shape(sandbox, call, &context, &segment);
            // The limit holds for the reply as a whole, or many segments could add up to any size.
            let (limit, so_far) = (plugin.output_limit(), returned.len());
            let fits = |shaped: &types::Shaped| {
                (so_far + shaped.text.len() <= limit).then_some(()).ok_or(Fault::Output(limit))
            };
            let shaped = match plugin.call(&self.occasion, job, fits).await {
                Ok(shaped) => shaped,
                Err(failure) => {
                    plugin.excuse(failure)?;
                    (text, *skipped) = (before.split_off(given_from), true);
                    continue;
                }
            };
            if last || shaped.end {
                plugin.succeeded();
            }
            *returned += &shaped.text;
            text = shaped.text;
            end |= shaped.end;
        }
        Ok(Shaped { text, end })
    }
}

#[async_trait]
impl<W: ShapesReplies> Shaper for Reply<W> {
    async fn shape(&mut self, text: String, last: bool) -> Result<Shaped, PluginFailure> {
        match &self.state {
            State::Open => {}
            State::Ended => return Ok(Shaped { text: String::new(), end: true }),
            State::Failed(failure) => return Err(failure.clone()),
        }
        let result = self.pass_along(text, last).await;
        self.state = match &result {
            Ok(shaped) if last || shaped.end => State::Ended,
            Ok(_) => State::Open,
            Err(failure) => State::Failed(failure.clone()),
        };
        result
    }
}
