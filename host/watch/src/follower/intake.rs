//! Takes what the watches deliver onto the board.

use std::collections::HashSet;
use std::mem;

use anyhow::Result;
use futures::stream::AbortHandle;
use http::StatusCode;
use kube::api::DynamicObject;

use super::Follower;
use crate::item::Key;
use crate::sources::Role;
use rollguard_cluster::{Change, Error};

/// How far one source has been read.
#[derive(Default)]
pub(super) struct Feed {
    pub keys: HashSet<Key>,
    /// During a list, the keys from before it that it has not repeated yet.
    unconfirmed: HashSet<Key>,
    pub has_listed: bool,
    is_failing: bool,
    pub stop: Option<AbortHandle>,
}

impl Follower<'_> {
    pub(super) fn take(&mut self, source: usize, change: Change) -> Result<()> {
        let feed = &mut self.feeds[source];
        match change {
            Change::Init => {
                feed.unconfirmed.extend(feed.keys.drain());
                self.expect_gaps(source);
            }
            Change::InitApply(object) => self.take_object(source, &object, true)?,
            Change::InitDone => {
                (feed.has_listed, feed.is_failing) = (true, false);
                mem::take(&mut feed.unconfirmed).iter().try_for_each(|key| self.drop_object(source, key))?;
            }
            Change::Apply(object) => {
                feed.is_failing = false;
                self.take_object(source, &object, false)?;
            }
            Change::Delete(object) => self.drop_object(source, &Key::of(&object))?,
        }
        Ok(())
    }

    /// A fresh read is believed even if its version is lower, as it is after a restore from backup.
    pub(super) fn take_object(
        &mut self,
        source: usize,
        object: &DynamicObject,
        is_fresh: bool,
    ) -> Result<()> {
        let role = self.sources[source].role;
        let item = self.board.item(object, &mut self.teller);
        let Some(item) = item.filter(|item| item.workload.is_some() || role == Role::Lenders) else {
            return self.drop_object(source, &Key::of(object));
        };
        let (key, is_workload) = (item.key.clone(), role == Role::Workloads);
        self.feeds[source].unconfirmed.remove(&key);
        self.feeds[source].keys.insert(key.clone());
        if !is_fresh
            && self.board.is_outdated(&item)
            && (!is_workload || self.board.releases.contains_key(&key))
        {
            return Ok(());
        }
        self.board.put(item, is_workload.then_some(source));
        // Every version of a workload is judged, so that a quick abort and retry is not missed.
        if is_workload && self.has_listed() {
            self.judge(&key)?;
        }
        Ok(())
    }

    /// A Deployment that no longer matches the selector may still be another release's lender.
    pub(super) fn drop_object(&mut self, source: usize, key: &Key) -> Result<()> {
        self.feeds[source].keys.remove(key);
        if self.sources[source].role == Role::Workloads {
            self.board.releases.remove(key);
        }
        if self.feeds.iter().any(|feed| feed.keys.contains(key)) { Ok(()) } else { self.board.remove(key) }
    }

    pub(super) fn take_failure(&mut self, source: usize, error: Error) -> Result<()> {
        self.expect_gaps(source);
        let feed = &mut self.feeds[source];
        let handicap = match self.sources[source].role {
            Role::Pods => Some("going on without the evidence of Pods"),
            Role::Lenders => Some("going on without seeing changes to a `workloadRef` or a `targetRef`"),
            Role::Workloads | Role::ReplicaSets => None,
        };
        match error {
            Error::Forbidden(_) if let Some(handicap) = handicap.filter(|_| !feed.has_listed) => {
                feed.has_listed = true;
                feed.stop.iter().for_each(AbortHandle::abort);
                self.teller.note_once(handicap, &error);
            }
            Error::Forbidden(_) | Error::Unauthorized { .. } if !feed.has_listed => return Err(error.into()),
            // The watch has expired, and a new list follows.
            _ if error.has_code(StatusCode::GONE) => {}
            _ => {
                if !self.feeds.iter().any(|feed| feed.is_failing) {
                    self.teller.note(&format!("{error}; trying again"));
                }
                self.feeds[source].is_failing = true;
            }
        }
        Ok(())
    }

    fn expect_gaps(&mut self, source: usize) {
        let affected = self.board.releases.values_mut().filter(|release| release.source == source);
        affected.for_each(|release| release.expects_gap = true);
    }
}
