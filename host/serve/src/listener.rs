//! Accepts connections, bounds them, and drains them.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use futures::TryFutureExt;
use http::header::{CONNECTION, HeaderValue};
use http::{Request, Version};
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use super::room::Room;
use super::routes::{App, Caller};
use super::tls::Tls;

/// Go closes its idle connections after 90 seconds. Closing first would race with its next request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(100);

/// Bounds the headers of a request, and so what a connection can make the server hold.
const HEADER_BYTES: u32 = 64 << 10;

pub struct Listener {
    pub app: Arc<App>,
    pub router: Router,
    pub tls: Option<Arc<Tls>>,
    pub client_timeout: Duration,
    pub longest_request: Duration,
}

impl Listener {
    /// Serves until `stop`, and then until the requests under way have their answers.
    pub async fn serve(self, socket: TcpListener, stop: impl Future<Output = ()>) {
        let listener = Arc::new(self);
        let room = Arc::new(Room::new());
        let mut stop = pin!(stop);
        loop {
            let (accepted, seat) = tokio::select! {
                () = &mut stop => break,
                next = async { (socket.accept().await, room.seat().await) } => next,
            };
            match accepted {
                Ok((stream, _)) => {
                    let (listener, room) = (listener.clone(), room.clone());
                    tokio::spawn(async move {
                        if let Err(error) = listener.greet(stream, &room).await {
                            tracing::warn!(%error, "a TLS handshake failed");
                        }
                        drop(seat);
                    });
                }
                // Such as running out of files, which trying again at once would not cure.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
        drop(socket);
        let _ = timeout(listener.longest_request, room.clear()).await;
    }

    async fn greet(&self, stream: TcpStream, room: &Room) -> io::Result<()> {
        // It fails only on a connection that is already lost, which the first read will notice.
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else {
            self.converse(stream, Caller { is_authenticated: false }, room).await;
            return Ok(());
        };
        let is_active = AtomicBool::new(true);
        let handshake = tokio::select! {
            handshake = timeout(self.client_timeout, tls.acceptor().accept(stream)) => handshake?,
            () = room.asked_to_leave(&is_active) => return Ok(()),
        };
        match handshake {
            Ok(stream) => {
                let is_authenticated = stream.get_ref().1.peer_certificates().is_some();
                self.converse(stream, Caller { is_authenticated }, room).await;
                Ok(())
            }
            // A load balancer that only checks the port.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        caller: Caller,
        room: &Room,
    ) {
        // One mark for the watchdog and one for the room, which clear them at their own times.
        let marks = Arc::new([AtomicBool::new(false), AtomicBool::new(true)]);
        let [was_used, is_active] = &*marks;
        let (router, app, used) =
            (TowerToHyperService::new(self.router.clone()), self.app.clone(), marks.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            used.iter().for_each(|mark| mark.store(true, Ordering::Relaxed));
            request.extensions_mut().insert(caller);
            // Moves the client to another replica between two requests, where no race is possible.
            let is_last = app.is_draining() && request.version() == Version::HTTP_11;
            router.call(request).map_ok(move |mut response| {
                if is_last {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        });
        let mut protocols = auto::Builder::new(TokioExecutor::new());
        protocols.http1().max_buf_size(HEADER_BYTES as usize);
        protocols.http2().max_header_list_size(HEADER_BYTES);
        let mut connection = pin!(protocols.serve_connection(TokioIo::new(stream), service).into_owned());

        // One watchdog covers clients that never speak, never finish their headers or never read.
        let silence = async {
            sleep(self.client_timeout).await;
            while was_used.swap(false, Ordering::Relaxed) {
                sleep(IDLE_TIMEOUT).await;
            }
        };
        tokio::select! {
            _ = connection.as_mut() => return,
            () = silence => return,
            () = room.asked_to_leave(is_active) => {}
        }
        connection.as_mut().graceful_shutdown();
        let _ = timeout(self.longest_request, connection).await;
    }
}

/// Resolves when it is time to stop accepting connections.
///
/// Kubernetes sends SIGTERM before the API server has heard that the pod is going, so the server
/// reports that it is not ready and goes on for `delay`. Ctrl-C does not wait.
#[cfg(unix)]
pub fn stop_signal(app: Arc<App>, delay: Duration) -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        let drain = async {
            terminate.recv().await;
            app.start_draining();
            tracing::info!("draining");
            sleep(delay).await;
        };
        tokio::select! {
            () = drain => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal(app: Arc<App>, _delay: Duration) -> io::Result<impl Future<Output = ()>> {
    Ok(async move {
        let _ = tokio::signal::ctrl_c().await;
        app.start_draining();
    })
}
