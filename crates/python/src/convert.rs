//! Python's arguments as the library's types, and results as Python's objects.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use crownhead_database::{Claim, Metric, Value};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use serde::Serialize;

use crate::exception::bad_request;

/// What the command line prints with `--json`, as dicts and lists.
pub fn object<'py>(py: Python<'py>, result: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let text = serde_json::to_string(result).map_err(bad_request)?;
    py.import("json")?.call_method1("loads", (text,))
}

/// A game or a material, by its name.
pub fn named<T: FromStr<Err: Display>>(name: &str) -> PyResult<T> {
    name.parse().map_err(bad_request)
}

pub fn value(name: &str) -> PyResult<Value> {
    let mut values = [Value::Win, Value::Draw, Value::Loss].into_iter();
    let found = values.find(|value| name.eq_ignore_ascii_case(&value.to_string()));
    found.ok_or_else(|| bad_request(format!("{name:?} is no value: give win, draw or loss")))
}

pub fn metric(name: &str) -> PyResult<Metric> {
    let mut metrics = [Metric::Wdl, Metric::Dtw].into_iter();
    let found = metrics.find(|metric| name.eq_ignore_ascii_case(metric.name()));
    found.ok_or_else(|| bad_request(format!("{name:?} is no metric: give wdl or dtw")))
}

pub fn claim(name: &str) -> PyResult<Claim> {
    let names = "black-holds, white-holds, black-wins or white-wins";
    Claim::named(name).ok_or_else(|| bad_request(format!("{name:?} is no claim: give {names}")))
}

/// The upper bound keeps a deadline within what a clock can hold.
pub fn seconds(time: f64) -> PyResult<Duration> {
    match (0.0..=1e10).contains(&time) {
        true => Ok(Duration::from_secs_f64(time)),
        false => Err(bad_request(format!("time={time} is no number of seconds"))),
    }
}

/// A value as NumPy holds it.
pub fn score(value: Value) -> i8 {
    value as i8 - Value::Draw as i8
}

/// A new array of the five fields of `Bitboards`, which no other thread can change. `None` for a list.
pub fn packed<'py>(positions: &Bound<'py, PyAny>) -> PyResult<Option<PyReadonlyArray2<'py, u64>>> {
    let arrays = positions.py().import("crownhead._arrays")?;
    arrays.call_method1("pack", (positions,))?.extract()
}
