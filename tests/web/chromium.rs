//! Drives headless Chromium by its DevTools protocol, over a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Turns a hang into a failure. Nothing is expected to come near it.
pub const PATIENCE: Duration = Duration::from_secs(180);

const FLAGS: [&str; 15] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    // The rest spare it processes, and parts of its own window that no page can see.
    "--disable-extensions",
    "--disable-site-isolation-trials",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,OptimizationHints,MediaRouter,Translate",
    "about:blank",
];

/// Chromium takes commands on descriptor 3 and answers on 4. As root, it starts only unsandboxed.
/// It quits when its pipe closes, which may be as the tests end, so the shell removes its profile.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
profile=$(mktemp -d)
"$0" --user-data-dir="$profile" "$@" 3<&0 4>&1 </dev/null >/dev/null
rm -rf "$profile""#;

/// Starting a browser costs more than most tests do, so a test that passes leaves its own here.
static IDLE: Mutex<Vec<Process>> = Mutex::new(Vec::new());

/// A running browser.
struct Process {
    child: Child,
    messages: Receiver<Value>,
    last_id: u64,
    log: File,
}

/// A browser that one test has to itself, and of which one tab is driven at a time.
pub struct Chromium {
    /// None only while it is dropped.
    process: Option<Process>,
    tabs: Vec<Value>,
    session: Option<Value>,
    /// Exceptions that the page did not catch, and breaches of its security policy.
    pub faults: Vec<Value>,
    pub downloads: TempDir,
}

impl Process {
    fn start(program: PathBuf) -> Process {
        let log = tempfile::tempfile().unwrap();
        let mut child = Command::new("sh")
            .args(["-c", LAUNCH])
            .arg(program)
            .args(FLAGS)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone().unwrap())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (child.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut texts = BufReader::new(output).split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).ok()?).ok())
        });
        Process {
            child,
            messages,
            last_id: 0,
            log,
        }
    }

    fn next_message(&mut self, method: &str) -> Value {
        self.messages
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|error| {
                self.log.rewind().unwrap();
                let log = io::read_to_string(&self.log).unwrap_or_default();
                panic!("no answer to {method}: {error}\n{log}")
            })
    }
}

impl Drop for Process {
    /// Closing its pipe makes Chromium quit and take its helper processes along.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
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
        let idle = IDLE.lock().unwrap().pop();
        let mut browser = Chromium {
            process: Some(idle.unwrap_or_else(|| Process::start(program))),
            tabs: Vec::new(),
            session: None,
            faults: Vec::new(),
            downloads: TempDir::new().unwrap(),
        };
        browser.open_tab();
        Some(browser)
    }

    /// Drives a new tab from now on, and gives the one before it.
    pub fn open_tab(&mut self) -> Option<Value> {
        let earlier = self.session.take();
        let downloads = json!({ "behavior": "allow", "downloadPath": self.downloads.path() });
        self.call("Browser.setDownloadBehavior", downloads);
        let clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        self.call(
            "Browser.grantPermissions",
            json!({ "permissions": clipboard }),
        );
        let tab = self.call("Target.createTarget", json!({ "url": "about:blank" }));
        self.tabs.push(tab["targetId"].clone());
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
        let process = self.process.as_mut().unwrap();
        process.last_id += 1;
        let mut command = json!({ "id": process.last_id, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        // If the browser has gone, the missing answer reports that with its log.
        let pipe = process.child.stdin.as_mut().unwrap();
        let _ = pipe.write_all(format!("{command}\0").as_bytes());
        loop {
            let mut message = process.next_message(method);
            if message["id"] == process.last_id {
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
    fn drop(&mut self) {
        if thread::panicking() {
            return;
        }
        self.session = None;
        for tab in std::mem::take(&mut self.tabs) {
            // Once detached, a tab sends nothing that the next test could take for its own.
            self.call("Target.detachFromTarget", json!({ "targetId": tab }));
            self.call("Target.closeTarget", json!({ "targetId": tab }));
        }
        IDLE.lock().unwrap().extend(self.process.take());
    }
}
