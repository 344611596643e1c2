// The two interfaces, declared from their documentation alone: egdb.h of Ed Gilbert's egdb_8x8, and
// cb_api_reference.htm of CheckerBoard. No header of crownhead's is used, so a mistake in one shows.

#include <stdint.h>

#ifndef _WIN32
#define __stdcall
#endif

typedef struct {
    unsigned cache_hits, cache_loads, autoload_hits, requests, returns, not_present;
} Stats;

typedef struct Driver {
    int (*lookup)(struct Driver *, const uint32_t *position, int color, int conditional);
    void (*reset_stats)(struct Driver *);
    Stats *(*get_stats)(struct Driver *);
    int (*verify)(struct Driver *);
    int (*close)(struct Driver *);
    void *internal;
} Driver;

typedef int Identify(const char *directory, int *type, int *max_pieces);
typedef Driver *Open(int layout, int pieces, int cache_mb, const char *directory, void (*message)(char *));

enum { WHITE = 1, BLACK = 2, MAN = 4, KING = 8 };

typedef struct {
    int x, y;
} Cell;

typedef struct {
    int jumps, new_piece, old_piece;
    Cell from, to, path[12], taken[12];
    int taken_pieces[12];
} Move;

typedef int __stdcall GetMove(int board[8][8], int color, double max_time, char status[1024], int *play_now,
                              int info, int more_info, Move *move);
typedef int __stdcall EngineCommand(const char *command, char reply[1024]);
typedef int __stdcall IsLegal(int board[8][8], int color, int from, int to, Move *move);
