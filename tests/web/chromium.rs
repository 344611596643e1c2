//! Drives headless Chromium by its DevTools protocol, over a pipe.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Turns a hang into a failure. Nothing is expected to come near it.
pub const PATIENCE: Duration = Duration::from_secs(180);

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
];

/// Chromium takes commands on descriptor 3 and answers on 4. As root, it starts only unsandboxed.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

/// A browser, of which one tab is driven at a time.
pub struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<Value>,
    /// Exceptions that the page did not catch, and breaches of its security policy.
    pub faults: Vec<Value>,
    /// Holds the profile, the log and the downloads.
    pub directory: TempDir,
}

fn find_program() -> Option<PathBuf> {
    let named = env::var_os("CROWNHEAD_BROWSER").map(PathBuf::from);
    let path = env::var_os("PATH").unwrap_or_default();
    let names = |directory: PathBuf| ["chromium", "google-chrome"].map(|name| directory.join(name));
    named.or_else(|| {
        env::split_paths(&path)
            .flat_map(names)
            .find(|file| file.is_file())
    })
}

impl Chromium {
    /// None, with a note that the test is skipped, if there is no Chromium and none is required.
    pub fn launch() -> Option<Chromium> {
        let Some(program) = find_program() else {
            let is_required = env::var_os("CROWNHEAD_REQUIRE_BROWSER").is_some_and(|it| it == "1");
            assert!(
                !is_required,
                "CROWNHEAD_REQUIRE_BROWSER is set, and chromium is not on PATH"
            );
            let test = thread::current().name().unwrap_or("a test").to_owned();
            // The test harness would swallow what eprintln writes.
            let note = format!(
                "SKIPPED {test}: chromium is not on PATH, nor named by CROWNHEAD_BROWSER\n"
            );
            io::stderr().write_all(note.as_bytes()).unwrap();
            return None;
        };
        let directory = TempDir::new().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH])
            .arg(program)
            .args(FLAGS)
            .arg(format!(
                "--user-data-dir={}",
                directory.path().join("profile").display()
            ))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(directory.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut texts = BufReader::new(output).split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).ok()?).ok())
        });
        let mut browser = Chromium {
            process,
            messages,
            last_id: 0,
            session: None,
            faults: Vec::new(),
            directory,
        };
        browser.open_tab();
        Some(browser)
    }

    /// Drives a new tab from now on, and gives the one before it.
    pub fn open_tab(&mut self) -> Option<Value> {
        let earlier = self.session.take();
        let downloads = json!({ "behavior": "allow", "downloadPath": self.directory.path() });
        self.call("Browser.setDownloadBehavior", downloads);
        let clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        self.call(
            "Browser.grantPermissions",
            json!({ "permissions": clipboard }),
        );
        let tab = self.call("Target.createTarget", json!({ "url": "about:blank" }));
        let target = json!({ "targetId": tab["targetId"], "flatten": true });
        self.session = Some(self.call("Target.attachToTarget", target)["sessionId"].take());
        self.call("Runtime.enable", json!({}));
        self.call("Log.enable", json!({}));
        self.call(
            "Emulation.setFocusEmulationEnabled",
            json!({ "enabled": true }),
        );
        earlier
    }

    pub fn return_to(&mut self, tab: Option<Value>) {
        self.session = tab;
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let result = self.try_call(method, parameters);
        result.unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    pub fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        // If the browser has gone, the missing answer reports that with its log.
        let _ = self
            .process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{command}\0").as_bytes());
        loop {
            let mut message = self
                .messages
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|error| {
                    let log = fs::read_to_string(self.directory.path().join("log"));
                    panic!(
                        "no answer to {method}: {error}\n{}",
                        log.unwrap_or_default()
                    )
                });
            if message["id"] == self.last_id {
                return match message["error"].take() {
                    Value::Null => Ok(message["result"].take()),
                    error => Err(error),
                };
            }
            let is_breach = message["params"]["entry"]["source"] == "security";
            if is_breach || message["method"] == "Runtime.exceptionThrown" {
                self.faults.push(message);
            }
        }
    }
}

impl Drop for Chromium {
    /// Closing its pipe makes Chromium quit and take its helper processes along.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
