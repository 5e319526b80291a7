//! Confirms each stall, announces it, and aborts the Rollout if asked to.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::apps::v1::ReplicaSet;
use kube::api::DynamicObject;
use rollguard_runtime::progress::Verdict;

use super::{Follower, REQUESTS_PER_TICK, RETRY_DELAY};
use crate::actions::{self, Occasion};
use crate::board::Release;
use crate::inventory::Key;
use crate::sources::{Role, Source};
use rollguard_cluster::{Error, Filter, Resource};

/// A missing permission takes a person to mend.
const FORBIDDEN_DELAY: SignedDuration = SignedDuration::from_mins(1);

impl Follower<'_> {
    pub(super) async fn handle_stalls(&mut self) -> Result<()> {
        let now = Timestamp::now();
        let is_ready =
            |release: &Release| release.has_open_stall(self.options.aborts()) && release.retry_at <= now;
        let open = self.board.releases.iter().filter(|(_, release)| is_ready(release));
        for key in open.map(|(key, _)| key.clone()).take(REQUESTS_PER_TICK).collect::<Vec<_>>() {
            let Err(error) = self.handle_stall(&key).await else { continue };
            let context = format!("cannot act on the stall of {} {}", key.kind, key.name);
            let delay = match error.downcast_ref() {
                Some(Error::Forbidden(_)) if self.options.name.is_some() => {
                    return Err(error.context(context));
                }
                Some(Error::Forbidden(_)) => FORBIDDEN_DELAY,
                Some(_) => RETRY_DELAY,
                None => return Err(error),
            };
            self.teller.note(&format!("{context} yet: {error}"));
            if let Some(release) = self.board.releases.get_mut(&key) {
                release.retry_at = Timestamp::now() + delay;
            }
            break;
        }
        Ok(())
    }

    async fn handle_stall(&mut self, key: &Key) -> Result<()> {
        let Some(workload) = self.read_again(key).await? else {
            return Ok(());
        };
        let release = self.board.releases.get_mut(key);
        let Some(release) = release.filter(|release| release.has_open_stall(self.options.aborts())) else {
            return Ok(());
        };
        self.teller.show(release)?;
        let (Some(verdict), uid, source) = (release.verdict.clone(), release.uid.clone(), release.source)
        else {
            return Ok(());
        };
        if release.handled != verdict.stall_id {
            self.announce(&verdict, &uid, Occasion::Stall).await?;
            self.board
                .releases
                .entry(key.clone())
                .and_modify(|release| release.handled = verdict.stall_id.clone());
        }
        if self.options.aborts()
            && verdict.abortable
            && let Some(aborted) =
                actions::abort(&self.client, &self.sources[source].resource, &workload).await?
        {
            self.take_object(source, &aborted, true)?;
            self.announce(&verdict, &uid, Occasion::Abort).await?;
        }
        Ok(())
    }

    /// Judges a release from direct reads, since a watch that has gone quiet looks just like a
    /// release that has. Returns the workload as it was judged.
    async fn read_again(&mut self, key: &Key) -> Result<Option<DynamicObject>> {
        let (Some(release), Some(held)) = (self.board.releases.get_mut(key), self.board.inventory.get(key))
        else {
            return Ok(None);
        };
        release.expects_gap = true;
        let (index, source) = (release.source, &self.sources[release.source]);
        let labels = Some(source.kind.member_labels(held.field("/spec/selector")));
        let filter = Filter { namespace: key.namespace.clone(), name: None, labels };
        let replica_sets = self.client.list(&Resource::built_in::<ReplicaSet>(), &filter).await?;
        let workload = self.client.get(&source.resource, key.namespace.as_deref(), &key.name).await?;

        let is_sibling = |other: &Source| other.kind == source.kind && other.role == Role::ReplicaSets;
        let sibling = self.sources.iter().position(is_sibling).unwrap_or(index);
        replica_sets.iter().try_for_each(|replica_set| self.take_object(sibling, replica_set, true))?;
        match &workload {
            Some(workload) => self.take_object(index, workload, true)?,
            None => self.board.remove(key)?,
        }
        Ok(workload)
    }

    async fn announce(&mut self, verdict: &Verdict, uid: &str, occasion: Occasion) -> Result<(), Error> {
        if self.options.read_only {
            return Ok(());
        }
        // An Event that is refused must not stand in the way of an abort.
        match actions::announce(&self.client, verdict, uid, occasion).await {
            Err(error @ (Error::Forbidden(_) | Error::Refused { .. })) => {
                self.teller.note_once("going on without recording Events", &error);
                Ok(())
            }
            result => result,
        }
    }
}
