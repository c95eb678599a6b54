//! STUB
use greenroom_domain::{ports::*, *};

impl crate::SledStore {
    pub(crate) async fn forget_person(&self, _epoch: Epoch, _person: UserId) -> StoreResult<u64> {
        Ok(0)
    }
}
