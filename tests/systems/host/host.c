// Loads the driver and the engine as CheckerBoard and its engines do, and calls them as its input asks.
//
// Each request is a line, and so is each answer. A position is three sets, for Black, White and the
// kings, in which bit i is square i + 1. The driver's messages come first, on lines that begin with #.

#include <stdlib.h>
#include <string.h>

#include "interfaces.h"
#include "system.h"

static void *library;
static Driver *driver;
static int layout, is_italian;

static void message(char *text) { printf("#%s", text); }

static void print_on_one_line(const char *text) {
    for (; *text; text++) putchar(*text == '\n' ? ' ' : *text);
    putchar('\n');
}

// Square 4 is at 0,0 and square 1 at 6,0. The Italian board has square 1 at 0,0.
static Cell cell_of(int bit) {
    int y = bit / 4, pair = is_italian ? bit % 4 : 3 - bit % 4;
    return (Cell){2 * pair + y % 2, y};
}

static int square_of(Cell cell) {
    for (int bit = 0; bit < 32; bit++)
        if (cell_of(bit).x == cell.x && cell_of(bit).y == cell.y) return bit + 1;
    return 0;
}

// The reversed layout follows the cells from left to right, and the normal one from right to left.
static uint32_t in_layout(uint32_t squares) {
    uint32_t bits = 0;
    for (int bit = 0; bit < 32; bit++) {
        Cell cell = cell_of(bit);
        bits |= (squares >> bit & 1) << (4 * cell.y + (layout ? cell.x / 2 : 3 - cell.x / 2));
    }
    return bits;
}

static int look_up(const uint32_t sets[3], int color, int conditional) {
    uint32_t black = in_layout(sets[0]), white = in_layout(sets[1]), kings = in_layout(sets[2]);
    uint32_t normal[] = {black, white, kings};
    uint32_t reversed[] = {black & ~kings, black & kings, white & ~kings, white & kings};
    return driver->lookup(driver, layout ? reversed : normal, color, conditional);
}

static void set_up(int board[8][8], const uint32_t sets[3]) {
    memset(board, 0, 64 * sizeof(int));
    for (int bit = 0; bit < 32; bit++) {
        int color = sets[0] >> bit & 1 ? BLACK : sets[1] >> bit & 1 ? WHITE : 0;
        if (color) board[cell_of(bit).x][cell_of(bit).y] = color | (sets[2] >> bit & 1 ? KING : MAN);
    }
}

static void print_board(int board[8][8]) {
    uint32_t black = 0, white = 0, kings = 0;
    for (int bit = 0; bit < 32; bit++) {
        int piece = board[cell_of(bit).x][cell_of(bit).y];
        black |= (uint32_t)!!(piece & BLACK) << bit;
        white |= (uint32_t)!!(piece & WHITE) << bit;
        kings |= (uint32_t)!!(piece & KING) << bit;
    }
    printf("%u %u %u|", black, white, kings);
}

// The move as PDN has it, with every landing square, and then the squares that are taken.
static void print_move(const Move *move) {
    printf("%d", square_of(move->from));
    if (move->jumps == 0) printf("-%d", square_of(move->to));
    for (int jump = 1; jump <= move->jumps; jump++) printf("x%d", square_of(move->path[jump]));
    for (int jump = 0; jump < move->jumps; jump++) printf(" %d", square_of(move->taken[jump]));
}

static void ask_driver(const char *verb, const char *rest) {
    uint32_t sets[3];
    int first = 0, second = 0, used = 0;
    if (!strcmp(verb, "identify")) {
        int failed = ((Identify *)symbol(library, "egdb_identify"))(rest, &first, &second);
        printf("%d %d %d %u\n", failed, first, second, *(unsigned *)symbol(library, "egdb_version"));
    } else if (!strcmp(verb, "open") && sscanf(rest, "%d %d %n", &layout, &first, &used) == 2) {
        driver = ((Open *)symbol(library, "egdb_open"))(layout, first, 16, rest + used, message);
        printf("%d\n", driver != NULL);
    } else if (!strcmp(verb, "lookup") && sscanf(rest, "%u %u %u %d %d", sets, sets + 1, sets + 2, &first, &second) == 5) {
        printf("%d\n", look_up(sets, first, second));
    } else if (!strcmp(verb, "stats")) {
        Stats stats = *driver->get_stats(driver);
        driver->reset_stats(driver);
        printf("%u %u %u %u %u %u\n", stats.cache_hits, stats.cache_loads, stats.autoload_hits, stats.requests,
               stats.returns, stats.not_present);
    } else if (!strcmp(verb, "verify")) {
        printf("%d\n", driver->verify(driver));
    } else if (!strcmp(verb, "close")) {
        printf("%d\n", driver->close(driver));
    } else {
        exit(2);
    }
}

static void ask_engine(const char *verb, const char *rest) {
    uint32_t sets[3];
    int board[8][8], color, first, second, is_hurried;
    double seconds;
    char text[1024] = "";
    Move move = {0};
    if (!strcmp(verb, "command")) {
        printf("%d|", ((EngineCommand *)symbol(library, "enginecommand"))(rest, text));
    } else if (!strcmp(verb, "getmove") && sscanf(rest, "%u %u %u %d %lf %d %d %d", sets, sets + 1, sets + 2, &color,
                                                  &seconds, &first, &second, &is_hurried) == 8) {
        set_up(board, sets);
        play_now = 0;
        if (is_hurried) hurry_soon();
        printf("%d|", ((GetMove *)symbol(library, "getmove"))(board, color, seconds, text, &play_now, first, second, &move));
        print_board(board);
        print_move(&move);
        putchar('|');
    } else if (!strcmp(verb, "islegal") && sscanf(rest, "%u %u %u %d %d %d", sets, sets + 1, sets + 2, &color, &first, &second) == 6) {
        set_up(board, sets);
        if (((IsLegal *)symbol(library, "islegal"))(board, color, first, second, &move)) print_move(&move);
    } else {
        exit(2);
    }
    print_on_one_line(text);
}

int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = 0;
        char *rest = line + strcspn(line, " ");
        if (*rest) *rest++ = 0;
        if (!strcmp(line, "load")) {
            library = load(rest);
            printf("%d\n", library != NULL);
        } else if (!strcmp(line, "unload")) {
            unload(library);
            puts("");
        } else if (!strcmp(line, "italian")) {
            is_italian = 1;
            puts("");
        } else if (!strcmp(line, "resources")) {
            print_resources();
        } else if (symbol(library, "egdb_open")) {
            ask_driver(line, rest);
        } else {
            ask_engine(line, rest);
        }
        fflush(stdout);
    }
    return 0;
}
