use crownhead_pdn::{Reader, Record, whole_records};

use crate::records;

fn in_parts(mut bytes: &[u8], size: usize) -> Vec<Record> {
    let (mut found, mut line) = (Vec::new(), 1);
    while !bytes.is_empty() {
        let length = bytes.get(..size).map_or(bytes.len(), whole_records);
        let mut reader = Reader::new(&bytes[..length]).resuming(found.len() as u64, line);
        found.extend(reader.by_ref().map(Result::unwrap));
        (bytes, line) = (&bytes[length..], reader.line());
    }
    found
}

#[test]
fn a_file_reads_the_same_in_parts_of_any_size() {
    for record in [
        "[Event \"Чемпионат\"]\n[Result \"1-0\"]\n\n1. 11-15 {a\n\nb} 23-19\n2. 8-11 1-0\n\n",
        "[Event \"x\"]\r\n[Round \"1\"]\r\n1. 11-15\r\n23-19\r\n",
        "[Event \"x\"] 1. 11-15 *\r",
        "1. 11-15 {a\n\nb} 23-19\n2. 8-11 *\n\n",
        "W:WK19,K23:B12,K28\n",
    ] {
        let text = record.repeat(30);
        let whole = records(&text);
        assert_eq!(whole.len(), 30);
        for size in 400..500 {
            assert_eq!(
                in_parts(text.as_bytes(), size),
                whole,
                "{record:?} in {size}"
            );
        }
    }
}
