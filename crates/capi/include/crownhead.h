/* Probes crownhead's checkers endgame tables. docs/c.md is the manual.
 *
 * Generated from crates/capi/src by crates/capi/generate-header: do not edit. */

#ifndef CROWNHEAD_H
#define CROWNHEAD_H

#include <stdint.h>

// What a probe gives, for the side to move. From -1 to 5, the numbers are those of Kingsrow's driver.
// Each one below -1 is an error, whose cause is in `crownhead_last_error`.
typedef enum CrownheadResult {
  // A value: the side to move can force a win.
  CROWNHEAD_WIN = 1,
  // A value: the other side can force a win.
  CROWNHEAD_LOSS = 2,
  // A value: neither side can force a win.
  CROWNHEAD_DRAW = 3,
  // Only a bound: a draw or a loss.
  CROWNHEAD_AT_MOST_DRAW = 4,
  // Only a bound: a win or a draw.
  CROWNHEAD_AT_LEAST_DRAW = 5,
  // The tables prove nothing.
  CROWNHEAD_UNKNOWN = 0,
  // `crownhead_probe_cached` would have had to touch a file.
  CROWNHEAD_NOT_IN_CACHE = -1,
  // A pointer is null, or a text is not UTF-8.
  CROWNHEAD_BAD_ARGUMENT = -3,
  // It is no position of the game, or its forced captures pass 10 million positions.
  CROWNHEAD_BAD_POSITION = -4,
  // A table is damaged, or cannot be read.
  CROWNHEAD_BAD_TABLE = -5,
  // A bug in the library.
  CROWNHEAD_INTERNAL_ERROR = -6,
} CrownheadResult;

// The tables of one game. Any number of threads may probe them at once.
typedef struct CrownheadTables CrownheadTables;

// A position. Bit 0 is the first playable square of the top row, as White sees the board, and the
// bits go on in reading order with no gaps. In English checkers, bit i is square i + 1.
typedef struct CrownheadPosition {
  // All of Black's pieces.
  uint64_t black;
  // All of White's pieces.
  uint64_t white;
  // The kings of both sides.
  uint64_t kings;
  // The royal pieces of philosophy shogi checkers, and 0 in every other game.
  uint64_t royals;
  // 1 if White is to move, and 0 if Black is.
  uint32_t white_to_move;
} CrownheadPosition;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Maps the tables that this process opens from now on, which speeds up probes that miss the cache.
//
// By default they are read, and the library touches no signal. On Unix, this installs a handler of
// SIGBUS for good, so that a table that is cut short still gives an error, and `dlclose` no longer
// unloads the library. Any other SIGBUS goes to the handler that was there before, so install your
// own first.
void crownhead_map_tables(void);

// Opens the tables that a directory has now for a game, such as "english".
//
// A null directory is that of the `crownhead` command, and a null variant is English. The cache
// takes up to `cache_mib` MiB, or 256 if that is 0.
//
// It returns null, with the cause in `crownhead_last_error`, if that fails or finds no table.
struct CrownheadTables *crownhead_open(const char *directory,
                                       const char *variant,
                                       uint32_t cache_mib);

// Frees the tables, which no other thread may still be using. Null does nothing.
void crownhead_close(struct CrownheadTables *tables);

// The most pieces in any of the tables, exact or of bounds. Some materials of that size may have
// none. For null tables it is the negative `CROWNHEAD_BAD_ARGUMENT`.
int crownhead_max_pieces(const struct CrownheadTables *tables);

// What the tables prove for the side to move. Any legal position may be probed: captures are played
// out, and a finished game needs no table. It reads the disk if it has to.
enum CrownheadResult crownhead_probe(const struct CrownheadTables *tables,
                                     const struct CrownheadPosition *position);

// As `crownhead_probe`, but it gives `CROWNHEAD_NOT_IN_CACHE` where that would touch a file.
// Only `crownhead_probe` fills the cache.
enum CrownheadResult crownhead_probe_cached(const struct CrownheadTables *tables,
                                            const struct CrownheadPosition *position);

// Reads a FEN, "start" or a line of moves, in the tables' game, into `position`.
// It returns 0, or else a negative `CrownheadResult` and leaves `position` alone.
int crownhead_parse(const struct CrownheadTables *tables,
                    const char *fen,
                    struct CrownheadPosition *position);

// The cause and the remedy of this thread's latest error, in UTF-8, or "" if it has had none.
// The text lasts until the thread's next error.
const char *crownhead_last_error(void);

// Converts an 8x8 bitboard in which each row of four bits runs the other way: Kingsrow's
// `EGDB_ROW_REVERSED` layout in English checkers, and its `EGDB_NORMAL` layout in Italian.
uint64_t crownhead_from_reversed_rows(uint32_t squares);

// Converts a 10x10 bitboard that skips one bit after every ten squares, as Kingsrow's international
// driver does. A bit that is no square ends up off the board, so that a probe refuses it.
uint64_t crownhead_from_gapped_rows(uint64_t squares);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CROWNHEAD_H */
