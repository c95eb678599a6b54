//! The offers on the shelves. Only the node that holds an offer's bot has it in RAM.

use greenroom_domain::{BotKey, UserId, ports::StoreResult};

use super::{CLOSE_WITHIN, Retries, offer::Offer};
use crate::shelf;

impl Retries {
    pub fn clear(&self) {
        self.offers.lock().clear();
    }

    pub async fn inherit(&self, is_meant: &(dyn Fn(&BotKey) -> bool + Sync)) -> StoreResult<()> {
        for (key, offer) in self.shelved().await? {
            if is_meant(&offer.turn.key.bot) {
                self.offers.lock().insert(key, offer);
            } else if self.backstage.now() >= offer.expires + CLOSE_WITHIN {
                // Its bot has had no node for all that time.
                self.unshelve(&key).await?;
            }
        }
        self.stirred.notify_one();
        Ok(())
    }

    pub async fn forget(&self, person: UserId) -> StoreResult<u64> {
        let keys: Vec<_> = self.offers.lock().extract_if(.., |_, it| it.concerns(person)).map(|(key, _)| key).collect();
        for key in &keys {
            self.shelve(key).await?;
        }
        Ok(keys.len() as u64)
    }

    pub async fn forget_shelved(&self, person: UserId) -> StoreResult<u64> {
        let mut theirs = self.shelved().await?;
        theirs.retain(|(_, offer)| offer.concerns(person));
        for (key, _) in &theirs {
            self.unshelve(key).await?;
        }
        Ok(theirs.len() as u64)
    }

    pub(super) async fn shelve(&self, key: &str) -> StoreResult<()> {
        let _shelving = self.shelving.lock().await;
        let offer = self.offers.lock().get(key).cloned();
        shelf::write(&*self.backstage, shelf::RETRIES, key, offer.as_ref()).await
    }

    async fn unshelve(&self, key: &str) -> StoreResult<()> {
        shelf::write::<Offer>(&*self.backstage, shelf::RETRIES, key, None).await
    }

    async fn shelved(&self) -> StoreResult<Vec<(String, Offer)>> {
        shelf::read(&*self.backstage, shelf::RETRIES).await
    }
}
