// crownhead's tables behind the interface of Ed Gilbert's driver. docs/checkerboard.md is the manual.
// A program that was built with his egdb.h needs only the library, and not this file.

#ifndef CROWNHEAD_EGDB64_H
#define CROWNHEAD_EGDB64_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// What a look-up gives, for the side to move.
enum {
    EGDB_SUBDB_UNAVAILABLE = -2,  // An error, which the function for messages is told.
    EGDB_NOT_IN_CACHE = -1,       // A conditional look-up would have had to read a file.
    EGDB_UNKNOWN = 0,             // The tables prove nothing.
    EGDB_WIN = 1,
    EGDB_LOSS = 2,
    EGDB_DRAW = 3,
    EGDB_DRAW_OR_LOSS = 4,
    EGDB_WIN_OR_DRAW = 5,
};

enum { EGDB_BLACK = 0, EGDB_WHITE = 1 };

// The types that egdb_identify gives.
enum { EGDB_ENGLISH_TABLES = 9, EGDB_ITALIAN_TABLES = 10 };

// In English checkers, bit i of the normal layout is square i + 1, and in the other layout each row of
// four bits runs the other way. In Italian draughts, it is the normal layout whose rows are reversed.
enum { EGDB_NORMAL = 0, EGDB_ROW_REVERSED = 1 };

typedef union EGDB_BITBOARD {
    struct { uint32_t black, white, king; } normal;
    struct { uint32_t black_man, black_king, white_man, white_king; } row_reversed;
} EGDB_BITBOARD;

// The counts are exact while only one thread looks up. Nothing is loaded ahead, so autoload_hits is 0.
typedef struct EGDB_STATS {
    unsigned lru_cache_hits, lru_cache_loads, autoload_hits, db_requests, db_returns, db_not_present_requests;
} EGDB_STATS;

// Any number of threads may look up at once. verify and close return 0 on success.
typedef struct EGDB_DRIVER {
    int (*lookup)(struct EGDB_DRIVER *handle, EGDB_BITBOARD *position, int color, int conditional);
    void (*reset_stats)(struct EGDB_DRIVER *handle);
    EGDB_STATS *(*get_stats)(struct EGDB_DRIVER *handle);
    int (*verify)(struct EGDB_DRIVER *handle);
    int (*close)(struct EGDB_DRIVER *handle);
    void *internal_data;
} EGDB_DRIVER;

// Returns 0 if the directory has tables.
int egdb_identify(const char *directory, int *type, int *max_pieces);

// Uses the tables of up to so many pieces, or all if that is 0, with a cache of 256 MiB if cache_mb is 0.
// On failure it tells message why, and returns null.
EGDB_DRIVER *egdb_open(int layout, int pieces, int cache_mb, const char *directory, void (*message)(char *));

#ifdef _WIN32
__declspec(dllimport)
#endif
extern const unsigned egdb_version;

#ifdef __cplusplus
}
#endif

#endif
