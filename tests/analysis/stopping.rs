//! The progress of an audit, and what it keeps when it is stopped.

use std::fs;
use std::sync::Mutex;

use crownhead::{AnalyzeOptions, Database, ErrorKind, Monitor, Progress, Variant, Work};

use crate::common::Db;

const QUICK: &str = "[Event \"quick\"] [FEN \"W:W22:B18\"] 22x15 0-1\n\n";
/// No proof of this ends, and the standard would have it written in another way.
const ENDLESS: &str = "[event \"endless\"]\n11x15 (as they say)  23-19 1/2-1/2\n\n";

#[cfg(unix)]
#[test]
fn ctrl_c_writes_what_is_audited_and_the_rest_unchanged() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use crate::common::Run;

    let db = Db::with_tables("--pieces 2");
    // The rest is longer than what the reader holds at once.
    let rest = format!("{ENDLESS}{}", QUICK.repeat(40_000));
    fs::write(db.path().join("in.pdn"), format!("{QUICK}{rest}")).unwrap();
    let mut command = db.command("analyze in.pdn --time 3600 --memory 256M --out out.pdn");
    let command = command.current_dir(db.path()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(
        printed
            .next()
            .unwrap()
            .unwrap()
            .contains("quick: confirmed")
    );
    Run::of(Command::new("kill").args(["-INT", &child.id().to_string()])).exits(0);
    Run::from(child.wait_with_output().unwrap())
        .exits(3)
        .prints("1 record: 1 confirmed")
        .says("stopped at record 2, on line 3");
    let written = fs::read_to_string(db.path().join("out.pdn")).unwrap();
    let audited = written.strip_suffix(&rest).unwrap();
    assert!(audited.contains("{crownhead: Confirmed.") && audited.matches("[Event").count() == 1);
}

#[test]
fn progress_counts_the_records_until_the_audit_is_cancelled() {
    let (directory, file) = (Db::empty(), QUICK.repeat(5));
    let db = Database::open(directory.path(), Variant::English).unwrap();
    let (news, options) = (Mutex::new(Vec::new()), AnalyzeOptions::default());
    let monitor = Monitor::new(|progress| {
        if let Progress::Working(Work::Auditing, done, total) = progress {
            news.lock().unwrap().push((done, total));
        }
    });
    let mut analysis = db.analyze(file.as_bytes(), &options, &monitor).unwrap();
    assert_eq!(analysis.by_ref().take(2).flatten().count(), 2);
    monitor.cancel().cancel();
    let stop = analysis.next().unwrap().unwrap_err();
    assert_eq!(
        (stop.kind(), &*stop.to_string()),
        (ErrorKind::Cancelled, "stopped at record 3, on line 5")
    );
    assert_eq!(*news.lock().unwrap(), [(0, 5), (1, 5)]);
}
