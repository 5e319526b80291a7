//! The loop of a watch: takes in changes, judges, acts on stalls and saves state.

mod intake;
mod stalls;

use std::time::Duration;

use anyhow::{Result, bail};
use futures::future::join_all;
use futures::stream::{self, StreamExt};
use jiff::{SignedDuration, Timestamp};
use rollguard_runtime::Policy;
use rollguard_runtime::progress::{Decision, Verdict};

use self::intake::Feed;
use super::board::Board;
use super::sources::{Scope, Source};
use super::teller::Teller;
use super::{Observer, Options, saved};
use crate::item::Key;
use crate::recording::Recorder;
use rollguard_cluster::{Client, Error};

/// Changes to pods that come this close together are judged as one.
const TICK: Duration = Duration::from_millis(250);
/// Bounds the work of one tick, so that changes keep being read.
const REQUESTS_PER_TICK: usize = 32;
const RETRY_DELAY: SignedDuration = SignedDuration::from_secs(5);

const FORGETFUL: &str = "going on without saved state, so a restart will begin each deadline again";

pub struct Follower<'a> {
    options: &'a Options,
    client: Client,
    sources: Vec<Source>,
    feeds: Vec<Feed>,
    board: Board,
    teller: Teller<'a>,
    save_at: Timestamp,
}

impl<'a> Follower<'a> {
    pub async fn start(options: &'a Options, observer: &'a mut dyn Observer) -> Result<Self> {
        let client = Client::connect(options.context.as_deref()).await?;
        let mut teller = Teller::new(observer, options.name.is_some());
        let policy = Policy::new()?;
        let scope = Scope::resolve(&client, &policy, options, &mut teller).await?;
        let recorder = options.record.as_deref().map(Recorder::open).transpose()?;
        let inherited = match saved::load(&client, &scope).await {
            Err(error @ Error::Forbidden(_)) => {
                if !options.read_only {
                    teller.note_once(FORGETFUL, &error);
                }
                Default::default()
            }
            loaded => loaded?,
        };
        let mut board = Board::new(policy, options.goal(), inherited, recorder);
        board.clock.set(&client).await?;
        let feeds = scope.sources.iter().map(|_| Feed::default()).collect();
        Ok(Self { options, client, sources: scope.sources, feeds, board, teller, save_at: Timestamp::MIN })
    }

    /// Returns when the named release has ended or stalled; with no name, only on an error.
    pub async fn follow(&mut self) -> Result<()> {
        let watches = self.sources.iter().zip(&mut self.feeds).enumerate().map(|(index, (source, feed))| {
            let (changes, stop) = stream::abortable(self.client.watch(&source.resource, &source.filter));
            feed.stop = Some(stop);
            changes.map(move |change| (index, change))
        });
        let mut changes = stream::select_all(watches);
        let mut tick = tokio::time::interval(TICK);
        loop {
            tokio::select! {
                Some((source, change)) = changes.next() => match change {
                    Ok(change) => {
                        self.keep_time().await;
                        self.take(source, change)?;
                    }
                    Err(error) => self.take_failure(source, error)?,
                },
                _ = tick.tick(), if self.has_listed() => {
                    self.keep_time().await;
                    self.board.due().iter().try_for_each(|key| self.judge(key))?;
                    self.handle_stalls().await?;
                    self.save_some().await;
                    if self.options.name.is_some() && self.has_settled()? {
                        return Ok(());
                    }
                    tick.reset();
                }
            }
        }
    }

    /// Nothing is judged before this: a ReplicaSet that is yet to arrive would look like no pods.
    pub fn has_listed(&self) -> bool {
        self.feeds.iter().all(|feed| feed.has_listed)
    }

    pub async fn save_all(&mut self) {
        while self.save_some().await {}
    }

    /// Whether the one release of a gate has passed, and its state.
    pub fn conclusion(&self) -> (bool, Option<String>) {
        let release = self.board.releases.values().next().filter(|_| self.options.name.is_some());
        release.map_or((false, None), |release| {
            (release.decision == Some(Decision::Pass), release.state.clone())
        })
    }

    /// The last verdict on each release that the caller was told of, or spared.
    pub fn into_verdicts(self) -> Vec<Verdict> {
        self.board.releases.into_values().filter_map(|release| release.shown).collect()
    }

    fn has_settled(&self) -> Result<bool> {
        let Some(release) = self.board.releases.values().next() else {
            bail!("the workload was deleted");
        };
        Ok(release.has_settled(self.options.aborts()))
    }

    /// If the server does not answer, the watches say so, and the clock runs on.
    async fn keep_time(&mut self) {
        if self.board.clock.is_stale() {
            let _ = self.board.clock.set(&self.client).await;
        }
    }

    /// A stall is held back until direct reads have confirmed it.
    fn judge(&mut self, key: &Key) -> Result<()> {
        self.board.judge(key, &mut self.teller)?;
        match self.board.releases.get_mut(key) {
            Some(release) if !release.has_open_stall(false) => self.teller.show(release),
            _ => Ok(()),
        }
    }

    /// Returns whether it saved any.
    async fn save_some(&mut self) -> bool {
        if self.options.read_only || self.board.clock.now() < self.save_at {
            return false;
        }
        let client = &self.client;
        let unsaved = self.board.releases.values_mut().filter(|release| release.needs_saving());
        let saves = unsaved.take(REQUESTS_PER_TICK).map(|release| async move {
            let (verdict, state) = release.verdict.as_ref().zip(release.state.as_ref())?;
            let result = saved::save(client, &verdict.object, &release.uid, state).await;
            if matches!(result, Ok(()) | Err(Error::Forbidden(_))) {
                release.saved.clone_from(&release.state);
            }
            Some(result)
        });
        let results: Vec<_> = join_all(saves).await.into_iter().flatten().collect();
        for error in results.iter().filter_map(|result| result.as_ref().err()) {
            match error {
                Error::Forbidden(_) => self.teller.note_once(FORGETFUL, error),
                _ => self.save_at = self.board.clock.now() + RETRY_DELAY,
            }
        }
        !results.is_empty()
    }
}
