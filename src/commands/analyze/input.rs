//! Input that a signal can end, though its writer keeps it open.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crownhead::Cancel;

/// After a cancellation, a writer that is silent for so long has no more to give.
const SILENCE: Duration = Duration::from_millis(500);

/// Reads on a thread of its own, since nothing interrupts a read that waits.
pub struct StoppableInput {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    cancel: Cancel,
}

impl StoppableInput {
    pub fn new(input: impl Read + Send + 'static, cancel: Cancel) -> StoppableInput {
        let (sender, chunks) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let mut input = BufReader::with_capacity(1 << 18, input);
            loop {
                let chunk = input.fill_buf().map(<[u8]>::to_vec);
                let length = chunk.as_ref().map_or(0, Vec::len);
                input.consume(length);
                if sender.send(chunk).is_err() || length == 0 {
                    break;
                }
            }
        });
        let chunk = Cursor::default();
        StoppableInput {
            chunks,
            chunk,
            cancel,
        }
    }
}

impl Read for StoppableInput {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.chunk.fill_buf()?.is_empty() {
            let was_cancelled = self.cancel.is_cancelled();
            match self.chunks.recv_timeout(SILENCE) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) if !was_cancelled => {}
                Err(_) => return Ok(0),
            }
        }
        self.chunk.read(bytes)
    }
}
