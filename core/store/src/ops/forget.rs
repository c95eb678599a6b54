//! Removing all that the engine keeps of one person, in short steps between which other work goes on.
//!
//! Message records go last. They tell which answers were to the person, so a run that is cut short can be repeated.

mod traces;
mod visits;

use std::ops::Bound;

use greenroom_domain::{ports::*, *};

use self::visits::Forgetting;
use crate::{
    StoreOn,
    archive::kinds::*,
    engine::Engine,
    txn::{Entry, Txn},
};

/// Other work waits while one step runs.
const STEP: usize = 512;

type Visit<T> = fn(&mut Forgetting, &mut Txn, Entry<T>) -> StoreResult<()>;

impl<E: Engine> StoreOn<E> {
    pub(crate) async fn forget_person(&self, epoch: Epoch, person: UserId) -> StoreResult<u64> {
        // In keys, 0 stands for a whole channel and for the operators.
        if person.0 == 0 {
            return Err(StoreError::Refused("no user has the id 0".into()));
        }
        let mut work = Forgetting::new(person);
        work = self.write(epoch, |txn| work.end_open_work(txn).map(|()| work)).await?;
        work = self.sweep(epoch, work, MESSAGE, Forgetting::learn_from_record).await?;
        work = self.sweep(epoch, work, HISTORY, Forgetting::learn_from_row).await?;
        work = self.sweep(epoch, work, NEWS, Forgetting::news).await?;
        work = self.sweep(epoch, work, HISTORY, Forgetting::row).await?;
        work = self.sweep(epoch, work, TRAFFIC, Forgetting::traffic).await?;
        work = self.sweep(epoch, work, EXCHANGE, Forgetting::exchange).await?;
        work = self.sweep(epoch, work, LAST_ANSWER, Forgetting::keyed_last).await?;
        work = self.sweep(epoch, work, STOP, Forgetting::keyed_last).await?;
        work = self.sweep(epoch, work, RATE, Forgetting::rate_limit).await?;
        work = self.sweep(epoch, work, SPENDING, Forgetting::spending).await?;
        work = self.sweep(epoch, work, PLUGIN_STATE, Forgetting::plugin_state).await?;
        work = self.sweep(epoch, work, MEMO, Forgetting::memo).await?;
        work = self.sweep(epoch, work, MESSAGE, Forgetting::record).await?;
        self.news.notify_one();
        Ok(work.changed)
    }

    async fn sweep<T: 'static>(
        &self,
        epoch: Epoch,
        mut work: Forgetting,
        kind: Kind,
        visit: Visit<T>,
    ) -> StoreResult<Forgetting> {
        let mut next = Some(kind.all::<T>().into_bytes());
        while let Some(from) = next {
            let end = kind.all::<T>().end();
            let step = move |txn: &mut Txn| {
                let mut entries = txn.long_range::<T>(Bound::Included(from), end);
                entries.by_ref().take(STEP).try_for_each(|entry| visit(&mut work, txn, entry?))?;
                Ok((work, entries.next().transpose()?.map(|entry| entry.key.into_bytes())))
            };
            (work, next) = self.write(epoch, step).await?;
        }
        Ok(work)
    }
}
