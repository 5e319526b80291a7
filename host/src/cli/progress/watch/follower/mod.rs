//! The loop of a watch: takes in changes, judges, acts on stalls and saves state.

mod intake;
mod stalls;

use std::time::Duration;

use anyhow::{Result, bail};
use futures::future::join_all;
use futures::stream::{self, StreamExt};
use jiff::{SignedDuration, Timestamp};
use rollguard::Policy;
use rollguard::progress::Phase;

use self::intake::Feed;
use super::board::Board;
use super::sources::{Scope, Source};
use super::status::Status;
use super::{Args, saved};
use crate::cli::progress::inventory::Key;
use crate::cli::progress::recording::Recorder;
use crate::cluster::{Client, Error};

/// Changes to pods that come this close together are judged as one.
const TICK: Duration = Duration::from_millis(250);
/// Bounds the work of one tick, so that changes keep being read.
const REQUESTS_PER_TICK: usize = 32;
const RETRY_DELAY: SignedDuration = SignedDuration::from_secs(5);

const FORGETFUL: &str = "going on without saved state, so a restart will begin each deadline again";

pub struct Follower<'a> {
    args: &'a Args,
    client: Client,
    sources: Vec<Source>,
    feeds: Vec<Feed>,
    board: Board,
    status: Status,
    save_at: Timestamp,
}

impl<'a> Follower<'a> {
    pub async fn start(args: &'a Args) -> Result<Self> {
        let client = Client::connect(args.context.as_deref()).await?;
        let scope = Scope::resolve(&client, args).await?;
        let recorder = args.record.as_deref().map(Recorder::open).transpose()?;
        let mut status = Status::new(args.format, args.name.is_some());
        let inherited = match saved::load(&client, &scope).await {
            Err(error @ Error::Forbidden(_)) => {
                if !args.read_only {
                    status.note_once(FORGETFUL, &error);
                }
                Default::default()
            }
            loaded => loaded?,
        };
        let board = Board::new(Policy::new()?, inherited, recorder);
        let feeds = scope.sources.iter().map(|_| Feed::default()).collect();
        Ok(Self { args, client, sources: scope.sources, feeds, board, status, save_at: Timestamp::MIN })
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
                    Ok(change) => self.take(source, change)?,
                    Err(error) => self.take_failure(source, error)?,
                },
                _ = tick.tick(), if self.has_listed() => {
                    self.board.due().iter().try_for_each(|key| self.judge(key))?;
                    self.handle_stalls().await?;
                    self.save_some().await;
                    if self.args.name.is_some() && self.has_settled()? {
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

    /// Prints the last word, and returns the phase of the first release.
    pub fn conclude(&self) -> Result<Option<Phase>> {
        let verdicts = || self.board.releases.values().filter_map(|release| release.shown.as_ref());
        self.status.conclude(verdicts())?;
        Ok(verdicts().next().map(|verdict| verdict.phase))
    }

    fn has_settled(&self) -> Result<bool> {
        let Some(release) = self.board.releases.values().next() else {
            bail!("the workload was deleted");
        };
        let phase = release.verdict.as_ref().map(|verdict| verdict.phase);
        Ok(phase.is_some_and(|phase| !matches!(phase, Phase::Progressing | Phase::Waiting))
            && !release.has_open_stall(self.args.abort))
    }

    /// A stall is held back until direct reads have confirmed it.
    fn judge(&mut self, key: &Key) -> Result<()> {
        self.board.judge(key)?;
        match self.board.releases.get_mut(key) {
            Some(release) if !release.has_open_stall(false) => self.status.show(release),
            _ => Ok(()),
        }
    }

    /// Returns whether it saved any.
    async fn save_some(&mut self) -> bool {
        if self.args.read_only || Timestamp::now() < self.save_at {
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
                Error::Forbidden(_) => self.status.note_once(FORGETFUL, error),
                _ => self.save_at = Timestamp::now() + RETRY_DELAY,
            }
        }
        !results.is_empty()
    }
}
