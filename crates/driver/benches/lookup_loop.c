// The loop of look-ups that scripts/benchmark-bindings times through the driver.
//
// usage: lookup_loop DIRECTORY ROWS, where ROWS is a file of the C library's positions

#include <stdio.h>

#include "egdb64.h"

enum { MOST_ROWS = 1000000 };

static EGDB_BITBOARD boards[MOST_ROWS];
static int colors[MOST_ROWS];

int main(int count, char **arguments) {
    FILE *file = count == 3 ? fopen(arguments[2], "rb") : NULL;
    EGDB_DRIVER *driver = file ? egdb_open(EGDB_NORMAL, 0, 0, arguments[1], NULL) : NULL;
    if (!driver) {
        fputs("usage: lookup_loop DIRECTORY ROWS\n", stderr);
        return 2;
    }
    size_t length = 0;
    for (uint64_t row[5]; length < MOST_ROWS && fread(row, sizeof row, 1, file); length++) {
        boards[length].normal.black = row[0];
        boards[length].normal.white = row[1];
        boards[length].normal.king = row[2];
        colors[length] = row[4];
    }
    // Each line of input asks for a round.
    while (getchar() == '\n') {
        long wins = 0;
        for (size_t i = 0; i < length; i++) wins += driver->lookup(driver, &boards[i], colors[i], 0) == EGDB_WIN;
        printf("%ld\n", wins);
        fflush(stdout);
    }
    return driver->close(driver) | fclose(file);
}
