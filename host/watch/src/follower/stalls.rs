//! Confirms each stall, announces it, and aborts the Rollout if asked to.

use anyhow::Result;
use jiff::SignedDuration;
use k8s_openapi::api::apps::v1::ReplicaSet;
use kube::api::DynamicObject;
use rollguard_runtime::progress::Verdict;

use super::{Follower, REQUESTS_PER_TICK, RETRY_DELAY};
use crate::Kind;
use crate::actions::{self, Occasion};
use crate::item::Key;
use crate::release::Release;
use crate::sources::Role;
use rollguard_cluster::{Error, Filter, Resource};

/// A missing permission takes a person to mend.
const FORBIDDEN_DELAY: SignedDuration = SignedDuration::from_mins(1);

impl Follower<'_> {
    pub(super) async fn handle_stalls(&mut self) -> Result<()> {
        let now = self.board.clock.now();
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
                release.retry_at = now + delay;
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
        self.board.clock.set(&self.client).await?;
        let (Some(release), Some(held)) = (self.board.releases.get_mut(key), self.board.inventory.get(key))
        else {
            return Ok(None);
        };
        release.expects_gap = true;
        let index = release.source;
        let kind = self.sources[index].kind;
        let lenders: Vec<_> =
            held.lenders.iter().map(|lender| (lender.key.clone(), lender.is_part)).collect();
        if kind != Kind::Canary {
            self.read_replica_sets(kind, key).await?;
        }
        for (lender, is_part) in lenders {
            // One that no watch has delivered may be one that cannot be read.
            let Some(source) = self.feeds.iter().rposition(|feed| feed.keys.contains(&lender)) else {
                continue;
            };
            let resource = &self.sources[source].resource;
            let filter =
                Filter { namespace: lender.namespace.clone(), name: Some(lender.name.clone()), labels: None };
            let objects = self.client.list(resource, &filter).await?;
            objects.iter().try_for_each(|object| self.take_object(source, object, true))?;
            if is_part {
                self.read_replica_sets(Kind::Deployment, &lender).await?;
            }
        }
        let workload =
            self.client.get(&self.sources[index].resource, key.namespace.as_deref(), &key.name).await?;
        match &workload {
            Some(workload) => self.take_object(index, workload, true)?,
            None => self.board.remove(key)?,
        }
        Ok(workload)
    }

    async fn read_replica_sets(&mut self, kind: Kind, owner: &Key) -> Result<()> {
        let source = self.sources.iter().position(|it| it.kind == kind && it.role == Role::ReplicaSets);
        let (Some(source), Some(held)) = (source, self.board.inventory.get(owner)) else {
            return Ok(());
        };
        let labels = Some(kind.member_labels(held.field("/spec/selector")));
        let filter = Filter { namespace: owner.namespace.clone(), name: None, labels };
        let replica_sets = self.client.list(&Resource::built_in::<ReplicaSet>(), &filter).await?;
        replica_sets.iter().try_for_each(|replica_set| self.take_object(source, replica_set, true))
    }

    async fn announce(&mut self, verdict: &Verdict, uid: &str, occasion: Occasion) -> Result<(), Error> {
        if self.options.read_only {
            return Ok(());
        }
        // An Event that is refused must not stand in the way of an abort.
        match actions::announce(&self.client, verdict, uid, occasion, self.board.clock.now()).await {
            Err(error @ (Error::Forbidden(_) | Error::Refused { .. })) => {
                self.teller.note_once("going on without recording Events", &error);
                Ok(())
            }
            result => result,
        }
    }
}
