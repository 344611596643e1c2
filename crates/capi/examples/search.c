// A small English checkers engine that probes the tables inside its search.
//
// usage: search DIRECTORY POSITION DEPTH

#include <stdio.h>
#include <stdlib.h>

#include "crownhead.h"

// Estimates stay far below a proved win.
enum { WIN = 1000, MOST_MOVES = 256, DISK_DEPTH = 3 };

typedef struct {
    CrownheadPosition after[MOST_MOVES];
    int count;
} Moves;

static CrownheadTables *tables;
static long hits, refusals;

static int pieces(uint64_t squares) { return squares ? 1 + pieces(squares & (squares - 1)) : 0; }

// The square so many steps along one of four diagonals, or 0 beyond the edge. The first two lead up.
static uint64_t along(uint64_t square, int diagonal, int steps) {
    int bit = pieces(square - 1), row = bit / 4, column = bit % 4 * 2 + 1 - row % 2;
    row += diagonal < 2 ? -steps : steps;
    column += diagonal % 2 ? -steps : steps;
    return row < 0 || row > 7 || column < 0 || column > 7 ? 0 : 1ull << (row * 4 + column / 2);
}

// Adds the moves (1 step) or the captures (2 steps) of one piece, and tells whether it has any.
static int add_moves(CrownheadPosition at, uint64_t from, int steps, Moves *moves) {
    int earlier = moves->count, white = (int)at.white_to_move, king = (at.kings & from) != 0;
    for (int diagonal = 0; diagonal < 4; diagonal++) {
        uint64_t to = along(from, diagonal, steps) & ~(at.white | at.black);
        uint64_t victim = steps == 2 ? along(from, diagonal, 1) & (white ? at.black : at.white) : 0;
        if (!to || (steps == 2 && !victim) || (!king && (diagonal < 2) != white)) continue;
        CrownheadPosition next = at;
        next.white ^= white ? from | to : victim;
        next.black ^= white ? victim : from | to;
        next.kings = (at.kings & ~from & ~victim) | (king ? to : 0);
        if (victim && add_moves(next, to, 2, moves)) continue;
        next.kings |= to & (white ? 0xf : 0xf0000000);
        next.white_to_move = !white;
        if (moves->count < MOST_MOVES) moves->after[moves->count++] = next;
    }
    return moves->count > earlier;
}

static int search(CrownheadPosition at, int depth, int alpha, int beta) {
    int least = -WIN, most = WIN;
    if (pieces(at.white | at.black) <= crownhead_max_pieces(tables)) {
        // Near the leaves, a value is not worth a wait for the disk.
        CrownheadResult result =
            depth >= DISK_DEPTH ? crownhead_probe(tables, &at) : crownhead_probe_cached(tables, &at);
        switch (result) {
        case CROWNHEAD_WIN: hits++; return WIN;
        case CROWNHEAD_DRAW: hits++; return 0;
        case CROWNHEAD_LOSS: hits++; return -WIN;
        case CROWNHEAD_AT_LEAST_DRAW: least = 0; break;
        case CROWNHEAD_AT_MOST_DRAW: most = 0; break;
        case CROWNHEAD_NOT_IN_CACHE: refusals++; break;
        case CROWNHEAD_UNKNOWN: break;
        default: fprintf(stderr, "error: %s\n", crownhead_last_error()); exit(1);
        }
    }
    uint64_t own = at.white_to_move ? at.white : at.black, other = (at.white | at.black) & ~own;
    Moves moves;
    moves.count = 0;
    for (int steps = 2; steps > 0 && moves.count == 0; steps--)
        for (uint64_t rest = own; rest; rest &= rest - 1) add_moves(at, rest & -rest, steps, &moves);

    int best = -WIN;
    if (depth == 0 && moves.count > 0) best = 10 * (pieces(own) - pieces(other));
    for (int i = 0; depth > 0 && i < moves.count && best < beta; i++) {
        int score = -search(moves.after[i], depth - 1, -beta, best > alpha ? -best : -alpha);
        if (score > best) best = score;
    }
    return best < least ? least : best > most ? most : best;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fprintf(stderr, "usage: search DIRECTORY POSITION DEPTH\n");
        return 2;
    }
    CrownheadPosition root;
    tables = crownhead_open(arguments[1], "english", 0);
    if (!tables || crownhead_parse(tables, arguments[2], &root) != 0) {
        fprintf(stderr, "error: %s\n", crownhead_last_error());
        return 1;
    }
    for (int depth = 1; depth <= atoi(arguments[3]); depth++) {
        int score = search(root, depth, -WIN, WIN);
        const char *verdict = score == WIN ? "a win" : score == -WIN ? "a loss" : "not proved";
        printf("depth %d: %d, %s; %ld values from the tables, %ld not in the cache\n", depth, score,
               verdict, hits, refusals);
    }
    crownhead_close(tables);
    return 0;
}
