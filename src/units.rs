//! Quantities as people read and type them.

use std::time::Duration;

/// A whole number with its thousands marked: `2,571,945,320`.
pub fn exact(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index) % 3 == 0 {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A number of things: `1 table`, `155 tables`.
pub fn count(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", exact(number))
}

/// A number to about three figures: `2.57 billion`.
pub fn rough(number: f64) -> String {
    let names = ["", " thousand", " million", " billion", " trillion"];
    match number < 1e15 {
        true => scaled(number, &names),
        false => format!("{number:.1e}"),
    }
}

/// A size in decimal units: `38.2 MB`.
pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, &[" B", " kB", " MB", " GB", " TB", " PB"])
}

fn scaled(mut number: f64, names: &[&str]) -> String {
    let mut scale = 0;
    while number >= 999.5 && scale + 1 < names.len() {
        number /= 1000.0;
        scale += 1;
    }
    let decimals = match number {
        _ if scale == 0 && number.fract() == 0.0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{number:.decimals$}{}", names[scale])
}

/// Seconds in the unit that suits them: `0.4 s`, `12 min`.
pub fn duration(seconds: f64) -> String {
    let years = seconds / (365.25 * 86_400.0);
    match seconds {
        ..10.0 => format!("{seconds:.1} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        ..86_400_000.0 => format!("{:.0} days", seconds / 86_400.0),
        _ if years < 999.5 => format!("{} years", rough(years)),
        _ => format!("{years:.1e} years"),
    }
}

/// Reads a size such as `16G`, `1.5GiB` or `512 MB`. Every unit is a power of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let letter = unit.strip_suffix("IB").or(unit.strip_suffix('B'));
    let letters = ["", "K", "M", "G", "T"];
    let power = letters
        .iter()
        .position(|&known| known == letter.unwrap_or(unit));
    let size = number.trim().parse::<f64>().ok().zip(power);
    size.map(|(number, power)| number * 1024f64.powi(power as i32))
        .filter(|size| (1.0..u64::MAX as f64).contains(size))
        .map(|size| size as u64)
        .ok_or_else(|| "give a size such as 512M or 16G".to_owned())
}

/// Reads a size of at least so many bytes.
pub fn parse_size_from(text: &str, least: u64) -> Result<u64, String> {
    let size = Some(parse_size(text)?).filter(|&size| size >= least);
    size.ok_or_else(|| format!("give at least {}M", least >> 20))
}

/// Reads a number of seconds, which may have a fraction.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    // The bound keeps a deadline within what a clock can hold.
    let seconds = text.trim().parse::<f64>().ok();
    seconds
        .filter(|seconds| (0.0..=1e10).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give a number of seconds, such as 30 or 0.5".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_binary_units() {
        assert_eq!(parse_size("16G"), Ok(16 << 30));
        assert_eq!(parse_size("1.5 GiB"), Ok(3 << 29));
        assert_eq!(parse_size("64mb"), Ok(64 << 20));
        assert_eq!(parse_size("4096"), Ok(4096));
        for bad in ["", "G", "0", "-1G", "1X", "nan", "1e99", "99999999999T"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn numbers_are_written_for_people() {
        assert_eq!(exact(2_571_945_320u64), "2,571,945,320");
        assert_eq!(exact(992u64), "992");
        assert_eq!(rough(2_571_945_320.0), "2.57 billion");
        assert_eq!(bytes(999_999), "1.00 MB");
        assert_eq!(bytes(96), "96 B");
        assert_eq!([1e9, 1e12].map(duration), ["31.7 years", "3.2e4 years"]);
    }
}
