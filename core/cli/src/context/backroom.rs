//! The features over a fleet's store, for a machine on which the fleet is not running.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_domain::{
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, Epoch, StoreError},
    spec::Fleet,
};
use greenroom_models::Providers;
use greenroom_turn::{Feature, Offstage};
use jiff::Timestamp;
use tokio::sync::OnceCell;

use crate::{stores::Stores, troupe::troupe};

/// No owner or node ever has it, so whatever is written under it is fenced.
const READER: Epoch = Epoch(0);

/// In a cluster it takes the store only once it has to write, so that it can read beside running nodes.
pub struct Backroom {
    stores: Stores,
    fleet: Arc<Fleet>,
    file: PathBuf,
    reading: OnceCell<Crew>,
    owning: OnceCell<Crew>,
}

struct Crew {
    offstage: Arc<Offstage>,
    features: Vec<Arc<dyn Feature>>,
    /// Those that cannot load without writing.
    fenced: Vec<Arc<dyn Feature>>,
}

impl Backroom {
    pub async fn open(stores: Stores, fleet: Fleet, file: &Path) -> anyhow::Result<Self> {
        let (reading, owning) = Default::default();
        let backroom = Self { stores, fleet: Arc::new(fleet), file: file.into(), reading, owning };
        if backroom.stores.commons.is_none() {
            backroom.owner().await?;
        }
        Ok(backroom)
    }

    pub async fn serve(&self, request: &ApiRequest) -> anyhow::Result<ApiReply> {
        if request.method == ApiMethod::Get && !self.owning.initialized() {
            match self.reading.get_or_try_init(|| self.crew(READER)).await?.serve(request).await {
                Err(ApiError::Store(StoreError::Fenced)) => {}
                answer => return Ok(answer?),
            }
        }
        Ok(self.owner().await?.serve(request).await?)
    }

    async fn owner(&self) -> anyhow::Result<&Crew> {
        let take = || async { self.crew(self.stores.own(", or give --url with a node's address").await?).await };
        self.owning.get_or_try_init(take).await
    }

    async fn crew(&self, epoch: Epoch) -> anyhow::Result<Crew> {
        let (fleet, store) = (self.fleet.clone(), self.stores.store.clone());
        let offstage = Arc::new(Offstage { fleet, store, epoch, clock: || Timestamp::now().as_millisecond() });
        let (features, mut fenced) =
            (troupe(offstage.clone(), Arc::new(Providers::new()?), &self.file).features, vec![]);
        for feature in &features {
            match feature.load().await {
                Err(StoreError::Fenced) if epoch == READER => fenced.push(feature.clone()),
                loaded => loaded?,
            }
        }
        Ok(Crew { offstage, features, fenced })
    }
}

impl Crew {
    async fn serve(&self, request: &ApiRequest) -> ApiResult {
        for feature in &self.fenced {
            // Its answer would come from a cache that was never filled.
            if feature.serve(request).await.is_some() {
                return Err(StoreError::Fenced.into());
            }
        }
        greenroom_turn::serve(&*self.offstage, &self.features, request).await
    }
}
