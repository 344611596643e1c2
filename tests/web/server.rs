//! Runs the real server on a free port, and talks HTTP to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::Db;

/// A server that is ended when it is dropped.
pub struct Server {
    process: Child,
    /// Such as `127.0.0.1:40123`.
    pub address: String,
}

impl Server {
    pub fn start(db: &Db, options: &str) -> Server {
        Server::on_port(db, "0", options)
    }

    pub fn stop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Starts another at the same address, once this one is stopped.
    pub fn restart(&mut self, db: &Db, options: &str) {
        let (_, port) = self.address.split_once(':').unwrap();
        *self = Server::on_port(db, port, options);
    }

    fn on_port(db: &Db, port: &str, options: &str) -> Server {
        let mut command = db.command(&format!("serve --port {port} --json --quiet {options}"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let url = printed["url"].as_str().unwrap();
        let address = url
            .trim_start_matches("http://")
            .trim_end_matches('/')
            .to_owned();
        Server { process, address }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &[], b"")
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        let length = format!("Content-Length: {}", body.as_ref().len());
        self.send(&format!("POST {path}"), &[&length], body.as_ref())
    }

    pub fn post_json(&self, path: &str, body: Value) -> Reply {
        self.post(path, body.to_string())
    }

    /// Sends a method and a path with these headers, and with the right Host unless they have one.
    pub fn send(&self, request: &str, headers: &[&str], body: &[u8]) -> Reply {
        let mut head = format!("{request} HTTP/1.1\r\nConnection: close\r\n");
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        head.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream
            .write_all(&[head.as_bytes(), b"\r\n", body].concat())
            .unwrap();
        Reply::read(stream)
    }

    /// Starts an English proof, and gives its path.
    pub fn prove(&self, fen: &str, seconds: f64) -> String {
        let order = json!({ "fen": fen, "seconds": seconds });
        self.post_json("/api/english/prove", order).started()
    }

    /// Polls a proof until it has ended.
    pub fn ending(&self, path: &str) -> Value {
        loop {
            let proof = self.get(path).json();
            if proof["state"] == "done" || proof["state"] == "failed" {
                return proof;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

pub struct Reply {
    head: String,
    pub body: Vec<u8>,
}

impl Reply {
    /// All that the server sends before it closes a connection.
    pub fn read(mut stream: TcpStream) -> Reply {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes
            .windows(4)
            .position(|four| four == b"\r\n\r\n")
            .unwrap();
        Reply {
            head: String::from_utf8(bytes[..end].to_vec()).unwrap(),
            body: bytes[end + 4..].to_vec(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut lines = self.head.lines();
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The body, after a check of the status.
    #[track_caller]
    pub fn text(&self, status: u16) -> String {
        let text = String::from_utf8_lossy(&self.body).into_owned();
        assert_eq!(self.head[9..12], status.to_string(), "{text}");
        text
    }

    /// The objects of a response that is sent a line at a time, each as a chunk.
    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        let text = self.text(200);
        let objects = text.lines().filter(|line| line.starts_with('{'));
        objects
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text(200)).unwrap()
    }

    /// The path of the proof that a request started.
    #[track_caller]
    pub fn started(&self) -> String {
        self.text(202);
        self.header("location").unwrap().to_owned()
    }

    /// Asserts a JSON error whose message has some words, and gives it.
    #[track_caller]
    pub fn fails(&self, status: u16, code: &str, words: &str) -> Value {
        let failure: Value = serde_json::from_str(&self.text(status)).unwrap();
        assert_eq!(self.header("content-type"), Some("application/json"));
        assert_eq!(failure["code"], code, "{failure}");
        assert!(text(&failure["error"]).contains(words), "{failure}");
        failure
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is no string"))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value
        .as_array()
        .unwrap_or_else(|| panic!("{value} is no array"))
}
