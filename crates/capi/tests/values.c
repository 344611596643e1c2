// Checks a list of English values on many threads at once, through a cache too small to hold them.
//
// usage: values DIRECTORY < LIST, where LIST has a header, and then a FEN and a value on each line

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crownhead.h"

enum { THREADS = 8, MOST_CASES = 10000 };

static CrownheadTables *tables;
static struct {
    char fen[100];
    CrownheadPosition position;
    CrownheadResult value;
} cases[MOST_CASES];
static int count;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s; last error: %s\n", what, crownhead_last_error());
        exit(1);
    }
}

// By the documented numbering, without the library's help.
static CrownheadPosition read_fen(char *text) {
    CrownheadPosition position = {0, 0, 0, 0, text[0] == 'W'};
    uint64_t *side = NULL;
    for (text++; *text;) {
        if (*text++ == ':') side = *text++ == 'W' ? &position.white : &position.black;
        int king = *text == 'K';
        uint64_t square = 1ull << (strtol(text + king, &text, 10) - 1);
        *side |= square;
        position.kings |= king ? square : 0;
    }
    return position;
}

static void *check_all(void *first) {
    require(!*crownhead_last_error(), "a new thread has no error");
    for (int done = 0; done < count; done++) {
        int i = (*(int *)first + done) % count;
        CrownheadResult cached = crownhead_probe_cached(tables, &cases[i].position);
        require(cached == cases[i].value || cached == CROWNHEAD_NOT_IN_CACHE, cases[i].fen);
        require(crownhead_probe(tables, &cases[i].position) == cases[i].value, cases[i].fen);
    }
    return NULL;
}

int main(int given, char **arguments) {
    require(given == 2 && (tables = crownhead_open(arguments[1], NULL, 1)), "open");
    char value[10];
    require(scanf("%*[^\n]") == 0, "the header");
    for (; count < MOST_CASES && scanf("%99s %9s%*[^\n]", cases[count].fen, value) == 2; count++) {
        cases[count].position = read_fen(cases[count].fen);
        cases[count].value = !strcmp(value, "win")    ? CROWNHEAD_WIN
                             : !strcmp(value, "loss") ? CROWNHEAD_LOSS
                                                      : CROWNHEAD_DRAW;
    }
    require(crownhead_probe(tables, NULL) == CROWNHEAD_BAD_ARGUMENT, "a null position");

    pthread_t threads[THREADS];
    int firsts[THREADS];
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = i / 2 * count / THREADS;
        require(pthread_create(&threads[i], NULL, check_all, &firsts[i]) == 0, "a thread");
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    crownhead_close(tables);
    printf("%d values agree\n", count);
    return 0;
}
