//! `crownhead.Database`.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crownhead_database::Bounds;
use crownhead_database::RecordSource;
use crownhead_database::advice::Advisor;
use crownhead_database::{
    AnalyzeOptions, BestOptions, Bitboards, Database, Error, Goal, Material, Monitor, Position,
    PositionsOptions, ProveOptions, QueryOptions, Settings, Variant,
};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::convert::{self, named, object, score, seconds};
use crate::exception::{bad_request, plain, warn};
use crate::position::{self, PyPosition, position_of};
use crate::positions::PyPositions;
use crate::session::Session;

/// So few probes are not worth starting threads for.
const FEW_ROWS: usize = 256;
const MOST_THREADS: usize = 1024;

type JsonResult<'py> = PyResult<Bound<'py, PyAny>>;
type Callback = Option<Py<PyAny>>;

/// A directory of tables, which need not exist yet, and every job that can be done with it.
///
/// By default the directory is that of the `crownhead` command, and the game is English. `memory` is
/// a ceiling in bytes on any job, `cache` the size of the tables' cache, and tables of more than
/// `table_pieces` pieces are ignored. So is the record of the whole game, unless `record`. Any thread may use it.
#[pyclass(name = "Database", module = "crownhead", frozen)]
pub struct PyDatabase {
    session: Session,
    /// A game that was named binds records and certificates, as `--variant` does.
    named_variant: Option<Variant>,
    settings: Settings,
    has_looked_for_tables: AtomicBool,
}

impl PyDatabase {
    fn game(&self) -> Variant {
        self.session.db.variant()
    }

    /// For the first job that would go on without tables, as after a mistyped path.
    fn warn_of_no_tables(&self, py: Python<'_>) -> PyResult<()> {
        let Session { db, advisor, .. } = &self.session;
        if !self.has_looked_for_tables.load(Relaxed) {
            // A directory that cannot be listed is left for the job to report.
            if py.detach(|| db.lacks_tables().unwrap_or(false)) {
                warn(py, "NoTablesWarning", &advisor.no_tables(db))?;
            }
            self.has_looked_for_tables.store(true, Relaxed);
        }
        Ok(())
    }

    fn answer<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        line: bool,
        build: bool,
        progress: Callback,
    ) -> JsonResult<'py> {
        let (py, session) = (position.py(), &self.session);
        let (position, history) = match position.extract::<&str>() {
            Ok(text) => Position::parse_with_history(self.game(), text).map_err(plain)?,
            Err(_) => (position_of(position, self.game())?, Default::default()),
        };
        let mut options = QueryOptions::default();
        options.replies = true;
        if !build {
            self.warn_of_no_tables(py)?;
        }
        // Most queries take less time than starting threads would.
        let at_once = py.detach(|| session.db.query(&position, &options, &Monitor::default()));
        let mut query = at_once.map_err(|error| session.raise(error))?;
        if line || build && !query.is_complete() {
            (options.line, options.build) = (line, build);
            query = session.run(py, progress.as_ref(), |monitor| {
                session.db.query(&position, &options, monitor)
            })?;
        }
        query.recall(history);
        object(py, &session.advisor.object(&query))
    }

    fn bounds(&self, positions: &Bound<'_, PyAny>, progress: Callback) -> PyResult<Vec<Bounds>> {
        let Some(packed) = convert::packed(positions)? else {
            let read = |(row, item): (usize, PyResult<Bound<PyAny>>)| {
                positions.py().check_signals()?;
                let position = position::read(&item?, self.game())?;
                let refusal = |error: Error| plain(error.at(format_args!("row {row}")));
                Ok(Bitboards::from(&position.map_err(refusal)?))
            };
            let rows: PyResult<Vec<_>> = positions.try_iter()?.enumerate().map(read).collect();
            return self.probe_rows(positions.py(), &rows?, progress);
        };
        let (rows, _) = packed.as_slice()?.as_chunks::<5>();
        self.probe_rows(positions.py(), rows, progress)
    }

    fn probe_rows<R: Copy + Into<Bitboards> + Sync>(
        &self,
        py: Python<'_>,
        rows: &[R],
        progress: Callback,
    ) -> PyResult<Vec<Bounds>> {
        self.warn_of_no_tables(py)?;
        let session = &self.session;
        let probe = |monitor: &Monitor| session.db.prober()?.probe_all(rows, monitor);
        match rows.len() <= FEW_ROWS {
            true => (py.detach(|| probe(&Monitor::default()))).map_err(|it| session.raise(it)),
            false => session.run(py, progress.as_ref(), probe),
        }
    }
}

#[pymethods]
impl PyDatabase {
    #[new]
    #[pyo3(signature = (path = None, variant = None, *, threads = None, memory = None, cache = None, table_pieces = None, record = true))]
    fn new(
        path: Option<PathBuf>,
        variant: Option<&str>,
        threads: Option<usize>,
        memory: Option<u64>,
        cache: Option<u64>,
        table_pieces: Option<u32>,
        record: bool,
    ) -> PyResult<Self> {
        if threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads)) {
            return Err(bad_request(format!(
                "threads must be from 1 to {MOST_THREADS}"
            )));
        }
        let (named_variant, mut settings) = (variant.map(named).transpose()?, Settings::default());
        (settings.memory, settings.cache, settings.table_pieces) = (memory, cache, table_pieces);
        if !record {
            settings.record = RecordSource::Ignored;
        }
        let advisor = Advisor::new(path.as_deref());
        let directory = path.or_else(Database::default_directory);
        let directory =
            directory.ok_or_else(|| bad_request("there is no home directory: give a path"))?;
        // The program may change its working directory while this is open.
        let directory =
            std::path::absolute(&directory).map_err(|it| plain(Error::io(&directory, &it)))?;
        let db = Database::open_with(
            directory,
            named_variant.unwrap_or_default(),
            settings.clone(),
        );
        let session = Session {
            db: db.map_err(plain)?,
            advisor,
            threads: threads.unwrap_or(0),
        };
        Ok(PyDatabase {
            session,
            named_variant,
            settings,
            has_looked_for_tables: AtomicBool::new(false),
        })
    }

    /// The directory.
    #[getter]
    fn path(&self) -> PathBuf {
        self.session.db.directory().to_owned()
    }

    /// The name of the game.
    #[getter]
    fn variant(&self) -> &'static str {
        self.game().name()
    }

    /// Reads a FEN, "start" or a line of moves, in this game.
    #[pyo3(signature = (text = "start"))]
    fn position(&self, text: &str) -> PyResult<PyPosition> {
        self.session
            .db
            .position(text)
            .map(PyPosition)
            .map_err(plain)
    }

    /// The value of a position and of each move: the object of `crownhead query --json`.
    ///
    /// With `build`, missing tables are built first, if they come to under 3 billion positions.
    #[pyo3(signature = (position, *, build = true, progress = None))]
    fn query<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        build: bool,
        progress: Callback,
    ) -> JsonResult<'py> {
        self.answer(position, false, build, progress)
    }

    /// As `query`, with a line of best play and the distance of every move.
    #[pyo3(signature = (position, *, build = true, progress = None))]
    fn line<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        build: bool,
        progress: Callback,
    ) -> JsonResult<'py> {
        self.answer(position, true, build, progress)
    }

    /// The three-move openings, or those that a name, a number or some moves mean: the objects of
    /// `crownhead openings --json`.
    #[pyo3(signature = (name = None, *, progress = None))]
    fn openings<'py>(
        &self,
        py: Python<'py>,
        name: Option<String>,
        progress: Callback,
    ) -> JsonResult<'py> {
        let list = |monitor: &Monitor| self.session.db.openings(name.as_deref(), monitor);
        object(py, &self.session.run(py, progress.as_ref(), list)?)
    }

    /// The best move, from the tables or by search: the object of `crownhead best --json`.
    ///
    /// Moves given behind a position count for repetitions. It stops at the first of `time` seconds, so
    /// many `nodes` and a `depth`, and with none of them after a second. It gives the best `multipv`
    /// moves, has a hash table of `hash` bytes, and follows the `certificates` at these paths.
    #[pyo3(signature = (
        position, *, time = None, nodes = None, depth = None, multipv = 1, hash = None,
        certificates = None, progress = None,
    ))]
    fn best<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        time: Option<f64>,
        nodes: Option<u64>,
        depth: Option<u32>,
        multipv: usize,
        hash: Option<u64>,
        certificates: Option<Vec<PathBuf>>,
        progress: Callback,
    ) -> JsonResult<'py> {
        let (py, db) = (position.py(), &self.session.db);
        let game = match position.extract::<String>() {
            Ok(text) => db.game(&text).map_err(plain)?,
            Err(_) => position_of(position, self.game())?.into(),
        };
        let multipv =
            NonZeroUsize::new(multipv).ok_or_else(|| bad_request("multipv must be at least 1"))?;
        let time = time.map(seconds).transpose()?;
        self.warn_of_no_tables(py)?;
        let best = self.session.run(py, progress.as_ref(), |monitor| {
            let guides = db.guides(&certificates.unwrap_or_default(), monitor)?;
            let mut options = BestOptions::default();
            (options.time, options.nodes, options.depth) = (time, nodes, depth);
            (options.multipv, options.hash) = (Some(multipv), hash);
            options.guides = guides.iter().collect();
            db.best(&game, &options, monitor)
        })?;
        object(py, &best)
    }

    /// The value of each position for its side to move: 1 for a win, 0 for a draw, -1 for a loss, and
    /// NaN where the tables give only a bound, or nothing. It builds no tables.
    ///
    /// It takes a structured array or a dict with the columns white, black, kings, white_to_move and
    /// perhaps royals; or a list of FENs and Positions.
    #[pyo3(signature = (positions, *, progress = None))]
    fn probe<'py>(
        &self,
        positions: &Bound<'py, PyAny>,
        progress: Callback,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let exact = |bounds: Bounds| bounds.exact().map_or(f32::NAN, |it| score(it).into());
        let values = self.bounds(positions, progress)?.into_iter().map(exact);
        Ok(PyArray1::from_iter(positions.py(), values))
    }

    /// As `probe`, but each row is the least and the most that the value can be. So (0, 1) is a draw
    /// or a win, (-1, 0) is a draw or a loss, and (-1, 1) is unknown.
    #[pyo3(signature = (positions, *, progress = None))]
    fn probe_bounds<'py>(
        &self,
        positions: &Bound<'py, PyAny>,
        progress: Callback,
    ) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let all = self.bounds(positions, progress)?;
        let ends = all.iter().flat_map(|it| [it.least, it.most].map(score));
        PyArray1::from_iter(positions.py(), ends).reshape([all.len(), 2])
    }

    /// Selects positions of a material such as "1322", with White to move, as `crownhead positions`
    /// does. Iterate over the result, or call its `to_numpy` or `save`.
    #[pyo3(signature = (
        material, *, sample = None, seed = 0, value = None, no_capture = false, only_move = false,
        zugzwang = false, longest = None, progress = None,
    ))]
    fn positions(
        &self,
        material: &str,
        sample: Option<u64>,
        seed: u64,
        value: Option<&str>,
        no_capture: bool,
        only_move: bool,
        zugzwang: bool,
        longest: Option<u64>,
        progress: Callback,
    ) -> PyResult<PyPositions> {
        let mut options = PositionsOptions::default();
        options.value = value.map(convert::value).transpose()?;
        (options.sample, options.seed, options.longest) = (sample, seed, longest);
        (options.no_capture, options.only_move, options.zugzwang) =
            (no_capture, only_move, zugzwang);
        let positions = PyPositions {
            session: self.session.clone(),
            material: named(material)?,
            options,
            progress,
        };
        positions.select().map(|_| positions)
    }

    /// Builds what is missing of all tables of up to so many `pieces`, or of those that some
    /// `materials` or a `position` need, as `crownhead generate` does. The same call resumes it.
    /// With `max_kings`, those above `exact_pieces`, by default 8, are tables of bounds.
    /// `for_proofs` asks for the tables that the whole game is proved with.
    #[pyo3(signature = (
        pieces = None, *, materials = None, position = None, max_per_side = None, metric = "wdl",
        max_kings = None, exact_pieces = None, two_sided_pieces = None, one_sided_pieces = None,
        for_proofs = false, progress = None,
    ))]
    fn build<'py>(
        &self,
        py: Python<'py>,
        pieces: Option<u32>,
        materials: Option<Vec<String>>,
        position: Option<&Bound<'py, PyAny>>,
        max_per_side: Option<u32>,
        metric: &str,
        max_kings: Option<u8>,
        exact_pieces: Option<u8>,
        two_sided_pieces: Option<u8>,
        one_sided_pieces: Option<u8>,
        for_proofs: bool,
        progress: Callback,
    ) -> JsonResult<'py> {
        let variant = self.game();
        let goal = match (pieces, materials, position, max_per_side) {
            (None, None, None, None) if for_proofs && max_kings.is_none() => {
                Goal::for_proofs(variant)
            }
            _ if for_proofs => {
                return Err(bad_request("for_proofs takes no other choice of tables"));
            }
            (Some(pieces), None, None, _) => Goal::pieces(variant, pieces, max_per_side),
            (None, Some(labels), None, None) => {
                let materials: PyResult<Vec<Material>> =
                    labels.iter().map(|it| named(it)).collect();
                Goal::materials(variant, &materials?)
            }
            (None, None, Some(position), None) => Goal::position(&position_of(position, variant)?),
            _ => {
                return Err(bad_request(
                    "give one of pieces, materials and position; max_per_side goes with pieces",
                ));
            }
        };
        let mut goal = goal.map_err(plain)?.with_metric(convert::metric(metric)?);
        let ends = [exact_pieces, two_sided_pieces, one_sided_pieces];
        if let Some(kings) = max_kings {
            goal = goal.with_layers(kings, ends).map_err(plain)?;
        } else if ends != [None; 3] {
            return Err(bad_request(
                "exact_pieces, two_sided_pieces and one_sided_pieces go with max_kings",
            ));
        }
        let build = |monitor: &Monitor| self.session.db.build(&goal, monitor);
        object(py, &self.session.run(py, progress.as_ref(), build)?)
    }

    /// The counts of each material that has a table: the objects of `crownhead stats --json`.
    fn stats<'py>(&self, py: Python<'py>) -> JsonResult<'py> {
        self.warn_of_no_tables(py)?;
        let session = &self.session;
        let mut all = (py.detach(|| session.db.stats())).map_err(|error| session.raise(error))?;
        all.iter_mut()
            .for_each(|it| session.advisor.explain_in(&mut it.error));
        object(py, &all)
    }

    /// Proves a position beyond the tables: the object of `crownhead prove --json`.
    ///
    /// It stops with a bound after `time` seconds or so many `nodes`. The certificate goes to the file
    /// `out`. The search is saved in, and resumed from, the directory `state`, or after a minute
    /// in the database directory unless `no_state` is set. The moves of `line` are searched first. It answers only a `claim` such as "black-holds", builds on the
    /// `certificates` at these paths, and with `each_move` proves every move. With `estimate` it
    /// forecasts the proof instead.
    #[pyo3(signature = (
        position, *, time = None, nodes = None, out = None, state = None, no_state = false, line = None,
        claim = None, certificates = None, each_move = false, estimate = false, progress = None,
    ))]
    fn prove<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        time: Option<f64>,
        nodes: Option<u64>,
        out: Option<PathBuf>,
        state: Option<PathBuf>,
        no_state: bool,
        line: Option<String>,
        claim: Option<&str>,
        certificates: Option<Vec<PathBuf>>,
        each_move: bool,
        estimate: bool,
        progress: Callback,
    ) -> JsonResult<'py> {
        let (py, session) = (position.py(), &self.session);
        let (position, mut options) =
            (position_of(position, self.game())?, ProveOptions::default());
        (options.time, options.nodes) = (time.map(seconds).transpose()?, nodes);
        (options.out, options.state, options.line) = (out, state, line);
        options.no_state = no_state;
        options.claim = claim.map(convert::claim).transpose()?;
        (options.lemmas, options.each_move) = (certificates.unwrap_or_default(), each_move);
        self.warn_of_no_tables(py)?;
        let (result, faults) = if estimate {
            let estimate = |monitor: &Monitor| session.db.estimate(&position, &options, monitor);
            let estimate = session.run(py, progress.as_ref(), estimate)?;
            (object(py, &estimate)?, estimate.proved.faults)
        } else {
            let prove = |monitor: &Monitor| session.db.prove(&position, &options, monitor);
            let proved = session.run(py, progress.as_ref(), prove)?;
            (object(py, &proved)?, proved.faults)
        };
        let Some(fault) = faults.into_iter().next() else {
            return Ok(result);
        };
        let raised = session.raise(fault);
        raised.value(py).setattr("result", result)?;
        Err(raised)
    }

    /// Checks a certificate: the object of `crownhead check --json`. A false one is a result.
    #[pyo3(signature = (path, *, progress = None))]
    fn check<'py>(&self, py: Python<'py>, path: PathBuf, progress: Callback) -> JsonResult<'py> {
        let mut checked = self.session.run(py, progress.as_ref(), |monitor| {
            self.session
                .db
                .check_file(&path, self.named_variant, monitor)
        })?;
        self.session.advisor.explain_in(&mut checked.error);
        object(py, &checked)
    }

    /// The main line, tables and shape of a certificate: the object of `crownhead inspect --json`.
    #[pyo3(signature = (path, *, progress = None))]
    fn inspect<'py>(&self, py: Python<'py>, path: PathBuf, progress: Callback) -> JsonResult<'py> {
        let inspect = |monitor: &Monitor| self.session.db.inspect(&path, monitor);
        let mut inspected = self.session.run(py, progress.as_ref(), inspect)?;
        self.session
            .advisor
            .explain_in(&mut inspected.checked.error);
        object(py, &inspected)
    }

    /// Audits the games and problems of a PDN file, given by its path or as bytes: the objects of
    /// `crownhead analyze --json`. An invalid record is a result.
    ///
    /// It tries for `time` seconds to prove each position beyond the tables, searches each that stays
    /// unsettled for `engine` seconds to find likely mistakes, and writes the annotated records to the
    /// file `out`. With `games` or `player`, it takes only the records of these numbers, or of that player.
    #[pyo3(signature = (
        source, *, time = None, engine = None, out = None, encoding = None, games = None, player = None,
        progress = None,
    ))]
    fn analyze<'py>(
        &self,
        source: &Bound<'py, PyAny>,
        time: Option<f64>,
        engine: Option<f64>,
        out: Option<PathBuf>,
        encoding: Option<String>,
        games: Option<Vec<u64>>,
        player: Option<String>,
        progress: Callback,
    ) -> JsonResult<'py> {
        let (py, session, mut options) = (source.py(), &self.session, AnalyzeOptions::default());
        (options.records, options.player) = (games.unwrap_or_default(), player);
        (options.variant, options.time) = (self.named_variant, time.map(seconds).transpose()?);
        options.engine = engine.map(seconds).transpose()?;
        (options.out, options.encoding) = (out, encoding);
        let bytes = source.cast::<PyBytes>().ok().map(|it| it.as_bytes());
        options.source = bytes.is_none().then(|| source.extract()).transpose()?;
        // Unless a game was named, each record has its own.
        if self.named_variant.is_some() || !session.db.directory().exists() {
            self.warn_of_no_tables(py)?;
        }
        let mut stop = None;
        let audits = session.run(py, progress.as_ref(), |monitor| {
            let input: Box<dyn Read> = match &options.source {
                Some(path) => Box::new(File::open(path).map_err(|it| Error::io(path, &it))?),
                None => Box::new(bytes.unwrap_or_default()),
            };
            let analysis = session.db.analyze(input, &options, monitor)?;
            let audits = analysis.collect::<Result<Vec<_>, _>>();
            audits.inspect_err(|it| {
                stop =
                    (it.kind() == crownhead_database::ErrorKind::Cancelled).then(|| it.to_string())
            })
        });
        let mut audits = audits.inspect_err(|raised| {
            // Python before 3.11 has no notes.
            let note = |stop| {
                raised
                    .value(py)
                    .call_method1("add_note", (format!("The audit {stop}"),))
            };
            let _ = stop.map(note);
        })?;
        audits
            .iter_mut()
            .for_each(|it| session.advisor.explain_in(&mut it.error));
        object(py, &audits)
    }

    fn __repr__(&self) -> String {
        format!("Database({:?}, variant={:?})", self.path(), self.variant())
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<((PathBuf,), Bound<'py, PyDict>)> {
        let (keywords, threads) = (PyDict::new(py), self.session.threads);
        keywords.set_item("variant", self.named_variant.map(Variant::name))?;
        keywords.set_item("threads", (threads > 0).then_some(threads))?;
        keywords.set_item("memory", self.settings.memory)?;
        keywords.set_item("cache", self.settings.cache)?;
        keywords.set_item("table_pieces", self.settings.table_pieces)?;
        keywords.set_item("record", self.settings.record == RecordSource::Shipped)?;
        Ok(((self.path(),), keywords))
    }
}
