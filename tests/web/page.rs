//! Uses the page as a person does, with real mouse and key events.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::chromium::{Chromium, PATIENCE};
use crate::common::Db;
use crate::server::{Server, text};

const POLL: Duration = Duration::from_millis(15);

/// The page of a server of its own. When it is dropped, the page must have had no fault.
pub struct Page {
    browser: Chromium,
    pub server: Server,
    pub db: Db,
}

fn element(selector: &str) -> String {
    format!("document.querySelector({})", json!(selector))
}

fn square(name: &str) -> String {
    format!("[data-square='{name}']")
}

impl Page {
    /// Builds some tables, and opens the explorer on them. None if the test is skipped.
    pub fn open(tables: &str) -> Option<Page> {
        let (browser, db) = (Chromium::launch()?, Db::generated(tables));
        let server = Server::start(&db, "--search-time 1000");
        let mut page = Page {
            browser,
            server,
            db,
        };
        page.resize(1280, 900);
        page.visit("");
        Some(page)
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.browser
            .call("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Loads the page afresh, with a fragment such as `#fen=start`.
    pub fn visit(&mut self, fragment: &str) {
        self.navigate("about:blank");
        self.navigate(&format!("http://{}/{fragment}", self.server.address));
        self.settle();
    }

    /// Replaces the document with that at another address.
    pub fn navigate(&mut self, url: &str) {
        self.eval("window.isOld = true");
        self.browser.call("Page.navigate", json!({ "url": url }));
        self.until("!window.isOld && document.readyState === 'complete'");
    }

    pub fn reload(&mut self) {
        self.eval("window.isOld = true");
        self.browser.call("Page.reload", json!({}));
        self.until("!window.isOld");
        self.settle();
    }

    /// Goes back or forward in the browser's history.
    pub fn travel(&mut self, steps: i32) {
        self.eval(&format!(
            "new Promise((done) => {{ onpopstate = () => done(); history.go({steps}); }})"
        ));
        self.settle();
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let options = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        let mut outcome = self.browser.call("Runtime.evaluate", options);
        assert!(outcome["exceptionDetails"].is_null(), "{script}: {outcome}");
        outcome["result"]["value"].take()
    }

    /// Waits for a condition, which may fail to run while a page loads.
    #[track_caller]
    pub fn until(&mut self, condition: &str) {
        let (started, options) = (
            Instant::now(),
            json!({ "expression": format!("!!({condition})") }),
        );
        let holds = |outcome: Value| outcome["result"]["value"] == true;
        while !self
            .browser
            .try_call("Runtime.evaluate", options.clone())
            .is_ok_and(holds)
        {
            let is_hopeless = started.elapsed() > PATIENCE || !self.browser.faults.is_empty();
            assert!(
                !is_hopeless,
                "never {condition}: {:?}\n{}",
                self.browser.faults.clone(),
                self.text("body")
            );
            std::thread::sleep(POLL);
        }
    }

    /// Waits until the page has everything that it asked for about its place.
    pub fn settle(&mut self) {
        self.until("document.body.ariaBusy === 'false'");
    }

    /// Waits until an element is visible and has some text.
    #[track_caller]
    pub fn shows(&mut self, selector: &str, words: &str) {
        let element = element(selector);
        self.until(&format!(
            "{element}.checkVisibility() && {element}.textContent.includes({})",
            json!(words)
        ));
        self.settle();
    }

    /// Waits until the board has a position.
    #[track_caller]
    pub fn has_fen(&mut self, fen: &str) {
        self.until(&format!("{}.value === {}", element("#fen"), json!(fen)));
        self.settle();
    }

    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        text(&self.eval(&format!("{}.textContent", element(selector)))).to_owned()
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!(
            "[...document.querySelectorAll({})].map((it) => it.textContent)",
            json!(selector)
        );
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    /// The middle of an element, which must not be hidden or covered.
    #[track_caller]
    pub fn locate(&mut self, selector: &str) -> [f64; 2] {
        let point = self.eval(&format!(
            "{{ const it = {};
                it.scrollIntoView({{ block: 'nearest' }});
                const {{ x, y, width, height }} = it.getBoundingClientRect();
                const point = [x + width / 2, y + height / 2];
                it.contains(document.elementFromPoint(...point)) ? point : null }}",
            element(selector)
        ));
        serde_json::from_value(point).unwrap_or_else(|_| panic!("{selector} cannot be seen"))
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2]) {
        let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
        self.browser.call("Input.dispatchMouseEvent", event);
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let point = self.locate(selector);
        self.mouse("mousePressed", point);
        self.mouse("mouseReleased", point);
        self.settle();
    }

    #[track_caller]
    pub fn click_squares(&mut self, names: &[&str]) {
        for name in names {
            self.click(&square(name));
        }
    }

    pub fn drag(&mut self, from: &str, to: &str) {
        let (from, to) = (self.locate(&square(from)), self.locate(&square(to)));
        self.mouse("mousePressed", from);
        self.mouse("mouseMoved", to);
        self.mouse("mouseReleased", to);
        self.settle();
    }

    pub fn press(&mut self, keys: &[&str]) {
        for &key in keys {
            let typed = if key == "Enter" { "\r" } else { "" };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({ "type": kind, "key": key, "text": typed });
                self.browser.call("Input.dispatchKeyEvent", event);
            }
            self.settle();
        }
    }

    /// Replaces the text of a field.
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.click(selector);
        self.eval(&format!("{}.select()", element(selector)));
        self.browser
            .call("Input.insertText", json!({ "text": text }));
    }

    pub fn choose(&mut self, selector: &str, index: usize) {
        let menu = element(selector);
        self.eval(&format!(
            "{menu}.selectedIndex = {index}; {menu}.dispatchEvent(new Event('change'))"
        ));
        self.settle();
    }

    pub fn upload(&mut self, selector: &str, file: &Path) {
        let input = self.browser.call(
            "Runtime.evaluate",
            json!({ "expression": element(selector) }),
        );
        let files = json!({ "objectId": input["result"]["objectId"], "files": [file] });
        self.browser.call("DOM.setFileInputFiles", files);
    }

    /// Clicks a link, and waits for the file that it saves.
    pub fn download(&mut self, selector: &str, name: &str) -> PathBuf {
        self.click(selector);
        let (file, started) = (self.browser.directory.path().join(name), Instant::now());
        while !fs::metadata(&file).is_ok_and(|data| data.len() > 0) {
            assert!(started.elapsed() < PATIENCE, "{name} was not saved");
            std::thread::sleep(POLL);
        }
        file
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.settle();
            assert_eq!(self.browser.faults, [] as [Value; 0]);
        }
    }
}
