//! One node: a rig with its own folder and its own line to the database, which knows the others' processes.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::Value;

use super::eventually;
use crate::{Probe, Relay, Rig};

pub struct Node<R = Rig> {
    pub name: &'static str,
    pub relay: Relay,
    pub(super) rigged: R,
}

/// A rig, or something built around one.
pub trait Rigged {
    fn rig(&self) -> &Rig;

    fn rig_mut(&mut self) -> &mut Rig;

    /// With the same stage and services, and a copy of its files. Not yet started.
    fn twin(&self) -> Self;
}

/// Every process that a cluster has had, each with its line to the database.
pub(super) type Company = Arc<Mutex<Vec<(Probe, Relay)>>>;

pub(crate) struct Seat {
    pub(super) company: Company,
    pub(super) relay: Relay,
}

impl<R: Rigged> Node<R> {
    /// It runs, and is neither frozen nor cut off.
    pub fn is_present(&self) -> bool {
        self.relay.is_open() && self.rigged.rig().process.as_ref().is_some_and(|process| !process.is_away())
    }

    pub async fn status(&self) -> Value {
        self.rigged.rig().process().api("/api/status").await
    }
}

impl Seat {
    pub fn enrol(&self, probe: &Probe) {
        self.company.lock().push((probe.clone(), self.relay.clone()));
    }

    pub fn any_present(&self) -> Probe {
        self.present().into_iter().next().expect("a node is present")
    }

    pub async fn logged(&self, holds: impl Fn(&Value) -> bool) -> Value {
        let find = || self.company.lock().iter().find_map(|(probe, _)| probe.find_logged(&holds));
        eventually(async || find().ok_or("no node has logged the awaited entry".into())).await
    }

    pub async fn rest(&self) {
        eventually(async || {
            let present = self.present();
            for probe in &present {
                let answer = probe.try_api("/api/idle").await.map_err(|error| error.to_string())?;
                if answer["idle"] != true {
                    return Err(format!("the fleet is not idle: {answer}"));
                }
            }
            present.first().map(drop).ok_or("no node is present".into())
        })
        .await;
    }

    fn present(&self) -> Vec<Probe> {
        let company = self.company.lock();
        let present = company.iter().filter(|(probe, relay)| !probe.is_away() && relay.is_open());
        present.map(|(probe, _)| probe.clone()).collect()
    }
}

impl Rigged for Rig {
    fn rig(&self) -> &Rig {
        self
    }

    fn rig_mut(&mut self) -> &mut Rig {
        self
    }

    fn twin(&self) -> Self {
        let (stage, model, file) = (self.stage.clone(), self.model.clone(), self.file.clone());
        Self { stage, model, program: self.program.twin(), file, process: None, seat: None }
    }
}

impl<R> Deref for Node<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.rigged
    }
}

impl<R> DerefMut for Node<R> {
    fn deref_mut(&mut self) -> &mut R {
        &mut self.rigged
    }
}
