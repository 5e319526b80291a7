//! Takes what the watches deliver onto the board.

use std::collections::HashSet;
use std::mem;

use anyhow::Result;
use futures::stream::AbortHandle;
use http::StatusCode;
use kube::api::DynamicObject;

use super::Follower;
use crate::inventory::Key;
use crate::sources::Role;
use rollguard_cluster::{Change, Error};

/// How far one source has been read.
#[derive(Default)]
pub(super) struct Feed {
    keys: HashSet<Key>,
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
                mem::take(&mut feed.unconfirmed).iter().try_for_each(|key| self.board.remove(key))?;
            }
            Change::Apply(object) => {
                feed.is_failing = false;
                self.take_object(source, &object, false)?;
            }
            Change::Delete(object) => {
                let key = Key::of(&object);
                feed.keys.remove(&key);
                self.board.remove(&key)?;
            }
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
        let Some(item) = self.board.item(object, &mut self.teller) else {
            return self.board.remove(&Key::of(object));
        };
        let (key, is_workload) = (item.key.clone(), item.is_workload());
        self.feeds[source].unconfirmed.remove(&key);
        self.feeds[source].keys.insert(key.clone());
        if !is_fresh && self.board.is_outdated(&item) {
            return Ok(());
        }
        self.board.put(item, source);
        // Every version of a workload is judged, so that a quick abort and retry is not missed.
        if is_workload && self.has_listed() {
            self.judge(&key)?;
        }
        Ok(())
    }

    pub(super) fn take_failure(&mut self, source: usize, error: Error) -> Result<()> {
        self.expect_gaps(source);
        let feed = &mut self.feeds[source];
        match error {
            Error::Forbidden(_) if self.sources[source].role == Role::Pods && !feed.has_listed => {
                feed.has_listed = true;
                feed.stop.iter().for_each(AbortHandle::abort);
                self.teller.note_once("going on without the evidence of Pods", &error);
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
