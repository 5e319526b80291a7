//! Just enough HTTP/1.1 to be a client that can also stop halfway. It sends no `Content-Type`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::{ClientConfig, ClientConnection, StreamOwned};
use serde_json::Value;

trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct Connection(BufReader<Box<dyn Stream>>);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub body: String,
    /// The server said that it will close the connection.
    pub is_last: bool,
}

impl Connection {
    pub fn open(address: SocketAddr, tls: Option<Arc<ClientConfig>>) -> Self {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        Self(BufReader::new(match tls {
            Some(config) => Box::new(StreamOwned::new(
                ClientConnection::new(config, address.ip().into()).unwrap(),
                socket,
            )),
            None => Box::new(socket),
        }))
    }

    #[track_caller]
    pub fn post(&mut self, path: &str, body: &Value) -> Reply {
        self.request("POST", path, body.to_string().as_bytes()).unwrap()
    }

    pub fn request(&mut self, method: &str, path: &str, body: &[u8]) -> io::Result<Reply> {
        self.send(&[head(method, path, body.len()).as_bytes(), body].concat())?;
        self.reply()
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes).and_then(|()| self.0.get_mut().flush())
    }

    pub fn reply(&mut self) -> io::Result<Reply> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        self.0.read_exact(&mut body)?;
        Ok(Reply {
            status: head["HTTP/1.1 ".len()..][..3].parse().unwrap(),
            body: String::from_utf8(body).unwrap(),
            is_last: head.contains("connection: close"),
        })
    }
}

pub fn head(method: &str, path: &str, length: usize) -> String {
    format!("{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n\r\n")
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
