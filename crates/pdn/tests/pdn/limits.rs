use std::io::{Read, repeat};

use crownhead_pdn::{Cause, MAX_NESTING, MAX_RECORD_BYTES, Reader};

use crate::{moves, one, read};

/// The cause that refuses a record with this body, after which the next record must be read.
fn refusal(body: &str) -> Cause {
    let file = format!("[Event \"a\"]\n{body}\n[Event \"b\"]\n9-14 *");
    let [first, second] = read(file).try_into().unwrap();
    let second = second.unwrap();
    assert_eq!((second.line, &*moves(&second)), (3, "9-14"));
    *first.unwrap_err().cause
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("9-13 {}{}", "(9-14 ".repeat(depth), ")".repeat(depth));
    assert_eq!(one(nested(MAX_NESTING)).body.len(), 2);
    assert_eq!(refusal(&nested(MAX_NESTING + 1)), Cause::TooDeep);
    assert_eq!(refusal(&"(".repeat(500_000)), Cause::TooDeep);
}

#[test]
fn size_is_limited() {
    let comment = |bytes| format!("9-13 {{{}}}", "a".repeat(bytes));
    assert_eq!(one(comment(MAX_RECORD_BYTES - 7)).body.len(), 2);
    for body in [
        comment(MAX_RECORD_BYTES),
        comment(5 * MAX_RECORD_BYTES),
        "9-13 ".repeat(MAX_RECORD_BYTES),
    ] {
        assert_eq!(refusal(&body), Cause::TooLarge);
    }
}

#[test]
fn an_endless_record_is_refused_before_its_end() {
    let mut reader = Reader::new(b"9-13 {".chain(repeat(b'a')));
    let error = reader.next().unwrap().unwrap_err();
    assert!(error.to_string().contains("longer than the limit"));
}

#[test]
fn records_come_before_the_file_ends() {
    let start = "9-13 *\n".repeat(400_000);
    let reader = Reader::new(start.as_bytes().chain(repeat(b' ')));
    let last = reader.take(400_000).last().unwrap().unwrap();
    assert_eq!((last.number, last.line), (400_000, 400_000));
}
