// The loop of probes that scripts/benchmark-bindings times in C.
//
// usage: probe_loop DIRECTORY ROWS, where ROWS is a file of CrownheadPosition structs

#include <stdio.h>

#include "crownhead.h"

enum { MOST_ROWS = 1000000 };

static CrownheadPosition rows[MOST_ROWS];

int main(int count, char **arguments) {
    FILE *file = count == 3 ? fopen(arguments[2], "rb") : NULL;
    CrownheadTables *tables = file ? crownhead_open(arguments[1], NULL, 0) : NULL;
    if (!tables) {
        fprintf(stderr, "usage: probe_loop DIRECTORY ROWS\n%s\n", crownhead_last_error());
        return 2;
    }
    size_t length = fread(rows, sizeof *rows, MOST_ROWS, file);
    // Each line of input asks for a round.
    while (getchar() == '\n') {
        long wins = 0;
        for (size_t i = 0; i < length; i++) wins += crownhead_probe(tables, &rows[i]) == CROWNHEAD_WIN;
        printf("%ld\n", wins);
        fflush(stdout);
    }
    crownhead_close(tables);
    return fclose(file);
}
