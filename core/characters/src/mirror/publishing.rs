//! Keeps one file in step with the log: by an append where that will do, and else by a rewrite.

use std::{path::Path, sync::Arc, time::Duration};

use greenroom_domain::{MessageId, ports::StoreResult, spec::Fleet};

use super::{
    Mirror,
    absorbing::Reading,
    groups::Group,
    rendering::Renderer,
    rewriting::{Plan, Survey},
};
use crate::{
    chat::{Stamp, append},
    fault::{Fault, on_file, on_whole_file},
    log::View,
    report_malformed,
};

/// An editor that saves in place may take several writes.
const STEADY_FOR: Duration = Duration::from_millis(50);
/// Up to this size a file is rewritten to put a late row in its place. A larger one gets it at the end.
const SMALL_FILE: u64 = 4 << 20;

impl Mirror {
    /// Returns false if someone else was writing to the file, so that it must be tried again.
    pub(super) async fn publish(&self, fleet: &Fleet, user_dir: &Path, view: &View) -> Result<bool, Fault> {
        let roles = self.cast.roles(&self.log, fleet, user_dir, view).await?;
        // A bot that has another card now goes on in that character's folder.
        if let Some(role) = roles.values().next().filter(|_| !view.is_group())
            && (view.stem.is_none() || (view.is_open() && view.stem.as_ref() != Some(&role.stem)))
        {
            self.note(view, |view| view.stem = Some(role.stem.clone())).await?;
        }
        let Some((revision, view)) = self.current(view) else { return Ok(true) };
        let Some(path) = view.path(user_dir) else { return Ok(true) };
        let stamp = on_file(&path, Stamp::at).await?;
        // A chat that a person has deleted comes back only once there is something new in it.
        if !view.is_due() && (stamp.is_none() || stamp == view.written) {
            return Ok(true);
        }
        let group = self.log.conversation(&view.conversation).and_then(|it| Group::of(fleet, &it, &view, &roles));
        if let Some(group) = group {
            on_file(&group.path(user_dir), move |path| group.ensure(path)).await?;
        }
        let renderer = Renderer { roles, is_group: view.is_group() };
        match stamp {
            Some(stamp) if self.append(&view, revision, (&path, stamp), &renderer).await? => Ok(true),
            _ => self.rewrite(fleet, &view, &path, renderer).await,
        }
    }

    async fn append(
        &self,
        view: &View,
        revision: u64,
        (path, stamp): (&Path, Stamp),
        renderer: &Renderer,
    ) -> Result<bool, Fault> {
        let mut ids: Vec<MessageId> = view.pending.iter().map(|(_, id)| *id).collect();
        ids.sort_unstable();
        let is_late = ids.first().copied() <= view.newest && stamp.bytes <= SMALL_FILE;
        if view.written != Some(stamp) || view.outdated_at.is_some() || is_late {
            return Ok(false);
        }
        let mut lines = String::new();
        for id in &ids {
            lines.extend(self.log.entry(&view.conversation, *id).await?.map(|entry| renderer.line(&entry, None)));
        }
        let marks = (view.mark, revision);
        let Some(stamp) = on_whole_file(path, move |path| append(path, stamp, &lines, marks)).await? else {
            return Ok(false);
        };
        let newest = view.newest.max(ids.last().copied());
        let written = |view: &mut View| {
            (view.written, view.mark, view.newest) = (Some(stamp), revision, newest);
            view.caught_up(revision);
        };
        self.note(view, written).await?;
        Ok(true)
    }

    async fn rewrite(&self, fleet: &Fleet, view: &View, path: &Path, renderer: Renderer) -> Result<bool, Fault> {
        let Some(reading) = self.read_back(fleet, view, path).await? else { return Ok(false) };
        let Some((revision, view)) = self.current(view) else { return Ok(true) };
        let (log, forgotten) = (Arc::clone(&self.log), self.log.forgotten());
        let survey = match reading.stamp {
            Some(_) => on_whole_file(path, move |path| Survey::of(path, &forgotten)).await?,
            None => Survey::default(),
        };
        let malformed = survey.malformed;
        let plan = Plan::new(&log, view.clone(), revision, reading, survey).await?;
        let newest = plan.newest;
        let Some((stamp, mark)) = on_whole_file(path, move |path| plan.carry_out(path, &log, &renderer)).await? else {
            return Ok(false);
        };
        report_malformed(path, malformed.saturating_sub(view.malformed));
        let written = |view: &mut View| {
            (view.written, view.mark, view.newest, view.malformed) = (Some(stamp), mark, newest, malformed);
            view.caught_up(revision);
        };
        self.note(&view, written).await?;
        Ok(true)
    }

    /// Takes a person's changes first, if there may be any. Absent while the file is changing.
    async fn read_back(&self, fleet: &Fleet, view: &View, path: &Path) -> Result<Option<Reading>, Fault> {
        let stamp = on_file(path, Stamp::at).await?;
        if stamp.is_none() || stamp == view.written {
            return Ok(Some(Reading { stamp, mark: stamp.map_or(0, |_| view.mark), ..Reading::default() }));
        }
        tokio::time::sleep(STEADY_FOR).await;
        if on_file(path, Stamp::at).await? != stamp {
            return Ok(None);
        }
        self.absorb(fleet, view, path).await
    }

    /// With its conversation's revision.
    fn current(&self, view: &View) -> Option<(u64, View)> {
        let conversation = self.log.conversation(&view.conversation)?;
        let current = conversation.views.get(view.number).filter(|current| current.name == view.name)?;
        Some((conversation.revision, current.clone()))
    }

    async fn note(&self, view: &View, change: impl FnOnce(&mut View)) -> StoreResult<()> {
        let mut draft = self.log.draft().await?;
        draft.view(view).map(change);
        draft.commit().await
    }
}
